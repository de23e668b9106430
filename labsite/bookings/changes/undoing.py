"""Undoing a person's last change to a booking. That is a change like any other, under the same rules."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from hologen.errors import InputError
from labsite.accounts.models import User
from labsite.bookings.access import may_change
from labsite.bookings.changes import amending, moving, steps
from labsite.bookings.changes.changing import cancel_locked
from labsite.bookings.changes.ledger import lock_booking, save, save_and_announce
from labsite.bookings.changes.making import ask_for_approval, require_room, state_for
from labsite.bookings.changes.steps import Snapshot
from labsite.bookings.changes.wait_list import offer
from labsite.bookings.models import STANDING, Booking, State, Step
from labsite.bookings.rules.checks import Refusal
from labsite.bookings.times import Span, length_words, present
from labsite.rigs.access import Unavailable, require_in_service


@transaction.atomic
def undo(user: User, booking: Booking) -> list[str]:
    """All of the change is undone, or none of it. Gives what is lost with the bookings that it cancels."""
    lock_booking(booking)
    if not may_change(user, booking):
        raise PermissionDenied("Only the holder of a booking or an operator may undo a change to it.")
    require_in_service(booking.rig)
    if not (step := steps.last_step(user, booking)):
        kept = length_words(steps.KEPT)
        raise Unavailable(f"There is nothing to undo. You can undo your last change to a booking for {kept}.")
    try:
        lost = revert(user, earlier_states(booking, step))
    except Refusal as refusal:
        taken = "The time has been booked, or offered to the wait list, in the meantime. "
        reason = f"Nothing was undone. {taken if refusal.rule == 'clash' else ''}{refusal}"
        raise Refusal(refusal.rule, reason, refusal.next_free) from refusal
    except (InputError, PermissionDenied) as error:
        raise Unavailable(f"Nothing was undone. {error}") from error
    steps.forget(booking)
    return lost


def earlier_states(booking: Booking, step: Step) -> dict[Booking, Snapshot | None]:
    changes = steps.Changes.validate_python(step.changes)
    bookings = booking.rig.bookings.filter(pk__in=changes).select_related("holder", "group", "amendment")
    for one in bookings:
        if Snapshot.of(one) != changes[one.pk][1]:
            raise Unavailable(f"The booking of {one.span} has been changed since.")
        if one.end <= timezone.now():
            raise Unavailable(f"The booking of {one.span} is over.")
    return {one: changes[one.pk][0] for one in bookings}


def revert(user: User, earlier: dict[Booking, Snapshot | None]) -> list[str]:
    made = [one for one, was in earlier.items() if was is None]
    cancelled = {one: was for one, was in earlier.items() if was and one.state not in STANDING}
    changed = {one: was for one, was in earlier.items() if was and one.state in STANDING}
    lost = cancel_locked(user, made) if made else []
    if cancelled:
        restore(user, cancelled)
    if changed:
        relabel(user, changed)
        move_back(user, changed)
    return lost


def restore(user: User, earlier: dict[Booking, Snapshot]) -> None:
    bookings, now = list(earlier), present()
    require_room(bookings[0], len(bookings))
    spans = moving.allowed(user, {one: Span(max(one.start, now), one.end) for one in bookings})
    for one, was in earlier.items():
        one.start = spans[one].start
        one.state = State.PENDING if was.state == State.PENDING else state_for(user, one.rig)
    save_and_announce(user, "restored", bookings)
    ask_for_approval(bookings)


def relabel(user: User, earlier: dict[Booking, Snapshot]) -> None:
    bookings = [one for one, was in earlier.items() if (one.title, one.series) != (was.title, was.series)]
    for one in bookings:
        one.title, one.series = earlier[one].title, earlier[one].series
    save(user, "undid a change of", bookings)


def move_back(user: User, earlier: dict[Booking, Snapshot]) -> None:
    """Where the change only asked for approval, the request before it comes back, or none."""
    asked = {one: was.asked for one, was in earlier.items() if one.span == was.span}
    asked = {one: span for one, span in asked.items() if Snapshot.of(one).asked != span}
    wanted = {one: asked.get(one) or was.span for one, was in earlier.items()}
    first = next(iter(earlier))
    if first.maintenance:
        # Moved by hand, it would take the time from whoever has booked it since.
        moving.allowed(user, wanted)
    freed = amending.drop(user, [one for one, span in asked.items() if span is None], "dropped")
    moving.reschedule(user, wanted)
    offer(first.rig, *freed)
