"""Markdown with TeX formulas, as HTML and MathML that need no script and can carry none."""

from functools import lru_cache

import nh3
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from labsite.courses.formulas import to_mathml

MOST_CELLS = 20_000
_MATHML = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "mstyle", "mpadded"),
    *("mphantom", "msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"),
    "menclose",
}
_LAYOUT = {
    *(
        "display",
        "displaystyle",
        "scriptlevel",
        "mathvariant",
        "stretchy",
        "fence",
        "form",
        "accent",
        "width",
    ),
    *("linethickness", "minsize", "maxsize", "columnalign", "columnspacing", "notation"),
}
_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | _MATHML,
    attributes={"a": {"href"}, "ol": {"start"}} | dict.fromkeys(_MATHML, _LAYOUT),
    allowed_classes={"div": {"math"}, "mtd": {"ruled-below", "ruled-right"}},
    url_schemes={"http", "https", "mailto"},
)

_MARKDOWN = MarkdownIt("js-default", {"maxNesting": 20}).disable("image")
_MARKDOWN.use(
    dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True, renderer=to_mathml
)
_MARKDOWN.use(amsmath_plugin, renderer=lambda tex: to_mathml(tex, {"display_mode": True}))


@lru_cache(maxsize=512)
def to_html(markdown: str) -> SafeString:
    # A table's short rows are filled in, so a few thousand characters could make millions of cells.
    lines = markdown.splitlines()
    if len(lines) * max((line.count("|") for line in lines), default=0) > MOST_CELLS:
        return format_html("<pre>{}</pre>", markdown)
    return mark_safe(_CLEANER.clean(_MARKDOWN.render(markdown)))
