"""Usually 500 past bookings, and 20 in the next three weeks. Every fifth is the owner's. A series has 10."""

import uuid
from datetime import timedelta

from django.utils import timezone

from benchmarks.everywhere.features import request
from benchmarks.everywhere.world import copies


def grow(world):
    now, step = timezone.now(), timedelta(hours=16) / world.scale
    past = [now - step * number for number in range(2, 500 * world.scale)]
    coming = [now + timedelta(days=7) + step * number for number in range(20 * world.scale)]
    holders = [world.owner if number % 5 == 0 else person for number, person in enumerate(world.people)]
    slots = (
        {"start": start, "end": start + step / 2, "holder": holders[number % len(holders)]}
        for number, start in enumerate(past + coming)
    )
    copies(world.booking, slots)
    later, key = [now + timedelta(days=200 + day) for day in range(10 * world.scale)], uuid.uuid4()
    repeats = ({"start": at, "end": at + step, "holder": world.operator, "series": key} for at in later)
    world.first_of_series = copies(world.booking, repeats)[0]
    days = (now + timedelta(days=days) for days in (7, 14))
    world.week = "start={:%Y-%m-%dT00:00Z}&end={:%Y-%m-%dT00:00Z}".format(*days)


def series(world):
    start = timezone.now() + timedelta(days=40)
    repeat = {"every": "day", "until": (start + timedelta(days=10 * world.scale - 2)).date()}
    return {"rig": world.rig.pk, "start": start, "end": start + timedelta(hours=1), "repeat": repeat}


def a_minute_later(world):
    return {name: getattr(world.first_of_series, name) + timedelta(minutes=1) for name in ("start", "end")}


FEATURES = [
    request("GET /api/v1/rigs/{rig.pk}/calendar?{week}"),
    request("GET /bookings?show=past"),
    request("POST /api/v1/bookings", "operator", json=series, note="a series of about 10"),
    request("POST /api/v1/bookings/{first_of_series.pk}/cancel?later=true", "operator"),
    request("PATCH /api/v1/bookings/{first_of_series.pk}?dates=all", "operator", json=a_minute_later),
    request(
        "POST /api/v1/bookings/{first_of_series.pk}/guests?dates=all",
        "operator",
        json=lambda world: {"email": world.guest.email},
    ),
    request("GET /bookings/{first_of_series.pk}", "operator"),
]
