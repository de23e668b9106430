"""Where the lab's sign-in differs from allauth's defaults."""

import logging
import time
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.utils import has_verified_email
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest
from django.shortcuts import redirect

from labsite.accounts import notifications
from labsite.accounts.auth import sign_up
from labsite.accounts.clock import lab_today
from labsite.accounts.directory import people
from labsite.accounts.mentions import Mention
from labsite.accounts.models import Mail, User

logger = logging.getLogger(__name__)

TWO_FACTOR_SINCE = "two_factor_since"
JUST_NOW_S = 300


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": "The address or the password is wrong. Check both, and try again.",
        "email_taken": "This address has an account already. Sign in, or ask for a new password.",
        "enter_current_password": "That is not your current password.",
        "too_many_login_attempts": "Too many failed sign-ins. Wait five minutes, and try again.",
    }

    def new_user(self, request: HttpRequest) -> User:
        return sign_up.newcomer(request)

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        message = self.render_mail(template_prefix, email, {"email": email, **context})
        owners = User.objects.filter(email=email.lower())
        notifications.mail(Mail(user=user, subject=message.subject, body=message.body) for user in owners)

    def send_password_reset_mail(self, user: User, email: str, context: dict[str, Any]) -> None:
        if settings.SENDS_MAIL:
            subject = "Someone asked for a new password for your account at the holography lab."
            notifications.mail([people.password_mail(user, subject)])
        else:
            notifications.tell_operators(
                (Mention(user, user.email), " has forgotten their password"),
                "The lab sends no mail. Make a password link on their page, and give it to them yourself.",
                user.get_absolute_url(),
                key=f"password:{user.pk}:{lab_today()}",
            )

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return "/account"

    def is_reauthentication_required(self, **kwargs: Any) -> bool:
        if time.time() - self.request.session.get(TWO_FACTOR_SINCE, 0) < JUST_NOW_S:
            return False  # They gave a code to turn it on, and their recovery codes are next.
        # Someone who has only ever used a link or campus sign-in has nothing to be asked for.
        required = super().is_reauthentication_required(**kwargs)
        return required and bool(self.get_reauthentication_methods(self.request.user))


class CampusAdapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> None:
        nonce = sociallogin.state.get("data", {}).get("nonce")
        if sociallogin.account.extra_data.get("id_token", {}).get("nonce", nonce) != nonce:
            messages.error(request, "Your campus replied to another sign-in. Try again, or tell an operator.")
            raise ImmediateHttpResponse(redirect("account_login"))
        # A campus identity finds its account by address. It is never attached to whoever is signed in.
        sociallogin.state["process"] = "login"
        if sociallogin.account.pk:
            return
        if not any(address.verified for address in sociallogin.email_addresses):
            messages.error(request, "Your campus did not confirm your email address. Tell an operator.")
            raise ImmediateHttpResponse(redirect("account_login"))
        if sociallogin.is_existing and not has_verified_email(sociallogin.user):
            # Someone else may have signed up under this address. Allauth removes their password.
            sociallogin.user.tokens.all().delete()

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, error: Any = None, exception: Any = None, **more: Any
    ) -> None:
        """The page sends people to an operator, who needs the cause."""
        cause = exception or request.GET.get("error") or "The browser began no such sign-in"
        advice = "If the provider refuses the lab, check HOLOLAB_OIDC_SECRET and HOLOLAB_OIDC_AUTH_METHOD."
        logger.warning("Campus sign-in failed: %r. %s", str(cause)[:300], advice)

    def populate_user(self, request: HttpRequest, sociallogin: Any, data: dict[str, Any]) -> User:
        user = super().populate_user(request, sociallogin, data)
        user.name = str(data.get("name") or "")[:150]
        return user
