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
from django.template.loader import render_to_string
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from hologen.errors import InputError, checked
from labsite.accounts.access import person
from labsite.core.paging import page_of
from labsite.courses.access import enrolments_of
from labsite.courses.lti import deep_linking
from labsite.courses.lti.launching import enter, person_of
from labsite.courses.lti.messages import DeepLinkLaunch, ResourceLaunch, asks_for_link
from labsite.courses.models import Assignment, Role

PENDING = "lti_launch"


def with_tool(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def configured(request: HttpRequest, **parts: str) -> HttpResponse:
        if not settings.LTI_CONFIG:
            raise Http404
        try:
            return view(request, import_module("labsite.courses.lti.tool"), **parts)
        except InputError as error:
            if is_framed(request):
                return framed({"reason": error}, status=400)
            return render(request, "courses/refused.html", {"reason": error}, status=400)

    return configured


def is_framed(request: HttpRequest) -> bool:
    return request.headers.get("Sec-Fetch-Dest") == "iframe"


def framed(context: dict[str, Any], posts_to: str = "'none'", status: int = 200) -> HttpResponse:
    """The one page that another site may frame. It knows no session, so a stolen click does nothing."""
    response = HttpResponse(render_to_string("courses/lti_frame.html", context), status=status)
    response["Content-Security-Policy"] = f"default-src 'self'; base-uri 'none'; form-action {posts_to}"
    response.xframe_options_exempt = True
    return response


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
    if asks_for_link(claims := tool.claims(request)):
        asked = checked(DeepLinkLaunch, claims)
        back = asked.return_url
        context = {"ticket": deep_linking.new_ticket(asked), "return_url": back}
        return framed(context, posts_to=f"{back.scheme}://{back.host}:{back.port}")
    if is_framed(request):
        raise InputError(
            "The lab needs a tab of its own. The instructor must set this link to open a new one."
        )
    launched = checked(ResourceLaunch, claims)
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
    launched = checked(ResourceLaunch, request.session.pop(PENDING))
    if launched.email.lower() != person(request).email:
        raise InputError(f"Sign in as {launched.email}, and follow the link on your platform again.")
    return redirect(enter(launched, person(request)))


@never_cache
@with_tool
def choose(request: HttpRequest, tool: Any, ticket: str) -> HttpResponse:
    asked, user = deep_linking.asked(ticket), person(request)
    if not user.may_teach:
        raise InputError(f"{user.email} is not an instructor in this lab. An operator can make you one.")
    taught = enrolments_of(user).filter(role=Role.INSTRUCTOR, course__archived=False).values("course")
    assignments = Assignment.objects.filter(course__in=taught).select_related("course").defer("handout")
    context = {
        "asked": asked,
        "ticket": ticket,
        "page": page_of(request, assignments.order_by("-course", "pk")),
    }
    return render(request, "courses/lti_choose.html", context)


@login_not_required
@never_cache
@with_tool
def chosen(request: HttpRequest, tool: Any, ticket: str) -> HttpResponse:
    """The frame asks until there is something to post to the platform."""
    message = deep_linking.answer(ticket)
    return JsonResponse({"jwt": message and tool.signed(message)})
