"""Django spools a request's whole body to disk before it asks who sent it, so the size is checked first."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

JSON = (b"content-type", b"application/json")


class TooLarge(Exception):
    pass


def limit_bodies(application: Callable, largest_body: Callable[[Any], Awaitable[int]]) -> Callable:
    async def limited(scope: Any, receive: Any, send: Any) -> None:
        limit, received = await largest_body(scope), 0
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
            body = json.dumps({"detail": f"A request may have {limit >> 20:,} MB."}).encode()
            await send({"type": "http.response.start", "status": 413, "headers": [JSON]})
            await send({"type": "http.response.body", "body": body})

    return limited
