"""Sphinx's settings. It writes each page's parts as JSON, and the lab's own template makes the page."""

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


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", use_the_sites_tables)
