import re

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.pages.accessibility import serious_findings
from tests.support.weights import weights_file


def test_spots_are_marked_with_the_reason_and_a_design_is_scaled_to_fit(editor):
    problems, count = editor.page.locator("#problems"), editor.page.locator("#problem-count")
    editor.drag(editor.pixel(100, -80), editor.pixel(-98, -80), release=False)
    expect(problems).to_contain_text("too near")
    editor.page.mouse.up()
    editor.press("Control+z")
    editor.enter("Depth of plane 1 in mm", 0)
    editor.enter("Spot 3 y", 5)
    problems.get_by_role("button", name=re.compile("Spot 3 is on the zero order")).click()
    expect(editor.page.locator("#selected-problem")).to_contain_text("zero order")

    editor.enter("Spot 3 y", 900)
    editor.enter("Depth of plane 2 in mm", 5)
    expect(problems).to_contain_text("Spot 3 (y = 900 µm) is outside the field")
    expect(problems).to_contain_text("stage's travel")
    editor.button("Scale to fit").click()
    expect(count).to_have_text(re.compile("Fits the rig|warning"))
    (left, _), (right, _), (_, bottom) = editor.spots()
    assert (right - left) / bottom == pytest.approx(200 / 900, rel=1e-3)


def test_the_preview_follows_edits_and_its_figures_are_those_of_its_phase(editor, author):
    page = editor.page
    editor.enter("Spot 1 power", 0.25)
    editor.button("Options").click()
    page.locator("#options [name=method]").select_option("superposition")
    editor.press("Escape")
    expect(page.locator("#preview-note")).to_contain_text("superposition")
    with page.expect_download() as download:
        editor.button("Download phase").click()

    optics = author.api("rigs")["items"][0]["description"]["optics"]
    field = np.exp(2j * np.pi * cv2.imread(download.value.path(), cv2.IMREAD_UNCHANGED) / 256)
    x, y = np.meshgrid(*[(np.arange(128) - 63.5) * optics["pitch_um"]] * 2)
    f_um, lambda_f = optics["focal_length_mm"] * 1e3, optics["wavelength_nm"] * optics["focal_length_mm"]
    powers, asked = [], []
    for plane in editor.target["planes"]:
        for spot in plane["spots"]:
            path = 2 * (x * spot["x_um"] + y * spot["y_um"]) + plane["z_um"] * (x**2 + y**2) / f_um
            powers.append(abs((field * np.exp(-1j * np.pi * path / lambda_f)).mean()) ** 2)
            asked.append(spot["power"])
    relative = np.divide(powers, asked)
    uniformity = 1 - np.ptp(relative) / (relative.max() + relative.min())
    assert float(page.locator("#efficiency").inner_text()[:-1]) == pytest.approx(100 * sum(powers), abs=0.1)
    assert float(page.locator("#uniformity").inner_text()) == pytest.approx(uniformity, abs=1e-3)
    assert 0 < float(page.locator("#crosstalk").inner_text().strip("<%")) < 100

    editor.button("Plane 2 1 spot").click()
    expect(page.locator("#preview img")).to_have_attribute("alt", "Simulated light in the plane at 1 mm")


