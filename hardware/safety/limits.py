"""The limits of the rig file that can be held against a command before anything moves."""

from collections.abc import Sequence

import numpy as np

from hardware.errors import LimitError
from hardware.messages import MAX_SEQUENCE_BYTES, MAX_SEQUENCE_FRAMES, Capture, Description, Play, Window


def enforce_travel(rig: Description, z_um: float) -> None:
    low, high = rig.travel_um
    if not low <= z_um <= high:
        raise LimitError(f"z = {z_um:,.1f} µm is outside the stage's travel of {low:,g} to {high:,g} µm.")


def enforce_exposure(rig: Description, exposure_ms: float) -> None:
    low, high = rig.exposure_ms
    if not low <= exposure_ms <= high:
        raise LimitError(f"An exposure of {exposure_ms:g} ms is outside this rig's {low:g} to {high:g} ms.")


def enforce_size(rig: Description, levels: np.ndarray) -> None:
    if levels.shape != (rig.optics.height, rig.optics.width):
        raise LimitError(
            f"The frame is {levels.shape[1]} × {levels.shape[0]} pixels and the SLM is "
            f"{rig.optics.width} × {rig.optics.height}. A phase is never resized."
        )


def window_on_sensor(rig: Description, window: Window | None) -> Window:
    width, height = rig.camera.width, rig.camera.height
    window = window or Window(left=0, top=0, width=width, height=height)
    if window.left + window.width > width or window.top + window.height > height:
        raise LimitError(f"The window ({window}) is not on the sensor of {width} × {height} pixels.")
    return window


def enforce_capture(rig: Description, capture: Capture) -> None:
    enforce_travel(rig, capture.z_um)
    enforce_exposure(rig, capture.exposure_ms)
    window_on_sensor(rig, capture.window)
    if capture.dark and rig.shutter == "none":
        raise LimitError("This rig has no shutter, so it cannot take a dark frame.")
    if not capture.dark and capture.average * capture.exposure_ms > rig.max_open_s * 1e3:
        raise LimitError(
            f"An exposure of {capture.average} × {capture.exposure_ms:g} ms is longer than the "
            f"{rig.max_open_s:g} s for which the shutter may be open."
        )


def enforce_load(rig: Description, loaded: int, patterns: Sequence[np.ndarray]) -> None:
    for levels in patterns:
        enforce_size(rig, levels)
    most = min(MAX_SEQUENCE_FRAMES, MAX_SEQUENCE_BYTES // patterns[0].size)
    if loaded + len(patterns) > most:
        raise LimitError(f"A sequence on this SLM may have at most {most:,} frames.")


def enforce_play(rig: Description, play: Play, loaded: int) -> None:
    if loaded != len(play.dwell_ms):
        raise LimitError(f"There are {len(play.dwell_ms):,} dwell times for {loaded:,} loaded frames.")
    enforce_travel(rig, play.z_um)
    enforce_exposure(rig, play.exposure_ms)
    if len(play.pictured) > (most := MAX_SEQUENCE_BYTES // (2 * rig.camera.width * rig.camera.height)):
        raise LimitError(f"This camera may take at most {most:,} pictures of a sequence.")
    exposed_ms = sum(play.dwell_ms[: play.pictured[-1]]) + play.delay_ms + play.exposure_ms
    if (open_s := max(sum(play.dwell_ms), exposed_ms) / 1e3) > rig.max_open_s:
        raise LimitError(
            f"The sequence takes {open_s:,.4g} s, but the shutter may be open for only {rig.max_open_s:g} s."
        )
