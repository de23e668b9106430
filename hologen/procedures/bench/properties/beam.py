"""The light on the SLM, as it was measured by other means."""

import base64
from typing import Literal, Self

import numpy as np
from pydantic import Field

from hologen.procedures.bench.description import Bench
from hologen.procedures.bench.properties.base import Calibration
from hologen.procedures.summary import Map, Summary, figures


class Beam(Calibration):
    title = "Measured beam"

    kind: Literal["beam"] = "beam"
    png: str = Field(repr=False)  # base64; the amplitude in 16 bits

    @classmethod
    def from_amplitude(cls, amplitude: np.ndarray) -> Self:
        import cv2

        image = np.rint(amplitude / amplitude.max() * 65535).astype(np.uint16)
        return cls(png=base64.b64encode(cv2.imencode(".png", image)[1].tobytes()).decode(), uploaded=True)

    def beam(self) -> np.ndarray:
        """The amplitude, (height, width) with a peak of 1."""
        import cv2

        image = cv2.imdecode(np.frombuffer(base64.b64decode(self.png), np.uint8), cv2.IMREAD_UNCHANGED)
        return np.asarray(image, np.float32) / 65535

    def summary(self, bench: Bench) -> Summary:
        intensity = self.beam() ** 2
        x_mm, y_mm = (axis_um / 1e3 for axis_um in bench.optics.axes_um())
        step = -(-max(intensity.shape) // 128)
        rows = figures(
            beam_x_mm=("Centre of the beam, x", np.average(x_mm, weights=intensity.sum(axis=0)), "mm"),
            beam_y_mm=("Centre of the beam, y", np.average(y_mm, weights=intensity.sum(axis=1)), "mm"),
            mean_intensity=("Mean intensity, relative to the peak", float(intensity.mean()), ""),
        )
        shown = Map.of(
            "Beam intensity", "over the peak", intensity[::step, ::step], x_mm=x_mm[::step], y_mm=y_mm[::step]
        )
        return Summary(figures=rows, maps=(shown,))
