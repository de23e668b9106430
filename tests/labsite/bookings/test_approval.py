from datetime import date

import pytest

from labsite.accounts.directory import people
from labsite.bookings import holding
from labsite.bookings.changes import changing, guests, maintenance, moving, wait_list
from labsite.bookings.changes.deciding import decide
from labsite.bookings.clock import tick
from labsite.bookings.models import Amendment, Booking
from labsite.bookings.rules.recurrence import Repeat
from tests.support.bookings import at, call, consequences, slot, told
from tests.support.people import signed_in


@pytest.fixture
def booking(desk, member, operator, settings):
    """The member's, confirmed from 10 to 12, on a rig that needs approval."""
    settings.LOW_DISK_GB = 0
    desk.rules(needs_approval=True, grace_min=None)
    booking = desk.book(member, 10, 12)
    decide(operator, booking, approved=True)
    return booking


def change(user, booking, start, end):
    return call(user, "patch", f"bookings/{booking.pk}", slot(start, end)).json()


def answer(operator, booking, approved):
    return call(operator, "post", f"bookings/{booking.pk}/approval?approved={approved}&later=true").json()


@pytest.mark.parametrize("times", [(10, 14), (9, 13), (11, 15), (30, 32)])
@pytest.mark.parametrize("approved", [False, True])
def test_a_confirmed_booking_stays_until_and_unless_its_change_is_approved(
    desk, booking, member, operator, times, approved
):
    asked = change(member, booking, *times)
    assert (asked["state"], asked["hours"]) == ("confirmed", 2)
    assert holding.current(desk.rig, at(10)) == booking
    assert [
        item["id"] for item in call(operator, "get", "bookings", {"show": "pending"}).json()["items"]
    ] == [booking.pk]
    decided = answer(operator, booking, approved)
    assert (decided["state"], decided["amendment"]) == ("confirmed", None)
    assert desk.standing() == [(member, *(times if approved else (10, 12)))]


def test_time_that_is_asked_for_is_kept_from_others_and_offered_when_declined(
    desk, booking, member, outsider, operator
):
    change(member, booking, 10, 14)
    assert desk.post(outsider, 13, 15).status_code == 409
    shown = desk.calendar(outsider, 0, 24)["items"]
    assert [(item["id"], item["state"], item["hours"]) for item in shown] == [
        (None, "confirmed", 2),
        (None, "pending", 2),
    ]
    assert "Approve the change" in signed_in(operator).get(booking.get_absolute_url()).text
    wait_list.join(outsider, desk.rig, at(12), at(14))
    answer(operator, booking, False)
    assert desk.standing() == [(member, 10, 12), (outsider, 12, 14)]
    assert told(member)[-1] == "The change to your booking of Bench was declined"


def test_less_time_needs_no_approval_and_more_cannot_be_asked_for_once_it_has_begun(desk, booking, member):
    assert change(member, booking, 10, 11)["hours"] == 1
    desk.now = at(10.5)
    assert change(member, booking, 10, 13)["rule"] == "approval"


def test_declining_a_change_to_one_repeat_leaves_the_whole_series(desk, booking, member, operator):
    first = desk.book(member, 1, 2, repeat=Repeat(every="day", until=date(2027, 3, 3)))
    listed = consequences(operator, "post", f"bookings/{first.pk}/approval?approved=true&later=true")
    assert [sentence.split(", ")[1] for sentence in listed] == [
        f"{day} Mar 2027" for day in ("Mon 1", "Tue 2", "Wed 3")
    ]
    answer(operator, first, True)
    before = desk.standing()
    for one in Booking.objects.exclude(series=None):
        moving.move(member, one, end=one.end.replace(hour=3))
    answer(operator, first, False)
    assert (desk.standing(), Amendment.objects.count()) == (before, 2)


@pytest.mark.parametrize("approved", [False, True])
def test_a_declined_hand_over_leaves_the_booking_with_its_holder(
    desk, booking, member, outsider, operator, approved
):
    guests.hand_over(member, booking, outsider.email)
    assert not booking.admits(outsider)
    assert answer(operator, booking, approved)["state"] == "confirmed"
    assert desk.standing() == [(outsider if approved else member, 10, 12)]


@pytest.mark.parametrize("move", [(30, 31), (19.5, 20.5)])
def test_an_extension_may_be_approved_after_the_start_and_a_move_lapses_then(
    desk, booking, member, operator, move
):
    change(member, booking, 9, 14)
    desk.now = at(11)
    tick()
    answer(operator, booking, True)
    later = desk.book(member, 20, 21)
    decide(operator, later, approved=True)
    change(member, later, *move)
    desk.now = at(20)
    tick()
    assert desk.standing() == [(member, 10, 14), (member, 20, 21)]
    assert told(member)[-1] == "The change to your booking of Bench was dropped"


@pytest.mark.parametrize("event", ["taken back", "cancelled", "shortened", "maintenance", "holder leaves"])
def test_a_request_that_is_overtaken_frees_its_time(desk, booking, member, outsider, operator, event):
    change(member, booking, 30, 33)
    wait_list.join(outsider, desk.rig, at(30), at(31))
    match event:
        case "taken back":
            call(member, "delete", f"bookings/{booking.pk}/amendment")
        case "cancelled":
            changing.cancel(member, booking)
        case "shortened":
            change(member, booking, 10, 11)
        case "maintenance":
            maintenance.block(operator, desk.rig, at(32), at(40))
        case "holder leaves":
            people.update(operator, member, active=False)
    assert (outsider, 30, 31) in desk.standing()
    assert not Amendment.objects.exists()
