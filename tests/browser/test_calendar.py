import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from tests.support.lab import TARGET_FILE, embedded_lab
from tests.support.pages.accessibility import findings
from tests.support.pages.legibility import unreadable

# Neither zone changes its clocks, and the rig is in a third.
TOKYO, COLOMBO = "Asia/Tokyo", "Asia/Colombo"
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """A lab of its own, since a booking keeps other tests' runs from the rig."""
    with embedded_lab(tmp_path_factory.mktemp("calendar"), HOLOLAB_TIME_ZONE="UTC") as lab:
        yield lab


@pytest.fixture(scope="module")
def holder(lab):
    return lab.add_person()


@pytest.fixture(scope="module")
def session(browser, holder):
    """The holder's cookies, for pages in several time zones."""
    with browser.new_context() as context:
        context.new_page().goto(holder.link)
        return context.storage_state()


def in_days(days):
    return datetime.now(UTC).date() + timedelta(days=days)


def drawn(page):
    expect(page.locator("#calendar")).to_have_attribute("aria-busy", "false")


def open_day(page, lab, day):
    page.goto(f"{lab.url}/calendar?view=timeGridDay&date={day}")
    drawn(page)
    return day


def saved(page, event, start, end):
    """A dragged booking shows its new time at once, and is drawn anew when the lab has answered."""
    expect(page.locator(".toast")).to_contain_text(f"{start} to {end}")
    drawn(page)
    expect(event).to_contain_text(f"{start}–{end}")


def drag(page, from_hour, to_hour):
    page.locator(".ec-main").evaluate("main => main.scrollTo(0, 8 * 48)")
    column = page.locator(".ec-body .ec-day").bounding_box()
    x = column["x"] + column["width"] / 2
    page.mouse.move(x, column["y"] + column["height"] * from_hour / 24)
    page.mouse.down()
    page.mouse.move(x, column["y"] + column["height"] * to_hour / 24, steps=4)
    page.mouse.up()


def drag_by_touch(page, part, hours):
    """The finger rests on the part until the calendar takes hold of it."""
    box, screen = part.bounding_box(), page.context.new_cdp_session(page)
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    hour = page.locator(".ec-body .ec-day").bounding_box()["height"] / 24

    def touch(kind, *heights):
        screen.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y} for y in heights]}
        )

    touch("touchStart", y)
    expect(page.locator(".ec-preview")).to_be_visible()
    for share in (0.5, 1):
        touch("touchMove", y + share * hours * hour)
    touch("touchEnd")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_slot_booked_in_one_zone_is_seen_in_another_and_its_prepared_run_starts(
    lab, holder, session, new_page
):
    holder.api("designs", TARGET_FILE)
    tokyo, colombo = (new_page(storage_state=session, timezone_id=zone) for zone in (TOKYO, COLOMBO))
    day = open_day(tokyo, lab, in_days(2))
    drag(tokyo, 14.1, 14.9)
    tokyo.get_by_label("Title").fill("<b>Lattice</b>")
    press(tokyo, "Book")
    expect(tokyo.locator(".toast")).to_contain_text("14:00 to 15:00")
    (booking,) = holder.api("bookings")["items"]
    assert booking["start"] == f"{day}T05:00:00Z"

    colombo.goto(f"{lab.url}/bookings/{booking['id']}")
    expect(colombo.locator("#facts")).to_contain_text("10:30 to 11:30")
    expect(colombo.locator("h1")).to_have_text("<b>Lattice</b>")
    press(colombo, "Prepare")
    expect(colombo.locator("#runs a[href^='/runs/']").first).to_be_visible()

    # The slot is brought forward to three seconds from now, so that the test need not wait two days.
    start = datetime.now(UTC) + timedelta(seconds=3)
    token = tokyo.locator("meta[name=csrf-token]").get_attribute("content")
    times = {"start": start.isoformat(), "end": (start + timedelta(hours=1)).isoformat()}
    assert tokyo.request.patch(
        f"{lab.url}/api/v1/bookings/{booking['id']}", data=times, headers={"X-CSRFToken": token}
    ).ok
    expect(colombo.locator("#state")).to_have_text("Under way")
    expect(colombo.locator("#runs")).to_contain_text("Done")
    expect(colombo.locator("#facts")).to_contain_text(f"{start.astimezone(ZoneInfo(COLOMBO)):%H:%M} to")
    booking = holder.api(f"bookings/{booking['id']}")
    assert booking["start"] <= booking["arrived_at"]
    colombo.get_by_role("button", name="End it now").click()
    colombo.get_by_role("button", name="Yes").click()
    expect(colombo.locator("#state")).to_have_text("Over")


