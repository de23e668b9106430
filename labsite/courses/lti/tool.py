"""The protocol, by pylti1p3. HOLOLAB_LTI names its configuration file."""

import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

import jwt
import requests
from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from pylti1p3.contrib.django import DjangoCacheDataStorage, DjangoMessageLaunch, DjangoOIDCLogin
from pylti1p3.exception import LtiException, LtiServiceException, OIDCException, ToolConfException
from pylti1p3.names_roles import NamesRolesProvisioningService
from pylti1p3.service_connector import ServiceConnector
from pylti1p3.tool_config import ToolConfJsonFile

from hologen.errors import InputError, checked
from labsite.courses.lti.messages import Member, Members, asks_for_link
from labsite.courses.models import PlatformCourse

REFUSALS = (LtiException, OIDCException, ToolConfException, jwt.PyJWTError)
FAILURES = (*REFUSALS, requests.RequestException)
# How far a platform's clock may be from the lab's.
SKEW_S = 60
MOST_PAGES = 200


class Session(requests.Session):
    """The library sets no time-out of its own."""

    def request(self, *args: Any, **options: Any) -> requests.Response:
        return super().request(*args, **{"timeout": 10, **options})


class Storage(DjangoCacheDataStorage):
    """A platform's POST carries no session cookie, so the nonce waits in the cache."""

    def get_session_cookie_name(self) -> None:
        return None


class MessageLaunch(DjangoMessageLaunch):
    def validate_state(self) -> Any:
        """A request for a link signs nobody in, and comes in a frame, which may be denied every cookie."""
        unverified = jwt.decode(self._get_id_token(), options={"verify_signature": False})
        return self if asks_for_link(unverified) else super().validate_state()


class Connector(ServiceConnector):
    """It keeps its own tokens. The library's cache would give one registration those of another."""

    def __init__(self, issuer: str, client_id: str, session: Session) -> None:
        super().__init__(config().find_registration_by_params(issuer, client_id), session)
        self._tokens: dict[str, str] = {}

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        return self._tokens.get(scope_key)

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        self._tokens[scope_key] = access_token

    def encode_jwt(self, message: dict[str, Any], private_key: str, headers: dict[str, str]) -> str:
        return super().encode_jwt(message | _lifetime(), private_key, headers)


def config() -> Any:
    return ToolConfJsonFile(settings.LTI_CONFIG)


def _lifetime() -> dict[str, int]:
    """Platforms refuse a message that was issued in their future."""
    now = int(time.time())
    return {"iat": now - SKEW_S, "exp": now + 4 * SKEW_S}


def signed(message: dict[str, Any]) -> str:
    registration = config().find_registration_by_params(message["aud"], message["iss"])
    headers = {"kid": kid} if (kid := registration.get_kid()) else None
    return jwt.encode(message | _lifetime(), registration.get_tool_private_key(), "RS256", headers)


def begin(request: HttpRequest) -> HttpResponse:
    login = DjangoOIDCLogin(request, config(), launch_data_storage=Storage())
    try:
        return login.redirect(settings.SITE_URL + reverse("courses:lti-launch"))
    except REFUSALS as error:
        raise InputError(f"This lab does not know that platform: {error}") from error


def claims(request: HttpRequest) -> dict[str, Any]:
    """Of a launch that the platform has signed, that this lab began, and that is not yet used."""
    with Session() as session:
        launch = MessageLaunch(request, config(), launch_data_storage=Storage(), requests_session=session)
        # The library allows the clocks no difference at all.
        launch.set_jwt_verify_options({"verify_aud": False, "verify_iat": False, "verify_nbf": False})
        try:
            found: dict[str, Any] = dict(launch.get_launch_data())
        except (*REFUSALS, ValueError) as error:
            raise InputError(
                f"Your platform's sign-in could not be verified ({error}). Open the link in a new tab."
            ) from error
    unused = cache.add(f"lti.used.{found['nonce']}", True, 86_400)
    if not (unused and (launch.is_resource_launch() or launch.is_deep_link_launch())):
        raise InputError("This sign-in cannot be used. Follow the assignment's link on your platform again.")
    if (ahead_s := max(found.get("iat", 0), found.get("nbf", 0)) - time.time()) > SKEW_S:
        raise InputError(f"The platform's clock is {ahead_s:.0f} s ahead of the lab's. Tell an operator.")
    return found | {"aud": launch.get_client_id()}


def members(platform: PlatformCourse) -> Iterator[Member]:
    """From every page of its roster."""
    url: str | None = platform.roster_url
    with Session() as session:
        try:
            connector = Connector(platform.issuer, platform.client_id, session)
            service = NamesRolesProvisioningService(connector, {})
            for _ in range(MOST_PAGES):
                page = service.get_nrps_data(url)
                yield from checked(Members, page["body"]).members
                if not (url := page["next_page_url"]):
                    return
                if urlsplit(url)[:2] != urlsplit(platform.roster_url)[:2]:
                    raise InputError("Its next page is on another server.")
            raise InputError(f"It has more than {MOST_PAGES} pages.")
        except (*FAILURES, InputError) as error:
            raise InputError(f"The roster of {platform} could not be read. {reason(error)}") from error


def reason(error: Exception) -> str:
    """With the platform's own words, which Canvas puts in the body and Moodle in the status line."""
    if isinstance(error, LtiServiceException):
        answer = error.response
        body = "" if "html" in answer.headers.get("Content-Type", "") else answer.text[:250]
        return f"The platform answered {answer.status_code} {answer.reason}. {body}".strip()
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return "The platform did not answer."
    return str(error)[:300]
