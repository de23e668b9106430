"""Beam profile and wavefront, in a closed loop: retrieve the error, correct it, and look again."""

import numpy as np

from hologen.procedures.bench.measuring import develop
from hologen.procedures.bench.properties import Wavefront
from hologen.procedures.bench.properties.wavefront import surface
from hologen.procedures.bench.setup import Setup
from hologen.procedures.calibrations import rounds
from hologen.procedures.calibrations.retrieval import FRAMES, PHASE_ORDER, STAGES, Beam, Speckle
from hologen.procedures.planning import capture_at
from hologen.procedures.procedure import Job, Notes, Procedure, ProcedureError, Result, Round, Taken

_MOST_ROUNDS = 5
# A round that finds less than this has found mostly noise.
_QUIET_RAD = 0.1
_LEAST_AGREEMENT = 0.25
_COMPARED = 6  # frames
_TOLERANCE = 0.005


def _step(job: Job, taken: Taken | None) -> Round | Result:
    """The notes hold the wavefront that the round corrects (`shown`), unless that is the one in use."""
    setup = job.setup.basic
    speckle = Speckle(setup)
    if not taken:
        return _round(setup, {"exposure_ms": rounds.speckle_exposure_ms(setup, speckle.zone_um.prod())})
    notes, images = taken.notes, [develop(frame, setup) for frame in taken.frames]
    if again := rounds.retry(setup, notes, rounds.speckle_fullness(images)):
        return _round(setup, again)

    is_first, flat = "shown" not in notes, np.zeros((PHASE_ORDER + 1,) * 2)
    shown = setup.get(Wavefront) if is_first else Wavefront(**notes["shown"])
    amplitude = flat.copy() if is_first or not shown else np.array(shown.amplitude)
    amplitude[0, 0] = 1
    retrieval = speckle.read(images[:FRAMES])
    error = retrieval.fit(Beam(amplitude, flat), STAGES if is_first else STAGES[-1:])
    if retrieval.agreement(error) < _LEAST_AGREEMENT:
        raise ProcedureError(
            "The speckle on the camera does not match the patterns that were shown. Measure the camera "
            "mapping again, and check that the SLM settles. If the SLM's maker gave a correction image, "
            "upload it first."
        )
    light = surface(error.amplitude, 32, 32).clip(0) ** 2
    found_rad = float(np.sqrt(np.cov(surface(error.phase_rad, 32, 32).ravel(), aweights=light.ravel())))
    steps_rad = (*notes.get("steps_rad", ()), round(found_rad, 4))
    if shown and not is_first and (found_rad < _QUIET_RAD or len(steps_rad) == _MOST_ROUNDS):
        perfect = Beam(error.amplitude, flat)
        before, after = (
            speckle.read(part).agreement(perfect) for part in (images[FRAMES:], images[:_COMPARED])
        )
        trial = rounds.Trial("Agreement with perfect speckle", before, after, after > before - _TOLERANCE)
        return rounds.finish(setup, shown.model_copy(update={"steps_rad": steps_rad}), trial)
    improved = Wavefront(
        amplitude=error.amplitude.round(5).tolist(),
        aberration_rad=(error.phase_rad + (shown.aberration_rad if shown else 0)).round(4).tolist(),
        steps_rad=(),
    )
    news = {"shown": improved.model_dump(mode="json"), "steps_rad": list(steps_rad)}
    return _round(setup, notes | news)


def _round(setup: Setup, notes: Notes) -> Round:
    """A new correction is tested at once: the first patterns are shown again with the correction in use."""
    speckle = Speckle(setup)
    corrected = setup.including(Wavefront(**notes["shown"])) if "shown" in notes else setup
    patterns = [corrected.shown(speckle.levels(frame)) for frame in range(FRAMES)]
    patterns += [setup.shown(speckle.levels(frame)) for frame in range(_COMPARED) if "shown" in notes]
    stage_um, crop = setup.mapping.stage_um(0), speckle.crop
    captures = [
        capture_at(setup, stage_um, notes["exposure_ms"], pattern=n, window=crop)
        for n in range(len(patterns))
    ]
    label = f"Measuring the wavefront, round {len(notes.get('steps_rad', ())) + 1}"
    return Round(label, patterns, captures, notes)


WAVEFRONT = Procedure(
    "wavefront",
    Wavefront.title,
    "Measures the beam's amplitude and aberration over the SLM. Every later frame cancels the aberration.",
    rounds.NoParameters,
    _step,
    lambda job: rounds.extent(_MOST_ROUNDS, FRAMES + _COMPARED),
    needs=("camera",),
    operators_only=True,
    calibration_order=50,
)