def test_a_booking_is_dragged_extended_and_put_back_and_a_clash_offers_the_next_slot(
    lab, holder, session, new_page, complaints
):
    page = new_page(storage_state=session, timezone_id="UTC", color_scheme="dark")
    day = in_days(5)
    rig = holder.api("rigs")["items"][0]["id"]
    holder.api("bookings", {"rig": rig, "start": f"{day}T09:00Z", "end": f"{day}T10:00Z"})
    open_day(page, lab, day)
    event = page.locator(".ec-event.yours")
    drag(page, 9.4, 11.4)
    saved(page, event, "11:00", "12:00")
    drag(page, 11.95, 12.95)
    saved(page, event, "11:00", "13:00")
    press(page, "Undo")
    expect(event).to_contain_text("11:00–12:00")
    event.get_by_role("button").press("Enter")
    page.get_by_text("Change the title or time").press("Enter")
    page.locator("#opened").get_by_label("Start").fill(f"{day}T10:00")
    page.get_by_role("button", name="Save").press("Enter")
    expect(event).to_contain_text("10:00–11:00")

    page.keyboard.press("c")
    expect(page.get_by_label("Title (optional)")).to_be_focused()
    page.locator("#booking").get_by_label("End").fill(f"{day}T12:00")
    page.keyboard.press("Enter")
    expect(page.locator("#booking .refusal")).to_contain_text("by your own booking")
    expect(page.get_by_role("button", name="Join the wait list")).to_be_hidden()
    assert findings(page, "#new-booking") == []
    page.get_by_role("button", name="Use the next free slot").press("Enter")
    page.keyboard.press("Enter")
    expect(event.last).to_contain_text("11:00–14:00")
    expect(event.last.get_by_role("button")).to_be_focused()
    page.keyboard.press("z")
    expect(event).to_have_count(1)
    assert "409" in complaints.pop()

    for count, hour in ((2, "09"), (3, "11")):
        page.keyboard.press("c")
        expect(page.locator("#booking").get_by_label("Start")).to_have_value(f"{day}T{hour}:00")
        page.get_by_role("button", name="Book", exact=True).click()
        expect(event).to_have_count(count)


def test_by_touch_a_booking_is_made_to_repeat_gets_a_guest_on_all_dates_and_is_cancelled_and_restored(
    lab, holder, session, new_page
):
    page = new_page(storage_state=session, timezone_id="UTC", **PHONE)
    day, popover = open_day(page, lab, in_days(12)), page.locator("#opened")
    event = page.locator(".ec-event.yours")

    def tap(words):
        page.locator("dialog[open]").last.get_by_text(words, exact=True).tap()

    def dates():
        return [each for each in holder.api("bookings")["items"] if each["series"]]

    page.locator(".ec-main").tap()
    tap("Book")
    event.tap()
    tap("Make it repeat")
    popover.get_by_label("Last day").fill(str(day + timedelta(days=14)))
    tap("Book the repeats")
    expect(event.get_by_role("img", name="Repeats")).to_be_visible()

    event.tap()
    tap("Invite a guest, or hand over")
    popover.get_by_label("Name or email").fill("operator@localhost")
    tap("Invite")
    tap("All dates")
    expect(popover.locator(".guests")).to_contain_text("all 3 dates")
    expect(popover.locator("datalist option")).to_have_attribute("value", "operator@localhost")
    assert findings(page, "#opened") + unreadable(page) == []

    tap("Cancel booking")
    tap("All dates")
    expect(event).to_have_count(0)
    assert dates() == []
    page.get_by_role("button", name="Undo").tap()
    expect(event).to_have_count(1)
    assert [len(each["guests"]) for each in dates()] == [1, 1, 1]


