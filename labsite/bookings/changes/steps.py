"""Keeping what a change did to a booking and its series, so that it can be undone."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from pydantic import BaseModel, TypeAdapter

from labsite.accounts.models import User
from labsite.bookings.changes.ledger import lock_booking
from labsite.bookings.models import Amendment, Booking, State, Step
from labsite.bookings.times import Span

KEPT = timedelta(minutes=15)


class Snapshot(BaseModel):
    span: Span
    state: State
    title: str
    series: UUID | None
    holder: int
    asked: Span | None

    @classmethod
    def of(cls, booking: Booking) -> "Snapshot":
        amendment = Amendment.of(booking)
        return cls(
            span=booking.span,
            state=State(booking.state),
            title=booking.title,
            series=booking.series,
            holder=booking.holder_id,
            asked=Span(amendment.start, amendment.end) if amendment and not amendment.heir_id else None,
        )


# By the id of each booking that changed: how it was, or None if it is new, and how it became.
Changes = TypeAdapter(dict[int, tuple[Snapshot | None, Snapshot]])


def snapshots(booking: Booking) -> dict[int, Snapshot]:
    """Of the booking and its series, without what is over."""
    related = (Q(pk=booking.pk) | Q(series=booking.series)) if booking.series else Q(pk=booking.pk)
    rows = Booking.objects.unfinished().filter(related).select_related("amendment")
    return {one.pk: Snapshot.of(one) for one in rows}


@contextmanager
def remembered(user: User, booking: Booking, action: Step.Action) -> Iterator[None]:
    """A transaction, with the rig locked, whose changes the person can undo."""
    with transaction.atomic():
        lock_booking(booking)
        before = snapshots(booking)
        yield
        remember(user, booking, action, before)


def remember(user: User, booking: Booking, action: Step.Action, before: dict[int, Snapshot]) -> None:
    after = snapshots(booking)
    changes = {pk: (before.get(pk), now) for pk, now in after.items() if before.get(pk) != now}
    # Neither a booking that was ended nor an offer that was passed on can come back.
    final = before.keys() - after.keys() or any(was.state == State.OFFERED for was in before.values())
    # After a save that changed nothing, Undo would take back the step before it, such as the booking itself.
    if final or not changes:
        forget(booking)
    else:
        stored = Changes.dump_python(changes, mode="json")
        step = {"user": user, "action": action, "changes": stored, "made_at": timezone.now()}
        Step.objects.update_or_create(step, booking_id=booking.pk)


def forget(booking: Booking) -> None:
    Step.objects.filter(booking=booking).delete()


def last_step(user: User, booking: Booking) -> Step | None:
    return Step.objects.filter(booking=booking, user=user, made_at__gt=timezone.now() - KEPT).first()
