"""Turns, places and estimates."""

from datetime import timedelta
from unittest.mock import patch

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from hardware.messages import Stop
from labsite.accounts.models import AuditEntry, Group, User
from labsite.bookings.changes import changing, guests
from labsite.rigs.models import Rig
from labsite.runs import tasks
from labsite.runs.lifecycle import ending, recovery, worker_queue
from labsite.runs.lifecycle.ending import ENDED_WITH_THE_STOP
from labsite.runs.lifecycle.states import cancel
from labsite.runs.models import FairShare, Run, State
from labsite.runs.scheduling.forecast import forecast
from tests.support.apps.timetables import begin, book_in
from tests.support.people import signed_in


def copies(run, count):
    """More of the same in its owner's line, without the cost of accepting and solving each."""
    fields = {field.attname: getattr(run, field.attname) for field in Run._meta.concrete_fields}
    return Run.objects.bulk_create(Run(**fields | {"id": None}) for _ in range(count))


def serve(hand_rig):
    """Let the rig take one round of whichever run is next."""
    (command,) = hand_rig.commands()
    run = hand_rig.dispatcher.visit.run
    hand_rig.answer(command)
    return run


def queue_of(user, rig):
    return signed_in(user).get(f"/api/v1/rigs/{rig.pk}/queue").json()["items"]


def move(user, run, before):
    body = {"before": before and before.pk}
    return signed_in(user).post(f"/api/v1/runs/{run.pk}/move", body, content_type="application/json")


def test_behind_a_hundred_runs_of_one_person_anothers_is_solved_next_or_second(hand_rig, member, outsider):
    copies(hand_rig.submit(member), 99)
    tasks.solve()
    late = hand_rig.submit(outsider)
    assert forecast(hand_rig.rig)[late.pk].place <= 2
    tasks.solve()
    tasks.solve()
    assert Run.objects.get(pk=late.pk).state == State.WAITING


def test_behind_a_hundred_solved_runs_anothers_has_the_rig_next_or_second(hand_rig, member, outsider):
    first, second = (hand_rig.work(hand_rig.submit(member)) for _ in range(2))
    copies(second, 98)
    assert serve(hand_rig) == first
    late = hand_rig.work(hand_rig.submit(outsider))
    assert late in (serve(hand_rig), serve(hand_rig))


def test_nor_does_its_report_wait_for_a_hundred_others(hand_rig, member, outsider):
    hand_rig.work(hand_rig.submit(member))
    copies(Run.objects.get(pk=serve(hand_rig).pk), 100)
    Run.objects.update(result={})
    Run.objects.filter(rounds__isnull=False).update(result=None)
    late = hand_rig.work(hand_rig.submit(outsider))
    serve(hand_rig)
    for _ in range(2):
        tasks.analyse()
    assert Run.objects.get(pk=late.pk).state == State.DONE


def test_a_team_has_one_turn_however_many_of_it_press_run(hand_rig, member, outsider, operator):
    team = Group.objects.create(name="Team", kind=Group.Kind.TEAM)

    def enlist(runs):
        runs[0].group = team

    with patch("labsite.courses.work.attempts.check", enlist):
        runs = [hand_rig.work(hand_rig.submit(user)) for user in (member, operator)]
    alone = hand_rig.work(hand_rig.submit(outsider))
    assert list(forecast(hand_rig.rig)) == [runs[0].pk, alone.pk, runs[1].pk]
    assert [serve(hand_rig) for _ in range(3)] == [runs[0], alone, runs[1]]


def test_after_a_long_run_its_owner_stands_back_for_as_long(hand_rig, member, outsider):
    long, following = (hand_rig.work(hand_rig.submit(member)) for _ in range(2))
    short = [hand_rig.work(hand_rig.submit(outsider)) for _ in range(3)]
    (command,) = hand_rig.commands()
    hand_rig.dispatcher.visit.run.started_at -= timedelta(minutes=10)
    hand_rig.answer(command)
    assert [serve(hand_rig) for _ in range(4)] == [*short, following]
    assert Run.objects.get(pk=long.pk).started_at


def test_the_rig_does_not_wait_for_a_captures_analysis_and_a_new_exposure_goes_first(
    hand_rig, member, outsider
):
    saturated, second = (hand_rig.work(hand_rig.submit(user)) for user in (member, outsider))
    hand_rig.work(hand_rig.submit(outsider))
    row = saturated.rounds.get()
    row.captures = [capture | {"exposure_ms": 100} for capture in row.captures]
    row.save()
    assert [serve(hand_rig), serve(hand_rig)] == [saturated, second]
    assert hand_rig.work(saturated).state == State.WAITING
    assert serve(hand_rig) == saturated


