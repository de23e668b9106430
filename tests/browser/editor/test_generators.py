import json
import re

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from hologen.target import Target
from tests.support.lab import ROOT
from tests.support.pages.editor import Editor


def insert(editor, tool, **values):
    editor.button(tool).click()
    for name, value in values.items():
        editor.page.locator(f"dialog[open] [name={name}]").fill(str(value))
    editor.button("Add").click()


def test_a_word_of_ones_own_is_captured_in_five_planes_after_five_actions(new_page, author, lab):
    page = new_page(storage_state=author.cookies)
    page.goto(f"{lab.url}/designs")
    page.get_by_role("link", name="New design").click()
    Editor(page).ready().button("Write a word").click()
    page.keyboard.type("light")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Run", exact=True).click()

    expect(page).to_have_url(re.compile(r"/runs/\d+$"))
    expect(page.locator("#pictures")).to_have_attribute("aria-busy", "false")
    expect(page.locator("canvas[data-kind=captured]")).to_have_count(5)
    expect(page.get_by_role("heading", level=1)).to_have_text("light")


def test_the_text_tool_draws_the_papers_letters_and_any_other_script(blank):
    insert(blank, "Text", text="I♡STU", height=1500, depth_mm=40, x=60, y=60)
    letters = json.loads((ROOT / "tests/data/targets/letters.json").read_bytes())
    assert Target.model_validate(blank.target) == Target.model_validate(letters)

    blank.press("Control+z", "t")
    blank.page.locator("#text [name=layout]").select_option("line")
    blank.enter("Your word", "Ωж")
    expect(blank.page.locator("#problems")).not_to_contain_text("no spots")
    expect(blank.page.locator("#problems")).not_to_contain_text("outside")
    assert blank.depths == [0]
    assert len(blank.spots()) > 40


def test_a_pattern_follows_its_fields_a_cancelled_one_leaves_no_trace_and_a_long_one_is_paged(blank):
    blank.button("Pattern").click()
    blank.page.locator("#pattern select").select_option("ring")
    for name, value in {"x": 0, "y": 0, "count": 4, "radius": "50,5"}.items():
        blank.page.locator(f"#pattern [name={name}]").fill(str(value))
    blank.press("Enter")
    assert blank.spots() == [(50.5, 0), (0, 50.5), (-50.5, 0), (0, -50.5)]
    blank.press("Control+z")

    blank.button("Pattern").click()
    blank.page.locator("#pattern select").select_option("square")
    blank.field("Columns").fill("50000")
    expect(blank.page.locator("#pattern [role=alert]")).to_contain_text("250,000 spots")
    blank.field("Columns").fill("2")
    expect(blank.page.locator("#pattern output")).to_have_text("10 spots in 1 plane")
    blank.press("Escape")
    expect(blank.page.locator("#start")).to_be_visible()
    assert blank.spots() == []

    insert(blank, "Pattern", columns=12, rows=10, pitch=20, x=10, y=10)
    blank.press("Escape", "b")
    expect(blank.field("Spot 120 x")).to_have_value("120")
    blank.button("Previous").click()
    expect(blank.page.get_by_text("51 to 100 of 120")).to_be_visible()


def test_a_picture_beside_spots_gets_a_power_that_suits_them_and_checks_mends_one_that_does_not(editor):
    def power():
        return editor.target["planes"][0]["pictures"][0]["power"]

    count = editor.page.locator("#problem-count")
    editor.button("Picture").click()
    pad = editor.page.locator("#pad").bounding_box()
    editor.drag((pad["x"] + 20, pad["y"] + 20), (pad["x"] + 180, pad["y"] + 180))
    editor.button("Add").click()
    default = power()
    editor.enter("Picture 1 power", 0.1)
    expect(editor.page.locator("#problems")).to_contain_text("Picture 1 in plane 1 (power 0.1) will be lost")
    editor.button("Balance the powers").click()
    expect(count).to_have_text("Fits the rig")
    assert power() == pytest.approx(default, rel=0.01)


