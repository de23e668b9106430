"""Who may move a rig during, before and after a booking."""

import random
from contextlib import suppress
from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.utils import timezone

from hardware.messages import CaptureList, Stop
from hologen.errors import InputError
from labsite.accounts.models import Group, User
from labsite.bookings.changes import changing, guests, maintenance
from labsite.bookings.holding import ahead, current
from labsite.bookings.models import Booking
from labsite.console import holding
from labsite.rigs.access import Unavailable, visible_rigs
from labsite.rigs.models import Rig
from labsite.runs import tasks
from labsite.runs.lifecycle import ending, recovery, states
from labsite.runs.models import FINAL, Round, Run, State
from labsite.runs.scheduling.forecast import forecast
from labsite.runs.scheduling.timetable import Timetable
from tests.support.apps.timetables import begin, book_in, run_out, skip_to, train


def test_during_a_booking_only_those_whom_it_admits_move_anything(hand_rig, member, outsider, operator):
    booking = book_in(member, hand_rig.rig, 0)
    run = hand_rig.work(hand_rig.submit(outsider))
    assert hand_rig.commands() == []
    assert "booked by someone else" in forecast(hand_rig.rig)[run.pk].reason
    for user in (outsider, operator):
        with pytest.raises(Unavailable, match="booked by someone else"):
            holding.take(user, hand_rig.rig.pk, "key")
    guests.invite(member, booking, outsider.email)
    assert hand_rig.finish(run).booking == booking


def test_a_run_that_would_overrun_waits_and_a_shorter_one_uses_the_time(hand_rig, member, outsider):
    long, short = (hand_rig.work(hand_rig.submit(member, feedback=rounds)) for rounds in (30, 0))
    booking = book_in(outsider, hand_rig.rig, 120)
    assert "might not end before" in forecast(hand_rig.rig)[long.pk].reason
    assert hand_rig.finish(short).state == State.DONE
    assert hand_rig.commands() == []
    run_out(booking)
    assert len(hand_rig.commands()) == 1


def test_at_the_end_of_a_booking_the_run_stops_with_its_finished_rounds(hand_rig, member, outsider):
    mine = book_in(member, hand_rig.rig, 0, 600)
    theirs = Booking.objects.create(
        rig=hand_rig.rig, holder=outsider, start=mine.end, end=mine.end + timedelta(hours=1)
    )
    following = hand_rig.work(hand_rig.submit(outsider, booking=theirs))
    run = hand_rig.work(hand_rig.submit(member, feedback=5))
    hand_rig.answer(*hand_rig.commands())
    finished = dict(run.files.values_list("name", "sha256"))
    hand_rig.work(run)
    hand_rig.dispatcher.hear(next(hand_rig.frames(*hand_rig.commands())))
    run_out(mine, less_s=1)
    assert hand_rig.commands()[0] == Stop()
    assert "finished rounds (1) are kept" in hand_rig.work(run).error
    assert dict(run.files.values_list("name", "sha256")) == finished
    begin(theirs)
    assert hand_rig.dispatcher.visit or hand_rig.commands()
    assert hand_rig.dispatcher.visit.run == following


@pytest.mark.parametrize("awaited", [True, False])
def test_a_run_goes_on_into_free_time_only_if_nobody_waits(hand_rig, member, outsider, awaited):
    booking = book_in(member, hand_rig.rig, 0)
    run = hand_rig.work(hand_rig.submit(member, feedback=1))
    hand_rig.answer(*hand_rig.commands())
    if awaited:
        hand_rig.work(hand_rig.submit(outsider))
    hand_rig.work(run)
    run_out(booking)
    hand_rig.commands()
    run.refresh_from_db()
    assert (run.state, "booking ended" in run.error) == ("failed" if awaited else "capturing", awaited)


