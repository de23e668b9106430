"""The protocol, by pylti1p3. HOLOLAB_LTI names its configuration file."""

from typing import Any

import requests
from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from jwt import PyJWTError
from pylti1p3.contrib.django import DjangoCacheDataStorage, DjangoMessageLaunch, DjangoOIDCLogin
from pylti1p3.exception import LtiException, OIDCException, ToolConfException
from pylti1p3.tool_config import ToolConfJsonFile

from hologen.errors import InputError

REFUSALS = (LtiException, OIDCException, ToolConfException, PyJWTError)


class Session(requests.Session):
    """The library sets no time-out of its own."""

    def request(self, *args: Any, **options: Any) -> requests.Response:
        return super().request(*args, **{"timeout": 10, **options})


def config() -> Any:
    return ToolConfJsonFile(settings.LTI_CONFIG)


def begin(request: HttpRequest) -> HttpResponse:
    # A platform's POST carries no session cookie, so the nonce waits in the cache.
    login = DjangoOIDCLogin(request, config(), launch_data_storage=DjangoCacheDataStorage())
    try:
        return login.redirect(settings.SITE_URL + reverse("courses:lti-launch"))
    except REFUSALS as error:
        raise InputError(f"This lab does not know that platform: {error}") from error


def claims(request: HttpRequest) -> dict[str, Any]:
    """Of a launch that the platform has signed, that this browser began, and that is not yet used."""
    storage = DjangoCacheDataStorage()
    with Session() as session:
        launch = DjangoMessageLaunch(request, config(), launch_data_storage=storage, requests_session=session)
        try:
            found = dict(launch.get_launch_data())
        except (*REFUSALS, ValueError) as error:
            raise InputError(f"The launch could not be verified ({error}). Open it in a new tab.") from error
    if not launch.is_resource_launch() or not cache.add(f"lti.used.{found['nonce']}", True, 86_400):
        raise InputError("This launch cannot be used. Follow the assignment's link on your platform again.")
    return found | {"aud": launch.get_client_id()}
