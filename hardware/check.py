"""`hololab-rig check`: try each device, and say what is wrong."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from hardware.alignment.patterns import levels_of
from hardware.control import commands
from hardware.control.engine import Engine, guarded_shutter, running
from hardware.control.live_view import full_scale
from hardware.control.motion import Motion
from hardware.diffraction import axes_of, beyond_paraxial
from hardware.drivers import connected
from hardware.errors import DeviceError, LimitError, reason_of
from hardware.messages import Capture, CaptureList
from hardware.rigfile import RigFile
from hardware.safety.limits import window_on_sensor
from hardware.safety.power import enforce_power, missing_attenuation, spreading_pattern
from hardware.safety.state import State

Verdict = tuple[Literal["ok", "warning", "wrong"], str]

_TRIAL_MOVE_UM = 100
# No question and answer cross a serial line or USB in less: USB 2 works in frames of 125 µs.
_ROUND_TRIP_S = 100e-6


@dataclass(frozen=True)
class Finding:
    part: str
    level: str
    text: str


def print_findings(path: Path, rig: RigFile, state: State) -> int:
    """Print a line for each part, and return the exit status."""
    levels = []
    for finding in findings(path, rig, state):
        print(f"{finding.level:8}{finding.part:9}{finding.text}", flush=True)
        levels.append(finding.level)
    bench = "The simulated bench" if rig.simulated else "The bench"
    print(f"{bench} is not ready." if "wrong" in levels else f"{bench} is ready.")
    return int("wrong" in levels)


def findings(path: Path, rig: RigFile, state: State) -> Iterator[Finding]:
    state.enforce_remote_allowed()
    with state.holding_devices():
        is_sound = True
        with ExitStack() as held:  # the shutter stays closed and the light spread while the stage is tried
            attempts: dict[str, Callable[[], Verdict]] = {
                "power": partial(_power, rig),
                "shutter": partial(_shutter, path, rig, held),
                "slm": partial(_slm, rig, held),
                "stage": partial(_stage, rig, state),
                "camera": partial(_camera, rig),
            }
            protecting = ("power", "slm") if rig.shutter.driver == "none" else ("shutter",)
            for part, attempt in attempts.items():
                yield (finding := _try(part, attempt))
                is_sound &= finding.level != "wrong"
                if finding.level == "wrong" and part in protecting:
                    return  # nothing else is touched while the camera is unprotected
        if is_sound:
            yield _try("together", partial(_together, path, rig, state))


def _try(part: str, attempt: Callable[[], Verdict]) -> Finding:
    try:
        return Finding(part, *attempt())
    except Exception as error:
        return Finding(part, "wrong", reason_of(error))


def _power(rig: RigFile) -> Verdict:
    laser, limit_mw = rig.laser, rig.camera.limit_mw
    if laser is None or limit_mw is None:
        return "ok", "The laser is simulated."
    facts = f"A flat phase puts {laser.at_camera_mw:.3g} mW in one spot; the limit is {limit_mw:g} mW."
    if not rig.can_harm_camera:
        return "ok", facts
    facts += f" {missing_attenuation(laser.at_camera_mw, limit_mw)} of attenuation is missing"
    try:
        enforce_power(rig, spreading_pattern(rig), 0)
    except LimitError:
        return "wrong", f"{facts}, and the zero order alone is past the limit."
    return (
        "warning",
        f"{facts}. Until you add it, the worker refuses frames with few spots, and also the settle time "
        "calibration.",
    )


def _shutter(path: Path, rig: RigFile, held: ExitStack) -> Verdict:
    if rig.shutter.driver == "none":
        return (
            "warning",
            "The rig has no shutter. Light reaches the camera at all times, so the rig must be attended.",
        )
    gate = held.enter_context(guarded_shutter(path, rig))
    doubts = []
    if not rig.simulated and gate.answer_s() < _ROUND_TRIP_S:
        doubts.append(
            "Its driver only echoes the last command: it answers too quickly to have asked the shutter. "
            "So only the camera can confirm that it closes."
        )
    if not rig.shutter.closes_by_itself:
        doubts.append("It does not close by itself if the PC fails, so the rig must be attended.")
    return "warning" if doubts else "ok", " ".join(["The shutter reports that it is closed.", *doubts])


def _slm(rig: RigFile, held: ExitStack) -> Verdict:
    slm = held.enter_context(connected(rig, "slm"))
    slm.show(spreading_pattern(rig))
    slm.verify()
    if sys.platform == "linux" and "DISPLAY" in os.environ and not rig.simulated and not shutil.which("xset"):
        return "warning", "The SLM takes a frame, but its screen may go to sleep. Install the program xset."
    if rig.slm.driver == "window" and not slm.waits_for_refresh():
        return "warning", (
            "The SLM takes a frame, but in a sequence it would show parts of two frames at once. Turn on "
            "vsync in the graphics driver."
        )
    return "ok", f"The SLM takes a frame of {rig.optics.width} × {rig.optics.height} pixels."


def _stage(rig: RigFile, state: State) -> Verdict:
    low, high = rig.stage.travel_um
    state.enforce_remote_allowed()  # opening a stage can home it
    with connected(rig, "stage") as stage:
        motion = Motion(stage, rig.stage)
        motion.enforce_homed()
        start = motion.position_um()
        if not low - rig.stage.tolerance_um <= start <= high + rig.stage.tolerance_um:
            raise DeviceError(
                f"The stage is at {start:,.1f} µm, outside travel_um. Check focus_um in [stage]."
            )
        goal = (
            max(low, start - _TRIAL_MOVE_UM)
            if start - low > high - start
            else min(high, start + _TRIAL_MOVE_UM)
        )
        for z_um in (goal, min(max(start, low), high)):
            motion.move(z_um, state.enforce_remote_allowed)
        went = f"The stage went from {start:,.1f} to {goal:,.1f} µm and back."
        if not motion.can_halt:
            step = f"{rig.stage.longest_step_um:,.4g} µm"
            return "warning", f"{went} It cannot be halted, so it moves in steps of at most {step}."
        try:
            stage.halt()
        except Exception as error:
            raise DeviceError(
                f"The stage cannot be halted, so set can_halt = false in [stage]. {reason_of(error)}"
            ) from error
    return "ok", went


def _camera(rig: RigFile) -> Verdict:
    with connected(rig, "camera") as camera:
        description = rig.describe(camera.width, camera.height, camera.bit_depth)
        for asked_ms in reversed(rig.camera.exposure_ms):
            taken_ms = camera.set_exposure(asked_ms)
            if not 2 / 3 <= taken_ms / asked_ms <= 3 / 2:
                raise DeviceError(
                    f"The camera was asked for an exposure of {asked_ms:g} ms, but it takes {taken_ms:g} "
                    "ms. Narrow exposure_ms in [camera] to what the camera can do."
                )
        camera.flush()
        camera.read(window_on_sensor(description, None))
    return "ok", f"The camera gives {camera.width} × {camera.height} pixels of {camera.bit_depth} bits."


def _together(path: Path, rig: RigFile, state: State) -> Verdict:
    with running(path, rig, may_move=False) as engine:
        engine.permit = state.enforce_remote_allowed
        try:
            return _follow_the_light(engine)
        except LimitError as error:
            return "warning", f"The test with light was left out. {error}"


def _follow_the_light(engine: Engine) -> Verdict:
    """Focus the beam at some depth, then at the opposite one, and see that the camera tells them apart."""
    rig, bits = engine.description, engine.description.camera.bit_depth
    z_um = max(rig.travel_um, key=abs) / 4
    z_um = min(max(z_um, rig.travel_um[0]), rig.travel_um[1])
    x, y = axes_of(rig.optics)

    def picture(focus_um: float, exposure_ms: float, dark: bool = False) -> np.ndarray:
        kernel = np.outer(y.kernel(focus_um, 0), x.kernel(focus_um, 0))
        kernel = beyond_paraxial(kernel, rig.optics, x, y, focus_um)
        lens = levels_of(engine.rig, -np.angle(kernel) / (2 * np.pi))
        wanted = Capture(pattern=0, z_um=z_um, exposure_ms=exposure_ms, dark=dark)
        (frame,) = commands.capture(engine, CaptureList(id="check", patterns=(lens,), captures=(wanted,)))
        return frame.pixels / full_scale(frame.pixels, bits)

    def peak(focus_um: float, exposure_ms: float, dark: bool = False) -> float:
        fractions = picture(focus_um, exposure_ms, dark)
        return float(fractions.max() - np.median(fractions))

    exposure_ms = rig.exposure_ms[0]
    if all(picture(focus_um, exposure_ms).max() >= 1 for focus_um in (-z_um, z_um)):
        return "warning", "The camera saturates at its shortest exposure. Attenuate the beam, or shade it."
    while max(focused := peak(z_um, exposure_ms), opposite := peak(-z_um, exposure_ms)) < 0.1:
        exposure_ms *= 8
        if exposure_ms > min(rig.exposure_ms[1], 1000):
            return "warning", "All devices work, but the camera sees no focus. Is the laser on, and aligned?"
    if opposite > 3 * focused:
        raise DeviceError(
            "A lens focuses on the wrong side. If the stage counts towards the lens, change `reverse` in "
            "[stage]; if not, change `invert` in [slm]."
        )
    if z_um and focused < 3 * opposite:
        return (
            "warning",
            "The picture does not follow the SLM. Check the polariser, settle_ms in [slm] and focus_um in "
            "[stage].",
        )
    if rig.shutter != "none" and peak(z_um, exposure_ms) < 2 * peak(z_um, exposure_ms, dark=True):
        raise DeviceError(
            "The spot is still there with the shutter closed. Either the shutter needs a longer settle_ms, "
            "or the camera gives old frames."
        )
    darkens = "" if rig.shutter == "none" else " The spot disappears when the shutter closes."
    return "ok", f"A lens on the SLM makes a spot on the camera at z = {z_um:,.0f} µm.{darkens}"
