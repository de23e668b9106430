"""The Fourier layer: from the SLM to spots anywhere in 3D and back, one matrix product each way.

The kernel is separable, defocus included, so K spots need a table of K × width and one of K × height and
never an image each. An SLM field is a real tensor (2, H, W) of real and imaginary parts, because bfloat16
has no complex type. Both directions are differentiable.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from hologen.errors import InputError
from hologen.propagation import remainder
from hologen.propagation.pupil import Pupil, phasor
from hologen.propagation.row_sums import Grid, Table, blank
from hologen.target import Spots

# More spots than this in one product push its operands out of a CPU's cache.
BLOCK = 512
# Spots that share kernels still have a row each, and a block's passing arrays are four times those rows.
MOST_ROWS = 16_384
# Splitting a table costs a CPU little, and keeps those arrays under the 32 MB that malloc maps afresh.
MOST_TABLE_ROWS = 2048
# Plates past this much memory are computed again for each product.
PLATE_BYTES = 2**28
# With the exact defocus: the spots in a block, and the terms in a plane from which a lens is quicker.
EXACT_BLOCK, LENS_TERMS = 64, 200
# As much memory as the most spots take with a parabola.
MOST_TERMS = 100_000
# The distinct x positions in a plane from which its FFT is quicker than its table, on a CPU.
# The first is measured; the second allows for products that are four times as fast.
CROSSOVER = {torch.float32: 100, torch.bfloat16: 400}

# `FourierLayer.round_trip`, or something that stands in for it.
Trip = Callable[[Tensor], tuple[Tensor, Tensor]]
# A charge and a depth.
_Plate = tuple[int, float]


def fastest_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the processor multiplies it natively. Elsewhere it is far slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has = torch.cpu.get_capabilities()
        native = bool(has.get("avx512_bf16") or has.get("amx_bf16"))
    return torch.bfloat16 if native else torch.float32


def _rounds_alike(pupil: Pupil, spots: Spots) -> bool:
    """Whether a spot's kernel is the same in every row, or every fourth, as it is on the x axis.

    bfloat16 is exact enough only because its errors differ from row to row, and cancel.
    """
    optics = pupil.optics
    quarter_um = optics.field_um / 4
    off_um = np.abs(spots.y_um - np.round(spots.y_um / quarter_um) * quarter_um)
    return bool((off_um / optics.spot_um[1] + np.abs(spots.z_um) / optics.depth_of_focus_um < 0.1).any())


def _added(rows: Tensor, index: Tensor, count: int) -> Tensor:
    """Of torch's two ways to add rows, each repeats its rounding exactly on one kind of device only."""
    sums = rows.new_zeros(count, *rows.shape[1:])
    return (
        sums.index_put_((index,), rows, accumulate=True) if rows.is_cuda else sums.index_add_(0, index, rows)
    )


class _Block:
    """Spots that go through one product. Those that share a plane and an x share their kernel along x."""

    def __init__(self, pupil: Pupil, spots: Spots, dtype: torch.dtype, gridded: bool) -> None:
        x_um, y_um, z_um = torch.from_numpy(np.stack((spots.x_um, spots.y_um, spots.z_um))).to(pupil.device)
        self._down = phasor(pupil.steering(pupil.y_um, y_um, z_um))  # (K, H)
        _, first, kernel = np.unique(spots.z_um + 1j * spots.x_um, return_index=True, return_inverse=True)
        self.size, self.kernels = len(spots), len(first)
        self._kernel = None
        if self.kernels < self.size:
            x_um, z_um, self._kernel = x_um[first], z_um[first], torch.from_numpy(kernel).to(pupil.device)
        self._across: Grid | Table
        if gridded:
            self._across = Grid(pupil, x_um, z_um)
        else:
            phase = pupil.steering(pupil.x_um[pupil.lit_columns], x_um, z_um)
            self._across = Table(pupil, phase.cos(), phase.sin(), dtype)

    def to_spots(self, field: Tensor) -> Tensor:
        rows = self._across.to_rows(field)
        if self._kernel is not None:
            rows = rows.index_select(0, self._kernel)
        return torch.linalg.vecdot(self._down, rows)

    def to_slm(self, weights: Tensor, onto: Tensor | None) -> Tensor:
        rows = self._down * weights[:, None]
        if self._kernel is not None:
            rows = _added(rows, self._kernel, self.kernels)
        return self._across.to_slm(rows, onto)


