"""Who the board says is stuck, and why."""

from datetime import timedelta

import pytest
from django.utils import timezone

from hardware import messages
from labsite.bookings.models import Booking


@pytest.fixture
def room(bench_room):
    return bench_room


def stuck(room, path):
    return [tile["stuck"] for tile in room.teacher.api(f"GET {path}/board")["items"]]


def test_a_team_is_stuck_after_three_failed_attempts_until_one_passes(room):
    ada, path = room.enrol("ada"), room.assign()
    for _ in range(3):
        assert stuck(room, path) == [None]
        room.attempt(ada, path, prediction=150)
    (reason,) = stuck(room, path)
    assert reason.startswith("No attempt at part 1 has passed. The last one fails “Spacing of the closest")
    assert reason.endswith("predicted 150 µm.")
    assert "Failed 3 times" in room.teacher.client.get(f"/{path}/board").text
    room.attempt(ada, path)
    assert stuck(room, path) == [None]


def test_a_team_is_stuck_when_its_run_has_failed_or_cannot_start(room):
    ada, path = room.enrol("ada"), room.assign()
    run = room.hand.work(room.start(ada, path))
    (command,) = room.hand.commands()
    room.hand.dispatcher.hear(
        messages.Failed(id=command.id, cause="device", reason="The stage did not arrive.")
    )
    room.hand.work(run)
    assert "The stage did not arrive." in stuck(room, path)[0]
    room.hand.work(room.start(ada, path))
    assert stuck(room, path) == [None]
    type(room.hand.rig).objects.update(switched_off=True)
    assert "has been stopped" in stuck(room, path)[0]


def test_only_in_class_time_a_team_that_makes_no_run_is_stuck(room):
    ada, _, path, now = room.enrol("ada", "A"), room.enrol("bob", "B"), room.assign(), timezone.now()
    slot = {"rig": room.hand.rig.pk, "start": now.isoformat(), "end": (now + timedelta(hours=1)).isoformat()}
    room.teacher.api(f"POST courses/{room.course.pk}/class-time", slot)
    room.attempt(ada, path, prediction=150)
    assert stuck(room, path) == [None, None]
    Booking.objects.update(start=now - timedelta(minutes=20))
    room.teacher.client.cookies["time_zone"] = "UTC"
    assert stuck(room, path) == [None, f"The team has made no run since {now - timedelta(minutes=20):%H:%M}."]
