from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from scipy.spatial import KDTree

from hologen import metrics
from hologen.errors import InputError
from hologen.procedures import Setup, prepare
from hologen.procedures.bench.measuring import develop, read_spots
from hologen.procedures.bench.stack import plane_means, sharing_windows, window_sums
from hologen.shapes import FlatTop, LaguerreGauss
from hologen.target import DarkRegion, Disc, Picture, Plane, Target
from tests.support.optics.grading import true_powers
from tests.support.optics.rehearsal import TWO_PLANES, as_shipped, bare, figures_of


def sums_of(rig, finished, target):
    return window_sums(target.spots, rig.setup, finished.last.frames)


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


@pytest.mark.parametrize(
    ("name", "parameters", "rows", "cause"),
    [
        ("capture", {}, [(320, 0, 0)], r"Spot 1 \(x = 320 µm, y = 0 µm\) is outside the camera's view"),
        ("capture", {}, [(0, 0, 4500)], r"Plane 1 \(z = 4.5 mm\) is beyond the stage's travel"),
        ("capture", {}, [(400, 0, 0)], "outside the field"),
        ("capture", {"average": 0}, [(90, 0, 0)], "average"),
        ("feedback", {}, [(90, 0, 0), (10, 0, 0)], "two or more plain spots"),
        ("scan", {"spot": 2}, [(90, 0, 0)], "no spot 2"),
        ("scan", {}, [(90, 0, 3900)], "goes beyond the stage's travel"),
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


def with_areas(**areas):
    return Target(planes=[Plane(z_um=0, spots=[{"x_um": -100, "y_um": 100}], **areas)])


@pytest.mark.parametrize(
    "picture",
    [
        Picture.from_pixels(np.ones((4, 4)), y_um=305),
        Picture.from_pixels(np.outer(np.arange(20) > 16, np.ones(4)), y_um=260),
    ],
    ids=["all of it", "all but its black part"],
)
def test_a_picture_outside_the_cameras_view_is_refused_as_a_spot_is(picture):
    with pytest.raises(InputError, match=r"A picture in plane 1 .* outside the camera's view. .* y from -2"):
        prepare("capture", bare().setup, target=with_areas(pictures=[picture]))


def test_a_run_says_which_pictures_and_dark_regions_reach_past_the_camera():
    # The sensor ends at y = 276 µm, in the middle of the picture's sixth row.
    picture = Picture.from_pixels(np.ones((10, 4)), y_um=272)
    dark = DarkRegion(x_um=310, y_um=0, width_um=20, height_um=20)
    finished = bare().run("capture", target=with_areas(pictures=[picture], dark=[dark]))
    warnings = " ".join(finished.result.summary.warnings)
    assert "The camera sees 60% of the light of a picture in plane 1." in warnings
    assert "Picture 1 in plane 1 (power 1) will be lost in the noise" in warnings
    assert "A dark region in plane 1 is not fully in the camera's view" in warnings


@pytest.mark.parametrize(
    ("parts", "name"),
    [
        ({"shapes": [LaguerreGauss(y_um=300, waist_um=8)]}, "A Laguerre–Gauss .* in plane 1"),
        ({"discs": [Disc(x_um=0, y_um=272, diameter_um=12)]}, "Disc 1"),
    ],
)
def test_a_shape_or_a_disc_that_the_camera_cannot_see_is_refused(parts, name):
    with pytest.raises(InputError, match=f"{name} .* outside the camera's view"):
        prepare("capture", bare().setup, target=with_areas(**parts))


@pytest.mark.parametrize(
    "parts",
    [
        {"shapes": [FlatTop(x_um=120, y_um=-90, width_um=90, height_um=70)]},
        {"discs": [Disc(x_um=x_um, y_um=-90, diameter_um=20) for x_um in (-150, 20, 120)]},
    ],
)
def test_shapes_and_discs_are_exposed_well_at_the_first_try(parts):
    finished = as_shipped().run("capture", target=Target(planes=[Plane(z_um=0, **parts)]))
    assert len(finished.rounds) == 1
    assert not finished.result.summary.warnings


def test_a_shape_on_the_zero_order_is_not_overexposed_and_the_run_says_where_it_lies():
    rig, target = (
        as_shipped(zero_order=0),
        Target(planes=[Plane(z_um=0, shapes=[FlatTop(width_um=40, height_um=40)])]),
    )
    finished = rig.run("capture", target=target)
    assert 0.2 < finished.last.frames[0].pixels[70:90, 78:98].max() / rig.setup.bench.camera.full_scale < 1
    assert "(1 in all) from the zero order" in finished.result.summary.warnings[0]


def test_each_of_several_holograms_is_captured_in_each_plane_and_replayed():
    rig = as_shipped()
    finished = rig.run("capture", {"frames": 2}, target=TWO_PLANES)
    (first, second), frames = finished.rounds[-1].patterns, finished.last.frames
    assert not np.array_equal(first, second)
    assert [(each.capture.plane, each.capture.pattern) for each in frames] == [(0, 0), (0, 1), (1, 0), (1, 1)]
    assert plane_means(frames)[1].pixels == pytest.approx(frames[2].pixels / 2 + frames[3].pixels / 2)
    stored = {"target": TWO_PLANES, "stored_frame": first, "later_frames": (second,)}
    replayed = rig.run("replay", {"frames": 2, "exposure_ms": 0.01}, **stored)
    assert np.array_equal(replayed.rounds[0].patterns, [first, second])
    with pytest.raises(InputError, match="“Holograms in turn” must be 2"):
        rig.run("replay", {"exposure_ms": 0.01}, **stored)


def test_a_pixel_that_one_hologram_saturates_is_saturated_in_the_mean():
    rig = as_shipped()
    frames = rig.run("capture", {"frames": 2}, target=TWO_PLANES).last.frames
    frames[1].pixels[5, 7] = 4095
    assert np.argwhere(develop(plane_means(frames)[0], rig.setup).saturated).tolist() == [[5, 7]]


def test_feedback_for_a_shape_asks_for_the_twin():
    target = Target(planes=[Plane(z_um=0, shapes=[FlatTop(x_um=120, width_um=90, height_um=70)])])
    with pytest.raises(InputError, match="needs the calibration “Twin”"):
        prepare("feedback", as_shipped().setup, target=target)
