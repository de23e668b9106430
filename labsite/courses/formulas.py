"""TeX as MathML. The converter knows few of TeX's environments, and Chromium only the core of MathML."""

import re
from collections.abc import Mapping
from html import escape
from xml.etree.ElementTree import Element, tostring
from xml.sax.saxutils import unescape

from latex2mathml.converter import convert_to_element

LONGEST_FORMULA = 1000
# A few macros that call each other expand without bound.
_MACRO = re.compile(r"\\(\w*newcommand|\w*newenvironment|[egx]?def|DeclareMathOperator)(?![a-zA-Z])")
# Labels, and hints for spacing, which the converter would print.
_UNSEEN = re.compile(r"\\label\{[^{}]*\}|\\(nonumber|notag)\b|(?<=\\\\)\[[-\d.]+ ?[a-z]{2}\]")
_EDGE = re.compile(r"\\(begin|end)\s*\{(\w+)\*?\}(?:(?<=at\})\{\d+\}|(?<=at\*\})\{\d+\})?")
_AS_THEY_ARE = ("array", "cases", "smallmatrix", "matrix", "pmatrix", "bmatrix", "Bmatrix")
_ALIGNED = ("align", "aligned", "alignat", "alignedat", "flalign", "split")
# What begins and ends each for the converter. No line is numbered, as each formula would start at 1.
_ENVIRONMENTS = {
    **{name: (rf"\begin{{{name}}}", rf"\end{{{name}}}") for name in _AS_THEY_ARE},
    **dict.fromkeys(_ALIGNED, (r"\begin{align*}", r"\end{align*}")),
    **dict.fromkeys(("gather", "gathered", "multline"), (r"\displaylines{", "}")),
    **dict.fromkeys(("equation", "displaymath"), ("", "")),
    "vmatrix": (r"\left|\begin{matrix}", r"\end{matrix}\right|"),
    "Vmatrix": (r"\left\|\begin{matrix}", r"\end{matrix}\right\|"),
    "dcases": (r"\begin{cases}", r"\end{cases}"),
    "rcases": (r"\left.\begin{array}{ll}", r"\end{array}\right\}"),
    "eqnarray": (r"\begin{array}{rcl}", r"\end{array}"),
    "subarray": (r"\begin{array}", r"\end{array}"),
}


def to_mathml(tex: str, options: Mapping[str, bool]) -> str:
    """What cannot be typeset is shown as it was typed. The result must still be cleaned."""
    as_typed = f"<code>{escape(tex)}</code>"
    if len(tex) > LONGEST_FORMULA or _MACRO.search(tex):
        return as_typed
    try:
        math = _converted(tex, "block" if options["display_mode"] else "inline")
    except Exception:  # It has a dozen errors of its own with no common base, and lets others through.
        return as_typed
    for table in math.iter("mtable"):
        _mark_rules(table)
    return unescape(tostring(math, encoding="unicode"))


def _converted(tex: str, display: str) -> Element:
    # The converter passes a bare < into its output, and sets one letter in italics whatever its font.
    tex = _EDGE.sub(_known_edge, _UNSEEN.sub("", tex)).replace("<", r"\lt ")
    tex = re.sub(r"\\mathrm\s*\{([A-Za-z]+)\}", r"\\text{\1}", tex)
    math = convert_to_element(tex, display=display)
    if math.find(".//mspace[@linebreak]") is not None:  # Only a table can have several lines.
        begin, end = _ENVIRONMENTS["align" if "&" in tex else "gather"]
        return convert_to_element(f"{begin} {tex} {end}", display=display)
    return math


def _known_edge(edge: re.Match[str]) -> str:
    """In braces, so that a matrix's brackets fit the matrix alone, and an exponent belongs to all of it."""
    begin, end = _ENVIRONMENTS[edge[2]]
    return f"{{{begin}" if edge[1] == "begin" else f"{end}}}"


def _mark_rules(table: Element) -> None:
    """Chromium draws no lines in a table, so the style sheet draws them for the cells of these classes."""
    below, beside = (table.get(name, "").split() for name in ("rowlines", "columnlines"))
    for row, cells in enumerate(table):
        for column, cell in enumerate(cells):
            rules = {"ruled-below": below[row : row + 1], "ruled-right": beside[column : column + 1]}
            if classes := [name for name, line in rules.items() if line not in ([], ["none"])]:
                cell.set("class", " ".join(classes))
