"""Each person reads every time on the clock of their own browser."""

from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from django.template import engines
from django.utils import timezone

from labsite.accounts import audit
from labsite.accounts.directory import anonymising, people
from labsite.accounts.models import Notice
from labsite.accounts.notifications import tell
from tests.support.people import signed_in

# Berlin's clocks go from 02:00 to 03:00 in between.
NIGHT = SimpleNamespace(
    start=datetime(2027, 3, 27, 22, 30, tzinfo=UTC), end=datetime(2027, 3, 28, 2, tzinfo=UTC)
)
IN_BERLIN = "Sat 27 Mar 2027, 23:30 to Sun 28 Mar 2027, 04:00"
IN_TOKYO = "Sun 28 Mar 2027, 07:30 to 11:00"


def browser_in(zone, user):
    client = signed_in(user)
    client.cookies["time_zone"] = zone
    return client


def test_the_filters_word_a_moment_on_the_current_clock():
    text = "{{ at|when }}|{{ at|day }}|{{ at|clock }}|{{ at.date|day }}|{{ night|span }}|{{ nothing|when }}"
    with timezone.override("Asia/Tokyo"):
        words = engines["django"].from_string(text).render({"at": NIGHT.start, "night": NIGHT})
    assert words == f"Sun 28 Mar 2027, 07:30|Sun 28 Mar 2027|07:30|Sat 27 Mar 2027|{IN_TOKYO}|"


def test_one_notice_is_on_each_readers_clock_and_follows_a_traveller(inbox, member, outsider):
    for zone, user in (("Europe/Berlin", member), ("Asia/Tokyo", outsider)):
        assert zone in browser_in(zone, user).get("/account").text
        user.refresh_from_db()
    tell([member, outsider], "Booked", ("It is yours ", NIGHT, "."))
    for message, words, zone in zip(inbox, (IN_BERLIN, IN_TOKYO), ("Berlin", "Tokyo"), strict=True):
        assert f"It is yours {words}." in message.get_content()
        assert message.get_content().count(zone) == 1
    assert f"yours {IN_BERLIN}." in signed_in(member).get("/notices").text
    (notice,) = browser_in("Asia/Tokyo", member).get("/api/v1/me/notices").json()["items"]
    assert (notice["body"], notice["at"][-1]) == (f"It is yours {IN_TOKYO}.", "Z")
    assert timezone.get_current_timezone_name() == "UTC"


def test_a_time_in_the_audit_log_outlives_the_erasing_of_a_name_before_it(operator, member):
    audit.record(operator, "booked", operator, ("For ", member, " from ", NIGHT.start, ", or ", NIGHT))
    people.update(operator, member, active=False)
    anonymising.anonymise(operator, member)
    page = browser_in("Asia/Tokyo", operator).get("/people/audit").text
    assert f"For Former member {member.pk} from Sun 28 Mar 2027, 07:30, or {IN_TOKYO}<" in page


def test_a_notice_that_holds_its_time_as_words_reads_as_it_was_written(member):
    Notice.objects.create(user=member, subject="Sat 27 Mar 2027, 22:30 to 23:00 (UTC)")
    assert "22:30 to 23:00 (UTC)" in browser_in("Asia/Tokyo", member).get("/notices").text


@pytest.mark.parametrize("zone", ["Mars/Olympus", "Europe", "../UTC", "x" * 300, "zone.tab", "__init__/UTC"])
def test_a_zone_that_is_none_leaves_the_last_one(member, zone):
    browser_in("Asia/Calcutta", member).get("/account")
    assert "Asia/Calcutta" in browser_in(zone, member).get("/account").text