def test_the_console_passes_on_when_a_booking_begins(hand_rig, member, outsider):
    booking = book_in(member, hand_rig.rig, 600)
    holding.take(outsider, hand_rig.rig.pk, "theirs")
    assert hand_rig.dispatcher.admit_console("theirs")
    begin(booking, less_s=1)
    assert not hand_rig.dispatcher.admit_console("theirs")
    assert hand_rig.commands() == [Stop()]
    holding.take(member, hand_rig.rig.pk, "mine")
    assert hand_rig.dispatcher.admit_console("mine")


def test_whoever_is_at_the_console_when_their_booking_begins_is_no_no_show(hand_rig, member):
    booking = book_in(member, hand_rig.rig, 600)
    holding.take(member, hand_rig.rig.pk, "mine")
    Rig.objects.update(console_until=timezone.now() + timedelta(hours=1))
    hand_rig.commands()
    assert Booking.objects.get().release_at is not None
    begin(booking)
    hand_rig.commands()
    assert Booking.objects.get().release_at is None


def test_only_whoever_booked_keeps_the_console_while_others_runs_wait(hand_rig, member, outsider):
    def must_let_go(held_s):
        return holding.must_let_go(member, Timetable(hand_rig.rig), held_s)

    assert not must_let_go(3600)
    hand_rig.work(hand_rig.submit(outsider))
    assert [must_let_go(held_s) for held_s in (299, 301)] == [False, True]
    guests.invite(member, book_in(member, hand_rig.rig, 0), outsider.email)
    assert not must_let_go(3600)


def test_the_holder_of_a_booking_gets_the_console_between_two_of_its_guests_runs(hand_rig, member, outsider):
    guests.invite(member, book_in(member, hand_rig.rig, 0), outsider.email)
    run, _ = (hand_rig.work(hand_rig.submit(outsider, feedback=1)) for _ in range(2))
    hand_rig.answer(*hand_rig.commands())
    holding.take(member, hand_rig.rig.pk, "mine")
    assert not hand_rig.dispatcher.admit_console("mine")
    assert hand_rig.finish(run).state == State.DONE
    Rig.objects.update(console_until=timezone.now() + timedelta(hours=1))
    assert hand_rig.commands() == []
    assert hand_rig.dispatcher.admit_console("mine")


@pytest.fixture
def real_rig(hand_rig):
    hand_rig.connect(simulated=False)
    Rig.objects.update(operators_only=False)
    hand_rig.rig.refresh_from_db()
    return hand_rig


@pytest.fixture
def student(db):
    student = User.objects.create_user("student@example.org", "student")
    Group.objects.create(name="Optics", kind=Group.Kind.CLASS).members.add(student)
    return student


def test_training_is_checked_when_a_run_is_made_and_again_when_it_starts(real_rig, member):
    with pytest.raises(Unavailable, match="laser training"):
        real_rig.submit(member)
    with pytest.raises(Unavailable, match="laser training"):
        holding.take(member, real_rig.rig.pk, "key")
    train(member)
    run = real_rig.work(real_rig.submit(member))
    train(member, days=-1)
    assert real_rig.commands() == []
    assert "laser training" in real_rig.work(run).error


def test_a_class_works_under_its_instructors_training_until_the_booking_ends(real_rig, student):
    instructor, group = User.objects.create_user("teacher@example.org", "instructor"), student.groups.get()
    group.members.add(instructor)
    train(instructor)
    booking = book_in(instructor, real_rig.rig, 600, group=group, supervised=True)
    prepared = real_rig.submit(student, booking=booking)
    with pytest.raises(Unavailable, match="laser training"):
        real_rig.submit(student)
    begin(booking)
    assert real_rig.finish(prepared).state == State.DONE
    last = real_rig.work(real_rig.submit(student))
    real_rig.commands()
    run_out(booking, less_s=1)
    assert real_rig.commands() == [Stop()]
    assert "laser training" in real_rig.work(last).error


def test_nothing_that_others_do_blocks_the_practice_rig(practice_hand_rig, student, member, operator):
    rig, now = practice_hand_rig.rig, timezone.now()
    assert [rig in visible_rigs(user) for user in (student, member)] == [True, False]
    for blocking in (
        lambda: book_in(operator, rig, 0),
        lambda: maintenance.block(operator, rig, now, now + timedelta(hours=1)),
        lambda: ending.raise_stop(student, rig),
    ):
        with pytest.raises((PermissionDenied, InputError)):
            blocking()
    run = practice_hand_rig.finish(practice_hand_rig.submit(student))
    assert (run.state, run.calibrations.count()) == (State.DONE, 6)