class _ExactBlock(_Block):
    """Spots with the exact defocus. Each has a row for every term of its remainder."""

    def __init__(self, pupil: Pupil, spots: Spots, dtype: torch.dtype) -> None:
        depths_um, depth = np.unique(spots.z_um, return_inverse=True)
        counts, across, down = remainder.terms(pupil, depths_um)
        terms = np.split(np.arange(counts.sum()), counts.cumsum()[:-1])
        term = torch.from_numpy(np.concatenate([terms[index] for index in depth])).to(pupil.device)
        self._spot = torch.from_numpy(np.arange(len(spots)).repeat(counts[depth])).to(pupil.device)
        places = np.stack((spots.x_um, spots.y_um, remainder.parabola_um(pupil, spots.z_um)))
        x_um, y_um, z_um = torch.from_numpy(places).to(pupil.device)
        self._down = phasor(pupil.steering(pupil.y_um, y_um, z_um))[self._spot].mul_(down[term])
        table = phasor(pupil.steering(pupil.x_um[pupil.lit_columns], x_um, z_um))[self._spot].mul_(
            across[term]
        )
        self._across = Table(pupil, table.real, table.imag, dtype)
        self.size, self.kernels, self._kernel = len(spots), len(term), None

    def to_spots(self, field: Tensor) -> Tensor:
        return _added(super().to_spots(field), self._spot, self.size)

    def to_slm(self, weights: Tensor, onto: Tensor | None) -> Tensor:
        return super().to_slm(weights[self._spot], onto)


def _lens_depths(pupil: Pupil, spots: Spots) -> np.ndarray:
    """Each spot's depth where its plane gets a lens on the whole field, and otherwise 0."""
    if pupil.optics.paraxial:
        return np.zeros(len(spots))
    depths_um, depth, counts = np.unique(spots.z_um, return_inverse=True, return_counts=True)
    terms = counts * (2 + remainder.turns_left(pupil.optics, pupil.lit_na, depths_um))
    if (total := np.minimum(terms, LENS_TERMS).sum()) > MOST_TERMS:
        raise InputError(
            f"At this aperture, {len(depths_um):,} depths are too many. They take as much work as "
            f"{total:,.0f} spots, and the limit is {MOST_TERMS:,}. Put the spots into fewer planes."
        )
    return np.where(terms > LENS_TERMS, depths_um, 0)[depth]


