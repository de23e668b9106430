"""The addresses that a platform is given. They do not exist until the lab is configured for one."""

from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import Any

from allauth.account.utils import perform_login
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.csrf import csrf_exempt

from hologen.errors import InputError, checked
from labsite.accounts.access import person
from labsite.courses.lti.launching import Launch, enter, person_of

PENDING = "lti_launch"


def with_tool(view: Callable[[HttpRequest, Any], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    @wraps(view)
    def configured(request: HttpRequest) -> HttpResponse:
        if not settings.LTI_CONFIG:
            raise Http404
        try:
            return view(request, import_module("labsite.courses.lti.tool"))
        except InputError as error:
            return render(request, "courses/refused.html", {"reason": error}, status=400)

    return configured


@login_not_required
@with_tool
def keys(request: HttpRequest, tool: Any) -> HttpResponse:
    return JsonResponse(tool.config().get_jwks())


@login_not_required
@csrf_exempt
@with_tool
def login(request: HttpRequest, tool: Any) -> HttpResponse:
    return tool.begin(request)


@login_not_required
@csrf_exempt
@with_tool
def launch(request: HttpRequest, tool: Any) -> HttpResponse:
    launched = checked(Launch, claims := tool.claims(request))
    with transaction.atomic():
        if (user := person_of(launched)) is None:
            request.session[PENDING] = claims
            return redirect("courses:lti-link")
        page = enter(launched, user)
    return perform_login(request, user, redirect_url=page)


@with_tool
def link(request: HttpRequest, tool: Any) -> HttpResponse:
    """The person has now signed in here, in the browser that made the launch."""
    if PENDING not in request.session:
        raise InputError("Follow the assignment's link on your platform again.")
    launched = checked(Launch, request.session.pop(PENDING))
    if launched.email.lower() != person(request).email:
        raise InputError(f"Sign in as {launched.email}, and follow the link on your platform again.")
    return redirect(enter(launched, person(request)))
