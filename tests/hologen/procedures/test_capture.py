from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from scipy.spatial import KDTree

from hologen import metrics
from hologen.errors import InputError
from hologen.procedures import ProcedureError, Setup, prepare
from hologen.procedures.measuring import develop, read_spots
from hologen.procedures.stack import measure, sharing_windows
from hologen.target import Picture, Plane, Target
from tests.support.grading import true_powers
from tests.support.rehearsal import TWO_PLANES, as_shipped, bare, figures_of


def sums_of(rig, finished, target):
    return measure(target.spots, rig.setup, finished.last.frames).sums


def test_a_calibrated_rig_captures_even_spots_in_one_round_at_one_exposure():
    rig = as_shipped()
    finished = rig.run("capture", target=TWO_PLANES)
    (only,) = finished.rounds
    assert [capture.plane for capture in only.captures] == [0, 1]
    assert len({capture.exposure_ms for capture in only.captures}) == 1
    assert metrics.uniformity(sums_of(rig, finished, TWO_PLANES)) > 0.85
    assert not finished.result.summary.warnings


def test_more_is_asked_of_a_spot_that_the_pixel_envelope_dims():
    target = Target.from_rows([(60, 0, 0), (0, 250, 0), (-230, -240, 0)])
    rig = bare(ideal=True, pixel_envelope=True)
    (only, *_) = rig.run("capture", target=target, method="wgs").rounds
    order_um = 0.532 * 10_000 / 8
    dimming = np.sinc(230 / order_um) ** 2 * np.sinc(240 / order_um) ** 2 / np.sinc(60 / order_um) ** 2
    assert only.hologram.powers[0] / only.hologram.powers[2] == pytest.approx(dimming, rel=0.03)
    assert metrics.uniformity(true_powers(rig.bench, rig.setup, only.patterns[0], target)) > 0.98


@pytest.mark.parametrize(("left_aligned", "top"), [(False, 4095), (True, 65520)])
@pytest.mark.parametrize("average", [1, 4])
def test_saturation_at_either_end_of_16_bits_is_flagged_and_exposed_again(left_aligned, top, average):
    rig = bare(left_aligned=left_aligned).after("camera")
    brighter = replace(rig, take=bare(left_aligned=left_aligned, electrons_per_ms=4e6).take)

    finished = brighter.run("capture", {"average": average}, target=TWO_PLANES)

    first = finished.rounds[0]
    assert brighter.take(first.patterns[0], first.captures[0]).max() == top
    assert finished.rounds[1].label == "Saturated: exposing again"
    assert 0.2 * top < max(frame.pixels.max() for frame in finished.last.frames) < top


def test_a_chosen_exposure_is_kept_and_its_saturation_reported():
    finished = as_shipped().run("capture", {"exposure_ms": 100}, target=TWO_PLANES)
    assert [frame.exposure_ms for frame in finished.last.frames] == [100, 100]
    assert "saturated" in finished.result.summary.warnings[0]


def test_a_zero_order_far_brighter_than_the_spots_does_not_set_the_exposure():
    rig = as_shipped(zero_order=0.4)
    target = Target.from_rows(np.column_stack((TWO_PLANES.spots.x_um, TWO_PLANES.spots.y_um, np.zeros(12))))
    (frame,) = rig.run("capture", target=target).last.frames
    image = develop(frame, rig.setup)
    readings = read_spots(image, rig.setup.mapping.to_pixels(target.spots.x_um, target.spots.y_um, 0), 7)
    assert image.saturated.any()
    assert not readings.saturated.any()
    assert readings.sums.min() > 0.2 * 4095


def test_averaging_sixteen_frames_quarters_the_noise():
    rig = as_shipped()

    def noise(average):
        first, second = (rig.run("capture", {"average": average}, target=TWO_PLANES) for _ in range(2))
        return np.std(first.last.frames[0].pixels[:20] * 1.0 - second.last.frames[0].pixels[:20])

    assert noise(1) / noise(16) == pytest.approx(4, rel=0.15)


def test_a_rig_with_no_calibration_and_no_light_still_finishes_and_says_both():
    warnings = bare(electrons_per_ms=1e-3).run("capture", target=TWO_PLANES).result.summary.warnings
    assert "almost dark" in warnings[0]
    assert "no camera mapping" in warnings[1]


def test_a_picture_with_no_spots_is_exposed_well():
    picture = Picture.from_pixels(np.ones((12, 12)), x_um=120, y_um=-90)
    finished = as_shipped().run("capture", target=Target(planes=[Plane(z_um=0, pictures=[picture])]))
    assert 20 <= figures_of(finished.result.summary)["Brightest pixel"] < 100


