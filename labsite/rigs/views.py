from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from hologen.procedures import still_to_calibrate
from labsite.accounts.access import person, require_operator
from labsite.notices import refusals_shown
from labsite.rigs import control
from labsite.rigs.access import get_rig, visible_rigs
from labsite.rigs.calibrations import setup_of
from labsite.rigs.forms import RigForm
from labsite.rigs.models import Rig


def rig_list(request: HttpRequest) -> HttpResponse:
    return render(request, "rigs/list.html", {"rigs": visible_rigs(person(request))})


def new_rig(request: HttpRequest) -> HttpResponse:
    require_operator(person(request), "add a rig")
    form = RigForm(request.POST or None)
    if form.is_valid():
        return show_token(request, *control.add_rig(person(request), form.cleaned_data["name"]))
    return render(request, "rigs/new.html", {"form": form})


@never_cache
def show_token(request: HttpRequest, rig: Rig, secret: str) -> HttpResponse:
    context = {"rig": rig, "secret": secret, "site": request.build_absolute_uri("/").rstrip("/")}
    return render(request, "rigs/token.html", context)


def detail(request: HttpRequest, rig_id: int) -> HttpResponse:
    rig = get_rig(person(request), rig_id)
    remaining = still_to_calibrate(setup_of(rig)) if rig.description else []
    return render(request, "rigs/detail.html", {"rig": rig, "remaining": remaining})


@require_POST
def act(request: HttpRequest, rig_id: int) -> HttpResponse:
    user = person(request)
    rig = get_rig(user, rig_id)
    with refusals_shown(request):
        match action := request.POST.get("action"):
            case "new-token":
                return show_token(request, rig, control.replace_token(user, rig))
            case "revoke-token":
                control.revoke_token(user, rig)
            case "open" | "restrict":
                control.set_open(user, rig, action == "open")
            case "attend" | "leave":
                control.set_attended(user, rig, action == "attend")
            case "stop":
                control.raise_stop(user, rig)
            case "clear-stop":
                control.clear_stop(user, rig, request.POST.get("stop", ""))
            case _:
                return HttpResponseBadRequest("There is no such action.")
    return redirect(rig)
