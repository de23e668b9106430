"""The files that the manual is made of, and their copy in the layout that Sphinx builds from."""

import os
import re
import shutil
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

OUTSIDE_DOCS = {"README.md": "readme", "CHANGELOG.md": "changelog", "client/README.md": "client"}
# A wheel and the Docker image have exactly these: see pyproject.toml and deploy/Dockerfile.dockerignore.
PATTERNS = (*OUTSIDE_DOCS, "LICENSE", "docs/**/*.*", "client/examples/*.py", "client/notebooks/*.ipynb")
CODE_OR_LINK = re.compile(r"(?ms)^ *```.*?^ *```|(?<=\]\()(?P<file>[^)#:\s]+)(?=[)#\s])")


def source_files(root: Path) -> list[Path]:
    found = (file for pattern in PATTERNS for file in root.glob(pattern))
    return sorted(file for file in found if file.is_file() and not file.name.startswith("."))


def place_of(file: Path, root: Path) -> str:
    """`docs/NAME.md` becomes `NAME.md`, and so the address `NAME/`."""
    name = file.relative_to(root).as_posix()
    return f"{OUTSIDE_DOCS[name]}.md" if name in OUTSIDE_DOCS else name.removeprefix("docs/")


def lay_out(root: Path, folder: Path) -> None:
    places = {file: folder / place_of(file, root) for file in source_files(root)}
    for file, place in places.items():
        place.parent.mkdir(parents=True, exist_ok=True)
        if file.suffix == ".md":
            place.write_text(_with_moved_links(file, places), "utf-8")
        else:
            shutil.copyfile(file, place)


def _with_moved_links(page: Path, places: dict[Path, Path]) -> str:
    """A link to any other file stays as it is, and Sphinx warns of it."""

    def moved(found: re.Match[str]) -> str:
        place = found["file"] and places.get(Path(os.path.normpath(page.parent / found["file"])))
        return Path(os.path.relpath(place, places[page].parent)).as_posix() if place else found[0]

    return CODE_OR_LINK.sub(moved, page.read_text("utf-8"))


def contents(index: str) -> Iterator[dict[str, str]]:
    """The pages that the laid-out `index.md` links to, each under its heading. They are the manual's menu."""
    tokens, part, seen = MarkdownIt("js-default").parse(index), "", set()
    for before, token in pairwise(tokens):
        if before.type == "heading_open" and before.tag == "h2":
            part = token.content
        for link, title in pairwise(token.children or []):
            file = str(link.attrs.get("href", ""))
            if part and file.endswith(".md") and file not in seen:
                seen.add(file)
                yield {"part": part, "name": file.removesuffix(".md"), "title": title.content}
