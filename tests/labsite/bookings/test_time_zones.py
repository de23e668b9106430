from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from labsite.bookings.changes.making import book
from labsite.bookings.models import Booking
from tests.support.bookings import call, slot
from tests.support.people import signed_in


def repeat(desk, user, start, end, **rule):
    desk.rules(ahead_days=365)
    answer = desk.post(user, start=start, end=end, repeat=rule)
    assert answer.status_code == 200, answer.text
    return list(Booking.objects.all())


@pytest.mark.parametrize(("rig_zone", "asked"), [("America/Chicago", None), ("UTC", "America/Chicago")])
def test_sundays_at_three_in_chicago_follow_daylight_saving(desk, member, rig_zone, asked):
    desk.rules(time_zone=rig_zone)
    times = "2027-03-07T15:00-06:00", "2027-03-07T16:00-06:00"
    series = repeat(desk, member, *times, every="week", until="2027-03-21", time_zone=asked)
    assert [f"{one.start:%d %H:%M%z} {one.end:%H}" for one in series] == [
        "07 21:00+0000 22",
        "14 20:00+0000 21",
        "21 20:00+0000 21",
    ]


@pytest.mark.parametrize(
    ("start", "end", "hours"), [((3, 28), (3, 29), 23), ((10, 31), (11, 1), 25)], ids=["March", "October"]
)
def test_a_whole_day_in_berlin_has_23_or_25_hours_in_the_calendar_and_the_quota(
    desk, member, start, end, hours
):
    start, end = (datetime(2027, *day, tzinfo=ZoneInfo("Europe/Berlin")) for day in (start, end))
    times = {"start": start.isoformat(), "end": end.isoformat()}
    desk.rules(time_zone="Europe/Berlin", ahead_days=365, person_quota_h=hours - 0.1)
    assert f"this would add {hours} h" in desk.post(member, **times).json()["detail"]
    desk.rules(person_quota_h=hours)
    book(member, desk.rig, start, end)
    (entry,) = call(member, "get", f"rigs/{desk.rig.pk}/calendar", times).json()["items"]
    assert entry["hours"] == hours


def test_daily_at_six_in_los_angeles_until_10_june_includes_10_june(desk, member):
    zone, times = "America/Los_Angeles", ("2027-06-07T18:00-07:00", "2027-06-07T19:00-07:00")
    series = repeat(desk, member, *times, every="day", until="2027-06-10", time_zone=zone)
    assert [one.start.astimezone(ZoneInfo(zone)).day for one in series] == [7, 8, 9, 10]


def test_repeated_whole_days_stay_whole_days(desk, member):
    times = "2027-03-27T00:00+01:00", "2027-03-28T00:00+01:00"
    series = repeat(desk, member, *times, every="day", until="2027-03-29", time_zone="Europe/Berlin")
    assert [(one.end - one.start).total_seconds() / 3600 for one in series] == [24, 23, 24]


def test_a_repeat_in_the_hour_that_spring_skips_comes_an_hour_later(desk, member):
    times = "2027-03-27T02:30+01:00", "2027-03-27T03:00+01:00"
    skipped = repeat(desk, member, *times, every="day", until="2027-03-28", time_zone="Europe/Berlin")[1]
    assert f"{skipped.start:%H:%M} {skipped.end:%H:%M}" == "01:30 02:00"


@pytest.mark.parametrize(("every", "days"), [("weekday", [11, 12, 15, 16]), ("fortnight", [11, 25])])
def test_a_series_may_skip_weekends_or_every_other_week(desk, member, every, days):
    series = repeat(
        desk, member, "2027-03-11T09:00Z", "2027-03-11T10:00Z", every=every, until=f"2027-03-{days[-1]}"
    )
    assert [one.start.day for one in series] == days


def test_the_repeats_of_a_series_count_together_towards_a_quota(desk, member):
    desk.rules(person_quota_h=3)
    detail = desk.post(member, 10, 11, repeat={"every": "day", "until": "2027-03-05"}).json()["detail"]
    assert "the repeat on Thu 4 Mar 2027" in detail
    assert "has 3 h in the week" in detail
    assert "The next free slot is Mon 8 Mar 2027, 00:00" in detail
    assert desk.standing() == []


def test_a_series_is_booked_whole_or_not_at_all(desk, member, outsider):
    desk.book(outsider, 58, 59)
    answer = desk.post(member, 10, 11, repeat={"every": "day", "until": "2027-03-05"})
    assert answer.status_code == 409
    assert "the repeat on Wed 3 Mar 2027" in answer.json()["detail"]
    assert desk.standing() == [(outsider, 58, 59)]


def test_refusals_pages_and_notices_are_on_the_readers_clock_and_not_the_rigs(desk, member, operator):
    desk.rules(time_zone="America/Chicago")
    booking, client = desk.book(member, 10, 11), signed_in(member)
    client.cookies["time_zone"] = "Asia/Tokyo"
    body = {"rig": desk.rig.pk, **slot(10, 11)}
    refusal = client.post("/api/v1/bookings", body, content_type="application/json").json()["detail"]
    assert "19:00 to 20:00, by your own booking. The next free slot is Mon 1 Mar 2027, 20:00" in refusal
    call(operator, "patch", f"bookings/{booking.pk}", slot(12, 13))
    for path in ("/bookings", booking.get_absolute_url(), "/notices"):
        text = client.get(path).text
        assert ("Mon 1 Mar 2027, 21:00 to 22:00" in text, "Chicago" in text) == (True, False)


@pytest.mark.parametrize(("zone", "opens"), [("Europe/Berlin", "15:00"), ("Asia/Tokyo", "23:00")])
def test_the_calendar_starts_at_the_hour_when_the_rig_opens_on_the_readers_clock(desk, member, zone, opens):
    desk.rules(time_zone="America/New_York", opens="09:00", closes="17:00", open_days=[6])
    client = signed_in(member)
    client.cookies["time_zone"] = zone
    assert f'data-opens="{opens}"' in client.get("/calendar").text


def test_the_closed_hours_follow_the_rigs_clock_through_the_night_when_it_changes(desk, member):
    desk.rules(time_zone="America/New_York", opens="09:00", closes="17:00")
    _, night, _ = desk.calendar(member, 12 * 24, 14 * 24)["closed"]
    assert night == {"start": "2027-03-13T22:00:00Z", "end": "2027-03-14T13:00:00Z"}