def test_feedback_is_solved_first_and_lends_the_rig_if_the_solver_is_long_busy(hand_rig, member, outsider):
    feedback, other = hand_rig.work(hand_rig.submit(member, feedback=1)), hand_rig.submit(outsider)
    serve(hand_rig)
    assert worker_queue.next_run("solve") == feedback
    hand_rig.work(other)
    assert hand_rig.commands() == []
    Run.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    recovery.tick()
    assert serve(hand_rig) == other
    assert hand_rig.finish(feedback).state == State.DONE


def test_the_solver_first_serves_whoever_has_the_rig_booked(hand_rig, member, outsider):
    hand_rig.submit(outsider)
    book_in(member, hand_rig.rig, 0)
    hand_rig.submit(member, booking=book_in(member, hand_rig.rig, 7200))
    wanted = hand_rig.submit(member)
    assert worker_queue.next_run("solve") == wanted


def test_owners_reorder_their_own_runs_and_others_keep_their_places(hand_rig, member, outsider):
    a, other, b, c = (hand_rig.work(hand_rig.submit(user)) for user in (member, outsider, member, member))
    assert move(member, c, a).status_code == move(member, a, None).status_code == 204
    assert [(row["id"], row["place"]) for row in queue_of(member, hand_rig.rig)] == [
        (c.pk, 1),
        (b.pk, 3),
        (a.pk, 4),
    ]
    assert move(outsider, a, None).status_code == move(member, a, other).status_code == 404
    assert "not another" in move(member, a, a).json()["detail"]
    assert [serve(hand_rig), serve(hand_rig)] == [c, other]
    assert "has started or ended" in move(member, c, None).json()["detail"]


def test_the_page_moves_and_cancels_and_keeps_others_designs_private(hand_rig, member, outsider, operator):
    first, second = (hand_rig.submit(member) for _ in range(2))
    client = signed_in(member)
    button = f"""POST runs/{second.pk}/move" data-body='{{"before": {first.pk}}}'"""
    assert button in client.get("/queue", follow=True).text
    client.post(f"/api/v1/runs/{second.pk}/move", {"before": first.pk}, "application/json")
    assert list(forecast(hand_rig.rig)) == [second.pk, first.pk]
    client.post(f"/api/v1/runs/{second.pk}/cancel")
    assert "1 run waits in all" in client.get("/queue", follow=True).text
    assert queue_of(outsider, hand_rig.rig) == []
    (row,) = queue_of(operator, hand_rig.rig)
    assert (row["owner"], row["id"], row["name"]) == (member.email, first.pk, None)


def test_an_operator_cancels_anothers_run_without_seeing_it_and_that_is_on_record(
    hand_rig, member, outsider, operator
):
    running, waiting = (hand_rig.work(hand_rig.submit(member)) for _ in range(2))
    hand_rig.commands()
    client, holder = signed_in(operator), f"/api/v1/rigs/{hand_rig.rig.pk}/holder"
    assert signed_in(outsider).get(holder).json() == {"busy": True, "run": None}
    assert client.get(holder).json() == {"busy": True, "run": running.pk}
    page = client.get(f"/rigs/{hand_rig.rig.pk}/queue").text
    assert [f"POST runs/{run.pk}/cancel" in page for run in (running, waiting)] == [True, True]
    assert "Five spots" not in page
    client.post(f"/api/v1/runs/{waiting.pk}/cancel")
    assert [client.post(f"/api/v1/runs/{running.pk}/cancel").status_code for _ in range(2)] == [204, 204]
    assert hand_rig.commands() == [Stop()]
    assert "An operator cancelled" in signed_in(member).get(f"/api/v1/runs/{running.pk}").json()["error"]
    entries = AuditEntry.objects.filter(actor=operator, action="cancelled")
    assert [entry.subject_id for entry in entries] == [str(running.pk), str(waiting.pk)]


def test_the_rig_is_called_only_when_a_run_needs_it_or_lets_it_go(hand_rig, member):
    with patch("labsite.rigs.events.broadcast") as broadcast:
        hand_rig.finish(hand_rig.submit(member))
        hand_rig.finish(hand_rig.submit(member, feedback=1))
        cancel(hand_rig.submit(member))
        interrupted = hand_rig.work(hand_rig.submit(member))
        hand_rig.commands()
        cancel(interrupted)
    offers = sum(run.rounds.count() for run in Run.objects.all())
    assert [call.args[1]["type"] for call in broadcast.call_args_list] == ["rig.offer"] * offers + [
        "rig.nudge"
    ]


