"""The manual's pages, and the blocks of code in them."""

from dataclasses import dataclass

from markdown_it import MarkdownIt

from tests.support.lab import ROOT

# By the names that their modules have in tests/manual/examples/.
PAGES = {
    "readme": ROOT / "README.md",
    "changelog": ROOT / "CHANGELOG.md",
    "client": ROOT / "client/README.md",
    **{
        "_".join(page.relative_to(ROOT / "docs").with_suffix("").parts).replace("-", "_"): page
        for page in sorted(ROOT.glob("docs/**/*.md"))
    },
}


@dataclass(frozen=True)
class Block:
    line: int
    language: str
    label: str  # The word after the language: a file's name, or what kind of text this is.
    text: str


def blocks_of(page):
    found = []
    for token in MarkdownIt().parse(page.read_text("utf-8")):
        if token.type in ("fence", "code_block"):
            language, _, label = token.info.strip().partition(" ")
            found.append(Block(token.map[0] + 1, language, label, token.content))
    return found


def first_block(name, language):
    return next(block.text for block in blocks_of(PAGES[name]) if block.language == language)
