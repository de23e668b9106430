"""The socket to the site. The rig dials out, and dials again for as long as that can help."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from urllib.parse import urlsplit

from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus, WebSocketException

from hardware import messages
from hardware.control.worker import Worker, failure
from hardware.errors import LimitError, SiteError
from hardware.link.channel import LARGEST_PACKET, Channel, Silence
from hardware.messages import (
    CaptureList,
    Description,
    FromRig,
    FromSite,
    Heartbeat,
    Hello,
    Jog,
    Live,
    Load,
    Play,
    Refused,
    Status,
    Stop,
)
from hardware.safety.state import State

log = logging.getLogger(__name__)

_FIRST_RETRY_S, _LONGEST_RETRY_S = 0.1, 5.0
_STATUS_POLL_S = 0.05
_LONGEST_STALL_S = 90.0  # A site that keeps the socket but sends no heartbeat is then dialled again.


@dataclass(frozen=True)
class Site:
    url: str
    token: str = field(repr=False)
    silence_s: float

    def __post_init__(self) -> None:
        parts = urlsplit(self.url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise SiteError(
                f'The site\'s address should look like https://lab.example.edu, not "{self.url}".'
            )
        if parts.scheme == "http" and not self.is_local:
            raise SiteError(
                "Use https. Over http, anyone on the network could read the token and control the laser."
            )
        if not (self.token.isascii() and self.token.isprintable() and self.token):
            raise SiteError("That is not a rig token. An operator gets one on the rig's page.")

    @property
    def is_local(self) -> bool:
        return urlsplit(self.url).hostname in ("localhost", "127.0.0.1", "::1")

    @property
    def socket_url(self) -> str:
        return "ws" + self.url[4:].rstrip("/") + messages.SOCKET_PATH


class Link:
    def __init__(self, site: Site, worker: Worker, state: State, status: Callable[[], Status]) -> None:
        self._site, self._worker, self._state, self._status = site, worker, state, status

    async def keep(self, description: Description) -> None:
        """Stay connected. Ends only with `SiteError`."""
        retry_s = _FIRST_RETRY_S
        while True:
            dialled_at = time.monotonic()
            try:
                await self._call(Hello(software=_software(), description=description))
            except (OSError, EOFError, WebSocketException, messages.ProtocolError) as error:
                if isinstance(error, InvalidStatus) and error.response.status_code in (401, 403):
                    raise SiteError("The site refused the token. Get a new one on the rig's page.") from error
                log.warning("No link to %s: %s", self._site.url, str(error) or type(error).__name__)
            lasted = time.monotonic() - dialled_at > _LONGEST_RETRY_S
            retry_s = _FIRST_RETRY_S if lasted else min(2 * retry_s, _LONGEST_RETRY_S)
            await asyncio.sleep(retry_s)

    async def _call(self, hello: Hello) -> None:
        socket = await connect(
            self._site.socket_url,
            additional_headers={"Authorization": f"Bearer {self._site.token}"},
            max_size=LARGEST_PACKET,
            compression=None,
            ping_interval=None,
            proxy=None if self._site.is_local else True,
        )
        log.info("Connected to %s", self._site.url)
        async with Channel(
            socket.send, lambda: socket.recv(decode=False), messages.decode_from_site, self._site.silence_s
        ) as channel:
            try:
                channel.post(hello)
                await self._converse(channel)
            finally:
                self._worker.stop("The link to the site was lost.")
                socket.transport.abort()  # a polite close would wait on a site that may be gone

    async def _converse(self, channel: Channel[FromSite]) -> None:
        told, due_at = None, 0.0
        self._worker.note_heartbeat(self._site.silence_s)
        while self._worker.unheard_s < _LONGEST_STALL_S:
            status = self._status()
            news = (status.emergency_stop, status.aligning, status.fault)
            if news != told or time.monotonic() >= due_at:
                channel.post(status)
                told, due_at = news, time.monotonic() + messages.HEARTBEAT_S
            with suppress(TimeoutError):
                async with asyncio.timeout(_STATUS_POLL_S):
                    self._obey(await channel.receive(), channel)
        raise Silence("the site has stopped sending heartbeats")

    def _obey(self, message: FromSite, channel: Channel[FromSite]) -> None:
        match message:
            case Refused():
                raise SiteError(f"The site refused this rig. {message.reason}")
            case Heartbeat():
                self._follow_stop(message)
                self._worker.note_heartbeat(self._site.silence_s)
            case Stop():
                self._worker.stop()
            case CaptureList() | Load() | Play() | Live() | Jog():
                loop = asyncio.get_running_loop()
                try:
                    self._worker.submit(message, partial(_reply, channel, loop))
                except LimitError as error:
                    channel.post(failure(message, error))

    def _follow_stop(self, heartbeat: Heartbeat) -> None:
        latch = self._state.emergency_stop
        held = latch.read()
        if heartbeat.emergency_stop and heartbeat.emergency_stop != held:
            self._worker.stop("The emergency stop was pressed.")
            latch.set(heartbeat.emergency_stop)
        elif held and held == heartbeat.cleared_stop and not heartbeat.emergency_stop:
            latch.clear()


def _reply(channel: Channel[FromSite], loop: asyncio.AbstractEventLoop, message: FromRig) -> Future | None:
    return None if loop.is_closed() else asyncio.run_coroutine_threadsafe(channel.send(message), loop)


def _software() -> str:
    for package in ("hololab", "hololab-engine"):
        with suppress(PackageNotFoundError):
            return f"{package} {version(package)}"
    return "hololab, from a checkout"