def test_a_finger_moves_a_booking_and_drags_its_lower_edge(lab, holder, session, new_page):
    day, rig = in_days(10), holder.api("rigs")["items"][0]["id"]
    holder.api("bookings", {"rig": rig, "start": f"{day}T09:00Z", "end": f"{day}T10:00Z"})
    page = new_page(storage_state=session, timezone_id="UTC", **PHONE)
    open_day(page, lab, day)
    event = page.locator(".ec-event.yours:not(.ec-preview)")
    event.evaluate("event => event.scrollIntoView({block: 'center'})")
    for part, end in ((event, "11:00"), (event.locator(".ec-resizer"), "12:00")):
        drag_by_touch(page, part, 1)
        saved(page, event, "10:00", end)


def test_maintenance_that_is_dragged_over_a_booking_first_says_what_it_would_cancel(lab, holder, new_page):
    operator, day = lab.add_person("operator"), in_days(8)
    rig = holder.api("rigs")["items"][0]["id"]
    booking = holder.api("bookings", {"rig": rig, "start": f"{day}T11:00Z", "end": f"{day}T12:00Z"})
    operator.api(f"rigs/{rig}/maintenance", {"start": f"{day}T09:00Z", "end": f"{day}T10:00Z"})
    page = new_page(operator, timezone_id="UTC")
    open_day(page, lab, day)
    for answer, hours, state in (("No", "09:00–10:00", "confirmed"), ("Yes", "11:00–12:00", "cancelled")):
        drag(page, 9.4, 11.4)
        expect(page.locator("dialog li")).to_contain_text(f"Cancels the booking by {holder.email}")
        page.get_by_role("button", name=answer, exact=True).click()
        expect(page.locator(".ec-event")).to_have_count(1 if answer == "Yes" else 2)
        expect(page.locator(".ec-event.maintenance")).to_contain_text(hours)
        drawn(page)
        assert holder.api(f"bookings/{booking['id']}")["state"] == state


def test_on_a_phone_an_operator_sets_rules_blocks_a_day_that_the_clocks_shorten_and_sees_it_in_the_use(
    lab, new_page
):
    page = new_page(
        lab.add_person("operator"), timezone_id="Europe/Berlin", viewport={"width": 375, "height": 700}
    )
    year = datetime.now(UTC).year + 1
    sunday = max(day for day in range(25, 32) if datetime(year, 3, day).weekday() == 6)
    day = datetime(year, 3, sunday).date()
    page.goto(f"{lab.url}/calendar")
    page.get_by_role("link", name="Change the rules").click()
    page.get_by_label("Hours a week for a person").fill("40,5")
    page.get_by_label("Release if nobody comes").fill("")
    page.get_by_role("checkbox", name="Sat").uncheck()
    page.get_by_role("button", name="Save the rules").click()
    expect(page.locator("#rules")).to_contain_text(
        re.compile("Fri, Sun.*40 h 30 min for each person.*the slot is kept")
    )

    page.goto(f"{lab.url}/calendar?date={day}")
    page.get_by_role("button", name="New booking").click()
    page.locator("#booking").get_by_label("Start").fill(f"{day}T00:00")
    page.locator("#booking").get_by_label("End").fill(f"{day + timedelta(days=1)}T00:00")
    page.get_by_label("Maintenance").check()
    page.get_by_role("button", name="Block").click()
    expect(page.locator(".ec-event")).to_contain_text(re.compile("00:00–00:00.*23 h"))
    assert page.evaluate("document.documentElement.scrollWidth") == 375

    page.goto(f"{lab.url}/usage?first={year}-03-01&last={year}-04-01")
    expect(page.get_by_role("row", name=re.compile("Simulated bench"))).to_contain_text("23.00")
    expect(page.locator("#chart .bars")).to_have_count(3)
