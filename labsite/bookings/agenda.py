"""A rig's calendar as one person may see it, and a person's own bookings."""

from collections import defaultdict
from datetime import datetime
from typing import Literal

from django.db.models import Q
from django.utils import timezone
from pydantic import BaseModel, Field

from hologen.errors import InputError
from labsite.accounts.access import require_operator
from labsite.accounts.models import User
from labsite.bookings.access import may_change, visible_bookings
from labsite.bookings.changes.wait_list import wishes_of
from labsite.bookings.models import STANDING, Amendment, Booking, BookingQuerySet, Rules, State, Wish
from labsite.bookings.rules.opening_hours import open_spans
from labsite.bookings.schemas import BookingState, PlaceInLine
from labsite.bookings.times import DAY, HOUR, Span
from labsite.rigs.models import Rig

WIDEST = 62 * DAY
MOST_REQUESTED = 500
Selection = Literal["coming", "past", "pending"]


class Entry(BaseModel):
    id: int | None = Field(description="Null for another person's booking, whose title and holder are empty")
    start: datetime
    end: datetime
    hours: float
    state: BookingState
    maintenance: bool
    title: str
    holder: str
    yours: bool
    may_change: bool
    repeats: bool = Field(description="Whether it is one of a series. False for another person's booking")
    waiting: int = Field(description="How many people wait for some of its time")


class Agenda(BaseModel):
    time_zone: str = Field(description="The rig's")
    items: list[Entry]
    closed: list[Span] = Field(description="Outside the opening hours")
    wishes: list[PlaceInLine] = Field(description="Your own places on the wait list")


def agenda(user: User, rig: Rig, span: Span) -> Agenda:
    if span.length > WIDEST:
        raise InputError(f"The calendar gives at most {WIDEST.days} days at a time.")
    bookings = Booking.objects.standing().during(span.start, span.end).filter(rig=rig)
    claims = [(booking, booking.span, booking.state) for booking in bookings.select_related("holder")]
    for amendment in Amendment.during(rig, span.start, span.end).select_related("booking__holder"):
        claims += [(amendment.booking, part, State.PENDING) for part in amendment.new_time]
    concerned = Booking.objects.filter(pk__in={booking.pk for booking, _, _ in claims})
    seen = set((concerned & visible_bookings(user)).values_list("pk", flat=True))
    own = set(concerned.including(user).values_list("pk", flat=True))
    in_view = Q(rig=rig, start__lt=span.end, end__gt=span.start)
    wishes = list(Wish.objects.filter(in_view).values_list("user", "start", "end"))
    items = [
        Entry(
            id=booking.pk if booking.pk in seen else None,
            start=part.start,
            end=part.end,
            hours=part.length / HOUR,
            state=State(state),
            maintenance=booking.maintenance,
            title=booking.title if booking.pk in seen or booking.maintenance else "",
            holder=str(booking.holder) if booking.pk in seen else "",
            yours=booking.pk in own,
            may_change=state == booking.state and booking.unfinished and may_change(user, booking),
            repeats=booking.pk in seen and booking.series is not None,
            waiting=len({who for who, start, end in wishes if start < part.end and part.start < end}),
        )
        for booking, part, state in sorted(claims, key=lambda claim: claim[1])
    ]
    rules = Rules.of(rig)
    return Agenda(
        time_zone=rules.time_zone,
        items=items,
        closed=span.without(open_spans(rules, span)),
        wishes=[PlaceInLine.from_orm(wish) for wish in wishes_of(user).filter(in_view)],
    )


def listed(user: User, selection: Selection) -> BookingQuerySet:
    """One's own bookings to come, the others with the latest first, or all that await approval."""
    own = Booking.objects.including(user)
    if selection == "pending":
        require_operator(user, "see all requests for approval")
        bookings = Booking.objects.unfinished().filter(Q(state=State.PENDING) | Q(amendment__isnull=False))
    elif selection == "past":
        bookings = own.filter(Q(end__lte=timezone.now()) | ~Q(state__in=STANDING)).reverse()
    else:
        bookings = own.standing().unfinished()
    return bookings.select_related("rig__rules", "holder", "group", "amendment__heir")


def requests(user: User) -> list[list[Booking]]:
    """What awaits approval. The dates of a series that ask for the same kind of thing are one request."""
    together = defaultdict(list)
    for booking in listed(user, "pending")[:MOST_REQUESTED]:
        amendment = Amendment.of(booking)
        kind = booking.state, amendment and amendment.heir_id
        together[booking.series or booking.pk, booking.holder_id, kind].append(booking)
    return list(together.values())
