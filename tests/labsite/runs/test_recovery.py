import math
import sqlite3
import threading
from contextlib import closing
from datetime import timedelta
from unittest.mock import Mock, patch

import pytest
from asgiref.sync import async_to_sync
from django.db import OperationalError, connection
from django.utils import timezone

from hardware.messages import Heartbeat, Hello
from labsite.archive.models import Entry
from labsite.rigs.connection import Overtaken
from labsite.rigs.models import Rig
from labsite.runs import tasks
from labsite.runs.lifecycle import states
from labsite.runs.lifecycle.ending import raise_stop
from labsite.runs.lifecycle.recovery import tick
from labsite.runs.lifecycle.submit import calibrate
from labsite.runs.models import Run, State
from labsite.runs.rig_link.consumer import RigSocket
from labsite.runs.rig_link.dispatcher import Dispatcher
from tests.support.lab import wait_for

LONG_AGO = timezone.now() - timedelta(hours=1)


def lapse(run):
    Run.objects.update(lease_until=LONG_AGO)
    tick()
    tick()
    run.refresh_from_db()


def test_a_lost_message_is_sent_again_once_for_each_lease(hand_rig, member):
    run = hand_rig.submit(member)
    with patch.object(states.app, "send_task") as send:
        lapse(run)
    assert [call.args for call in send.call_args_list] == [("labsite.runs.tasks.solve", [True])]


def test_a_run_whose_worker_died_is_taken_up_again_and_the_old_worker_is_fenced_out(hand_rig, member):
    run = hand_rig.submit(member)
    stale = Run.objects.get()
    states.move(stale, State.SOLVING, claimed=True)
    lapse(run)
    with pytest.raises(states.Superseded):
        states.move(stale, State.WAITING)
    assert hand_rig.finish(run).state == "done"


def test_a_run_that_kills_its_worker_three_times_fails(hand_rig, member):
    run = hand_rig.submit(member)
    for _ in range(3):
        states.move(run, State.SOLVING, claimed=True)
        lapse(run)
    assert run.state == "failed"
    assert run.error.startswith("The lab's software crashed 3 times")


def test_a_long_solve_keeps_its_lease(hand_rig, member, settings):
    settings.LEASE_S = 0.2
    run = hand_rig.submit(member)

    def until_renewed(run, lease):
        wait_for(lambda: Run.objects.get().lease_until > run.lease_until, "a renewal")
        states.move(run, State.WAITING)

    with patch("labsite.runs.lifecycle.steps.take_step", until_renewed):
        assert hand_rig.work(run).state == "waiting"


def test_an_error_in_the_software_fails_the_run_and_is_logged(hand_rig, member, caplog):
    with patch("hologen.solve", side_effect=ZeroDivisionError("private detail")):
        run = hand_rig.work(hand_rig.submit(member))
    assert run.state == "failed"
    assert "private detail" in caplog.text
    assert "private detail" not in run.error


@pytest.mark.parametrize("mishap", ["closed", "reconnected", "web process died"])
def test_an_interrupted_capture_fails_with_its_frames_and_is_never_repeated(hand_rig, member, mishap):
    run = hand_rig.work(hand_rig.submit(member))
    hand_rig.dispatcher.hear(next(hand_rig.frames(*hand_rig.commands())))
    {"closed": hand_rig.dispatcher.close, "reconnected": hand_rig.connect}.get(mishap, lambda: lapse(run))()
    assert "link to the rig was lost" in hand_rig.work(run).error
    assert run.files.filter(name="plane-0.tif").exists()
    hand_rig.connect()
    assert hand_rig.commands() == []


def test_a_waiting_run_outlasts_a_short_absence_of_its_rig_but_not_a_long_one(hand_rig, member):
    run = hand_rig.work(hand_rig.submit(member))
    hand_rig.dispatcher.close()
    lapse(run)
    assert run.state == "waiting"
    Rig.objects.update(seen_at=LONG_AGO)
    lapse(run)
    assert "went offline" in run.error


def test_a_run_cannot_keep_the_rig_longer_than_it_declared(hand_rig, member):
    run = hand_rig.work(hand_rig.submit(member))
    hand_rig.answer(*hand_rig.commands())
    Run.objects.update(holds_rig_until=LONG_AGO)
    tasks.tick()
    assert "longer than" in hand_rig.work(run).error


