"""The operator's tutorial, step by step."""

import sys

from playwright.sync_api import expect

from tests.support.lab import ROOT, SMALL_BENCH, running
from tests.support.manual.blocks import first_block
from tests.support.pages.editor import Editor

CALIBRATIONS = 7


def play(studio):
    studio.rig_file = SMALL_BENCH  # No picture shows the lab's own rig.
    page = studio.open(viewport={"width": 1000, "height": 780})

    def press(name, role="button"):
        page.get_by_role(role, name=name, exact=True).first.click()

    def open_tab(name):
        press("Rigs", "link")
        page.get_by_role("link", name="Bench 2").click()
        press(name, "link")

    press("People", "link")
    page.get_by_label("Email").fill("ada@example.org")
    press("Invite")
    press("Done", "link")

    press("Rigs", "link")
    press("Add a rig", "link")
    page.get_by_label("Name").fill("Bench 2")
    press("Add the rig")
    expect(token := page.get_by_role("textbox", name="Rig token")).to_be_visible()
    (token_file := studio.folder / "token.txt").write_text(token.input_value())
    (rig_file := studio.folder / "rig.toml").write_text(first_block("tutorials_operator", "toml"))
    page.locator("#run-command").evaluate(
        "pre => pre.textContent = pre.textContent.replace(/:\\d+/, ':8000')"
    )
    token.evaluate("field => { field.value = 'rig_…'; field.blur() }")
    studio.shoot("token", page.locator("main form"))
    press("Go to the rig", "link")

    options = ["--site", studio.lab.url, "--token-file", token_file]
    with running(
        [sys.executable, "-m", "hardware", "run", rig_file, *options], studio.folder / "log", cwd=ROOT
    ):
        press("Calibrate the rig", "link")
        expect(first := page.get_by_role("button", name="Measure: Dark frames")).to_be_visible()
        studio.shoot("calibrations", page, ring=first)
        first.click()
        for _ in range(CALIBRATIONS - 1):
            step = page.get_by_role("button", name="Measure next")
            title = step.inner_text().removeprefix("Measure next: ")
            step.click()
            page.get_by_role("heading", name=f"{title}, version 1").wait_for()
        expect(tested := page.get_by_text("The twin was tested")).to_be_visible()
        assert not page.locator("main .notice.warning").count(), tested.inner_text()
        press("All calibrations", "link")
        expect(page.locator(".calibration-steps .badge")).to_have_text(["In use"] * CALIBRATIONS)
        press("Overview", "link")
        press("Open it to everyone")
        expect(page.locator("#rig-state")).not_to_contain_text("Operators only")

        press("New design", "link")
        Editor(page).ready().button("Examples").click()
        page.locator("#examples").get_by_text("Cubic lattice").click()
        expect(page.get_by_label("Name of the design")).to_have_value("Cubic lattice")
        expect(page.locator("#problem-count")).to_have_text("Fits the rig")
        Editor(page).ready().button("Run").click()
        expect(page.locator("#pictures")).to_have_attribute("aria-busy", "false")
        assert studio.operator.api("search")["items"][0]["rig"] == "Bench 2"

        open_tab("Settings")
        press("Set the booking rules", "link")
        page.get_by_label("Opens", exact=True).fill("08:00")
        page.get_by_label("Closes").fill("18:00")
        press("Save the rules")
        page.wait_for_url("**/calendar*")

        open_tab("Console")
        press("Take control")
        press("Move the stage to the focus")
        page.get_by_label("The SLM shows").select_option("vortex")
        expect(page.locator("#shows")).to_contain_text("vortex")
        for _ in range(3):
            press("Double")
        expect(page.locator("#exposure-read")).to_have_text("0.4 ms")
        page.evaluate("scrollTo(0, 0)")
        studio.shoot("console", page)
        press("Emergency stop")
        expect(page.locator("#rig-state")).to_contain_text("Emergency stop is on")
        page.wait_for_timeout(2000)  # The lab tells the operators at its next tick.
        page.get_by_role("link", name="Notices").click()
        page.get_by_role("link", name="Emergency stop on Bench 2").click()
        expect(clear := page.get_by_role("button", name="The bench is safe")).to_be_visible()
        studio.shoot("stopped", page, ring=clear, clip={"x": 0, "y": 0, "width": 1000, "height": 362})
        clear.click()
        press("Yes")
        expect(clear).to_have_count(0)
