"""WebSockets that belong to a person."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any, ClassVar, TypeVar
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.http import Http404, HttpRequest, parse_cookie
from django.utils import timezone

from labsite.accounts import clock
from labsite.accounts.auth.tokens import digest, user_of_token
from labsite.accounts.models import Token, User
from labsite.core.sockets import FORBIDDEN, MESSAGES_PER_S, TOO_MANY, Closed, Message, Rate, Socket


class PersonSocket(Socket):
    """Closes when an access function refuses. Its `review` asks `person`, so a sign-out closes it too."""

    most_open: ClassVar[int]  # Of its kind, for one person in one process.
    by_person: ClassVar[dict[tuple[type, User | None], set["PersonSocket"]]] = defaultdict(set)
    user: User | None = None

    def __init__(self, scope: Any, send: Any) -> None:
        super().__init__(scope, send)
        self.rate = Rate(MESSAGES_PER_S)
        self.token_digest = self.bearer and digest(self.bearer)
        cookies = parse_cookie(self.header(b"cookie"))
        self.session_key = cookies.get(settings.SESSION_COOKIE_NAME, "")
        self.zone = clock.zone_named(cookies.get(clock.COOKIE, ""))

    def person(self) -> User:
        """The owner of the token, or of the session if one of this site's own pages opened the socket."""
        user: object = None
        own_origin = f"{urlsplit(settings.SITE_URL).scheme}://{self.header(b'host')}"
        if self.bearer:
            user = user_of_token(self.bearer)
        elif self.header(b"origin") == own_origin:
            request = HttpRequest()
            request.session = SessionStore(self.session_key)
            user = get_user(request)
        if not isinstance(user, User) or (self.user and self.user.role != user.role):
            raise PermissionDenied
        self.user = user
        return user

    async def accept(self) -> None:
        own = self.by_person[type(self), self.user]
        if len(own) >= self.most_open:
            await self.emit({"type": "websocket.accept"})  # Only an open socket can be given a reason.
            raise Closed(TOO_MANY, f"A person may have at most {self.most_open} such sockets open.")
        own.add(self)
        await super().accept()

    async def leave(self) -> None:
        self.by_person[type(self), self.user].discard(self)

    async def dispatch(self, message: Message) -> None:
        if message["type"] == "websocket.receive" and not self.rate.admits():
            raise Closed(TOO_MANY, f"A socket takes {MESSAGES_PER_S} messages a second.")
        try:
            with timezone.override(self.zone or (self.user.zone if self.user else None)):
                await super().dispatch(message)
        except (PermissionDenied, Http404) as refusal:
            raise Closed(FORBIDDEN) from refusal


S = TypeVar("S", bound=PersonSocket)


def in_doubt(sockets: Collection[S], entitled: QuerySet[User]) -> list[S]:
    """Those whose token, session, role or password has changed, or whose person is not among the entitled.

    It takes three queries at most, so only these few need a `review` of their own.
    """
    people = entitled.filter(is_active=True, pk__in={each.user.pk for each in sockets if each.user})
    standing = set(people.values_list("pk", "role", "password"))
    tokens = Token.objects.filter(digest__in={each.token_digest for each in sockets if each.token_digest})
    sessions = Session.objects.filter(
        pk__in={each.session_key for each in sockets if not each.token_digest}, expire_date__gt=Now()
    )
    keys = {*tokens.values_list("digest", flat=True), *sessions.values_list("pk", flat=True)}
    return [
        each
        for each in sockets
        if (each.token_digest or each.session_key) not in keys
        or not (each.user and (each.user.pk, each.user.role, each.user.password) in standing)
    ]
