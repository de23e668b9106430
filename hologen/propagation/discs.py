"""From the SLM to points that cover each of many discs, at any depths, and back. Always float32.

Discs are gathered into slabs of depth, and each slab takes one FFT. A disc then needs only the bins that its
light crosses on the way from the slab's middle. Their inverse FFT is a coarse copy of the pupil, on which the
rest of the defocus is put. As in a non-uniform FFT, the light is first divided by a Kaiser window and the
coarse pupil multiplied by it, so that the bins that are left out matter by less than a thousandth.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
import torch
from scipy.fft import next_fast_len
from scipy.special import i0
from torch import Tensor

from hologen.errors import InputError
from hologen.optics import Optics
from hologen.propagation.defocus import defocus_rad
from hologen.propagation.pupil import Pupil, phasor
from hologen.target import Discs

# The FFT's length over the lit pixels, the window's shape, and the bins by which it widens a patch.
_PADDING, _KAISER_BETA, _WINDOW_BINS = 1.18, 9.0, 9
# From two points to a spot width, a sum of I² is its integral. A small disc needs more, for its rim.
_POINTS_PER_SPOT, _LEAST_POINTS = 2, 16
# Of all discs together. Each takes some 100 bytes while a target is solved.
MOST_POINTS = 20_000_000
# Discs go through in batches of about this many bins, which stay in a processor's cache.
_BATCH_BINS = 2**18
# Lenses past this much memory are computed again for each pass.
_LENS_BYTES = 2**28


class _Axis:
    """The lit pixels along x or y, and the bins of their padded FFT."""

    def __init__(self, pupil: Pupil, axis_um: Tensor) -> None:
        self.optics, at_um = pupil.optics, axis_um.cpu().numpy()
        lit = np.flatnonzero(abs(at_um) <= pupil.pupil_um)
        self.lit, self.at_um = slice(lit[0], lit[-1] + 1), at_um[lit]
        twos = 2 ** int(math.log2(len(lit) / 8)) if len(lit) > 8 else 1  # With many, an FFT is half as dear.
        self.bins = twos * next_fast_len(math.ceil(_PADDING * len(lit) / twos), real=True)
        self.period_um, self.step_um = self.bins * self.optics.pitch_um, self.optics.field_um / self.bins
        self.spot_um = self.optics.field_um / len(lit)
        # How far the steepest ray goes sideways for each µm of depth, at the edge of the padding.
        cosine = 1 if self.optics.paraxial else math.sqrt(self.optics.refractive_index**2 - pupil.lit_na**2)
        self._slope = self.period_um / (2 * self.optics.focal_length_um * cosine)

    def window(self, at_um: np.ndarray) -> np.ndarray:
        return i0(_KAISER_BETA * np.sqrt((1 - (2 * at_um / self.period_um) ** 2).clip(0))) / i0(_KAISER_BETA)

    def patch_bins(self, diameter_um: np.ndarray, off_um: np.ndarray) -> np.ndarray:
        """How many bins the light of each disc crosses, when the FFT is of a plane `off_um` from it."""
        crossed = (diameter_um + 2 * abs(off_um) * self._slope) / self.step_um
        return np.minimum(_rounded_up(crossed + _WINDOW_BINS), self.bins)

    def points(self, diameter_um: np.ndarray) -> np.ndarray:
        return _rounded_up(np.maximum(_POINTS_PER_SPOT * diameter_um / self.spot_um, _LEAST_POINTS))

    def nodes_um(self, count: int) -> np.ndarray:
        """Where on the SLM the inverse FFT of so many bins has its values."""
        at_um = self.at_um[0] + np.arange(count) * self.period_um / count
        return (at_um + self.period_um / 2) % self.period_um - self.period_um / 2

    def kernels(self, points_um: np.ndarray, first: np.ndarray, count: int) -> np.ndarray:
        """In turns, from the nodes of patches that begin at the bins `first`, to (K, points)."""
        from_first_um = points_um - (first * self.step_um)[:, None]
        at_first_pixel = (self.at_um[0] * first * self.step_um)[:, None, None]
        return (from_first_um[..., None] * self.nodes_um(count) + at_first_pixel) / self.optics.lambda_f_um2

    def pieces(self, first: int, count: int) -> list[tuple[slice, slice]]:
        """Which bins of the FFT are which of a patch. It is in two pieces where it goes round the end."""
        first %= self.bins
        head = min(count, self.bins - first)
        wrapped = [(slice(count - head), slice(head, count))] if head < count else []
        return [(slice(first, first + head), slice(head)), *wrapped]


def _rounded_up(counts: np.ndarray) -> np.ndarray:
    """To 4, 5 or 6 times a power of two: quick for an FFT, and few enough to make large batches."""
    unit = 2 ** np.floor(np.log2(counts / 4))
    steps = np.ceil(counts / unit)
    return (np.where(steps == 7, 8, steps) * unit).astype(int)


def _phasor(turns: np.ndarray, device: torch.device) -> Tensor:
    """exp(−2πi · turns). Whole turns are dropped in float64."""
    return phasor(torch.from_numpy(turns).to(device).frac().float().mul_(-2 * math.pi))


def _sag_turns(pupil: Pupil, x_um: np.ndarray, y_um: np.ndarray) -> np.ndarray:
    """The defocus of 1 µm. Past the rim of the light it goes on as a parabola, which keeps patches small."""
    optics = pupil.optics
    radius_um = np.hypot(x_um, y_um[:, None])
    lit_um = np.minimum(radius_um, math.inf if optics.paraxial else pupil.lit_na * optics.focal_length_um)
    cosine = 1 if optics.paraxial else math.sqrt(optics.refractive_index**2 - pupil.lit_na**2)
    beyond = (radius_um**2 - lit_um**2) / (2 * cosine * optics.lambda_f_um2 * optics.focal_length_um)
    return defocus_rad(optics, 1 / (2 * math.pi), lit_um, 0) + beyond


class _Batch:
    """Discs of one slab that have as many bins and as many points as each other."""

    def __init__(
        self, pupil: Pupil, axes: list[_Axis], discs: Discs, slab_um: float, sizes: list[int]
    ) -> None:
        bins, points, off_um = sizes[:2], sizes[2:], discs.z_um - slab_um
        self._bins = (len(discs), bins[1], bins[0])
        nodes_um = [axis.nodes_um(count) for axis, count in zip(axes, bins, strict=True)]
        offsets = [(np.arange(count) + 0.5) / count - 0.5 for count in points]  # in diameters
        self._screen, self._kernels, pieces = None, [], []
        if not pupil.optics.paraxial:
            self._screen = _phasor(off_um[:, None, None] * _sag_turns(pupil, *nodes_um), pupil.device)
        for dim, (axis, centre_um) in enumerate(zip(axes, (discs.x_um, discs.y_um), strict=True)):
            first = np.round(centre_um / axis.step_um - (bins[dim] - 1) / 2).astype(int)
            turns = axis.kernels(
                centre_um[:, None] + np.outer(discs.diameter_um, offsets[dim]), first, bins[dim]
            )
            if self._screen is None:
                turns += off_um[:, None, None] * _sag_turns(pupil, nodes_um[dim], np.zeros(1))
            kernel = _phasor(turns, pupil.device)
            kernel *= torch.from_numpy(axis.window(nodes_um[dim])).to(kernel)
            # A parabola separates, so the patch's inverse FFT can be a part of each axis's matrix.
            self._kernels.append(torch.fft.ifft(kernel) if self._screen is None else kernel)
            pieces.append([axis.pieces(each, bins[dim]) for each in first.tolist()])
        self._pieces = [
            ((rows, columns), (k, own_rows, own_columns))
            for k, (across, down) in enumerate(zip(*pieces, strict=True))
            for (columns, own_columns), (rows, own_rows) in product(across, down)
        ]
        radius = np.hypot(offsets[0], offsets[1][:, None])
        cell = np.hypot(offsets[0] / points[0], offsets[1][:, None] / points[1]) / radius.clip(1e-9)
        covered = ((0.5 - radius) / cell.clip(1e-9) + 0.5).clip(0, 1)
        self.shape = (len(discs), *radius.shape)
        self.area_um2 = np.multiply.outer(discs.diameter_um**2 / radius.size, covered).astype(np.float32)
        self.radius = np.broadcast_to(2 * radius.astype(np.float32), self.shape)

    def to_points(self, plane: Tensor) -> Tensor:
        patches = plane.new_empty(self._bins)
        for in_plane, in_patches in self._pieces:
            patches[in_patches] = plane[in_plane]
        if self._screen is not None:
            patches = torch.fft.ifft2(patches).mul_(self._screen)
        across, down = self._kernels
        return (down @ patches @ across.mT).flatten()

    def add_to(self, plane: Tensor, values: Tensor) -> None:
        """The conjugate of the adjoint, for conjugated values. No kernel need be conjugated that way."""
        across, down = self._kernels
        patches = down.mT @ (values.view(self.shape) @ across)
        if self._screen is not None:
            patches = torch.fft.ifft2(patches.mul_(self._screen))
        for in_plane, in_patches in self._pieces:
            plane[in_plane] += patches[in_patches]


@dataclass(frozen=True)
class _Slab:
    z_um: float
    batches: list[_Batch]


def _slab_depths_um(axes: list[_Axis], discs: Discs, optics: Optics) -> np.ndarray:
    """The middle of each disc's slab. Thick slabs need few FFTs but large patches: the least work wins."""
    depths_um, depth = np.unique(discs.z_um, return_inverse=True)
    per_bin = 1 if optics.paraxial else 3  # the work for a bin of a patch, over that for one of a slab

    def middles_um(thickness_um: float) -> np.ndarray:
        found_um, first = np.empty_like(depths_um), 0
        while first < len(depths_um):
            end = int(depths_um.searchsorted(depths_um[first] + thickness_um, "right"))
            found_um[first:end], first = (depths_um[first] + depths_um[end - 1]) / 2, end
        return found_um[depth]

    def work(slabs_um: np.ndarray) -> float:
        across, down = (axis.patch_bins(discs.diameter_um, discs.z_um - slabs_um) for axis in axes)
        return len(np.unique(slabs_um)) * axes[0].bins * axes[1].bins + per_bin * float(across @ down)

    return min((middles_um(1.001 * np.ptp(depths_um) / 1.2**n) for n in range(28)), key=work)


