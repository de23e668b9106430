"""What every calibration does between rounds: get the exposure right, and hand in what it found."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from hologen.procedures.bench import exposure
from hologen.procedures.bench.measuring import Image
from hologen.procedures.bench.properties import Calibration
from hologen.procedures.bench.setup import Setup
from hologen.procedures.procedure import Extent, Notes, ProcedureError, Result
from hologen.procedures.summary import Summary, figures
from hologen.procedures.value import Value

# Calibrations change patterns, and with them the exposure, more often than a capture does.
_RETRIES = 2 * exposure.RETRIES
_SPECKLE_MEAN = 0.12  # of full scale
_MOST_SATURATED = 0.01
_NOT_BETTER = (
    "This calibration did not make the rig better, so it is not in use. Nothing has changed. If you think "
    "that the rig needs it, check for drift or vibration and measure again."
)


class NoParameters(Value):
    pass


def retry(setup: Setup, notes: Notes, full: float) -> Notes | None:
    """The notes with a better `exposure_ms` if the round must be taken again, or None if it will do."""
    better_ms = exposure.better_ms(setup, notes["exposure_ms"], full)
    if better_ms and notes.get("retries", 0) < _RETRIES:
        return notes | {"exposure_ms": better_ms, "retries": notes.get("retries", 0) + 1}
    taken = f"at an exposure of {notes['exposure_ms']:.3g} ms"
    if full == 1:
        raise ProcedureError(f"The camera still saturates {taken}. Attenuate the beam.")
    if full < 0.03:
        raise ProcedureError(
            f"The camera sees next to no light {taken}. Check the laser, the shutter and the attenuation."
        )
    return None


def fullness_at(images: Iterable[Image], pixels: np.ndarray, window_px: int) -> float:
    """`exposure.fullness` within the windows round some spots, so that the zero order plays no part."""

    def windows(image: Image) -> np.ndarray:
        mask = np.zeros(image.counts.shape, bool)
        for left, top in np.rint(pixels - image.corner - window_px // 2).astype(int).clip(0):
            mask[top : top + window_px, left : left + window_px] = True
        return mask

    return exposure.fullness((image, windows(image)) for image in images)


def speckle_exposure_ms(setup: Setup, area_um2: float) -> float:
    """The exposure for speckle that spreads the light over an area."""
    bench, fitted = setup.bench, setup.fitted_planes
    assert fitted
    per_ms = fitted.counts_per_ms * bench.pixel_um**2 / area_um2
    return bench.within_exposure(_SPECKLE_MEAN * bench.camera.full_scale / per_ms)


def speckle_fullness(images: list[Image]) -> float:
    """`exposure.fullness` for speckle, whose few brightest pixels may saturate."""
    if np.mean([image.saturated.mean() for image in images]) > _MOST_SATURATED:
        return 1
    bright = max(np.quantile(image.counts, 1 - _MOST_SATURATED) / image.full_scale for image in images)
    return min(0.999, float(bright))


def extent(rounds: int, frames_each: int) -> Extent:
    return Extent(rounds + _RETRIES, (rounds + _RETRIES) * frames_each)


@dataclass(frozen=True)
class Trial:
    """One measure of the rig, as it was and with a new calibration."""

    measure: str
    before: float
    after: float
    passed: bool  # The new one is better, or as good within the noise.
    unit: str = ""


def finish(setup: Setup, calibration: Calibration, trial: Trial | None = None) -> Result:
    """Hand in a calibration. One that failed its trial is shown, and is not put in use."""
    summary = calibration.summary(setup.bench)
    if trial:
        rows = figures(
            trial_before=(f"{trial.measure}, before", trial.before, trial.unit),
            trial_after=(f"{trial.measure}, after", trial.after, trial.unit),
        )
        summary += Summary(figures=rows)
    if trial and not trial.passed:
        return Result(Summary(warnings=(_NOT_BETTER,)) + summary)
    return Result(summary, setup.stamp(calibration))
