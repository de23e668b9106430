"""The ways in. Every one ends in allauth's login, which asks for the second factor.

Allauth finds its pages by these names, outside any namespace. Its others, such as those that change an
address, are left out: an address is what rosters, shares and campus sign-in know a person by.
"""

import secrets

from allauth.account import views as account
from allauth.account.utils import perform_login
from allauth.socialaccount import views as social
from allauth.socialaccount.adapter import get_adapter
from allauth.socialaccount.models import SocialApp
from allauth.socialaccount.providers.openid_connect import views as campus
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import include, path, re_path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET
from requests import RequestException

from labsite.accounts.auth.tokens import spend_link


@login_not_required
@never_cache
@require_GET
def follow_link(request: HttpRequest, secret: str) -> HttpResponse:
    user = spend_link(secret)
    if user and user != request.user:
        logout(request)
        return perform_login(request, user, email_verification="none")
    if not request.user.is_authenticated:
        messages.error(
            request,
            "That link has been used or has expired. Ask an operator for a new one. "
            "If you run this lab yourself, the command “hololab adduser” with your address prints one.",
        )
        return redirect("account_login")
    return redirect("/")


@login_not_required
def go_to_campus(request: HttpRequest, provider_id: str) -> HttpResponse:
    """With a nonce, which allauth leaves out and some providers demand."""
    try:
        provider = get_adapter().get_app(request, provider_id).get_provider(request)
        nonce = {"nonce": secrets.token_urlsafe()}
        wishes = provider.get_redirect_from_request_kwargs(request)
        wishes["auth_params"] |= nonce
        return provider.redirect(request, data=nonce, **wishes)
    except SocialApp.DoesNotExist:
        raise Http404 from None
    except RequestException:
        messages.error(request, "Campus sign-in does not answer. Try again later, or use a password.")
        return redirect("account_login")


urlpatterns = [
    path("sign-in", account.login, name="account_login"),
    path("sign-in/<str:secret>", follow_link),
    path("sign-out", login_not_required(account.LogoutView.as_view()), name="account_logout"),
    path("sign-up", account.signup, name="account_signup"),
    path("sign-up/waiting", account.account_inactive, name="account_inactive"),
    path("sign-up/confirm", account.email_verification_sent, name="account_email_verification_sent"),
    path("sign-up/confirm/<str:key>", account.confirm_email, name="account_confirm_email"),
    path("password", account.password_reset, name="account_reset_password"),
    path("password/asked", account.password_reset_done, name="account_reset_password_done"),
    re_path(
        r"^password/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>.+)$",
        account.password_reset_from_key,
        name="account_reset_password_from_key",
    ),
    path("account/password", account.password_change, name="account_change_password"),
    path("account/password/first", account.password_set, name="account_set_password"),
    path("account/confirm", account.reauthenticate, name="account_reauthenticate"),
    path("account/two-factor/", include("allauth.mfa.urls")),
    path("oidc/cancelled", social.login_cancelled, name="socialaccount_login_cancelled"),
    path("oidc/<slug:provider_id>", go_to_campus, name="openid_connect_login"),
    path("oidc/<slug:provider_id>/callback", campus.callback, name="openid_connect_callback"),
]
