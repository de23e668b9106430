"""From the sign-in link to a stored report, on the reference bench. Screenshots go to `tmp_path`."""

import json
import re

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.lab import ROOT, embedded_lab

LETTERS = json.loads((ROOT / "tests/data/targets/letters.json").read_bytes())
MOVED_X_UM = -290
# Keeps the order in which planes are shown across the reload by which the page becomes the report.
RECORD_ARRIVALS = """
document.addEventListener("load", ({target}) => {
  if (target.dataset?.plane) sessionStorage.arrived = (sessionStorage.arrived ?? "") + target.dataset.plane;
}, true);
"""


def dots_in(canvas):
    """(N, 2) centres of the bright dots in a screenshot of a picture, leaving out its white scale bar."""
    picture = cv2.imdecode(np.frombuffer(canvas.screenshot(), np.uint8), cv2.IMREAD_COLOR).astype(int)
    yellow = picture[..., 2] - picture[..., 0] > 60
    _, _, stats, centres = cv2.connectedComponentsWithStats(
        (yellow & (picture[..., 1] > 120)).astype(np.uint8)
    )
    return centres[1:][stats[1:, cv2.CC_STAT_AREA] >= 16] / len(picture)


def assert_letters_can_be_read(page, target):
    """Each row of each plane has a dot for every spot, and no other but the zero order."""
    expect(page.locator("#pictures")).to_have_attribute("aria-busy", "false")
    planes = [np.array([(s["x_um"], s["y_um"]) for s in plane["spots"]]) for plane in target["planes"]]
    everything = np.vstack(planes)
    middle_um, height_um = (everything.min(axis=0) + everything.max(axis=0)) / 2, np.ptp(everything[:, 1])
    um_per_side = height_um / np.ptp(dots_in(page.locator("canvas[data-kind=target]").first)[:, 1])
    for kind in ("target", "simulated", "captured"):
        for canvas, spots_um in zip(page.locator(f"canvas[data-kind={kind}]").all(), planes, strict=True):
            dots_um = middle_um + (dots_in(canvas) - 0.5) * um_per_side
            apart_um = np.linalg.norm(dots_um[:, None] - spots_um, axis=2)
            assert apart_um.min(axis=0).max() < 50
            assert ((apart_um.min(axis=1) < 50) | (np.hypot(*dots_um.T) < 50)).all()


def float64_uniformity(levels, target):
    x, y = (np.arange(1920) - 959.5) * 8, (np.arange(1080) - 539.5) * 8
    field, powers = np.exp(2j * np.pi * levels / 256), []
    for plane in target["planes"]:
        for spot in plane["spots"]:
            across, down = (
                np.exp(-1j * np.pi * (2 * u * spot[name] + u**2 * plane["z_um"] / 88e3) / (0.532 * 88e3))
                for u, name in ((x, "x_um"), (y, "y_um"))
            )
            powers.append(abs(down @ field @ across) ** 2)
    return 1 - np.ptp(powers) / (max(powers) + min(powers))


def test_a_newcomer_runs_the_letters_and_the_report_outlives_a_restart(new_page, tmp_path):
    page = new_page()
    page.add_init_script(RECORD_ARRIVALS)
    with embedded_lab(tmp_path / "data", rig_file=None, first_start=True) as lab:
        page.goto(lab.link)
        page.get_by_role("link", name="I♡STU").click()
        first_x = page.get_by_label("Spot 1 x", exact=True)
        expect(first_x).to_have_value("-190")
        first_x.fill(str(MOVED_X_UM))
        first_x.press("Enter")
        page.screenshot(path=tmp_path / "1-editor.png")
        page.get_by_role("button", name="Run", exact=True).click()

        expect(page).to_have_url(re.compile(r"/runs/1$"))
        expect(page.locator("#pictures")).to_have_attribute("aria-busy", "false", timeout=180_000)
        assert page.evaluate("sessionStorage.arrived")[:5] == "01234"
        expect(page.get_by_role("heading", level=1)).to_have_text("I♡STU")
        expect(page.get_by_text("Simulated rig", exact=True)).to_be_visible()
        target = page.request.get(f"{lab.url}/runs/1/target.json").json()
        assert target["planes"][0]["spots"][0]["x_um"] == MOVED_X_UM
        assert [len(p["spots"]) for p in target["planes"]] == [len(p["spots"]) for p in LETTERS["planes"]]
        assert_letters_can_be_read(page, target)
        page.locator("#viewer").screenshot(path=tmp_path / "2-report.png")

        report = page.request.get(f"{lab.url}/api/v1/runs/1/report").json()
        phase = page.request.get(f"{lab.url}/api/v1/runs/1/files/phase.png").body()
        levels = cv2.imdecode(np.frombuffer(phase, np.uint8), cv2.IMREAD_UNCHANGED)
        assert report["ideal"]["uniformity"] == pytest.approx(float64_uniformity(levels, target), abs=1e-4)
        assert report["measured"]["uniformity"] > 0.9
        figures = page.locator("#figures").text_content()
        page.goto("about:blank")

    with embedded_lab(tmp_path / "data", rig_file=None) as lab:
        page.goto(lab.url)
        page.locator("#latest").get_by_role("link", name="I♡STU").click()
        assert_letters_can_be_read(page, target)
        assert page.locator("#figures").text_content() == figures
        page.screenshot(path=tmp_path / "3-after-the-restart.png")
