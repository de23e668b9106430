from datetime import date

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from labsite.accounts.models import User
from labsite.bookings.changes import guests, wait_list
from labsite.bookings.changes.deciding import decide
from labsite.bookings.models import Booking
from labsite.bookings.rules.recurrence import Repeat
from labsite.rigs import retiring
from tests.support.bookings import at, call, consequences, group_of, slot, told
from tests.support.people import signed_in


def daily(desk, user, days, hour=10):
    first = desk.book(user, hour, hour + 1, repeat=Repeat(every="day", until=date(2027, 3, days)))
    return list(Booking.objects.filter(series=first.series))


def hours(desk):
    return [(start, end) for _, start, end in desk.standing()]


@pytest.mark.parametrize(("dates", "count"), [("one", 1), ("later", 10), ("all", 14)])
def test_a_guest_is_invited_to_the_chosen_dates_and_told_once(desk, member, outsider, dates, count):
    fifth = daily(desk, member, 14)[4]
    call(member, "post", f"bookings/{fifth.pk}/guests?dates={dates}", {"email": outsider.email})
    assert Booking.objects.admitting(outsider).count() == count
    assert told(outsider) == ["You are invited to a booking of Bench"]


def test_a_guest_leaves_one_date_or_all_but_removes_nobody_else(desk, member, outsider, operator):
    first, second, _ = daily(desk, member, 3)
    for guest in (outsider, operator):
        guests.invite(member, first, guest.email, "all")
    assert call(outsider, "delete", f"bookings/{first.pk}/guests/{operator.pk}").status_code == 403
    call(outsider, "delete", f"bookings/{first.pk}/guests/{outsider.pk}")
    assert "2 of 3 dates" in signed_in(member).get(second.get_absolute_url()).text
    assert "Daily: 2 dates" in signed_in(outsider).get(second.get_absolute_url()).text
    call(outsider, "delete", f"bookings/{second.pk}/guests/{outsider.pk}?dates=all")
    assert [Booking.objects.admitting(user).count() for user in (outsider, operator)] == [0, 3]
    assert told(member) == [f"{outsider} has left your booking of Bench"] * 2


def test_a_booking_is_made_to_repeat_with_its_guests_and_the_series_goes_on_from_its_last_date(
    desk, member, outsider
):
    booking = desk.book(member, 10, 11, title="Lattice")
    guests.invite(member, booking, outsider.email)
    weekly = {"every": "week", "until": "2027-03-07"}
    assert "before the first repeat" in call(member, "post", f"bookings/{booking.pk}/repeat", weekly).text
    call(member, "post", f"bookings/{booking.pk}/repeat", weekly | {"until": "2027-03-08"})
    weekly["until"] = "2027-03-15"
    assert "on Mon 8 Mar 2027" in call(member, "post", f"bookings/{booking.pk}/repeat", weekly).text
    call(member, "post", f"bookings/{Booking.objects.last().pk}/repeat", weekly)
    assert hours(desk) == [(10, 11), (178, 179), (346, 347)]
    theirs = Booking.objects.admitting(outsider)
    assert (len(theirs), len({(one.title, one.series) for one in theirs})) == (3, 1)


def test_repeats_that_go_too_far_ahead_are_refused_with_the_last_day_that_would_do(desk, member):
    answer = desk.post(member, 10, 11, repeat={"every": "week", "until": "2027-05-01"}).json()
    assert answer["detail"].endswith("30 days ahead. Let the repeats end on Mon 29 Mar 2027 or earlier.")
    assert (answer["rule"], answer["next_free"], desk.standing()) == ("ahead", None, [])
    assert desk.post(member, 10, 11, repeat={"every": "week", "until": "2027-03-29"}).status_code == 200


def test_what_is_too_far_ahead_gets_advice_that_can_be_followed(desk, member):
    desk.rules(ahead_days=5)
    weekly = {"every": "week", "until": "2027-03-08"}
    assert "Even the first repeat is later" in desk.post(member, 10, 11, repeat=weekly).json()["detail"]
    assert "Choose a start before Sat 6 Mar 2027, 00:00." in desk.post(member, 200, 201).json()["detail"]


