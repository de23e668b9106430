"""Camera mapping, from nothing but the rig file: find the focus, recognise the spots, then measure them."""

from dataclasses import replace

import numpy as np
from pydantic import Field, PositiveFloat

from hologen.procedures.bench import exposure
from hologen.procedures.bench.measuring import develop
from hologen.procedures.bench.properties import CameraMapping, FittedTwin
from hologen.procedures.bench.properties.camera import PlaneFit
from hologen.procedures.bench.setup import Setup
from hologen.procedures.calibrations import constellation, rounds
from hologen.procedures.calibrations.rangefinder import SMALL_MISS, Rangefinder, mapping_trial, miss
from hologen.procedures.calibrations.recognising import recognise, smoothed
from hologen.procedures.planning import capture_at
from hologen.procedures.procedure import Job, Notes, Procedure, ProcedureError, Result, Round, Taken
from hologen.procedures.value import Value

_STOPS = 7
_WALKS = 3  # times that the search follows a focus that lies past its end
# In depths of focus.
_SEARCH = 24
_FINEST_STEP = 1.5
_NUDGE = 1


class CameraParameters(Value):
    focus_um: float | None = Field(
        None,
        title="Stage position near the focus (µm)",
        description="If you leave this empty, it is zero, or else the middle of the travel.",
    )
    search_um: PositiveFloat | None = Field(
        None,
        title="Search on each side (µm)",
        description=f"If you leave this empty, it is {_SEARCH} depths of focus.",
    )


def _places_um(setup: Setup) -> np.ndarray:
    """Within a square that a roughly centred camera sees whichever way it is turned."""
    bench = setup.bench
    seen_um = min(bench.camera.width, bench.camera.height) * bench.pixel_um / 2
    half_um = 0.8 * min(seen_um, setup.optics.reach_um(0)[0])
    return constellation.scatter(setup, np.array([[-half_um] * 2, [half_um] * 2]), 0, 0)[0]


def _step(job: Job, taken: Taken | None) -> Round | Result:
    setup = job.setup.basic
    if not taken:
        near_um, far_um = setup.bench.travel_um
        focus_um = job.parameters.focus_um
        if focus_um is None:
            focus_um = 0 if near_um <= 0 <= far_um else (near_um + far_um) / 2
        focus_um = setup.bench.within_travel(focus_um)
        search_um = job.parameters.search_um or _SEARCH * setup.optics.depth_of_focus_um
        span_um = [focus_um - search_um, focus_um + search_um]
        return _sweep(setup, {"span_um": span_um, "exposure_ms": constellation.exposure_ms(setup)})
    return _read_ranging(job, taken) if "found" in taken.notes else _read_sweep(setup, taken)


def _sweep(setup: Setup, notes: Notes) -> Round:
    levels = constellation.phase_of(constellation.superpose(setup.optics, _places_um(setup)))
    first_um, last_um = map(setup.bench.within_travel, notes["span_um"])
    stops_um = np.linspace(first_um, last_um, _STOPS)
    captures = [capture_at(setup, stage_um, notes["exposure_ms"]) for stage_um in stops_um]
    return Round("Looking for the focus", [setup.shown(levels)], captures, notes)


def _read_sweep(setup: Setup, taken: Taken) -> Round:
    images = [develop(frame, setup) for frame in taken.frames]
    if again := rounds.retry(setup, taken.notes, exposure.fullness((image, True) for image in images)):
        return _sweep(setup, again)
    sharpest = int(np.argmax([smoothed(image.counts, setup.bench).var() for image in images]))
    stage_um, step_um = taken.frames[sharpest].z_um, abs(taken.frames[1].z_um - taken.frames[0].z_um)
    walks, room_um = taken.notes.get("walks", 0), np.abs(np.subtract(setup.bench.travel_um, stage_um)).min()
    if sharpest in (0, _STOPS - 1) and walks < _WALKS and room_um > step_um / 2:
        half_um = step_um * (_STOPS - 1) / 2
        return _sweep(
            setup, taken.notes | {"span_um": [stage_um - half_um, stage_um + half_um], "walks": walks + 1}
        )
    if step_um > _FINEST_STEP * setup.optics.depth_of_focus_um:
        return _sweep(setup, taken.notes | {"span_um": [stage_um - step_um, stage_um + step_um]})
    matrix = recognise(images[sharpest].counts, _places_um(setup), setup.bench)
    plane = PlaneFit(z_um=0, stage_um=stage_um, matrix=matrix.tolist(), residual_px=0)
    found = CameraMapping(planes=(plane,), stage_direction=1, counts_per_ms=1)
    notes = {"found": found.model_dump(mode="json"), "nudge": setup.bench.has_stage}
    return _ranging(setup, taken.notes | notes)


def _ranging(setup: Setup, notes: Notes) -> Round:
    """Two patterns at the focus. The first time, again after a nudge, to see which way z runs."""
    setup = setup.including(CameraMapping(**notes["found"]))
    stage_um, exposure_ms = setup.mapping.stage_um(0), notes["exposure_ms"]
    captures = [capture_at(setup, stage_um, exposure_ms, pattern=pattern) for pattern in range(2)]
    if notes["nudge"]:
        nudge_um = np.copysign(
            _NUDGE * setup.optics.depth_of_focus_um, np.mean(setup.bench.travel_um) - stage_um
        )
        captures += [
            capture_at(setup, stage_um + nudge_um, exposure_ms, pattern=pattern) for pattern in range(2)
        ]
    return Round("Measuring the spots", Rangefinder(setup, 0).patterns(), captures, notes)


def _read_ranging(job: Job, taken: Taken) -> Round | Result:
    setup, notes, frames = job.setup.basic, taken.notes, taken.frames
    found = CameraMapping(**notes["found"])
    finder = Rangefinder(setup.including(found), 0)
    if again := rounds.retry(setup, notes, finder.fullness(frames)):
        return _ranging(setup, again)
    direction = found.stage_direction
    if notes["nudge"]:
        closer_um = finder.read(frames[:2], 1).defocus_um - finder.read(frames[2:], 1).defocus_um
        nudge_um = frames[2].z_um - frames[0].z_um
        if not abs(nudge_um) / 3 < abs(closer_um) < 3 * abs(nudge_um):
            raise ProcedureError(
                f"The stage moved {abs(nudge_um):.3g} µm, but the focus moved {abs(closer_um):.3g} µm. "
                "Check that the camera is mounted on the stage. Then check the stage's scale in the rig "
                "file."
            )
        direction = 1 if closer_um * nudge_um > 0 else -1
    # A fixed camera cannot go to the focus, so its own plane is z = 0.
    ranging = finder.read(frames[:2], direction if setup.bench.has_stage else 0)
    found = CameraMapping(
        planes=(ranging.plane,), stage_direction=direction, counts_per_ms=ranging.counts_per_ms
    )
    if notes["nudge"]:
        return _ranging(setup, notes | {"found": found.model_dump(mode="json"), "nudge": False})
    before = miss(setup.mapping, ranging.plane, setup.including(found))
    trial = mapping_trial(before, ranging.plane.residual_px / max(1, setup.bench.spot_px))
    if job.setup.get(FittedTwin) and before < SMALL_MISS:
        trial = replace(trial, passed=False)  # It would retire a twin that is still right.
    return rounds.finish(setup, found, trial)


CAMERA = Procedure(
    "camera",
    CameraMapping.title,
    "Finds the focus, the camera's scale and rotation, and whether its picture is mirrored.",
    CameraParameters,
    _step,
    lambda job: rounds.extent(16, _STOPS),
    operators_only=True,
    calibration_order=20,
)
