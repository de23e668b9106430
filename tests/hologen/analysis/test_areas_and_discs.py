import csv
import io
from dataclasses import replace

import numpy as np
import pytest

import hologen
from hologen import Disc, FlatTop, Optics, Plane, Target
from hologen.analysis.areas import Judge, Shown
from hologen.analysis.drawing import draw_plane
from hologen.analysis.ideal import ideal_figures
from hologen.analysis.report import analyse
from hologen.analysis.warnings import warnings_of
from hologen.analysis.window import Grid, pictured_planes, window_of
from tests.hologen.analysis.test_report import on_the_shipped_bench

OPTICS = Optics(width=240, height=135, focal_length_mm=11)
FLAT = Target(planes=[Plane(z_um=0, shapes=[FlatTop(x_um=110, y_um=90, width_um=120, height_um=100)])])
PLACES = [(-120, -90, -2000), (110, -60, -2000), (-70, 130, 0), (140, 100, 0), (60, -140, 2000)]
CELLS = Target(
    planes=[
        Plane(z_um=z, discs=[Disc(x_um=x, y_um=y, diameter_um=24 + 2 * k, power=1 + k % 2)])
        for k, (x, y, z) in enumerate(PLACES)
    ]
)


def grating(x_um):
    return np.exp(2j * np.pi * OPTICS.axes_um()[0] * x_um / OPTICS.lambda_f_um2) * np.ones((OPTICS.height, 1))


def levels_of(field):
    return (np.round(np.angle(field) * 128 / np.pi) % 256).astype(np.uint8)


def test_a_flat_top_is_judged_inside_whatever_light_lies_round_it():
    grid = Grid.upright(window_of(FLAT, OPTICS), 1.5, 1.5)
    drawn, (x_um, _) = draw_plane(FLAT.planes[0], OPTICS, grid), grid.places_um()
    image = np.where(drawn > 0, 1 + 0.02 * np.sin(x_um), 5).astype(np.float32)
    scores = Judge(FLAT, OPTICS, [Shown(grid, drawn)]).scores([image], whole_um2=120 * 100 / 0.3)
    (area,) = scores.areas
    assert (area.ripple, area.efficiency) == pytest.approx((0.02 / 2**0.5, 0.3), rel=0.03)
    assert (scores.psnr_db, area.psnr_db) == pytest.approx([-20 * np.log10(0.02 / 2**0.5)] * 2, abs=0.3)
    assert scores.ssim > 0.8 > scores.black_ssim


def test_the_brightest_ghost_of_a_binary_grating_is_its_third_order():
    x_um = OPTICS.field_um / 24
    target = Target.from_rows([(-x_um, 0, 0, 1), (x_um, 0, 0, 1)])
    ghost = ideal_figures(target, OPTICS, levels_of(grating(x_um).real)).ghost
    assert ghost == pytest.approx((np.sin(np.pi / 24) / np.sin(3 * np.pi / 24)) ** 2, rel=0.05)


def test_holograms_that_are_shown_in_turn_are_summed():
    target = Target.from_rows([(-100, 0, 0), (200, 0, 0)])
    figures = ideal_figures(target, OPTICS, [levels_of(grating(x_um)) for x_um in (-100, 200)])
    assert (figures.efficiency, figures.uniformity) == pytest.approx((1, 1), abs=0.01)
    assert figures.psnr_db > figures.black_psnr_db + 20


def test_planes_with_areas_are_pictured_before_the_others():
    planes = [Plane(z_um=z, spots=[hologen.Spot(x_um=0, y_um=0)]) for z in range(100)]
    assert 3 in pictured_planes(Target(planes=[*planes[:3], *FLAT.planes, *planes[3:]]))


@pytest.fixture(scope="module")
def cells():
    return on_the_shipped_bench(CELLS)


def test_each_disc_has_its_light_and_signal_as_the_simulator_really_made_them(cells):
    bench, setup, levels, frames = cells
    analysis, discs, truth = analyse(CELLS, levels, setup, frames), CELLS.discs, []
    steps = np.mgrid[-0.475:0.5:0.05, -0.475:0.5:0.05].reshape(2, -1)
    across, down = steps[:, np.hypot(*steps) <= 0.5]
    for x_um, y_um, z_um, size in zip(discs.x_um, discs.y_um, discs.z_um, discs.diameter_um, strict=True):
        light = bench.truth.spot_powers(
            setup.shown(levels), x_um + size * across, y_um + size * down, z_um + 0 * down
        )
        truth.append(np.array([light.sum(), (light**2).sum()]) * size**2)
    powers, signals = (np.array(truth) / np.mean(truth, axis=0)).T
    rows = list(csv.DictReader(io.StringIO(analysis.files["discs.csv"].decode())))
    for source in ("predicted", "measured"):
        assert [float(row[f"{source}_power"]) for row in rows] == pytest.approx(powers * 1.4, rel=0.06)
        assert [float(row[f"{source}_signal"]) for row in rows] == pytest.approx(signals, rel=0.15)
    report = analysis.report
    assert (report.discs, report.discs_measured) == (5, 5)
    assert report.measured.uniformity > 0.9
    assert 0.5 < report.predicted.efficiency < 1
    assert warnings_of(None, report.model_dump()) == []


def test_a_saturated_disc_is_not_measured_and_leaves_the_run_without_a_uniformity(cells):
    _, setup, levels, frames = cells
    blinded = [replace(frames[0], pixels=np.full_like(frames[0].pixels, 65520)), *frames[1:]]
    report = analyse(CELLS, levels, setup, blinded).report
    assert (report.discs_measured, report.measured.uniformity) == (4, None)
    assert "4 of 5 discs" in "".join(warnings_of(None, report.model_dump()))
