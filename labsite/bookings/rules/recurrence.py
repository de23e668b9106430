"""Repeating bookings keep their time on the wall clock, whatever daylight saving does."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time, tzinfo
from itertools import islice, pairwise
from typing import Literal
from zoneinfo import ZoneInfo

from dateutil import rrule
from pydantic import BaseModel, Field

from hologen.errors import InputError
from labsite.accounts.clock import day_words
from labsite.bookings.times import Span, instant

MOST_REPEATS = 100


class Repeat(BaseModel, frozen=True):
    every: Literal["day", "weekday", "week", "fortnight"]
    until: date = Field(description="The last day on which one may start")
    time_zone: ZoneInfo | None = Field(None, description="Whose clock it follows; the rig's by default")

    def spans(self, first: Span, rig_zone: ZoneInfo) -> list[Span]:
        zone = self.time_zone or rig_zone
        start, end = (moment.astimezone(zone).replace(tzinfo=None) for moment in (first.start, first.end))
        if self.until < start.date():
            raise InputError(f"The repeats would end on {day_words(self.until)}, before the first booking.")
        rule = rrule.rrule(
            rrule.DAILY,
            start,
            interval={"week": 7, "fortnight": 14}.get(self.every, 1),
            byweekday=range(5 if self.every == "weekday" else 7),
            until=datetime.combine(self.until, time.max),
        )
        spans = [first]
        for day in islice((moment for moment in rule if moment.date() > start.date()), MOST_REPEATS):
            begins = instant(day.date(), start.time(), zone)
            ends = instant(day.date() + (end.date() - start.date()), end.time(), zone)
            # A start in the hour that spring skips moves on by that hour, and may pass the end.
            spans.append(Span(begins, ends if ends > begins else begins + first.length))
        if len(spans) > MOST_REPEATS:
            raise InputError(f"A series has at most {MOST_REPEATS} bookings. Choose an earlier last day.")
        return spans


def shifted(span: Span, old: Span, new: Span, zone: tzinfo) -> Span:
    """Its start and end move as far on the wall clock as those of `old` did to become `new`."""

    def follow(moment: datetime, before: datetime, after: datetime) -> datetime:
        shift = after.astimezone(zone) - before.astimezone(zone)
        return (moment.astimezone(zone) + shift).astimezone(UTC) if shift else moment

    start, end = follow(span.start, old.start, new.start), follow(span.end, old.end, new.end)
    if end <= start:
        raise InputError(
            f"No date was changed, because the one on {day_words(span.start)} would have no time left."
        )
    return Span(start, end)


def rhythm(days: Sequence[date]) -> str:
    """How a series repeats, judged by its days. It is empty if single dates have moved to other days."""
    gaps = {(later - earlier).days for earlier, later in pairwise(days)} - {0}
    if gaps == {1, 3} and all(day.weekday() < 5 for day in days):
        return "Monday to Friday"
    return {1: "Daily", 7: "Weekly", 14: "Every two weeks"}.get(gaps.pop(), "") if len(gaps) == 1 else ""
