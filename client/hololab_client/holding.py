"""Your own loop: hold a rig, show phases, and get the raw frame of each."""

import itertools
import json
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from http import HTTPStatus
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from hololab_client.connection import Connection, LabError
from hololab_client.run import Message, Run

ASK_AGAIN_S = 0.5


class HeldRig:
    """A rig under your control. `run` keeps all that it shows and sees. Use it from one thread."""

    def __init__(self, lab: Connection, socket: ClientConnection, wait_s: float) -> None:
        self._socket, self._ids = socket, itertools.count()
        self._answers: dict[int | None, Message | None] = {}  # None while one is awaited
        self._end: Message | None = None
        held = self._take(time.monotonic() + wait_s)
        self.run, self._in_flight, description = Run(lab, held["run"]), held["in_flight"], held["description"]
        self.optics: Message = description["optics"]
        self.camera: Message = description["camera"]
        self.simulated: bool = description["simulated"]
        self.shape: tuple[int, int] = (self.optics["height"], self.optics["width"])  # of a phase

    def capture(
        self, levels: ArrayLike, z_um: float = 0, exposure_ms: float = 0.01, *, corrected: bool = False
    ) -> np.ndarray:
        """Show a phase (uint8 of `shape`, 256 being 2π) and return the camera's raw frame of it, as uint16.

        The camera looks at the depth `z_um`. The rig's corrections are added, unless it is `corrected`.
        """
        return self.capture_many([levels], z_um, exposure_ms, corrected=corrected)[0]

    def capture_many(
        self,
        phases: Iterable[ArrayLike],
        z_um: float = 0,
        exposure_ms: float = 0.01,
        *,
        corrected: bool = False,
    ) -> np.ndarray:
        """Return (phases, rows, columns): the frame of each. Several phases are on their way at any time."""
        request = {"type": "capture", "z_um": float(z_um), "exposure_ms": float(exposure_ms)}
        asked: deque[int] = deque()
        frames = []
        try:
            for phase in phases:
                asked.append(self._ask(request | {"corrected": bool(corrected)}, self._pixels_of(phase)))
                if len(asked) == self._in_flight:
                    frames.append(self._frame(asked.popleft()))
            while asked:
                frames.append(self._frame(asked.popleft()))
        finally:
            for request_id in asked:
                del self._answers[request_id]
        return np.array(frames, np.uint16).reshape(-1, self.camera["height"], self.camera["width"])

    def to_pixels(self, x_um: ArrayLike, y_um: ArrayLike, z_um: float = 0) -> np.ndarray:
        """The camera's (column, row) for places in a plane, as far as the rig's calibration knows."""
        matrix = np.array(self._answer(self._ask({"type": "locate", "z_um": float(z_um)}))["matrix"])
        return np.stack(np.broadcast_arrays(x_um, y_um, 1), axis=-1) @ matrix.T

    def release(self) -> None:
        """Let go, and return once the run has ended. Raises if the run has failed unnoticed."""
        if self._end is None:
            self._send({"type": "release"})
            while self._end is None:
                self._receive()
            if self._end["detail"]:
                raise LabError(self._end["detail"])

    def _take(self, deadline: float) -> Message:
        while True:
            self._answers[None] = None
            self._send({"type": "take"})
            try:
                return self._answer(None)
            except LabError as refusal:
                if refusal.status != HTTPStatus.CONFLICT or time.monotonic() >= deadline:
                    raise
            time.sleep(ASK_AGAIN_S)

    def _pixels_of(self, phase: ArrayLike) -> bytes:
        levels = np.asarray(phase)
        if levels.dtype != np.uint8 or levels.shape != self.shape:
            raise LabError(
                f"The phase must be uint8 of the shape {self.shape}, in which 256 would be 2π, and is "
                f"never resized. This one is {levels.dtype} of the shape {levels.shape}."
            )
        return levels.tobytes()

    def _frame(self, request_id: int) -> np.ndarray:
        return np.frombuffer(self._answer(request_id)["pixels"], "<u2")

    def _require_held(self) -> None:
        if self._end:
            raise LabError(
                self._end["detail"] or "Your hold on this rig has ended. Hold the rig again to go on."
            )

    def _ask(self, request: Message, pixels: bytes = b"") -> int:
        self._require_held()
        request_id = next(self._ids)
        self._send(request | {"id": request_id}, pixels)
        self._answers[request_id] = None
        return request_id

    def _send(self, request: Message, pixels: bytes = b"") -> None:
        line = json.dumps(request)
        with suppress(ConnectionClosed):  # The lab's last message, which is still to be read, says why.
            self._socket.send(f"{line}\n".encode() + pixels)

    def _answer(self, request_id: int | None) -> Message:
        try:
            while (answer := self._answers[request_id]) is None:
                self._require_held()
                self._receive()
        finally:
            del self._answers[request_id]
        if answer["type"] == "refused":
            raise LabError(answer["detail"], answer["status"])
        return answer

    def _receive(self) -> None:
        """An answer that nobody awaits any more, as after Ctrl-C, is dropped."""
        try:
            data = self._socket.recv()
        except ConnectionClosed as error:
            self._end = {"detail": f"The link to the lab was lost ({error}). The frames so far are kept."}
            return
        line, _, pixels = (data.encode() if isinstance(data, str) else data).partition(b"\n")
        message = json.loads(line) | {"pixels": pixels}
        if message["type"] == "ended":
            self._end = message
        elif message.get("id") in self._answers:
            self._answers[message.get("id")] = message


@contextmanager
def hold(lab: Connection, rig_id: int, wait_s: float) -> Iterator[HeldRig]:
    address = f"ws{lab.url.removeprefix('http')}/ws/rigs/{rig_id}/hold"
    # Phases hardly compress. A pong may wait behind megabytes of them, so a late one ends nothing.
    options: dict[str, Any] = {"max_size": None, "max_queue": None, "compression": None, "ping_timeout": None}
    with ExitStack() as stack:
        try:
            socket = stack.enter_context(connect(address, additional_headers=lab.headers, **options))
        except InvalidStatus as refusal:
            raise LabError(
                f"The lab does not let you hold rig {rig_id}. Check your token, and that you may use this "
                "rig.",
                refusal.response.status_code,
            ) from refusal
        except (OSError, WebSocketException) as error:
            raise LabError(f"The lab at {lab.url} cannot be reached: {error}") from error
        rig = HeldRig(lab, socket, wait_s)
        try:
            yield rig
        except BaseException:
            with suppress(LabError):  # Your own error is the one to see.
                rig.release()
            raise
        rig.release()
