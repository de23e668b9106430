"""The manual's links."""

import re

from tests.support.lab import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "client/README.md"]


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / name).resolve() if name else page, anchor) for name, anchor in found]


def test_every_link_leads_to_a_file_and_a_heading():
    dead = [
        f"{page.name}: {file.name}#{anchor}"
        for page in PAGES
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert dead == []


def test_the_index_links_every_page():
    index = ROOT / "docs/index.md"
    assert set(ROOT.glob("docs/**/*.md")) - {index} <= {file for file, _ in links(index)}


def test_every_picture_is_shown_and_is_made_by_a_scene():
    shown = {file for page in PAGES for file, _ in links(page)}
    pictures = set(ROOT.glob("docs/pictures/*"))
    assert pictures <= shown
    for picture in pictures:
        assert (ROOT / f"tests/pictures/scenes/{picture.name.partition('-')[0]}.py").exists()
