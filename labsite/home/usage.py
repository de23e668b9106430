"""How much the lab was used, per rig, person or group."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date, time
from typing import Literal, Self
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db.models import Count, Sum, Value
from django.db.models.functions import Greatest, Least
from django.utils import timezone
from pydantic import BaseModel, Field, model_validator

from labsite.accounts.access import require_operator
from labsite.accounts.models import Group, User
from labsite.bookings.models import Booking, State
from labsite.bookings.times import DAY, Span, instant
from labsite.home.hours import Hours
from labsite.rigs.models import Rig
from labsite.runs.models import Round

Kind = Literal["rig", "person", "group"]
# The ids of a rig, a person and perhaps a group, and what they used together.
Share = tuple[int, int, int | None, dict[str, float]]


class Period(BaseModel):
    by: Kind = "rig"
    first: date = Field(default_factory=lambda: timezone.localdate() - 27 * DAY, ge=date(2000, 1, 1))
    last: date = Field(default_factory=timezone.localdate, lt=date(2200, 1, 1))

    @model_validator(mode="after")
    def in_order(self) -> Self:
        if self.last < self.first:
            raise ValueError("The last day is before the first")
        return self

    @property
    def span(self) -> Span:
        zone = ZoneInfo(settings.TIME_ZONE)
        return Span(instant(self.first, time(0), zone), instant(self.last + DAY, time(0), zone))


class Use(BaseModel):
    id: int
    name: str
    bookings: int = 0
    booked_h: float = 0
    no_shows: int = 0
    maintenance_h: float = 0
    runs: int = 0
    capturing_h: float = 0
    simulated_h: float = Field(0, description="The part of `capturing_h` that was on a simulated rig")


def booked(span: Span) -> Iterator[Share]:
    bookings = Booking.objects.during(span.start, span.end).filter(
        state__in=(State.CONFIRMED, State.RELEASED)
    )
    inside = Hours(Least("end", Value(span.end)), Greatest("start", Value(span.start)))
    sums = bookings.order_by().values_list("rig", "holder", "group", "state", "maintenance")
    for rig, holder, group, state, maintenance, count, hours in sums.annotate(Count("pk"), hours=Sum(inside)):
        if maintenance:
            yield rig, holder, group, {"maintenance_h": hours}
        elif state == State.RELEASED:
            yield rig, holder, group, {"no_shows": count}
        else:
            yield rig, holder, group, {"bookings": count, "booked_h": hours}


def captured(span: Span) -> Iterator[Share]:
    rounds = Round.objects.filter(began_at__gte=span.start, began_at__lt=span.end, run__imported=False)
    sums = rounds.order_by().values_list("run__rig", "run__owner", "run__group", "run__simulated")
    totals = {"count": Count("run", distinct=True), "hours": Sum(Hours("ended_at", "began_at"), default=0)}
    for rig, owner, group, simulated, count, hours in sums.annotate(**totals):
        yield rig, owner, group, {"runs": count, "capturing_h": hours, "simulated_h": hours * simulated}


def usage(user: User, period: Period) -> list[Use]:
    """The busiest first. A group counts what was done for it; a research group, all its members' use."""
    require_operator(user, "see the lab's use")
    groups_of = defaultdict(set)
    memberships = Group.members.through.objects.filter(group__kind=Group.Kind.RESEARCH)
    for member, theirs in memberships.values_list("user", "group"):
        groups_of[member].add(theirs)
    totals: dict[int, Counter] = defaultdict(Counter)
    for rig, person, group, amounts in (*booked(period.span), *captured(period.span)):
        keys = {"rig": {rig}, "person": {person}, "group": groups_of[person] | ({group} if group else set())}
        for key in keys[period.by]:
            totals[key].update(amounts)
    named = {"rig": Rig.objects, "person": User.objects, "group": Group.objects}[period.by].in_bulk(totals)
    rows = (Use(id=key, name=str(named[key]), **amounts) for key, amounts in totals.items())
    return sorted(rows, key=lambda row: (-row.booked_h, -row.capturing_h, row.id))
