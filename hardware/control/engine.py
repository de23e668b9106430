"""Drives the devices through one step at a time, within the rig file's limits."""

import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from hardware.control.awake import kept_awake
from hardware.control.motion import Motion
from hardware.devices import Camera, Slm, Stage
from hardware.drivers import connected
from hardware.errors import DeviceError
from hardware.messages import RigOptics, Window
from hardware.rigfile import RigFile
from hardware.safety.gate import Gate
from hardware.safety.guard import Guard
from hardware.safety.power import enforce_power, spreading_pattern

T = TypeVar("T")
Permit = Callable[[], None]

POLL_S = 0.02
ANSWER_S = 10.0  # that a device gets on top of the time that its task should take
_MOST_BUFFERED = 16
# On Windows before Python 3.13 this is 16 ms, which would cut a shutter's time to settle short.
_TICK_S = time.get_clock_info("monotonic").resolution


def _resolution_um(optics: RigOptics) -> float:
    """A fiftieth of the depth of focus λ / NA², which no frame can show."""
    aperture = math.hypot(optics.width, optics.height) * optics.pitch_um / (2e3 * optics.focal_length_mm)
    return optics.wavelength_nm / 1e3 / aperture**2 / 50


class Engine:
    """Stage and camera are called on a second thread, so that this one always watches display and permit."""

    def __init__(self, rig: RigFile, slm: Slm, motion: Motion, camera: Camera, gate: Gate) -> None:
        self.rig, self.gate = rig, gate
        self.slm, self.motion, self.camera = slm, motion, camera
        self.description = rig.describe(camera.width, camera.height, camera.bit_depth)
        self.spreading = spreading_pattern(rig)
        self.permit: Permit = lambda: None  # raises once the command in hand must end
        self.between_steps: Callable[[], None] = lambda: None  # lets a window take its events
        self.z_um: float | None = None  # as last read back
        self.leak: str | None = None  # says that the camera saw light through the closed shutter
        self.darkness_seen_at = -math.inf  # or last looked for
        self._shown: np.ndarray | None = None
        self._shown_at = 0.0
        self._helper = ThreadPoolExecutor(1, "devices")

    def watch(self) -> None:
        self.slm.verify()
        self.between_steps()
        self.permit()
        if self.gate.tripped:
            raise self.gate.tripped

    def pause(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds + (_TICK_S if seconds else 0)
        self.watch()
        while (left_s := deadline - time.monotonic()) > 0:
            time.sleep(min(left_s, POLL_S))
            self.watch()

    def rest(self) -> None:
        """Close the shutter and spread the light. Either is tried even if the other fails."""
        try:
            self.gate.close()
        finally:
            if self._shown is not self.spreading:
                self.show(self.spreading)

    def darken(self) -> None:
        """Return once the light is really shut out or, with no shutter, really spread."""
        if self.description.shutter == "none":
            self.rest()
            self.pause(self._shown_at + self.rig.slm.settle_ms / 1e3 - time.monotonic())
        else:
            self.gate.shut()
            if self.leak:
                raise DeviceError(self.leak)
            self.pause(self.gate.closing_s())

    def move(self, z_um: float) -> None:
        permit, motion, table = self.permit, self.motion, self.rig.stage
        if self.z_um is None:
            self.read_position()
        if self.ask("stage", lambda: motion.needs_move(z_um, _resolution_um(self.rig.optics))):
            self.darken()
            self.ask("stage", lambda: motion.move(z_um, permit), table.timeout_s)
            self.pause(table.settle_ms / 1e3)

    def read_position(self) -> float:
        opening_s = 0.0
        if self.z_um is None:  # The stage may not be open yet, and may home itself when it is opened.
            self.darken()
            opening_s = self.rig.stage.timeout_s
        self.z_um = self.ask("stage", self.motion.position_um, opening_s)
        return self.z_um

    def enforce_stage_at(self, z_um: float) -> None:
        self.ask("stage", lambda: self.motion.enforce_at(z_um))

    def set_exposure(self, exposure_ms: float) -> float:
        return self.ask("camera", lambda: self.camera.set_exposure(exposure_ms))

    def light_up(self, levels: np.ndarray, open_s: float, settle_ms: float | None = None) -> None:
        """Show a frame that has passed the power limit, open the shutter, and wait for both to settle."""
        if self._shown is not levels:
            self.darken()
        self.pause(self.gate.rest_needed_s(open_s))
        if self._shown is not levels:
            self.show(levels)
        settled_at = self._shown_at + (self.rig.slm.settle_ms if settle_ms is None else settle_ms) / 1e3
        shutter_s = 0 if self.gate.is_open else self.rig.shutter.settle_ms / 1e3
        # Between two safe frames the SLM can pass through one that focuses.
        head_start_s = 0 if self.rig.can_harm_camera else shutter_s
        self.pause(settled_at - head_start_s - time.monotonic())
        self.gate.open(self.permit)
        self.pause(shutter_s)

    def flush(self, exposure_ms: float) -> None:
        self.ask("camera", self.camera.flush, _MOST_BUFFERED * exposure_ms / 1e3)

    def read(self, window: Window, exposure_ms: float) -> np.ndarray:
        return self.checked(self.ask("camera", lambda: self.camera.read(window), exposure_ms / 1e3), window)

    @staticmethod
    def checked(pixels: np.ndarray, window: Window) -> np.ndarray:
        if pixels.dtype != np.uint16 or pixels.shape != (window.height, window.width):
            wanted = (window.height, window.width)
            raise DeviceError(
                f"The camera's driver gave {pixels.dtype} pixels of shape {pixels.shape}. It must give "
                f"uint16 pixels of shape {wanted}."
            )
        return pixels

    def end(self) -> None:
        try:
            self.rest()
            self.gate.wait_until_dark()
        finally:
            wait([self._helper.submit(int)], ANSWER_S)  # a device should not be let go in mid-call
            self._helper.shutdown(wait=False)

    def show(self, levels: np.ndarray) -> None:
        """With the shutter open, only for a frame whose blend with the last has passed the power limit."""
        self._shown = None
        self.slm.show(~levels if self.rig.slm.invert else levels)
        self._shown, self._shown_at = levels, time.monotonic()

    def begin(self, task: Callable[[], T]) -> Future[T]:
        """Start a call of the stage or the camera, behind those in hand."""
        return self._helper.submit(task)

    def ask(self, device: str, task: Callable[[], T], takes_s: float = 0) -> T:
        future = self.begin(task)
        deadline = time.monotonic() + takes_s + ANSWER_S
        try:
            while not wait([future], POLL_S).done:
                self.watch()
                if time.monotonic() > deadline:
                    raise DeviceError(f"The {device} gave no answer in {takes_s + ANSWER_S:.0f} s.")
        finally:
            future.cancel()
        answer = future.result()
        self.watch()  # or a frame that the shutter cut short would pass as whole
        return answer


@contextmanager
def guarded_shutter(path: Path, rig: RigFile) -> Iterator[Gate]:
    guard, gate = Guard(path), None
    try:
        with connected(rig, "shutter") as shutter:
            gate = Gate(shutter, rig.shutter, guard.tell)
            try:
                gate.shut(in_doubt=True)  # connecting may have reset it
                gate.wait_until_dark()
                yield gate
            finally:
                gate.end()
    finally:
        guard.dismiss(shutter_is_closed=gate is not None and not gate.is_open)


class _OpenedOnUse:
    """Stands for a device, and opens it at the first call."""

    def __init__(self, stack: ExitStack, rig: RigFile, kind: str) -> None:
        self._device = cache(lambda: stack.enter_context(connected(rig, kind)))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._device(), name)


@contextmanager
def running(path: Path, rig: RigFile, *, may_move: bool = True) -> Iterator[Engine]:
    """Open every device, the shutter first, and leave the bench at rest afterwards.

    Opening a stage can home it. So unless it `may_move`, that is left to the first command that needs it.
    """
    if rig.shutter.driver == "none":
        enforce_power(rig, spreading_pattern(rig), 0)
    with ExitStack() as stack:
        gate = stack.enter_context(guarded_shutter(path, rig))
        if not rig.simulated:
            stack.enter_context(kept_awake())
        slm = stack.enter_context(connected(rig, "slm"))
        slm.show(spreading_pattern(rig))
        motion = Motion(cast(Stage, _OpenedOnUse(stack.enter_context(ExitStack()), rig, "stage")), rig.stage)
        if may_move:
            motion.enforce_homed()
        engine = Engine(rig, slm, motion, stack.enter_context(connected(rig, "camera")), gate)
        stack.callback(engine.end)
        engine.rest()
        if may_move:
            engine.z_um = motion.position_um()
        yield engine
