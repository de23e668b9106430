import numpy as np
from playwright.sync_api import expect

from tests.support.pages.accessibility import serious_findings
from tests.support.phases import grating


def test_uploaded_phases_are_played_and_their_film_is_stepped_through(lab, page, tmp_path):
    np.save(tmp_path / "stack.npy", [grating(turns) for turns in (9, 19, 29)])
    page.goto(f"{lab.url}/runs/sequence")
    page.locator("[data-phases]").set_input_files(tmp_path / "stack.npy")
    page.get_by_role("button", name="Upload and play").click()
    expect(page.get_by_text("Frame 1, at")).to_be_visible()
    expect(page.locator("#verdict")).to_contain_text("The rig played all 3 frames")
    expect(page.locator("#film .zero-order")).to_be_visible()
    assert serious_findings(page) == []
    page.get_by_role("button", name="Play", exact=True).click()
    expect(page.get_by_text("Frame 3, at")).to_be_visible()
    expect(page.get_by_role("link", name="frames.csv")).to_be_visible()
