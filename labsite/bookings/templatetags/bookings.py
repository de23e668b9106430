from django import template
from django.utils.html import format_html_join
from django.utils.text import Truncator

from labsite.bookings.models import Amendment, Booking, State, Wish
from labsite.bookings.times import length_words

register = template.Library()

NAME_WORDS = 12
TONES = {State.CONFIRMED: "success", State.PENDING: "warning", State.OFFERED: "warning"}


@register.filter
def name(booking: Booking) -> str:
    """The beginning of its title, or else what it is."""
    return (
        Truncator(booking.title).words(NAME_WORDS)
        or f"{'Maintenance' if booking.maintenance else 'Booking'} of {booking.rig}"
    )


@register.filter
def duration(slot: Amendment | Booking | Wish) -> str:
    return length_words(slot.end - slot.start)


@register.filter
def state_badge(booking: Booking) -> str:
    words, tone = booking.get_state_display(), TONES.get(State(booking.state), "")
    if booking.under_way:
        words = "Under way"
    elif booking.state == State.RELEASED:
        words = "Released, as nobody came"
    elif tone and not booking.unfinished:
        words, tone = "Over" if booking.state == State.CONFIRMED else "Never confirmed", ""
    badges = [(tone, words), *([("warning", "A change awaits approval")] if Amendment.of(booking) else [])]
    return format_html_join(" ", '<span class="badge {}">{}</span>', badges)
