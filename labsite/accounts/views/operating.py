"""The operators' pages: people and the audit log."""

from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from labsite.accounts import anonymising, audit, people
from labsite.accounts.access import get_person, person, visible_people
from labsite.accounts.forms import InvitationForm, PersonForm
from labsite.accounts.models import User
from labsite.notices import refusals_shown
from labsite.paging import page_of


@never_cache
def show_link(request: HttpRequest, user: User) -> HttpResponse:
    link = people.copy_password_link(person(request), user)
    return render(request, "accounts/link.html", {"person": user, "link": link})


def people_page(request: HttpRequest) -> HttpResponse:
    found = visible_people(person(request), request.GET.get("q", ""))
    form = InvitationForm(request.POST or None)
    if form.is_valid():
        with refusals_shown(request):
            user = people.invite(person(request), **form.cleaned_data)
            if not settings.SENDS_MAIL:
                return show_link(request, user)
            messages.success(request, f"An invitation is on its way to {user.email}.")
            return redirect(user)
    return render(request, "accounts/people.html", {"page": page_of(request, found), "form": form})


def person_page(request: HttpRequest, person_id: int) -> HttpResponse:
    by, user = person(request), get_person(person(request), person_id)
    form = PersonForm(request.POST or None, initial=vars(user))
    if form.is_valid():
        with refusals_shown(request), transaction.atomic():
            people.update(by, user, form.cleaned_data["role"], "approve" in request.POST or None)
            people.rename(by, user, form.cleaned_data["name"])
            people.set_training(by, user, form.cleaned_data["qualified_until"])
            messages.success(request, f"{user} is {'approved' if 'approve' in request.POST else 'saved'}.")
            return redirect(user)
    history = audit.entries(by, kind="user").filter(subject_id=str(user.pk))
    context = {"person": user, "form": form, "page": page_of(request, history, 20)}
    return render(request, "accounts/person.html", context)


@require_POST
def act(request: HttpRequest, person_id: int) -> HttpResponse:
    by, user = person(request), get_person(person(request), person_id)
    with refusals_shown(request):
        match action := request.POST.get("action"):
            case "link":
                return show_link(request, user)
            case "remove" | "restore":
                people.update(by, user, active=action == "restore")
            case "reset-two-factor":
                people.reset_two_factor(by, user)
            case "anonymise":
                anonymising.anonymise(by, user)
            case "decline":
                anonymising.decline(by, user)
                messages.success(request, "The sign-up is declined.")
                return redirect("accounts:people")
            case _:
                return HttpResponseBadRequest("There is no such action.")
    return redirect(user)


@require_GET
def audit_page(request: HttpRequest) -> HttpResponse:
    by = person(request)
    context = {
        "page": page_of(request, audit.entries(by, request.GET.get("q", ""), request.GET.get("kind", ""))),
        "kinds": audit.entries(by).order_by("kind").values_list("kind", flat=True).distinct(),
    }
    return render(request, "accounts/audit.html", context)
