"""What a rig says of itself, as far as a procedure needs to know."""

import hashlib
from typing import Any, Literal

import numpy as np
from pydantic import ConfigDict, Field, NonNegativeFloat, PositiveFloat, PositiveInt

from hologen.errors import InputError
from hologen.optics import Optics
from hologen.procedures.value import Value

# Stored calibrations name their bench by these values. A field that is added to a model stays out of
# this list, or enters the digest only where it differs from its default.
_DIGESTED: dict[str, Any] = {
    "simulated": True,
    "optics": {"width", "height", "pitch_um", "wavelength_nm", "focal_length_mm", "refractive_index"},
    "geometry": {"magnification"},
    "camera": {"width", "height", "pixel_um", "bit_depth"},
}


class Geometry(Value):
    magnification: PositiveFloat = 1
    pupil_mm: PositiveFloat | None = None
    target_offset_um: tuple[float, float, float] = (0, 0, 0)


class Camera(Value):
    width: PositiveInt
    height: PositiveInt
    pixel_um: PositiveFloat
    bit_depth: int = Field(ge=8, le=16)

    @property
    def full_scale(self) -> int:
        return 2**self.bit_depth - 1


class Bench(Value):
    """Has the shape of the description in a rig's handshake, and passes over the rest of it."""

    model_config = ConfigDict(extra="ignore")

    simulated: bool
    optics: Optics
    geometry: Geometry = Geometry()
    camera: Camera
    travel_um: tuple[float, float]
    exposure_ms: tuple[PositiveFloat, PositiveFloat]
    settle_ms: NonNegativeFloat = 0
    move_timeout_s: PositiveFloat = 30
    max_open_s: PositiveFloat = 300
    shutter: Literal["none", "commanded", "self_closing"] = "commanded"
    invert: bool = False  # the worker sends the SLM 255 less each grey level

    @property
    def digest(self) -> str:
        """Changes with anything that makes earlier calibrations meaningless."""
        return hashlib.sha256(self.model_dump_json(include=_DIGESTED).encode()).hexdigest()[:16]

    @property
    def pupil_radius_um(self) -> float:
        return (self.geometry.pupil_mm or np.inf) * 500

    def reach_um(self, z_um: Any) -> tuple[Any, Any]:
        return self.optics.reach_um(z_um, self.pupil_radius_um)

    @property
    def has_stage(self) -> bool:
        return self.travel_um[0] < self.travel_um[1]

    @property
    def pixel_um(self) -> float:
        """A camera pixel, as large as it appears among the spots."""
        return self.camera.pixel_um / self.geometry.magnification

    @property
    def spot_px(self) -> float:
        """From a spot's peak to its first zero along its longer side."""
        return max(self.optics.spot_um) / self.pixel_um

    @property
    def window_px(self) -> int:
        """The side of the square in which a spot's light is summed: 7, unless spots are wider than that."""
        return max(7, 2 * int(2 * self.spot_px) + 1)

    def ring_px(self, charge: np.ndarray) -> np.ndarray:
        """By how much a square's side grows to hold a vortex of each charge."""
        return 2 * np.ceil(abs(charge) * self.spot_px).astype(int)

    def check_exposure(self, exposure_ms: float | None) -> None:
        """None stands for an automatic exposure."""
        shortest_ms, longest_ms = self.exposure_ms
        if exposure_ms and not shortest_ms <= exposure_ms <= longest_ms:
            raise InputError(
                f"The exposure is {exposure_ms:g} ms, but this camera allows only {shortest_ms:g} to "
                f"{longest_ms:,g} ms."
            )

    def within_exposure(self, exposure_ms: float) -> float:
        return float(np.clip(exposure_ms, *self.exposure_ms))

    def within_travel(self, stage_um: float) -> float:
        return float(np.clip(stage_um, *self.travel_um))
