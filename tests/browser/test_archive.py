from playwright.sync_api import expect

from tests.support.lab import TARGET_FILE
from tests.support.pages.accessibility import findings
from tests.support.pages.legibility import unreadable


def test_runs_are_tagged_found_collected_sealed_cited_and_replayed(page, new_page, person, lab, complaints):
    run = person.finished(person.submit(TARGET_FILE, method="wgs"))["id"]
    page.goto(f"{lab.url}/runs/{run}")
    page.get_by_label("Tags", exact=True).fill("Sharp, for the paper")
    page.get_by_label("What you changed").fill("Half a sen")
    person.api(f"runs/{run}/tags", {"tags": ["from another tab", "#old"]}, "PUT")
    page.get_by_role("button", name="Save tags").click()
    expect(page.get_by_label("Tags", exact=True)).to_have_value(
        "#old, for the paper, from another tab, sharp"
    )
    expect(page.get_by_label("What you changed")).to_have_value("Half a sen")
    page.get_by_role("link", name="for the paper").click()

    page.get_by_label("Select all runs on this page").check()
    page.get_by_role("button", name="Move to the bin").click()
    expect(page.get_by_text("No run matches")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    page.get_by_label(f"Tick run {run}").check()
    page.get_by_role("button", name="Tags…").click()
    page.get_by_label("Add these tags").fill("x" * 51)
    page.get_by_role("button", name="Save tags").click()
    expect(page.get_by_role("alert")).to_contain_text("“Add these tags”: the tag")
    assert "422" in complaints.pop()
    assert findings(page) + unreadable(page) == []
    page.get_by_label("Add these tags").fill("#fig-3")
    page.get_by_label("Remove these tags").fill("#sharp, from another tab, #old")
    page.get_by_role("button", name="Save tags").click()
    expect(page.get_by_text("Saved the tags of 1 run.")).to_be_visible()
    expect(page.locator(".tag")).to_have_text(["fig-3", "for the paper"])

    page.get_by_label(f"Tick run {run}").check()
    page.get_by_role("button", name="Add to a collection…").click()
    page.get_by_label("Name of the new collection").fill("Figure 2")
    page.get_by_role("button", name="Add", exact=True).click()
    page.get_by_role("link", name="Share…").click()
    page.get_by_role("button", name="Seal this collection").click()
    expect(page.get_by_role("dialog")).to_contain_text(f"Seals run {run} (Five spots)")
    page.get_by_role("button", name="Yes").click()
    expect(page.get_by_text("Sealed on")).to_be_visible()
    page.get_by_role("button", name="Make a public link").click()

    visitor = new_page()
    visitor.goto(page.get_by_label("Link", exact=True).input_value())
    visitor.get_by_role("link", name="Five spots").click()
    expect(visitor.locator("#pictures")).to_have_attribute("aria-busy", "false")
    expect(visitor.locator("#spots tbody tr")).to_have_count(5)

    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{lab.url}/runs/{run}")
    page.get_by_text("Repeat this run").click()
    page.get_by_role("button", name="Replay").click()
    expect(page.get_by_text("The SLM showed the same frame, bit for bit.")).to_be_visible()
    page.wait_for_load_state()
    expect(page.locator("#pictures")).to_have_attribute("aria-busy", "false")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
