"""Choosing the few columns and rows on which early passes run."""

import math

import numpy as np

from hologen.pupil import Pupil
from hologen.target import Spots

# With fewer, passes tune the spots' phases to the chosen pixels, and the whole pupil gains nothing.
PIXELS_PER_SPOT = 1000
LEAST_PIXELS = 20_000
_BINS = 16384


def thinned_for(pupil: Pupil, spots: Spots) -> Pupil:
    """A GPU gets the whole pupil: there a pass costs its kernel launches, whatever its size."""
    share = pupil.size / max(PIXELS_PER_SPOT * len(spots), LEAST_PIXELS)
    if share < 3 or pupil.size < pupil.optics.width * pupil.optics.height or pupil.device.type == "cuda":
        return pupil
    optics = pupil.optics
    field_um = optics.lambda_f_um2 / optics.pitch_um
    columns = _stride(spots.x_um / field_um, math.sqrt(share), optics.width)
    return pupil.thinned(columns, _stride(spots.y_um / field_um, share / columns, optics.height))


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
