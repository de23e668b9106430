"""Fitting the twin: a frame for the exposure, a round of speckle, and a long fit with the rig released."""

import base64
from dataclasses import replace

import numpy as np
from pydantic import Field

from hologen.errors import InputError
from hologen.procedures.bench.measuring import develop
from hologen.procedures.bench.properties import Correction, Dark, Depths, FittedTwin, Wavefront
from hologen.procedures.bench.properties.twin import Unseen
from hologen.procedures.bench.properties.wavefront import surface
from hologen.procedures.bench.setup import Setup
from hologen.procedures.calibrations import constellation, rounds
from hologen.procedures.calibrations.twin import shots
from hologen.procedures.procedure import Extent, FitProgress, Job, Notes, Procedure, Result, Round, Taken
from hologen.procedures.summary import Summary, figures
from hologen.procedures.value import Value
from hologen.propagation.twin.observations import Noise, Observation
from hologen.propagation.twin.storage import TwinFile

MOST_FRAMES = 24
_TEST_FRAMES = 3  # two unseen patterns, and one pattern again for the camera's noise
_STEPS, _REFIT_STEPS = 120, 60
# Of `rounds.speckle_fullness`. The brightest pixels are then as full as in any capture, and do not saturate.
_FULLNESS = 0.45
_TOLERANCE = 0.03
# A twin that misses more of the speckle than this has not found the bench.
_MOST_UNEXPLAINED = 0.5


class TwinParameters(Value):
    steps: int | None = Field(
        None,
        ge=MOST_FRAMES,
        le=2000,
        title="Steps of the fit",
        description=f"If empty, it is {_STEPS}, or {_REFIT_STEPS} when the fit starts from the last twin.",
    )


def _check(job: Job) -> None:
    if job.setup.bench.has_stage and not job.setup.get(Depths):
        raise InputError(f"“{FittedTwin.title}” needs the calibration “{Depths.title}” first.")


def _step(job: Job, taken: Taken | None) -> Round | Result:
    setup = job.setup.basic
    if not taken:
        return _exposing(setup, {"exposure_ms": shots.first_exposure_ms(setup)})
    if "learned" in taken.notes:
        return _fitted(job, taken)
    full = rounds.speckle_fullness([develop(taken.frames[0], setup)])
    if again := rounds.retry(setup, taken.notes, full):
        return _exposing(setup, again)
    learned = MOST_FRAMES - _TEST_FRAMES - 1 - taken.notes.get("retries", 0)
    planned, exposure_ms = _planned(setup, learned), taken.notes["exposure_ms"] * _FULLNESS / full
    captures = [planned[n].capture(setup, n, exposure_ms) for n in (_repeated(planned), *range(len(planned)))]
    patterns = [shot.greys(setup) for shot in planned]
    in_order = sorted(captures, key=lambda capture: capture.z_um)
    return Round("Taking frames of speckle", patterns, in_order, {"learned": learned}, last=True)


def _planned(setup: Setup, learned: int) -> list[shots.Shot]:
    return shots.to_test(setup) + shots.to_learn(setup, learned)


def _repeated(planned: list[shots.Shot]) -> int:
    """In the focal plane the cover glass's light meets few pixels, so flicker hardly passes for noise."""
    return min(range(len(planned)), key=lambda n: abs(planned[n].z_um))


def _exposing(setup: Setup, notes: Notes) -> Round:
    (shot,) = shots.to_learn(setup, 1)
    return Round(
        "Setting the exposure", [shot.greys(setup)], [shot.capture(setup, 0, notes["exposure_ms"])], notes
    )


def observations(setup: Setup, taken: Taken) -> tuple[list[Observation], list[Observation], Noise]:
    """The frames to test on, those to learn from, and the camera's noise."""
    planned, dark = _planned(setup, taken.notes["learned"]), setup.get(Dark)
    assert dark
    in_order = sorted(taken.frames, key=lambda frame: frame.capture.pattern)
    frames = [planned[frame.capture.pattern].observation(setup, frame) for frame in in_order]
    again = frames.pop(_repeated(planned))
    return frames[:2], frames[2:], Noise.between(again, frames[_repeated(planned)], dark.noise_counts)


def first_guess(setup: Setup) -> TwinFile:
    """All that the other calibrations know."""
    optics, camera = setup.optics, setup.bench.camera
    wavefront_rad = np.zeros((optics.height, optics.width))
    if correction := setup.get(Correction):
        rows = np.unwrap(correction.levels * (2 * np.pi / 256))
        middle = rows[:, optics.width // 2, None]
        wavefront_rad -= rows - middle + np.unwrap(middle, axis=0)
    if wavefront := setup.get(Wavefront):
        wavefront_rad += surface(wavefront.aberration_rad, optics.width, optics.height)
    return TwinFile.first_guess(
        optics,
        (camera.width, camera.height),
        tuple((1.15 * abs(constellation.field_um(setup, 0)).max(axis=0)).tolist()),
        amplitude=np.ones_like(wavefront_rad) if setup.beam is None else setup.beam,
        wavefront_rad=wavefront_rad,
        response_rad=setup.response_rad - setup.response_rad[setup.table].mean(),
        affine=setup.mapping.affine,
        focus=setup.mapping.focus,
    )


def _fitted(job: Job, taken: Taken) -> Result:
    from hologen.propagation.pupil import best_device
    from hologen.propagation.twin.fitting import compare, fit
    from hologen.propagation.twin.model import Twin

    setup, last = job.setup.basic, job.setup.get(FittedTwin)
    unseen, frames, noise = observations(setup, taken)
    # Calibrations that are newer than the last twin know more of the bench as it is.
    is_refit = last is not None and not job.setup.has_changed(last, last.aged_by)
    start = last.file if last and is_refit else first_guess(setup)
    steps, losses = job.parameters.steps or (_REFIT_STEPS if is_refit else _STEPS), []

    def report(loss: float) -> None:
        losses.append(round(loss, 3))
        if job.progress:
            job.progress(FitProgress(len(losses), steps, loss))

    def tested(file: TwinFile) -> Unseen:
        twin = Twin(file).to(best_device())
        found = [compare(twin, frame, noise) for frame in unseen]
        return Unseen.of(found, shots.pictures(unseen[0], found[0]))

    twin = Twin(start).to(best_device())
    fit(twin, frames, noise, steps, report)
    data = twin.to_file().to_bytes()
    before, after = tested(last.file if last else start), tested(TwinFile.from_bytes(data))
    passed = after.residual < before.residual * (1 + _TOLERANCE) and after.unexplained < _MOST_UNEXPLAINED
    trial = rounds.Trial(
        "Residual of the rig's model", before.residual, after.residual, passed, "× the shot noise"
    )
    made = FittedTwin(safetensors=base64.b64encode(data).decode(), noise=noise, losses=losses, unseen=after)
    began = figures(began_from=("Began from", "the last twin" if is_refit else "the other calibrations", ""))
    result = rounds.finish(setup, made, trial)
    return replace(result, summary=result.summary + Summary(figures=began))


TWIN = Procedure(
    "twin",
    FittedTwin.title,
    "Fits a model of the rig, with its pixel crosstalk, to 24 frames. Holograms are then computed for that "
    "model.",
    TwinParameters,
    _step,
    lambda job: Extent(rounds.extent(2, 1).rounds, MOST_FRAMES),
    needs=("dark", "camera"),
    check=_check,
    operators_only=True,
    calibration_order=70,
    slow=True,
)
