"""The wait list. Time that comes free is offered to those who asked for it, one at a time, in order."""

from datetime import datetime, timedelta
from itertools import filterfalse

from django.db import transaction

from hologen.errors import InputError
from labsite.accounts.models import User
from labsite.bookings.access import require_may_book, why_not_book
from labsite.bookings.ledger import announce, enter, lock
from labsite.bookings.making import from_now
from labsite.bookings.models import Booking, Rules, State, Wish
from labsite.bookings.rules import Diary, require_length
from labsite.bookings.times import Span, length_words, present
from labsite.rigs.models import Rig

MOST_WISHES = 20
# An offer stands for a quarter of the time until its slot, within these bounds.
SHORTEST_OFFER, LONGEST_OFFER = timedelta(minutes=10), timedelta(hours=12)


@transaction.atomic
def join(user: User, rig: Rig, start: datetime, end: datetime) -> Wish:
    rig, span = lock(rig.pk), from_now(Span.asked(start, end))
    require_may_book(user, rig, span)
    require_length(span)
    if not Booking.objects.standing().during(span.start, span.end).filter(rig=rig).exists():
        raise InputError(f"{span.words(Rules.of(rig).zone)} is free, so you can book it now.")
    if user.wishes.count() >= MOST_WISHES:
        raise InputError(f"You are waiting for {MOST_WISHES} slots already. Leave one of them first.")
    return Wish.objects.get_or_create(rig=rig, user=user, start=span.start, end=span.end)[0]


def offer(rig: Rig, *freed: Span) -> None:
    """Each waiter is offered the longest free part of what they asked for.

    The freed spans are in order, and the rig's row is locked.
    """
    now = present()
    wishes = rig.wishes.filter(start__lt=freed[-1].end, end__gt=max(freed[0].start, now))
    for wish in wishes.select_related("user"):
        booking, wanted = Booking(rig=rig, holder=wish.user), Span(max(wish.start, now), wish.end)
        diary = Diary(wish.user, booking, wanted)
        gaps = [gap for gap in wanted.without(diary.taken) if any(map(gap.shared, freed))]
        span = max(filterfalse(diary.objection, gaps), key=lambda gap: gap.length, default=None)
        if span and not why_not_book(wish.user, rig, span):
            patience = min(max((span.start - now) / 4, SHORTEST_OFFER), LONGEST_OFFER)
            booking.start, booking.end, booking.state = span.start, span.end, State.OFFERED
            booking.release_at = now + patience
            enter(None, "offered", booking)
            remark = f"It is kept for you for {length_words(patience)}. Accept it to make it yours."
            announce(None, [wish.user], f"A slot on {rig} that you waited for is free", booking, remark)
            wish.delete()
