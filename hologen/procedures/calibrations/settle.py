"""Settle time: switch between two sets of spots, and see how soon the new set has all of its light."""

import numpy as np
from pydantic import Field

from hologen.procedures.bench.measuring import develop, read_spots
from hologen.procedures.bench.properties import Settle
from hologen.procedures.calibrations import constellation, rounds
from hologen.procedures.planning import capture_at
from hologen.procedures.procedure import Job, Notes, Procedure, ProcedureError, Result, Round, Taken
from hologen.procedures.value import Value

_DELAYS = 14
_TOLERANCE = 0.015
# The power nears its end as the square of the phase's error, so it looks settled before the phase is.
_MARGIN = 1.5


class SettleParameters(Value):
    longest_ms: float = Field(400, ge=10, le=5000, title="Longest wait (ms)")


def _delays_ms(job: Job) -> list[float]:
    return [
        0,
        *np.geomspace(job.parameters.longest_ms / 200, job.parameters.longest_ms / 2, _DELAYS - 1).tolist(),
    ]


def _round(job: Job, notes: Notes) -> Round:
    setup = job.setup.basic
    sets_um = [constellation.in_focal_plane(setup, seed) for seed in (0, 1)]
    fields = (constellation.superpose(setup.optics, places_um) for places_um in sets_um)
    stage_um, crop = setup.mapping.stage_um(0), constellation.crop_round(setup, np.vstack(sets_um))
    waits_ms = [job.parameters.longest_ms] * 2 + _delays_ms(job)
    captures = [
        capture_at(setup, stage_um, notes["exposure_ms"], pattern=index % 2, settle_ms=wait_ms, window=crop)
        for index, wait_ms in enumerate(waits_ms)
    ]
    patterns = [setup.shown(constellation.phase_of(field)) for field in fields]
    return Round("Switching between two patterns", patterns, captures, notes)


def _step(job: Job, taken: Taken | None) -> Round | Result:
    setup = job.setup.basic
    if not taken:
        return _round(job, {"exposure_ms": constellation.exposure_ms(setup)})
    pixels = [constellation.on_camera(setup, constellation.in_focal_plane(setup, seed)) for seed in (0, 1)]
    images, window_px = [develop(frame, setup) for frame in taken.frames], setup.bench.window_px
    if again := rounds.retry(setup, taken.notes, rounds.fullness_at(images, np.vstack(pixels), window_px)):
        return _round(job, again)
    sums = np.array(
        [np.nansum(read_spots(image, pixels[n % 2], window_px).sums) for n, image in enumerate(images)]
    )
    powers, delays_ms = (sums[2:].reshape(-1, 2) / sums[:2]).ravel(), _delays_ms(job)
    unsettled = np.flatnonzero(abs(powers - 1) > _TOLERANCE)
    settled = unsettled.max(initial=-1) + 1
    if settled == len(delays_ms):
        raise ProcedureError(
            f"The spots still change after {delays_ms[-1]:.3g} ms. Raise “Longest wait (ms)”, or look for a "
            "laser that drifts or an SLM that flickers."
        )
    settle = Settle(
        settle_ms=_MARGIN * delays_ms[settled], delays_ms=tuple(delays_ms), powers=powers.tolist()
    )
    return rounds.finish(setup, settle)


SETTLE = Procedure(
    "settle",
    Settle.title,
    "Measures how long the SLM takes to reach a new frame. Every later capture waits that long.",
    SettleParameters,
    _step,
    lambda job: rounds.extent(1, _DELAYS + 2),
    needs=("camera",),
    operators_only=True,
    calibration_order=30,
)
