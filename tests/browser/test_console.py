from playwright.sync_api import expect

from tests.support.pages.accessibility import serious_findings


def test_the_holder_steers_while_a_spectator_watches(lab, page, new_page):
    spectator = new_page(lab.add_person())
    for window in (page, spectator):
        window.goto(f"{lab.url}/rigs/1/console")
    expect(page.locator("#status")).to_contain_text("Nobody has control")
    page.get_by_role("button", name="Take control").click()
    expect(spectator.locator("#status")).to_contain_text("You are watching")
    expect(spectator.get_by_label("The SLM shows")).to_be_hidden()

    page.get_by_label("The SLM shows").select_option("grating")
    page.get_by_label("Exposure (ms)").fill("10")
    page.get_by_label("Stage (µm)").fill("100")
    page.get_by_role("button", name="Jog towards the lens").click()
    expect(spectator.locator("#exposure-read")).to_have_text("10 ms")
    expect(spectator.locator("#peak")).to_have_text("Saturated")
    expect(spectator.locator("#shows")).to_contain_text("Grating: a spot at")
    page.get_by_role("button", name="Keep a raw frame").click()
    expect(page.locator("#kept")).to_contain_text("The frame is kept as run")
    page.get_by_label("Exposure (ms)").fill("5,2")
    page.keyboard.press("Enter")
    expect(spectator.locator("#exposure-read")).to_have_text("5.2 ms")
    for text, words in (("1,500", "may be 1500 or 1.5"), ("10 20", "several numbers")):
        (stage := page.get_by_label("Stage (µm)")).fill(text)
        page.get_by_role("button", name="Jog away from the lens").click()
        assert words in stage.evaluate("field => field.validationMessage")
        expect(stage).to_have_value(text)
    page.get_by_role("button", name="Move the stage to the focus").click()
    page.get_by_role("button", name="Zoom in").click()
    expect(spectator.locator("#view")).to_have_attribute("width", "88")

    (spot_x := page.get_by_label("Spot x (µm)")).fill("1e9")
    page.keyboard.press("Enter")
    assert "too large" in spot_x.evaluate("field => field.validationMessage")
    spot_x.fill("5000")
    page.keyboard.press("Enter")
    expect(page.locator("#problem")).to_contain_text("may reach")
    assert serious_findings(page) == []
    page.get_by_role("button", name="Let go").click()
    expect(spectator.get_by_text("No live view")).to_be_visible()
    expect(spectator.locator(".readings dd")).to_have_text(["–"] * 5)
    expect(page.locator("#problem")).to_be_empty()
    expect(page.get_by_label("The SLM shows")).to_be_hidden()
