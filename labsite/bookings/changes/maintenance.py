"""Maintenance blocks. They take their time from bookings, whose people are told."""

from copy import copy
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from hologen.errors import InputError
from labsite.accounts.access import require_operator
from labsite.accounts.mentions import Text
from labsite.accounts.models import User
from labsite.bookings.changes import amending, steps
from labsite.bookings.changes.ledger import announce, lock, named, save
from labsite.bookings.changes.making import checked_title, from_now
from labsite.bookings.changes.wait_list import offer
from labsite.bookings.models import Amendment, Booking, State, Step
from labsite.bookings.rules.checks import Refusal, require_length
from labsite.bookings.times import Span
from labsite.core.confirmations import Confirm, unasked
from labsite.rigs.access import require_in_service
from labsite.rigs.models import Rig


@transaction.atomic
def block(
    user: User, rig: Rig, start: datetime, end: datetime, title: str = "", confirm: Confirm = unasked
) -> Booking:
    require_operator(user, "block a rig for maintenance")
    if rig.practice:
        raise InputError(f"{rig} must stay free for homework, so it cannot be blocked.")
    rig, span = lock(rig.pk), from_now(Span.asked(start, end))
    require_in_service(rig)
    booking = Booking(
        rig=rig, holder=user, maintenance=True, title=checked_title(title), start=span.start, end=span.end
    )
    done, freed = make_way(user, booking, span)
    confirm(done)
    save(user, "made", [booking])
    if not done:
        steps.remember(user, booking, Step.Action.BOOKED, before={})
    offer(rig, *freed)
    return booking


def make_way(user: User, maintenance: Booking, span: Span) -> tuple[list[str], list[Span]]:
    """Gives what it did, and the time that the requests in its way had kept from others."""
    require_length(span)
    rig, done, freed = maintenance.rig, [], []
    others = Booking.objects.standing().during(max(span.start, timezone.now()), span.end).filter(rig=rig)
    remark = "The maintenance is on ", span, f". {maintenance.title}".strip()
    asked = Amendment.objects.filter(booking__in=others) | Amendment.during(rig, span.start, span.end)
    for amendment in asked.order_by("pk"):
        done.append(f"Drops the change that awaits approval for {named(amendment.booking)}.")
        freed += amending.drop(user, [amendment.booking], "dropped")
    for booking in others.exclude(pk=maintenance.pk).select_related("rig__rules", "holder", "group"):
        if booking.maintenance:
            raise Refusal("clash", f"{rig} is blocked already, {booking.span}. Move that block instead.")
        done.append(f"{'Shortens' if booking.span.without([span]) else 'Cancels'} {named(booking)}.")
        cut(user, booking, span, remark)
    return done, freed


def cut(user: User, booking: Booking, span: Span, remark: Text) -> None:
    """A booking keeps what lies before the block and after it, as two bookings if need be."""
    pieces, guests = booking.span.without([span]), list(booking.guests.all())
    if not pieces:
        booking.state = State.CANCELLED
        save(user, "cancelled", [booking], remark)
        announce(user, f"Maintenance cancels your booking of {booking.rig}", [booking], remark)
    for index, piece in enumerate(pieces):
        part = copy(booking)
        if index:
            part.pk = None
        if piece.start != booking.start:
            part.arrived_at = None
        part.start, part.end = piece.start, piece.end
        save(user, "shortened", [part], remark)
        part.guests.set(guests)
        announce(user, f"Maintenance shortens your booking of {part.rig}", [part], remark)