def test_a_capture_that_a_full_database_cuts_off_says_so_and_the_next_lost_link_does_not(hand_rig, member):
    def no_room(heard):
        with connection.wrap_database_errors, closing(sqlite3.connect(":memory:")) as tiny:
            tiny.executescript("PRAGMA max_page_count = 1; CREATE TABLE frames (pixels)")

    full, lost = (hand_rig.work(hand_rig.submit(member)) for _ in range(2))
    hand_rig.commands()
    socket = RigSocket({}, None)
    socket.dispatcher, socket.link = hand_rig.dispatcher, Mock(heard_at=math.inf)
    with patch.object(socket.dispatcher, "review", no_room), pytest.raises(OperationalError):
        async_to_sync(socket.dispatch)({"type": "review"})
    hand_rig.connect()
    hand_rig.commands()
    hand_rig.connect()
    assert "disk is full" in hand_rig.work(full).error
    assert "link to the rig was lost" in hand_rig.work(lost).error


@pytest.fixture
def broken_hook(monkeypatch):
    """Raises whenever the first run ends, before the archive is told."""

    def conclude(run):
        if run.pk == Run.objects.earliest("pk").pk:
            raise ZeroDivisionError

    monkeypatch.setattr("labsite.courses.work.attempts.conclude", conclude)


def test_a_hook_that_keeps_raising_fails_one_run_and_no_other(hand_rig, member, broken_hook):
    bad, good = (hand_rig.finish(hand_rig.submit(member)) for _ in range(2))
    assert (bad.state, "ZeroDivisionError" in bad.error, good.state) == ("failed", True, "done")
    assert 0 < Entry.objects.get(run=bad).stored_bytes < bad.reserved_bytes  # The archive heard of its end.


def test_a_hook_that_keeps_raising_stops_neither_recovery_nor_the_clock(hand_rig, member, broken_hook):
    bad, orphan = hand_rig.work(hand_rig.submit(member)), hand_rig.submit(member)
    hand_rig.commands()
    states.move(orphan, State.SOLVING, claimed=True)
    with patch("labsite.bookings.clock.tick") as clock:
        lapse(bad)
    orphan.refresh_from_db()
    assert (bad.state, orphan.claimed, clock.call_count) == ("failed", False, 2)


def test_a_hook_that_keeps_raising_does_not_undo_an_emergency_stop(hand_rig, member, broken_hook):
    run = hand_rig.submit(member)
    raise_stop(member, hand_rig.rig)
    assert Rig.objects.get().emergency_stop
    assert "emergency stop" in hand_rig.work(run).error


@pytest.mark.parametrize("damage", ["captures", "bench"])
def test_a_run_that_cannot_be_started_fails_and_the_rig_goes_on_to_the_next(hand_rig, member, damage):
    bad, good = (hand_rig.work(hand_rig.submit(member)) for _ in range(2))
    if damage == "captures":
        bad.rounds.update(captures=[{}])
    else:
        Run.objects.filter(pk=bad.pk).update(bench=bad.bench | {"camera": None})
    (command,) = [each for each in hand_rig.commands() + hand_rig.commands() if each.type == "captures"]
    hand_rig.answer(command)
    assert "ValidationError" in hand_rig.work(bad).error
    assert hand_rig.work(good).state == "done"


def test_the_time_for_which_the_database_is_locked_counts_against_no_lease(hand_rig, member):
    capturing, solving = hand_rig.work(hand_rig.submit(member)), hand_rig.submit(member)
    (command,) = hand_rig.commands()
    states.move(solving, State.SOLVING, claimed=True)
    soon = timezone.now() + timedelta(seconds=1)
    Run.objects.update(lease_until=soon)
    Run.objects.filter(pk=capturing.pk).update(holds_rig_until=soon)
    with closing(sqlite3.connect(connection.settings_dict["NAME"], check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        threading.Timer(1.5, other.rollback).start()
        tick()
        wait_for(lambda: not other.in_transaction, "the lock")
    tick()
    assert states.renew(solving)
    hand_rig.answer(command)
    assert hand_rig.work(capturing).state == "done"


def test_a_hello_that_was_given_up_during_a_stall_cannot_turn_its_worker_out(hand_rig):
    rig = hand_rig.rig
    hello = Hello(software="test", description=hand_rig.bench.description)
    newer = Dispatcher(rig.token_digest, hello, rig.epoch)
    with pytest.raises(Overtaken):
        Dispatcher(rig.token_digest, hello, rig.epoch)
    assert newer.review(heard=True) == [Heartbeat()]


def test_a_run_may_keep_the_rig_for_as_long_as_its_data_take_at_2_mbit_per_s(hand_rig, operator):
    camera = hand_rig.bench.description.camera.model_copy(update={"width": 2448, "height": 2048})
    hand_rig.connect(camera=camera, exposure_ms=(0.01, 1))
    run = calibrate(operator, hand_rig.rig, "dark", {})
    assert run.longest_s > 3 * 2448 * 2048 * 16 / 2e6  # Its three frames
