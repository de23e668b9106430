"""The pages only show. Their forms call the API."""

import calendar
import zoneinfo
from collections import Counter
from datetime import datetime
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.cache import never_cache

from labsite.accounts.access import person, require_operator
from labsite.accounts.directory.groups import visible_groups
from labsite.accounts.models import User
from labsite.bookings import feed
from labsite.bookings.access import may_change, takes_bookings, visible_bookings, why_not_book
from labsite.bookings.agenda import listed, requests
from labsite.bookings.changes.changing import awaits_arrival
from labsite.bookings.changes.making import LONGEST_TITLE, state_for
from labsite.bookings.changes.steps import last_step
from labsite.bookings.changes.wait_list import wishes_of
from labsite.bookings.models import STANDING, Amendment, Booking, Feed, Invitation, Rules, State
from labsite.bookings.policy import in_words
from labsite.bookings.rules.opening_hours import always_open, next_opening
from labsite.bookings.rules.recurrence import rhythm
from labsite.core.paging import page_of
from labsite.rigs import calibrations
from labsite.rigs.access import get_rig, visible_rigs


def horizon(user: User, rules: Rules) -> datetime | None:
    return None if user.is_operator else rules.latest_start


def rig_calendar(request: HttpRequest) -> HttpResponse:
    user, wanted = person(request), request.GET.get("rig")
    rigs = list(visible_rigs(user, with_retired=True).select_related("rules"))
    bookable = [rig for rig in rigs if takes_bookings(rig)]
    rig = next((rig for rig in rigs if str(rig.pk) == wanted) if wanted else iter(bookable), None)
    if rig is None:
        if wanted:
            raise Http404
        return render(request, "bookings/no_rig.html")
    rules, hindrance = Rules.of(rig), why_not_book(user, rig)
    context = {
        "rig": rig,
        "rigs": bookable,
        "rules": rules,
        "rules_in_words": in_words(rules),
        "oldest_calibration": min(calibrations.current(rig), key=lambda made: made.created_at, default=None),
        "hindrance": hindrance,
        "may_book": not hindrance or (user.is_operator and not rig.retired and not rig.practice),
        "always_open": always_open(rules),
        "opening": next_opening(rules, timezone.now()),
        "horizon": horizon(user, rules),
        "groups": visible_groups(user),
        "longest_title": LONGEST_TITLE,
    }
    return render(request, "bookings/calendar.html", context)


def booking_list(request: HttpRequest) -> HttpResponse:
    user, past = person(request), request.GET.get("show") == "past"
    context = {
        "past": past,
        "page": page_of(request, listed(user, "past" if past else "coming")),
        "requests": requests(user) if user.is_operator else (),
        "wishes": wishes_of(user).select_related("rig"),
        "has_feed": Feed.objects.filter(user=user).exists(),
    }
    return render(request, "bookings/list.html", context)


def booking_context(user: User, booking: Booking) -> dict[str, Any]:
    """For the booking's page, which a later app serves, since it lists runs."""
    admitted, guests, rules = booking.admits(user), list(booking.guests.all()), Rules.of(booking.rig)
    related = visible_bookings(user).unfinished().filter(series=booking.series, holder=booking.holder)
    dates = list(related.select_related("amendment__heir")) if booking.series else []
    series = [one for one in dates if one.state in STANDING]
    attended = Counter(Invitation.objects.filter(booking__in=series).values_list("user", flat=True))
    wishes = booking.rig.wishes.filter(start__lt=booking.end, end__gt=booking.start)
    return {
        "booking": booking,
        "amendment": Amendment.of(booking),
        "guests": [(guest, attended[guest.pk]) for guest in guests],
        "series": series,
        "several": len(series) > 1,
        "series_end": series[-1].start if series else None,
        "rhythm": rhythm([timezone.localdate(one.start) for one in dates]),
        "waiting": wishes.values("user").distinct().count() if booking.unfinished else 0,
        "step": last_step(user, booking) if may_change(user, booking) else None,
        "changeable": booking.unfinished and may_change(user, booking),
        "change_needs_approval": booking.state == State.CONFIRMED
        and state_for(user, booking.rig) == State.PENDING,
        "admitted": admitted,
        "may_check_in": admitted and awaits_arrival(booking),
        "may_leave": booking.unfinished and user in guests,
        "may_repeat": booking not in series[:-1],
        "horizon": horizon(user, rules),
        "longest_title": LONGEST_TITLE,
    }


def rules_form(request: HttpRequest, rig_id: int) -> HttpResponse:
    rig = get_rig(person(request), rig_id)
    require_operator(person(request), "set a rig's booking rules")
    zones = sorted(zoneinfo.available_timezones() | {Rules.of(rig).time_zone})
    context = {"rig": rig, "rules": Rules.of(rig), "zones": zones, "days": list(calendar.day_abbr)}
    return render(request, "bookings/rules.html", context)


@login_not_required
@never_cache
def calendar_feed(request: HttpRequest, secret: str) -> HttpResponse:
    return HttpResponse(feed.read(secret), content_type="text/calendar; charset=utf-8")
