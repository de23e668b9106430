"""Checks that a page can be read: no broken word, no text cut off, and no message meant for programmers."""

import re
from pathlib import Path

READING, MISFILLING = (
    Path(__file__).with_name(name).read_text("utf-8").rstrip(";\n")
    for name in ("reading.js", "misfilling.js")
)
RAW = re.compile(
    r"(?i:(input|string|tuple|list|value) should|field required|value error|extra inputs)|CSRF|Traceback"
    r"|\bundefined\b|\bNaN\b|\[object |\{\{ \w|\{%|<[\w.]+ object|\bNone (µm|mm|ms|s|%)|\bnan\b"
)


def unreadable(page):
    """One line for each fault of the page as it is now."""
    return page.evaluate(READING)


def raw_messages(page):
    return [f"Raw message: {found[0]}" for found in RAW.finditer(page.locator("body").inner_text())]


def poor_refusals(page):
    """Sends every form of the page badly filled. The site must refuse each, or pretend to."""
    return [
        f"{refusal['call']} does not name a refused field as the screen does: {refusal['shown'][:200]}"
        for refusal in page.evaluate(MISFILLING)
        if RAW.search(refusal["shown"])
        or re.search(r"[a-z]_[a-z]", refusal["shown"])
        or len(re.findall(r"“|(?:Row|Part|Question|Criterion) \d", refusal["shown"])) < refusal["fields"]
    ]
