from playwright.sync_api import expect

from tests.support.lab import TARGET_FILE
from tests.support.pages.accessibility import serious_findings


def test_a_scan_is_asked_for_on_the_page_and_gives_one_chart(lab, page, person):
    for name in ("First", "Second"):
        person.api("designs", TARGET_FILE | {"name": name})
    page.goto(f"{lab.url}/rigs/1/procedures")
    page.get_by_text("Parameter scan", exact=True).click()
    page.get_by_label("Number of values").fill("3")
    assert serious_findings(page) == []
    page.get_by_role("button", name="Run: Parameter scan").click()
    expect(page.locator("#summary").get_by_text("Sharpest Z6 (astigmatism)")).to_be_visible()
    asked = person.api(f"runs/{page.url.rpartition('/')[2]}")["parameters"]
    assert (asked["values"], asked["terms"]) == ([-1, 0, 1], [5, 6])

    page = page.context.new_page()  # The first may still be fetching what draws its chart.
    page.goto(f"{lab.url}/rigs/1/procedures")
    page.get_by_text("Parameter scan", exact=True).click()
    page.get_by_label("What to scan").select_option("design")
    for name in ("First", "Second"):
        page.get_by_role("checkbox", name=name).check()
    page.get_by_role("button", name="Run: Parameter scan").click()
    expect(page.get_by_text("1: Second; 2: First")).to_be_visible()
