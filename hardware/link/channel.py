"""Either end of the rig's socket. Long messages travel in pieces, so that urgent ones can pass them.

The sender keeps no more unconfirmed than the link has carried in the last half second. So nothing piles up in
the buffers on the way, and a stop is about that far behind at any speed.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from hardware import messages
from hardware.messages import FromRig, FromSite, Piece, ProtocolError, Receipt, Urgent

In = TypeVar("In", FromRig, FromSite)

HORIZON_S = 0.5
SMALLEST_WINDOW, LARGEST_WINDOW = 2**16, 2**22  # The largest carries 40 MB/s over a round trip of 100 ms.
PIECES_PER_WINDOW = 4
LARGEST_PIECE = 2**18
LARGEST_PACKET = LARGEST_PIECE + 1024  # with its header
MOST_UNREAD = 10_000


class Silence(ConnectionError):
    pass


@dataclass
class Parcel:
    message: FromRig | FromSite
    sent: asyncio.Future[None]  # Cancelling it takes back whatever has not left yet.
    rest: memoryview | None = None  # None until its first piece has left


class Channel(Generic[In]):
    """Works within `async with`. Pulses go on meanwhile, however long its user takes over a message."""

    def __init__(
        self,
        write: Callable[[bytes], Awaitable[None]],
        read: Callable[[], Awaitable[bytes]],
        decode: Callable[[bytes], In],
        silence_s: float,
    ) -> None:
        self._write, self._read, self._silence_s = write, read, silence_s
        self._decode: Callable[[bytes], In] = decode
        self._urgent: deque[Urgent] = deque()
        self._parcels: deque[Parcel] = deque()
        self._inbox: asyncio.Queue[In | Exception] = asyncio.Queue(MOST_UNREAD)
        self._partial = bytearray()
        self._news = asyncio.Event()
        self._sent = self._received = self._receipted = 0  # bytes of pieces, since the start
        self._confirmed = deque([(0.0, 0)])  # when, and how many of those sent
        self._tasks: list[asyncio.Task[None]] = []
        self.heard_at = time.monotonic()

    async def __aenter__(self) -> "Channel[In]":
        self._tasks = [asyncio.create_task(self._report(job)) for job in (self._listen, self._speak)]
        return self

    async def __aexit__(self, *error: object) -> None:
        tasks, self._tasks = self._tasks, []
        self.withdraw(begun=True)
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)

    def post(self, message: FromRig | FromSite) -> None:
        if isinstance(message, Urgent):
            self._urgent.append(message)
            self._news.set()
        else:
            self._enqueue(message)

    async def send(self, message: FromRig | FromSite) -> None:
        """Wait until it has left, behind all posted before it."""
        await self._enqueue(message)

    def withdraw(self, *, begun: bool, kind: type = object) -> list[FromRig | FromSite]:
        """Take back the messages of a kind that wait and, with `begun`, the one that is on its way."""
        parcels = [each for each in self._parcels if begun or each.rest is None]
        return [each.message for each in parcels if isinstance(each.message, kind) and each.sent.cancel()]

    async def receive(self) -> In:
        """The next whole message. After the last, raise whatever ended the link."""
        item = await self._inbox.get()
        self._news.set()
        if isinstance(item, Exception):
            raise item
        return item

    def _enqueue(self, message: FromRig | FromSite) -> asyncio.Future[None]:
        self._parcels.append(parcel := Parcel(message, asyncio.get_running_loop().create_future()))
        if not self._tasks:
            parcel.sent.cancel()
        self._news.set()
        return parcel.sent

    async def _report(self, job: Callable[[], Awaitable[None]]) -> None:
        try:
            await job()
        except Exception as error:
            await self._inbox.put(error)

    async def _listen(self) -> None:
        while True:
            try:
                async with asyncio.timeout(self._silence_s):
                    data = await self._read()
            except TimeoutError:
                raise Silence("the other end has stopped answering") from None
            self.heard_at = time.monotonic()
            match message := self._decode(data):
                case Receipt():
                    self._confirmed.append((self.heard_at, message.received))
                case Piece():
                    if whole := self._assemble(message):
                        await self._inbox.put(self._decode(whole))
                case _ if isinstance(message, Urgent):
                    await self._inbox.put(message)
                case _:
                    raise ProtocolError(f"A message of the type {message.type} must come in pieces.")
            self._news.set()

    def _assemble(self, piece: Piece) -> bytes | None:
        if piece.first:
            self._partial = bytearray()
        self._partial += piece.data.data
        self._received += piece.data.size
        if len(self._partial) > messages.MAX_MESSAGE_BYTES:
            raise ProtocolError(f"A message may have at most {messages.MAX_MESSAGE_BYTES >> 20} MB.")
        if self._received - self._receipted > LARGEST_WINDOW + LARGEST_PIECE:
            raise ProtocolError("Pieces came without waiting for a receipt.")
        if not piece.last:
            return None
        whole, self._partial = bytes(self._partial), bytearray()
        return whole

    async def _speak(self) -> None:
        pulse_at = time.monotonic() + messages.HEARTBEAT_S
        while True:
            self._news.clear()
            # Holding receipts back makes the peer wait while messages lie unread here.
            received = self._received if self._inbox.empty() else self._receipted
            if self._urgent:
                await self._write(messages.encode(self._urgent.popleft()))
            elif received > self._receipted or time.monotonic() >= pulse_at:
                self._receipted, pulse_at = received, time.monotonic() + messages.HEARTBEAT_S
                await self._write(messages.encode(Receipt(received=received)))
            elif piece := self._next_piece():
                await self._write(messages.encode(piece))
            else:
                with suppress(TimeoutError):
                    async with asyncio.timeout(pulse_at - time.monotonic()):
                        await self._news.wait()

    def _window(self) -> int:
        confirmed, horizon = self._confirmed, time.monotonic() - HORIZON_S
        while len(confirmed) > 1 and confirmed[1][0] < horizon:
            confirmed.popleft()
        return min(max(confirmed[-1][1] - confirmed[0][1], SMALLEST_WINDOW), LARGEST_WINDOW)

    def _next_piece(self) -> Piece | None:
        while self._parcels and self._parcels[0].sent.done():
            self._parcels.popleft()
        window = self._window()
        if not self._parcels or self._sent - self._confirmed[-1][1] >= window:
            return None
        parcel, size = self._parcels[0], min(window // PIECES_PER_WINDOW, LARGEST_PIECE)
        first = parcel.rest is None
        rest = parcel.rest or memoryview(messages.encode(parcel.message))
        data, parcel.rest = np.frombuffer(rest[:size], np.uint8), rest[size:]
        self._sent += data.size
        if not parcel.rest:
            parcel.sent.set_result(None)
        return Piece(data=data, first=first, last=not parcel.rest)
