"""Feedback from a person's own measurement of each spot, such as the light shifts of trapped atoms."""

from dataclasses import replace

import numpy as np
from pydantic import Field, field_validator

from hologen import metrics
from hologen.errors import InputError
from hologen.procedures import capture
from hologen.procedures.bench.prediction import Prediction
from hologen.procedures.bench.through_twin import EQUALISING
from hologen.procedures.feedback.spots import LARGEST_STEP
from hologen.procedures.planning import fullness, solve_on, target_of
from hologen.procedures.procedure import Job, Procedure, Result, Round, Taken
from hologen.procedures.summary import Summary, figures


class OwnFeedbackParameters(capture.CaptureParameters):
    measured: list[float | None] = Field(
        title="Your measurement",
        description="A number for each spot, in the order of spots.csv, that is proportional to its power. "
        "A spot with 0 or null was not measured, and keeps its power.",
    )
    gain: float = Field(1, gt=0, le=1, title="Gain", description="The share of each error that is corrected.")

    @field_validator("measured")
    @classmethod
    def _of_one_sign(cls, measured: list[float | None]) -> list[float | None]:
        given = [number for number in measured if number]
        if len(given) < 2:
            raise ValueError("Give the numbers of at least two spots")
        if min(given) < 0 < max(given):
            raise ValueError(
                "The numbers must be proportional to the spots' powers, so they must all have the same sign"
            )
        return measured


def _check(job: Job) -> None:
    given, spots = len(job.parameters.measured), len(target_of(job).spots)
    if given != spots:
        raise InputError(
            f"The design has {spots:,} spots, and you gave {given:,} numbers. Give one for each row of "
            "spots.csv, with 0 for a spot that you did not measure."
        )


def _step(job: Job, taken: Taken | None) -> Round | Result:
    target = target_of(job)
    sizes = np.array([abs(number or 0) for number in job.parameters.measured])
    relative, known = sizes / sizes.max() / target.spots.power, sizes > 0
    errors = np.where(known, relative / np.median(relative[known]), 1)
    wanted = np.exp(-job.parameters.gain * np.log(errors))
    factors = wanted.clip(1 / LARGEST_STEP, LARGEST_STEP)
    if taken:
        full = fullness(job, taken.frames)
        summary = _summary(errors[known], int((factors != wanted).sum()))
        return capture.expose_again(job, taken, full) or Result(summary + capture.summarise(job, taken, full))
    if job.stored_frame is None:
        raise InputError(
            "Feedback from your own measurement needs the earlier run whose hologram you measured."
        )
    stored = (job.setup.shown(frame, corrected=True) for frame in (job.stored_frame, *job.later_frames))
    phases = [job.setup.levels_behind(frame) for frame in stored]
    # The frame itself holds what earlier feedback has corrected.
    held = Prediction(target, phases, job.setup).powers(target.spots) / target.spots.power
    steering = job if job.method in EQUALISING else replace(job, method=EQUALISING[0])
    return capture.first_round(job, solve_on(steering, phases, factors * held / held.mean()))


def _summary(errors: np.ndarray, limited: int) -> Summary:
    rows = figures(
        spots_given=("Spots that you measured", len(errors), ""),
        spread_given_percent=("Spread of your measurement", 100 * metrics.spread(errors), "%"),
        uniformity_given=("Uniformity of your measurement", metrics.uniformity(errors), ""),
    )
    warning = (
        f"One step changes a spot's power by a factor of at most {LARGEST_STEP}. Some spots ({limited:,} "
        "in all) need more, so measure again and repeat this step."
    )
    return Summary(figures=rows, warnings=(warning,) if limited else ())


OWN_FEEDBACK = Procedure(
    "own-feedback",
    "Feedback from your own measurement",
    "Improves an earlier run's hologram, so that the values which you measured at its spots become equal.",
    OwnFeedbackParameters,
    _step,
    capture.extent,
    takes_target=True,
    takes_frame=True,
    report=True,
    check=_check,
)
