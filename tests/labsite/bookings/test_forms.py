from datetime import date

import pytest

from labsite.bookings.changes import maintenance
from labsite.bookings.rules.recurrence import Repeat
from tests.support.bookings import at, call, consequences, slot, told

BY = "the booking by member@example.org on Bench, Mon 1 Mar 2027"


@pytest.mark.parametrize("dragged", [False, True])
def test_maintenance_first_lists_the_bookings_that_it_would_cancel(desk, member, operator, dragged):
    for times in ((8, 10), (10, 11), (20, 21)):
        desk.book(member, *times)
    block = maintenance.block(operator, desk.rig, at(30), at(33))
    method, path = (
        ("patch", f"bookings/{block.pk}") if dragged else ("post", f"rigs/{desk.rig.pk}/maintenance")
    )
    before = desk.standing()
    assert consequences(operator, method, path, slot(9, 12)) == [
        f"Shortens {BY}, 08:00 to 10:00.",
        f"Cancels {BY}, 10:00 to 11:00.",
    ]
    assert (desk.standing(), told(member)) == (before, [])
    consequences(operator, method, path, slot(9, 12), agree=True)
    assert desk.standing()[:3] == [(member, 8, 9), (operator, 9, 12), (member, 20, 21)]
    assert consequences(operator, method, path, slot(40, 41)) is None


def test_ending_a_series_or_removing_access_first_lists_each_booking(desk, member, operator):
    first = desk.book(member, 1, 2, repeat=Repeat(every="day", until=date(2027, 3, 3)))
    desk.now = at(1.5)
    for listed in (
        consequences(member, "post", f"bookings/{first.pk}/cancel?later=true"),
        consequences(operator, "patch", f"people/{member.pk}", {"active": False}),
    ):
        days = [sentence.split(", ")[1] for sentence in listed if sentence.startswith(("Ends", "Cancels"))]
        assert days == ["Mon 1 Mar 2027", "Tue 2 Mar 2027", "Wed 3 Mar 2027"]
    assert len(desk.standing()) == 3


@pytest.mark.parametrize("method", ["post", "delete"])
def test_a_feed_that_is_in_use_ends_only_after_a_question(desk, member, client, method):
    assert consequences(member, method, "calendar-feed") is None
    address = call(member, "post", "calendar-feed").json()["url"]
    assert "stops working" in consequences(member, method, "calendar-feed")[0]
    assert client.get(address).status_code == 200


def test_two_open_forms_of_a_booking_keep_each_others_fields_or_meet_a_conflict(desk, member, operator):
    path = f"bookings/{desk.book(member, 1, 2).pk}"
    call(operator, "patch", path, {"end": at(3), "was": {"end": at(2)}})
    renamed = call(member, "patch", path, {"title": "Lattice", "was": {"title": ""}}).json()
    assert (renamed["title"], renamed["hours"]) == ("Lattice", 2)
    assert call(member, "patch", path, {"end": at(4), "was": {"end": at(2)}}).status_code == 409
    assert desk.standing() == [(member, 1, 3)]


def test_two_open_forms_of_the_rules_keep_each_others_fields_or_meet_a_conflict(desk, operator):
    path = f"rigs/{desk.rig.pk}/rules"
    call(operator, "patch", path, {"longest_h": 4, "was": {"longest_h": 48}})
    body = {"opens": "08:00", "grace_min": None, "was": {"opens": "00:00", "grace_min": 15}}
    rules = call(operator, "patch", path, body).json()
    assert (rules["longest_h"], rules["opens"], rules["grace_min"]) == (4, "08:00:00", None)
    late = call(operator, "patch", path, {"longest_h": 6, "was": {"longest_h": 48}})
    assert (late.status_code, late.json()["current"]) == (409, {"longest_h": 4})
