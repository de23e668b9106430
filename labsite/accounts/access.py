from typing import cast

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from labsite.accounts.models import User


def person(request: HttpRequest) -> User:
    """Who asks. The middleware and the API turn visitors away before any view runs."""
    return cast(User, request.user)


def require_operator(user: User, action: str) -> None:
    if not user.is_operator:
        raise PermissionDenied(f"Only an operator may {action}.")
