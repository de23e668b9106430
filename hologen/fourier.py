"""The Fourier layer: from the SLM to spots anywhere in 3D and back, one matrix product each way.

The kernel is separable, defocus included, so K spots need a table of K × width and one of K × height and
never an image each. An SLM field is a real tensor (2, H, W) of real and imaginary parts, because bfloat16
has no complex type. Both directions are differentiable.
"""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from hologen.pupil import Pupil
from hologen.target import Spots

# More spots than this in one product push its operands out of the cache.
BLOCK = 512


def fastest_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the processor multiplies it natively. Elsewhere it is far slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has = torch.cpu.get_capabilities()
        native = bool(has.get("avx512_bf16") or has.get("amx_bf16"))
    return torch.bfloat16 if native else torch.float32


@dataclass(frozen=True)
class Tables:
    """The kernels of K spots. Leading dimensions, if any, are a batch."""

    across: Tensor  # (..., 2C, W): cosines, then sines, of C distinct kernels along x
    down: Tensor  # (..., K, H) complex
    column: Tensor | None  # (K,): each spot's kernel along x, where spots share them

    @classmethod
    def of(
        cls, pupil: Pupil, x_um: Tensor, y_um: Tensor, z_um: Tensor, dtype: torch.dtype = torch.float32
    ) -> "Tables":
        down = pupil.steering(pupil.y_um, y_um, z_um)
        column = None
        if x_um.ndim == 1:
            places = torch.complex(x_um, z_um).cpu().numpy()
            distinct, first, inverse = np.unique(places, return_index=True, return_inverse=True)
            if len(distinct) < len(places):
                x_um, z_um, column = x_um[first], z_um[first], torch.from_numpy(inverse).to(pupil.device)
        across = pupil.steering(pupil.x_um, x_um, z_um)
        return cls(
            torch.cat((across.cos(), across.sin()), -2).to(dtype),
            torch.complex(down.cos(), down.sin()),
            column,
        )

    def to_spots(self, field: Tensor) -> Tensor:
        """(..., 2, H, W) to the complex amplitudes (..., K)."""
        rows, columns = field.shape[-2:]
        products = (self.across @ field.flatten(-3, -2).mT).float()
        (cos_re, cos_im), (sin_re, sin_im) = (half.chunk(2, -1) for half in products.chunk(2, -2))
        by_row = torch.complex(cos_re + sin_im, sin_re - cos_im)  # conjugated, which spares `down` that
        if self.column is not None:
            by_row = by_row[self.column]
        return (by_row * self.down).sum(-1).conj_physical() / (rows * columns)

    def to_slm(self, weights: Tensor, onto: Tensor | None = None) -> Tensor:
        """Complex weights (..., K) to the sum of their kernels (..., 2, H, W), added to `onto` if given."""
        by_row = self.down * weights[..., None]
        if self.column is not None:
            shared = by_row.new_zeros(len(self.across) // 2, by_row.shape[-1])
            by_row = shared.index_put_((self.column,), by_row, accumulate=True)
        re, im = by_row.real, by_row.imag
        mixer = torch.cat((torch.cat((re, im), -1), torch.cat((-im, re), -1)), -2).to(self.across.dtype).mT
        if onto is None:
            return (mixer @ self.across).unflatten(-2, (2, -1))
        return onto.flatten(0, 1).addmm_(mixer, self.across).view_as(onto)


class FourierLayer:
    """A target's spots on a pupil. Spots go in blocks, each of one vortex charge."""

    def __init__(self, pupil: Pupil, spots: Spots, dtype: torch.dtype | None = None) -> None:
        self.pupil = pupil
        self.dtype = dtype or fastest_dtype(pupil.device)
        self.count = len(spots)
        order = np.lexsort((spots.x_um, spots.z_um, spots.charge))
        self._order = torch.from_numpy(order).to(pupil.device)
        self._place = self._order.argsort()
        self._charges: list[tuple[Tensor | None, list[Tables]]] = []
        for charge in np.unique(spots.charge).tolist():
            group = spots[order[spots.charge[order] == charge]]
            places = torch.from_numpy(np.stack((group.x_um, group.y_um, group.z_um))).to(pupil.device)
            blocks = places.chunk(1 if pupil.device.type == "cuda" else math.ceil(len(group) / BLOCK), 1)
            tables = [Tables.of(pupil, x_um, y_um, z_um, self.dtype) for x_um, y_um, z_um in blocks]
            self._charges.append((self._vortex(charge) if charge else None, tables))

    def _vortex(self, charge: int) -> Tensor:
        angle = charge * torch.atan2(self.pupil.y_um[:, None], self.pupil.x_um).float()
        return torch.stack((angle.cos(), angle.sin())).to(self.dtype)

    def to_spots(self, field: Tensor) -> Tensor:
        """The light that leaves the SLM (2, H, W) to each spot's complex amplitude (K,)."""
        field = field.to(self.dtype)
        parts = []
        for vortex, blocks in self._charges:
            plain = field if vortex is None else _times(field, vortex[0], -vortex[1])
            parts += [tables.to_spots(plain) for tables in blocks]
        return torch.cat(parts)[self._place]

    def to_slm(self, weights: Tensor) -> Tensor:
        """Complex weights (K,) to the weighted sum of the spots' kernels (2, H, W)."""
        weights, start, sums = weights[self._order], 0, []
        for vortex, blocks in self._charges:
            field = None
            for tables in blocks:
                field = tables.to_slm(weights[start : start + len(tables.down)], field)
                start += len(tables.down)
            assert field is not None
            sums.append(field if vortex is None else _times(field, vortex[0], vortex[1]))
        return sum(sums[1:], sums[0])


def _times(field: Tensor, re: Tensor, im: Tensor) -> Tensor:
    return torch.stack((field[0] * re - field[1] * im, field[0] * im + field[1] * re))


def phase_only(field: Tensor, beam: Tensor | None = None) -> Tensor:
    """What a phase-only SLM makes of a field: its phase, with the beam's amplitude. Overwrites `field`
    unless gradients flow through it."""
    re, im = field.unbind(-3)
    # The floor keeps an exact null, as between two equal spots, from becoming NaN.
    scale = torch.addcmul(field.new_tensor(1e-20), re, re).addcmul_(im, im).rsqrt_()
    if beam is not None:
        scale = scale * beam.to(field.dtype)
    return field * scale.unsqueeze(-3) if field.requires_grad else field.mul_(scale.unsqueeze(-3))


def as_parts(light: Tensor) -> Tensor:
    """Complex (H, W) to (2, H, W)."""
    return torch.stack((light.real, light.imag))


def to_levels(field: Tensor) -> np.ndarray:
    """The 8-bit phase of a field (2, H, W). Level 256 is 2π."""
    re, im = field.float()
    # The added turn makes the value positive, so that cutting its fraction rounds it.
    levels = torch.atan2(im, re).mul_(256 / (2 * math.pi)).add_(256.5)
    return levels.to(torch.int16).to(torch.uint8).cpu().numpy()
