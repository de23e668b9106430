import json
import re

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.spatial.distance import pdist

from hologen.target import Target
from tests.support.editor import Editor
from tests.support.lab import ROOT


def rows_of(target):
    spots = Target.model_validate(target).spots
    return np.column_stack((spots.x_um, spots.y_um, spots.z_um))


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


def test_patterns_have_their_geometry_and_a_cancelled_one_leaves_no_trace(blank):
    def pattern(kind, **values):
        blank.button("Pattern").click()
        blank.page.locator("#pattern select").select_option(kind)
        for name, value in {"x": 0, "y": 0, **values}.items():
            blank.page.locator(f"#pattern [name={name}]").fill(str(value))
        blank.press("Enter")
        rows = rows_of(blank.target)
        blank.press("Control+z")
        return rows

    square = pattern("square", columns=3, rows=2, pitch=40, planes=2, depth_mm=1)
    assert set(map(tuple, square)) == {
        (x, y, z) for x in (-40, 0, 40) for y in (-20, 20) for z in (-500, 500)
    }
    # Three rows of three have 6 bonds along the rows and 10 between them.
    assert np.isclose(pdist(pattern("hexagonal", columns=3, rows=3, pitch=40)), 40, atol=0.01).sum() == 16
    assert pattern("ring", count=4, radius=50).tolist() == [[50, 0, 0], [0, 50, 0], [-50, 0, 0], [0, -50, 0]]
    assert pattern("line", count=3, span=100, degrees=90).tolist() == [[0, -50, 0], [0, 0, 0], [0, 50, 0]]
    helix = pattern("helix", count=4, radius=50, turns=1, depth_mm=3)
    assert helix.tolist() == [[50, 0, -1500], [0, 50, -500], [-50, 0, 500], [0, -50, 1500]]
    cloud = pattern("cloud", count=300, width=200, height=100, planes=3, seed=7)
    assert cloud[:, :2].std(axis=0) == pytest.approx(np.array([200, 100]) / 12**0.5, rel=0.1)
    assert (pattern("cloud", count=300, width=200, height=100, planes=3, seed=7) == cloud).all()

    blank.button("Pattern").click()
    blank.page.locator("#pattern select").select_option("square")
    blank.field("Columns").fill("50000")
    expect(blank.page.locator("#pattern [role=alert]")).to_contain_text("250,000 spots")
    blank.field("Columns").fill("2")
    expect(blank.page.locator("#pattern output")).to_have_text("10 spots in 1 plane")
    blank.press("Escape")
    expect(blank.page.locator("#start")).to_be_visible()
    assert blank.spots() == []


def test_a_long_table_is_paged_and_follows_the_selection(blank):
    insert(blank, "Pattern", columns=12, rows=10, pitch=20, x=10, y=10)
    blank.press("Escape", "b")
    expect(blank.field("Spot 120 x")).to_have_value("120")
    blank.button("Previous").click()
    expect(blank.page.get_by_text("51 to 100 of 120")).to_be_visible()


def test_a_picture_is_drawn_redrawn_and_uploaded_as_dots(blank, tmp_path):
    blank.button("Picture").click()
    pad = blank.page.locator("#pad").bounding_box()
    left, top, side = pad["x"], pad["y"], pad["width"]
    blank.drag((left + side / 4, top + side / 4), (left + 3 * side / 4, top + side / 4))
    blank.enter("Width (µm)", 192)
    (picture,) = Target.model_validate(blank.target).planes[0].pictures
    assert picture.width_um == 192
    assert (picture.pixels[24, 48], picture.pixels[72, 48]) == (1, 0)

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
