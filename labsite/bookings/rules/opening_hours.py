"""A rig's opening hours."""

import calendar
from datetime import datetime, time

from labsite.bookings.models import Rules
from labsite.bookings.times import DAY, Span, instant


def open_spans(rules: Rules, within: Span) -> list[Span]:
    """The open stretches that touch `within`. Days that follow each other without a break are one."""
    spans: list[Span] = []
    day = within.start.astimezone(rules.zone).date() - DAY
    while (start := instant(day, rules.opens, rules.zone)) < within.end:
        end = instant(day if rules.closes > rules.opens else day + DAY, rules.closes, rules.zone)
        if day.weekday() in rules.open_days and end > within.start:
            spans.append(Span(spans.pop().start if spans and spans[-1].end == start else start, end))
        day += DAY
    return spans


def is_open(rules: Rules, span: Span) -> bool:
    return any(hours.overlap(span) == span.length for hours in open_spans(rules, span))


def next_opening(rules: Rules, after: datetime) -> datetime | None:
    """None if the rig is open round the clock on its days."""
    if rules.opens == rules.closes:
        return None
    return next(span.start for span in open_spans(rules, Span(after, after + 8 * DAY)) if span.start >= after)


def always_open(rules: Rules) -> bool:
    return len(rules.open_days) == 7 and rules.opens == rules.closes


def opening_words(rules: Rules) -> str:
    if always_open(rules):
        return "every day, all day"
    days = ", ".join(calendar.day_abbr[day] for day in sorted(rules.open_days))
    hours = f"{rules.opens:%H:%M} to {rules.closes:%H:%M}"
    if rules.opens == rules.closes == time(0):
        hours = "all day"
    elif time(0) < rules.closes <= rules.opens:
        hours += " on the next day"
    return f"{'every day' if len(rules.open_days) == 7 else days}, {hours} (time zone {rules.zone})"
