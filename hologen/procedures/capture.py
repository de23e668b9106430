"""The plain capture: solve a target, show it, and take one frame of each plane."""

from pydantic import Field, PositiveFloat

from hologen.procedures import exposure
from hologen.procedures.procedure import Extent, Job, Procedure, Result, Round, Taken
from hologen.procedures.stack import first_exposure_ms, measure, plane_captures, solve_for_rig, target_of
from hologen.procedures.summary import Summary, figures
from hologen.procedures.value import Value


class CaptureParameters(Value):
    average: int = Field(1, ge=1, le=64, title="Frames to average")
    exposure_ms: PositiveFloat | None = Field(None, title="Exposure (ms)", description="Automatic if empty.")


def step(job: Job, taken: Taken | None) -> Round | Result:
    return expose_again(job, taken, measure(job, taken.frames).full) if taken else first_round(job)


def first_round(job: Job) -> Round:
    hologram = solve_for_rig(job)
    exposure_ms = job.parameters.exposure_ms or first_exposure_ms(job, hologram)
    captures = plane_captures(job, exposure_ms, job.parameters.average)
    return Round("Capturing", [job.setup.shown(hologram.levels)], captures, {"attempt": 1}, hologram)


def expose_again(job: Job, taken: Taken, full: float) -> Round | Result:
    """The same planes at a better exposure, or the result if there is none to be had."""
    attempt, used = taken.notes["attempt"], taken.frames[0]
    better_ms = exposure.better_ms(job.setup, used.capture.exposure_ms, full)
    if better_ms and not job.parameters.exposure_ms and attempt < exposure.ATTEMPTS:
        assert taken.levels is not None
        label = f"{'Saturated' if full == 1 else 'Too dim'}: exposing again"
        captures = plane_captures(job, better_ms, job.parameters.average)
        return Round(label, [job.setup.shown(taken.levels)], captures, taken.notes | {"attempt": attempt + 1})
    rows = figures(("Exposure", used.exposure_ms, "ms"), ("Brightest pixel", 100 * full, "% of full scale"))
    return Result(Summary(figures=rows, warnings=tuple(_warnings(job, full))))


def _warnings(job: Job, full: float) -> list[str]:
    warnings = []
    if full == 1:
        warnings.append("Some pixels are saturated, so bright spots read too low. Expose less, or attenuate.")
    if full < 0.05:
        warnings.append("The frames are almost dark. Check the exposure, the laser and the shutter.")
    if not job.setup.fitted_planes:
        warnings.append("This rig has no camera mapping. Spots are measured where its rig file implies.")
    return warnings


def extent(job: Job, rounds: int = exposure.ATTEMPTS) -> Extent:
    frames, average = rounds * len(target_of(job).planes), job.parameters.average
    return Extent(rounds, frames, frames * average if average > 1 else 0)


CAPTURE = Procedure(
    "capture",
    "Capture",
    "Shows the design's hologram and takes a frame of each plane, all at one exposure.",
    CaptureParameters,
    step,
    extent,
    takes_target=True,
)
