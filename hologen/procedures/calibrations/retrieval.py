"""Phase retrieval: the smooth beam and wavefront under which known patterns give the speckle seen.

The patterns are blocks of random phase, about 64 to a side whatever the SLM's size. Crosstalk, ghosts and
the zero order add light that matches no pattern, so they bias nothing.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy import fft

from hologen.procedures.bench.frames import Crop
from hologen.procedures.bench.measuring import Image, blurred, resample
from hologen.procedures.bench.setup import Setup
from hologen.procedures.bench.zero_order import zero_order
from hologen.procedures.calibrations import constellation
from hologen.procedures.procedure import ProcedureError

FRAMES = 16
PHASE_ORDER = 8
_FEWEST_BLOCKS, _MOST_BLOCKS = 24, 64  # along a side
# Blurred speckle compares only blocks that are near each other, whose phases differ little however bad the
# wavefront is. Each stage has a blur in samples, two to a speckle, and the orders of phase and amplitude.
STAGES = ((8, 3, 0), (4, 4, 0), (2, 6, 2), (1, PHASE_ORDER, 4))
_STEPS = 14
_BRIGHTEST = 8  # times the mean
# It keeps the series tame where the SLM is dark.
_RIDGE = 2e-4
_ORDERS = np.add.outer(*[np.arange(PHASE_ORDER + 1)] * 2)
# With these factors, every term of a series has a mean square of 1.
_NORMS = np.sqrt(np.outer(*[2 * np.arange(PHASE_ORDER + 1) + 1] * 2))


@dataclass(frozen=True)
class Beam:
    """Legendre series over the SLM."""

    amplitude: np.ndarray
    phase_rad: np.ndarray


class Speckle:
    """The patterns for one rig, and the fit of their frames."""

    def __init__(self, setup: Setup) -> None:
        self._setup, optics = setup, setup.optics
        sides = np.array([optics.width, optics.height])
        seen = np.ptp(constellation.field_um(setup, 0), axis=0) / optics.spot_um
        if (seen < np.minimum(_FEWEST_BLOCKS, sides / 2)).any():
            raise ProcedureError(
                "The camera sees too little of the field to measure the wavefront. Use less magnification."
            )
        self._block_px = np.rint(sides / np.minimum(seen, _MOST_BLOCKS)).clip(1).astype(int)
        blocks = -(-sides // self._block_px)
        self._levels = np.random.default_rng(0).integers(256, size=(FRAMES, *blocks[::-1]), dtype=np.uint8)
        self.zone_um = optics.field_um / self._block_px
        self._axes_um, self._series, lit, places_um = [], [], [], []
        for side, block, count, zone_um in zip(sides, self._block_px, blocks, self.zone_um, strict=True):
            edges = np.minimum(np.arange(count + 1) * block, side)
            centres = (edges[:-1] + edges[1:] - side) / 2
            self._axes_um.append(fft.fftfreq(fft.next_fast_len(2 * count)) * zone_um)
            self._series.append(legvander(2 * centres / side, PHASE_ORDER))
            lit.append(np.diff(edges) / block)
            places_um.append(centres * optics.pitch_um)
        radius_um = (setup.bench.geometry.pupil_mm or np.inf) * 500
        self._lit = np.outer(lit[1], lit[0]) * (np.hypot(places_um[0], places_um[1][:, None]) <= radius_um)

    @property
    def crop(self) -> Crop:
        corners = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
        return constellation.crop_round(self._setup, corners * self.zone_um / 2)

    def levels(self, frame: int) -> np.ndarray:
        optics, (across, down) = self._setup.optics, self._block_px
        return self._levels[frame].repeat(down, 0).repeat(across, 1)[: optics.height, : optics.width]

    def read(self, images: list[Image]) -> "Retrieval":
        setup, (x_um, y_um) = self._setup, self._axes_um
        # A magnified camera has many pixels to a sample, and all of them should count.
        smoothing_px = float(min(x_um[1], y_um[1]) / setup.bench.pixel_um / 3)

        def upright(counts: np.ndarray) -> np.ndarray:
            return resample(replace(images[0], counts=counts), setup.mapping, x_um, y_um, 0)

        envelope = (np.sinc(x_um / self.zone_um[0]) * np.sinc(y_um[:, None] / self.zone_um[1])) ** 2
        seen = np.array([upright(blurred(image.counts, smoothing_px)) / envelope for image in images])
        usable = upright(np.ones_like(images[0].counts)) > 0.999
        usable &= ~zero_order(setup.bench, 0).contains(x_um, y_um[:, None])
        seen = (seen / seen[:, usable].mean(axis=1)[:, None, None]).clip(0, _BRIGHTEST)
        # A pixel's width and the interpolation add a twelfth and a sixth of a pixel² to the blur's variance.
        blur_um = setup.bench.pixel_um * np.hypot(0.5, smoothing_px)
        light = (np.exp(2j * np.pi / 256 * self._levels[: len(images)]) * self._lit).astype(np.complex64)
        blurs = blur_um / x_um[1], blur_um / y_um[1]
        return Retrieval(light, seen.astype(np.float32), usable, blurs, self._series)


@dataclass(frozen=True)
class Retrieval:
    light: np.ndarray  # (frames, rows, columns) of blocks
    seen: np.ndarray  # (frames, rows, columns) of samples, in the order of an FFT
    usable: np.ndarray
    camera_blur: tuple[float, float]  # in samples
    series: list[np.ndarray]  # the Legendre polynomials at the blocks, along x and y

    def agreement(self, beam: Beam) -> float:
        """The correlation of the frames with the speckle that this beam would give."""
        return _Stage(self, STAGES[-1][0]).correlation(beam)[0]

    def fit(self, beam: Beam, stages: tuple[tuple[int, int, int], ...] = STAGES) -> Beam:
        for blur, phase_order, amplitude_order in stages:
            beam = _Stage(self, blur).climb(beam, phase_order, amplitude_order)
        return beam


class _Stage:
    def __init__(self, data: Retrieval, blur: int) -> None:
        def blurring(samples: int, sigma: float) -> np.ndarray:
            places = fft.fftfreq(samples, 1 / samples)
            return np.exp(-(((places[::blur, None] - places) / sigma) ** 2) / 2).astype(np.float32)

        self._data, (rows, columns) = data, data.usable.shape
        self._across, self._down = (
            blurring(n, np.hypot(blur, more))
            for n, more in zip((columns, rows), data.camera_blur, strict=True)
        )
        seen = blurring(rows, blur) @ (data.seen * data.usable) @ blurring(columns, blur).T
        # What all frames share, such as the cover glass's reflection, says nothing of the patterns.
        seen -= seen.mean(axis=0)
        self._seen = seen / np.linalg.norm(seen)

    def correlation(self, beam: Beam) -> tuple[float, Beam]:
        """The correlation, and its gradient."""
        data, (across, down) = self._data, self._data.series
        amplitude, turn = down @ beam.amplitude @ across.T, np.exp(1j * (down @ beam.phase_rad @ across.T))
        field = fft.fft2(
            data.light * (amplitude * turn).astype(np.complex64), data.usable.shape, norm="ortho"
        )
        due = self._down @ ((field.real**2 + field.imag**2) * data.usable) @ self._across.T
        due -= due.mean(axis=0)
        size = np.linalg.norm(due)
        correlation = np.sum(due * self._seen) / size
        pull = self._down.T @ ((self._seen - correlation * due / size) / size) @ self._across * data.usable
        back = fft.ifft2(2 * pull * field, norm="ortho")[:, : len(down), : len(across)]
        at_blocks = (back * data.light.conj()).sum(axis=0) * turn.conj()
        slopes = (down.T @ part @ across for part in (at_blocks.real, at_blocks.imag * amplitude))
        return float(correlation), Beam(*slopes)

    def climb(self, start: Beam, phase_order: int, amplitude_order: int) -> Beam:
        from scipy.optimize import minimize

        free = np.stack([(_ORDERS > 0) & (order >= _ORDERS) for order in (amplitude_order, phase_order)])
        first, norms = np.stack((start.amplitude, start.phase_rad)), np.stack((_NORMS / 3, _NORMS))[free]

        def moved(step: np.ndarray) -> Beam:
            series = first.copy()
            series[free] += step * norms
            return Beam(*series)

        def loss(step: np.ndarray) -> tuple[float, np.ndarray]:
            correlation, slopes = self.correlation(moved(step))
            gradient = np.stack((slopes.amplitude, slopes.phase_rad))[free] * norms
            return _RIDGE * step @ step - correlation, 2 * _RIDGE * step - gradient

        options = {"maxfun": _STEPS, "maxiter": _STEPS, "ftol": 1e-4}
        return moved(minimize(loss, np.zeros(len(norms)), jac=True, method="L-BFGS-B", options=options).x)