def test_a_bad_target_is_refused_with_the_design_kept_and_then_runs_and_reopens_with_its_options(
    editor, author, design, complaints
):
    page = editor.page
    editor.enter("Spot 1 x", 3100)
    editor.button("Run").click()
    expect(page.locator("#message")).to_contain_text("Not run. Spot 1 (x = 3,100 µm) is outside the field.")
    assert "422" in complaints.pop()
    assert author.api(f"designs/{editor.saved()}")["target"]["planes"][0]["spots"][0]["x_um"] == 3100

    editor.enter("Spot 1 x", -90)
    file = {"name": "weights.safetensors", "mimeType": "application/octet-stream", "buffer": weights_file()}
    address = f"{author.url}/api/v1/weights"
    weights = page.request.post(
        address, headers=author.headers, multipart={"name": "Mine", "file": file}
    ).json()
    editor.button("Options").click()
    page.locator("#options [name=weights]").select_option(label="Mine, version 1")
    editor.field("Seed").fill("7")
    editor.field("Feedback rounds").fill("99")
    expect(page.locator("#options .field", has_text="Feedback rounds")).to_have_attribute(
        "data-problem", "99 is too large. The most is 30."
    )
    editor.field("Feedback rounds").fill("1")
    editor.field("Exposure (ms)").fill("0")
    editor.press("Escape", "Control+Enter")
    expect(page.locator("#message")).to_contain_text("Not run. “Exposure (ms)” must be")
    assert "422" in complaints.pop()
    editor.button("Options").click()
    editor.field("Exposure (ms)").fill("")
    with page.expect_request("**/api/v1/runs") as request:
        editor.press("Escape", "Control+Enter")
    assert (
        request.value.post_data_json.items() >= {"weights": weights["id"], "seed": 7, "feedback": 1}.items()
    )
    expect(page).to_have_url(re.compile(r"/runs/\d+$"))
    run = page.url.rpartition("/")[2]
    # A run's page reloads itself when the run ends, and only the finished page has pictures.
    expect(page.locator("#pictures")).to_have_attribute("aria-busy", "false")

    # The options come from the run.
    ran = author.api(f"designs/{design}")
    author.api(f"designs/{design}/versions", {"base": ran["version"], "target": {"planes": []}})
    page.get_by_role("link", name="Open the design").click()
    expect(page.locator("#options-summary")).to_contain_text("own weights, seed 7, 1 round of feedback")
    named = f"Run {run} used version {ran['version']}. This is version {ran['version'] + 1}"
    expect(page.locator("#run-version")).to_contain_text(named)
    editor.button(f"Show version {ran['version']}").click()
    editor.button("Restore").click()
    assert editor.target == ran["target"]

    # Without the run, they are the design's own.
    editor.saved()
    page.goto(page.url)
    expect(page.locator("#options-summary")).to_have_text("own weights, seed 7, 1 round of feedback")


def test_an_example_opens_on_the_rig_that_is_chosen(editor):
    editor.button("Examples").click()
    rig = editor.page.locator("#rig").input_value()
    expect(editor.page.locator("#examples a").first).to_have_attribute(
        "href", re.compile(rf"[?&]rig={rig}\b")
    )


def test_run_pressed_again_after_a_lost_answer_starts_no_second_run(editor, author, complaints):
    page, runs = editor.page, []
    page.route("**/api/v1/runs", lambda route: (runs.append(route.fetch().json()), route.abort()), times=1)
    editor.button("Run").dblclick()
    expect(page.locator("#message")).to_contain_text("If the run has started, it is under Runs.")
    editor.button("Run").click()
    expect(page.locator("#message")).to_contain_text("has this request already")
    assert [author.call(f"runs/{runs[0]['id'] + later}")[0] for later in (0, 1)] == [200, 404]
    assert ["ERR_FAILED" in complaints.pop(0), "409" in complaints.pop()] == [True, True]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1440), ("dark", 390)])
def test_the_editor_and_its_dialogs_fit_the_window_and_have_no_serious_accessibility_finding(
    open_editor, design, scheme, width
):
    editor = open_editor(design, color_scheme=scheme, viewport={"width": width, "height": 900})
    page = editor.page
    editor.press("Shift+D", "k", "Control+a")
    expect(page.locator("#preview")).to_have_attribute("data-state", "done")
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert width == 390 or page.locator("#items").evaluate("table => table.scrollWidth <= table.clientWidth")
    assert serious_findings(page) == []
    dialogs = ["Text", "Pattern", "Picture", "Backdrop", "Import", "History", "Share", "Examples"]
    for name in dialogs if width == 390 else [*dialogs, "Shortcuts"]:
        editor.button(name).click()
        expect(page.get_by_role("dialog", name=name)).to_be_visible()
        assert serious_findings(page, "dialog[open]") == []
        editor.press("Escape")
    editor.button("Options").click()
    assert serious_findings(page, "#options") == []
