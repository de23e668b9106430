"""The few columns and rows on which most passes run."""

import math

import numpy as np
import torch
from torch import Tensor

from hologen.fourier import FourierLayer
from hologen.pupil import Pupil, phasor
from hologen.target import Spots

# With fewer, passes tune the spots' phases to the chosen pixels, and the whole pupil gains nothing.
PIXELS_PER_SPOT = 700
LEAST_PIXELS = 20_000
_BINS = 16384


class ThinLayer(FourierLayer):
    """The layer on a thinned pupil, less the light that folding leaks straight from one spot to another.

    That leak is most of what a thin pupil gets wrong, and it is ruinous where two spots fold onto each other.
    """

    def __init__(self, thin: Pupil, whole: Pupil, spots: Spots) -> None:
        super().__init__(thin, spots)
        self._overlaps = _overlaps(thin, spots)
        self._leak = self._overlaps - _overlaps(whole, spots)

    def round_trip(self, weights: Tensor) -> tuple[Tensor, Tensor]:
        field, got = super().round_trip(weights)
        gain = torch.vdot(weights, got).real / torch.vdot(weights, self._overlaps @ weights).real
        return field, got - gain * (self._leak @ weights)


def _overlaps(pupil: Pupil, spots: Spots) -> Tensor:
    """(K, K): what each spot gets of each other's kernel, with the beam taken as separable."""
    overlaps = torch.from_numpy(spots.charge[:, None] == spots.charge).to(torch.complex64)
    for axis_um, lateral_um, other_axis in ((pupil.x_um, spots.x_um, 0), (pupil.y_um, spots.y_um, 1)):
        places, kernel = np.unique(lateral_um + 1j * spots.z_um, return_inverse=True)
        kernels = phasor(pupil.steering(axis_um, torch.tensor(places.real), torch.tensor(places.imag)))
        light = torch.ones(len(axis_um)) if pupil.beam is None else pupil.beam.mean(other_axis) + 1e-20
        overlaps *= (kernels.conj() @ (kernels * (light / light.sum())).T)[kernel][:, kernel]
    return overlaps


def thinned_for(pupil: Pupil, spots: Spots) -> Pupil:
    """A GPU gets the whole pupil: there a pass costs its kernel launches, whatever its size."""
    share = pupil.size / max(PIXELS_PER_SPOT * len(spots), LEAST_PIXELS)
    if share < 3 or pupil.size < pupil.optics.width * pupil.optics.height or pupil.device.type == "cuda":
        return pupil
    optics = pupil.optics
    columns = _stride(spots.x_um / optics.field_um, math.sqrt(share), optics.width)
    return pupil.thinned(columns, _stride(spots.y_um / optics.field_um, share / columns, optics.height))


def _stride(places: np.ndarray, about: float, pixels: int) -> int:
    """The stride near `about` that aliases least, for spots at these fractions of the field.

    Every n-th pixel folds the field n times. Ghosts lie at a − b + c of three spots, so how many of them
    fold onto spots is the fourth power of the spots' structure factor, summed over every n-th pixel.
    """
    counts = np.bincount(np.round(places * _BINS).astype(int) % _BINS, minlength=_BINS)
    ghosts = np.abs(np.fft.rfft(counts)[: pixels // 2]) ** 4
    ghosts *= np.exp(-np.linspace(0, 6, len(ghosts)))  # so that near misses count too
    about = min(about, pixels / 32)
    strides = range(max(1, round(0.8 * about)), max(1, round(1.25 * about)) + 1)
    return min(strides, key=lambda n: n * ghosts[n::n].sum())
