"""The wait list. Time that comes free is offered to those who asked for it, one at a time, in order."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Count, OuterRef, QuerySet, Subquery

from hologen.errors import InputError
from labsite.accounts.models import User
from labsite.bookings.access import require_may_book, why_not_book
from labsite.bookings.changes.ledger import announce, lock, save
from labsite.bookings.changes.making import from_now
from labsite.bookings.models import Booking, Rules, State, Wish
from labsite.bookings.rules.checks import Availability, Refusal, require_length
from labsite.bookings.rules.opening_hours import open_spans, opening_words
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
    if not user.is_operator:
        require_bookable_part(Rules.of(rig), span)
    if not (clash := Availability(user, Booking(rig=rig, holder=user), span).clash(span)):
        raise InputError(f"{span} is free, so you can book it now.")
    if clash.own:
        raise InputError(f"{clash} You need not wait for it, because you can change that booking.")
    if user.wishes.count() >= MOST_WISHES:
        raise InputError(
            f"You are waiting for {MOST_WISHES} slots already. Stop waiting for one of them first."
        )
    wish, _ = Wish.objects.update_or_create(
        {"offered": []}, rig=rig, user=user, start=span.start, end=span.end
    )
    return wishes_of(user).get(pk=wish.pk)


def wishes_of(user: User) -> QuerySet[Wish]:
    """Each has its `place` in line, from 1, among the people who wait for any of the same time."""
    rivals = Wish.objects.filter(rig=OuterRef("rig"), start__lt=OuterRef("end"), end__gt=OuterRef("start"))
    ahead = rivals.filter(pk__lte=OuterRef("pk")).values("rig").annotate(people=Count("user", distinct=True))
    return user.wishes.annotate(place=Subquery(ahead.values("people")))


def require_bookable_part(rules: Rules, span: Span) -> None:
    """Nobody should wait for what could never be offered."""
    parts, shortest = span.within(open_spans(rules, span)), timedelta(minutes=rules.shortest_min)
    if not parts:
        raise Refusal("opening_hours", f"The opening hours of {rules.rig} are {opening_words(rules)}.")
    if max(part.length for part in parts) < shortest:
        advice = "Choose a time that has at least that much within the opening hours."
        raise Refusal("shortest", f"The shortest slot on {rules.rig} is {length_words(shortest)}. {advice}")


def offer(rig: Rig, *freed: Span) -> None:
    """The rig's row is locked."""
    if freed:
        first, last = max(min(freed).start, present()), max(span.end for span in freed)
        for wish in rig.wishes.filter(start__lt=last, end__gt=first).select_related("user"):
            offer_to(wish, freed)


def offer_to(wish: Wish, freed: Sequence[Span]) -> None:
    """The longest free part of the wish that the rules allow. The wish stays while a part of it is unmet."""
    rig, now = wish.rig, present()
    booking, wanted = Booking(rig=rig, holder=wish.user), Span(max(wish.start, now), wish.end)
    availability = Availability(wish.user, booking, wanted)
    # What they have passed on would come back to them, and never reach those behind them.
    known = [Span(*map(datetime.fromisoformat, times)) for times in wish.offered]
    fresh = [part for span in freed for part in span.without(known)]
    gaps = [gap for gap in wanted.without(availability.taken) if any(map(gap.overlap, fresh))]
    slots = {slot: gap for gap in gaps for slot in availability.allowed_parts(gap)}
    span = max(slots, key=lambda slot: slot.length, default=None)
    if span is None or why_not_book(wish.user, rig, span):
        return
    patience = min(max((span.start - now) / 4, SHORTEST_OFFER), LONGEST_OFFER)
    booking.start, booking.end, booking.state = span.start, span.end, State.OFFERED
    booking.release_at = now + patience
    save(None, "offered", [booking])
    remark = f"It is kept for you for {length_words(patience)}. Accept it to make it yours."
    if wanted.without([*availability.held, span]):
        remark += " Either way, you keep your place on the wait list for the rest."
        wish.offered.append([slots[span].start.isoformat(), slots[span].end.isoformat()])
        wish.save(update_fields=["offered"])
    else:
        wish.delete()
    announce(None, f"A slot on {rig} that you waited for is free", [booking], remark)
