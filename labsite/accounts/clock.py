"""Each person has one clock, that of their browser, and every time is worded on it.

A page tells the lab its time zone in a cookie, which static/site/early.js sets. That zone is Django's current
one during the request, and is kept with the person for their mail. static/site/clock.js words times alike.
"""

from contextlib import suppress
from datetime import date, datetime, tzinfo
from typing import Protocol, runtime_checkable
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django.template import Library
from django.utils import timezone

COOKIE = "time_zone"
LONGEST_ZONE = 64

register = Library()


@runtime_checkable
class HasSpan(Protocol):
    @property
    def start(self) -> datetime: ...

    @property
    def end(self) -> datetime: ...


def zone_named(name: str) -> tzinfo | None:
    # A name with no file is tried as a package of tzdata, where a plain module gives a TypeError.
    with suppress(ZoneInfoNotFoundError, ValueError, OSError, TypeError):
        return ZoneInfo(name) if 0 < len(name) <= LONGEST_ZONE else None
    return None


def lab_today() -> date:
    """For what must be the same for everyone, whatever their clock."""
    return timezone.localdate(timezone=timezone.get_default_timezone())


@register.filter("day")
def day_words(moment: date | None) -> str:
    """As in "Tue 5 Jan 2027". A plain date is the same on every clock."""
    if not moment:
        return ""
    day = timezone.localdate(moment) if isinstance(moment, datetime) else moment
    return f"{day:%a} {day.day} {day:%b %Y}"


@register.filter("clock")
def time_words(moment: datetime | None) -> str:
    """As in "14:00"."""
    return f"{timezone.localtime(moment):%H:%M}" if moment else ""


@register.filter("when")
def when_words(moment: datetime | None) -> str:
    """As in "Tue 5 Jan 2027, 14:00"."""
    return f"{day_words(moment)}, {time_words(moment)}" if moment else ""


@register.filter("soon")
def soon_words(moment: datetime | None) -> str:
    """As in "14:00" for today, or else "14:00 on Tue 5 Jan 2027". It is for text that is not stored."""
    if not moment or timezone.localdate(moment) == timezone.localdate():
        return time_words(moment)
    return f"{time_words(moment)} on {day_words(moment)}"


@register.filter("span")
def span_words(span: HasSpan) -> str:
    """As in "Tue 5 Jan 2027, 14:00 to 15:30"."""
    same_day = timezone.localdate(span.start) == timezone.localdate(span.end)
    return f"{when_words(span.start)} to {(time_words if same_day else when_words)(span.end)}"


@register.simple_tag
def zone_name() -> str:
    """Of the clock that times are worded on, as in "Europe/Berlin"."""
    return timezone.get_current_timezone_name()