def test_someone_who_has_left_a_group_books_no_more_dates_for_it(desk, member):
    booking = desk.book(member, 10, 11, group=(group := group_of(member)))
    group.members.clear()
    answer = call(member, "post", f"bookings/{booking.pk}/repeat", {"every": "day", "until": "2027-03-02"})
    assert (answer.status_code, hours(desk)) == (403, [(10, 11)])


def test_the_guest_of_a_series_gets_one_notice_when_its_holder_leaves_the_lab(
    desk, member, outsider, operator
):
    guests.invite(member, daily(desk, member, 3)[0], outsider.email, "all")
    call(operator, "patch", f"people/{member.pk}", {"active": False})
    assert (desk.standing(), told(outsider)[1:]) == ([], ["Your booking of Bench was cancelled"])
    assert "The guest is outsider@example.org." in call(operator, "get", "audit").text


def test_the_dates_of_a_series_move_together_even_onto_each_other_or_not_at_all(desk, member, outsider):
    desk.rules(person_quota_h=3)
    _, second, _ = daily(desk, member, 3)
    desk.book(outsider, 84, 85)
    path = f"bookings/{second.pk}"
    assert "because of Thu 4 Mar" in call(member, "patch", f"{path}?dates=all", slot(60, 61)).json()["detail"]
    assert call(member, "patch", f"{path}?dates=later", slot(34, 36)).json()["rule"] == "person_quota"
    call(member, "patch", f"{path}?dates=all", slot(58, 59))
    call(member, "patch", f"{path}?dates=later", {**slot(57, 57.5), "title": "Short"})
    assert hours(desk) == [(34, 35), (57, 57.5), (81, 81.5), (84, 85)]
    assert [one.title for one in member.bookings.all()] == ["", "Short", "Short"]


def test_a_series_that_moves_across_a_change_of_the_clocks_keeps_its_time_on_the_wall(desk, member):
    times = {"start": "2027-03-20T10:00+01:00", "end": "2027-03-20T11:00+01:00"}
    repeat = {"every": "week", "until": "2027-03-27", "time_zone": "Europe/Berlin"}
    first, client = desk.post(member, **times, repeat=repeat).json()["id"], signed_in(member)
    client.cookies["time_zone"] = "Europe/Berlin"
    sunday = {name: time.replace("-20T", "-21T") for name, time in times.items()}
    client.patch(f"/api/v1/bookings/{first}?dates=all", sunday, content_type="application/json")
    assert [f"{one.start:%d %H} {one.end:%H}" for one in Booking.objects.all()] == ["21 09 10", "28 08 09"]


def test_a_date_that_is_under_way_stays_when_the_series_moves(desk, member):
    _, second = daily(desk, member, 2)
    desk.now = at(10.5)
    call(member, "patch", f"bookings/{second.pk}?dates=all", slot(36, 37))
    assert hours(desk) == [(10, 11), (36, 37)]


def test_an_operator_sees_every_date_of_a_request_and_decides_them_together(desk, member, operator):
    desk.rules(needs_approval=True)
    first, second, _ = daily(desk, member, 3)
    assert "3 dates of the series. The last is Wed 3 Mar 2027, 10:00" in operator.notices.get().body
    for path in ("/bookings", first.get_absolute_url()):
        text = signed_in(operator).get(path).text
        assert all(f"{day} Mar 2027, 10:00 to 11:00</a>" in text for day in ("Mon 1", "Tue 2", "Wed 3"))
    decide(operator, second, approved=True, dates="all")
    path = f"bookings/{first.pk}"
    assert "onto another" in call(member, "patch", f"{path}?dates=all", slot(34, 35)).json()["detail"]
    call(member, "patch", f"{path}?dates=all", slot(12, 13))
    assert (hours(desk), len(told(operator))) == ([(10, 11), (34, 35), (58, 59)], 2)
    listed = consequences(operator, "post", f"{path}/approval?approved=true&dates=all", agree=True)
    assert listed[2].endswith("10:00 to 11:00, to Wed 3 Mar 2027, 12:00 to 13:00.")
    assert hours(desk) == [(12, 13), (36, 37), (60, 61)]