class FourierLayer:
    """A target's spots on a pupil."""

    def __init__(self, pupil: Pupil, spots: Spots, dtype: torch.dtype | None = None) -> None:
        self.pupil = pupil
        self.dtype = dtype or (torch.float32 if _rounds_alike(pupil, spots) else fastest_dtype(pupil.device))
        # What is not separable, a vortex or a plane's exact defocus, is a plate in front of some blocks.
        self._plates: list[tuple[_Plate, list[_Block]]] = []
        self._plate_fields: dict[_Plate, Tensor] = {}
        lens_um, order = _lens_depths(pupil, spots), []
        plates, behind = np.unique(spots.charge + 1j * lens_um, return_inverse=True)
        spots = replace(spots, z_um=spots.z_um - lens_um)
        for index, plate in enumerate(plates.tolist()):
            groups, blocks = zip(*self._blocks(spots, np.flatnonzero(behind == index)), strict=True)
            self._plates.append(((int(plate.real), plate.imag), list(blocks)))
            order += groups
        self._order = torch.from_numpy(np.concatenate(order)).to(pupil.device)
        self._place = self._order.argsort()
        self._sizes = [len(group) for group in order]

    def _blocks(self, spots: Spots, which: np.ndarray) -> Iterator[tuple[np.ndarray, _Block]]:
        pupil = self.pupil
        exact = (spots.z_um[which] != 0) & (not pupil.optics.paraxial)
        for part in _in_parts(spots, which[exact], EXACT_BLOCK):
            yield part, _ExactBlock(pupil, spots[part], self.dtype)
        for group, gridded in self._groups(spots, which[~exact]):
            most = MOST_ROWS if gridded or pupil.device.type == "cuda" else MOST_TABLE_ROWS
            for part in _in_parts(spots, group, most):
                yield part, _Block(pupil, spots[part], self.dtype, gridded)

    def _groups(self, spots: Spots, which: np.ndarray) -> Iterator[tuple[np.ndarray, bool]]:
        """Split spots into blocks, and say of each whether it is a crowded plane for the FFT."""
        if self.pupil.device.type == "cuda" or len(which) <= CROSSOVER[self.dtype]:
            yield which, False
            return
        kernels = np.unique(spots.z_um[which] + 1j * spots.x_um[which])
        depths, counts = np.unique(kernels.real, return_counts=True)
        crowded = depths[counts > CROSSOVER[self.dtype]]
        for z_um in crowded:
            yield which[spots.z_um[which] == z_um], True
        rest = which[~np.isin(spots.z_um[which], crowded)]
        _, kernel = np.unique(spots.z_um[rest] + 1j * spots.x_um[rest], return_inverse=True)
        for block in np.unique(kernel // BLOCK):
            yield rest[kernel // BLOCK == block], False

    @cached_property
    def _azimuth(self) -> Tensor:
        return torch.atan2(self.pupil.y_um[:, None].float(), self.pupil.x_um.float())

    def _through(self, field: Tensor, plate: _Plate, sign: int) -> Tensor:
        """The field (2, H, W) behind a phase plate, or with a sign of −1 behind its inverse."""
        charge, z_um = plate
        if not charge and not z_um:
            return field
        if charge < 0:  # Opposite plates share their memory.
            return self._through(field, (-charge, -z_um), -sign)
        if (factor := self._plate_fields.get(plate)) is None:
            angle = charge * self._azimuth if charge else self.pupil.defocus(z_um)
            if charge and z_um:
                angle += self.pupil.defocus(z_um)
            factor = torch.stack((angle.cos(), angle.sin())).to(self.dtype)
            if (len(self._plate_fields) + 1) * factor.nbytes <= PLATE_BYTES:
                self._plate_fields[plate] = factor
        behind = field * factor[0]
        behind[0].addcmul_(field[1], factor[1], value=-sign)
        behind[1].addcmul_(field[0], factor[1], value=sign)
        return behind

    @property
    def kernels(self) -> int:
        """How many distinct kernels along x there are. A product takes 8 · H · W operations for each."""
        return sum(block.kernels for _, blocks in self._plates for block in blocks)

    def to_spots(self, field: Tensor) -> Tensor:
        """The light that leaves the SLM (2, H, W) to each spot's complex amplitude (K,)."""
        field = field.to(self.dtype)
        parts = []
        for plate, blocks in self._plates:
            plain = self._through(field, plate, -1)
            parts += [block.to_spots(plain) for block in blocks]
        return torch.cat(parts)[self._place] / self.pupil.size

    def to_slm(self, weights: Tensor) -> Tensor:
        """Complex weights (K,) to the weighted sum of the spots' kernels (2, H, W)."""
        shares, total = iter(weights[self._order].split(self._sizes)), None
        for plate, blocks in self._plates:
            field = None
            for block in blocks:
                field = block.to_slm(next(shares), field).to(self.dtype)
            assert field is not None
            field = self._through(field, plate, 1)
            total = field if total is None else total + field
        assert total is not None
        return total

    def round_trip(self, weights: Tensor) -> tuple[Tensor, Tensor]:
        """One pass: the light that leaves the SLM for these weights, and what each spot gets of it."""
        field = phase_only(self.to_slm(weights), self.pupil.beam)
        return field, self.to_spots(field)


def _in_parts(spots: Spots, group: np.ndarray, most: int) -> list[np.ndarray]:
    if len(group) <= most:
        return [group] if len(group) else []
    by_kernel = group[np.lexsort((spots.x_um[group], spots.z_um[group]))]
    return np.array_split(by_kernel, math.ceil(len(group) / most))


def phase_only(field: Tensor, beam: Tensor | None = None) -> Tensor:
    """What a phase-only SLM makes of a field: its phase, with the beam's amplitude. Overwrites `field`
    unless gradients flow through it."""
    re, im = field
    # The floor keeps an exact null, as between two equal spots, from becoming NaN.
    scale = blank(re.shape, re).fill_(1e-20).addcmul_(re, re).addcmul_(im, im).rsqrt_()
    if beam is not None:
        scale = scale * beam.to(field.dtype)
    return field * scale if field.requires_grad else field.mul_(scale)


def as_parts(light: Tensor) -> Tensor:
    """Complex (H, W) to (2, H, W)."""
    return torch.stack((light.real, light.imag))


def phase_of(field: Tensor) -> Tensor:
    """The angle of a field (2, H, W), which it may overwrite."""
    re, im = field.float()
    return im.atan2_(re)
