from datetime import date, datetime, time

import pytest

from labsite.accounts.models import AuditEntry, User
from labsite.bookings import holding
from labsite.bookings.changes import making
from labsite.bookings.models import Booking
from labsite.rigs.models import Rig
from tests.support.bookings import at, call, group_of, slot, told


def next_free(answer):
    return tuple(map(datetime.fromisoformat, answer.json()["next_free"].values()))


def test_the_default_rules_let_a_member_book_any_hour_of_the_next_four_weeks(desk, member):
    for hour in (0, 1, 3, 23.5, 24 * 5 + 2, 24 * 28 - 1, 24 * 28):
        assert desk.post(member, hour, hour + 1).json()["state"] == "confirmed"
    assert AuditEntry.objects.filter(actor=member, action="booked").count() == 7


def test_a_booking_may_start_now_and_holds_the_rig_up_to_its_end(desk, member, outsider):
    desk.rules(shortest_min=60)
    desk.now = at(0.001)
    booking = Booking.objects.get(pk=desk.post(member, 0, 1).json()["id"])
    assert (booking.start, booking.release_at) == (desk.now, None)
    assert (holding.current(desk.rig), holding.current(desk.rig, at(1))) == (booking, None)
    assert (booking.admits(member), booking.admits(outsider)) == (True, False)


@pytest.mark.parametrize(("start", "end"), [(10, 12), (9, 10.1), (11.9, 13), (10.5, 11), (9, 13)])
def test_any_overlap_is_a_clash_that_names_the_next_free_slot(desk, member, outsider, start, end):
    desk.book(member, 10, 12)
    desk.book(member, 12.25, 14)
    answer = desk.post(outsider, start, end)
    assert (answer.status_code, answer.json()["rule"]) == (409, "clash")
    assert next_free(answer) == (at(14), at(14) + (at(end) - at(start)))
    assert "The next free slot is Mon 1 Mar 2027, 14:00 to" in answer.json()["detail"]
    assert member.email not in answer.text


def test_bookings_may_touch_and_rigs_do_not_clash_with_each_other(desk, member, outsider):
    desk.book(member, 10, 12)
    other = Rig.objects.create(name="Other", simulated=True, operators_only=False)
    for answer in (
        desk.post(outsider, 9, 10),
        desk.post(outsider, 12, 13),
        desk.post(outsider, 10, 12, rig=other.pk),
    ):
        assert answer.status_code == 200


OFFICE = {"open_days": [0, 1, 2, 3, 4], "opens": time(8), "closes": time(18)}


@pytest.mark.parametrize(
    ("rules", "asked", "rule", "words", "free"),
    [
        (OFFICE, (17, 19), "opening_hours", "Mon, Tue, Wed, Thu, Fri, 08:00 to 18:00", (32, 34)),
        (OFFICE, (129, 130), "opening_hours", "opening hours", (176, 177)),
        (OFFICE | {"time_zone": "Asia/Tokyo"}, (10, 11), "opening_hours", "(time zone Asia/Tokyo)", (23, 24)),
        ({"opens": time(20), "closes": time(6)}, (29, 31), "opening_hours", "20:00 to 06:00", (44, 46)),
        ({"shortest_min": 30}, (10, 10.25), "shortest", "shortest slot on Bench is 30 min", (10, 10.5)),
        ({"longest_h": 4}, (10, 15), "longest", "longest slot on Bench is 4 h", (10, 14)),
        ({"ahead_days": 2}, (49, 50), "ahead", "at most 2 days ahead", (1, 2)),
    ],
)
def test_a_refusal_names_the_rule_and_a_slot_that_can_be_booked(
    desk, member, operator, rules, asked, rule, words, free
):
    desk.rules(**rules)
    answer = desk.post(member, *asked)
    assert (answer.status_code, answer.json()["rule"]) == (422, rule)
    assert words in answer.json()["detail"]
    assert next_free(answer) == tuple(map(at, free))
    booked = desk.post(member, *free).json()["id"]
    call(member, "post", f"bookings/{booked}/cancel")
    assert desk.post(operator, *asked).status_code == 200


@pytest.mark.parametrize("rules", [{"opens": time(20), "closes": time(6)}, {"open_days": [0, 1]}])
def test_a_booking_may_run_overnight_while_the_rig_is_open(desk, member, rules):
    desk.rules(**rules)
    assert desk.post(member, 22, 30).status_code == 200


def test_a_refusal_says_so_when_no_slot_would_do(desk, member):
    desk.rules(**OFFICE)
    answer = desk.post(member, 8, 20).json()
    assert answer["next_free"] is None
    assert "No later slot of that length" in answer["detail"]


def test_a_quota_counts_each_week_its_own_part_of_a_booking(desk, member, outsider):
    desk.rules(person_quota_h=4)
    desk.book(member, 165, 170)
    answer = desk.post(member, 10, 12)
    assert answer.json()["rule"] == "person_quota"
    assert "has 3 h in the week of Mon 1 Mar 2027" in answer.json()["detail"]
    assert next_free(answer) == (at(170), at(172))
    assert desk.post(member, 10, 11).status_code == desk.post(outsider, 11, 15).status_code == 200


