"""WebSockets that belong to a person."""

from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, parse_cookie

from labsite.accounts.models import User
from labsite.accounts.tokens import user_of_token
from labsite.database import in_thread
from labsite.sockets import FORBIDDEN, Closed, Socket


class PersonSocket(Socket):
    """Closes when an access function refuses, and at the review after a sign-out, revocation or new role."""

    role: str | None = None
    asked = False  # Whether `person` was called for the message in hand

    def person(self) -> User:
        """The owner of the token, or of the session if one of this site's own pages opened the socket."""
        user: object = None
        own_origin = f"{urlsplit(settings.SITE_URL).scheme}://{self.header(b'host')}"
        if self.bearer:
            user = user_of_token(self.bearer)
        elif self.header(b"origin") == own_origin:
            request = HttpRequest()
            cookies = parse_cookie(self.header(b"cookie"))
            request.session = SessionStore(cookies.get(settings.SESSION_COOKIE_NAME))
            user = get_user(request)
        if not isinstance(user, User) or self.role not in (None, user.role):
            raise PermissionDenied
        self.role, self.asked = user.role, True
        return user

    async def dispatch(self, message: dict[str, Any]) -> None:
        try:
            self.asked = False
            await super().dispatch(message)
            if message["type"] == "review" and not self.asked:
                await in_thread(self.person)
        except (PermissionDenied, Http404) as refusal:
            raise Closed(FORBIDDEN) from refusal
