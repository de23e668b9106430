import json
from dataclasses import replace

import numpy as np
import pytest

from hardware.rigfile import REFERENCE, Laser
from hardware.safety.limits import enforce_capture
from hardware.safety.power import brightest_share
from hardware.simulator.bench import SimulatedBench
from hardware.simulator.calibration import camera_of, uncalibrated
from hologen import metrics
from hologen.errors import InputError
from hologen.procedures import ProcedureError, Setup, calibration_order, prepare, read_calibration
from hologen.procedures.bench.measuring import develop, resample
from hologen.procedures.bench.patterns import Pattern
from hologen.procedures.bench.properties import CameraMapping, Dark, Levels, Settle
from hologen.procedures.bench.stack import window_sums
from hologen.procedures.running import calibrate, run
from hologen.procedures.shipped import shipped_calibrations
from hologen.target import Target
from tests.support.optics.benches import small_rig
from tests.support.optics.grading import grade
from tests.support.optics.rehearsal import TWO_PLANES, bare, calibrated, figures_of

LETTER_S = [".###", "#...", ".##.", "...#", "###.", "...."]


@pytest.mark.parametrize("orientation", range(8))
def test_the_captured_s_reads_as_drawn_however_the_camera_is_mounted(orientation):
    rig = bare(orientation=orientation, camera_turn_deg=2, stage_offset_um=700).after("camera")
    drawn = np.array([[cell == "#" for cell in row] for row in LETTER_S])
    x_um, y_um = (np.arange(4) - 1.5) * 90, (np.arange(6) - 2.5) * 70
    rows, columns = np.nonzero(drawn)
    target = Target.from_rows([(x_um[c], y_um[r], 0) for r, c in zip(rows, columns, strict=True)])

    (frame,) = rig.run("capture", target=target, method="wgs").last.frames

    upright = resample(develop(frame, rig.setup), rig.setup.mapping, x_um, y_um, 0)
    assert np.array_equal(upright > 0.3 * upright.max(), drawn)
    mirrored = figures_of(rig.setup.get(CameraMapping).summary(rig.setup.bench))["Mirrored"]
    assert mirrored == ("yes" if orientation >= 4 else "no")


@pytest.mark.parametrize("seed", [0, 2, 3])
def test_a_bench_with_random_faults_is_calibrated_to_the_stated_accuracy(seed):
    rig = calibrated(seed)
    result = grade(rig.bench, rig.setup)
    assert result.mapping_px < 0.3
    assert result.focus_depths < 0.1
    assert result.strehl_before < 0.4
    assert result.strehl_after > 0.95
    assert np.std(rig.setup.beam - rig.bench.truth.beam) < 0.03


def test_the_drift_of_a_tilted_stage_and_the_true_focal_length_are_reported():
    rig = bare(stage_tilt_mrad=(3, -2), focal_length_error=0.02).after("dark", "camera")
    found = figures_of(rig.run("depths").result.summary)
    assert (found["Drift in x"], found["Drift in y"]) == pytest.approx((-3, 2), abs=0.2)
    assert found["Focal length, from the scale"] == pytest.approx(10.2, abs=0.02)
    assert found["Stage travel for each µm of z"] == pytest.approx(1.02**2, abs=0.005)


def test_a_stage_that_counts_towards_the_lens_is_found_out():
    rig = bare(ideal=True, stage_offset_um=300)
    backwards = replace(rig, take=lambda levels, c: rig.take(levels, c.model_copy(update={"z_um": -c.z_um})))
    mapping = backwards.after("camera", "depths").setup.mapping
    assert mapping.stage_um(np.array([-2000, 2000])) == pytest.approx([1700, -2300], abs=20)


def test_an_slm_that_reaches_two_pi_at_level_214_gets_a_table_that_lowers_the_zero_order():
    before = bare(two_pi_level=214, zero_order=0, aberration_rad={}).after("dark", "camera")
    after = before.after("levels")
    grating = Pattern(x_um=101, y_um=57).levels(before.setup.optics)

    def zero_order(rig):
        return rig.bench.truth.spot_powers(rig.setup.shown(grating), *np.zeros((3, 1)))[0]

    found = figures_of(after.setup.get(Levels).summary(after.setup.bench))
    assert found["2π at grey level"] == pytest.approx(214, abs=2)
    assert zero_order(before) == pytest.approx(np.sinc(256 / 214) ** 2, rel=0.1)
    assert zero_order(after) < zero_order(before) / 50


