"""The root of the HTTP API. Every refusal is a 4xx whose `detail` is one readable message."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError
from ninja.openapi.schema import OpenAPISchema
from ninja.security import HttpBearer, SessionAuth

from hologen.errors import FieldError, InputError
from labsite.accounts.auth.tokens import user_of_request
from labsite.accounts.models import User
from labsite.bookings.rules.checks import Refusal
from labsite.core.body_limits import JsonParser
from labsite.core.confirmations import Unconfirmed
from labsite.core.edits import Conflict
from labsite.core.idempotency import once
from labsite.core.storage import DamagedFile
from labsite.rigs.access import Unavailable


class TokenAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := user_of_request(request):
            request.user = user
        return user


class PageAuth(SessionAuth):
    def __call__(self, request: HttpRequest) -> object:
        # Without this, a script with a wrong token would be told about CSRF.
        if not request.user.is_authenticated:
            return None
        try:
            return super().__call__(request)
        except HttpError:
            raise PermissionDenied(
                "This page was opened before you last signed in. Reload it and try again."
            ) from None


class Api(NinjaAPI):
    """Ninja would describe every call anew for each reader."""

    @cached_property
    def described(self) -> OpenAPISchema:
        return super().get_openapi_schema()

    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        return self.described


api = Api(
    title="Hololab",
    version="1",
    description="Send `Authorization: Bearer TOKEN`, with a token from your Account page. Lists are paged by "
    "`limit` and `offset`. A refusal is a 4xx with a readable `detail`, and with `fields` if single "
    "fields are at fault. What you may not see is a 404.",
    urls_namespace="api",
    auth=[TokenAuth(), PageAuth()],
    parser=JsonParser(),
)
api.add_decorator(once)
for app in (
    "accounts",
    "rigs",
    "designs",
    "bookings",
    "runs",
    "weights",
    "reports",
    "courses",
    "archive.eln",
    "archive.publishing",
    "archive",
    "home",
):
    api.add_router("", f"labsite.{app}.api.router")


@login_not_required
@csrf_exempt
def no_such_call(request: HttpRequest, call: str) -> HttpResponse:
    return JsonResponse({"detail": "There is no such call. /api/v1/openapi.json lists them."}, status=404)


def explain_methods(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable:
    """Middleware, since Ninja refuses a wrong method in plain text and asks no handler."""

    def explained(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if response.status_code != 405 or not request.path.startswith("/api/"):
            return response
        detail = f"This call takes {response['Allow']}, not {request.method}."
        return JsonResponse({"detail": detail}, status=405, headers={"Allow": response["Allow"]})

    return explained


def refuse(status: int, request: HttpRequest, error: object) -> HttpResponse:
    return api.create_response(request, {"detail": str(error)}, status=status)


for kind, status in {PermissionDenied: 403, Unavailable: 409, DamagedFile: 409, InputError: 422}.items():
    api.add_exception_handler(kind, partial(refuse, status))


@api.exception_handler(Refusal)
def refuse_slot(request: HttpRequest, error: Refusal) -> HttpResponse:
    body = {"detail": str(error), "rule": error.rule, "next_free": error.next_free and vars(error.next_free)}
    status = 409 if error.rule == "clash" else 422
    return api.create_response(request, body | {"own": error.own}, status=status)


@api.exception_handler(Conflict)
def refuse_overwriting(request: HttpRequest, error: Conflict) -> HttpResponse:
    return api.create_response(request, {"detail": str(error), "current": error.current}, status=409)


@api.exception_handler(Unconfirmed)
def ask_first(request: HttpRequest, question: Unconfirmed) -> HttpResponse:
    return question.response()


@api.exception_handler(HttpError)
def refuse_plainly(request: HttpRequest, error: HttpError) -> HttpResponse:
    """Ninja hides the parser's reason behind "Cannot parse request body"."""
    reason = error.__cause__ if isinstance(error.__cause__, InputError) else error
    return refuse(error.status_code, request, reason)


@api.exception_handler(Http404)
def refuse_missing(request: HttpRequest, error: Http404) -> HttpResponse:
    return refuse(404, request, "It does not exist any more, or you do not have access to it.")


@api.exception_handler(FieldError)
def refuse_fields(request: HttpRequest, *errors: FieldError) -> HttpResponse:
    """static/site/refusal.js puts each field's label in the place of its `subject`."""
    fields = [{"path": error.path, "subject": error.subject, "message": str(error)} for error in errors]
    return api.create_response(request, {"detail": " ".join(map(str, errors)), "fields": fields}, status=422)


@api.exception_handler(ValidationError)
def refuse_request(request: HttpRequest, error: ValidationError) -> HttpResponse:
    """Ninja starts a fault's place with the part of the request, and for a body with our name for it."""
    faults = [FieldError.of(fault, 2 if fault["loc"][0] == "body" else 1) for fault in error.errors[:50]]
    # A list whose only entry is faulty is also reported as empty.
    around = {fault.path[:end] for fault in faults for end in range(len(fault.path))}
    faults = [fault for fault in faults if fault.path not in around]
    # A value that fits no member of a union has a fault for each.
    return refuse_fields(request, *[*{fault.path: fault for fault in faults}.values()][:5])
