"""Focus and mapping at several depths. It walks out from the focal plane, so each guess is a short one."""

import numpy as np
from pydantic import Field

from hologen.procedures.bench import exposure
from hologen.procedures.bench.properties import CameraMapping, Depths
from hologen.procedures.bench.reach import limits
from hologen.procedures.bench.setup import Setup
from hologen.procedures.calibrations import constellation, rounds
from hologen.procedures.calibrations.rangefinder import Rangefinder, mapping_trial, miss
from hologen.procedures.planning import capture_at
from hologen.procedures.procedure import Job, Notes, Procedure, Result, Round, Taken
from hologen.procedures.value import Value

# The share of the deepest plane's z that each round of the walk reaches.
_WALK = (0.1, 0.4, 0.9)
# Past this share of the depth at which the field closes, too little of it is left to hold the spots.
_DEEPEST = 0.6


class DepthsParameters(Value):
    planes: int = Field(7, ge=3, le=21, title="Planes")


def _depths_um(setup: Setup, notes: Notes, planes: int) -> list[float]:
    optics = setup.optics
    deepest_um = _DEEPEST * optics.focal_length_um * min(optics.spot_um) / optics.pitch_um
    near_um, far_um = np.clip(0.97 * np.array(limits(setup).z_um), -deepest_um, deepest_um)
    if notes["round"] == len(_WALK):
        return np.linspace(near_um, far_um, planes).tolist()
    # An end that the stage leaves no room for would only add noise to the slope.
    ends_um = (end_um for end_um in (near_um, far_um) if abs(end_um) > (far_um - near_um) / 5)
    return [float(end_um * _WALK[notes["round"]]) for end_um in ends_um]


def _step(job: Job, taken: Taken | None) -> Round | Result:
    setup = job.setup.basic
    if not taken:
        camera = setup.get(CameraMapping)
        assert camera
        start = camera.model_dump(mode="json", exclude={"kind", "basis"})
        # A quarter of the SLM makes a quarter of the spots, each four times as large.
        exposure_ms = exposure.expected_ms(setup, 0.5 / constellation.SPOTS)
        return _round(job, {"round": 0, "known": start, "exposure_ms": exposure_ms})

    notes, known = taken.notes, Depths(**taken.notes["known"])
    guided = setup.including(known)
    finders = [Rangefinder(guided, z_um) for z_um in _depths_um(guided, notes, job.parameters.planes)]
    pairs = list(zip(finders, zip(taken.frames[::2], taken.frames[1::2], strict=True), strict=True))
    if again := rounds.retry(setup, notes, max(finder.fullness(frames) for finder, frames in pairs)):
        return _round(job, again)
    rangings = [finder.read(frames, guided.mapping.focus[1]) for finder, frames in pairs]
    planes = tuple(ranging.plane for ranging in rangings)
    if notes["round"] < len(_WALK):
        known = known.model_copy(update={"planes": known.planes + planes})
        return _round(job, notes | {"round": notes["round"] + 1, "known": known.model_dump(mode="json")})
    counts_per_ms = max(ranging.counts_per_ms for ranging in rangings)
    found = known.model_copy(update={"planes": planes, "counts_per_ms": counts_per_ms})
    # Each inner plane tests the mapping in use, and the mapping through all the other planes.
    before = max(miss(setup.mapping, plane, guided) for plane in planes[1:-1])
    after = max(
        miss(found.model_copy(update={"planes": planes[:n] + planes[n + 1 :]}).mapping, planes[n], guided)
        for n in range(1, len(planes) - 1)
    )
    return rounds.finish(setup, found, mapping_trial(before, after))


def _round(job: Job, notes: Notes) -> Round:
    setup = job.setup.basic.including(Depths(**notes["known"]))
    depths_um = _depths_um(setup, notes, job.parameters.planes)
    patterns = [pattern for z_um in depths_um for pattern in Rangefinder(setup, z_um).patterns()]
    captures = [
        capture_at(setup, setup.mapping.stage_um(z_um), notes["exposure_ms"], pattern=index)
        for index, z_um in enumerate(np.repeat(depths_um, 2))
    ]
    return Round(f"Measuring planes out to {np.abs(depths_um).max() / 1e3:.3g} mm", patterns, captures, notes)


DEPTHS = Procedure(
    "depths",
    Depths.title,
    "Measures how the focus, the scale and the position of the picture change as the stage moves.",
    DepthsParameters,
    _step,
    lambda job: rounds.extent(len(_WALK) + 1, 2 * job.parameters.planes),
    needs=("camera",),
    needs_stage=True,
    operators_only=True,
    calibration_order=60,
)
