"""A person's bookings as a private iCalendar feed."""

from urllib.parse import urlsplit

import icalendar
from django.conf import settings
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone

from labsite.accounts.models import User
from labsite.accounts.tokens import digest, new_secret
from labsite.bookings.models import STANDING, Booking, Feed, State
from labsite.bookings.times import DAY

HISTORY = 90 * DAY
# iCalendar's text may hold no control character but the tab, and the line break once escaped.
CONTROLS = dict.fromkeys({*range(32), 127} - {9, 10}, " ")


def issue(user: User) -> str:
    """A new address, which puts an end to the old one."""
    secret = new_secret("feed")
    Feed.objects.update_or_create(user=user, defaults={"digest": digest(secret)})
    return settings.SITE_URL + reverse("bookings:feed", args=[secret])


def event_of(booking: Booking) -> icalendar.Event:
    kind = "Maintenance" if booking.maintenance else "Booking"
    place = f"{booking.rig}{' (simulated)' if booking.rig.simulated else ''}"
    unsure = "TENTATIVE" if booking.state in STANDING else "CANCELLED"
    event = icalendar.Event()
    for name, value in {
        "uid": f"booking-{booking.pk}@{urlsplit(settings.SITE_URL).hostname}",
        "dtstamp": booking.changed_at,
        "sequence": booking.revision,
        "dtstart": booking.start,
        "dtend": booking.end,
        "summary": (booking.title or f"{kind} of {booking.rig}").translate(CONTROLS),
        "location": place.translate(CONTROLS),
        "status": "CONFIRMED" if booking.state == State.CONFIRMED else unsure,
        "url": settings.SITE_URL + booking.get_absolute_url(),
    }.items():
        event.add(name, value)
    return event


def read(secret: str) -> bytes:
    user = get_object_or_404(Feed, digest=digest(secret), user__is_active=True).user
    calendar = icalendar.Calendar()
    calendar.add("prodid", "-//Hololab//Bookings//EN")
    calendar.add("version", "2.0")
    calendar.add("x-wr-calname", "Hololab")
    recent = Booking.objects.including(user).filter(start__gte=timezone.now() - HISTORY)
    for booking in recent.select_related("rig"):
        calendar.add_component(event_of(booking))
    return calendar.to_ical()
