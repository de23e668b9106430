"""New bookings, and the repeats of one."""

import uuid
from collections.abc import Sequence
from copy import copy
from datetime import datetime, timedelta

from django.core.exceptions import PermissionDenied
from django.db import transaction

from hologen.errors import FieldError, InputError
from labsite.accounts.clock import day_words, when_words
from labsite.accounts.directory.groups import visible_groups
from labsite.accounts.models import Group, User
from labsite.accounts.notifications import tell_operators
from labsite.bookings.access import require_may_book
from labsite.bookings.changes.ledger import announce, lock, lock_to_change, other_dates, save
from labsite.bookings.changes.series import chosen
from labsite.bookings.models import Booking, Invitation, Rules, State
from labsite.bookings.rules.checks import Availability, Refusal, advised, require_allowed
from labsite.bookings.rules.recurrence import MOST_REPEATS, Repeat
from labsite.bookings.times import Span, present
from labsite.rigs.models import Rig

LONGEST_TITLE = 500
# More than the hours that the default rules leave open.
MOST_HELD = 1000
# A start this far back means "now": the calendar's present row began a while ago, and clocks differ.
LATE = timedelta(minutes=30)


def checked_title(title: str) -> str:
    if len(title) > LONGEST_TITLE or "\0" in title:
        raise FieldError("title", f"may have at most {LONGEST_TITLE} characters, and no NUL character")
    return title.replace("\r\n", "\n")


def from_now(span: Span) -> Span:
    now = present()
    if span.start < now - LATE or span.end <= now:
        raise InputError(f"{when_words(span.start)} has passed. A booking may start now or later.")
    return Span(max(span.start, now), span.end)


def state_for(user: User, rig: Rig) -> State:
    return State.PENDING if Rules.of(rig).needs_approval and not user.is_operator else State.CONFIRMED


def ask_for_approval(bookings: Sequence[Booking]) -> None:
    if pending := [booking for booking in bookings if booking.state == State.PENDING]:
        first, rest = pending[0], other_dates(pending)
        body = (first.span, ".", *rest) if rest else first.span
        tell_operators((first.holder, f" asks for {first.rig}"), body, first.get_absolute_url())


def require_room(draft: Booking, more: int) -> None:
    held = draft.rig.bookings.standing().unfinished().filter(holder=draft.holder).count()
    if held + more > MOST_HELD:
        raise InputError(
            f"One person may hold at most {MOST_HELD:,} bookings of a rig. Cancel some to book more."
        )


def place(user: User, draft: Booking, spans: list[Span]) -> list[Booking]:
    bookings = [copy(draft) for _ in spans]
    for booking, span in zip(bookings, spans, strict=True):
        booking.start, booking.end = span.start, span.end
        if booking.under_way:
            booking.arrived_at = span.start
    save(user, "booked", bookings)
    return bookings


def fewer_repeats(possible: list[Span]) -> str:
    if not possible:
        return "Even the first repeat is later than that, so add the repeats when they are nearer."
    return f"Let the repeats end on {day_words(possible[-1].start)} or earlier."


def place_repeats(user: User, draft: Booking, spans: list[Span]) -> list[Booking]:
    if not spans:
        return []
    whole = Span.around(spans)
    require_may_book(draft.holder, draft.rig, whole)
    availability = Availability(user, draft, whole)
    for number, span in enumerate(spans):
        if refusal := availability.objection(span):
            reason = f"Nothing was booked, because of the repeat on {day_words(span.start)}."
            if refusal.rule == "ahead":
                raise Refusal("ahead", f"{reason} {refusal} {fewer_repeats(spans[:number])}")
            # The next free slot that the refusal names must reckon with the repeats before it.
            place(user, draft, spans[:number])
            raise Refusal(refusal.rule, f"{reason} {advised(user, draft, span, refusal)}")
        availability.add(span)
    return place(user, draft, spans)


@transaction.atomic
def book(
    user: User,
    rig: Rig,
    start: datetime,
    end: datetime,
    title: str = "",
    group: Group | None = None,
    supervised: bool = False,
    repeat: Repeat | None = None,
) -> Booking:
    """Book a slot, or a whole series or none of it. Gives the first booking."""
    if supervised and not user.may_teach:
        raise PermissionDenied("Only an instructor may let others work under their laser training.")
    rig, asked = lock(rig.pk), Span.asked(start, end)
    draft = Booking(rig=rig, holder=user, title=checked_title(title), group=group, supervised=supervised)
    draft.series, draft.state = uuid.uuid4() if repeat else None, state_for(user, rig)
    span = from_now(asked)
    require_may_book(user, rig, span)
    require_allowed(user, draft, span, lost=span.start - asked.start)
    repeats = repeat.spans(asked, Rules.of(rig).zone)[1:] if repeat else []
    require_room(draft, 1 + len(repeats))
    bookings = place(user, draft, [span]) + place_repeats(user, draft, repeats)
    ask_for_approval(bookings)
    return bookings[0]


@transaction.atomic
def add_repeats(user: User, booking: Booking, repeat: Repeat) -> None:
    """They have its title, group and guests. From the last date of a series, they continue that series."""
    lock_to_change(user, booking)
    if booking.maintenance:
        raise InputError("Maintenance cannot repeat. Make a block for each date.")
    if booking.state == State.OFFERED:
        raise InputError("Accept the offer before you make it repeat.")
    if booking.group and not visible_groups(user).contains(booking.group):
        raise PermissionDenied(f"This booking is for {booking.group}. Only its members can add dates to it.")
    series = chosen(booking, "all")
    if series[-1] != booking:
        last = day_words(series[-1].start)
        raise InputError(f"This booking repeats already. To add more dates, open the last one, on {last}.")
    if not (spans := repeat.spans(booking.span, Rules.of(booking.rig).zone)[1:]):
        raise FieldError("until", "is before the first repeat. Choose a later day")
    if len(series) + len(spans) > MOST_REPEATS:
        raise InputError(f"A series has at most {MOST_REPEATS} bookings. Choose an earlier last day.")
    require_room(booking, len(spans))
    if not booking.series:
        booking.series = uuid.uuid4()
        save(user, "repeated", [booking])
    shared = ("rig", "holder", "title", "group", "supervised", "series")
    draft = Booking(state=state_for(user, booking.rig), **{name: getattr(booking, name) for name in shared})
    repeats = place_repeats(user, draft, spans)
    guests = list(booking.guests.all())
    Invitation.objects.bulk_create(Invitation(booking=one, user=guest) for one in repeats for guest in guests)
    announce(user, f"Your booking of {booking.rig} has new dates", repeats)
    ask_for_approval(repeats)
