"""From a run's target, phase and frames to its report."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hologen.analysis.areas import Judge, Shown
from hologen.analysis.camera import View, light_at, view_of
from hologen.analysis.crosstalk import crosstalk_matrix
from hologen.analysis.discs import DiscLight, discs_csv, measure_discs
from hologen.analysis.display.viewer import display
from hologen.analysis.drawing import in_powers
from hologen.analysis.expected import expect
from hologen.analysis.figures import Light, figures_of
from hologen.analysis.figures.ghosts import in_frame, measured_ghost, predicted_ghost
from hologen.analysis.ideal import Levels, computed_figures, ideal_discs, ideal_figures, spot_powers
from hologen.analysis.record import Matrix, Report
from hologen.analysis.table import spots_csv
from hologen.analysis.window import pictured_planes, window_of
from hologen.procedures.bench.description import Bench
from hologen.procedures.bench.frames import Frame
from hologen.procedures.bench.photometry import Measured, measure_spots, noise_variance
from hologen.procedures.bench.prediction import Prediction
from hologen.procedures.bench.setup import Setup
from hologen.procedures.bench.stack import plane_means
from hologen.procedures.bench.zero_order import zero_order
from hologen.target import Spots, Target


@dataclass(frozen=True)
class Analysis:
    report: Report
    files: dict[str, bytes]


def analyse(target: Target, levels: Levels, setup: Setup, frames: Sequence[Frame]) -> Analysis:
    """`levels` is the phase as solved, or several that were shown in turn.

    `frames` hold one for each plane and phase. Those of no plane are passed over.
    """
    spots, bench, window = target.spots, setup.bench, window_of(target, setup.optics)
    ideal = spot_powers(levels, spots, setup.optics)
    model = Prediction(target, levels, setup)
    predicted = model.powers(spots)
    seen_discs, saturated_discs = measure_discs(target, setup, frames)
    in_discs = {
        "ideal": ideal_discs(target, setup.optics, levels),
        "predicted": DiscLight(*model.disc_light(target.discs)),
        "measured": seen_discs,
    }

    frames, drawn = plane_means(frames), in_powers(target)
    planes = {index: drawn.planes[index] for index in pictured_planes(target)}
    by_plane = {frame.capture.plane: frame for frame in frames}
    views = [view_of(by_plane[index], plane.z_um, window, setup) for index, plane in planes.items()]
    captured = [view.image.counts for view in views]
    expected = expect(list(planes.values()), views, model, window)
    measured = measure_spots(spots, model, frames, predicted)
    grids = [view.grid for view in views]
    judge = Judge(
        target, setup.optics, list(map(Shown, grids, expected.targets, expected.counted, expected.dark))
    )
    variances = None
    if setup.twin and target.has_areas:  # Only a twin knows the camera's gain.
        averages = [by_plane[index].capture.average for index in planes]
        variances = [
            noise_variance(each, np.ones(1), setup) / n for each, n in zip(captured, averages, strict=True)
        ]
    predicted_scores = judge.scores(expected.simulated, math.prod(setup.optics.spot_um) * setup.spot_area)
    measured_scores = judge.scores(captured, variances=variances)
    first = min(planes)
    seen = in_frame(by_plane[first], planes[first].z_um, setup)
    predicted_scores.ghost = predicted_ghost(target, model, seen)
    measured_scores.ghost = measured_ghost(target, setup, by_plane)
    predicted_matrix = _crosstalk(target, spots, bench, views, expected.simulated)
    measured_matrix = _crosstalk(target, spots, bench, views, captured)
    scaled = [image * np.float32(predicted_scores.scale) for image in expected.simulated]
    pictured, files = display(drawn, setup, views, expected.targets, scaled, measured_scores.scale)

    light = _measured_light(target, measured, seen_discs, bool(saturated_discs.any()))
    located = np.isfinite(measured.errors_um[:, 0])
    squared_errors_um2 = (measured.errors_um[located] ** 2).sum(axis=1)
    report = Report(
        version=4,
        name=target.name,
        simulated=bench.simulated,
        ideal=ideal_figures(
            target, setup.optics, levels, powers=ideal, in_discs=in_discs["ideal"], seen=seen
        ),
        predicted=computed_figures(
            target, predicted, in_discs["predicted"], predicted_matrix, predicted_scores
        ),
        measured=figures_of(replace(light, crosstalk=measured_matrix, scores=measured_scores)),
        twin=bool(setup.twin),
        spot_noise=light.noise or None,
        spots=len(spots),
        spots_measured=int(measured.reliable.sum()),
        discs=len(saturated_discs),
        discs_measured=int(seen_discs.known.sum()),
        position_error_um=float(np.sqrt(squared_errors_um2.mean())) if located.any() else None,
        window=window,
        plane_count=len(target.planes),
        planes=pictured,
    )
    tables = {"spots.csv": spots_csv(spots, ideal, predicted, measured, bench.simulated)}
    if target.has_discs:
        tables["discs.csv"] = discs_csv(target, in_discs, saturated_discs, bench.simulated)
    return Analysis(report, tables | files)


def _measured_light(
    target: Target, measured: Measured, in_discs: DiscLight, has_saturated_disc: bool
) -> Light:
    """Without the brightest spots or discs, or with one of many, the rest would pass as even."""
    asked, seen = target.spots.power, measured.reliable.sum() + in_discs.known.sum()
    if measured.saturated.any() or has_saturated_disc or seen < min(2, len(asked) + len(in_discs.known)):
        return Light(np.zeros(0))
    relative, of_discs = (measured.estimates.clip(0) / asked)[measured.reliable], in_discs.relative(target)
    if len(relative) and len(of_discs):  # A spot and a disc are read in different ways.
        of_discs *= relative.mean() / of_discs.mean()
    noise = 0 if len(of_discs) else measured.noise_of(asked, measured.reliable)
    return Light(np.append(relative, of_discs), noise=noise, signals=in_discs.relative_signals(target))


def _crosstalk(
    target: Target, spots: Spots, bench: Bench, views: list[View], images: Sequence[np.ndarray]
) -> Matrix:
    """Read in squares of half the usual side: a wide one adds up background that no spot would feel."""
    planes = pictured_planes(target)
    spots = spots[np.isin(spots.plane, planes)]
    sides_px = (bench.window_px // 2 | 1) + bench.ring_px(spots.charge)
    intensity = np.empty((len(planes), len(spots)))
    for row, index, view, image in zip(intensity, planes, views, images, strict=True):
        row[:] = light_at(image, view.grid, spots, sides_px)
        row[zero_order(bench, target.planes[index].z_um).contains(spots.x_um, spots.y_um)] = np.nan
    near_um = bench.window_px * bench.pixel_um
    return crosstalk_matrix(target, planes, spots, intensity, (near_um, near_um))
