"""Two frames against the twin's prediction: has the bench changed since the twin was fitted?"""

import numpy as np

from hologen.procedures.bench.measuring import develop
from hologen.procedures.bench.properties import FittedTwin
from hologen.procedures.bench.properties.twin import Unseen
from hologen.procedures.bench.setup import Setup
from hologen.procedures.calibrations import rounds
from hologen.procedures.calibrations.twin import shots
from hologen.procedures.procedure import Job, Notes, Procedure, Result, Round, Taken
from hologen.procedures.summary import Summary, figures

# An error of about 0.06 rad r.m.s. in the wavefront leaves this much more of the speckle unexplained.
_MORE_UNEXPLAINED = 0.01
_FARTHEST_SHIFT = 0.25  # spot widths


def _step(job: Job, taken: Taken | None) -> Round | Result:
    setup = job.setup.basic
    if not taken:
        return _round(setup, {"exposure_ms": shots.first_exposure_ms(setup)})
    full = rounds.speckle_fullness([develop(frame, setup) for frame in taken.frames])
    if again := rounds.retry(setup, taken.notes, full):
        return _round(setup, again)
    return Result(_summary(job, taken))


def _round(setup: Setup, notes: Notes) -> Round:
    planned = shots.to_test(setup)
    captures = [shot.capture(setup, n, notes["exposure_ms"]) for n, shot in enumerate(planned)]
    return Round("Taking two frames", [shot.greys(setup) for shot in planned], captures, notes, last=True)


def _summary(job: Job, taken: Taken) -> Summary:
    from hologen.propagation.twin.fitting import compare

    setup, fitted, twin = job.setup.basic, job.setup.get(FittedTwin), job.setup.twin
    assert fitted
    assert twin
    frames = [
        shot.observation(setup, frame) for shot, frame in zip(shots.to_test(setup), taken.frames, strict=True)
    ]
    found = [compare(twin, frame, fitted.noise) for frame in frames]
    now = Unseen.of(found, shots.pictures(frames[0], found[0]))
    shift_um = max(each.shift_um for each in found)
    changes = []
    if shift_um > _FARTHEST_SHIFT * min(setup.optics.spot_um):
        changes.append(f"The light has moved by {shift_um:.2g} µm on the camera.")
    if now.unexplained > 1.25 * fitted.unseen.unexplained + _MORE_UNEXPLAINED:
        changes.append(
            "The speckle has changed, which points to a change of the beam, the wavefront or the SLM's "
            "response."
        )
    rows = figures(
        drifted=("Drifted", "yes" if changes else "no", ""),
        shift_um=("Shift on the camera", shift_um, "µm"),
        power_change_percent=("Change of power", 100 * (np.mean([each.power for each in found]) - 1), "%"),
        unexplained_at_fit_percent=(
            "Unexplained when the twin was fitted",
            100 * fitted.unseen.unexplained,
            "%",
        ),
    )
    if changes:
        advice = "Measure the twin again."
        if not job.setup.has_changed(fitted, fitted.aged_by):
            advice += " The new fit starts from this twin, so it is quicker."
        verdict = Summary(warnings=(" ".join(["The bench has drifted.", *changes, advice]),))
    else:
        verdict = Summary(findings=("The bench has not drifted, and the twin needs no new fit.",))
    return verdict + Summary(figures=rows) + now.summary()


DRIFT = Procedure(
    "drift",
    "Drift check",
    "Takes two frames, and says whether the twin still predicts them.",
    rounds.NoParameters,
    _step,
    lambda job: rounds.extent(1, 2),
    needs=("dark", "twin"),
    operators_only=True,
    tests="twin",
)
