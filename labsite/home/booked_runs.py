"""The runs that belong to a booking."""

from django.db.models import Q

from labsite.bookings.models import Booking


def belonging_to(booking: Booking) -> Q:
    """Those made in it, and those prepared for it, unless they started elsewhere."""
    return Q(booking=booking) | Q(prepared_for=booking, started_at=None)
