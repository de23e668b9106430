"""Whether a slot may be booked, and if not, by which rule and which slot is free next."""

from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from itertools import product

from django.db.models import Q
from django.utils import timezone

from hologen.errors import InputError
from labsite.accounts.clock import day_words, when_words
from labsite.accounts.models import Group, User
from labsite.bookings.models import LONGEST, Amendment, Booking, Rules
from labsite.bookings.rules.opening_hours import is_open, open_spans, opening_words
from labsite.bookings.times import DAY, HOUR, Span, length_words, rounded


@dataclass(eq=False)
class Refusal(InputError):
    """A slot breaks a rule. The API answers 409 if `rule` is "clash"."""

    rule: str
    reason: str
    next_free: Span | None = None
    own: bool = False  # Only the holder's own bookings are in the way.

    def __str__(self) -> str:
        return self.reason


class Availability:
    """A rig's other bookings around a span, read once, against which slots for one booking are judged."""

    def __init__(self, user: User, booking: Booking, around: Span, ignored: Iterable[Booking] = ()) -> None:
        """`ignored` are other dates of its series, which change with it."""
        self.rig, self.rules, self.exempt = booking.rig, Rules.of(booking.rig), user.is_operator
        self.latest_start, self.asked_by_holder = self.rules.latest_start, user.pk == booking.holder_id
        # A quota counts the whole week, which may have an hour more than seven days.
        first, last = around.start - 8 * DAY, around.end + 8 * DAY
        own = [one.pk for one in (booking, *ignored) if one.pk]
        others = Booking.objects.standing().during(first, last).filter(rig=self.rig).exclude(pk__in=own)
        rows: list[tuple[Span, int | None, int | None]] = [
            (Span(start, end), None if maintenance else holder, group)
            for start, end, holder, group, maintenance in others.values_list(
                "start", "end", "holder", "group", "maintenance"
            )
        ]
        for amendment in Amendment.during(self.rig, first, last).exclude(pk__in=own):
            other = amendment.booking
            rows += [(span, other.holder_id, other.group_id) for span in amendment.new_time]
        self.taken = sorted(span for span, _, _ in rows)
        self.held = [span for span, holder, _ in rows if holder == booking.holder_id]
        self.quotas = [("person_quota", self.rules.person_quota_h, str(booking.holder), self.held)]
        if self.rules.group_quota_h is not None:
            # A research group answers for its members' own bookings too, or they could step round its quota.
            theirs = Q(kind=Group.Kind.RESEARCH, members=booking.holder_id)
            for group in Group.objects.filter(theirs | Q(pk=booking.group_id)).distinct():
                periods: dict[int | None, list[Span]] = defaultdict(list)
                for member, since, until in group.periods.values_list("user", "since", "until"):
                    periods[member].append(Span(since, until or last))
                counted = [
                    part
                    for span, holder, named in rows
                    for part in ([span] if named == group.pk else span.within(periods[holder]))
                ]
                self.quotas.append(("group_quota", self.rules.group_quota_h, str(group), counted))

    def add(self, span: Span) -> None:
        """Count a slot of the same holder and group that is not saved yet."""
        insort(self.taken, span)
        for *_, counted in self.quotas:
            counted.append(span)

    def objection(self, span: Span, lost: timedelta = timedelta(0)) -> Refusal | None:
        """`lost` is the part of the asked slot that has already passed. It counts towards the shortest."""
        return self.clash(span) or (None if self.exempt else self.limit(span, lost) or self.quota(span))

    def clash(self, span: Span) -> Refusal | None:
        first = bisect_right(self.taken, span.start, key=lambda taken: taken.end)
        if first < len(self.taken) and self.taken[first].start < span.end:
            own = all(taken in self.held for taken in self.taken if taken.overlap(span))
            whose = ", by your own booking" * (own and self.asked_by_holder)
            return Refusal("clash", f"{self.rig} is taken on {self.taken[first]}{whose}.", own=own)
        return None

    def limit(self, span: Span, lost: timedelta) -> Refusal | None:
        rules, rig = self.rules, self.rig
        if span.length + lost < (shortest := timedelta(minutes=rules.shortest_min)):
            return Refusal("shortest", f"The shortest slot on {rig} is {length_words(shortest)}.")
        if span.length > (longest := rules.longest_h * HOUR):
            return Refusal("longest", f"The longest slot on {rig} is {length_words(longest)}.")
        if span.start > self.latest_start:
            return Refusal("ahead", f"{rig} can be booked at most {rules.ahead_days} days ahead.")
        if not is_open(rules, span):
            return Refusal("opening_hours", f"The opening hours of {rig} are {opening_words(rules)}.")
        return None

    def quota(self, span: Span) -> Refusal | None:
        for rule, hours, who, counted in self.quotas:
            if hours is None:
                continue
            for week in span.weeks(self.rules.zone):
                used = sum(map(week.overlap, counted), timedelta(0))
                if used + week.overlap(span) > hours * HOUR:
                    monday = day_words(week.start.astimezone(self.rules.zone).date())
                    return Refusal(
                        rule,
                        f"The weekly quota on {self.rig} is {length_words(hours * HOUR)}. {who} has "
                        f"{length_words(used)} in the week of {monday}, "
                        f"and this would add {length_words(week.overlap(span))}.",
                    )
        return None

    def allowed_parts(self, free: Span) -> list[Span]:
        """The slots in free time that break no rule, each as long as it may be."""
        if self.exempt:
            return [free]
        # A quota that is used up in one week leaves room in the next.
        slots = (
            self.within_quotas(Span(start, min(hours.end, start + self.rules.longest_h * HOUR)))
            for hours in free.within(open_spans(self.rules, free))
            for start in (max(week.start, hours.start) for week in hours.weeks(self.rules.zone))
        )
        return [slot for slot in slots if slot.start < slot.end and not self.objection(slot)]

    def within_quotas(self, span: Span) -> Span:
        end = span.end
        for (_, hours, _, counted), week in product(self.quotas, span.weeks(self.rules.zone)):
            if hours is not None:
                left = max(hours * HOUR - sum(map(week.overlap, counted), timedelta(0)), timedelta(0))
                if week.overlap(span) > left:
                    end = min(end, max(week.start, span.start) + left)
        return Span(span.start, rounded(end))


