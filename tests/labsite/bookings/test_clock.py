import shutil
from types import SimpleNamespace

import pytest

from labsite.accounts.models import User
from labsite.bookings import holding
from labsite.bookings.changes import changing, guests, moving, wait_list
from labsite.bookings.clock import tick
from labsite.rigs.models import Rig
from tests.support.bookings import at, call, slot, told


@pytest.fixture
def turn(desk, settings):
    """Sets the clock to an hour, and ticks twice."""
    settings.LOW_DISK_GB = 0

    def turn(hours):
        desk.now = at(hours)
        tick()
        tick()

    return turn


def test_holder_and_guests_are_reminded_once_and_again_after_a_move(desk, turn, member, outsider):
    booking = desk.book(member, 2, 3)
    guests.invite(member, booking, outsider.email)
    changing.cancel(member, desk.book(member, 1.5, 2))
    turn(1.4)
    assert told(member) == []
    turn(1.5)
    assert told(member) == told(outsider)[1:] == ["Your booking of Bench starts soon"]
    moving.move(member, booking, at(5), at(6))
    turn(4.6)
    assert len(told(member)) == 2


def test_a_no_show_is_released_and_the_wait_list_is_offered_the_slot_in_order(desk, turn, member, outsider):
    third = User.objects.create_user("third@example.org")
    desk.book(member, 1, 3)
    for user in (outsider, third):
        assert call(user, "post", "wait-list", {"rig": desk.rig.pk, **slot(1, 3)}).status_code == 200
    turn(1.24)
    assert desk.standing() == [(member, 1, 3)]
    turn(1.25)
    assert told(member)[-1] == "Your booking of Bench was released"
    assert (told(outsider), told(third)) == (["A slot on Bench that you waited for is free"], [])
    assert holding.current(desk.rig) is None
    assert desk.post(member, 2, 3).status_code == 409
    turn(1.5)
    assert desk.standing() == [(third, 1.5, 3)]
    call(third, "post", f"bookings/{third.bookings.get().pk}/accept")
    turn(2.5)
    assert holding.current(desk.rig).holder == third


def test_an_offer_cannot_be_accepted_by_someone_who_may_no_longer_book(desk, member, outsider):
    booking = desk.book(member, 10, 11)
    wait_list.join(outsider, desk.rig, at(10), at(11))
    changing.cancel(member, booking)
    User.objects.filter(pk=outsider.pk).update(role="student")
    answer = call(outsider, "post", f"bookings/{outsider.bookings.get().pk}/accept")
    assert (answer.status_code, outsider.bookings.get().state) == (403, "offered")


def test_the_wait_list_is_for_taken_time_and_forgets_what_has_passed(desk, turn, member, outsider):
    body = {"rig": desk.rig.pk, **slot(0, 1)}
    assert "you can book it now" in call(outsider, "post", "wait-list", body).text
    desk.book(member, 0, 1)
    call(outsider, "post", "wait-list", body)
    assert len(call(outsider, "get", "wait-list").json()) == 1
    turn(1)
    assert call(outsider, "get", "wait-list").json() == []


@pytest.mark.parametrize("excuse", ["checked in", "used it", "rig offline", "no grace rule"])
def test_a_booking_is_kept_unless_its_holder_is_to_blame(desk, turn, member, operator, excuse):
    booking = desk.book(member, 1, 3)
    assert call(member, "post", f"bookings/{booking.pk}/check-in").status_code == 409
    turn(0.9)
    match excuse:
        case "checked in":
            call(member, "post", f"bookings/{booking.pk}/check-in")
        case "used it":
            holding.arrive(booking)
        case "rig offline":
            Rig.objects.update(connected=False)
        case "no grace rule":
            call(operator, "patch", f"rigs/{desk.rig.pk}/rules", {"grace_min": None})
    turn(2)
    assert holding.current(desk.rig) == booking


def test_operators_hear_once_of_each_outage_that_outlasts_a_restart(desk, turn, operator, member):
    Rig.objects.create(name="Never connected", token_digest="new")
    for hours, connected, notices in [
        (0, 0, 0),
        (0.01, 1, 0),
        (1, 0, 0),
        (1.02, 0, 1),
        (2, 0, 1),
        (3, 1, 1),
        (4, 0, 1),
        (5, 0, 2),
    ]:
        Rig.objects.filter(name="Bench").update(connected=connected, token_digest="token")
        turn(hours)
        assert told(operator) == ["Bench is offline"] * notices
    assert told(member) == []


def test_operators_hear_once_of_a_disk_that_hovers_about_its_limit(turn, operator, settings, monkeypatch):
    settings.LOW_DISK_GB = 5
    for hours, free_gb in enumerate([6, 4.9, 4.9, 5.1, 4.8, 4.8]):
        monkeypatch.setattr(shutil, "disk_usage", lambda _, free=free_gb * 1e9: SimpleNamespace(free=free))
        turn(hours)
    assert told(operator) == ["The lab's disk is running low"]
    assert "4.9 GB" in operator.notices.get().body
