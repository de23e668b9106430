from django.db.models import Count
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from labsite.accounts import staffing
from labsite.accounts.access import person, person_with_address, require_operator
from labsite.accounts.forms import GroupForm
from labsite.accounts.groups import get_group, managed_group, visible_groups
from labsite.accounts.models import Group
from labsite.notices import refusals_shown
from labsite.paging import page_of


def group_list(request: HttpRequest) -> HttpResponse:
    user, form = person(request), GroupForm(request.POST or None)
    if request.method == "POST":
        require_operator(user, "make a group")
    if form.is_valid():
        with refusals_shown(request):
            return redirect(staffing.save_group(user, Group(), **form.cleaned_data))
    groups = Group.objects.filter(pk__in=visible_groups(user)).annotate(size=Count("members"))
    context = {"page": page_of(request, groups.order_by("name", "pk")), "form": form}
    return render(request, "accounts/groups.html", context)


def group_page(request: HttpRequest, group_id: int) -> HttpResponse:
    user = person(request)
    group = (managed_group if request.method == "POST" else get_group)(user, group_id)
    form = GroupForm(request.POST or None, initial=vars(group))
    if form.is_valid():
        with refusals_shown(request):
            return redirect(staffing.save_group(user, group, **form.cleaned_data))
    context = {
        "group": group,
        "form": form,
        "page": page_of(request, group.members.order_by("email")),
        "manages": user.is_operator and group.kind == Group.Kind.RESEARCH,
    }
    return render(request, "accounts/group.html", context)


@require_POST
def act(request: HttpRequest, group_id: int) -> HttpResponse:
    by, group = person(request), managed_group(person(request), group_id)
    email = request.POST.get("email", "").replace("\0", "")
    with refusals_shown(request):
        match request.POST.get("action"):
            case "add":
                staffing.add_member(by, group, person_with_address(email))
            case "remove":
                staffing.remove_member(by, group, get_object_or_404(group.members, email=email))
            case "delete":
                staffing.delete_group(by, group)
                return redirect("accounts:groups")
            case _:
                return HttpResponseBadRequest("There is no such action.")
    return redirect(group)
