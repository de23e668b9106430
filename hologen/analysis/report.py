"""From a run's target, phase and frames to its report."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hologen.analysis.camera import Seen, View, binned, view_of
from hologen.analysis.crosstalk import Matrix, crosstalk_matrix
from hologen.analysis.display import display
from hologen.analysis.drawing import draw_dark, draw_plane
from hologen.analysis.figures import figures_of
from hologen.analysis.ideal import ideal_figures, spot_powers
from hologen.analysis.images import image_scores
from hologen.analysis.record import Report
from hologen.analysis.rendering import Renderer
from hologen.analysis.table import spots_csv
from hologen.analysis.window import Window, pictured_planes, resampled, window_of
from hologen.procedures.captures import Frame
from hologen.procedures.setup import Setup
from hologen.procedures.stack import measurable, sharing_windows
from hologen.procedures.zero_order import zero_order
from hologen.target import Spots, Target


@dataclass(frozen=True)
class Analysis:
    report: Report
    files: dict[str, bytes]


def analyse(target: Target, levels: np.ndarray, setup: Setup, frames: Sequence[Frame]) -> Analysis:
    """`levels` is the phase as solved. `frames` hold one for each plane; any others are passed over."""
    spots, window = target.spots, window_of(target, setup.optics)
    readings, views = _read_frames(target, spots, setup, frames, window)
    targets, simulated, counted, dark = _expected(target, levels, setup, window, views)
    predicted_scores = image_scores(targets, simulated, counted, dark)
    measured_scores = image_scores(targets, [view.image.counts for view in views], counted, dark)
    predicted = spot_powers(levels, spots, setup.optics, setup.beam) * setup.envelope(spots.x_um, spots.y_um)
    simulated_views = [view.showing(image) for view, image in zip(views, simulated, strict=True)]

    ideal = spot_powers(levels, spots, setup.optics)
    scaled = [image * np.float32(predicted_scores.scale) for image in simulated]
    pictured, files = display(target, setup, views, targets, scaled, measured_scores.scale)
    files = {"spots.csv": spots_csv(spots, ideal, predicted, readings, setup.bench.simulated), **files}

    seen = np.isfinite(readings.sums)
    errors_um = (readings.centres_um - np.column_stack((spots.x_um, spots.y_um)))[seen]
    report = Report(
        name=target.name,
        simulated=setup.bench.simulated,
        ideal=ideal_figures(target, setup.optics, levels, powers=ideal),
        predicted=figures_of(
            predicted / spots.power,
            float(predicted.sum()) if len(spots) else None,
            _crosstalk(target, spots, setup, simulated_views),
            predicted_scores,
        ),
        measured=figures_of(
            readings.sums.clip(0) / spots.power,
            None,
            _crosstalk(target, spots, setup, views),
            measured_scores,
        ),
        spots=len(spots),
        spots_measured=int(seen.sum()),
        position_error_um=float(np.sqrt((errors_um**2).sum(axis=1).mean())) if seen.any() else None,
        window=window,
        plane_count=len(target.planes),
        planes=pictured,
    )
    return Analysis(report, files)


def _read_frames(
    target: Target, spots: Spots, setup: Setup, frames: Sequence[Frame], window: Window
) -> tuple[Seen, list[View]]:
    """Every spot as its own plane's frame shows it, and the views of the pictured planes."""
    count, planes, views = len(spots), pictured_planes(target), {}
    readings = Seen(np.full(count, np.nan), np.full((count, 2), np.nan), np.zeros(count, bool))
    clear = measurable(spots, setup) & ~sharing_windows(spots, setup)
    for frame in frames:
        if (index := frame.capture.plane) is None:
            continue
        view, own = view_of(frame, target.planes[index].z_um, window, setup), (spots.plane == index) & clear
        found = view.read(spots[own], setup.bench.window_px, setup.bench.spot_px)
        readings.sums[own], readings.centres_um[own] = found.sums, found.centres_um
        readings.saturated[own] = found.saturated
        if index in planes:
            views[index] = view
    return readings, [views[index] for index in planes]


def _expected(
    target: Target, levels: np.ndarray, setup: Setup, window: Window, views: list[View]
) -> list[list[np.ndarray]]:
    """On the camera's pixels: the targets, the simulated planes, the scored pixels and those kept dark."""
    step_x_um, step_y_um = (
        float(np.clip(setup.bench.pixel_um / 2, spot_um / 4, spot_um / 2)) for spot_um in setup.optics.spot_um
    )
    renderer = Renderer(levels, setup.optics, window, (step_x_um, step_y_um), setup.beam)
    fine = renderer.grid
    x_um, y_um = fine.axes_um()
    envelope = setup.envelope(x_um.astype(np.float32), y_um.astype(np.float32)[:, None]).astype(np.float32)
    stacks: list[list[np.ndarray]] = [[], [], [], []]
    for index, view in zip(pictured_planes(target), views, strict=True):
        plane = target.planes[index]
        # 0 outside the window, 1 inside it and 2 in a keep-dark region.
        zones = resampled(draw_dark(plane, fine).view(np.uint8) + 1, fine, view.grid)
        stacks[0].append(binned(draw_plane(plane, setup.optics, fine), fine, view.grid))
        stacks[1].append(binned(renderer.intensity(plane.z_um) * envelope, fine, view.grid))
        stacks[2].append((zones > 0) & view.clear)
        stacks[3].append(zones > 1)
    return stacks


def _crosstalk(target: Target, spots: Spots, setup: Setup, views: list[View]) -> Matrix:
    """Read in squares of half the usual side: a wide one adds up background that no spot would feel."""
    bench, planes = setup.bench, pictured_planes(target)
    spots = spots[np.isin(spots.plane, planes)]
    intensity = np.array([view.read(spots, bench.window_px // 2 | 1, bench.spot_px).sums for view in views])
    for row, index in zip(intensity, planes, strict=True):
        row[zero_order(bench, target.planes[index].z_um).contains(spots.x_um, spots.y_um)] = np.nan
    near_um = bench.window_px * bench.pixel_um
    return crosstalk_matrix(target, planes, spots, intensity, (near_um, near_um))
