"""What a viewer draws of a run: each pictured plane's layers and dots, on scales that the rows share."""

from collections.abc import Sequence

import numpy as np

from hologen.analysis.camera import View
from hologen.analysis.display.dots import find_dots, light_of
from hologen.analysis.display.layers import Files, pack
from hologen.analysis.display.pooling import dot_share
from hologen.analysis.drawing import draw_plane
from hologen.analysis.record import PicturedPlane
from hologen.analysis.threads import each
from hologen.analysis.window import Grid, pictured_planes, rounded_down, window_of
from hologen.procedures.bench.description import Bench
from hologen.procedures.bench.setup import Setup
from hologen.procedures.bench.zero_order import zero_order
from hologen.target import Spots, Target


def display(
    target: Target,
    setup: Setup,
    views: list[View],
    targets: Sequence[np.ndarray],
    simulated: Sequence[np.ndarray],
    scale: float,
) -> tuple[list[PicturedPlane], Files]:
    """`simulated`, and the views' counts times `scale`, are in the unit of `targets`."""
    spots, bench, window = target.spots, setup.bench, window_of(target, setup.optics)
    planes = pictured_planes(target)
    peak = max(float(image.max()) for image in targets) or 1.0
    # Frames that are nothing like the target must still show, so the scale never far exceeds the camera's.
    counts_at_peak = min(peak / scale if scale > 0 else np.inf, 2 * views[0].image.full_scale)
    stack = [
        [wanted / peak, image / peak, view.image.counts / counts_at_peak]
        for view, wanted, image in zip(views, targets, simulated, strict=True)
    ]
    own = [spots[spots.plane == index] for index in planes]
    units = _light_of_the_strongest(views, stack, own, bench)

    def of_plane(index: int, view: View, rows: list[np.ndarray], here: Spots) -> tuple[PicturedPlane, Files]:
        plane = target.planes[index]
        share = dot_share(plane, window)
        dots = find_dots(view.grid, rows, units, here[here.charge != 0], bench) if share else np.zeros((0, 4))
        layers, files = pack(index, view, rows[0], rows[1], counts_at_peak, dots)
        brightest = peak
        if plane.areas or plane.discs:
            grid = Grid.upright(window, *setup.optics.spot_um)
            brightest = draw_plane(plane.model_copy(update={"spots": ()}), setup.optics, grid).max() or peak
        return PicturedPlane(
            index=index,
            z_um=plane.z_um,
            spots=len(here),
            dot_share=share,
            brightening=rounded_down(max(1, peak / brightest)),
            zero_order=zero_order(bench, plane.z_um),
            layers=layers,
        ), files

    pictured, packed = zip(*each(of_plane, planes, views, stack, own), strict=True)
    return list(pictured), {name: data for files in packed for name, data in files.items()}


def _light_of_the_strongest(
    views: list[View], stack: list[list[np.ndarray]], own: list[Spots], bench: Bench
) -> np.ndarray:
    """For each row, the light that it gives to a spot of the greatest power, judged by all of its spots."""
    powers = np.concatenate([spots.power for spots in own])
    light = np.hstack(
        [
            [light_of(row, view.grid, spots, bench) for row in rows]
            for view, rows, spots in zip(views, stack, own, strict=True)
        ]
    )
    seen = np.isfinite(light[0])
    if not seen.any():
        return np.ones(len(light))
    units = np.median(light[:, seen] / powers[seen], axis=1) * powers.max()
    # A row whose spots are missing must not have its noise raised to their brightness.
    return np.maximum(units, units[0] / 2)
