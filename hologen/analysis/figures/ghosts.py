"""The brightest light that nobody asked for.

A ghost of two spots lies a whole spacing beyond them, so the search cannot keep to a report's window.
"""

from collections.abc import Callable, Mapping
from functools import partial

import cv2
import numpy as np

from hologen.analysis.areas import lit_by_spots
from hologen.analysis.camera import view_of
from hologen.analysis.threads import each
from hologen.analysis.window import Grid, Region, pictured_planes
from hologen.optics import Optics
from hologen.procedures.bench.description import Bench
from hologen.procedures.bench.frames import Frame
from hologen.procedures.bench.prediction import Prediction
from hologen.procedures.bench.setup import Setup
from hologen.procedures.bench.zero_order import zero_order
from hologen.propagation.plane import fft_steps_um
from hologen.target import Target

# A spot of another plane is no ghost while it is within this many depths of focus.
_NEAR_DEPTHS = 8
# With this many samples to a spot width, the sum over a square hardly depends on where they fall.
_SAMPLES = 1.5
_SQUARE_SPOT_WIDTHS = 3

Intensity = Callable[[float, np.ndarray, np.ndarray], np.ndarray]


def whole_field(optics: Optics) -> Region:
    """Beyond it, a pixelated SLM only repeats its light."""
    half_um = optics.reach_um(0)[0]
    return Region(-half_um, -half_um, half_um, half_um)


def in_frame(frame: Frame, z_um: float, setup: Setup) -> Region:
    """The part of the field that a frame shows."""
    corners = frame.corner + np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * frame.pixels.shape[::-1]
    field = whole_field(setup.optics)
    seen_um = setup.mapping.to_target(corners, z_um).clip(field.left_um, field.right_um)
    return Region(*seen_um.min(axis=0).tolist(), *seen_um.max(axis=0).tolist())


def ideal_ghost(target: Target, optics: Optics, intensity: Intensity, region: Region) -> float | None:
    grid = Grid.upright(region, *fft_steps_um(optics, _longest_steps_um(optics)))
    return _ghost(target, optics, lambda _, z_um: (grid, intensity(z_um, *grid.axes_um())))


def predicted_ghost(target: Target, model: Prediction, region: Region) -> float | None:
    bench = model.setup.bench
    grid = Grid.upright(region, *model.steps_um(_longest_steps_um(bench.optics)))

    def image_of(_: int, z_um: float) -> tuple[Grid, np.ndarray]:
        return grid, _without_zero_order(model.intensity(z_um, *grid.axes_um()), grid, target, bench, z_um)

    return _ghost(target, bench.optics, image_of)


def measured_ghost(target: Target, setup: Setup, by_plane: Mapping[int | None, Frame]) -> float | None:
    def image_of(index: int, z_um: float) -> tuple[Grid, np.ndarray]:
        view = view_of(by_plane[index], z_um, whole_field(setup.optics), setup)
        return view.grid, _without_zero_order(view.image.counts, view.grid, target, setup.bench, z_um)

    return _ghost(target, setup.optics, image_of)


def _longest_steps_um(optics: Optics) -> tuple[float, float]:
    return optics.spot_um[0] / _SAMPLES, optics.spot_um[1] / _SAMPLES


def _without_zero_order(
    image: np.ndarray, grid: Grid, target: Target, bench: Bench, z_um: float
) -> np.ndarray:
    disc = zero_order(bench, z_um, among=len(target.spots) + len(target.discs))
    x_um, y_um, radius_um = disc.x_um, disc.y_um, disc.radius_um
    near, box = grid.cropped(Region(x_um - radius_um, y_um - radius_um, x_um + radius_um, y_um + radius_um))
    image[box][disc.contains(*near.places_um())] = 0
    return image


def _ghost(
    target: Target, optics: Optics, image_of: Callable[[int, float], tuple[Grid, np.ndarray]]
) -> float | None:
    """Light is summed in squares, since that of one pixel changes twofold with a spot's place on it."""
    if target.has_areas:  # They send their spare light all round them on purpose.
        return None

    def brightest(index: int) -> list[float]:
        z_um = target.planes[index].z_um
        grid, image = image_of(index, z_um)
        lit = partial(lit_by_spots, target, optics, grid, z_um)
        sides = np.rint(_SQUARE_SPOT_WIDTHS * max(optics.spot_um) / grid.step_um).clip(3).astype(int).tolist()
        masks = lit(), ~lit(_NEAR_DEPTHS * optics.depth_of_focus_um)
        return [cv2.boxFilter(image * mask, -1, sides, normalize=False).max() for mask in masks]

    asked, stray = np.max(each(brightest, pictured_planes(target)), axis=0)
    # Where nothing is left to look at, a ghost of 0 would be a lie.
    return float(stray / asked) if asked > 0 and stray > 0 else None
