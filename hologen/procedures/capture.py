"""The plain capture: solve a target, show it, and take one frame of each plane."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field, PositiveFloat

from hologen.hologram import MAX_FRAMES, Hologram
from hologen.procedures.bench import exposure
from hologen.procedures.bench.brightness import unbalanced
from hologen.procedures.bench.properties import FittedTwin
from hologen.procedures.bench.reach import partly_seen
from hologen.procedures.bench.stack import sharing_windows
from hologen.procedures.bench.zero_order import hidden_parts
from hologen.procedures.planning import (
    NOT_REFINED,
    first_exposure_ms,
    fullness,
    plane_captures,
    solve_for_rig,
    target_of,
)
from hologen.procedures.procedure import Extent, Job, Procedure, Result, Round, Taken
from hologen.procedures.summary import Summary, figures
from hologen.procedures.value import Value


class CaptureParameters(Value):
    average: int = Field(1, ge=1, le=64, title="Frames to average")
    exposure_ms: PositiveFloat | None = Field(None, title="Exposure (ms)", description="Automatic if empty.")


class InTurnParameters(CaptureParameters):
    frames: int = Field(
        1,
        ge=1,
        le=MAX_FRAMES,
        title="Holograms in turn",
        description="They are shown one after another, and their light is averaged. "
        "Pictures that lie behind one another need about four.",
        exclude_if=lambda frames: frames == 1,
    )


def _step(job: Job, taken: Taken | None) -> Round | Result:
    if not taken:
        return first_round(job)
    full = fullness(job, taken.frames)
    return expose_again(job, taken, full) or Result(summarise(job, taken, full))


def first_round(job: Job, hologram: Hologram | None = None) -> Round:
    hologram = hologram or solve_for_rig(job, frames=frames_of(job))
    exposure_ms = job.parameters.exposure_ms or first_exposure_ms(job, hologram)
    captures = plane_captures(job, exposure_ms, len(hologram.frames))
    return Round("Capturing", shown(job, hologram.frames), captures, {}, hologram, last=True)


def frames_of(job: Job) -> int:
    """How many holograms the run shows in turn."""
    return job.parameters.frames if isinstance(job.parameters, InTurnParameters) else 1


def shown(job: Job, phases: Sequence[np.ndarray]) -> list[np.ndarray]:
    return [job.setup.shown(levels) for levels in phases]


def expose_again(job: Job, taken: Taken, full: float) -> Round | None:
    """The same captures at a better exposure, if one is needed and can be had."""
    retries = taken.notes.get("retries", 0)
    better_ms = exposure.better_ms(job.setup, taken.frames[0].capture.exposure_ms, full)
    if not better_ms or job.parameters.exposure_ms or retries == exposure.RETRIES:
        return None
    assert taken.phases_of
    label = f"{'Saturated' if full == 1 else 'Too dim'}: exposing again"
    captures = [frame.capture.model_copy(update={"exposure_ms": better_ms}) for frame in taken.frames]
    notes = taken.notes | {"retries": retries + 1}
    return Round(label, shown(job, taken.phases_of(-1)), captures, notes, last=True)


def summarise(job: Job, taken: Taken, full: float) -> Summary:
    exposure_ms = taken.frames[0].exposure_ms
    rows = figures(
        exposure_ms=("Exposure", exposure_ms, "ms"),
        brightest_percent=("Brightest pixel", 100 * full, "% of full scale"),
    )
    finding = (
        f"The method “{job.method}” runs a network only once. Its hologram gets the rig's corrections, "
        "but is not improved with the twin."
    )
    findings = (finding,) if job.method in NOT_REFINED and job.setup.get(FittedTwin) else ()
    return Summary(figures=rows, warnings=tuple(_warnings(job, full)), findings=findings)


def _warnings(job: Job, full: float) -> list[str]:
    warnings = []
    if full == 1:
        warnings.append(
            "Some pixels are saturated, so the brightest light is not measured. Use a shorter exposure, "
            "or less laser power."
        )
    if full < 0.05:
        warnings.append("The frames are almost dark. Check the exposure, the laser and the shutter.")
    if crowded := sharing_windows(target_of(job).spots, job.setup).sum():
        warnings.append(
            f"Some spots ({crowded:,} in all) are so near others that the camera cannot measure them "
            "separately."
        )
    problems = (*partly_seen(target_of(job), job.setup), *unbalanced(target_of(job), job.setup.bench))
    warnings += [problem.message for problem in problems]
    if hidden := len(hidden_parts(target_of(job), job.setup.bench)):
        warnings.append(
            f"The camera cannot tell some pictures, shapes or discs ({hidden:,} in all) from the zero "
            "order. Move them off the axis or out of the focal plane."
        )
    if not job.setup.fitted_planes:
        warnings.append(
            "This rig has no camera mapping yet. The spots are measured where the rig file predicts them, "
            "which may be inexact."
        )
    return warnings


def extent(job: Job, more_rounds: int = 0, more_frames: int = 0) -> Extent:
    rounds, average = 1 + more_rounds + exposure.RETRIES, job.parameters.average
    frames = rounds * (len(target_of(job).planes) * frames_of(job) + more_frames)
    patterns = 2 * rounds * frames_of(job)
    return Extent(rounds, frames, frames * average if average > 1 else 0, patterns, exposure.RETRIES)


CAPTURE = Procedure(
    "capture",
    "Capture",
    "Shows the design's hologram and takes a frame of each plane, all at one exposure.",
    InTurnParameters,
    _step,
    extent,
    takes_target=True,
    report=True,
)
