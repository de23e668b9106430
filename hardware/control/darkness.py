"""The camera as a witness of the shutter, since many shutters only repeat their last command."""

import time

import numpy as np

from hardware.control.engine import Engine
from hardware.control.live_view import full_scale
from hardware.errors import DeviceError
from hardware.messages import Window

EVERY_S = 5.0
LONGEST_EXPOSURE_MS = 1000
_CLEAR = 0.05  # of full scale, above the background

LEAK = (
    "The shutter says that it is closed, but the camera still sees the SLM's light. Switch the laser off "
    "at the bench. Repair the shutter or raise its settle_ms, and then start the worker again."
)


def confirm_darkness(engine: Engine, lit: np.ndarray, window: Window, exposure_ms: float) -> None:
    """Look again at what was `lit`, with the shutter closed and the same pattern. Raise if it is still there.

    Only light that follows the SLM counts, and so neither the room's light nor a hot pixel does.
    """
    if engine.rig.simulated or engine.description.shutter == "none" or exposure_ms > LONGEST_EXPOSURE_MS:
        return
    if time.monotonic() < engine.darkness_seen_at + EVERY_S:
        return
    top = full_scale(lit.astype(np.uint16), engine.description.camera.bit_depth)
    floor = float(np.median(lit[::3, ::3])) + _CLEAR * top

    def light_in(pixels: np.ndarray) -> float:
        return float((pixels[pixels > floor] - floor).sum())

    def look() -> float:
        engine.flush(exposure_ms)
        return light_in(engine.read(window, exposure_ms))

    if not (opened := light_in(lit)):
        return
    if (closed := look()) > opened / 4:
        engine.rest()
        engine.pause(engine.rig.slm.settle_ms / 1e3)
        if look() < closed / 2:
            engine.leak = LEAK
            raise DeviceError(LEAK)
    engine.darkness_seen_at = time.monotonic()
