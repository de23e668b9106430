"""The bench as the solver knows it: an SLM in the front focal plane of a lens."""

from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

MAX_SLM_SIDE = 8192


class Optics(BaseModel):
    """An SLM, a laser and a lens. The defaults are the reference bench."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    width: int = Field(1920, ge=8, le=MAX_SLM_SIDE)
    height: int = Field(1080, ge=8, le=MAX_SLM_SIDE)
    pitch_um: float = Field(8.0, ge=0.1, le=1000)
    wavelength_nm: float = Field(532.0, ge=100, le=100_000)
    focal_length_mm: float = Field(88.0, ge=0.1, le=100_000)

    @property
    def focal_length_um(self) -> float:
        return self.focal_length_mm * 1e3

    @property
    def lambda_f_um2(self) -> float:
        """λf: a length on the SLM times the size of what it diffracts into."""
        return self.wavelength_nm * self.focal_length_mm

    @property
    def field_um(self) -> float:
        """λf / pitch: the width of the first order, and so the distance from one order to the next."""
        return self.lambda_f_um2 / self.pitch_um

    @property
    def spot_um(self) -> tuple[float, float]:
        """From a spot's peak to its first zero, in x and y."""
        return self.field_um / self.width, self.field_um / self.height

    @property
    def depth_of_focus_um(self) -> float:
        """λ / NA², with the NA of the SLM's diagonal: the defocus that puts half a wave on its corners."""
        half_diagonal_um = float(np.hypot(self.width, self.height)) * self.pitch_um / 2
        return self.lambda_f_um2 * self.focal_length_um / half_diagonal_um**2

    def reach_um(self, z_um: Any) -> tuple[Any, Any]:
        """The largest |x| and |y| at a depth (or an array of depths) before the phase aliases."""
        half_field_um = self.field_um / 2
        blur_per_pixel_um = abs(z_um) * self.pitch_um / (2 * self.focal_length_um)
        return half_field_um - blur_per_pixel_um * self.width, half_field_um - blur_per_pixel_um * self.height

    def axes_um(self) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the SLM's columns and rows, from its centre."""
        x_um, y_um = ((np.arange(n) - (n - 1) / 2) * self.pitch_um for n in (self.width, self.height))
        return x_um, y_um
