"""A person's own pages: their account and their notices."""

from allauth.mfa.utils import is_mfa_enabled
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from labsite.accounts import people, tokens
from labsite.accounts.access import person
from labsite.accounts.forms import NamingForm, TokenForm
from labsite.notices import refusals_shown
from labsite.paging import page_of


@never_cache
def account(request: HttpRequest) -> HttpResponse:
    user, form, secret = person(request), TokenForm(request.POST or None), None
    if form.is_valid():
        with refusals_shown(request):
            secret, form = tokens.issue_token(user, form.cleaned_data["name"]), TokenForm()
    context = {
        "form": form,
        "secret": secret,
        "page": page_of(request, user.tokens.order_by("-pk")),
        "two_factor": is_mfa_enabled(user),
    }
    return render(request, "accounts/account.html", context)


@require_POST
def rename(request: HttpRequest) -> HttpResponse:
    if (form := NamingForm(request.POST)).is_valid():
        people.rename(person(request), person(request), form.cleaned_data["name"])
        messages.success(request, "Your name is saved.")
    else:
        messages.error(request, str(form.errors["name"][0]))
    return redirect("accounts:account")


@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    tokens.revoke_token(person(request), token_id)
    messages.success(request, "The token is revoked.")
    return redirect("accounts:account")


@never_cache
@require_GET
def notices(request: HttpRequest) -> HttpResponse:
    page = page_of(request, person(request).notices.all())
    person(request).notices.filter(pk__in=[notice.pk for notice in page]).update(read=True)
    return render(request, "accounts/notices.html", {"page": page})
