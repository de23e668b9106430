"""The socket to the site. The rig dials out, and dials again for as long as that can help."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import PackageNotFoundError, version
from urllib.parse import urlsplit

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException

from hardware import messages
from hardware.errors import LimitError, SiteError
from hardware.messages import Description, FromRig, Heartbeat, Hello, Refused, Status, Stop
from hardware.state import State
from hardware.worker import Worker, failure

log = logging.getLogger(__name__)

_FIRST_RETRY_S, _LONGEST_RETRY_S = 0.1, 5.0
_STATUS_POLL_S = 0.05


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
                "Over http anyone on the way could read the token and drive the laser. Use https."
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
                log.warning("No link to %s: %s", self._site.url, str(error) or "it has fallen silent")
            lasted = time.monotonic() - dialled_at > _LONGEST_RETRY_S
            retry_s = _FIRST_RETRY_S if lasted else min(2 * retry_s, _LONGEST_RETRY_S)
            await asyncio.sleep(retry_s)

    async def _call(self, hello: Hello) -> None:
        socket = await connect(
            self._site.socket_url,
            additional_headers={"Authorization": f"Bearer {self._site.token}"},
            max_size=messages.MAX_MESSAGE_BYTES,
            compression=None,
            ping_interval=None,
            proxy=None if self._site.is_local else True,
        )
        pulse = asyncio.create_task(self._pulse(socket, hello))
        log.info("Connected to %s", self._site.url)
        try:
            await self._listen(socket)
        finally:
            self._worker.stop("The link to the site was lost.")
            pulse.cancel()
            socket.transport.abort()  # a polite close would wait on a site that may be gone

    async def _listen(self, socket: ClientConnection) -> None:
        loop = asyncio.get_running_loop()

        def reply(message: FromRig) -> None:
            # Waits for the socket, so that a slow link slows the camera and no queue grows.
            with suppress(ConnectionClosed, CancelledError):
                if not loop.is_closed():
                    asyncio.run_coroutine_threadsafe(socket.send(messages.encode(message)), loop).result()

        while True:
            async with asyncio.timeout(self._site.silence_s):
                message = messages.decode_from_site(await socket.recv(decode=False))
            match message:
                case Refused():
                    raise SiteError(f"The site refused this rig. {message.reason}")
                case Heartbeat():
                    self._follow_stop(message)
                case Stop():
                    self._worker.stop()
                case _:
                    try:
                        self._worker.submit(message, reply)
                    except LimitError as error:
                        await socket.send(messages.encode(failure(message, error)))

    def _follow_stop(self, heartbeat: Heartbeat) -> None:
        latch = self._state.emergency_stop
        held = latch.read()
        if heartbeat.emergency_stop and heartbeat.emergency_stop != held:
            self._worker.stop("The emergency stop was pressed.")
            latch.set(heartbeat.emergency_stop)
        elif held and held == heartbeat.cleared_stop and not heartbeat.emergency_stop:
            latch.clear()

    async def _pulse(self, socket: ClientConnection, hello: Hello) -> None:
        told, due_at = None, 0.0
        with suppress(ConnectionClosed):
            await socket.send(messages.encode(hello))
            while True:
                status = self._status()
                news = (status.emergency_stop, status.aligning, status.fault)
                if news != told or time.monotonic() >= due_at:
                    await socket.send(messages.encode(status))
                    told, due_at = news, time.monotonic() + messages.HEARTBEAT_S
                await asyncio.sleep(_STATUS_POLL_S)


def _software() -> str:
    try:
        return f"hololab {version('hololab')}"
    except PackageNotFoundError:
        return "hololab, from a checkout"
