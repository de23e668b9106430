"""A target as the network's input: the field that each of five planes should have, on a part of the raster.

A convolution gives two spots that are far apart the same phase, and a regular pattern of such spots comes out
very uneven. So each spot, and each pixel of a picture, is drawn with a seeded random phase.
"""

import math
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from hologen.errors import InputError
from hologen.learned.paper.rigs.model import lens, to_raster, to_slm
from hologen.learned.paper.rigs.reach import PLANE_BLURS, lit_depths_um, plane_step_um, raster_side
from hologen.propagation.fourier import FourierLayer
from hologen.solvers.search import Search
from hologen.target import Plane, Target

# Pixels round the target that hold its blur and the rings of its spots.
MARGIN = 40


class Drawing:
    """`rows` and `columns` index the part of the raster that has light. Their counts are multiples of 4."""

    def __init__(self, search: Search, target: Target) -> None:
        self._search, self._target = search, target
        optics, depths_um = search.pupil.optics, lit_depths_um(target)
        self.side, self.middle_um = raster_side(optics), float(depths_um.max() + depths_um.min()) / 2
        self._pixel_um = optics.field_um / self.side
        top, left = (self.side - optics.height) // 2, (self.side - optics.width) // 2
        self.slm = np.s_[top : top + optics.height, left : left + optics.width]
        self.columns, self.rows = self._lit("x_um", "width_um"), self._lit("y_um", "height_um")

    def volume(self) -> Tensor:
        """(5, rows, columns), of about the size that the network was trained on."""
        device, rng = self._search.pupil.device, np.random.default_rng(self._search.seed)
        volume = torch.zeros(
            len(PLANE_BLURS), len(self.rows), len(self.columns), dtype=torch.complex64, device=device
        )
        for index, blur in enumerate(PLANE_BLURS):
            if (light := self._light(index, rng)) is not None:
                square = light.new_zeros(self.side, self.side)
                square[self.slm] = light
                raster = to_raster(square.mul_(lens(-blur, self.side, device)))
                volume[index] = raster[self.rows][:, self.columns]
        return volume / volume.abs().max()

    def _lit(self, centre: str, size: str) -> Tensor:
        spots = self._search.spots
        areas = [area for plane in self._target.planes for area in plane.areas]
        middles = np.r_[getattr(spots, centre), [getattr(area, centre) for area in areas]] / self._pixel_um
        halves = np.r_[2 * abs(spots.charge), [getattr(area, size) / 2 / self._pixel_um for area in areas]]
        first = math.floor(np.min(middles - halves)) - MARGIN
        count = min(math.ceil(np.max(middles + halves)) + MARGIN - first, self.side + 2 * MARGIN)
        places = torch.arange(4 * math.ceil(count / 4), device=self._search.pupil.device)
        return (places + first + self.side // 2) % self.side

    def _nearest(self, z_um: np.ndarray | float) -> np.ndarray:
        steps = (z_um - self.middle_um) / plane_step_um(self._search.pupil.optics)
        return np.clip(np.round(steps) + len(PLANE_BLURS) // 2, 0, len(PLANE_BLURS) - 1)

    def _light(self, index: int, rng: np.random.Generator) -> Tensor | None:
        """On the SLM, the light of all that is nearest to one of the planes, each at its true place."""
        search, light = self._search, None
        if len(spots := search.spots[self._nearest(search.spots.z_um) == index]):
            layer = FourierLayer(
                search.pupil, replace(spots, z_um=spots.z_um - self.middle_um), torch.float32
            )
            weights = np.sqrt(spots.power) * np.exp(2j * np.pi * rng.random(len(spots)))
            light = torch.complex(*layer.to_slm(search.tensor(weights)))
        for plane in self._target.planes:
            if plane.areas and self._nearest(plane.z_um) == index:
                more = self._areas(plane, rng) * search.pupil.lens(plane.z_um - self.middle_um)
                light = more if light is None else light + more
        return light

    def _areas(self, plane: Plane, rng: np.random.Generator) -> Tensor:
        axis_um = (np.arange(self.side) - self.side // 2) * self._pixel_um
        field = np.zeros((self.side, self.side), np.complex64)
        for area in plane.areas:
            columns, rows = (
                slice(*axis_um.searchsorted([at - size / 2, at + size / 2]))
                for at, size in ((area.x_um, area.width_um), (area.y_um, area.height_um))
            )
            x_um, y_um = axis_um[columns], axis_um[rows]
            if not (len(x_um) and len(y_um) and (intensity := area.intensity(x_um, y_um)).any()):
                raise InputError(
                    f"The {area.noun} at z = {plane.z_um:g} µm is too fine for the method “paper”, which "
                    f"draws it on pixels of {self._pixel_um:.3g} µm. Make it larger."
                )
            size = np.sqrt(intensity * (area.power / intensity.sum(dtype=float)))
            field[rows, columns] += size * np.exp(2j * np.pi * rng.random(size.shape))
        return to_slm(self._search.tensor(field))[self.slm] * self.side