def test_a_curved_response_is_measured_although_the_laser_drifts():
    rig = bare(two_pi_level=230, gamma=1.25).after("dark", "camera")
    rng = np.random.default_rng(0)

    def drifting(levels, capture):
        exposure_ms = capture.exposure_ms * rng.uniform(0.95, 1.05)
        return rig.take(levels, capture.model_copy(update={"exposure_ms": exposure_ms}))

    turns = replace(rig, take=drifting).after("levels").setup.get(Levels).turns
    assert turns == pytest.approx((np.arange(256) / 230) ** 1.25, abs=0.015)


def test_an_ideal_slm_is_said_to_reach_two_pi_at_level_256():
    levels = Levels.from_response(np.array([0, 255]), np.array([0, 255 / 256]))
    assert figures_of(levels.summary(bare().setup.bench))["2π at grey level"] == 256


def test_an_slm_that_cannot_reach_two_pi_is_named():
    summary = bare(two_pi_level=320).after("dark", "camera").run("levels").result.summary
    assert figures_of(summary)["Phase at level 255"] == pytest.approx(2 * 255 / 320, abs=0.04)
    assert "reaches only" in summary.warnings[0]


def test_later_captures_wait_a_few_time_constants_of_a_slow_slm():
    rig = bare(slm_lag_ms=10).after("dark", "camera", "settle")
    settle_ms = rig.setup.get(Settle).settle_ms
    assert 40 < settle_ms < 80
    assert {capture.settle_ms for capture in rig.run("levels").rounds[0].captures} == {settle_ms}


def test_an_slm_slower_than_the_longest_wait_is_refused():
    with pytest.raises(ProcedureError, match="still change"):
        bare(slm_lag_ms=150).after("camera", "settle")


def test_dark_frames_give_the_black_level_the_noise_and_the_hot_pixels():
    dark = bare(black_level=30, read_noise=10, hot_pixels=4, left_aligned=True).after("dark").setup.get(Dark)
    assert dark.left_aligned
    assert dark.black_counts == pytest.approx(30, abs=0.1)
    assert dark.noise_counts == pytest.approx(10 * 4095 / 10_000, rel=0.03)
    assert len(dark.hot_pixels) == 4


def test_a_hot_pixel_does_not_set_the_exposure():
    rig = bare(hot_pixels=20, electrons_per_ms=100).after("dark")
    frame = rig.run("dark").last.frames[2]
    assert frame.pixels.max() > 1000
    assert develop(frame, rig.setup).counts.max() < 10


@pytest.mark.parametrize(
    ("faults", "cause"),
    [
        ({"electrons_per_ms": 1e-3}, "next to no light"),
        ({"electrons_per_ms": 1e12}, "Attenuate"),
        ({"zero_order": 1}, "not the spots"),
    ],
)
def test_a_bench_that_cannot_be_calibrated_is_refused_with_the_cause(faults, cause):
    with pytest.raises(ProcedureError, match=cause):
        bare(**faults).after("camera")


def test_dark_frames_with_the_beam_on_are_refused():
    rig = bare()
    leaking = replace(rig, take=lambda levels, c: rig.take(levels, c.model_copy(update={"dark": False})))
    with pytest.raises(ProcedureError, match="Light reaches the camera"):
        leaking.run("dark")


def test_a_stage_that_does_not_move_the_camera_is_named():
    rig = bare()
    stuck = replace(rig, take=lambda levels, c: rig.take(levels, c.model_copy(update={"z_um": 0})))
    with pytest.raises(ProcedureError, match="mounted on the stage"):
        stuck.run("camera")


@pytest.mark.parametrize("procedure", calibration_order(), ids=lambda procedure: procedure.name)
def test_a_calibration_keeps_within_what_it_declares_and_survives_as_a_file(procedure):
    rig = calibrated(0)
    finished, bench = (
        rig.run(procedure.name, {"steps": 40} if procedure.name == "twin" else {}),
        rig.setup.bench,
    )
    extent = procedure.extent(prepare(procedure.name, rig.setup)[1])
    captures = [capture for round_ in finished.rounds for capture in round_.captures]

    assert len(finished.rounds) <= extent.rounds
    assert len(captures) <= extent.frames
    assert all(bench.travel_um[0] <= capture.z_um <= bench.travel_um[1] for capture in captures)
    assert all(json.loads(json.dumps(round_.notes)) == round_.notes for round_ in finished.rounds)
    calibration = finished.result.calibration
    assert calibration.kind == procedure.name
    assert read_calibration(calibration.to_bytes()) == calibration


