"""The limits on a request's body."""

import json
from codecs import BOM_UTF8
from collections.abc import Awaitable, Callable
from typing import Any

from django.http import HttpRequest
from ninja.parser import Parser
from pydantic_core import from_json

from hologen.errors import InputError, check_json_size

JSON = (b"content-type", b"application/json")


class TooLarge(Exception):
    pass


def limit_bodies(application: Callable, largest_body: Callable[[Any], Awaitable[int]]) -> Callable:
    """Django spools a whole body to disk before it asks who sent it, so the size is checked first."""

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
            body = json.dumps({"detail": f"A request may have at most {limit >> 20:,} MB."}).encode()
            await send({"type": "http.response.start", "status": 413, "headers": [JSON]})
            await send({"type": "http.response.body", "body": body})

    return limited


class JsonParser(Parser):
    """Ninja's own builds any number of values, and passes on text that no database can store."""

    def parse_body(self, request: HttpRequest) -> Any:
        check_json_size(request.body)
        try:
            return from_json(request.body.removeprefix(BOM_UTF8))
        except ValueError as error:
            raise InputError(f"Invalid JSON: {error}.") from None
