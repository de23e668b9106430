"""Predicting, measuring and feedback on a tiny bench with every fault of a real SLM, and its fitted twin."""

import csv
import io
from dataclasses import replace

import numpy as np
import pytest

from hardware.simulator.bench import SimulatedBench
from hardware.simulator.calibration import camera_of, uncalibrated
from hologen import InputError, metrics
from hologen.analysis.report import analyse
from hologen.procedures import Setup
from hologen.procedures.bench import regions
from hologen.procedures.bench.prediction import Prediction
from hologen.procedures.running import calibrate
from hologen.shapes import FlatTop
from hologen.target import Disc, Picture, Plane, Target
from tests.support.optics.grading import captured_light, psnr_db, ripple, true_light, true_plane, true_powers
from tests.support.optics.rehearsal import Rehearsal, lattice

SIZE = (240, 160)
CLOUD = Target.from_rows(
    np.array([(x, y, z) for z in (-1800, 0, 1800) for x in (-105, -50, 50, 105) for y in (-90, 5, 90)])
    + np.random.default_rng(0).uniform(-1, 1, (36, 3)) * (12, 20, 0)
)


@pytest.fixture(scope="module")
def fitted():
    bench = SimulatedBench.realistic(3, SIZE)
    return calibrate(uncalibrated(bench), camera_of(bench))


@pytest.fixture
def rig(fitted):
    bench = SimulatedBench.realistic(3, SIZE)
    return Rehearsal(bench, fitted, camera_of(bench))


def truth_of(rig, finished, target=CLOUD, round_=-1):
    return true_powers(rig.bench, rig.setup, finished.rounds[round_].patterns[0], target)


def analysed(rig, finished, target=CLOUD):
    return analyse(target, finished.last.levels, rig.setup, finished.last.frames)


def column_of(analysis, name):
    rows = csv.DictReader(io.StringIO(analysis.files["spots.csv"].decode()))
    return np.array([float(row[name] or "nan") for row in rows])


def offset_by(rig, offset_um):
    bench = rig.setup.bench
    bench = bench.model_copy(
        update={"geometry": bench.geometry.model_copy(update={"target_offset_um": offset_um})}
    )
    return replace(rig, setup=Setup(bench, rig.setup.calibrations.values()))


@pytest.mark.parametrize("offset_um", [(0, 0, 0), (-9, 6, 250)])
def test_the_report_predicts_the_true_powers_and_the_frames_by_the_twin_and_says_so(rig, offset_um):
    rig = offset_by(rig, offset_um)
    finished = rig.run("capture", {"average": 16}, target=CLOUD, method="gs")
    analysis, truth = analysed(rig, finished), truth_of(rig, finished)
    report = analysis.report
    assert report.twin
    assert metrics.spread(truth) > 0.05
    assert report.spots_measured >= 34
    for column in ("predicted_power", "measured_power"):
        powers = column_of(analysis, column)
        assert metrics.spread((powers / truth)[np.isfinite(powers)]) < 0.005
    assert report.predicted.psnr_db == pytest.approx(report.measured.psnr_db, abs=0.3)
    assert report.predicted.crosstalk == pytest.approx(report.measured.crosstalk, rel=0.05)


def test_leaving_out_the_light_that_cannot_reach_the_camera_changes_no_spot(rig):
    levels = rig.run("capture", target=CLOUD).last.levels
    whole = rig.setup.twin.spot_powers(rig.setup.shown(levels), CLOUD.spots).numpy()
    model, spots = Prediction(CLOUD, levels, rig.setup), CLOUD.spots
    assert model.powers(spots) == pytest.approx(whole, rel=0.002)
    assert model.intensity(spots.z_um[0], spots.x_um[:1], spots.y_um[:1]) == pytest.approx(
        whole[0], rel=0.002
    )


def drifted(rig):
    """Since the twin's fit, the liquid crystal has warmed up and the camera has moved a little."""
    faults = rig.bench.faults
    bench = SimulatedBench.realistic(
        3,
        SIZE,
        two_pi_level=faults.two_pi_level * 1.03,
        crosstalk_x_px=[1.1 * px for px in faults.crosstalk_x_px],
        camera_shift_um=[um + 0.8 for um in faults.camera_shift_um],
    )
    return Rehearsal(bench, rig.setup, camera_of(bench))


