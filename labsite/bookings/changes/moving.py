"""Giving one booking, or several dates of a series, another time."""

from collections.abc import Mapping
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from hologen.errors import InputError
from labsite.accounts.clock import day_words
from labsite.accounts.mentions import Text
from labsite.accounts.models import User
from labsite.bookings.access import require_may_book
from labsite.bookings.changes import amending
from labsite.bookings.changes.ledger import announce, lock_to_change, save
from labsite.bookings.changes.maintenance import make_way
from labsite.bookings.changes.making import ask_for_approval, from_now
from labsite.bookings.changes.series import Dates, chosen
from labsite.bookings.changes.wait_list import offer
from labsite.bookings.models import Booking
from labsite.bookings.rules.checks import Availability, Refusal, advised, require_length
from labsite.bookings.rules.recurrence import shifted
from labsite.bookings.times import Span


@transaction.atomic
def move(
    user: User,
    booking: Booking,
    start: datetime | None = None,
    end: datetime | None = None,
    dates: Dates = "one",
) -> list[str]:
    """Other dates move by as much on the person's clock. Gives what maintenance did to other bookings."""
    lock_to_change(user, booking)
    old, new = booking.span, Span.asked(start or booking.start, end or booking.end)
    zone = timezone.get_current_timezone()
    wanted = {
        one: new if one == booking else shifted(one.span, old, new, zone)
        for one in chosen(booking, dates)
        if one == booking or not one.under_way or new.start == old.start
    }
    return reschedule(user, wanted)


def reschedule(user: User, wanted: Mapping[Booking, Span]) -> list[str]:
    """The bookings are in order, have one holder and are locked. All of them move, or none."""
    if not (wanted := {booking: span for booking, span in wanted.items() if span != booking.span}):
        return []
    first = next(iter(wanted))
    if first.maintenance:
        spans = {first: possible(first, wanted[first])}
        done, freed = make_way(user, first, spans[first])
    else:
        spans, done, freed = allowed(user, wanted), [], []
    asked = {
        booking: span
        for booking, span in spans.items()
        if span.without([booking.span]) and amending.needs_asking(user, booking)
    }
    require_apart(spans, asked)
    before = {booking: booking.span for booking in spans if booking not in asked}
    moved = list(before)
    freed += amending.ask(user, asked) + amending.drop(user, moved, "dropped")
    for booking in moved:
        if spans[booking].start != booking.start:
            booking.arrived_at = None
        booking.start, booking.end = spans[booking].start, spans[booking].end

    def remark(booking: Booking) -> Text:
        return "It was ", before[booking], "."

    save(user, "moved", moved, remark)
    announce(user, f"Your booking of {first.rig} has moved", moved, remark)
    ask_for_approval(moved)
    offer(first.rig, *before.values(), *freed)
    return done


def possible(booking: Booking, span: Span) -> Span:
    """The part of a new time that has not passed."""
    if booking.under_way and span.start != booking.start:
        raise InputError("The booking has begun, so only its end can move.")
    if span.end <= timezone.now():
        raise InputError(f"{span} has passed. To end the booking now, cancel it.")
    require_length(span)
    return span if span.start == booking.start else from_now(span)


def allowed(user: User, wanted: Mapping[Booking, Span]) -> dict[Booking, Span]:
    """The new times, once the rig's rules have passed them all. A booking under way may always end sooner."""
    spans = {booking: possible(booking, span) for booking, span in wanted.items()}
    judged = {
        booking for booking, span in spans.items() if not (booking.under_way and span.end < booking.end)
    }
    first, whole = next(iter(spans)), Span.around(spans.values())
    if judged and not first.maintenance:
        require_may_book(first.holder, first.rig, whole)
    availability = Availability(user, first, whole, ignored=spans)
    for booking, span in spans.items():
        lost = span.start - wanted[booking].start
        if booking in judged and (refusal := availability.objection(span, lost)):
            if len(spans) == 1:
                raise advised(user, booking, Span(span.start, span.end + lost), refusal)
            raise Refusal(refusal.rule, f"No date was changed, because of {day_words(span.start)}. {refusal}")
        availability.add(span)
    return spans


def require_apart(spans: Mapping[Booking, Span], asked: Mapping[Booking, Span]) -> None:
    """A date whose change awaits approval keeps its old time, so no other date can have that."""
    for waiting in asked:
        if any(span.overlap(waiting.span) for booking, span in spans.items() if booking != waiting):
            reason = (
                f"One date would move onto another, {waiting.span}, which stays until the change is approved."
            )
            raise Refusal("clash", f"{reason} Cancel or add single dates instead, or ask an operator.")