def next_free(user: User, booking: Booking, asked: Span) -> Span | None:
    """The first slot from the asked one on that breaks no rule, as near to the asked length as is allowed."""
    rules, now, length = Rules.of(booking.rig), timezone.now(), asked.length
    if not user.is_operator:
        length = min(max(length, timedelta(minutes=rules.shortest_min)), rules.longest_h * HOUR)
    reach = rules.ahead_days * DAY
    too_far = asked.start > now + reach and not user.is_operator
    first = (now + HOUR).replace(minute=0, second=0, microsecond=0) if too_far else asked.start
    search = Span(first, first + reach + length)
    availability = Availability(user, booking, search)
    # A slot can only become possible where a booking ends, the rig opens or a week begins.
    starts = {first, *(taken.end for taken in availability.taken)}
    starts |= {span.start for span in (*open_spans(rules, search), *search.weeks(rules.zone))}
    slots = (Span(start, start + length) for start in sorted(starts) if first <= start <= first + reach)
    return next((slot for slot in slots if not availability.objection(slot)), None)


def require_length(span: Span) -> None:
    if span.length > LONGEST:
        raise Refusal("longest", f"Nothing can be booked for longer than {LONGEST.days} days at a time.")


def require_allowed(user: User, booking: Booking, span: Span, lost: timedelta = timedelta(0)) -> None:
    """The rig's row is locked, so the answer stays true until the transaction ends."""
    require_length(span)
    if refusal := Availability(user, booking, span).objection(span, lost):
        raise advised(user, booking, Span(span.start, span.end + lost), refusal)


def advised(user: User, booking: Booking, asked: Span, refusal: Refusal) -> Refusal:
    slot = next_free(user, booking, asked)
    advice = f"The next free slot is {slot}." if slot else "No later slot of that length can be booked yet."
    if slot and slot.start < asked.start:
        latest = when_words(Rules.of(booking.rig).latest_start)
        advice = f"Choose a start before {latest}. The earliest free slot is {slot}."
    return Refusal(refusal.rule, f"{refusal} {advice}", slot, refusal.own)
