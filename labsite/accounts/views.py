"""The pages of a person's own account, of groups, and of the operators' people and audit log."""

from allauth.mfa.utils import is_mfa_enabled
from django.db.models import Count, F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from labsite.accounts import audit
from labsite.accounts.access import get_person, person, visible_people
from labsite.accounts.directory.groups import get_group, visible_groups
from labsite.accounts.models import Group, User
from labsite.accounts.roles import Role
from labsite.core.paging import page_of

MOST_SUGGESTED = 500


@never_cache
@require_GET
def account(request: HttpRequest) -> HttpResponse:
    user = person(request)
    context = {"page": page_of(request, user.tokens.order_by("-pk")), "two_factor": is_mfa_enabled(user)}
    return render(request, "accounts/account.html", context)


@never_cache
@require_GET
def notices(request: HttpRequest) -> HttpResponse:
    page = page_of(request, person(request).notices.all())
    person(request).notices.filter(pk__in=[notice.pk for notice in page]).update(read=True)
    return render(request, "accounts/notices.html", {"page": page})


@require_GET
def group_list(request: HttpRequest) -> HttpResponse:
    groups = Group.objects.filter(pk__in=visible_groups(person(request))).annotate(size=Count("members"))
    return render(request, "accounts/groups.html", {"page": page_of(request, groups.order_by("name", "pk"))})


@require_GET
def group_page(request: HttpRequest, group_id: int) -> HttpResponse:
    user = person(request)
    group = get_group(user, group_id)
    others = (
        User.objects.filter(is_active=True)
        .exclude(groups=group)
        .order_by(F("last_login").desc(nulls_last=True))
    )
    context = {
        "group": group,
        "others": others.values_list("email", "name")[:MOST_SUGGESTED],
        "page": page_of(request, group.members.order_by("email")),
        "manages": user.is_operator and group.kind == Group.Kind.RESEARCH,
    }
    return render(request, "accounts/group.html", context)


@never_cache
@require_GET
def people_page(request: HttpRequest) -> HttpResponse:
    found = visible_people(person(request), request.GET.get("q", ""))
    return render(request, "accounts/people.html", {"page": page_of(request, found), "roles": Role.choices})


@never_cache
@require_GET
def person_page(request: HttpRequest, person_id: int) -> HttpResponse:
    by, user = person(request), get_person(person(request), person_id)
    history = audit.entries(by, kind="user").filter(subject_id=str(user.pk))
    context = {"person": user, "roles": Role.choices, "page": page_of(request, history, 20)}
    context["delayed_mail"] = user.outbox.exclude(error="").order_by("due_at").first()
    return render(request, "accounts/person.html", context)


@require_GET
def audit_page(request: HttpRequest) -> HttpResponse:
    by = person(request)
    context = {
        "page": page_of(request, audit.entries(by, request.GET.get("q", ""), request.GET.get("kind", ""))),
        "kinds": audit.entries(by).order_by("kind").values_list("kind", flat=True).distinct(),
    }
    return render(request, "accounts/audit.html", context)
