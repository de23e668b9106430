"""How much the lab was used, per rig, person or group."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date, time
from typing import Literal, Self
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db.models import BigIntegerField, Count, F, Q, QuerySet, Sum, Value
from django.db.models.functions import Coalesce, Greatest, Least
from pydantic import BaseModel, Field, model_validator

from labsite.accounts.access import require_operator
from labsite.accounts.clock import lab_today
from labsite.accounts.models import Group, User
from labsite.bookings.models import Booking, State
from labsite.bookings.times import DAY, Span, instant
from labsite.home.hours import Hours
from labsite.home.models import DeletedRound
from labsite.rigs.models import Rig
from labsite.runs.models import Round, Run

Kind = Literal["rig", "person", "group"]
# The id of a rig, a person or a group, and some of what they used.
Amounts = tuple[int, dict[str, float]]


class UsagePeriod(BaseModel):
    by: Kind = "rig"
    first: date = Field(default_factory=lambda: lab_today() - 27 * DAY, ge=date(2000, 1, 1))
    last: date = Field(default_factory=lab_today, lt=date(2200, 1, 1))

    @model_validator(mode="after")
    def in_order(self) -> Self:
        if self.last < self.first:
            raise ValueError("The last day is before the first")
        return self

    @property
    def span(self) -> Span:
        zone = ZoneInfo(settings.TIME_ZONE)
        return Span(instant(self.first, time(0), zone), instant(self.last + DAY, time(0), zone))


def usual_periods() -> dict[str, tuple[date, date]]:
    today = lab_today()
    month = today.replace(day=1)
    return {
        "Last four weeks": (UsagePeriod().first, today),
        "This month": (month, today),
        "Last month": ((month - DAY).replace(day=1), month - DAY),
        "This year": (month.replace(month=1), today),
    }


class Usage(BaseModel):
    id: int
    name: str
    bookings: int = 0
    booked_h: float = 0
    no_shows: int = 0
    maintenance_h: float = 0
    runs: int = 0
    capturing_h: float = 0
    simulated_h: float = Field(0, description="The part of `capturing_h` that was on a simulated rig")


def per(rows: QuerySet, by: Kind, paths: dict[Kind, str], span: Span) -> Iterator[QuerySet]:
    """The rows with `key`, which they count for, and with `since` and `until`, between which they do."""
    first, last = Value(span.start), Value(span.end)
    yield rows.annotate(key=F(paths[by]), since=first, until=last).filter(key__isnull=False)
    if by == "group":
        period = f"{paths['person']}__periods"
        members = rows.annotate(
            key=F(f"{period}__group"),
            named=Coalesce(paths["group"], 0, output_field=BigIntegerField()),
            since=Greatest(f"{period}__since", first),
            until=Least(Coalesce(f"{period}__until", last), last),
        )
        yield members.filter(Q(key__lt=F("named")) | Q(key__gt=F("named")), since__lt=F("until"))


def booked(by: Kind, span: Span) -> Iterator[Amounts]:
    bookings = Booking.objects.during(span.start, span.end).filter(
        state__in=(State.CONFIRMED, State.RELEASED)
    )
    inside = Hours(Least("end", "until"), Greatest("start", "since"))
    totals = {"count": Count("pk", distinct=True), "hours": Sum(inside)}
    for rows in per(bookings.order_by(), by, {"rig": "rig", "person": "holder", "group": "group"}, span):
        sums = rows.filter(start__lt=F("until"), end__gt=F("since")).values_list(
            "key", "state", "maintenance"
        )
        for key, state, maintenance, count, hours in sums.annotate(**totals):
            if maintenance:
                yield key, {"maintenance_h": hours}
            elif state == State.RELEASED:
                yield key, {"no_shows": count}
            else:
                yield key, {"bookings": count, "booked_h": hours}


def captured(by: Kind, span: Span, rounds: QuerySet, run: str) -> Iterator[Amounts]:
    """`run` leads from a round to the fields of its run."""
    rounds = rounds.filter(began_at__gte=span.start, began_at__lt=span.end)
    paths: dict[Kind, str] = {"rig": f"{run}rig", "person": f"{run}owner", "group": f"{run}group"}
    totals = {"count": Count("run", distinct=True), "hours": Sum(Hours("ended_at", "began_at"), default=0)}
    for rows in per(rounds.order_by(), by, paths, span):
        sums = rows.filter(began_at__gte=F("since"), began_at__lt=F("until"))
        for key, simulated, count, hours in sums.values_list("key", f"{run}simulated").annotate(**totals):
            yield key, {"runs": count, "capturing_h": hours, "simulated_h": hours * simulated}


def own_rounds() -> QuerySet[Round]:
    """Those that have had a rig of this lab."""
    return Round.objects.filter(run__imported=False, began_at__isnull=False)


def keep_hours(runs: list[Run], **_: object) -> None:
    """Of runs that are about to be deleted."""
    of_run = {name: F(f"run__{name}") for name in ("rig_id", "owner_id", "group_id", "simulated")}
    rounds = own_rounds().filter(run__in=runs).values("run", "began_at", "ended_at", **of_run)
    DeletedRound.objects.bulk_create(DeletedRound(**fields) for fields in rounds)


def usage(user: User, period: UsagePeriod) -> list[Usage]:
    """The busiest first.

    A group counts what was done for it. A research group also counts what people did while they were in it.
    """
    require_operator(user, "see the lab's use")
    totals: dict[int, Counter] = defaultdict(Counter)
    for key, amounts in (
        *booked(period.by, period.span),
        *captured(period.by, period.span, own_rounds(), "run__"),
        *captured(period.by, period.span, DeletedRound.objects.all(), ""),
    ):
        totals[key].update(amounts)
    named = {"rig": Rig.objects, "person": User.objects, "group": Group.objects}[period.by].in_bulk(totals)
    rows = (Usage(id=key, name=str(named[key]), **amounts) for key, amounts in totals.items())
    return sorted(rows, key=lambda row: (-row.booked_h, -row.capturing_h, row.id))