def test_a_rig_that_moves_targets_off_the_zero_order_measures_a_spot_at_the_origin():
    rig = as_shipped()
    geometry = rig.setup.bench.geometry.model_copy(update={"target_offset_um": (60, -40, 500)})
    bench = rig.setup.bench.model_copy(update={"geometry": geometry})
    rig = replace(rig, setup=Setup(bench, rig.setup.calibrations.values()))
    target = Target.from_rows([(0, 0, 0), (130, -70, 0), (-190, 150, 0)])

    finished = rig.run("capture", target=target)

    assert metrics.uniformity(sums_of(rig, finished, target)) > 0.85
    assert finished.last.frames[0].z_um == pytest.approx(500, abs=60)


def test_feedback_evens_spots_that_the_model_got_wrong_by_the_camera_and_in_truth():
    rig = as_shipped(pixel_envelope=False)
    finished = rig.run("feedback", target=TWO_PLANES)
    solved = [round_ for round_ in finished.rounds if round_.hologram]
    before, after = (true_powers(rig.bench, rig.setup, solved[n].patterns[0], TWO_PLANES) for n in (0, -1))

    assert [round_.figures["round"] for round_ in solved[1:]] == [0, 1, 2, 3, 4, 5]
    assert finished.result.figures["spread"] < 0.01 < solved[1].figures["spread"]
    assert metrics.spread(after) < 0.02 < 0.05 < metrics.spread(before)
    assert len(finished.result.summary.curves[0].x) == 7


def test_feedback_keeps_the_powers_that_were_asked_for():
    rig, asked = as_shipped(), np.tile([1, 0.5], 6)
    target = TWO_PLANES.with_powers(asked)
    sums = sums_of(rig, rig.run("feedback", {"rounds": 4}, target=target), target)
    assert sums / sums.mean() == pytest.approx(asked / asked.mean(), rel=0.03)


def test_feedback_does_not_dim_two_spots_that_share_a_window():
    rig = as_shipped()
    target = Target.from_rows([(100, 100, 0), (110, 110, 0), (-150, 60, 0), (70, -180, 0), (-90, -130, 0)])
    finished = rig.run("feedback", {"rounds": 3}, target=target)
    assert (
        metrics.uniformity(true_powers(rig.bench, rig.setup, finished.rounds[-1].patterns[0], target)) > 0.9
    )
    assert finished.result.summary.warnings[0].endswith("to measure alone: 2.")


def test_feedback_on_saturated_frames_is_refused():
    with pytest.raises(ProcedureError, match="saturated"):
        as_shipped().run("feedback", {"exposure_ms": 100, "average": 1}, target=TWO_PLANES)


def test_a_z_scan_gives_the_widths_of_a_square_pupil():
    rig = bare(ideal=True)
    finished = rig.after("camera").run("scan", target=Target.from_rows([(80, -50, 600)]))
    found, (xz, yz) = figures_of(finished.result.summary), finished.result.summary.maps

    # The square of the Fresnel integral over a side D falls to 1/√2 at a defocus of 2.43 λf²/D².
    assert found["Length in z (FWHM)"] == pytest.approx(2 * 2.43 * 0.532 * (10_000 / 1024) ** 2, rel=0.2)
    assert found["Focus, from its plane"] == pytest.approx(0, abs=15)
    assert found["Width in x (FWHM)"].startswith("unresolved")
    assert (xz.x_label, yz.x_label, len(xz.y)) == ("x (µm)", "y (µm)", 31)
    assert [frame.capture.plane for frame in finished.last.frames].count(0) == 1


@pytest.mark.parametrize(
    ("name", "parameters", "rows", "cause"),
    [
        ("capture", {}, [(320, 0, 0)], r"Spot 1 \(x = 320 µm, y = 0 µm\) is outside the camera's view"),
        ("capture", {}, [(0, 0, 4500)], r"Plane 1 \(z = 4.5 mm\) is beyond the stage's travel"),
        ("capture", {}, [(400, 0, 0)], "outside the field"),
        ("capture", {"average": 0}, [(90, 0, 0)], "average"),
        ("feedback", {}, [(90, 0, 0), (10, 0, 0)], "two or more plain spots"),
        ("scan", {"spot": 2}, [(90, 0, 0)], "no spot 2"),
        ("scan", {}, [(90, 0, 3900)], "leaves the stage's travel"),
        ("juggle", {}, [(90, 0, 0)], "no procedure 'juggle'"),
    ],
)
def test_what_a_rig_cannot_do_is_refused_before_it_starts(name, parameters, rows, cause):
    with pytest.raises(InputError, match=cause):
        prepare(name, as_shipped().setup, parameters, target=Target.from_rows(rows))


def test_a_heap_of_spots_in_one_place_is_searched_as_one_and_shares_its_window():
    spots = Target.from_rows([(100, 100, 0)] * 500 + [(-100, 0, 0), (-101, 0, 0), (0, -200, 0)]).spots
    setup = bare().setup
    with patch("scipy.spatial.KDTree", wraps=KDTree) as tree:
        assert sharing_windows(spots, setup).tolist() == [True] * 502 + [False]
    assert len(tree.call_args.args[0]) == 4
