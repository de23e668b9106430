from playwright.sync_api import expect

from tests.support.pages.accessibility import findings
from tests.support.pages.legibility import unreadable


def test_a_visitor_on_a_phone_searches_the_manual_and_copies_an_example(new_page, lab):
    page = new_page(viewport={"width": 390, "height": 844}, permissions=["clipboard-read"])
    page.goto(f"{lab.url}/sign-in")
    page.goto(lab.url + page.get_by_role("link", name="Help").get_attribute("href"), timeout=300_000)
    page.get_by_role("searchbox").fill("idempotency")
    page.keyboard.press("Enter")
    found = page.locator(".results li", has=page.get_by_role("link", name="HTTP API"))
    expect(found).to_contain_text("Idempotency-Key")
    assert unreadable(page) + findings(page) == []

    found.get_by_role("link").last.click()
    page.wait_for_url(f"{lab.url}/manual/api/*#rules-for-every-call")
    expect(page.locator("article .highlighted").first).to_have_text("Idempotency")
    page.get_by_role("button", name="Copy").first.click()
    assert "Authorization: Bearer" in page.evaluate("navigator.clipboard.readText()")
    assert unreadable(page) + findings(page) == []

    page.get_by_text("Contents", exact=True).click()
    page.get_by_role("navigation", name="Manual").get_by_role("link", name="Changelog").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Change")
