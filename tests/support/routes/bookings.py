import uuid
from datetime import timedelta

from django.utils import timezone

from labsite.accounts.models import User
from labsite.bookings import feed
from labsite.bookings.changes import changing, steps
from labsite.bookings.models import Booking, State, Step, Wish
from tests.support.walk import ANYONE, OPERATOR, OWNER, SIGNED_IN, Route

HOLDER = OWNER | OPERATOR
TITLE = "Characterisation of the three-dimensional tweezer lattice after the realignment of the objective"


def hours(start, end):
    now = timezone.now()
    return {"start": now + timedelta(hours=start), "end": now + timedelta(hours=end)}


def furnish(world):
    def booking(start, **fields):
        return Booking.objects.create(rig=world.rig, holder=world.owner, **hours(start, start + 1), **fields)

    world.booking = booking(24, arrived_at=timezone.now())
    world.guest = User.objects.create_user("guest@example.org")
    world.booking.guests.add(world.guest)
    world.request_to_book, world.offer = booking(26, state=State.PENDING), booking(28, state=State.OFFERED)
    series = {"series": uuid.uuid4(), "title": TITLE}
    world.repeating, _, world.last_repeat = (booking(24 * day + 6, **series) for day in (3, 4, 5))
    world.repeating.guests.add(world.guest)
    world.cancelled = booking(32)
    with steps.remembered(world.owner, world.cancelled, Step.Action.CANCELLED):
        changing.cancel(world.owner, world.cancelled)
    Booking.objects.create(rig=world.rig, holder=world.guest, **hours(40, 41))
    world.wish = Wish.objects.create(rig=world.rig, user=world.owner, **hours(24, 25))
    world.feed = feed.issue(world.owner).rpartition("/")[2].removesuffix(".ics")


def slot(start, end):
    return lambda world: {"rig": world.rig.pk, **hours(start, end)}


def once_more(world):
    return {"every": "day", "until": (world.last_repeat.start + timedelta(days=1)).date(), "time_zone": "UTC"}


def guest(world):
    return {"email": world.guest.email}


ROUTES = {
    "GET /calendar": SIGNED_IN,
    "GET /calendar/{feed}.ics": ANYONE,
    "GET /bookings": SIGNED_IN,
    "GET /bookings/{booking.pk}": HOLDER,
    "GET /bookings/{repeating.pk}": HOLDER,
    "GET /rigs/{rig.pk}/rules": OPERATOR,
    "GET /usage": OPERATOR,
    "GET /api/v1/usage": OPERATOR,
    "GET /api/v1/usage.csv": OPERATOR,
    "GET /api/v1/bookings": SIGNED_IN,
    "POST /api/v1/bookings": Route(SIGNED_IN, json=slot(48, 49)),
    "GET /api/v1/bookings/{booking.pk}": HOLDER,
    "GET /api/v1/bookings/{booking.pk}/runs": HOLDER,
    "PATCH /api/v1/bookings/{booking.pk}": Route(HOLDER, json=slot(48, 49)),
    "DELETE /api/v1/bookings/{booking.pk}/amendment": HOLDER,
    "POST /api/v1/bookings/{booking.pk}/cancel": HOLDER,
    "POST /api/v1/bookings/{last_repeat.pk}/repeat": Route(HOLDER, json=once_more),
    "POST /api/v1/bookings/{cancelled.pk}/undo": HOLDER,
    "GET /api/v1/bookings/people?search=a": SIGNED_IN,
    "POST /api/v1/bookings/{request_to_book.pk}/approval?approved=true": OPERATOR,
    "POST /api/v1/bookings/{offer.pk}/accept": HOLDER,
    "POST /api/v1/bookings/{booking.pk}/check-in": OWNER,
    "POST /api/v1/bookings/{booking.pk}/hand-over": Route(HOLDER, json=guest),
    "POST /api/v1/bookings/{booking.pk}/guests": Route(HOLDER, json=guest),
    "DELETE /api/v1/bookings/{booking.pk}/guests/{guest.pk}": HOLDER,
    "GET /api/v1/rigs/{rig.pk}/calendar?start=2027-03-01T00:00Z&end=2027-03-08T00:00Z": SIGNED_IN,
    "GET /api/v1/rigs/{rig.pk}/rules": SIGNED_IN,
    "PATCH /api/v1/rigs/{rig.pk}/rules": Route(OPERATOR, json=lambda world: {"longest_h": 4}),
    "POST /api/v1/rigs/{rig.pk}/maintenance": Route(OPERATOR, json=slot(48, 49)),
    "GET /api/v1/wait-list": SIGNED_IN,
    "POST /api/v1/wait-list": Route(SIGNED_IN, json=slot(40, 41)),
    "DELETE /api/v1/wait-list/{wish.pk}": OWNER,
    "POST /api/v1/calendar-feed": SIGNED_IN,
    "DELETE /api/v1/calendar-feed": SIGNED_IN,
}
