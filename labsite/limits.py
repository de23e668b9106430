"""Django spools a request's whole body to disk before it asks who sent it, so the size is checked first."""

import json
from collections.abc import Callable
from typing import Any

from django.conf import settings

JSON = (b"content-type", b"application/json")


class TooLarge(Exception):
    pass


def limit_bodies(application: Callable) -> Callable:
    async def limited(scope: Any, receive: Any, send: Any) -> None:
        limit, received = settings.DATA_UPLOAD_MAX_MEMORY_SIZE, 0
        declared = int(dict(scope["headers"]).get(b"content-length", 0))

        async def counted() -> dict[str, Any]:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if max(received, declared) > limit:
                raise TooLarge
            return message

        try:
            await application(scope, counted, send)
        except TooLarge:
            body = json.dumps({"detail": f"A request may have {limit >> 20} MB."}).encode()
            await send({"type": "http.response.start", "status": 413, "headers": [JSON]})
            await send({"type": "http.response.body", "body": body})

    return limited
