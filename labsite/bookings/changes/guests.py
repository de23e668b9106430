"""Inviting others into a booking, and handing it over."""

from collections import Counter
from collections.abc import Sequence
from copy import copy
from datetime import datetime

from django.core.exceptions import PermissionDenied
from django.db import transaction

from hologen.errors import FieldError, InputError
from labsite.accounts.access import person_with_address
from labsite.accounts.models import User
from labsite.bookings.access import known_people, require_may_book
from labsite.bookings.changes import amending
from labsite.bookings.changes.ledger import (
    announce,
    lock_booking,
    lock_to_change,
    people_of,
    require_unfinished,
    save,
)
from labsite.bookings.changes.making import ask_for_approval
from labsite.bookings.changes.series import Dates, chosen
from labsite.bookings.changes.wait_list import offer
from labsite.bookings.models import Booking, Invitation
from labsite.bookings.rules.checks import Availability
from labsite.bookings.times import Span, present

MOST_GUESTS = 100


def lock_with_addressee(user: User, booking: Booking, email: str) -> User:
    lock_to_change(user, booking)
    if booking.maintenance:
        raise InputError(
            "Maintenance has no guests and cannot be handed over. Every operator may work in it."
        )
    other = person_with_address(email) if "@" in email else person_named(user, email)
    if other == booking.holder:
        raise InputError(f"{other} holds this booking already.")
    return other


def person_named(user: User, name: str) -> User:
    found = known_people(user).filter(name__iexact=name.strip()).exclude(name="")[:2]
    if len(found) != 1:
        raise FieldError("email", "must be an email address, or the full name of one of the suggested people")
    return found[0]


def attended(bookings: Sequence[Booking], guest: User) -> set[int]:
    return set(Invitation.objects.filter(booking__in=bookings, user=guest).values_list("booking", flat=True))


@transaction.atomic
def invite(user: User, booking: Booking, email: str, dates: Dates = "one") -> None:
    guest, bookings = lock_with_addressee(user, booking, email), chosen(booking, dates)
    known = attended(bookings, guest)
    bookings = [one for one in bookings if one.pk not in known]
    counts = Counter(Invitation.objects.filter(booking__in=bookings).values_list("booking", flat=True))
    if max(counts.values(), default=0) >= MOST_GUESTS:
        raise InputError(f"A booking may have at most {MOST_GUESTS} guests. Book for a group instead.")
    Invitation.objects.bulk_create(Invitation(booking=one, user=guest) for one in bookings)
    save(user, "invited a guest to", bookings, ("The guest is ", guest, "."))
    subject = f"You are invited to a booking of {booking.rig}"
    announce(user, subject, bookings, audience=dict.fromkeys(bookings, (guest,)))


@transaction.atomic
def uninvite(user: User, booking: Booking, guest: User, dates: Dates = "one") -> None:
    """A guest may also leave by themselves. Then the holder is told."""
    if user == guest:
        lock_booking(booking)
        require_unfinished(booking)
    else:
        lock_to_change(user, booking)
    bookings = chosen(booking, dates)
    known = attended(bookings, guest)
    bookings = [one for one in bookings if one.pk in known]
    Invitation.objects.filter(booking__in=bookings, user=guest).delete()
    save(user, "removed a guest from", bookings, ("The guest was ", guest, "."))
    if user == guest:
        subject = guest, f" has left your booking of {booking.rig}"
        announce(user, subject, bookings, audience=dict.fromkeys(bookings, (booking.holder,)))
    else:
        removal = f"You are no longer a guest in a booking of {booking.rig}"
        announce(user, removal, bookings, audience=dict.fromkeys(bookings, (guest,)))


@transaction.atomic
def hand_over(user: User, booking: Booking, email: str, dates: Dates = "one") -> None:
    heir = lock_with_addressee(user, booking, email)
    pass_on(user, chosen(booking, dates), heir)


def pass_on(user: User, bookings: Sequence[Booking], heir: User) -> None:
    """Guests stay, and so does the group if the new holder is in it or teaches it."""
    first, giver, now = bookings[0], bookings[0].holder, present()
    if first.supervised and not heir.may_teach:
        raise PermissionDenied("The booking of a class can only be handed to an instructor.")
    spans = {one: Span(now, one.end) if one.under_way else one.span for one in bookings}
    asked = {one: span for one, span in spans.items() if amending.needs_asking(user, one)}
    stays = first.group and (first.supervised or first.group.members.contains(heir))
    theirs = Booking(rig=first.rig, holder=heir, group=first.group if stays else None)
    require_could_book(user, theirs, spans)
    given = [one for one in bookings if one not in asked]
    freed = amending.ask(user, asked, heir) + amending.drop(user, given, "dropped")
    audience = {one: people | {heir} for one, people in people_of(given).items()}
    remark = f"It is no longer for {first.group}." if first.group and not stays else ""
    for one in given:
        if one.start < spans[one].start:
            leave_behind(user, one, spans[one].start)
        one.holder, one.group, one.start = heir, theirs.group, spans[one].start
        if not one.begun:
            one.arrived_at = None
    Invitation.objects.filter(booking__in=given, user=heir).delete()
    save(user, "handed over", given, ("From ", giver, " to ", heir, "."))
    announce(user, (f"A booking of {first.rig} was handed to ", heir), given, remark, audience)
    ask_for_approval(given)
    offer(first.rig, *freed)


def require_could_book(user: User, theirs: Booking, spans: dict[Booking, Span]) -> None:
    whole = Span.around(spans.values())
    require_may_book(theirs.holder, theirs.rig, whole)
    if not user.is_operator:
        availability = Availability(user, theirs, whole, ignored=spans)
        for span in spans.values():
            if refusal := availability.quota(span):
                raise refusal
            availability.add(span)


def leave_behind(user: User, booking: Booking, until: datetime) -> None:
    """The hours that have passed stay with those who had them, as a booking that is over."""
    past = copy(booking)
    past.pk, past.end, past.arrived_at = None, until, booking.arrived_at or until
    save(user, "ended", [past], f"The rest is {booking}.")
