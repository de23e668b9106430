from datetime import date

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from labsite.accounts.models import AuditEntry, User
from labsite.accounts.signals import anonymising
from labsite.bookings import holding
from labsite.bookings.changes import changing, deciding, guests, maintenance, moving, wait_list
from labsite.bookings.models import Booking
from labsite.bookings.rules.recurrence import Repeat
from labsite.rigs.access import Unavailable
from labsite.rigs.models import Rig
from tests.support.bookings import at, call, group_of, slot, told


def change(user, booking, **fields):
    return call(user, "patch", f"bookings/{booking.pk}", fields)


def test_a_booking_moves_over_its_own_time_but_not_over_another(desk, member, outsider):
    desk.rules(person_quota_h=2)
    booking, _ = desk.book(member, 10, 12), desk.book(outsider, 13, 14)
    assert change(member, booking, **slot(11, 13), title="Moved").json()["title"] == "Moved"
    assert change(member, booking, **slot(12, 14), title="Lost").status_code == 409
    assert change(member, booking, **slot(10, 13)).json()["rule"] == "person_quota"
    assert desk.standing() == [(member, 11, 13), (outsider, 13, 14)]
    assert Booking.objects.first().title == "Moved"


def test_a_booking_under_way_moves_only_its_end_and_keeps_its_past_when_cancelled(desk, member):
    booking = desk.book(member, 0, 2)
    desk.now = at(1)
    assert "only its end" in change(member, booking, **slot(1.5, 3)).json()["detail"]
    assert "cancel it" in change(member, booking, end=at(0.5)).json()["detail"]
    assert change(member, booking, end=at(3)).json()["hours"] == 3
    changing.cancel(member, booking)
    assert desk.standing() == [(member, 0, 1)]
    assert holding.current(desk.rig) is None
    assert change(member, booking, end=at(3)).status_code == 409


def test_a_stale_copy_cannot_bring_a_cancelled_booking_back(desk, member):
    booking = desk.book(member, 1, 2)
    changing.cancel(member, Booking.objects.get())
    with pytest.raises(Unavailable):
        moving.move(member, booking, at(2), at(3))


def test_one_repeat_is_cancelled_alone_or_with_the_later_ones(desk, member):
    desk.book(member, 1, 2, repeat=Repeat(every="day", until=date(2027, 3, 5)))
    _, second, _, fourth, _ = Booking.objects.all()
    call(member, "post", f"bookings/{second.pk}/cancel")
    call(member, "post", f"bookings/{fourth.pk}/cancel?later=true")
    assert desk.standing() == [(member, 1, 2), (member, 49, 50)]


def test_a_longer_series_is_booked_approved_and_cancelled_in_as_many_queries(desk, member, operator):
    desk.rules(needs_approval=True, group_quota_h=100)
    group, counts = group_of(member, operator), []
    for hour, last_day in ((1, 3), (3, 25)):
        repeat = Repeat(every="day", until=date(2027, 3, last_day))
        with CaptureQueriesContext(connection) as queries:
            booking = desk.book(member, hour, hour + 1, group=group, repeat=repeat)
            deciding.decide(operator, booking, approved=True, dates="later")
            assert Booking.objects.filter(state="confirmed").exclude(release_at=None).count() == last_day
            changing.cancel(member, booking, dates="later")
        counts.append(len(queries))
    assert (counts[1], desk.standing()) == (counts[0], [])
    assert "Thu 25 Mar 2027, 03:00" in AuditEntry.objects.filter(action="cancelled").latest("pk").detail


def test_each_person_hears_once_of_a_cancelled_series_and_its_slots_are_offered(
    desk, member, outsider, operator
):
    first = desk.book(member, 1, 2, repeat=Repeat(every="day", until=date(2027, 3, 4)))
    last = Booking.objects.last()
    last.guests.add(outsider)
    wait_list.join(operator, desk.rig, at(49), at(50))
    desk.now = at(1.5)
    changing.cancel(operator, first, dates="later")
    assert told(member) == ["Your booking of Bench was ended", "Your booking of Bench was cancelled"]
    assert member.notices.latest("pk").body.endswith(
        "3 dates of the series. The last is Thu 4 Mar 2027, 01:00 to 02:00 (UTC)."
    )
    assert (outsider.notices.get().url, outsider.notices.get().body[-6:]) == (
        f"/bookings/{last.pk}",
        "(UTC).",
    )
    assert desk.standing() == [(member, 1, 1.5), (operator, 49, 50)]


