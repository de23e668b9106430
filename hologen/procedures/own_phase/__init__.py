"""Phases that a person made, alone or as a batch: the lab shows each and keeps the camera's frames."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field, PositiveFloat, field_validator

from hologen.errors import InputError
from hologen.procedures.bench import exposure
from hologen.procedures.bench.frames import Capture, Crop
from hologen.procedures.own_phase.summary import fullness, summarise
from hologen.procedures.planning import capture_at
from hologen.procedures.procedure import TRIAL, Corrected, Extent, Job, Procedure, Result, Round, Taken
from hologen.procedures.value import Value

MOST_FRAMES = 10_000
MOST_DEPTHS = 100
_TRIED = 8  # phases of a batch, on which its exposure is chosen
_BATCH_AIM = 0.5  # of full scale, since other phases may be brighter than those that were tried


class OwnPhaseParameters(Value):
    average: int = Field(1, ge=1, le=64, title="Frames to average")
    exposure_ms: PositiveFloat | None = Field(None, title="Exposure (ms)", description="Automatic if empty.")
    corrected: bool = Field(
        False,
        title="Already corrected",
        description="If so, the phase goes to the SLM without the rig's corrections.",
    )
    z_um: list[float] | None = Field(
        None,
        min_length=1,
        max_length=MOST_DEPTHS,
        title="Depths (µm)",
        description="Only for a run without a design. If this is empty, the depth is 0.",
    )
    window: Crop | None = Field(
        None, title="Part of the sensor", description="Only for a run without a design."
    )

    @field_validator("z_um", mode="before")
    @classmethod
    def _as_list(cls, z_um: object) -> object:
        return [z_um] if isinstance(z_um, int | float) else z_um


def _depths_um(job: Job) -> list[tuple[float, int | None]]:
    """In the order in which they are captured, each with its plane of the design."""
    if job.target:
        return sorted((plane.z_um, index) for index, plane in enumerate(job.target.planes))
    return [(z_um, None) for z_um in job.parameters.z_um or [0]]


def _check(job: Job) -> None:
    parameters, bench = job.parameters, job.setup.bench
    if job.target and (parameters.z_um or parameters.window):
        raise InputError(
            "With a design, the camera takes a whole frame in each of its planes. Leave out the depths "
            "and the part of the sensor."
        )
    if (frames := len(job.phases) * len(_depths_um(job))) > MOST_FRAMES:
        raise InputError(
            f"This batch would take {frames:,} frames, and a batch may have at most {MOST_FRAMES:,}. "
            "Split it."
        )
    low_um, high_um = bench.travel_um
    for z_um in parameters.z_um or ():
        stage_um = job.setup.mapping.stage_um(z_um)
        if abs(stage_um - bench.within_travel(stage_um)) > job.setup.optics.depth_of_focus_um:
            raise InputError(
                f"The depth z = {z_um:,g} µm needs the stage at {stage_um:,.0f} µm, but the stage travels "
                f"only from {low_um:,g} to {high_um:,g} µm."
            )
    bench.check_exposure(parameters.exposure_ms)
    if (window := parameters.window) and not (
        0 <= window.left < window.left + window.width <= bench.camera.width
        and 0 <= window.top < window.top + window.height <= bench.camera.height
    ):
        raise InputError(
            f"The part of the sensor must lie within the camera's {bench.camera.width} × "
            f"{bench.camera.height} pixels."
        )


def _step(job: Job, taken: Taken | None) -> Round | Result:
    is_batch, given_ms = len(job.phases) > 1, job.parameters.exposure_ms
    if not taken:
        # Spots share the light about evenly. Of other light nothing is known until it is seen.
        spots = len(job.target.spots) if job.target else 0
        first_ms = exposure.expected_ms(job.setup, 0.8 / spots if spots else 1e-2)
        return _trial(job, first_ms, 0) if is_batch and not given_ms else _all(job, given_ms or first_ms, 0)
    if is_batch and not taken.notes.get(TRIAL):
        return Result(summarise(job, taken))
    full, retries = max(fullness(job, frame) for frame in taken.frames), taken.notes["retries"]
    used_ms = taken.frames[0].capture.exposure_ms
    if not given_ms and retries < exposure.RETRIES and (ms := exposure.better_ms(job.setup, used_ms, full)):
        return (_trial if is_batch else _all)(job, ms, retries + 1)
    if is_batch:
        return _all(job, used_ms * _BATCH_AIM / max(full, 0.01), retries)
    return Result(summarise(job, taken))


def _shown(job: Job, phases: Sequence[np.ndarray]) -> Sequence[np.ndarray]:
    return phases if job.parameters.corrected else Corrected(phases, job.setup)


def _captures(job: Job, count: int, exposure_ms: float, reported: int | None) -> list[Capture]:
    """All the phases at one depth and then at the next, so that the stage moves seldom."""
    setup, parameters, captures = job.setup, job.parameters, []
    for z_um, plane in _depths_um(job):
        stage_um = setup.mapping.stage_um(z_um)
        first = capture_at(setup, stage_um, exposure_ms, average=parameters.average, window=parameters.window)
        captures += [
            first.model_copy(update={"pattern": k, "plane": plane if k == reported else None})
            for k in range(count)
        ]
    return captures


def _trial(job: Job, exposure_ms: float, retries: int) -> Round:
    chosen = np.unique(np.linspace(0, len(job.phases) - 1, _TRIED).round().astype(int)).tolist()
    patterns = _shown(job, [job.phases[k] for k in chosen])
    captures = _captures(job, len(chosen), exposure_ms, None)
    return Round("Choosing the exposure", patterns, captures, {TRIAL: True, "retries": retries})


def _all(job: Job, exposure_ms: float, retries: int) -> Round:
    last = len(job.phases) - 1
    label = f"Capturing {last + 1:,} phases" if last else "Exposing again" if retries else "Capturing"
    captures = _captures(job, last + 1, exposure_ms, last)
    notes = {"retries": retries, "planes": [plane for _, plane in _depths_um(job)]}
    return Round(label, _shown(job, job.phases), captures, notes, last=True, featured=last)


def _extent(job: Job) -> Extent:
    count, depths, parameters = len(job.phases), len(_depths_um(job)), job.parameters
    retries = 0 if parameters.exposure_ms else exposure.RETRIES
    trials = 1 + retries if retries and count > 1 else 0
    rounds = 1 + (trials or retries)
    frames = depths * (count + (rounds - 1) * min(count, _TRIED))
    return Extent(
        rounds,
        frames,
        frames * parameters.average if parameters.average > 1 else 0,
        patterns=count + 2,
        spare_rounds=retries,
        usual_frames=depths * (count + bool(trials) * min(count, _TRIED)),
        window=parameters.window,
    )


OWN_PHASE = Procedure(
    "own-phase",
    "Your own phase",
    "Shows each phase that you upload, and takes a frame at each depth, all at one exposure.",
    OwnPhaseParameters,
    _step,
    _extent,
    takes_target=True,
    needs_target=False,
    takes_phases=True,
    check=_check,
    report=True,
    batch=True,
)
