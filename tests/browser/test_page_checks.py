"""The checks of test_every_page.py find the faults that are planted here, and nothing on a sound page."""

from tests.browser.test_every_page import faults_of

PAGE = """<!doctype html><html lang="en"><title>Planted</title><main><h1>Planted</h1>{}</main></html>"""
WORD = "Quantenoptiklabor"
DARK = "<style>@media (prefers-color-scheme: dark) { p { color: #ccc } }</style>"
PHONE = "<style>@media (max-width: 400px) { p { width: 3em; overflow: hidden } }</style>"
FORM = """<form data-call="POST things"><label>Name <input name="name"></label><button>Save</button></form>
<script>document.addEventListener("submit", ({target}) => target.dispatchEvent(
  new CustomEvent("refused", {detail: {message: "%s", body: {fields: [{}]}}})))</script>"""
PLANTED = {
    "Broken word": f'<p style="width: 3em; overflow-wrap: anywhere">{WORD}</p>',
    "Too narrow a column": f'<p style="width: 3em">{"a word " * 9}</p>',
    "(390 px, light)": f"{PHONE}<p>{WORD}</p>",
    "Cut off in p": f'<p style="height: 1em; overflow: hidden">{WORD}<br>{WORD}</p>',
    "Cut off in button": f'<button style="width: 3em">{WORD}</button>',
    "Cut off in div": f'<div style="width: 3em; overflow: hidden; text-overflow: ellipsis">{WORD}</div>',
    "scrolls sideways": '<hr style="width: 500px">',
    "Raw message: Input should": "<details><summary>More</summary>Input should be a valid number</details>",
    "Raw message: NaN": "<p>NaN µm</p>",
    "as the screen does: “Name”: field required": FORM % "“Name”: field required",
    "as the screen does: “exposure_ms”": FORM % "“exposure_ms” is too large.",
    "as the screen does: It is": FORM % "It is too long.",
    "Help leads nowhere": '<a rel="help" href="/manual/rigs/#no-such-part">Help</a>',
    "label at": "<input>",
    "color-contrast": f"{DARK}<p>{WORD}</p>",
}
SOUND = f"""<p style="width: 3em; overflow: hidden; text-overflow: ellipsis" title="{WORD}">{WORD}</p>
<a rel="help" href="/manual/rigs/#renaming-and-retiring">Help</a>{FORM % "“Name” is too long."}"""


def faults_in(page, content):
    page.set_content(PAGE.format(content))
    return faults_of(page, picture=None)


def test_each_planted_fault_is_found_and_a_sound_page_has_none(new_page):
    page = new_page()
    assert faults_in(page, SOUND) == []
    assert [fault for fault, html in PLANTED.items() if fault not in "\n".join(faults_in(page, html))] == []
