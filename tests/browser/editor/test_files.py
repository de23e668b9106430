import cv2
import numpy as np
from playwright.sync_api import expect

import hologen
from tests.support.lab import ROOT

SEND = """([type, text, name]) => {
  const data = new DataTransfer();
  if (name) data.items.add(new File([text], name));
  else data.setData("text/plain", text);
  const options = {bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data};
  document.body.dispatchEvent(new (type === "drop" ? DragEvent : ClipboardEvent)(type, options));
}"""
HOSTILE = "=1+1\"'<img src=x onerror=alert(1)></script>/.."


def test_dropped_and_pasted_lists_are_shown_before_they_are_added(editor, complaints):
    dialog = editor.page.get_by_role("dialog", name="Import")
    before = editor.target
    editor.page.evaluate(SEND, ["drop", "X (mm);Y (mm);Z (mm)\n0,05;0,06;1\n0,07;0,08;2\n", "spots.csv"])
    expect(dialog).to_contain_text("2 spots in 2 planes")
    expect(dialog).to_contain_text("50 to 70 µm")
    expect(dialog).to_contain_text("x in mm")
    expect(editor.page.locator("#planes tbody tr")).to_have_count(3)
    editor.button("Cancel").click()
    expect(editor.page.locator("#planes tbody tr")).to_have_count(2)
    assert editor.target == before

    editor.page.evaluate(SEND, ["paste", "10\t20\t1000\n30\t40\t1000\n", None])
    editor.button("Import").click()
    assert editor.spots(1) == [(60, 40), (10, 20), (30, 40)]

    editor.press("i")
    dialog.locator("#import-file").set_input_files(ROOT / "tests/data/other-spots/spots-total-row.csv")
    expect(dialog).to_contain_text("labelLeft out")
    dialog.locator("#import-file").set_input_files(ROOT / "tests/data/pictures/picture-1920x1080.png")
    expect(dialog).to_contain_text("Shrunk from 1,920 × 1,080 to 1,024 × 576")
    dialog.locator("#import-file").set_input_files(ROOT / "tests/data/spots/refuse-text-cell.csv")
    expect(dialog.get_by_role("alert")).to_contain_text("refuse-text-cell.csv")
    expect(editor.button("Import")).to_be_disabled()
    assert "422" in complaints.pop()


def test_a_picture_stack_or_a_scene_replaces_the_design_and_both_exports_read_back(editor, tmp_path):
    def exported(name):
        editor.button("Export").click()
        with editor.page.expect_download() as download:
            editor.button(name).click()
        download.value.save_as(path := tmp_path / download.value.suggested_filename)
        return hologen.read_target(path)

    editor.enter("Spot 1 charge", -1)
    editor.enter("Spot 2 phase", 1.5)
    editor.press("Escape", "Shift+O")
    assert exported("Spot list (.csv)") == hologen.Target.model_validate(editor.target)

    cv2.imwritemulti(tmp_path / "stack.tif", [np.eye(16, dtype=np.uint8) * 255] * 3)
    editor.button("Import").click()
    editor.page.locator("#import-file").set_input_files(tmp_path / "stack.tif")
    editor.page.locator("#import [name=mode]").select_option("replace")
    editor.field("Plane spacing (mm)").fill("1.5")
    editor.press("Tab")
    expect(editor.page.locator("#import-facts")).to_contain_text("−1,500 to 1,500 µm")
    editor.button("Import").click()
    target = exported("Target file (.json)")
    assert [(plane.z_um, len(plane.spots)) for plane in target.planes] == [(-1500, 0), (0, 0), (1500, 0)]
    assert (target.planes[0].pictures[0].pixels == np.eye(16)).all()

    cv2.imwrite(tmp_path / "ramp.png", np.tile(np.arange(16, dtype=np.uint8), (16, 1)))
    editor.button("Import").click()
    editor.page.locator("#import-file").set_input_files(tmp_path / "ramp.png")
    editor.page.locator("#import [name=read_as]").select_option("scene")
    editor.page.locator("#depth-map").set_input_files(tmp_path / "ramp.png")
    expect(editor.page.locator("#import-facts")).to_contain_text("5 pictures in 5 planes")
    editor.button("Import").click()
    expect(editor.page.locator("#options-summary")).to_have_text("4 holograms")


def test_a_name_with_markup_and_a_formula_stays_text_in_pages_and_files(editor, lab):
    page = editor.page
    editor.field("Name of the design").fill(HOSTILE)
    editor.saved()
    page.reload()
    expect(editor.ready().field("Name of the design")).to_have_value(HOSTILE)
    expect(page).to_have_title(f"{HOSTILE} · Hololab")
    editor.button("Export").click()
    with page.expect_download() as download:
        editor.button("Spot list (.csv)").click()
    assert download.value.suggested_filename == "1-1-img-src-x-onerror-alert-1-script.csv"
    assert "=" not in download.value.path().read_text()

    page.goto(f"{lab.url}/designs")
    expect(page.get_by_role("link", name=HOSTILE)).to_be_visible()
    page.get_by_role("button", name=f"Move to the bin: {HOSTILE}").click()
    expect(page.get_by_role("status")).to_contain_text(HOSTILE)
    assert page.locator("img[src=x]").count() == 0
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("link", name=HOSTILE)).to_be_visible()
