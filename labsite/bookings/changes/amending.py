"""A change to a confirmed booking that needs approval. The booking stands as it was until it is approved."""

from collections.abc import Mapping, Sequence

from labsite.accounts.audit import record_each
from labsite.accounts.mentions import Part
from labsite.accounts.models import User
from labsite.accounts.notifications import tell_operators
from labsite.bookings.changes.ledger import announce, other_dates
from labsite.bookings.changes.making import state_for
from labsite.bookings.models import Amendment, Booking, State
from labsite.bookings.rules.checks import Refusal
from labsite.bookings.times import Span, present
from labsite.rigs.access import Unavailable


def needs_asking(user: User, booking: Booking) -> bool:
    """Whether new time or a new holder must wait. A booking that awaits approval itself simply changes."""
    if booking.state == State.OFFERED:
        raise Unavailable("Accept the offer before you change it.")
    if booking.state == State.PENDING or state_for(user, booking.rig) == State.CONFIRMED:
        return False
    if booking.under_way:
        reason = f"On {booking.rig}, that change needs approval, and the booking has already begun."
        raise Refusal("approval", f"{reason} Ask an operator to make the change.")
    return True


def ask(user: User, wanted: Mapping[Booking, Span], heir: User | None = None) -> list[Span]:
    """They take the place of any earlier requests. Gives the time that those kept from others."""
    if not wanted:
        return []
    bookings = list(wanted)
    first, freed = bookings[0], remove(bookings)
    Amendment.objects.bulk_create(
        Amendment(booking=booking, start=span.start, end=span.end, heir=heir)
        for booking, span in wanted.items()
    )

    def detail(booking: Booking) -> tuple[Part, ...]:
        change = ("A hand-over to ", heir) if heir else ("The new time would be ", wanted[booking])
        return *change, ". It is confirmed for ", booking.span, "."

    record_each(user, "asked to change", bookings, detail)
    subject = first.holder, f" asks to change a booking of {first.rig}"
    tell_operators(subject, (*detail(first), *other_dates(bookings)), first.get_absolute_url())
    return freed


def remove(bookings: Sequence[Booking]) -> list[Span]:
    """Forget any requests. Gives the time that they kept from others."""
    amendments = Amendment.objects.filter(booking__in=bookings)
    freed = [span for amendment in amendments.select_related("booking") for span in amendment.new_time]
    amendments.delete()
    return freed


def drop(user: User | None, bookings: Sequence[Booking], outcome: str) -> list[Span]:
    """End any requests unmet, and say so. `outcome` is a verb in the past, such as "declined"."""
    asked = set(Amendment.objects.filter(booking__in=bookings).values_list("pk", flat=True))
    if not (bookings := [booking for booking in bookings if booking.pk in asked]):
        return []
    record_each(user, f"{outcome} a change of", bookings)
    subject = f"The change to your booking of {bookings[0].rig} was {outcome}"
    holders = {booking: [booking.holder] for booking in bookings}
    announce(user, subject, bookings, "That is the time of the booking without the change.", holders)
    return remove(bookings)


def still_possible(amendment: Amendment) -> Span | None:
    """The time that approval would give now. Once a booking has begun, only its end can move."""
    booking, now = amendment.booking, present()
    if not booking.unfinished or amendment.end <= now:
        return None
    if not booking.begun:
        return Span(max(amendment.start, now), amendment.end)
    keeps_it_all = amendment.start <= booking.start and booking.end <= amendment.end
    return Span(booking.start, amendment.end) if keeps_it_all else None
