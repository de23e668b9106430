"""The beam on the SLM: its amplitude, and the error of its phase."""

from typing import Literal

import numpy as np
from numpy.polynomial.legendre import legvander

from hologen.procedures.bench.description import Bench
from hologen.procedures.bench.properties.base import Calibration
from hologen.procedures.summary import Curve, Map, Summary, figures


def surface(coefficients: object, width: int, height: int) -> np.ndarray:
    """Sum a Legendre series, indexed by its orders in y and x, at the centres of a grid's cells."""
    series = np.asarray(coefficients, np.float32)
    along_x, along_y = (
        legvander((2 * np.arange(n) + 1) / n - 1, len(series) - 1).astype(np.float32) for n in (width, height)
    )
    return along_y @ series @ along_x.T


def without_shifts(phase: np.ndarray, beam: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Take out piston, tilt and defocus, which move a spot but do not harm it."""
    shifts = np.stack((np.ones_like(x), x, y, x**2 + y**2), axis=-1)
    weights = np.sqrt(beam)
    fit = np.linalg.lstsq((shifts * weights[..., None]).reshape(-1, 4), (phase * weights).ravel())[0]
    return phase - shifts @ fit


class Wavefront(Calibration):
    """Legendre series over the SLM. Its tilt and defocus keep spots where the camera mapping found them."""

    title = "Beam profile and wavefront"
    voided_by = ("correction",)

    kind: Literal["wavefront"] = "wavefront"
    amplitude: tuple[tuple[float, ...], ...]
    aberration_rad: tuple[tuple[float, ...], ...]
    steps_rad: tuple[float, ...]  # r.m.s. of the error that each round still found

    def beam(self, width: int, height: int) -> np.ndarray:
        return surface(self.amplitude, width, height).clip(0)

    def summary(self, bench: Bench) -> Summary:
        optics = bench.optics
        width, height = 64, max(2, round(64 * optics.height / optics.width))
        x_mm = ((np.arange(width) + 0.5) / width - 0.5) * optics.width * optics.pitch_um / 1e3
        y_mm = ((np.arange(height) + 0.5) / height - 0.5) * optics.height * optics.pitch_um / 1e3
        beam, phase = self.beam(width, height), surface(self.aberration_rad, width, height)
        phase = without_shifts(phase, beam, *np.meshgrid(x_mm, y_mm))
        strehl = abs(np.average(np.exp(1j * phase), weights=beam)) ** 2
        intensity = (beam / beam.max()) ** 2
        steps = Curve(
            title="Error found in each round",
            x_label="round",
            y_label="r.m.s. (rad)",
            x=list(range(1, len(self.steps_rad) + 1)),
            series={"error": list(self.steps_rad)},
        )
        unsettled = (
            "The last round still found a large error. Check for drift or vibration, and measure again."
        )
        return Summary(
            figures=figures(
                aberration_rad=("Aberration, r.m.s.", np.sqrt(np.average(phase**2, weights=beam)), "rad"),
                strehl_uncorrected=("Strehl ratio without the correction, estimated", strehl, ""),
                last_error_rad=("Error in the last round, r.m.s.", self.steps_rad[-1], "rad"),
                mean_intensity=("Mean intensity, relative to the peak", intensity.mean(), ""),
            ),
            curves=(steps,),
            maps=(
                Map.of("Beam intensity", "over the peak", intensity, x_mm=x_mm, y_mm=y_mm),
                Map.of("Aberration", "rad", phase, x_mm=x_mm, y_mm=y_mm),
            ),
            warnings=(unsettled,) if self.steps_rad[-1] > 0.3 else (),
        )
