from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from labsite.accounts.access import person
from labsite.reports.access import design_runs
from labsite.rigs.access import visible_rigs
from labsite.runs.models import FINAL, Run

LATEST = 6


def index(request: HttpRequest) -> HttpResponse:
    user = person(request)
    runs, unfinished = design_runs(user).filter(owner=user), Run.objects.exclude(state__in=FINAL)
    context = {
        "rigs": [(rig, unfinished.filter(rig=rig).count()) for rig in visible_rigs(user)],
        "running": runs.exclude(state__in=FINAL).reverse(),
        "latest": runs.filter(state__in=FINAL)[:LATEST],
    }
    return render(request, "home/index.html", context)
