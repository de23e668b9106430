"""Camera feedback: measure the light in every plane, and solve again for its errors."""

import math
from dataclasses import replace

import numpy as np
from pydantic import Field

from hologen.errors import InputError
from hologen.hologram import Hologram
from hologen.procedures import capture
from hologen.procedures.bench import exposure
from hologen.procedures.bench.stack import plane_means
from hologen.procedures.feedback import areas, discs, spots
from hologen.procedures.planning import (
    FEEDBACK_SPREAD,
    NOT_REFINED,
    fullness,
    hologram_of,
    plane_captures,
    solve_for_rig,
    solve_on,
    target_of,
)
from hologen.procedures.procedure import Job, Notes, Procedure, ProcedureError, Result, Round, Taken
from hologen.procedures.summary import Summary, figures

# With these and its levels, an earlier hologram can be shown again.
_PROVENANCE = ("method", "seed", "passes", "seconds", "weights_sha256", "path")

_TOO_FEW = (
    "Feedback changed nothing, because the camera can measure fewer than two of the spots. Move the "
    "spots apart, make their powers more alike, or average more frames."
)
_NOT_SEEN = (
    "Feedback changed nothing, because the camera cannot measure the pictures, shapes or discs. "
    "Move them into its view and away from the zero order."
)


class FeedbackParameters(capture.InTurnParameters):
    rounds: int = Field(6, ge=1, le=30, title="Rounds")
    average: int = Field(16, ge=1, le=64, title="Frames to average")


def _check(job: Job) -> None:
    if job.method in NOT_REFINED:
        raise InputError(
            f"The method “{job.method}” runs only once, so it cannot use feedback. Choose the method "
            "“network”."
        )
    if spots.can_steer(job) or areas.can_steer(job) or discs.can_steer(job):
        return
    if any(plane.areas for plane in target_of(job).planes):
        raise InputError("Camera feedback for pictures and shapes needs the calibration “Twin” first.")
    raise InputError(
        "Camera feedback needs a picture, a shape, two discs, or two or more plain spots. The spots must "
        "be well apart from each other and from the zero order."
    )


def _step(job: Job, taken: Taken | None) -> Round | Result:
    """The notes hold each round's figures (`measured`), and what made the newest and the best hologram."""
    rounds = job.parameters.rounds
    if not taken:
        hologram = solve_for_rig(job, twin_spread=FEEDBACK_SPREAD, frames=job.parameters.frames)
        newest = _record(hologram, np.ones(len(hologram.spots)))
        return replace(
            capture.first_round(job, hologram), notes={"measured": [], "newest": newest}, last=False
        )
    full, notes = fullness(job, taken.frames), taken.notes
    if again := capture.expose_again(job, taken, full):
        return replace(again, last=False)
    if not 0.02 < full < 1:
        state = "saturated" if full == 1 else "dark"
        raise ProcedureError(f"The frames are {state}, so feedback cannot measure them. Check the exposure.")
    if (done := len(notes["measured"])) > rounds:
        return _result(job, taken, full, notes)

    assert taken.phases_of
    phases, frames = taken.phases_of(-1), plane_means(taken.frames)
    of_spots, notes, weights = spots.measure(job, phases, frames, notes)
    of_areas, notes = areas.measure(job, frames, notes)
    of_discs, notes, asked = discs.measure(job, phases, frames, notes)
    if not (of_spots or of_areas or of_discs):
        warning = _TOO_FEW if spots.can_steer(job) else _NOT_SEEN
        return Result(Summary(warnings=(warning,)) + capture.summarise(job, taken, full))
    measured = {"round": done} | of_spots | of_areas | of_discs
    notes = notes | {"measured": [*notes["measured"], measured]}
    if (best := _best(notes)) == done:
        notes |= {"best": notes["newest"]}

    if done < rounds:
        seen, made_by = taken.frames if of_areas else (), notes["newest"]["made"]["method"]
        hologram = solve_on(replace(job, target=asked), phases, weights, seen, made_by)
        label = f"Feedback round {done + 1} of {rounds}"
        notes |= {"newest": _record(hologram, weights)}
    elif best == done:
        return _result(job, taken, full, notes)
    else:
        hologram = _restored(job, taken.phases_of(best), notes["best"])
        label = f"Capturing the best hologram, from round {best}"
        measured = {}  # The result gives the last round's figures: those of the hologram that it keeps.
    # Noise limits what can be corrected, so each round fills the pixels as far as is safe.
    exposure_ms = job.parameters.exposure_ms or taken.frames[0].exposure_ms * exposure.AIM / full
    patterns, captures = capture.shown(job, hologram.frames), plane_captures(job, exposure_ms, len(phases))
    return Round(label, patterns, captures, notes, hologram, measured, last=done == rounds)


def _best(notes: Notes) -> int:
    """The round with the least of all errors together. Of those that differ only by noise it is the last."""
    if not (chances := [notes[key] for key in ("error_chance", "discs_chance") if key in notes]):
        return spots.best(notes)
    keys = ("error", "disc_spread", "spread")
    errors = [math.hypot(*(each.get(key, 0) for key in keys)) for each in notes["measured"]]
    bound = min(min(errors) + 2 * math.hypot(*chances), errors[0])
    return max(number for number, error in enumerate(errors) if error <= bound)


def _record(hologram: Hologram, weights: np.ndarray) -> Notes:
    return {"weights": weights.tolist(), "made": {name: getattr(hologram, name) for name in _PROVENANCE}}


def _restored(job: Job, phases: tuple[np.ndarray, ...], record: Notes) -> Hologram:
    made = record["made"] | {"path": tuple(record["made"]["path"])}  # Notes are stored as JSON.
    return hologram_of(job, phases, np.array(record["weights"]), made)


def _result(job: Job, taken: Taken, full: float, notes: Notes) -> Result:
    measured, kept = notes["measured"], _best(notes)
    summary = spots.summarise(measured, kept) + areas.summarise(job, measured, kept)
    summary += discs.summarise(job, measured, kept)
    summary += Summary(figures=figures(round_kept=("Round kept", kept, "")))
    last = measured[kept] | {"round": len(measured) - 1}
    return Result(summary + capture.summarise(job, taken, full), figures=last)


FEEDBACK = Procedure(
    "feedback",
    "Camera feedback",
    "Measures the light with the camera and solves again, to make spots and discs more even, and "
    "pictures and shapes smoother.",
    FeedbackParameters,
    _step,
    lambda job: capture.extent(job, more_rounds=job.parameters.rounds + 1),
    needs=("camera",),
    takes_target=True,
    report=True,
    check=_check,
)
