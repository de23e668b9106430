from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from hologen.procedures import still_to_calibrate
from labsite.accounts.access import person, require_operator
from labsite.rigs.access import get_rig, visible_rigs
from labsite.rigs.calibrations import damaged, setup_of


def rig_list(request: HttpRequest) -> HttpResponse:
    rigs = list(visible_rigs(person(request), with_retired=True))
    realistic = next((rig for rig in rigs if rig.realistic and not rig.switched_off), None)
    in_service, retired = [rig for rig in rigs if not rig.retired], [rig for rig in rigs if rig.retired]
    return render(request, "rigs/list.html", {"rigs": in_service, "retired": retired, "realistic": realistic})


def new_rig(request: HttpRequest) -> HttpResponse:
    require_operator(person(request), "add a rig")
    return render(request, "rigs/new.html")


def detail(request: HttpRequest, rig_id: int) -> HttpResponse:
    rig = get_rig(person(request), rig_id)
    remaining = still_to_calibrate(setup_of(rig, skip_damaged=True)) if rig.description else []
    return render(request, "rigs/detail.html", {"rig": rig, "remaining": remaining, "damaged": damaged(rig)})


def rig_settings(request: HttpRequest, rig_id: int) -> HttpResponse:
    rig = get_rig(person(request), rig_id)
    require_operator(person(request), "change a rig's settings")
    return render(request, "rigs/settings.html", {"rig": rig})
