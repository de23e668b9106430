"""Files, whole or piece by piece, that a browser saves and never opens as one of the site's pages."""

import re
from collections.abc import AsyncIterator, Iterable
from typing import Any

from django.http import HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

from labsite.database import in_thread


class Download(StreamingHttpResponse):
    async def __aiter__(self) -> AsyncIterator[bytes]:
        """Django would read a plain iterator to its end before it sent the first byte."""
        pieces = iter(self)
        while (piece := await in_thread(lambda: next(pieces, None))) is not None:
            yield piece


def saving_as(name: str) -> dict[str, str | None]:
    """Characters that some file system refuses, or that cannot be seen, are left out of the name."""
    name = "".join(letter for letter in re.sub(r'[\\/:*?"<>|]', "_", name) if letter.isprintable())
    return {"Content-Disposition": content_disposition_header(True, name)}


def download(pieces: Iterable[bytes], name: str, kind: str) -> Download:
    return Download(pieces, kind, headers=saving_as(name))


def attachment(text: str, name: str, kind: str) -> HttpResponse:
    return HttpResponse(text, f"{kind}; charset=utf-8", headers=saving_as(name))


def answers_with(kind: str) -> dict[str, Any]:
    """For the OpenAPI description of a call that gives a file."""
    return {"responses": {200: {"content": {kind: {"schema": {"type": "string", "format": "binary"}}}}}}
