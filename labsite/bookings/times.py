"""Spans of time. They are kept in UTC, since Python subtracts two times of one zone by the wall clock."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.utils import timezone

from hologen.errors import InputError
from labsite.accounts.clock import span_words

DAY, HOUR = timedelta(days=1), timedelta(hours=1)


def rounded(moment: datetime) -> datetime:
    """JSON and browsers keep milliseconds, and a time that they send back must be the same time."""
    return moment.astimezone(UTC).replace(microsecond=moment.microsecond // 1000 * 1000)


def present() -> datetime:
    return rounded(timezone.now())


def instant(day: date, clock: time, zone: ZoneInfo) -> datetime:
    return datetime.combine(day, clock, zone).astimezone(UTC)


@dataclass(frozen=True, order=True)
class Span:
    start: datetime
    end: datetime

    @classmethod
    def asked(cls, start: datetime, end: datetime) -> "Span":
        span = cls(rounded(start), rounded(end))
        if span.end <= span.start:
            raise InputError("The end must come after the start.")
        return span

    @classmethod
    def around(cls, spans: Collection["Span"]) -> "Span":
        return cls(min(span.start for span in spans), max(span.end for span in spans))

    def __str__(self) -> str:
        """On the reader's clock. A notice takes the span itself as a part."""
        return span_words(self)

    @property
    def length(self) -> timedelta:
        return self.end - self.start

    def overlap(self, other: "Span") -> timedelta:
        return max(min(self.end, other.end) - max(self.start, other.start), timedelta(0))

    def within(self, others: Iterable["Span"]) -> list["Span"]:
        """Its parts that lie in others, which are apart."""
        touched = filter(self.overlap, others)
        return [Span(max(self.start, other.start), min(self.end, other.end)) for other in touched]

    def without(self, others: Iterable["Span"]) -> list["Span"]:
        """What is left when others are taken out."""
        edges = [self.start]
        for other in sorted(filter(self.overlap, others)):
            edges += [other.start, max(other.end, edges[-1])]
        pieces = map(Span, edges[::2], [*edges[1::2], self.end])
        return [piece for piece in pieces if piece.start < piece.end]

    def weeks(self, zone: ZoneInfo) -> Iterator["Span"]:
        """Each week, from Monday to Monday, that the span touches."""
        first = self.start.astimezone(zone).date()
        monday = first - first.weekday() * DAY
        while (start := instant(monday, time(0), zone)) < self.end:
            monday += 7 * DAY
            yield Span(start, instant(monday, time(0), zone))


def length_words(length: timedelta) -> str:
    hours, minutes = divmod(round(length.total_seconds() / 60), 60)
    if not hours:
        return f"{minutes} min"
    return f"{hours} h {minutes} min" if minutes else f"{hours} h"
