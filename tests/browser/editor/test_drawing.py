import math

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

START = [(-100, -80), (100, -80), (0, 120)]
PASTE = """(field, text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  field.dispatchEvent(new ClipboardEvent("paste", {bubbles: true, cancelable: true, clipboardData}));
}"""


def test_spots_are_added_dragged_deleted_and_undone_and_a_dark_region_warns_of_one_inside_it(editor):
    editor.enter("Grid in µm", 10)
    editor.button("Spot").click()
    editor.click(52, -28)
    assert editor.spots() == [*START, (50, -30)]
    editor.drag(editor.pixel(50, -30), editor.pixel(-41, 19))
    assert editor.spots() == [*START, (-40, 20)]
    editor.drag(editor.pixel(-40, 20), editor.pixel(80, 80), release=False)
    editor.press("Escape")
    editor.page.mouse.up()
    editor.press("Delete")
    assert editor.spots() == START

    editor.press("Control+z", "Control+z")
    assert editor.spots() == [*START, (50, -30)]
    editor.button("Undo").click()
    assert editor.spots() == START
    expect(editor.button("Undo")).to_be_disabled()
    editor.press("Control+Shift+z")
    assert editor.spots() == [*START, (50, -30)]

    editor.button("Dark region").click()
    editor.drag(editor.pixel(-120, -100), editor.pixel(-60, -20))
    assert editor.target["planes"][0]["dark"] == [{"x_um": -90, "y_um": -60, "width_um": 60, "height_um": 80}]
    expect(editor.page.locator("#problems")).to_contain_text("Spot 1 lies in a dark region")
    editor.enter("Dark region 1 width", 10)
    expect(editor.page.locator("#problem-count")).to_have_text("Fits the rig")


def test_a_box_selects_its_handles_scale_and_turn_and_a_drag_in_a_key_frame_makes_a_move(editor):
    editor.drag(editor.pixel(-130, -110), editor.pixel(130, 0))
    expect(editor.page.locator("#selected")).to_have_text("2 spots selected")
    (right, row), (middle, _) = editor.pixel(100, -80), editor.pixel(0, -80)
    editor.drag((right + 12, row + 12), (middle + 12, row + 12))
    assert np.allclose(editor.spots(), [(-100, -80), (0, -80), (0, 120)], atol=1)

    editor.press("Control+z", "Control+a")
    editor.page.keyboard.down("Shift")
    editor.drag((middle, row - 32), editor.pixel(120, 23))
    editor.page.keyboard.up("Shift")
    assert editor.spots() == [(100, -80), (100, 120), (-100, 20)]
    editor.click(100, 120)
    expect(editor.page.locator("#selected")).to_contain_text("Spot at x 100, y 120 µm")

    editor.button("Add key frame").click()
    editor.drag(editor.pixel(100, 120), editor.pixel(20, 120))
    for label, value in (("x (µm)", 20), ("y (µm)", 120), ("Δz (µm)", 50)):
        editor.enter(label, value)
    editor.field("Key frame").fill("1")
    expect(editor.field("x (µm)")).to_have_value("100")
    editor.button("Play").click()
    expect(editor.field("x (µm)")).to_have_value("20")
    assert editor.target["planes"][0]["spots"][1]["moves"] == [[20, 120, -950]]
    editor.page.route("**/api/v1/runs", lambda _route: None)
    with editor.page.expect_request("**/api/v1/runs") as request:
        editor.button("Run").click()
    assert request.value.post_data_json["procedure"] == "move"


def test_exact_numbers_move_turn_and_scale_and_a_bad_one_is_refused(editor):
    editor.button("This plane").click()
    expect(editor.field("y (µm)")).to_have_value("20")
    for label, value in (("x (µm)", 5), ("Turn by (°)", 180), ("Scale by (%)", 50), ("Power", 0.5)):
        editor.enter(label, value)
    assert editor.spots() == [(55, 70), (-45, 70), (5, -30)]
    editor.enter("Spot 2 x", -12.345)
    editor.enter("Spot 2 charge", 2)
    editor.enter("Spot 2 power", 0)
    expect(editor.page.locator("#message")).to_contain_text("Spot 2 power")
    expect(editor.field("Spot 2 power")).to_have_value("0.5")
    assert editor.target["planes"][0]["spots"][1] == {"x_um": -12.345, "y_um": 70, "power": 0.5, "charge": 2}

    expect(editor.field("Charge")).to_have_attribute("placeholder", "mixed")
    editor.enter("Plane", 2)
    assert (editor.spots(0), len(editor.spots(1))) == ([], 4)

    editor.field("Spot 4 x").evaluate(PASTE, "1\t2\r\n3\t4\r\n")
    assert editor.spots(1)[-2:] == [(1, 2), (3, 4)]


def test_every_kind_of_number_field_reads_a_decimal_comma_and_refuses_what_is_unclear(editor):
    page = editor.page
    editor.enter("Spot 1 x", "5,2")
    editor.enter("Depth of plane 2 in mm", "1,5")
    for text, reason in (("7,500", "may be 7500 or 7.5"), ("10\t20", "may be several numbers")):
        editor.enter("Spot 1 y", text)
        expect(page.locator("#message")).to_contain_text(reason)
    assert (editor.spots()[0], editor.depths) == ((5.2, -80), [-1000, 1500])

    editor.enter("Spot 1 power", "0,25")
    editor.field("Spot 1").check()
    expect(editor.field("Power")).to_have_value("0.25")
    editor.enter("x (µm)", "1,000")
    editor.enter("x (µm)", "6,0")
    editor.enter("Grid in µm", "2,5")
    editor.press("Escape", "ArrowDown")
    assert editor.spots()[0] == (6, -77.5)

    editor.field("Spot 1 x").fill("7,500")
    editor.press("Control+Enter")
    expect(editor.field("Spot 1 x")).to_be_focused()
    editor.button("Pattern").click()
    assert page.locator("input[type=number]").count() == 0


