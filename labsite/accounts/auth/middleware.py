from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone

from labsite.accounts import clock
from labsite.accounts.auth.tokens import user_of_request
from labsite.accounts.models import User


def on_own_clock(get_response: Callable[[HttpRequest], HttpResponseBase]) -> Callable:
    """Answers in the time zone of the browser that asks, or else in the one that the person last used."""

    def answer(request: HttpRequest) -> HttpResponseBase:
        user = user_of_request(request) or request.user
        zone = clock.zone_named(request.COOKIES.get(clock.COOKIE, ""))
        if isinstance(user, User):
            if zone and str(zone) != user.time_zone:
                user.time_zone = str(zone)
                user.save(update_fields=["time_zone"])
            zone = user.zone
        with timezone.override(zone):
            return get_response(request)

    return answer


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    """Every page needs a person unless it says otherwise. The API checks its own tokens and sessions."""

    def process_view(
        self, request: HttpRequest, view_func: Callable[..., Any], view_args: Any, view_kwargs: Any
    ) -> HttpResponseBase | None:
        if request.resolver_match and request.resolver_match.namespace == "api":
            return None
        return super().process_view(request, view_func, view_args, view_kwargs)
