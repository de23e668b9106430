from typing import get_args

from django.conf import settings
from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from hologen import METHODS
from hologen.errors import InputError, checked
from labsite.accounts.access import person
from labsite.bookings.access import get_booking
from labsite.bookings.agenda import listed
from labsite.bookings.models import Booking, State
from labsite.bookings.views import booking_context
from labsite.core.paging import page_of
from labsite.designs.access import designs_for
from labsite.home.attention import matters
from labsite.home.booked_runs import belonging_to
from labsite.home.usage import Kind, UsagePeriod, usage, usual_periods
from labsite.reports.access import recorded_runs
from labsite.rigs.access import visible_rigs
from labsite.runs.models import FINAL, UNFINISHED, Run

RUNNING, LATEST, NEXT_BOOKINGS, OFFERED_DESIGNS, CHARTED = 10, 6, 3, 100, 15
RECENT_DESIGNS = 3


def index(request: HttpRequest) -> HttpResponse:
    user = person(request)
    runs = recorded_runs(user).filter(owner=user)
    due = Run.objects.filter(state__in=UNFINISHED).exclude(prepared_for__start__gt=timezone.now())
    queued = dict(due.values_list("rig").annotate(Count("pk")))
    held = Booking.objects.unfinished().filter(state=State.CONFIRMED, start__lte=timezone.now())
    holds = {booking.rig_id: booking for booking in held}
    rigs, designs = list(visible_rigs(user)), designs_for(user, "manage").filter(trashed=False)
    running = list(runs.filter(state__in=UNFINISHED).reverse()[:RUNNING])
    latest = list(runs.filter(state__in=FINAL)[:LATEST])
    context = {
        "matters": matters(user, rigs) if user.is_operator else [],
        "newcomer": not (running or latest),
        "designs": designs.order_by("-updated", "-pk")[:RECENT_DESIGNS],
        "rigs": [(rig, queued.get(rig.pk), holds.get(rig.pk)) for rig in rigs],
        "bookings": listed(user, "coming")[:NEXT_BOOKINGS],
        "running": running,
        "latest": latest,
    }
    return render(request, "home/index.html", context)


def booking_page(request: HttpRequest, booking_id: int) -> HttpResponse:
    user = person(request)
    booking = get_booking(user, booking_id)
    context, its_runs = booking_context(user, booking), belonging_to(booking)
    page = page_of(request, recorded_runs(user).filter(its_runs))
    context |= {
        "page": page,
        "others": Run.objects.filter(its_runs, binned_at=None).count() - page.paginator.count,
        "may_prepare": context["admitted"] and booking.unfinished and booking.state == State.CONFIRMED,
        "designs": designs_for(user).filter(trashed=False).order_by("-updated")[:OFFERED_DESIGNS],
        "methods": METHODS,
    }
    return render(request, "home/booking.html", context)


def usage_page(request: HttpRequest) -> HttpResponse:
    try:
        period = checked(UsagePeriod, request.GET.dict())
    except InputError:
        advice = "Choose days in the years 2000 to 2199, with the last day on or after the first."
        messages.error(request, f"That period cannot be shown. {advice} These are the last four weeks.")
        period = UsagePeriod()
    page = page_of(request, usage(person(request), period))
    charted = [dict(row) for row in page[:CHARTED]]
    context = {"period": period, "kinds": get_args(Kind), "page": page, "charted": charted}
    context |= {"periods": usual_periods(), "lab_zone": settings.TIME_ZONE}
    return render(request, "home/usage.html", context)