class DiscLayer:
    """A target's discs on a pupil. Their light is a flat vector of samples, whose squares are shares of it.

    For each sample, `disc` is the index of its disc, `area_um2` the part of that which it stands for, and
    `radius` its distance from the disc's centre, in radii.
    """

    def __init__(self, pupil: Pupil, discs: Discs) -> None:
        self.pupil, self.count = pupil, len(discs)
        self._axes = axes = [_Axis(pupil, pupil.x_um), _Axis(pupil, pupil.y_um)]
        slabs_um = _slab_depths_um(axes, discs, pupil.optics)
        bins = [axis.patch_bins(discs.diameter_um, discs.z_um - slabs_um) for axis in axes]
        points = [axis.points(discs.diameter_um) for axis in axes]
        if (total := int(points[0] @ points[1])) > MOST_POINTS:
            raise InputError(
                f"The discs are too large or too many for this bench. They need {total:,} sample points, "
                f"and the limit is {MOST_POINTS:,}. Use fewer discs or smaller ones."
            )
        self._slabs, order, sizes = [], [], np.column_stack(bins + points)
        for z_um in np.unique(slabs_um).tolist():
            groups = list(_alike(np.flatnonzero(slabs_um == z_um), sizes))
            batches = [_Batch(pupil, axes, discs[each], z_um, sizes[each[0]].tolist()) for each in groups]
            self._slabs.append(_Slab(z_um, batches))
            order += groups
        batches = [batch for slab in self._slabs for batch in slab.batches]
        self._lengths = [math.prod(batch.shape) for batch in batches]
        self._order = self._flat(order)
        self._place = self._order.argsort()
        self._shapes = [(batch.shape[0], -1) for batch in batches]
        self.disc = self._order.repeat_interleave(self._flat([points[0] * points[1]])[self._order])
        self.area_um2 = self._flat([batch.area_um2 for batch in batches])
        self.radius = self._flat([batch.radius for batch in batches])
        for batch in batches:
            del batch.area_um2, batch.radius
        self.spot_um2 = math.prod(pupil.optics.spot_um) * pupil.spot_area
        self._scale = (self.area_um2 / self.spot_um2).sqrt() / pupil.size
        self._per_um2 = torch.where(self.area_um2 > 0, 1 / self.area_um2, 0)
        across_um, down_um = (axis.at_um for axis in axes)
        self._sag = _sag_turns(pupil, across_um, down_um)
        self._boost = self._flat([1 / np.outer(axes[1].window(down_um), axes[0].window(across_um))]).float()
        self._lenses: dict[float, Tensor] = {}

    def _flat(self, arrays: list[np.ndarray]) -> Tensor:
        return torch.from_numpy(np.concatenate([each.ravel() for each in arrays])).to(self.pupil.device)

    def _lens(self, z_um: float) -> Tensor:
        if (lens := self._lenses.get(z_um)) is None:
            lens = _phasor(z_um * self._sag, self.pupil.device).mul_(self._boost.view(self._sag.shape))
            if (len(self._lenses) + 1) * lens.nbytes <= _LENS_BYTES:
                self._lenses[z_um] = lens
        return lens

    def to_discs(self, light: Tensor) -> Tensor:
        """Complex (H, W) on the SLM to the samples."""
        across, down = self._axes
        lit, padded, parts = light[down.lit, across.lit], light.new_zeros(down.bins, across.bins), []
        for slab in self._slabs:
            torch.mul(lit, self._lens(slab.z_um), out=padded[: lit.shape[0], : lit.shape[1]])
            plane = torch.fft.fft2(padded)
            parts += [batch.to_points(plane) for batch in slab.batches]
        return torch.cat(parts).mul_(self._scale)

    def to_slm(self, samples: Tensor) -> Tensor:
        """The adjoint of `to_discs`."""
        across, down = self._axes
        parts = iter((samples.conj() * self._scale).split(self._lengths))
        light = samples.new_zeros(len(self.pupil.y_um), len(self.pupil.x_um))
        lit, plane = light[down.lit, across.lit], samples.new_empty(down.bins, across.bins)
        for slab in self._slabs:
            plane.zero_()
            for batch in slab.batches:
                batch.add_to(plane, next(parts))
            lit.addcmul_(torch.fft.fft2(plane)[: lit.shape[0], : lit.shape[1]], self._lens(slab.z_um))
        return light.conj_physical_()

    def summed(self, values: Tensor) -> Tensor:
        """A value for each sample to a sum for each disc, (K,)."""
        parts = zip(values.split(self._lengths), self._shapes, strict=True)
        return torch.cat([part.view(shape).sum(1) for part, shape in parts])[self._place]

    def intensity(self, samples: Tensor) -> Tensor:
        """The share of the light per µm², at each sample."""
        return (samples.real.square() + samples.imag.square()) * self._per_um2

    def powers(self, samples: Tensor) -> Tensor:
        """The share of the light that passes through each disc."""
        return self.summed(samples.real.square() + samples.imag.square())

    def signals(self, samples: Tensor) -> Tensor:
        """Each disc's two-photon signal: the integral of the squared intensity, in µm⁻²."""
        return self.summed(self.intensity(samples).square() * self.area_um2)


def _alike(which: np.ndarray, sizes: np.ndarray) -> Iterator[np.ndarray]:
    kinds, kind = np.unique(sizes[which], axis=0, return_inverse=True)
    for index, (across, down, *_) in enumerate(kinds.tolist()):
        group = which[kind == index]
        yield from np.array_split(group, min(len(group), math.ceil(len(group) * across * down / _BATCH_BINS)))
