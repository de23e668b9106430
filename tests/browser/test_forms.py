"""The pages' half of the one way to send a form."""

import pytest
from playwright.sync_api import expect

TARGET = {"planes": [{"z_um": z_um, "spots": [{"x_um": z_um / 9 - 90, "y_um": 60}]} for z_um in (0, 2000)]}


@pytest.fixture
def run(page, person):
    run = person.finished(person.submit(TARGET, method="wgs"))["id"]
    page.goto(f"{person.url}/runs/{run}")
    return run


def notes(person, run):
    return [note["text"] for note in person.api(f"runs/{run}/notes")["items"]]


def test_a_note_is_added_once_though_it_is_pressed_twice_or_its_answer_is_lost(page, person, run, complaints):
    field, add = page.get_by_label("What you changed"), page.get_by_role("button", name="Add note")
    field.fill("First")
    add.dblclick()
    expect(page.locator(".note")).to_have_text(["First"])
    expect(field).to_have_value("")

    page.route("**/notes", lambda route: route.fetch() and route.abort(), times=1)
    field.fill("Second")
    add.click()
    expect(page.locator(".refusal")).to_contain_text("cannot be reached")
    add.click()
    expect(page.locator(".refusal")).to_contain_text("has this request already")
    expect(field).to_have_value("Second")
    assert notes(person, run) == ["First", "Second"]
    assert len(complaints) == 2
    complaints.clear()


def test_a_revision_that_is_being_typed_outlives_the_sending_of_another_form(page, person, run):
    person.api(f"runs/{run}/notes", {"text": "First"})
    page.reload()
    page.get_by_text("Revise").click()
    page.get_by_label("New wording").fill("Half a thought")
    page.get_by_label("What you changed").fill("Second")
    page.get_by_role("button", name="Add note").click()
    expect(page.locator(".note")).to_have_text(["First", "Second"])
    expect(page.get_by_label("New wording").first).to_have_value("Half a thought")
    expect(page.get_by_label("New wording").first).to_be_visible()


def test_a_spacing_of_7_500_is_asked_about_and_a_double_click_makes_one_sweep(page, person, run):
    page.get_by_role("link", name="Sweep…").click()
    spacings, start = page.get_by_label("Plane spacings"), page.get_by_role("button", name="Run the sweep")
    spacings.fill("7,500")
    start.click()
    assert "may be one number or several" in spacings.evaluate("field => field.validationMessage")
    spacings.fill("1000, 1500.5")
    start.dblclick()
    page.wait_for_url("**/runs/sweeps/*")
    sweep = person.api(f"sweeps/{page.url.rpartition('/')[2]}")
    assert [row["spacing_um"] for row in sweep["runs"]] == [1000, 1500.5]
    assert person.call(f"sweeps/{sweep['id'] + 1}")[0] == 404


def test_what_is_typed_and_sent_before_the_scripts_have_come_is_saved(page, person):
    collection, held = person.api("collections", {"name": "Draft"})["id"], []
    page.route("**/site/forms.js", lambda route: held.append(route))
    page.goto(f"{person.url}/collections/{collection}", wait_until="commit")
    name = page.locator("form:has([data-call^=PATCH]) [name=name]")
    name.evaluate("field => field.closest('dialog').showModal()")
    name.fill("Figure 3")
    name.press("Enter")
    held[0].continue_()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Figure 3")


def test_a_button_pressed_before_the_scripts_have_come_acts_when_they_have(page, person):
    held = []
    page.route("**/bookings/calendar.js", lambda route: held.append(route))
    with page.expect_request("**/bookings/calendar.js"):
        page.goto(f"{person.url}/calendar", wait_until="commit")
    page.get_by_role("button", name="New booking").click()
    held[0].continue_()
    expect(page.get_by_role("dialog", name="New booking")).to_be_visible()


def test_what_is_typed_while_a_form_is_on_its_way_is_kept(page, run):
    field, held = page.get_by_label("What you changed"), []
    page.route("**/notes", lambda route: held.append(route), times=1)
    field.fill("First")
    with page.expect_request("**/notes"):
        page.get_by_role("button", name="Add note").click()
    field.fill("Second, half written")
    held[0].continue_()
    expect(page.locator(".note")).to_have_text(["First"])
    expect(field).to_have_value("Second, half written")


def test_a_bad_number_sent_before_the_scripts_have_come_is_refused_at_its_field(page, run):
    page.get_by_role("link", name="Sweep…").click()
    page.wait_for_url("**/sweep")
    held, sent = [], []
    page.route("**/site/forms.js", lambda route: held.append(route))
    page.on("request", lambda request: request.method == "POST" and sent.append(request.url))
    page.reload(wait_until="commit")
    spacings = page.get_by_label("Plane spacings")
    spacings.evaluate("field => Object.assign(field, {min: 0}).dataset.number = 'whole'")
    spacings.fill("7,500")
    spacings.press("Enter")
    held[0].continue_()
    expect(page.locator(".refusal")).to_contain_text("may be 7500 or 7.5")
    assert not sent

    spacings.blur()
    spacings.fill("-3")
    spacings.blur()
    shown = spacings.evaluate("field => getComputedStyle(field.closest('.field'), '::after').content")
    assert "-3 is too small" in shown
    expect(spacings).to_have_attribute("inputmode", "numeric")


def test_a_refused_field_is_named_by_its_label_and_marked_until_it_is_changed(page, person, complaints):
    page.goto(f"{person.url}/account")
    page.locator("main").evaluate("""main => main.innerHTML = `<form data-call="POST collections">
      <label>What to call it <input name="name"></label><button>Make</button></form>`""")
    field = page.get_by_label("What to call it")
    field.fill("x" * 300)
    field.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("“What to call it” may have at most 200 characters.")
    expect(field).to_have_attribute("aria-invalid", "true")
    field.fill("Short")
    expect(field).not_to_have_attribute("aria-invalid", "true")
    assert "422" in complaints.pop()


def test_a_copy_button_copies_a_new_token(new_page, person):
    page = new_page(person, permissions=["clipboard-read"])
    page.goto(f"{person.url}/account")
    form = page.locator("form[data-call='POST me/tokens']")
    form.get_by_role("textbox").first.fill("Notebook")
    page.keyboard.press("Enter")
    page.evaluate("void (window.setTimeout = () => 0)")  # Or “Copied” would stay for only two seconds.
    form.get_by_role("button", name="Copy").first.click()
    expect(form.get_by_role("button", name="Copied")).to_be_visible()
    person.token = page.evaluate("navigator.clipboard.readText()")
    assert person.api("me")["email"] == person.email
