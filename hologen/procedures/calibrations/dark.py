"""Two short dark frames for the black level and the noise, a long one for dark signal and hot pixels."""

import numpy as np

from hologen.procedures.bench.measuring import is_left_aligned
from hologen.procedures.bench.patterns import scattering
from hologen.procedures.bench.properties import Dark
from hologen.procedures.calibrations.rounds import NoParameters, finish
from hologen.procedures.planning import capture_at
from hologen.procedures.procedure import Extent, Job, Procedure, ProcedureError, Result, Round, Taken

_LONG_MS = 1000
_HOT_SIGMAS = 8
_MOST_HOT = 0.005  # of the sensor's pixels


def _step(job: Job, taken: Taken | None) -> Round | Result:
    bench = job.setup.bench
    if not taken:
        dark = bench.shutter != "none"  # With none, the operator has blocked the beam.
        captures = [capture_at(job.setup, 0, exposure_ms, dark=dark) for exposure_ms in (0, 0, _LONG_MS)]
        return Round("Taking dark frames", [scattering(bench.optics)], captures, {}, last=True)
    raw = np.array([frame.pixels for frame in taken.frames])
    left_aligned = is_left_aligned(raw, bench.camera.bit_depth)
    first, second, long = raw.astype(np.float32) / 2 ** ((16 - bench.camera.bit_depth) * left_aligned)
    typical = np.median(long)
    # 1.48 median deviations are one sigma; a quiet camera's is zero.
    hot = long > typical + _HOT_SIGMAS * max(1, 1.48 * np.median(np.abs(long - typical)))
    if hot.mean() > _MOST_HOT or typical > bench.camera.full_scale / 4:
        raise ProcedureError(
            "Light reaches the camera in the dark frames. Block the beam and shade the camera."
        )
    black = float((first + second)[~hot].mean(dtype=float)) / 2
    longer_ms = taken.frames[2].exposure_ms - taken.frames[0].exposure_ms
    found = Dark(
        left_aligned=left_aligned,
        black_counts=black,
        counts_per_ms=max(0, long[~hot].mean(dtype=float) - black) / longer_ms if longer_ms > 0 else 0,
        noise_counts=float((first - second).std()) / np.sqrt(2),
        hot_pixels=np.argwhere(hot)[:, ::-1].tolist(),
    )
    return finish(job.setup, found)


DARK = Procedure(
    "dark",
    Dark.title,
    "Measures the camera's black level, noise and hot pixels. If the rig has no shutter, block the beam "
    "first.",
    NoParameters,
    _step,
    lambda job: Extent(rounds=1, frames=3),
    operators_only=True,
    calibration_order=10,
)
