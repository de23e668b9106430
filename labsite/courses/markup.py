"""Markdown with TeX formulas, as HTML and MathML that need no script and can carry none."""

import re
from collections.abc import Mapping
from functools import lru_cache
from html import escape

import nh3
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

LONGEST_FORMULA, MOST_CELLS = 1000, 20_000
# A few macros that call each other expand without bound.
_MACRO = re.compile(r"\\(\w*newcommand|\w*newenvironment|[egx]?def|DeclareMathOperator)(?![a-zA-Z])")
_MATHML = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "mstyle", "mpadded"),
    *("mphantom", "msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"),
}
_LAYOUT = {"display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent", "width"}
_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | _MATHML,
    attributes={"a": {"href"}, "ol": {"start"}} | dict.fromkeys(_MATHML, _LAYOUT | {"linethickness"}),
    allowed_classes={"div": {"math"}},
    url_schemes={"http", "https", "mailto"},
)


def _formula(tex: str, options: Mapping[str, bool]) -> str:
    """What cannot be typeset is shown as it was typed."""
    as_typed = f"<code>{escape(tex)}</code>"
    if len(tex) > LONGEST_FORMULA or _MACRO.search(tex):
        return as_typed
    try:
        # The converter passes a bare < into its output.
        return convert(tex.replace("<", r"\lt "), display="block" if options["display_mode"] else "inline")
    except Exception:  # It has a dozen errors of its own with no common base, and lets others through.
        return as_typed


_MARKDOWN = MarkdownIt("js-default", {"maxNesting": 20}).disable("image")
_MARKDOWN.use(dollarmath_plugin, allow_labels=False, allow_digits=False, renderer=_formula)


@lru_cache(maxsize=512)
def to_html(markdown: str) -> SafeString:
    # A table's short rows are filled in, so a few thousand characters could make millions of cells.
    lines = markdown.splitlines()
    if len(lines) * max((line.count("|") for line in lines), default=0) > MOST_CELLS:
        return format_html("<pre>{}</pre>", markdown)
    return mark_safe(_CLEANER.clean(_MARKDOWN.render(markdown)))
