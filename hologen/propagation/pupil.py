"""The places on the SLM at which light is computed, and the beam that falls on them."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import torch
from torch import Tensor

from hologen.errors import InputError
from hologen.optics import Optics
from hologen.propagation.defocus import defocus_rad

# Some of an SLM's rows, and some of its columns.
Pixels = tuple[slice, slice]


def phasor(phase: Tensor) -> Tensor:
    """exp(i · phase), several times as fast as `torch.polar`."""
    return torch.complex(phase.cos(), phase.sin())


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@dataclass(frozen=True)
class Pupil:
    """Columns (W,) and rows (H,) in float64, and a beam (H, W) of mean amplitude 1 over the whole SLM.

    A spot that holds all of the light then has a peak of 1, whatever the beam. A beam of None is uniform.
    """

    optics: Optics
    x_um: Tensor
    y_um: Tensor
    beam: Tensor | None = None
    pupil_um: float = math.inf  # the radius of the light, where the defocus is exact

    @classmethod
    def of(cls, optics: Optics, beam: np.ndarray | None = None, device: torch.device | None = None) -> Self:
        x_um, y_um = (torch.tensor(axis, device=device or best_device()) for axis in optics.axes_um())
        if beam is not None:
            check_size("beam", beam, optics)
        pupil_um = math.inf
        if not optics.paraxial:
            beam, pupil_um = _through_objective(optics, beam)
        if beam is None:
            return cls(optics, x_um, y_um)
        if not np.isfinite(beam).all() or not beam.any():
            raise InputError("The beam must be finite everywhere and hold some light.")
        scaled = (beam / np.abs(beam).max()).astype(np.complex64 if np.iscomplexobj(beam) else np.float32)
        light = torch.from_numpy(scaled).to(x_um.device)
        return cls(optics, x_um, y_um, light / light.abs().mean(), pupil_um)

    @classmethod
    def lit_by(cls, optics: Optics, amplitude: np.ndarray | None) -> Self:
        """The pupil for a solver, which takes the beam's amplitude and leaves its phase to a correction."""
        if not isinstance(optics, Optics):
            raise InputError(f"The optics must be an Optics, not a {type(optics).__name__}.")
        pupil = cls.of(optics, amplitude)
        if amplitude is not None and (np.iscomplexobj(amplitude) or (amplitude < 0).any()):
            raise InputError("The beam must be an amplitude, with real values that are nowhere negative.")
        return pupil

    @property
    def device(self) -> torch.device:
        return self.x_um.device

    @property
    def size(self) -> int:
        return len(self.x_um) * len(self.y_um)

    @property
    def lit_na(self) -> float:
        return self.optics.lit_na(self.pupil_um)

    @cached_property
    def lit_columns(self) -> slice:
        """Those within `pupil_um` of the axis."""
        return slice(int((self.x_um < -self.pupil_um).sum()), int((self.x_um <= self.pupil_um).sum()))

    @cached_property
    def spot_area(self) -> float:
        """How many times as large a spot is as under a uniform beam. One pixel in so many is lit."""
        return 1.0 if self.beam is None else self.beam.abs().square().mean().item()

    def __getitem__(self, pixels: Pixels) -> "Pupil":
        rows, columns = pixels
        beam = None if self.beam is None else self.beam[rows, columns]
        return Pupil(self.optics, self.x_um[columns], self.y_um[rows], beam, self.pupil_um)

    def steering(self, axis_um: Tensor, lateral_um: Tensor, z_um: Tensor) -> Tensor:
        """The kernel along one axis, in radians: K positions and depths give (K, N)."""
        bend = z_um / (2 * self.optics.focal_length_um)
        powers = torch.stack((axis_um, axis_um**2)) / self.optics.lambda_f_um2
        # Whole turns are dropped in float64: there are thousands, and float32 would lose the fraction.
        turns = torch.stack(torch.broadcast_tensors(lateral_um, bend), -1) @ powers
        return turns.frac_().float().mul_(2 * math.pi)

    def defocus(self, z_um: float) -> Tensor:
        """The phase (H, W) that focuses the light at a depth, at any aperture."""
        turns = defocus_rad(self.optics, z_um / (2 * math.pi), self.x_um, self.y_um[:, None])
        return turns.frac_().float().mul_(2 * math.pi)

    def lens(self, z_um: float) -> Tensor:
        return phasor(self.defocus(z_um))

    def field(self, levels: np.ndarray) -> Tensor:
        """The complex light (H, W) that leaves the whole SLM when it shows 8-bit levels."""
        check_size("phase", levels, self.optics)
        return self.light(torch.from_numpy(levels.astype(np.float32)).to(self.device).mul_(2 * math.pi / 256))

    def light(self, phase: Tensor) -> Tensor:
        light = phasor(phase)
        return light if self.beam is None else light.mul_(self.beam)


def _through_objective(optics: Optics, beam: np.ndarray | None) -> tuple[np.ndarray | None, float]:
    """The part of a beam that an objective can pass, and its radius."""
    if beam is None and optics.lit_na() == optics.corner_na:
        return None, math.inf
    x_um, y_um = (axis.astype(np.float32) for axis in optics.axes_um())
    squares_um2 = x_um**2 + y_um[:, None] ** 2
    lit_um = (
        math.inf if beam is None else math.sqrt(squares_um2.max(where=beam != 0, initial=optics.pitch_um**2))
    )
    if (na := optics.lit_na(lit_um)) == lit_um / optics.focal_length_um:
        return beam, lit_um
    passed = squares_um2 <= (na * optics.focal_length_um) ** 2
    return passed.astype(np.float32) if beam is None else beam * passed, na * optics.focal_length_um


def check_size(noun: str, image: np.ndarray, optics: Optics) -> None:
    if not isinstance(image, np.ndarray) or image.dtype.kind not in "biufc":
        raise InputError(f"The {noun} must be a numpy array of numbers, not a {type(image).__name__}.")
    if image.shape != (optics.height, optics.width):
        size = " × ".join(map(str, reversed(image.shape)))
        raise InputError(f"The {noun} has {size} pixels, and the SLM has {optics.width} × {optics.height}.")


def check_levels(noun: str, levels: np.ndarray, optics: Optics) -> None:
    check_size(noun, levels, optics)
    if levels.dtype != np.uint8:
        raise InputError(f"The {noun} must be 8-bit levels (uint8), not {levels.dtype}.")