def test_a_group_shares_one_quota_and_its_bookings(desk, member, outsider):
    desk.rules(group_quota_h=3)
    group = group_of(member, outsider)
    assert desk.book(member, 10, 12, group=group).admits(outsider)
    assert desk.post(outsider, 12, 14, group=group.pk).json()["rule"] == "group_quota"
    assert desk.post(outsider, 12, 14).json()["rule"] == "group_quota"
    assert desk.post(outsider, 12, 13, group=group.pk).status_code == 200
    assert desk.post(outsider, 20, 21, group=group_of(member).pk).status_code == 404


def test_a_request_keeps_its_slot_but_holds_the_rig_only_once_approved(desk, member, outsider, operator):
    desk.rules(needs_approval=True)
    first, second = desk.book(member, 1, 2), desk.book(member, 2, 3)
    assert told(operator) == [f"{member} asks for Bench"] * 2
    assert desk.post(outsider, 1, 2).status_code == 409
    assert holding.current(desk.rig, at(1.5)) is None
    assert len(call(operator, "get", "bookings", {"show": "pending"}).json()["items"]) == 2
    assert call(member, "post", f"bookings/{first.pk}/approval?approved=true").status_code == 403
    call(operator, "post", f"bookings/{first.pk}/approval?approved=true")
    call(operator, "post", f"bookings/{second.pk}/approval?approved=false")
    assert list(holding.ahead(desk.rig)) == [first]
    assert told(member) == ["Your booking of Bench was approved", "Your booking of Bench was declined"]
    assert desk.post(outsider, 2, 3).status_code == 200


def test_a_real_rig_needs_training_that_lasts_to_the_end_of_the_booking(desk, member):
    Rig.objects.update(simulated=False)
    assert "laser training" in desk.post(member, 1, 2).json()["detail"]
    User.objects.update(qualified_until=date(2027, 3, 1))
    assert desk.post(member, 23, 25).status_code == 403
    assert desk.post(member, 23, 24).status_code == 200


def test_a_class_works_under_its_instructor_and_only_an_instructor_can_offer_that(desk, member):
    teacher = User.objects.create_user("teacher@example.org", "instructor")
    student = User.objects.create_user("student@example.org", "student")
    booking = desk.book(teacher, 1, 2, group=group_of(student), supervised=True)
    assert (booking.admits(student), booking.admits(member)) == (True, False)
    assert booking.answers_for(student) == teacher
    assert desk.post(member, 3, 4, supervised=True).status_code == desk.post(student, 3, 4).status_code == 403


def test_a_rig_may_take_no_bookings_or_be_hidden(desk, member):
    desk.rules(bookable=False)
    assert "takes no bookings" in desk.post(member).json()["detail"]
    Rig.objects.update(operators_only=True)
    assert desk.post(member).status_code == 404


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"end": at(0).isoformat()}, "end must come after"),
        ({"start": at(-1).isoformat()}, "has passed"),
        ({"start": "2027-03-01T00:30:00"}, "time zone"),
        ({"end": "9999-12-31T23:59:59-12:00"}, "less than"),
        ({"end": at(24 * 40).isoformat()}, "longer than 31 days"),
        ({"title": "x" * 501}, "at most 500"),
        ({"title": "a\0b"}, "NUL"),
        ({"repeat": {"every": "day", "until": "2027-02-01"}}, "before the first"),
        ({"repeat": {"every": "day", "until": "9999-12-31"}}, "at most 100"),
        ({"repeat": {"every": "day", "until": "2027-03-05", "time_zone": "Mars/Olympus"}}, "time_zone"),
        ({"repeat": {"every": "day", "until": "2027-03-05", "time_zone": "Europe"}}, "time_zone"),
        ({"repeat": {"every": "day", "until": "2027-03-05", "time_zone": "x" * 300}}, "time_zone"),
    ],
)
def test_bad_input_is_refused_by_name_and_books_nothing(desk, operator, fields, words):
    answer = desk.post(operator, **fields)
    assert answer.status_code == 422
    assert words in answer.json()["detail"]
    assert not Booking.objects.exists()


def test_the_default_rules_let_a_member_book_every_hour_of_four_weeks(desk, member):
    last = 28 * 24 - 1
    Booking.objects.bulk_create(
        Booking(rig=desk.rig, holder=member, start=at(hour), end=at(hour + 1)) for hour in range(last)
    )
    assert desk.post(member, last, last + 1).status_code == 200


def test_one_person_cannot_hold_any_number_of_bookings(desk, member, monkeypatch):
    monkeypatch.setattr(making, "MOST_HELD", 1)
    desk.book(member, 1, 2)
    assert "Cancel some" in desk.post(member, 2, 3).json()["detail"]


def test_times_that_the_api_gives_can_be_sent_back_as_they_are(desk, member, outsider):
    desk.now = at(0).replace(microsecond=123456)
    booking = desk.post(member, end=at(1).replace(microsecond=654321).isoformat()).json()
    assert desk.post(outsider, **desk.post(outsider, 0.5, 1.5).json()["next_free"]).status_code == 200
    unchanged = call(member, "patch", f"bookings/{booking['id']}", {"start": booking["start"]}).json()
    assert unchanged == booking | {"undoable": False}


def test_nothing_can_take_the_practice_rig_from_homework(desk, operator):
    Rig.objects.update(practice=True)
    assert desk.post(operator).status_code == 403
    assert call(operator, "post", f"rigs/{desk.rig.pk}/maintenance", slot(1, 2)).status_code == 422
