"""A hologram on a perfect bench: a uniform beam, point pixels and no zero order.

Given a rig's `prediction`, the pictures and the crosstalk are those on that rig.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from hologen.analysis.areas import NEAR_SPOT_WIDTHS, Judge, Shown
from hologen.analysis.crosstalk import crosstalk_matrix
from hologen.analysis.discs import DiscLight
from hologen.analysis.display.pooling import PlanePicture, picture_grid
from hologen.analysis.drawing import draw_dark, draw_plane, in_powers
from hologen.analysis.figures import Light, figures_of
from hologen.analysis.figures.ghosts import ideal_ghost, whole_field
from hologen.analysis.record import Figures, ImageScores, Matrix
from hologen.analysis.resampling import pooled
from hologen.analysis.threads import each
from hologen.analysis.window import Grid, Region, pictured_planes, window_of
from hologen.optics import Optics
from hologen.planes import disc_light, spot_fields
from hologen.procedures.bench.prediction import Prediction, mean_of
from hologen.propagation.plane import Renderer, fft_steps_um
from hologen.propagation.pupil import Pupil
from hologen.target import Plane, Spots, Target

# One phase, or several that are shown in turn, whose mean light then counts.
Levels = np.ndarray | Sequence[np.ndarray]


def _in_turn(levels: Levels) -> Sequence[np.ndarray]:
    return (levels,) if isinstance(levels, np.ndarray) else levels


class _MeanRenderer:
    def __init__(self, levels: Levels, optics: Optics, beam: np.ndarray | None = None) -> None:
        self._each = [Renderer(phase, optics, beam) for phase in _in_turn(levels)]

    def intensity(self, z_um: float, x_um: np.ndarray, y_um: np.ndarray) -> np.ndarray:
        return mean_of(renderer.intensity(z_um, x_um, y_um) for renderer in self._each)


def ideal_figures(
    target: Target,
    optics: Optics,
    levels: Levels,
    images: bool = True,
    powers: np.ndarray | None = None,
    in_discs: DiscLight | None = None,
    seen: Region | None = None,
) -> Figures:
    """Without `images` there are only the figures of spots and discs, and no plane has to be rendered.

    `powers` and `in_discs` are those of `spot_powers` and `ideal_discs`, for a caller who has them already.
    Ghosts are searched in the region that is `seen`, or else in the whole field.
    """
    powers = spot_powers(levels, target.spots, optics) if powers is None else powers
    scores = _image_scores(target, optics, levels, seen or whole_field(optics)) if images else ImageScores()
    matrix = crosstalk(target, optics, levels, powers)
    return computed_figures(target, powers, in_discs or ideal_discs(target, optics, levels), matrix, scores)


def computed_figures(
    target: Target, powers: np.ndarray, in_discs: DiscLight, matrix: Matrix, scores: ImageScores
) -> Figures:
    """Of a source that knows the share of the light in every spot and disc."""
    relative = np.append(powers / target.spots.power, in_discs.relative(target))
    shares = np.concatenate((powers, in_discs.powers, [area.efficiency or 0 for area in scores.areas]))
    is_whole = len(scores.areas) in (0, sum(len(plane.areas) for plane in target.planes))
    signals = in_discs.relative_signals(target)
    return figures_of(Light(relative, shares if is_whole else None, matrix, scores, signals=signals))


def ideal_discs(target: Target, optics: Optics, levels: Levels) -> DiscLight:
    discs = target.discs
    return DiscLight(*(disc_light(_in_turn(levels), discs, optics) if len(discs) else np.zeros((2, 0))))


def plane_pictures(
    target: Target,
    optics: Optics,
    levels: Levels,
    size: int = 256,
    planes: Sequence[int] | None = None,
    beam: np.ndarray | None = None,
    prediction: Prediction | None = None,
) -> list[PlanePicture]:
    """Pictures with `size` pixels on the longer side, on one scale, pooled by maximum.

    Light that is sent past pictures and shapes may far outshine them, so it does not set the scale.
    """
    planes = pictured_planes(target) if planes is None else planes
    window = window_of(target, optics)
    grid = picture_grid(window, size)
    # One sample to a spot width can miss a spot's peak, so the peaks are computed where they are.
    step_x_um, step_y_um = (
        float(np.clip(grid.step_um[0], spot_um / 4, spot_um)) for spot_um in optics.spot_um
    )
    steps_um = prediction.steps_um if prediction else partial(fft_steps_um, optics)
    fine = Grid.upright(window, *steps_um((step_x_um, step_y_um)))
    renderer = prediction or _MeanRenderer(levels, optics, beam)
    spots = target.spots
    spots = spots[np.isin(spots.plane, planes) & (spots.charge == 0)]
    peaks = prediction.powers(spots) if prediction else spot_powers(levels, spots, optics, beam)
    columns, rows = grid.pixels_of(spots.x_um, spots.y_um).round().astype(int)
    columns, rows = columns.clip(0, grid.columns - 1), rows.clip(0, grid.rows - 1)
    stack = []
    for index in planes:
        stack.append(pooled(renderer.intensity(target.planes[index].z_um, *fine.axes_um()), fine, grid))
        own = spots.plane == index
        np.maximum.at(stack[-1], (rows[own], columns[own]), peaks[own])
    lit = [pixels[_is_asked(target.planes[index], grid)] for index, pixels in zip(planes, stack, strict=True)]
    brightest = max((pixels.max(initial=0) for pixels in lit), default=0)
    brightest = max(brightest, peaks.max(initial=0)) or 1
    return [
        PlanePicture.of(target, index, window, (pixels / brightest).clip(0, 1))
        for index, pixels in zip(planes, stack, strict=True)
    ]


def _is_asked(plane: Plane, grid: Grid) -> np.ndarray:
    """(rows, columns), true in the boxes of a plane's pictures and shapes. Without any, true all over."""
    x_um, y_um = grid.axes_um()
    asked = np.full((grid.rows, grid.columns), not plane.areas or bool(plane.discs))
    for area in plane.areas:
        across = abs(x_um - area.x_um) <= (area.width_um + grid.step_um[0]) / 2
        down = abs(y_um - area.y_um) <= (area.height_um + grid.step_um[1]) / 2
        asked[np.ix_(down, across)] = True
    return asked