def test_no_calibration_frame_focuses_much_of_the_light():
    rig, shares = bare(), []
    laser = Laser(power_mw=2000, attenuation_od=0, zero_order=0)

    def watched(levels, capture):
        shares.append(brightest_share(rig.bench.rig, laser, levels, capture.z_um))
        return rig.take(levels, capture)

    run("twin", calibrate(rig.setup, watched, skip=["twin"]), watched, {"steps": 24})
    assert max(shares) < 0.25


def test_the_search_follows_a_focus_that_lies_past_its_end():
    rig = bare(ideal=True, stage_offset_um=900)
    (plane,) = rig.run("camera", {"search_um": 400}).result.calibration.planes
    assert plane.stage_um == pytest.approx(900, abs=10)


@pytest.mark.parametrize(
    "tables",
    [
        {"geometry": {"magnification": 2}, "simulator": {"sensor": [352, 320]}},
        {"geometry": {"target_offset_um": [50, 50, 300]}},
        {"stage": {"travel_um": [0, 5000]}, "simulator": {"stage_offset_um": 150}},
        {"simulator": {"bit_depth": 8, "black_level": 2}},
        {
            "optics": {"width": 200, "focal_length_mm": 12},
            "simulator": {"sensor": [240, 170], "orientation": 1},
        },
    ],
    ids=["magnifier", "target offset", "travel on one side", "8 bits", "oblong"],
)
def test_benches_of_other_builds_are_calibrated_as_well(tables):
    bench = SimulatedBench(small_rig(**tables))
    result = grade(bench, calibrate(uncalibrated(bench), camera_of(bench), skip=["twin"]))
    assert result.mapping_px < 0.3
    assert result.focus_depths < 0.1
    assert result.strehl_after > 0.95


def test_an_slm_whose_phase_falls_with_the_grey_level_still_gives_sharp_even_spots():
    rig = bare(phase_falls=True, two_pi_level=220)
    rig = replace(rig, setup=calibrate(rig.setup, rig.take, skip=["twin"]))
    finished = rig.run("capture", target=TWO_PLANES)
    assert len(finished.rounds) == 1
    assert metrics.uniformity(window_sums(TWO_PLANES.spots, rig.setup, finished.last.frames)) > 0.85


def test_a_rig_with_no_shutter_takes_its_dark_frames_within_the_workers_limits():
    bench = SimulatedBench(small_rig(shutter={"driver": "none", "closes_by_itself": False}))

    def blocked(levels, capture):
        enforce_capture(bench.description, capture)
        return camera_of(bench)(levels, capture.model_copy(update={"dark": True}))

    assert run("dark", uncalibrated(bench), blocked).result.calibration.black_counts == pytest.approx(
        16, abs=1
    )


def test_a_fixed_camera_is_calibrated_in_its_own_plane_and_captures_even_spots():
    bench = SimulatedBench(small_rig(stage={"travel_um": [0, 0]}, simulator={"stage_offset_um": 40}))
    setup = calibrate(uncalibrated(bench), camera_of(bench), skip=["twin"])
    target = Target.from_rows([(-190, -120, 0), (-70, 160, 0), (110, -170, 0), (200, 60, 0), (60, 80, 0)])
    frames = run("capture", setup, camera_of(bench), target=target, method="wgs").last.frames
    assert metrics.uniformity(window_sums(target.spots, setup, frames)) > 0.9
    with pytest.raises(InputError, match="camera is fixed"):
        prepare("depths", setup)


@pytest.mark.parametrize("name", ["settle", "levels"])
def test_calibrations_that_need_no_whole_frame_keep_a_crop(name):
    bench = uncalibrated(SimulatedBench.from_file(REFERENCE)).bench
    procedure, job = prepare(name, Setup(bench, shipped_calibrations(bench)))
    (crop,) = {capture.window for capture in procedure.step(job, None).captures}
    assert crop.width * crop.height < bench.camera.width * bench.camera.height / 8