def test_feedback_evens_what_the_twin_gets_wrong_and_reports_about_the_true_spread(rig):
    changed = drifted(rig)
    finished = changed.run("feedback", {"rounds": 4}, target=CLOUD)
    # The camera has moved, and not the spots.
    places = replace(
        changed,
        bench=SimulatedBench.realistic(
            3, SIZE, **changed.bench.faults.model_dump(include={"two_pi_level", "crosstalk_x_px"})
        ),
    )
    before, after = (metrics.spread(truth_of(places, finished, round_=number)) for number in (0, -1))
    report, summary = analysed(rig, finished).report, finished.result.summary
    assert after < 0.007 < 0.008 < before
    assert summary.number("spread_before_percent") == pytest.approx(100 * before, rel=1 / 3)
    # The report samples its prediction on another grid, which moves a spread by a hundredth of a percent.
    assert summary.number("spread_after_percent") == pytest.approx(100 * report.measured.spread, abs=0.03)
    # Feedback evens out the camera's own errors too. With an outdated twin they are up to 0.4%, by the seed.
    assert report.measured.spread == pytest.approx(after, abs=0.0045)
    assert finished.rounds[-1].hologram.method == "network+twin"


def test_the_noise_of_single_frames_is_known_and_is_not_reported_as_unevenness(rig):
    analyses = [analysed(rig, rig.run("capture", target=CLOUD)) for _ in range(4)]
    powers = np.array([column_of(each, "measured_power") for each in analyses])
    noise = np.sqrt(powers.var(axis=0, ddof=1).mean())
    assert analyses[0].report.spot_noise == pytest.approx(noise, rel=0.2)
    assert np.mean([each.report.measured.spread for each in analyses]) < 0.7 * noise < 0.8 * powers.std()


@pytest.mark.parametrize(
    "target",
    [
        lattice(4, 60, [-400, 0, 400]),
        lattice(8, 30, [600]),
        lattice(3, 70, [-900, 0, 900], (25, 25)).with_powers(np.geomspace(1, 100, 27)),
    ],
    ids=["stack", "lattice", "graded"],
)
def test_feedback_through_a_twin_never_lowers_the_true_uniformity(rig, target):
    finished = rig.run("feedback", {"rounds": 3}, target=target)
    before, after = (metrics.uniformity(truth_of(rig, finished, target, number)) for number in (0, -1))
    assert after > before - 0.005


def test_own_feedback_through_a_twin_sets_the_spots_and_leaves_a_picture_as_it_was(rig):
    spots = Target.from_rows([(-100, -90, 0), (-40, -100, 0), (50, -85, 0), (100, -100, 0)])
    picture = Picture.from_pixels(np.full((8, 8), 255, np.uint8), x_um=60, y_um=70, pixel_um=6, power=12)
    target = spots.model_copy(
        update={"planes": (spots.planes[0].model_copy(update={"pictures": (picture,)}),)}
    )
    target, hidden = Target.model_validate(target.model_dump()), np.array([1.1, 0.9, 1.05, 1])
    first = rig.run("capture", target=target)
    given = {"measured": (truth_of(rig, first, target) * hidden).tolist()}
    second = rig.run("own-feedback", given, target=target, stored_frame=first.rounds[-1].patterns[0])
    assert metrics.spread(truth_of(rig, second, target) * hidden) < 0.01
    column, row = rig.setup.mapping.to_pixels(60, 70, 0).round().astype(int)
    before, after = (
        rig.bench.truth.frame(each.rounds[-1].patterns[0], rig.setup.mapping.stage_um(0), 0.3)[0][
            row - 5 : row + 6, column - 5 : column + 6
        ]
        for each in (first, second)
    )
    assert after == pytest.approx(before, rel=0.05)


FLAT = FlatTop(x_um=70, y_um=-60, width_um=110, height_um=100)
FLAT_TOP = Target(planes=[Plane(z_um=300, shapes=[FLAT])])


def ripple_of(rig, finished, round_=-1):
    return ripple(*true_light(rig.bench, rig.setup, finished.rounds[round_].patterns, FLAT, 300))


@pytest.mark.parametrize("offset_um", [(0, 0, 0), (-9, 6, 250)])
def test_a_flat_top_is_smooth_between_the_cameras_pixels_only_through_the_twin(rig, offset_um):
    rig = offset_by(rig, offset_um)
    finished = rig.run("capture", target=FLAT_TOP)
    plain = offset_by(replace(rig, setup=rig.setup.basic), offset_um)
    assert ripple_of(rig, finished) < 0.02 < 0.04 < ripple_of(plain, plain.run("capture", target=FLAT_TOP))
    assert finished.rounds[-1].hologram.method.endswith("+twin")


def test_feedback_smooths_a_flat_top_that_the_twin_gets_wrong_and_reports_its_true_ripple(rig):
    """Since the twin's fit, dust has settled and the beam has gained fringes."""
    bench = SimulatedBench.realistic(3, SIZE, fringes=rig.bench.faults.fringes + 0.05, dust_specks=12)
    changed = Rehearsal(bench, rig.setup, camera_of(bench))
    finished = changed.run("feedback", {"rounds": 3}, target=FLAT_TOP)
    assert ripple_of(changed, finished) < 0.5 * ripple_of(changed, finished, 0)
    frame = finished.last.frames[0]
    for key, round_ in (("error_before_percent", 0), ("error_after_percent", -1)):
        clean, _ = bench.truth.frame(finished.rounds[round_].patterns[0], frame.z_um, frame.exposure_ms)
        true = ripple(*captured_light(bench, rig.setup, clean, FLAT, 300))
        assert finished.result.summary.number(key) == pytest.approx(100 * true, rel=0.2)


