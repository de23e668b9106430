import re

from playwright.sync_api import expect

from tests.support.apps.accounts import PASSWORD, code_for
from tests.support.pages.accessibility import serious_findings


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def test_an_invited_person_chooses_a_password_adds_a_second_factor_and_is_later_removed(lab, new_page):
    operator, ada = new_page(lab.add_person("operator")), new_page()
    press(operator, "People", "link")
    operator.get_by_label("Email").fill("invited@example.org")
    operator.get_by_label("Name", exact=True).fill("Ada Lovelace")
    press(operator, "Invite")

    expect(operator.get_by_role("button", name="Copy Password link")).to_be_visible()
    expect(operator.locator("#people")).to_contain_text("Ada Lovelace")
    ada.goto(operator.get_by_role("textbox", name="Password link").input_value())
    for field in ada.get_by_label("New Password").all():
        field.fill(PASSWORD)
    press(ada, "Save and sign in")
    press(ada, "Account", "link")
    ada.get_by_label("Name of a new token").fill("Notebook")
    press(ada, "Make a token")
    expect(ada.get_by_role("textbox", name="Your new token")).to_have_value(re.compile("holo_"))
    ada.reload()
    expect(ada.get_by_role("button", name="Revoke Notebook")).to_have_count(1)
    press(ada, "Turn on", "link")
    ada.get_by_label("Password").fill(PASSWORD)
    press(ada, "Confirm")
    secret = ada.locator("#key").inner_text()
    assert serious_findings(ada) == []
    ada.get_by_label("Authenticator code").fill(code_for(secret))
    press(ada, "Turn on")
    spare = ada.locator("#codes").inner_text().split()[0]

    press(ada, "Account", "link")
    press(ada, "Sign out")
    ada.get_by_label("Email").fill("invited@example.org")
    ada.get_by_label("Password").fill(PASSWORD)
    press(ada, "Sign in")
    ada.get_by_label("Code").fill(spare)
    press(ada, "Sign in")
    expect(ada.get_by_role("link", name="Designs", exact=True)).to_be_visible()

    press(operator, "Done", "link")
    press(operator, "Remove access")
    press(operator, "Yes")
    expect(operator.get_by_text("No access")).to_be_visible()
    ada.reload()
    expect(ada.get_by_role("heading", name="Sign in")).to_be_visible()


def test_the_very_first_page_is_on_the_browsers_clock_and_keeps_its_message(lab, new_page, person):
    page = new_page(timezone_id="Asia/Tokyo")
    page.goto(person.link)
    expect(page.locator("html")).to_have_attribute("data-zone", "Asia/Tokyo")
    page.context.clear_cookies()
    page.goto(person.link)
    expect(page.get_by_text("That link has been used")).to_be_visible()
