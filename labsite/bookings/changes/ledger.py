"""What every change to a booking goes through: the rig's lock, its deadlines, the audit log and notices."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.utils import timezone

from labsite.accounts.audit import record_each
from labsite.accounts.mentions import Part, Text
from labsite.accounts.models import Group, User
from labsite.accounts.notifications import tell
from labsite.bookings.access import may_change
from labsite.bookings.models import Booking, Invitation, Rules, State
from labsite.core.database import locked_row
from labsite.rigs.access import Unavailable
from labsite.rigs.events import nudge
from labsite.rigs.models import Rig

REMINDER = timedelta(minutes=30)
SAVED = [field.name for field in Booking._meta.fields if not field.primary_key]

# What a notice or the audit log says after a booking's time: the same for all, or something for each.
Remark = Text | Callable[[Booking], Text]


def lock(rig_id: int) -> Rig:
    """Changes to one rig's bookings take turns, in every process, and so does the start of a run."""
    return locked_row(Rig, rig_id)


def lock_booking(booking: Booking) -> None:
    lock(booking.rig_id)
    booking.refresh_from_db()


def lock_to_change(user: User, booking: Booking) -> None:
    """Lock the booking, and judge it as it is now."""
    lock_booking(booking)
    if not may_change(user, booking):
        raise PermissionDenied("Only the holder of a booking or an operator may change it.")
    require_unfinished(booking)


def require_unfinished(booking: Booking) -> None:
    if not booking.unfinished:
        raise Unavailable("This booking is over or was cancelled, so it cannot be changed.")


def named(booking: Booking) -> str:
    """For a list of consequences."""
    kind = "maintenance" if booking.maintenance else f"booking by {booking.holder}"
    return f"the {kind} on {booking.rig}, {booking.span}"


def set_deadlines(booking: Booking) -> None:
    """The grace time runs from the start, or from now if the booking was confirmed or handed over late."""
    now, grace_min = timezone.now(), Rules.of(booking.rig).grace_min
    booking.remind_at = booking.release_at = None
    if booking.state == State.CONFIRMED and not booking.maintenance:
        if now < booking.start - REMINDER:
            booking.remind_at = booking.start - REMINDER
        if grace_min is not None and not booking.arrived_at:
            booking.release_at = max(booking.start, now) + timedelta(minutes=grace_min)


def described(booking: Booking, remark: Remark) -> tuple[Part, ...]:
    """Its time, and then the remark."""
    text = remark(booking) if callable(remark) else remark
    return booking.span, ". " if text else ".", *(text if isinstance(text, tuple) else (text,))


def save(user: User | None, action: str, bookings: Sequence[Booking], remark: Remark = "") -> None:
    """Save new or changed bookings of one rig."""
    if not bookings:
        return
    for booking in bookings:
        if booking.state != State.OFFERED:
            set_deadlines(booking)
        booking.revision += 1
        booking.changed_at = timezone.now()
    Booking.objects.bulk_create(bookings, update_conflicts=True, unique_fields=["id"], update_fields=SAVED)
    record_each(user, action, bookings, lambda booking: (f"{booking.rig}, ", *described(booking, remark)))
    nudge(bookings[0].rig_id)


def people_of(bookings: Sequence[Booking]) -> dict[Booking, set[User]]:
    """The holder, the guests and the group's members of each."""
    guests, members = defaultdict(set), defaultdict[int | None, set[User]](set)
    for guest in Invitation.objects.filter(booking__in=bookings).select_related("user"):
        guests[guest.booking_id].add(guest.user)
    groups = {booking.group_id for booking in bookings} - {None}
    for member in Group.members.through.objects.filter(group__in=groups).select_related("user"):
        members[member.group_id].add(member.user)
    return {one: {one.holder, *guests[one.pk], *members[one.group_id]} for one in bookings}


def other_dates(bookings: Sequence[Booking]) -> tuple[Part, ...]:
    """What a notice about the first of them adds about the rest."""
    if len(bookings) < 2:
        return ()
    return f" This applies to {len(bookings)} dates of the series. The last is ", bookings[-1].span, "."


def announce(
    user: User | None,
    subject: Text,
    bookings: Sequence[Booking],
    remark: Remark = "",
    audience: Mapping[Booking, Iterable[User]] | None = None,
) -> None:
    """Everyone but the person who did it gets one notice, about those that they have a part in."""
    people, concerns, alike = people_of(bookings), defaultdict(list), defaultdict(list)
    for booking in bookings:
        for person in set((audience or people)[booking]) - {user}:
            concerns[person].append(booking)
    for person, theirs in concerns.items():
        # Its page is closed to those who have just lost their part in it.
        url = theirs[0].get_absolute_url() if person in people[theirs[0]] else "/bookings"
        alike[tuple(theirs), url].append(person)
    for (dates, url), readers in alike.items():
        tell(readers, subject, (*described(dates[0], remark), *other_dates(dates)), url)


def save_and_announce(
    user: User | None, action: str, bookings: Sequence[Booking], remark: Remark = ""
) -> None:
    if bookings:
        save(user, action, bookings, remark)
        announce(user, f"Your booking of {bookings[0].rig} was {action}", bookings, remark)