def test_a_guest_may_use_a_booking_but_not_change_it(desk, member, outsider):
    booking = desk.book(member, 1, 2)
    path = f"bookings/{booking.pk}"
    assert "Nobody in this lab" in call(member, "post", f"{path}/guests", {"email": "x@y.z"}).text
    call(member, "post", f"{path}/guests", {"email": outsider.email.upper()})
    assert list(Booking.objects.admitting(outsider)) == [booking]
    assert told(outsider) == ["You are invited to a booking of Bench"]
    assert call(outsider, "post", f"{path}/cancel").status_code == 403
    call(member, "delete", f"{path}/guests/{outsider.pk}")
    assert not booking.admits(outsider)
    assert call(outsider, "get", path).status_code == 404
    assert told(outsider)[1:] == ["You are no longer a guest in a booking of Bench"]


def test_a_group_that_loses_a_booking_by_its_hand_over_is_told(desk, member, outsider, operator):
    guests.hand_over(member, desk.book(member, 1, 2, group=group_of(member, operator)), outsider.email)
    assert told(operator) == [f"A booking of Bench was handed to {outsider}"]
    assert "no longer for Optics" in operator.notices.get().body
    assert [user.notices.get().url for user in (operator, outsider)] == [
        "/bookings",
        Booking.objects.get().get_absolute_url(),
    ]


def test_a_booking_is_handed_over_only_to_someone_who_could_have_made_it(desk, member, outsider):
    desk.rules(person_quota_h=2)
    booking, own = desk.book(member, 1, 3, group=group_of(member)), desk.book(outsider, 5, 6)
    path, heir = f"bookings/{booking.pk}/hand-over", {"email": outsider.email}
    assert call(member, "post", path, heir).json()["rule"] == "person_quota"
    changing.cancel(outsider, own)
    Rig.objects.update(simulated=False)
    assert "laser training" in call(member, "post", path, heir).json()["detail"]
    User.objects.update(qualified_until=date(2028, 1, 1))
    assert call(member, "post", path, heir).json()["holder"]["id"] == outsider.pk
    assert (booking.admits(member), booking.admits(outsider)) == (False, True)
    assert told(outsider) == [f"A booking of Bench was handed to {outsider}"]


def test_maintenance_cancels_or_shortens_bookings_and_tells_their_people(desk, member, outsider, operator):
    for start, end in ((8, 10), (10, 11), (11, 14), (20, 21)):
        desk.book(member, start, end)
    guests.invite(member, Booking.objects.get(start=at(10)), outsider.email)
    path = f"rigs/{desk.rig.pk}/maintenance"
    call(operator, "post", path, {**slot(9, 12), "title": "New laser"})
    assert desk.standing() == [(member, 8, 9), (operator, 9, 12), (member, 12, 14), (member, 20, 21)]
    assert [subject.split()[1] for subject in told(member)] == ["shortens", "cancels", "shortens"]
    assert "New laser" in outsider.notices.first().body
    block = holding.current(desk.rig, at(10))
    assert (block.admits(member), block.admits(operator)) == (False, True)
    assert (
        desk.post(member, 10, 11).status_code == call(operator, "post", path, slot(11, 13)).status_code == 409
    )
    change(operator, block, end=at(13))
    assert desk.standing()[1:3] == [(operator, 9, 13), (member, 13, 14)]


def test_maintenance_in_the_middle_of_a_booking_leaves_both_ends_with_their_guests(
    desk, member, outsider, operator
):
    guests.invite(member, desk.book(member, 0, 6), outsider.email)
    desk.now = at(1)
    maintenance.block(operator, desk.rig, at(1), at(2))
    assert desk.standing() == [(member, 0, 1), (operator, 1, 2), (member, 2, 6)]
    assert holding.current(desk.rig, at(3)).admits(outsider)


def test_an_anonymised_person_keeps_their_hours_but_no_words_feed_or_future(desk, member, operator, client):
    desk.book(member, 0, 1, title="Ada's thesis")
    desk.book(member, 5, 6, title="Ada's thesis")
    feed = call(member, "post", "calendar-feed").json()["url"]
    desk.now = at(2)
    anonymising.send(User, user=member, by=operator)
    assert desk.standing() == [(member, 0, 1)]
    assert not Booking.objects.exclude(title="").exists()
    assert client.get(feed).status_code == 404


def test_removing_access_gives_a_persons_coming_time_to_the_wait_list(desk, member, outsider, operator):
    desk.book(member, 0, 3)
    desk.book(member, 5, 6)
    for user, hours in ((outsider, (5, 6)), (member, (1, 2))):
        call(user, "post", "wait-list", {"rig": desk.rig.pk, **slot(*hours)})
    desk.now = at(1)
    call(operator, "patch", f"people/{member.pk}", {"active": False})
    assert desk.standing() == [(member, 0, 1), (outsider, 5, 6)]
