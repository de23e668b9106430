"""Which dates of a series a change applies to."""

from typing import Literal

from labsite.bookings.models import Booking

Dates = Literal["one", "later", "all"]


def chosen(booking: Booking, dates: Dates) -> list[Booking]:
    """The booking and those other dates, in order. None is over, and none has another holder."""
    if dates == "one" or not booking.series:
        return [booking]
    series = booking.rig.bookings.standing().unfinished().filter(series=booking.series, holder=booking.holder)
    others = series.filter(start__gt=booking.start) if dates == "later" else series.exclude(pk=booking.pk)
    return sorted(
        [booking, *others.select_related("holder", "group", "amendment")], key=lambda one: one.start
    )
