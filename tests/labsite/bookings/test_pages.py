from datetime import time

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from labsite.accounts.models import AuditEntry
from labsite.bookings.changes import guests, maintenance
from tests.support.bookings import at, call, group_of, slot
from tests.support.people import signed_in


def test_the_calendar_shows_others_only_that_the_time_is_taken(desk, member, outsider, operator):
    booking = desk.book(member, 20, 30, title="Secret plan")
    maintenance.block(operator, desk.rig, at(30), at(31), "New laser")
    shown = {
        user: [(entry["id"], entry["title"], entry["holder"], entry["may_change"]) for entry in items]
        for user in (member, outsider, operator)
        for items in [desk.calendar(user, 24, 48)["items"]]
    }
    assert shown[outsider] == [(None, "", "", False), (None, "New laser", "", False)]
    assert shown[member][0] == shown[operator][0] == (booking.pk, "Secret plan", member.email, True)


def test_the_calendar_gives_the_closed_hours_and_at_most_two_months(desk, member):
    desk.rules(opens=time(8), closes=time(18))
    closed = desk.calendar(member, 0, 24)["closed"]
    assert [(span["start"][11:16], span["end"][11:16]) for span in closed] == [
        ("00:00", "08:00"),
        ("18:00", "00:00"),
    ]
    assert "at most 62 days" in desk.calendar(member, 0, 24 * 63)["detail"]


def test_the_calendar_page_shows_the_health_the_calibration_and_the_rules(hand_rig, member):
    text = signed_in(member).get("/calendar").text
    for words in ("Online", "Simulated", "Oldest calibration: 0", "every day, all day", "30 days ahead"):
        assert words in text
    hand_rig.dispatcher.close()
    assert "is offline" in signed_in(member).get("/calendar").text
    assert signed_in(member).get("/calendar?rig=x").status_code == 404


def test_without_a_rig_the_calendar_says_what_to_do(member):
    assert "Ask an operator" in signed_in(member).get("/calendar").text


def test_an_operator_changes_some_rules_and_the_log_says_which(desk, operator, member):
    path = f"rigs/{desk.rig.pk}/rules"
    call(operator, "patch", path, {"time_zone": "Europe/Berlin", "opens": "08:00"})
    call(operator, "patch", path, {"longest_h": 4})
    rules = call(member, "get", path).json()
    assert (rules["time_zone"], rules["opens"], rules["longest_h"]) == ("Europe/Berlin", "08:00:00", 4)
    assert AuditEntry.objects.first().detail == "longest_h: 48.0 to 4.0"


@pytest.mark.parametrize(
    "changes",
    [
        {"time_zone": "Europe"},
        {"open_days": []},
        {"open_days": [7]},
        {"opens": "08:00+01:00"},
        {"longest_h": 1, "shortest_min": 61},
        {"person_quota_h": "NaN"},
        {"ahead_days": 10**9},
        {"longest": 4},
    ],
)
def test_rules_that_make_no_sense_are_refused(desk, operator, changes):
    assert call(operator, "patch", f"rigs/{desk.rig.pk}/rules", changes).status_code == 422


@pytest.mark.parametrize("path", ["/", "/bookings", "/api/v1/bookings", "/api/v1/rigs/{rig}/calendar"])
def test_more_bookings_cost_no_more_queries(desk, member, outsider, path):
    client, group, counts = signed_in(member), group_of(member), []
    for hours in ([1], [2, 3, 4]):
        for hour in hours:
            guests.invite(member, desk.book(member, hour, hour + 1, group=group), outsider.email)
        with CaptureQueriesContext(connection) as queries:
            assert client.get(path.format(rig=desk.rig.pk), slot(0, 24)).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_home_shows_the_next_booking_and_that_the_rig_is_booked(desk, member, outsider):
    desk.book(member, 0, 1, title="<b>Mine</b>")
    assert "&lt;b&gt;Mine" in signed_in(member).get("/").text
    text = signed_in(outsider).get("/").text
    assert ("book a time" in text, ">Booked<" in text, "Mine" in text) == (True, True, False)


@pytest.mark.parametrize(
    ("closes", "words"), [(6, "06:00 on the next day ("), (0, "00:00 ("), (18, "18:00 (")]
)
def test_opening_hours_that_pass_midnight_say_so(desk, member, closes, words):
    desk.rules(opens=time(8), closes=time(closes))
    assert f"08:00 to {words}" in signed_in(member).get("/calendar").text
