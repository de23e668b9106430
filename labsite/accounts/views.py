from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.forms import modelform_factory
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from labsite.accounts.access import person
from labsite.accounts.models import Token
from labsite.accounts.tokens import issue_token, spend_link

TokenForm = modelform_factory(Token, fields=["name"])


@login_not_required
@never_cache
@require_GET
def follow_link(request: HttpRequest, secret: str) -> HttpResponse:
    if user := spend_link(secret):
        login(request, user)
    elif not request.user.is_authenticated:
        messages.error(request, "That link has been used or has expired. Ask an operator for a new one.")
        return redirect("accounts:sign-in")
    return redirect("/")


@never_cache
def tokens(request: HttpRequest) -> HttpResponse:
    user, form, secret = person(request), TokenForm(request.POST or None), None
    if form.is_valid():
        secret, form = issue_token(user, form.cleaned_data["name"]), TokenForm()
    context = {"form": form, "secret": secret, "tokens": user.tokens.order_by("-pk")}
    return render(request, "accounts/tokens.html", context)


@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    get_object_or_404(person(request).tokens, pk=token_id).delete()
    messages.success(request, "The token is revoked.")
    return redirect("accounts:tokens")


def password(request: HttpRequest) -> HttpResponse:
    user = person(request)
    form = (PasswordChangeForm if user.has_usable_password() else SetPasswordForm)(user, request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is set.")
        return redirect("accounts:tokens")
    return render(request, "accounts/password.html", {"form": form})
