import sys

from playwright.sync_api import expect

from tests.support.lab import ROOT, SMALL_BENCH, running, wait_for
from tests.support.pages.accessibility import serious_findings


def test_an_operator_adds_a_rig_calibrates_it_stops_it_and_revokes_its_token(lab, new_page, tmp_path):
    operator = lab.add_person("operator")
    page = new_page(operator)
    page.goto(f"{lab.url}/rigs")
    page.get_by_role("link", name="Add a rig").click()
    page.get_by_label("Name").fill("<b>Bench</b> 2")
    page.get_by_role("button", name="Add the rig").click()
    expect(page.get_by_label("Rig token")).to_be_visible()
    env = lab.env | {"HOLOLAB_RIG_TOKEN": page.get_by_label("Rig token").input_value()}
    command = [sys.executable, "-m", "hardware", "run", SMALL_BENCH, "--state", tmp_path]
    with running(command, tmp_path / "rig.log", env=env, cwd=ROOT) as worker:
        wait_for(lambda: operator.api("rigs")["items"][-1]["online"], "the new rig")
        page.get_by_role("link", name="Go to the rig").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("<b>Bench</b> 2")
        assert serious_findings(page) == []

        page.get_by_role("link", name="Calibrations").click()
        page.wait_for_load_state()
        assert serious_findings(page) == []
        page.locator(".calibration-steps .primary").click()
        page.get_by_role("button", name="Measure next: Camera mapping").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Camera mapping, version 1")
        expect(page.locator("#summary dl")).to_be_visible()

        page.get_by_role("link", name="Calibrations of").click()
        page.get_by_label("File", exact=True).set_input_files(
            ROOT / "tests/data/lookup-tables/lut-pi-units.csv"
        )
        page.get_by_role("button", name="Preview").click()
        expect(page.locator("#upload-preview")).to_contain_text("phase in units of π")
        expect(page.locator("#upload-preview .js-plotly-plot").first).to_be_visible()
        page.get_by_role("button", name="Put in use").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Grey level to phase, version 1")
        page.get_by_role("button", name="Withdraw").click()
        expect(page.get_by_text("Withdrawn")).to_be_visible()

        page.goto(f"{lab.url}/rigs/{operator.api('rigs')['items'][-1]['id']}")
        page.get_by_role("button", name="Emergency stop").click()
        expect(page.get_by_role("status")).to_contain_text("is on")
        page.get_by_role("button", name="clear the stop").click()
        expect(page.get_by_role("button", name="Emergency stop")).to_be_visible()
        page.get_by_role("button", name="Revoke the token").click()
        page.get_by_role("button", name="Yes").click()
        expect(page.get_by_role("status")).to_contain_text("is offline")
        assert worker.wait(60) == 2
