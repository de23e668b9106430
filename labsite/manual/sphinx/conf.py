"""Sphinx's settings. It writes each page's parts as JSON, and the lab's own template makes the page."""

from collections.abc import Iterator
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

project = "Hololab"
extensions = ["myst_parser"]
# Markdown means here what it means on GitHub.
myst_disable_syntax = ["myst_line_comment", "myst_block_break", "myst_target", "myst_role"]
myst_heading_anchors = 6
smartquotes = False
# The menu is made from index.md. A block that Pygments cannot colour is shown plainly.
suppress_warnings = ["toc.not_included", "misc.highlighting_failure"]

templates_path = ["templates"]
html_theme = "basic"
html_file_suffix = ".json"
html_link_suffix = ""
html_permalinks_icon = "#"
html_copy_source = html_use_index = html_domain_indices = False


def use_the_sites_tables(app: Sphinx, page: nodes.document) -> None:
    for table in list(page.findall(nodes.table)):
        table["classes"].append("stacked")
        frame = nodes.container(classes=["scroll"])
        table.parent.replace(table, frame)
        frame.append(table)


def lines_of(part: nodes.Element) -> Iterator[str]:
    """Its paragraphs, examples and rows, without its subsections and glossaries."""
    for child in part.children:
        if isinstance(child, nodes.row):
            yield " · ".join(filter(None, (cell.astext() for cell in child.children))).rstrip(".") + "."
        elif isinstance(child, nodes.paragraph | nodes.literal_block):
            yield child.astext()
        elif isinstance(child, nodes.Element) and not isinstance(child, nodes.section | nodes.thead):
            yield from () if is_glossary(child) else lines_of(child)


def is_glossary(part: nodes.Element) -> bool:
    return isinstance(part, nodes.table) and part.next_node(nodes.entry).astext() == "Word"


def passages_of(page: nodes.document) -> Iterator[tuple[str, str, str]]:
    """What a search can find, as anchor, heading and text: each section, and each word of a glossary."""
    for section in page.findall(nodes.section):
        yield section["ids"][0], section[0].astext(), " ".join(lines_of(section))
    for table in page.findall(is_glossary):
        for word, meaning in table.next_node(nodes.tbody):
            yield table.parent.parent["ids"][0], word.astext(), meaning.astext()


def add_passages(
    app: Sphinx, name: str, template: str, context: dict[str, Any], page: nodes.document | None
) -> None:
    if page and name != "index":  # That page only repeats the titles of the others.
        title = page.next_node(nodes.title).astext()
        context["passages"] = [
            {"name": f"{name}/", "anchor": anchor, "page": title, "heading": heading, "text": text}
            for anchor, heading, text in passages_of(page)
        ]


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", use_the_sites_tables)
    app.connect("html-page-context", add_passages)
    app.connect("builder-inited", lambda app: setattr(app.builder, "search", False))