def test_the_estimate_adds_up_the_captures_ahead_and_skips_a_booking(hand_rig, member, outsider):
    runs = [hand_rig.submit(member) for _ in range(3)]
    Rig.objects.update(capture_s=30)  # Two planes take a minute, and need 130 s of room.
    booking = book_in(outsider, hand_rig.rig, 220)
    hand_rig.rig.refresh_from_db()
    first, second, third = (forecast(hand_rig.rig)[run.pk].starts_at for run in runs)
    assert (second - first).total_seconds() == pytest.approx(60, abs=10)
    assert third == booking.end


def test_the_queue_takes_as_many_queries_for_many_people_as_for_one(hand_rig, member):
    book_in(member, hand_rig.rig, 600)
    run, client, counts = hand_rig.submit(member), signed_in(member), []
    for round_ in range(3):
        with CaptureQueriesContext(connection) as queries:
            client.get(f"/rigs/{hand_rig.rig.pk}/queue")
        counts.append(len(queries))
        for number, copy in enumerate(copies(run, 10)[:5]):
            copy.owner = User.objects.create_user(f"{round_}.{number}@example.org")
            copy.fair_share = FairShare.objects.create(rig=hand_rig.rig, key=copy.owner.email)
            copy.save()
    assert counts[1] == counts[2] <= counts[0]


def test_a_prepared_run_is_solved_now_and_starts_with_its_booking(hand_rig, member):
    booking = book_in(member, hand_rig.rig, 3 * 3600)
    hand_rig.dispatcher.close()
    run = hand_rig.work(hand_rig.submit(member, booking=booking))
    long_ago = timezone.now() - timedelta(hours=1)
    Rig.objects.update(seen_at=long_ago)
    Run.objects.update(lease_until=long_ago)
    recovery.tick()
    hand_rig.connect()
    ending.raise_stop(member, hand_rig.rig)
    Rig.objects.update(emergency_stop="")
    assert hand_rig.commands() == []
    place = forecast(hand_rig.rig)[run.pk]
    assert ("starts with its booking" in place.reason, place.starts_at) == (True, booking.start)
    begin(booking)
    assert hand_rig.finish(run).state == State.DONE
    booking.refresh_from_db()
    assert (list(booking.runs.all()), bool(booking.arrived_at)) == ([run], True)


def test_a_prepared_run_goes_with_its_booking_and_needs_one_that_admits_its_owner(hand_rig, member, outsider):
    booking = book_in(member, hand_rig.rig, 600)
    with pytest.raises(ValueError, match="includes you"):
        hand_rig.submit(outsider, booking=booking)
    run = hand_rig.work(hand_rig.submit(member, booking=booking))
    changing.cancel(member, booking)
    assert hand_rig.commands() == []
    recovery.tick()
    assert "booking that was cancelled" in hand_rig.work(run).error


def test_a_prepared_run_is_listed_as_such_and_has_one_start_after_a_hand_over(hand_rig, member, outsider):
    booking = book_in(member, hand_rig.rig, 3 * 86400)
    run = hand_rig.work(hand_rig.submit(member, booking=booking))
    home = signed_in(member).get("/").text
    assert (">Prepared<" in home, "Started" in home) == (True, False)
    guests.hand_over(member, booking, outsider.email)
    booking.refresh_from_db()
    place = forecast(hand_rig.rig)[run.pk]
    assert place.starts_at == booking.end
    assert str(place).endswith("until the booking ends. Expected start: in about 3 days.")


def test_clearing_a_stop_does_not_start_the_runs_of_a_booking_that_began_meanwhile(
    hand_rig, member, operator
):
    booking = book_in(member, hand_rig.rig, 600)
    run = hand_rig.work(hand_rig.submit(member, booking=booking))
    ending.raise_stop(member, hand_rig.rig)
    begin(booking)
    ending.clear_stop(operator, hand_rig.rig, hand_rig.rig.emergency_stop)
    assert hand_rig.commands() == []
    assert "emergency stop" in hand_rig.work(run).error


@pytest.mark.parametrize("finisher", ["tick", "clearing"])
def test_a_stop_does_not_wait_for_a_long_queue_to_end_and_none_of_it_survives(
    hand_rig, member, operator, finisher
):
    copies(hand_rig.submit(member), 2 * ENDED_WITH_THE_STOP)
    capturing = hand_rig.work(hand_rig.submit(member))
    hand_rig.commands()
    ending.raise_stop(member, hand_rig.rig)
    failed = Run.objects.filter(error__contains="emergency stop")
    assert (failed.count(), failed.contains(capturing)) == (ENDED_WITH_THE_STOP, True)
    if finisher == "tick":
        recovery.tick()
    else:
        ending.clear_stop(operator, hand_rig.rig, hand_rig.rig.emergency_stop)
    assert failed.count() == Run.objects.count()
