from typing import Any

from django.conf import settings
from django.http import HttpRequest


def accounts(request: HttpRequest) -> dict[str, Any]:
    context: dict[str, Any] = {"sends_mail": settings.SENDS_MAIL}
    if request.user.is_authenticated:
        context["unread_notices"] = request.user.notices.filter(read=False).count
    return context
