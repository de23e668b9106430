"""What waits for an operator, the most urgent first."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.template.defaultfilters import pluralize
from django.urls import reverse

from labsite.accounts.clock import span_words
from labsite.accounts.models import Mail, User
from labsite.bookings import alerts
from labsite.bookings.agenda import listed
from labsite.rigs.models import Rig

# Of one kind. Any more share one line, which leads to the whole list.
MOST_NAMED = 3


@dataclass(frozen=True)
class Matter:
    tone: str
    words: str
    url: str
    action: str


def matters(operator: User, rigs: list[Rig]) -> list[Matter]:
    return [*_troubles(rigs), *_bookings(operator), *_sign_ups()]


def _troubles(rigs: list[Rig]) -> Iterator[Matter]:
    for rig in rigs:
        if rig.emergency_stop:
            yield Matter(
                "error", f"The emergency stop of {rig} is on", rig.get_absolute_url(), "Open the rig"
            )
    for _, subject, _, url in alerts.present(set()):
        if url:
            yield Matter("error", subject, url, "Open the rig")
        else:
            yield Matter("error", subject, "/manual/operating/#when-the-disk-runs-low", "What to do")
    if count := Mail.objects.exclude(error="").count():
        words = f"The mail server has not yet accepted {count:,} message{pluralize(count)}"
        yield Matter("warning", words, "/manual/accounts/#mail", "What to do")


def _bookings(operator: User) -> Iterator[Matter]:
    pending = listed(operator, "pending")
    if (count := pending.count()) > MOST_NAMED:
        yield Matter("warning", f"{count:,} bookings wait for approval", reverse("bookings:list"), "Review")
    elif count:
        for booking in pending:
            words = (
                f"A booking of {booking.rig} by {booking.holder} waits for approval: {span_words(booking)}"
            )
            yield Matter("warning", words, booking.get_absolute_url(), "Review")


def _sign_ups() -> Iterator[Matter]:
    waiting = User.objects.filter(awaits_approval=True).order_by("pk")
    if (count := waiting.count()) > MOST_NAMED:
        yield Matter("warning", f"{count:,} people ask to join the lab", reverse("accounts:people"), "Review")
    elif count:
        for user in waiting:
            yield Matter("warning", f"{user} asks to join the lab", user.get_absolute_url(), "Review")
