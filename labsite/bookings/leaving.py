"""What becomes of the bookings of a person who is anonymised."""

from labsite.accounts.models import User
from labsite.bookings.changing import cancel
from labsite.bookings.models import Booking, Feed


def forget(user: User, by: User, **_: object) -> None:
    """Their hours stay in the lab's totals, without their own words."""
    user.wishes.all().delete()
    Feed.objects.filter(user=user).delete()
    Booking.guests.through.objects.filter(user=user).delete()
    held = Booking.objects.filter(holder=user, maintenance=False)
    for booking in held.standing().unfinished():
        cancel(by, booking)
    held.update(title="")
