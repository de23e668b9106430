import sys

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.lab import ROOT, SMALL_BENCH, running


def test_an_operator_adds_a_rig_calibrates_it_stops_it_and_retires_it(lab, new_page, tmp_path):
    operator = lab.add_person("operator")
    page = new_page(operator)
    page.goto(f"{lab.url}/rigs")
    page.get_by_role("link", name="Add a rig").click()
    page.get_by_label("Name").fill("<b>Bench</b> 2")
    page.get_by_role("button", name="Add the rig").click()
    expect(token := page.get_by_role("textbox", name="Rig token")).to_be_visible()
    env = lab.env | {"HOLOLAB_RIG_TOKEN": token.input_value()}
    page.get_by_role("link", name="Go to the rig").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("<b>Bench</b> 2")
    expect(state := page.locator("#rig-state")).to_contain_text("Offline")
    address, stop = page.url, page.get_by_role("button", name="Emergency stop")
    first_stop = stop.element_handle()
    command = [sys.executable, "-m", "hardware", "run", SMALL_BENCH, "--state", tmp_path]
    with running(command, tmp_path / "rig.log", env=env, cwd=ROOT) as worker:
        expect(state).to_contain_text("Online")
        assert first_stop.evaluate("button => button.isConnected")

        page.get_by_role("link", name="Calibrate the rig").click()
        page.locator(".calibration-steps .primary").click()
        page.get_by_role("button", name="Measure next: Camera mapping").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Camera mapping, version 1")
        expect(page.locator("#summary dl")).to_be_visible()

        page.get_by_role("link", name="All calibrations").click()
        np.save(correction := tmp_path / "tilt.npy", (np.indices((128, 128))[1] * 3 % 214).astype(np.uint8))
        page.locator("#upload [name=kind]").select_option("correction")
        page.get_by_label("File", exact=True).set_input_files(correction)
        page.get_by_role("button", name="Preview").click()
        expect(page.locator("#upload-reading")).to_contain_text("214")

        page.locator("#upload [name=kind]").select_option("table")
        page.get_by_label("File", exact=True).set_input_files(
            ROOT / "tests/data/lookup-tables/lut-pi-units.csv"
        )
        page.get_by_role("button", name="Preview").click()
        expect(page.locator("#upload-preview")).to_contain_text("phase in units of π")
        expect(page.locator("#upload-preview .js-plotly-plot").first).to_be_visible()
        page.set_viewport_size({"width": 390, "height": 700})
        page.get_by_role("button", name="Put in use").scroll_into_view_if_needed()
        expect(stop).to_be_in_viewport(ratio=1)
        page.get_by_role("button", name="Put in use").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Grey level to phase, version 1")
        page.get_by_role("button", name="Withdraw").click()
        expect(page.get_by_text("Withdrawn")).to_be_visible()

        page.goto(address)
        page.locator("[name=csrf-token]").evaluate(
            "meta => { meta.content = 'from before the last sign-in' }"
        )
        presses = []
        page.route("**/stop", lambda route: presses.append(route), times=1)
        for _ in range(2):  # The first is never answered.
            stop.click()
        expect(page.locator(".toast")).to_contain_text("The emergency stop is on.")
        assert "idempotency-key" not in presses[0].request.headers
        presses[0].fulfill(json={"online": True})
        page.reload()
        page.get_by_role("button", name="clear the stop").click()
        page.get_by_role("button", name="Yes").click()
        expect(page.locator("form.stopped")).to_have_count(0)
        page.get_by_role("link", name="Settings").click()
        page.get_by_role("button", name="Revoke the token").click()
        page.get_by_role("button", name="Yes").click()
        expect(page.get_by_role("status")).to_contain_text("is offline")
        assert worker.wait(60) == 2
    page.get_by_role("button", name="Retire this rig").click()
    expect(page.get_by_role("dialog").get_by_role("heading")).to_have_text("Retire this rig?")
    page.get_by_role("button", name="Yes").click()
    expect(page.get_by_role("button", name="Bring this rig back")).to_be_visible()
    expect(state).to_contain_text("Retired")
    expect(stop).to_have_count(0)
    operator.api(address.removeprefix(f"{lab.url}/"), {"retired": False}, method="PATCH")
    expect(stop).to_be_visible()


@pytest.mark.parametrize("width", [390, 1280])
def test_the_emergency_stop_can_be_pressed_in_its_place_while_a_question_is_open(lab, new_page, width):
    operator = lab.add_person("operator")
    rig = operator.api("rigs", {"name": f"Bench {width}"})
    page = new_page(operator)
    page.set_viewport_size({"width": width, "height": 700})
    page.goto(f"{lab.url}/rigs/{rig['id']}/settings")
    page.get_by_role("button", name="Revoke the token").click()
    expect(page.get_by_role("dialog").get_by_role("button", name="Emergency stop")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("button", name="No", exact=True)).to_be_focused()
    place = page.locator("#rig-stop button").bounding_box()
    page.mouse.click(place["x"] + place["width"] / 2, place["y"] + place["height"] / 2)
    expect(page.locator("#rig-state")).to_contain_text("Emergency stop is on")
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.reload()
    expect(page.get_by_role("button", name="Revoke the token")).to_be_visible()
    # Other tests share this lab, and expect no stopped rig in it.
    page.get_by_role("button", name="Retire this rig").click()
    page.get_by_role("button", name="Yes").click()
    expect(page.locator("#rig-state")).to_contain_text("Retired")
