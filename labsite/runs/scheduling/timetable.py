"""What a rig's bookings allow whom, and when. The queue, its forecast and the console all ask here."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from labsite.accounts.clock import soon_words
from labsite.accounts.directory.qualifications import missing_qualification
from labsite.accounts.models import Role, User
from labsite.bookings.holding import ahead
from labsite.bookings.models import Booking
from labsite.bookings.models import State as BookingState
from labsite.rigs.models import Rig
from labsite.runs.models import Run
from labsite.runs.scheduling.durations import room_needed

# A rig is reviewed once a second, so others are stopped this long before a booking begins.
HANDOVER = timedelta(seconds=1.5)
BOOKINGS_AHEAD = 50


@dataclass(frozen=True)
class Wait:
    """The reason names no time of day, since readers on different clocks share it."""

    reason: str
    until: datetime | None


def admitted_to(bookings: list[Booking]) -> dict[int, set[int]]:
    """The ids of the people whom each booking admits: `Booking.admits` for many, in at most two queries."""
    people: dict[int, set[int]] = defaultdict(set)
    rows = Booking.objects.filter(pk__in=[booking.pk for booking in bookings if not booking.maintenance])
    for pk, *ids in rows.values_list("pk", "holder", "guests", "group__members"):
        people[pk].update(filter(None, ids))
    if blocks := [booking.pk for booking in bookings if booking.maintenance]:
        operators = set(User.objects.filter(role=Role.OPERATOR).values_list("pk", flat=True))
        people.update(dict.fromkeys(blocks, operators))
    return people


def held_back(bookings: list[Booking], people: dict[int, set[int]], due: datetime) -> Q:
    """Runs that are prepared for after `due`, or shut out by one of the bookings that is under way."""
    blocked, now = Q(prepared_for__start__gt=due), timezone.now()
    for booking in bookings:
        if booking.start <= now:
            blocked |= Q(rig=booking.rig_id) & ~Q(owner__in=people[booking.pk])
    return blocked


def taken(booking: Booking) -> str:
    return "closed for maintenance" if booking.maintenance else "booked by someone else"


class Timetable:
    """The bookings ahead of one rig, read once."""

    def __init__(self, rig: Rig) -> None:
        self.rig, self.now = rig, timezone.now()
        self.bookings = list(ahead(rig).select_related("holder")[:BOOKINGS_AHEAD])
        self.people = admitted_to(self.bookings) if self.bookings else {}

    def own(self, user_id: int, at: datetime) -> Booking | None:
        """The booking in which the person would be working at that time."""
        for booking in self.bookings:
            if booking.start <= at < booking.end and user_id in self.people[booking.pk]:
                return booking
        return None

    def closed_to(self, user_id: int, start: datetime, end: datetime) -> Booking | None:
        for booking in self.bookings:
            if booking.start < end and start < booking.end and user_id not in self.people[booking.pk]:
                return booking
        return None

    def missing_training(self, user: User, at: datetime) -> str | None:
        if self.rig.simulated:
            return None
        own = self.own(user.pk, at)
        return missing_qualification(own.answers_for(user) if own else user, at)

    def bar(self, user: User, stored: bool = False) -> str | None:
        """Why the person may move nothing now. Words that are `stored` name no time, as clocks differ."""
        soon = self.now + HANDOVER
        if booking := self.closed_to(user.pk, self.now, soon):
            until = "" if stored else f" until {soon_words(booking.end)}"
            return f"{self.rig} is {taken(booking)}{until}."
        return self.missing_training(user, self.now) or self.missing_training(user, soon)

    def wait_of(self, run: Run, at: datetime) -> Wait | None:
        """What would keep the run from starting at that time. One that has begun waits for no booking."""
        if run.started_at:
            return None
        if prepared := run.prepared_for:
            if prepared.state != BookingState.CONFIRMED:
                return Wait("Its booking has not been approved yet.", None)
            if at < prepared.end and self.closed_to(run.owner_id, prepared.start, prepared.end):
                reason = "Its owner is no longer in its booking, so it waits until the booking ends."
                return Wait(reason, prepared.end)
            if at < prepared.start:
                return Wait("It starts with its booking.", prepared.start)
        booking = self.closed_to(run.owner_id, at, at + room_needed(run, self.rig))
        if booking is None:
            return None
        if booking.start <= at:
            return Wait(f"{self.rig} is {taken(booking)}.", booking.end)
        reason = f"It might not end before {self.rig} is {taken(booking)}, so it waits until after that."
        return Wait(reason, booking.end)
