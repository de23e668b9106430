"""Renaming, ending, accepting and checking in to a booking."""

from collections.abc import Sequence
from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from labsite.accounts.models import User
from labsite.bookings import holding
from labsite.bookings.access import require_may_book
from labsite.bookings.changes import amending
from labsite.bookings.changes.ledger import lock_booking, lock_to_change, named, save, save_and_announce
from labsite.bookings.changes.making import ask_for_approval, checked_title, state_for
from labsite.bookings.changes.series import Dates, chosen
from labsite.bookings.changes.wait_list import offer
from labsite.bookings.models import Amendment, Booking, State
from labsite.bookings.times import Span, present
from labsite.rigs.access import Unavailable

EARLY = timedelta(minutes=30)


@transaction.atomic
def withdraw_change(user: User, booking: Booking, dates: Dates = "one") -> None:
    lock_to_change(user, booking)
    offer(booking.rig, *amending.drop(user, chosen(booking, dates), "dropped"))


@transaction.atomic
def retitle(user: User, booking: Booking, title: str, dates: Dates = "one") -> None:
    lock_to_change(user, booking)
    title = checked_title(title)
    renamed = [one for one in chosen(booking, dates) if one.title != title]
    for one in renamed:
        one.title = title
    save(user, "renamed", renamed)


def give_up(user: User | None, bookings: Sequence[Booking], state: State, remark: str = "") -> None:
    """They are in order. One that is under way ends now and keeps its past time, unless nobody came."""
    first, now, dropped = bookings[0], present(), list(bookings)
    freed = [one.span for one in bookings] + amending.remove(bookings)
    if first.under_way and state == State.CANCELLED and first.start < now:
        first.end = now
        save_and_announce(user, "ended", [dropped.pop(0)], remark)
    for one in dropped:
        one.state = state
    save_and_announce(user, state.value, dropped, remark)
    offer(first.rig, *freed)


@transaction.atomic
def cancel(user: User, booking: Booking, dates: Dates = "one") -> list[str]:
    lock_to_change(user, booking)
    return cancel_locked(user, chosen(booking, dates))


def cancel_locked(user: User, bookings: Sequence[Booking]) -> list[str]:
    """Gives what it did, if an undo would not bring all of that back."""
    lasting = lasting_losses(user, bookings)
    # They come first, since only the beginning of a long list is shown.
    done = [*lasting, *map(loss_of, bookings)] if lasting else []
    give_up(user, bookings, State.CANCELLED)
    return done


def loss_of(booking: Booking) -> str:
    verb = "Ends" if booking.under_way else "Passes on" if booking.state == State.OFFERED else "Cancels"
    return f"{verb} {named(booking)}."


def lasting_losses(user: User, bookings: Sequence[Booking]) -> list[str]:
    first, spans = bookings[0], [booking.span for booking in bookings]
    wishes = first.rig.wishes.filter(start__lt=spans[-1].end, end__gt=first.start).exclude(user=first.holder)
    # Runs belong to a later app, so they are asked for through their relation to a booking.
    prepared = Booking.objects.filter(
        pk__in=[booking.pk for booking in bookings],
        prepared_runs__isnull=False,
        prepared_runs__started_at=None,
        prepared_runs__finished_at=None,
    )
    confirmed = any(booking.state == State.CONFIRMED for booking in bookings)
    approved = confirmed and state_for(user, first.rig) == State.PENDING
    losses = {
        "This cannot be undone.": first.under_way or first.state == State.OFFERED,
        "The time is offered to the wait list at once.": any(
            Span(wish.start, wish.end).within(spans) for wish in wishes
        ),
        "The runs that are prepared for this time are cancelled.": prepared.exists(),
        "The change that awaits approval is dropped.": any(map(Amendment.of, bookings)),
        "If you want the time back, an operator must approve it again.": approved,
    }
    return [words for words, applies in losses.items() if applies]


@transaction.atomic
def accept(user: User, booking: Booking) -> None:
    lock_to_change(user, booking)
    if booking.state != State.OFFERED:
        raise Unavailable("This booking is not an offer from the wait list, so there is nothing to accept.")
    require_may_book(booking.holder, booking.rig, booking.span)
    booking.start, booking.state = max(booking.start, present()), state_for(user, booking.rig)
    if booking.under_way:
        booking.arrived_at = booking.start
    save(user, "accepted", [booking])
    ask_for_approval([booking])


def awaits_arrival(booking: Booking) -> bool:
    due = booking.state == State.CONFIRMED and booking.start - EARLY <= timezone.now() < booking.end
    return due and booking.release_at is not None


@transaction.atomic
def check_in(user: User, booking: Booking) -> None:
    lock_booking(booking)
    if not booking.admits(user):
        raise PermissionDenied("Only the holder, the guests and the group of a booking can check in.")
    if not (awaits_arrival(booking) or booking.under_way or booking.arrived_at):
        raise Unavailable("You can check in to a confirmed booking from half an hour before its start.")
    holding.arrive(booking)
    booking.refresh_from_db()