class Story:
    """Random people do random things, while this follows whom the rig is obeying by its commands alone."""

    def __init__(self, hand, people, seed):
        self.hand, self.rig, self.people, self.random = hand, hand.rig, people, random.Random(seed)
        self.command = self.runner = self.steerer = None
        self.moves_in_bookings = self.refused_turns = 0

    def any_of(self, rows):
        return self.random.choice(list(rows) or [None])

    def book(self, user):
        last = ahead(self.rig).last()
        after_s = (last.end - timezone.now()).total_seconds() if last else 0
        book_in(user, self.rig, self.random.choice([0, 5, 300, after_s]), self.random.choice([60, 900]))

    def change(self, user):
        if booking := self.any_of(ahead(self.rig)):
            self.random.choice(
                [
                    lambda: changing.cancel(booking.holder, booking),
                    lambda: guests.invite(booking.holder, booking, user.email),
                    lambda: guests.uninvite(booking.holder, booking, user),
                    lambda: guests.hand_over(booking.holder, booking, user.email),
                ]
            )()

    def run(self, user):
        booking = self.random.choice([None, ahead(self.rig).filter(holder=user).first()])
        self.hand.submit(user, booking=booking, feedback=self.random.choice([0, 2]), averages=1)
        tasks.solve()

    def cancel_run(self, user):
        if run := self.any_of(user.runs.exclude(state__in=FINAL).order_by("pk")):
            states.cancel(run)

    def work(self, user):
        tasks.solve()
        recovery.tick()
        if self.command:
            self.hand.answer(self.command)
            self.command = self.runner = None

    def console(self, user):
        if self.steerer:
            holding.release(self.rig.pk, self.steerer.email)
            return
        holding.take(user, self.rig.pk, user.email)
        if self.hand.dispatcher.admit_console(user.email):
            self.steerer = user

    def time(self, user):
        """Up to the last review before a booking begins or ends, and then past that with no review."""
        if booking := ahead(self.rig).first():
            edge = "end" if booking.begun else "start"
            skip_to(getattr(booking, edge), less_s=1)
            self.review()
            booking.refresh_from_db()
            skip_to(getattr(booking, edge))
            self.check()

    def review(self):
        for command in self.hand.commands():
            if isinstance(command, CaptureList):
                assert self.runner is None
                self.command, self.runner = command, self.hand.dispatcher.visit.run.owner
            else:
                self.command = self.runner = self.steerer = None

    def check(self):
        now, movers = timezone.now(), [user for user in (self.runner, self.steerer) if user]
        assert len(movers) <= 1
        assert ahead(self.rig).filter(start__lte=now).count() <= 1
        if booking := current(self.rig):
            assert all(booking.admits(user) for user in movers)
            self.moves_in_bookings += len(movers)
            self.refused_turns += not movers and Run.objects.filter(state=State.WAITING).exists()

    def step(self):
        weights = {self.book: 3, self.change: 2, self.run: 3, self.cancel_run: 1}
        weights |= {self.work: 4, self.console: 2, self.time: 3}
        (action,) = self.random.choices(list(weights), list(weights.values()))
        with suppress(InputError, PermissionDenied):
            action(self.random.choice(self.people))
        self.review()
        self.check()


@pytest.mark.parametrize("seed", range(2))
def test_no_two_people_ever_hold_a_rig_and_nobody_moves_it_in_anothers_booking(hand_rig, seed):
    story = Story(hand_rig, [User.objects.create_user(f"{name}@example.org") for name in "abc"], seed)
    for _ in range(120):
        story.step()
    assert story.moves_in_bookings > 3
    assert story.refused_turns > 3
    assert Round.objects.exclude(ended_at=None).count() > 3