def test_cells_are_picked_on_a_backdrop_and_read_from_its_mask_and_a_beam_is_added(blank, author, tmp_path):
    page, mask = blank.page, np.zeros((100, 200), np.uint16)
    mask[20:30, 150:160] = 7
    cv2.imwrite(tmp_path / "cells.tif", mask)
    blank.button("Backdrop").click()
    page.locator("#backdrop [type=file]").set_input_files(tmp_path / "cells.tif")
    blank.field("Pixel size in the sample (µm)").fill("2")
    blank.field("Centre y (µm)").fill("10")
    expect(page.locator("#backdrop output")).to_contain_text("400 × 200 µm")
    with page.expect_response("**/settings"):
        blank.button("Use it").click()
    blank.click(-100, 50)
    blank.enter("Diameter (µm)", 15)
    blank.field("Equal two-photon signal in discs").check()

    blank.button("Import").click()
    page.locator("#import-file").set_input_files(tmp_path / "cells.tif")
    page.locator("#import [name=read_as]").select_option("discs")
    expect(page.locator("#import-facts")).to_contain_text("1 disc in 1 plane")
    blank.button("Import").click()
    blank.button("Shape").click()
    with page.expect_response(re.compile("sketch.png")):
        blank.button("Bessel beam").click()
    blank.enter("Charge", 3)

    design = blank.saved()
    target = Target.model_validate(author.api(f"designs/{design}")["target"])
    discs = np.column_stack((target.discs.x_um, target.discs.y_um, target.discs.diameter_um))
    assert discs == pytest.approx(np.array([(-100, 50, 15), (110, -40, 40 / np.pi**0.5)]), abs=1.5)
    assert (target.two_photon, target.planes[0].shapes[0].charge) == (True, 3)
    assert author.api(f"designs/{design}/settings")["backdrop"]["pixel_um"] == 2


def test_a_picture_is_drawn_redrawn_and_uploaded_as_dots(blank, tmp_path):
    blank.button("Picture").click()
    pad = blank.page.locator("#pad").bounding_box()
    left, top, side = pad["x"], pad["y"], pad["width"]
    blank.drag((left + side / 4, top + side / 4), (left + 3 * side / 4, top + side / 4))
    blank.enter("Width (µm)", 192)
    (picture,) = Target.model_validate(blank.target).planes[0].pictures
    assert picture.width_um == 192
    assert (picture.pixels[24, 48], picture.pixels[72, 48]) == (1, 0)

    blank.field("Set phase").check()
    cv2.imwrite(tmp_path / "phase.png", np.full((96, 96), 2**14, np.uint16))
    blank.page.locator("#phase [type=file]").set_input_files(tmp_path / "phase.png")
    expect(blank.page.locator("#phase img")).to_have_attribute("src", re.compile("AAAGAAAABgEAAAA"))
    (picture,) = Target.model_validate(blank.target).planes[0].pictures
    assert picture.phase(np.zeros(1), np.zeros(1)) == pytest.approx(np.pi / 2)

    blank.button("Redraw the picture").click()
    blank.page.locator("#pad").focus()
    blank.press("Shift+ArrowDown")
    blank.button("Invert").click()
    blank.button("Add").click()
    (redrawn,) = Target.model_validate(blank.target).planes[0].pictures
    assert (redrawn.pixels[24, 48], redrawn.pixels[72, 48]) == (0, 1)
    assert redrawn.pixels.sum() < (1 - picture.pixels).sum() - 10

    blank.press("Delete", "p")
    cv2.imwrite(tmp_path / "corner.png", np.kron([[255, 0], [0, 153]], np.ones((32, 32))).astype(np.uint8))
    blank.page.locator("#picture [type=file]").set_input_files(tmp_path / "corner.png")
    blank.page.locator("#picture [name=as]").select_option("dots")
    blank.field("Power follows brightness").check()
    for label, value in (("Dots across", 2), ("Width (µm)", 100), ("Centre x (µm)", 0), ("Centre y (µm)", 0)):
        blank.field(label).fill(str(value))
    expect(blank.page.locator("#picture output")).to_have_text("2 spots in 1 plane")
    blank.button("Add").click()
    assert blank.spots() == [(-25, -25), (25, 25)]
    bright, dim = (spot["power"] for spot in blank.target["planes"][0]["spots"])
    assert dim / bright == pytest.approx(0.6, abs=0.02)

    # As a slow picture does, that loads after its dialog was cancelled.
    blank.press("p", "Escape")
    blank.page.locator("#picture [type=file]").set_input_files(tmp_path / "corner.png")
    expect(blank.page.locator("#pad")).to_have_attribute("width", "64")
    assert blank.read("state.design === state.committed")