def test_a_series_is_handed_over_only_if_all_of_it_fits_the_quota_of_its_new_holder(desk, member, outsider):
    first, second, _ = daily(desk, member, 3)
    desk.rules(person_quota_h=2)
    heir = {"email": outsider.email}
    assert (
        call(member, "post", f"bookings/{first.pk}/hand-over?dates=all", heir).json()["rule"]
        == "person_quota"
    )
    call(member, "post", f"bookings/{second.pk}/hand-over?dates=later", heir)
    call(member, "post", f"bookings/{first.pk}/cancel?dates=all")
    assert (desk.standing(), len(told(outsider))) == ([(outsider, 34, 35), (outsider, 58, 59)], 1)


@pytest.mark.slow
def test_a_longer_series_is_changed_shown_and_restored_in_as_many_queries(desk, member, outsider):
    client, counts = signed_in(member), []
    for hour, days in ((10, 3), (14, 25)):
        path = f"/bookings/{daily(desk, member, days, hour)[0].pk}"
        with CaptureQueriesContext(connection) as queries:
            for method, tail, body in (
                (client.post, "/guests?dates=all", {"email": outsider.email}),
                (client.patch, "?dates=all", {**slot(hour + 1, hour + 2), "title": "Later"}),
                (client.post, "/undo", {}),
                (client.post, "/cancel?dates=all", {}),
                (client.post, "/undo", {}),
            ):
                assert (
                    method(f"/api/v1{path}{tail}", body, content_type="application/json").status_code == 200
                )
            assert f"all {days} dates" in client.get(path).text
        counts.append(len(queries))
    assert counts[1] <= counts[0]


def test_only_people_whom_one_knows_are_suggested_or_found_by_name(desk, member, operator):
    colleague, guest, stranger, gone = (
        User.objects.create_user(f"{name}@example.org", name=f"Ada {name}")
        for name in ("colleague", "guest", "stranger", "gone")
    )
    User.objects.filter(pk=gone.pk).update(is_active=False)
    group_of(member, colleague, gone)
    booking = desk.book(member, 1, 2)
    guests.invite(member, booking, guest.email)
    for user, known in ((member, [colleague, guest]), (guest, []), (operator, [colleague, guest, stranger])):
        suggested = call(user, "get", "bookings/people", {"search": "ada"}).json()
        assert [each["email"] for each in suggested] == [each.email for each in known]
    for name, status in (("ada colleague", 200), ("Ada stranger", 422)):
        assert call(member, "post", f"bookings/{booking.pk}/guests", {"email": name}).status_code == status


def test_the_calendar_shows_repeats_how_many_wait_and_ones_own_place(desk, member, outsider, operator):
    daily(desk, member, 2)
    for user in (operator, outsider):
        wait_list.join(user, desk.rig, at(10), at(11))
    own, other = (desk.calendar(user, 0, 48) for user in (member, outsider))
    assert [(item["repeats"], item["waiting"]) for item in own["items"]] == [(True, 2), (True, 0)]
    assert (other["items"][0]["repeats"], own["wishes"]) == (False, [])
    assert [wish["place"] for wish in other["wishes"]] == [2]
    assert "Number 2 in line" in signed_in(outsider).get("/bookings").text


def test_retiring_a_rig_cancels_its_series_with_one_notice_and_offers_nothing(
    desk, member, outsider, operator
):
    daily(desk, member, 3)
    wait_list.join(outsider, desk.rig, at(10), at(11))
    assert len(retiring.retire(operator, desk.rig)) == 5
    assert (desk.standing(), told(member)) == ([], ["Your booking of Bench was cancelled"])
    assert told(outsider) == ["Bench has been retired"]
    assert "retired" in desk.post(operator, 1, 2).json()["detail"]
    assert "retired" in call(operator, "post", f"rigs/{desk.rig.pk}/maintenance", slot(1, 2)).json()["detail"]
    assert "retired" in signed_in(member).get(f"/calendar?rig={desk.rig.pk}").text
