"""From a run's target, phase and frames to its report."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hologen.analysis.camera import Seen, View, binned, view_of
from hologen.analysis.crosstalk import Matrix, crosstalk_matrix
from hologen.analysis.dots import find_dots, light_round
from hologen.analysis.drawing import draw_dark, draw_plane
from hologen.analysis.figures import figures_of
from hologen.analysis.ideal import ideal_figures, spot_powers
from hologen.analysis.images import image_scores
from hologen.analysis.layers import pack
from hologen.analysis.pictures import dot_share
from hologen.analysis.record import PicturedPlane, Report
from hologen.analysis.rendering import Renderer
from hologen.analysis.table import spots_csv
from hologen.analysis.window import Window, pictured_planes, resampled, window_of
from hologen.procedures.captures import Frame
from hologen.procedures.setup import Setup
from hologen.procedures.stack import measurable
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
    pictured, files = _pictures(target, setup, views, targets, scaled, measured_scores.scale)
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
    clear = measurable(spots, setup)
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


def _pictures(
    target: Target,
    setup: Setup,
    views: list[View],
    targets: list[np.ndarray],
    simulated: list[np.ndarray],
    scale: float,
) -> tuple[list[PicturedPlane], dict[str, bytes]]:
    """What a viewer draws. `simulated`, and the counts times `scale`, are in the unit of `targets`."""
    spots, bench, window = target.spots, setup.bench, window_of(target, setup.optics)
    peak = max(float(image.max()) for image in targets) or 1.0
    most_light = max(float(light_round(image, bench).max()) for image in targets) / peak or 1.0
    # Frames that are nothing like the target must still show, so the scale never far exceeds the camera's.
    counts_at_peak = min(peak / scale if scale > 0 else np.inf, 2 * views[0].image.full_scale)
    pictured, files = [], {}
    for index, view, wanted, image in zip(pictured_planes(target), views, targets, simulated, strict=True):
        plane, rows = target.planes[index], [wanted / peak, image / peak, view.image.counts / counts_at_peak]
        share, vortices = dot_share(plane, window), spots[(spots.plane == index) & (spots.charge != 0)]
        dots = find_dots(view, rows, vortices, bench) / (1, 1, 1, most_light) if share else np.zeros((0, 4))
        layers, packed = pack(index, view, rows[0], rows[1], counts_at_peak, dots)
        files |= packed
        pictured.append(
            PicturedPlane(
                index=index,
                z_um=plane.z_um,
                spots=len(plane.spots),
                dot_share=share,
                zero_order=zero_order(bench, plane.z_um),
                layers=layers,
            )
        )
    return pictured, files


def _crosstalk(target: Target, spots: Spots, setup: Setup, views: list[View]) -> Matrix:
    """Read in squares of half the usual side: a wide one adds up background that no spot would feel."""
    bench, planes = setup.bench, pictured_planes(target)
    spots = spots[np.isin(spots.plane, planes)]
    intensity = np.array([view.read(spots, bench.window_px // 2 | 1, bench.spot_px).sums for view in views])
    for row, index in zip(intensity, planes, strict=True):
        row[zero_order(bench, target.planes[index].z_um).contains(spots.x_um, spots.y_um)] = np.nan
    near_um = bench.window_px * bench.pixel_um
    return crosstalk_matrix(target, planes, spots, intensity, (near_um, near_um))
