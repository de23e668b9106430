"""The power limit for frames that follow each other in full light.

Each pixel's phase runs straight from one frame's to the next one's, so two safe frames can pass through one
that focuses. The amplitude in a patch is a norm of the field. Between two blends that are `h` of the way
apart, it therefore exceeds the larger of theirs by at most h² / 8 of the norm of the field's second
derivative. Blends are tried until that covers the whole way.
"""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from hardware.errors import LimitError
from hardware.rigfile import RigFile
from hardware.safety.power import PowerLimit, spreading_pattern

_FINEST = 1 / 128  # of the way; what is still in doubt there is within 0.03% of the limit's amplitude


def enforce_dwell(rig: RigFile, dwell_ms: float) -> None:
    """An SLM that has not settled blends three frames or more, and nobody has checked those."""
    if rig.can_harm_camera and dwell_ms < rig.slm.settle_ms:
        raise LimitError(
            f"A dwell time of {dwell_ms:g} ms is shorter than the {rig.slm.settle_ms:g} ms in which the SLM "
            "settles. Choose a longer one, or ask an operator to add enough attenuation for a flat phase. "
            "`hololab-rig check` says how much is missing."
        )


def enforce_sequence_power(
    rig: RigFile, frames: Sequence[np.ndarray], z_um: float, permit: Callable[[], None]
) -> None:
    """Raise `LimitError` if a frame or a blend that the light meets could harm the camera."""
    if not (limit := PowerLimit.of(rig, z_um)):
        return
    most = math.sqrt(limit.allowed)
    # Half of the room above the zero order is left for what lies between two blends.
    slack = max(most - limit.zero_order, most / 5) / 2

    def amplitude(field: np.ndarray, what: str) -> float:
        permit()
        share = limit.bound(field, (most - slack) ** 2)
        limit.enforce(share, what)
        return math.sqrt(share)

    shown = [(levels, f"frame {number}") for number, levels in enumerate(frames, 1)]
    # Behind a shutter the first frame settles in the dark, and the last one is left in the dark.
    if rig.shutter.driver == "none":
        at_rest = (spreading_pattern(rig), "the pattern at rest")
        shown = [at_rest, *shown, at_rest]
    stops = [(levels, name, amplitude(limit.field(levels), name)) for levels, name in shown]
    for (before, old, first), (after, new, last) in pairwise(stops):
        what = f"the blend from {old} to {new}"
        pairs, curvature = _pairs(limit, before, after)
        count = max(1, math.ceil(math.sqrt(curvature / (8 * slack))))
        along = np.linspace(0, 1, count + 1).tolist()
        inner = (amplitude(_blend(limit, pairs, way), what) for way in along[1:-1])
        waiting = list(pairwise(zip(along, [first, *inner, last], strict=True)))
        while waiting:
            start, end = waiting.pop()
            length, half_way = end[0] - start[0], (start[0] + end[0]) / 2
            highest = min(1, max(start[1], end[1]) + curvature * length**2 / 8)
            if length < _FINEST:
                limit.enforce(highest**2, what)
            elif highest > most:
                middle = (half_way, amplitude(_blend(limit, pairs, half_way), what))
                waiting += [(start, middle), (middle, end)]


def _pairs(limit: PowerLimit, before: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, float]:
    """Return each pixel's two levels as one number, and the norm of the field's second derivative."""
    before, after = before[limit.aperture.pixels], after[limit.aperture.pixels]
    squared = np.square(np.subtract(after, before, dtype=np.float32))
    return before.astype(np.uint16) << 8 | after, limit.aperture.norm(squared) * limit.rad_per_level**2


def _blend(limit: PowerLimit, pairs: np.ndarray, way: float) -> np.ndarray:
    phases = np.arange(256) * limit.rad_per_level
    table = np.outer(np.exp(1j * (1 - way) * phases), np.exp(1j * way * phases))
    return table.astype(np.complex64).take(pairs)