def spot_powers(levels: Levels, spots: Spots, optics: Optics, beam: np.ndarray | None = None) -> np.ndarray:
    """(K,) of float64: each spot's share of the light."""
    return mean_of(
        abs(spot_fields(phase, spots, optics, beam)).astype(float) ** 2 for phase in _in_turn(levels)
    )


def crosstalk(
    target: Target,
    optics: Optics,
    levels: Levels,
    powers: np.ndarray,
    prediction: Prediction | None = None,
) -> Matrix:
    planes = pictured_planes(target)
    spots = target.spots
    pictured = np.isin(spots.plane, planes)
    spots = spots[pictured]
    intensity = np.tile(powers[pictured], (len(planes), 1))
    rows, columns = np.nonzero(spots.plane != np.array(planes)[:, None])
    depths_um = np.array([target.planes[index].z_um for index in planes])
    elsewhere = replace(spots[columns], z_um=depths_um[rows], plane=np.array(planes)[rows])
    intensity[rows, columns] = (
        prediction.powers(elsewhere) if prediction else spot_powers(levels, elsewhere, optics)
    )
    near_x_um, near_y_um = (NEAR_SPOT_WIDTHS * spot_um for spot_um in optics.spot_um)
    return crosstalk_matrix(target, planes, spots, intensity, (near_x_um, near_y_um))


def _image_scores(target: Target, optics: Optics, levels: Levels, seen: Region) -> ImageScores:
    """Two samples to a spot width hold all that there is in an intensity."""
    spot_x_um, spot_y_um = optics.spot_um
    grid = Grid.upright(window_of(target, optics), *fft_steps_um(optics, (spot_x_um / 2, spot_y_um / 2)))
    renderer, drawn = _MeanRenderer(levels, optics), in_powers(target)
    planes = [drawn.planes[index] for index in pictured_planes(target)]
    has_dark = any(plane.dark for plane in planes)
    shown = each(
        lambda plane: Shown(
            grid, draw_plane(plane, optics, grid), dark=draw_dark(plane, grid) if has_dark else None
        ),
        planes,
    )
    images = each(lambda plane: renderer.intensity(plane.z_um, *grid.axes_um()), planes)
    scores = Judge(target, optics, shown).scores(images, spot_x_um * spot_y_um * Pupil.of(optics).spot_area)
    scores.ghost = ideal_ghost(target, optics, renderer.intensity, seen)
    return scores
