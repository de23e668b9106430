from datetime import date

import pytest

from labsite.accounts.models import User
from labsite.bookings.changes import maintenance, wait_list
from labsite.bookings.changes.deciding import decide
from labsite.bookings.clock import tick
from labsite.bookings.models import Amendment, Booking, Step
from labsite.bookings.rules.recurrence import Repeat
from labsite.rigs import retiring
from tests.support.bookings import at, call, consequences, slot, told

DAILY = {"every": "day", "until": "2027-03-03"}


def undo(user, booking):
    return call(user, "post", f"bookings/{booking.pk}/undo")


def standing():
    return list(Booking.objects.standing().values("pk", "start", "end", "title", "state", "series"))


@pytest.mark.parametrize(
    ("repeat", "method", "tail", "body"),
    [
        (None, "patch", "", {**slot(20, 22), "title": "Other"}),
        (None, "patch", "", {"end": at(11)}),
        (None, "post", "/cancel", None),
        (None, "post", "/repeat", DAILY),
        (DAILY, "patch", "?dates=all", {**slot(34, 35), "title": "Other"}),
        (DAILY, "post", "/cancel?dates=all", None),
    ],
)
def test_an_undo_brings_back_what_stood_before_and_works_once(desk, member, repeat, method, tail, body):
    booking = desk.book(member, 10, 12, title="Lattice", repeat=repeat and Repeat(**repeat))
    before = standing()
    assert call(member, method, f"bookings/{booking.pk}{tail}", body).json()["undoable"]
    assert standing() != before
    assert undo(member, booking).status_code == 200
    assert standing() == before
    assert "nothing to undo" in undo(member, booking).json()["detail"]


def test_undoing_a_new_series_frees_all_of_its_dates(desk, member):
    desk.post(member, 10, 12, repeat=DAILY)
    undo(member, Booking.objects.first())
    assert desk.standing() == []


def test_a_date_that_was_cancelled_earlier_stays_cancelled(desk, member):
    first = desk.book(member, 10, 12, repeat=Repeat(every="day", until=date(2027, 3, 3)))
    call(member, "post", f"bookings/{first.pk + 1}/cancel")
    call(member, "post", f"bookings/{first.pk}/cancel?dates=all")
    undo(member, first)
    assert desk.standing() == [(member, 10, 12), (member, 58, 60)]


@pytest.mark.parametrize("waited", [False, True])
@pytest.mark.parametrize(
    ("method", "tail", "body"),
    [
        ("post", "/cancel?dates=all", None),
        ("patch", "?dates=all", slot(5, 6)),
        ("patch", "?dates=all", slot(10, 11)),
    ],
)
def test_an_undo_never_takes_time_that_somebody_else_has_got(
    desk, member, outsider, waited, method, tail, body
):
    booking = desk.book(member, 10, 12, repeat=Repeat(**DAILY))
    if waited:
        wait_list.join(outsider, desk.rig, at(59), at(60))
    call(member, method, f"bookings/{booking.pk}{tail}", body)
    if not waited:
        desk.book(outsider, 59, 60)
    before, answer = standing(), undo(member, booking)
    assert (answer.status_code, answer.json()["rule"], standing()) == (409, "clash", before)
    assert "Nothing was undone. The time has been booked, or offered" in answer.json()["detail"]


def test_undoing_a_move_of_maintenance_cancels_no_booking(desk, member, operator):
    block = maintenance.block(operator, desk.rig, at(10), at(12))
    call(operator, "patch", f"bookings/{block.pk}", slot(20, 22))
    desk.book(member, 10, 11)
    assert undo(operator, block).status_code == 409
    assert not call(operator, "patch", f"bookings/{block.pk}", slot(10, 12)).json()["undoable"]


@pytest.mark.parametrize(
    ("event", "words"),
    [
        ("quota", "weekly quota"),
        ("student", "Students cannot"),
        ("retired", "retired"),
        ("late", "for 15 min"),
    ],
)
def test_an_undo_obeys_the_rules_of_its_moment(desk, member, operator, settings, event, words):
    booking = desk.book(member, 10, 12)
    call(member, "post", f"bookings/{booking.pk}/cancel")
    match event:
        case "quota":
            desk.rules(person_quota_h=1)
        case "student":
            User.objects.filter(pk=member.pk).update(role="student")
        case "retired":
            retiring.retire(operator, desk.rig)
        case "late":
            desk.now, settings.LOW_DISK_GB = at(0.25), 0
            tick()
            assert not Step.objects.exists()
    assert words in undo(member, booking).json()["detail"]
    assert desk.standing() == []


def test_an_undo_leaves_alone_what_somebody_else_has_changed_since(desk, member, operator):
    first = desk.book(member, 10, 12, repeat=Repeat(**DAILY))
    call(member, "patch", f"bookings/{first.pk}?dates=all", slot(13, 14))
    assert "nothing to undo" in undo(operator, first).json()["detail"]
    call(operator, "post", f"bookings/{first.pk + 1}/cancel")
    assert "Tue 2 Mar 2027, 13:00 to 14:00 has been changed since" in undo(member, first).json()["detail"]
    assert undo(member, Booking.objects.get(pk=first.pk + 1)).status_code == 409


def test_an_undo_gets_round_no_approval(desk, member, operator):
    desk.rules(needs_approval=True)
    booking = desk.book(member, 10, 12)
    decide(operator, booking, approved=True)
    path = f"bookings/{booking.pk}"
    call(member, "patch", path, slot(10, 14))
    assert (undo(member, booking).json()["amendment"], Amendment.objects.count()) == (None, 0)
    call(member, "patch", path, slot(10, 11))
    asked = undo(member, booking).json()
    assert (asked["hours"], asked["amendment"]["end"]) == (1, "2027-03-01T12:00:00Z")
    assert "must approve it again" in consequences(member, "post", f"{path}/cancel", agree=True)[1]
    assert undo(member, booking).json()["state"] == "pending"
    assert told(operator)[-1] == f"{member} asks for Bench"


def test_undoing_new_dates_asks_first_if_somebody_has_come_to_wait_for_one(desk, member, outsider):
    path = f"bookings/{desk.post(member, 10, 12, repeat=DAILY).json()['id']}/undo"
    wait_list.join(outsider, desk.rig, at(34), at(36))
    assert "offered to the wait list" in consequences(member, "post", path)[0]
    assert len(desk.standing()) == 3
    consequences(member, "post", path, agree=True)
    assert desk.standing() == [(outsider, 34, 36)]


def test_cancelling_warns_that_a_hand_over_which_awaits_approval_is_lost(desk, member, outsider, operator):
    path = f"bookings/{desk.book(member, 10, 12).pk}"
    desk.rules(needs_approval=True)
    call(member, "post", f"{path}/hand-over", {"email": outsider.email})
    assert "awaits approval is dropped" in consequences(operator, "post", f"{path}/cancel")[0]


def test_cancelling_asks_first_only_where_an_undo_would_not_bring_all_back(desk, member, outsider):
    running, wanted, plain = (desk.book(member, start, start + 1) for start in (0, 5, 8))
    wait_list.join(outsider, desk.rig, at(5), at(6))
    desk.now = at(0.5)
    assert consequences(member, "post", f"bookings/{plain.pk}/cancel") is None
    assert "wait list" in consequences(member, "post", f"bookings/{wanted.pk}/cancel")[0]
    assert "cannot be undone" in consequences(member, "post", f"bookings/{running.pk}/cancel")[0]
    assert not call(member, "post", f"bookings/{running.pk}/cancel").json()["undoable"]
