"""What the site's WebSockets share."""

import asyncio
import json
from contextlib import suppress
from typing import Any

from channels.layers import get_channel_layer
from channels.utils import await_many_dispatch

from labsite.accounts.tokens import bearer_of


class Closed(Exception):
    """Ends a socket, with a WebSocket close code."""

    def __init__(self, code: int = 1000) -> None:
        self.code = code


FORBIDDEN = 4403


class Socket:
    """Handles one thing at a time: what the peer sends, what its groups send, and a regular `review`.

    A group's message of type "run.state" goes to the method `run_state`. Channels' own consumers have no
    timer, and pass every message through the single thread that all sockets share.
    """

    review_s = 2.0
    channel: str

    def __init__(self, scope: Any, send: Any) -> None:
        self.scope, self.transmit = scope, send
        self.layer = get_channel_layer()
        self.groups: list[str] = []

    @classmethod
    async def serve(cls, scope: Any, receive: Any, send: Any) -> None:
        socket = cls(scope, send)
        socket.channel = await socket.layer.new_channel()
        sources = [receive, lambda: socket.layer.receive(socket.channel), socket.timer]
        try:
            await await_many_dispatch(sources, socket.dispatch)
        except Closed as closed:
            # The peer may have gone first.
            with suppress(OSError, RuntimeError):
                await send({"type": "websocket.close", "code": closed.code})
        finally:
            await socket.leave()
            for group in socket.groups:
                await socket.layer.group_discard(group, socket.channel)

    async def timer(self) -> dict[str, str]:
        await asyncio.sleep(self.review_s)
        return {"type": "review"}

    async def dispatch(self, message: dict[str, Any]) -> None:
        match message["type"]:
            case "websocket.connect":
                await self.connect()
            case "websocket.receive":
                await self.receive(message.get("bytes") or (message.get("text") or "").encode())
            case "websocket.disconnect":
                raise Closed
            case "review":
                await self.review()
            case event:
                await getattr(self, event.replace(".", "_"))(message)

    def header(self, name: bytes) -> str:
        return dict(self.scope["headers"]).get(name, b"").decode("latin-1")

    @property
    def bearer(self) -> str:
        return bearer_of(self.header(b"authorization"))

    async def join(self, group: str) -> None:
        self.groups.append(group)
        await self.layer.group_add(group, self.channel)

    async def accept(self) -> None:
        await self.emit({"type": "websocket.accept"})

    async def send_bytes(self, data: bytes) -> None:
        await self.emit({"type": "websocket.send", "bytes": data})

    async def send_json(self, content: dict[str, Any]) -> None:
        await self.emit({"type": "websocket.send", "text": json.dumps(content)})

    async def emit(self, message: dict[str, Any]) -> None:
        try:
            await self.transmit(message)
        except (OSError, RuntimeError) as error:
            raise Closed from error

    async def connect(self) -> None:
        raise Closed(FORBIDDEN)

    async def receive(self, data: bytes) -> None:
        """What the peer sends is ignored, unless a subclass listens."""

    async def review(self) -> None:
        """Look at the database again: rights change, and a channel layer may lose messages."""

    async def leave(self) -> None:
        """Tidy up, however the socket ended."""