def test_feedback_that_spoils_a_flat_top_ends_on_its_first_hologram(rig, monkeypatch):
    def tilted(*given):
        return [
            replace(each, counts=each.counts * np.linspace(0.5, 1.5, each.counts.shape[1], dtype="f4"))
            for each in regions.observed(*given)
        ]

    monkeypatch.setattr("hologen.procedures.bench.through_twin.observed", tilted)
    finished = rig.run("feedback", {"rounds": 1}, target=FLAT_TOP)
    assert finished.result.summary.number("round_kept") == 0
    assert np.array_equal(finished.rounds[-1].patterns[0], finished.rounds[0].patterns[0])
    assert ripple_of(rig, finished, -2) > 2 * ripple_of(rig, finished)


def test_holograms_in_turn_hold_two_pictures_behind_one_another_better_than_one_does(rig):
    rows, columns = np.indices((18, 18))
    pictures = [Picture.from_pixels(2 + np.sin(each / 2), x_um=70, y_um=-60) for each in (rows, columns)]
    depths_um = (-600, 600)
    target = Target(
        planes=[Plane(z_um=z, pictures=[each]) for z, each in zip(depths_um, pictures, strict=True)]
    )

    def worst_db(finished):
        shown = finished.rounds[-1].patterns
        lights = (
            true_light(rig.bench, rig.setup, shown, *each) for each in zip(pictures, depths_um, strict=True)
        )
        return min(psnr_db(*light) for light in lights)

    several = rig.run("feedback", {"frames": 2, "rounds": 1}, target=target)
    assert worst_db(several) > max(30, worst_db(rig.run("capture", target=target)) + 3)
    assert several.result.summary.number("psnr_after_db") > 30


PLACES_UM = [(-100, -80, -900), (-50, 90, -300), (60, -90, 0), (110, 50, 500), (-110, 20, 900)]
CELLS = Target(
    planes=[Plane(z_um=z, discs=[Disc(x_um=x, y_um=y, diameter_um=16)]) for x, y, z in PLACES_UM],
    two_photon=True,
)


def spread_of_signals(rig, finished, round_):
    signals = []
    for x_um, y_um, z_um in PLACES_UM:
        box = FlatTop(x_um=x_um, y_um=y_um, width_um=16, height_um=16)
        light, places = true_plane(rig.bench, rig.setup, finished.rounds[round_].patterns, box, z_um)
        signals.append(np.sum(light**2 * (8.5 - np.linalg.norm(places - (x_um, y_um), axis=-1)).clip(0, 1)))
    return metrics.spread(np.array(signals))


def test_discs_get_even_two_photon_signals_through_the_twin_or_else_by_feedback(rig):
    assert spread_of_signals(rig, rig.run("capture", target=CELLS), -1) < 0.02
    plain = replace(rig, setup=rig.setup.basic)
    finished = plain.run("feedback", {"rounds": 3}, target=CELLS)
    before, after = (spread_of_signals(plain, finished, round_) for round_ in (0, -1))
    assert after < 0.6 * before


def test_dark_planes_stay_dark_on_the_rig_through_feedback(rig):
    rows = np.array([(x + z / 60, y + z / 50, z) for z in (-900, 900) for x in (-85, 80) for y in (-70, 60)])
    target, elsewhere = Target.from_rows(rows), Target.from_rows(rows * (1, 1, -1))

    def crosstalk(finished, round_):
        return (
            truth_of(rig, finished, elsewhere, round_).mean() / truth_of(rig, finished, target, round_).mean()
        )

    plain, dark = (
        rig.run("capture", target=target, method="gs"),
        rig.run("feedback", {"rounds": 1}, target=target),
    )
    assert max(crosstalk(dark, 0), crosstalk(dark, 1)) < crosstalk(plain, 0) / 30


def test_the_papers_network_is_not_refined_and_its_run_says_so(rig):
    target = Target.from_rows([(-60, 40, 0), (70, -50, 0)])
    finished = rig.run("capture", target=target, method="paper")
    assert finished.rounds[0].hologram.method == "paper"
    assert "not improved with the twin" in finished.result.summary.findings[0]
    with pytest.raises(InputError, match="cannot use feedback"):
        rig.run("feedback", target=target, method="paper")


def test_many_planes_that_share_their_light_do_not_make_the_passes_swing(rig):
    planes = [Plane(z_um=300 + step, shapes=[FLAT]) for step in range(8)]
    assert ripple_of(rig, rig.run("capture", target=Target(planes=planes))) < 0.03
