"""Who holds a rig, now and next. The queue and the console ask here."""

from datetime import datetime

from django.utils import timezone

from labsite.bookings.models import LONGEST, Booking, BookingQuerySet, State
from labsite.rigs.models import Rig


def current(rig: Rig, at: datetime | None = None) -> Booking | None:
    at = at or timezone.now()
    return Booking.objects.filter(
        rig=rig, state=State.CONFIRMED, start__range=(at - LONGEST, at), end__gt=at
    ).first()


def ahead(rig: Rig) -> BookingQuerySet:
    """The bookings and maintenance blocks that are not yet over, in order."""
    return Booking.objects.unfinished().filter(rig=rig, state=State.CONFIRMED)


def arrive(booking: Booking) -> None:
    """Someone whom the booking admits is using it, so it is no no-show."""
    if booking.arrived_at is None:
        awaited = Booking.objects.filter(pk=booking.pk, state=State.CONFIRMED, arrived_at=None)
        awaited.update(arrived_at=timezone.now(), release_at=None)
