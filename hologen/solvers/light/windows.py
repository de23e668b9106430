"""What the areas and dark regions of one plane ask for, on one grid of points."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import torch
from torch import Tensor

from hologen.errors import InputError
from hologen.propagation.plane import PlanePropagator
from hologen.propagation.pupil import Pupil
from hologen.shapes import FlatTop
from hologen.target import Area, DarkRegion, Picture, Target

# Points to a spot width. Intensity is fully known from two. With 1.5, fringes hide between them.
OVERSAMPLING = 2
# As many as 64 planes have that fill the reference bench's field.
MAX_POINTS = 2**29
# Of more planes than this, the exact defocus takes too much memory to keep.
_KEPT_LENSES = 32
# An edge cannot be sharper than a spot, so even light may fall off over this many spot widths inside it.
_RIM_SPOTS = 1.0

# From x and y in µm, which broadcast, to the share of the light that a rig lets through there.
Transmission = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(eq=False)
class Window:
    """Columns and rows of points. Those that nothing covers are left out, so the axes may have gaps.

    `amplitude` is the wanted |V|, as (rows, columns), if no light were lost. `weight` is 1 where that is
    asked and 0 where the light is free. `phasor` is exp(i · phase) where the phase is set, and 0 elsewhere.
    """

    pupil: Pupil
    z_um: float
    x_um: np.ndarray
    y_um: np.ndarray
    areas: tuple[Area, ...]
    amplitude: Tensor
    weight: Tensor
    phasor: Tensor | None
    cell: float  # the share of the light that a point with |V| = 1 stands for
    keeps_lens: bool = True

    @cached_property
    def propagator(self) -> PlanePropagator:
        return PlanePropagator(self.pupil, self.z_um, self.x_um, self.y_um, self.keeps_lens)

    @property
    def size_um(self) -> tuple[float, float]:
        return float(np.ptp(self.x_um)), float(np.ptp(self.y_um))

    @cached_property
    def boxes(self) -> list[tuple[slice, slice]]:
        return [self.covered_by(area) for area in self.areas]

    def covered_by(self, part: Area | DarkRegion) -> tuple[slice, slice]:
        """The rows and columns of the points that stand for some of its box."""
        step_x_um, step_y_um = _steps_um(self.pupil)
        return (
            _between(self.y_um, part.y_um, part.height_um + step_y_um),
            _between(self.x_um, part.x_um, part.width_um + step_x_um),
        )

    def quarter(self, row: int, column: int) -> Self:
        """Every second point each way, from this one on."""
        taken = np.s_[row::2, column::2]
        return replace(
            self,
            x_um=self.x_um[column::2],
            y_um=self.y_um[row::2],
            amplitude=self.amplitude[taken].contiguous(),
            weight=self.weight[taken].contiguous(),
            phasor=None if self.phasor is None else self.phasor[taken].contiguous(),
            cell=4 * self.cell,
        )


def windows_of(pupil: Pupil, target: Target, power: float, transmission: Transmission | None) -> list[Window]:
    """A window for each depth that has areas or dark regions. `power` stands for all of the light."""
    depths: dict[float, list[Area | DarkRegion]] = {}
    for plane in target.planes:
        if plane.areas or plane.dark:
            depths.setdefault(plane.z_um, []).extend((*plane.areas, *plane.dark))
    axes_um = [_axes_um(pupil, parts) for parts in depths.values()]
    if (points := sum(len(x_um) * len(y_um) for x_um, y_um in axes_um)) > MAX_POINTS:
        raise InputError(
            f"The pictures, shapes and dark regions are too large. They need {points:,} sample points, "
            f"and the limit is {MAX_POINTS:,}. Make them smaller, or use fewer planes."
        )
    windows = []
    for (z_um, parts), (x_um, y_um) in zip(depths.items(), axes_um, strict=True):
        areas = tuple(part for part in parts if not isinstance(part, DarkRegion))
        amplitude, weight = torch.zeros(2, len(y_um), len(x_um), device=pupil.device)
        phasor = torch.zeros_like(weight, dtype=torch.complex64) if any(a.has_phase for a in areas) else None
        cell, keeps_lens = 1 / (OVERSAMPLING**2 * pupil.spot_area), len(depths) <= _KEPT_LENSES
        windows.append(Window(pupil, z_um, x_um, y_um, areas, amplitude, weight, phasor, cell, keeps_lens))
        _paint(windows[-1], parts, power, transmission)
    return windows


def is_even(part: Area | DarkRegion) -> bool:
    """Whether it is a flat-top, or a picture of one grey."""
    return isinstance(part, FlatTop) or (isinstance(part, Picture) and not np.ptp(part.pixels))


def _wanted_intensity(window: Window, area: Area, transmission: Transmission | None) -> np.ndarray:
    """|V|² at the points that an area covers, if it held all of the light."""
    x_um, y_um = _places_um(window, area)
    intensity = area.intensity(x_um, y_um)
    # Counted on the points, an area has its power however small it is.
    light = float((intensity * _coverage(window, area)).sum(dtype=float)) * window.cell
    if not light:
        raise InputError(
            f"The light of a {area.noun} at x = {area.x_um:g} µm, y = {area.y_um:g} µm is far finer than a "
            "spot. Make it larger, or use spots."
        )
    if transmission:
        intensity = intensity / np.maximum(transmission(x_um, y_um[:, None]), 1e-3).astype(np.float32)
    return intensity / np.float32(light)


def _paint(
    window: Window, parts: Sequence[Area | DarkRegion], power: float, transmission: Transmission | None
) -> None:
    """Where areas overlap their intensities add, and a dark region wins over them."""

    def tensor(array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(window.pupil.device)

    for area in window.areas:
        box, intensity = window.covered_by(area), tensor(_wanted_intensity(window, area, transmission))
        window.amplitude[box].add_(intensity, alpha=area.power / power)
        if window.phasor is not None and (phase := area.phase(*_places_um(window, area))) is not None:
            size = (intensity * (area.power / power)).sqrt_().clamp_min_(1e-15)
            window.phasor[box] += torch.polar(size, tensor(phase))
    for part in parts:
        box, coverage = window.covered_by(part), tensor(_coverage(window, part, _RIM_SPOTS * is_even(part)))
        window.weight[box] = torch.maximum(window.weight[box], coverage)
        if isinstance(part, DarkRegion):
            window.amplitude[box] *= 1 - coverage
    window.amplitude.sqrt_()
    if window.phasor is not None:
        window.phasor.sgn_()


def _steps_um(pupil: Pupil) -> np.ndarray:
    return np.array(pupil.optics.spot_um) / OVERSAMPLING


def _axes_um(pupil: Pupil, parts: Sequence[Area | DarkRegion]) -> list[np.ndarray]:
    """Points on a lattice through the centre of the first part, as far as any part covers their cells."""
    boxes_um = np.array([[[part.x_um, part.width_um], [part.y_um, part.height_um]] for part in parts])
    axes_um = []
    for (centres_um, sizes_um), step_um in zip(boxes_um.transpose(1, 2, 0), _steps_um(pupil), strict=True):
        first, last = (
            np.round((centres_um - centres_um[0] + side * sizes_um / 2) / step_um).astype(int)
            for side in (-1, 1)
        )
        index = np.unique(
            np.concatenate([np.arange(a, b + 1) for a, b in set(zip(first, last, strict=True))])
        )
        axes_um.append(centres_um[0] + index * step_um)
    return axes_um


def _between(axis_um: np.ndarray, centre_um: float, size_um: float) -> slice:
    return slice(*axis_um.searchsorted([centre_um - size_um / 2, centre_um + size_um / 2]).tolist())


def _places_um(window: Window, area: Area) -> tuple[np.ndarray, np.ndarray]:
    """The points that an area covers. Those just outside it are moved onto its edge."""
    rows, columns = window.covered_by(area)
    half_x_um, half_y_um = 0.499999 * area.width_um, 0.499999 * area.height_um
    return (
        window.x_um[columns].clip(area.x_um - half_x_um, area.x_um + half_x_um),
        window.y_um[rows].clip(area.y_um - half_y_um, area.y_um + half_y_um),
    )


def _coverage(window: Window, part: Area | DarkRegion, rim_spots: float = 0) -> np.ndarray:
    """How much of each point's cell a part covers, less a rim. At least one cell is covered."""
    rows, columns = window.covered_by(part)
    steps_um, whole_um = _steps_um(window.pupil), np.array([part.width_um, part.height_um])
    rims_um = rim_spots * OVERSAMPLING * steps_um * math.sqrt(window.pupil.spot_area)
    halves_um = np.maximum(np.maximum(whole_um - 2 * rims_um, whole_um / 2), steps_um) / 2
    x_um, y_um = abs(window.x_um[columns] - part.x_um), abs(window.y_um[rows] - part.y_um)[:, None]
    if isinstance(part, FlatTop) and part.round:
        beyond = np.hypot(x_um / halves_um[0], y_um / halves_um[1]) - 1
        return (0.5 - beyond * (halves_um / steps_um).min()).clip(0, 1).astype(np.float32)
    across, down = (
        ((half_um - at_um) / step_um + 0.5).clip(0, 1).astype(np.float32)
        for at_um, half_um, step_um in zip((x_um, y_um), halves_um, steps_um, strict=True)
    )
    return down * across