def test_a_design_is_drawn_with_the_keyboard_alone_in_any_layout(blank):
    blank.press("a", "Shift+ArrowLeft", "ArrowUp", "a")
    assert blank.spots() == [(100, 100), (90, 99)]
    blank.press("n", "n", "ArrowRight", "ArrowRight", "Alt+ArrowDown")
    assert blank.spots() == [(100, 100), (92, 99.1)]
    blank.press("Control+z")
    assert blank.spots() == [(100, 100), (90, 99)]

    blank.press("Control+a", "Control+c", "Shift+P", "Control+v")
    assert blank.spots(1) == blank.spots(0)
    blank.press("]", "r")
    (x1, y1), (x2, y2) = blank.spots(1)
    assert complex(x1 - x2, y1 - y2) == pytest.approx(
        (10 + 1j) * 1.1 * np.exp(1j * math.radians(15)), abs=0.01
    )
    blank.press("Shift+PageUp", "Control+d", "Escape", "Shift+D")
    assert len(blank.spots(0)) == 6
    assert len(blank.target["planes"][0]["dark"]) == 1
    # The key is a Russian layout's S.
    blank.page.dispatch_event("body", "keydown", {"key": "ы", "code": "KeyS"})
    assert blank.read("state.tool") == "spot"
    blank.press("?")
    expect(blank.page.get_by_role("dialog", name="Shortcuts")).to_contain_text("Copy to the next plane")


def test_planes_are_added_copied_reordered_spaced_hidden_and_deleted(editor):
    editor.button("Copy the plane").click()
    editor.enter("Depth of plane 1 in mm", 2)
    assert editor.depths == [1000, 2000, 3000]
    editor.press("Control+z")
    editor.button("Add a plane").click()
    assert len(set(editor.depths)) == 4
    editor.button("Delete the plane").click()
    editor.enter("Depth of plane 3 in mm", -2)
    assert editor.depths == [-2000, -1000, 1000]
    assert editor.spots(0) == editor.spots(1) == START

    editor.button("Space the planes evenly").click()
    assert editor.depths == [-2000, -500, 1000]
    editor.button("Plane 3 1 spot").click()
    editor.button("Swap with the nearer plane").click()
    assert [len(editor.spots(index)) for index in range(3)] == [3, 1, 3]
    editor.field("Show plane 1").uncheck()
    editor.button("All planes").click()
    expect(editor.page.locator("#selected")).to_have_text("4 spots selected")
    assert editor.spots(0) == START


def white_dot(canvas):
    """The place in the window of the selected spot in the 3D view."""
    picture = cv2.imdecode(np.frombuffer(canvas.screenshot(), np.uint8), cv2.IMREAD_COLOR)
    rows, columns = np.nonzero(picture.min(axis=2) > 245)
    box = canvas.bounding_box()
    return np.array([box["x"] + np.median(columns), box["y"] + np.median(rows)])


def test_the_3d_view_orbits_and_a_spot_is_dragged_in_it(editor):
    canvas = editor.page.locator("#space")
    editor.press("n")
    oblique = white_dot(canvas)
    corner = np.array([canvas.bounding_box()[side] + 20 for side in "xy"])
    editor.drag(corner, corner + np.array([60, 0]))
    assert np.linalg.norm(white_dot(canvas) - oblique) > 10
    assert editor.spots() == START

    editor.button("Front").click()
    front = white_dot(canvas)
    editor.drag(front, front + np.array([40, 0]))
    (x_um, y_um), *others = editor.spots()
    assert x_um > -95
    assert (y_um, others) == (-80, START[1:])
    assert white_dot(canvas) == pytest.approx(front + np.array([40, 0]), abs=2)


def test_the_2d_view_zooms_about_the_pointer_and_pans_and_its_panel_resizes(editor):
    held, other = editor.pixel(100, -80), editor.pixel(-100, -80)
    editor.page.mouse.move(*held)
    editor.page.mouse.wheel(0, -300)
    assert editor.pixel(100, -80) == pytest.approx(held, abs=1)
    assert editor.pixel(-100, -80)[0] < other[0] - 50
    editor.press("h")
    editor.drag(held, (held[0] - 30, held[1] + 20))
    assert editor.pixel(100, -80) == pytest.approx((held[0] - 30, held[1] + 20), abs=2)
    editor.press("f")
    assert editor.pixel(-100, -80) == pytest.approx(other)

    edge = editor.page.get_by_role("separator", name="Width of the 3D view").bounding_box()
    editor.drag((edge["x"] + 2, edge["y"] + 99), (edge["x"] - 98, edge["y"] + 99))
    assert editor.page.locator("#flat").bounding_box()["x"] == pytest.approx(edge["x"] - 98, abs=2)

    # A fitted design stays in view when the window shrinks.
    editor.page.set_viewport_size({"width": 1100, "height": 620})
    editor.next_frame()
    view = editor.page.locator("#flat").bounding_box()
    assert view["y"] < editor.pixel(100, -80)[1] < editor.pixel(0, 120)[1] < view["y"] + view["height"]
