"""What every change to a booking goes through: the rig's lock, its deadlines, the audit log and notices."""

from collections.abc import Iterable
from datetime import timedelta

from django.utils import timezone

from labsite.accounts.audit import record
from labsite.accounts.models import User
from labsite.accounts.telling import tell
from labsite.bookings.models import Booking, Rules, State
from labsite.bookings.times import Span
from labsite.rigs.events import nudge
from labsite.rigs.models import Rig

REMINDER = timedelta(minutes=30)


def lock(rig_id: int) -> Rig:
    """Changes to one rig's bookings take turns, in every process, and so does the start of a run."""
    return Rig.objects.select_for_update(no_key=True).get(pk=rig_id)


def lock_booking(booking: Booking) -> None:
    lock(booking.rig_id)
    booking.refresh_from_db()


def span_of(booking: Booking) -> Span:
    return Span(booking.start, booking.end)


def when(booking: Booking) -> str:
    return span_of(booking).words(Rules.of(booking.rig).zone)


def set_deadlines(booking: Booking) -> None:
    """The grace time runs from the start, or from now if the booking was confirmed or handed over late."""
    now, grace_min = timezone.now(), Rules.of(booking.rig).grace_min
    booking.remind_at = booking.release_at = None
    if booking.state == State.CONFIRMED and not booking.maintenance:
        if now < booking.start - REMINDER:
            booking.remind_at = booking.start - REMINDER
        if grace_min is not None and not booking.arrived_at:
            booking.release_at = max(booking.start, now) + timedelta(minutes=grace_min)


def enter(user: User | None, action: str, booking: Booking, remark: str = "") -> None:
    if booking.state != State.OFFERED:
        set_deadlines(booking)
    booking.revision += 1
    booking.changed_at = timezone.now()
    booking.save()
    record(user, action, booking, f"{booking.rig}, {when(booking)}. {remark}".strip())
    nudge(booking.rig_id)


def people_of(booking: Booking) -> set[User]:
    return {booking.holder, *booking.guests.all(), *(booking.group.members.all() if booking.group else ())}


def announce(
    user: User | None, people: Iterable[User], subject: str, booking: Booking, remark: str = ""
) -> None:
    """Tell everyone but the person who did it."""
    body = f"{when(booking)}. {remark}".strip()
    others, still_in = set(people) - {user}, people_of(booking)
    tell([person for person in others if person in still_in], subject, body, booking.get_absolute_url())
    # Its page is closed to those who have just lost their part in it.
    tell([person for person in others if person not in still_in], subject, body, "/bookings")
