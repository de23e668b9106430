import cv2
import numpy as np
import pytest

import hologen
from hologen import FlatTop, InputError, Line, Optics, Picture, Plane, Target
from tests.support.optics.light import field, judged, scene, seen

OPTICS = Optics(width=320, height=240, focal_length_mm=20)
ROWS, COLUMNS = np.indices((240, 320))
GAUSSIAN = np.exp(-((COLUMNS - 150) ** 2 + (ROWS - 125) ** 2) / 110**2) * (1 + 0.05 * np.sin(COLUMNS))
WATER = Optics(width=320, height=240, focal_length_mm=0.96, refractive_index=1.33)
PUPIL = (np.hypot(COLUMNS - 159.5, ROWS - 119.5) < 120).astype(float)


def alone(area, z_um=0):
    return Target(
        planes=[Plane(z_um=z_um, **{"pictures" if isinstance(area, Picture) else "shapes": [area]})]
    )


@pytest.mark.parametrize(
    ("optics", "beam", "z_um", "placement"),
    [
        (OPTICS, None, 0, {"pixel_um": 8}),
        (OPTICS, None, -3000, {"pixel_um": 8, "x_um": 250, "y_um": -330}),
        (OPTICS, None, 2000, {"pixel_um": 16}),
        (OPTICS, GAUSSIAN, 1000, {"pixel_um": 9, "x_um": -100}),
        (WATER, PUPIL, 8, {"pixel_um": 0.45, "x_um": 5}),
    ],
    ids=["centred", "in a far corner", "large", "measured beam", "exact defocus"],
)
def test_a_picture_has_no_speckle_and_keeps_most_of_the_light(optics, beam, z_um, placement):
    picture = Picture.from_pixels(scene(0), **placement)
    hologram = hologen.solve(alone(picture, z_um), optics, beam=beam)
    psnr_db, efficiency = judged(hologram.frames, optics, z_um, picture, beam)
    assert psnr_db > 40
    assert efficiency > 0.75
    assert hologram.method.startswith("fista")
    assert (hologram.path, hologram.uniformity, len(hologram.frames)) == (("transported start",), None, 1)


def test_an_easy_picture_needs_no_pass_on_the_whole_slm():
    optics, picture = (
        Optics(width=960, height=540, focal_length_mm=44),
        Picture.from_pixels(scene(1, (128, 128)) * np.outer(np.hanning(128), np.hanning(128)) + 0.1),
    )
    hologram = hologen.solve(alone(picture), optics)
    psnr_db, efficiency = judged(hologram.frames, optics, 0, picture, fine=3)
    assert (hologram.method, psnr_db > 40, efficiency > 0.75) == ("fista", True, True)
    assert hologram.passes < 20


@pytest.mark.parametrize("is_round", [False, True])
def test_a_flat_top_is_flat_to_a_percent(is_round):
    levels = hologen.solve(
        alone(FlatTop(x_um=90, width_um=160, height_um=160, round=is_round)), OPTICS
    ).levels
    axis_um = np.arange(-79.5, 80)
    light = abs(field(levels, OPTICS, 0, 90 + axis_um, axis_um)) ** 2
    distance_um = (np.hypot if is_round else np.maximum)(abs(axis_um), abs(axis_um[:, None]))
    assert light[distance_um < 70].std() / light[distance_um < 70].mean() < 0.01
    assert light[distance_um < 80].sum() > 0.75


def test_a_thin_line_gives_up_light_to_be_even():
    levels = hologen.solve(alone(Line(length_um=200, thickness_um=8)), OPTICS).levels
    ridge = abs(field(levels, OPTICS, 0, np.arange(-95.0, 95), np.array([0.0, 4]))) ** 2
    assert ridge[0].std() / ridge[0].mean() < 0.015
    assert ridge[1].mean() / ridge[0].mean() == pytest.approx(0.5, abs=0.02)


def test_without_the_checkerboard_neighbouring_pixels_differ_less():
    picture = Picture.from_pixels(scene(0), pixel_um=8)
    plain, smooth = (hologen.solve(alone(picture), OPTICS, checkerboard=each) for each in (True, False))
    plain_step, smooth_step = (
        abs(np.diff(each.levels).astype(np.int8) * 1.0).mean() for each in (plain, smooth)
    )
    assert smooth_step < 0.8 * plain_step
    assert judged(smooth.frames, OPTICS, 0, picture)[0] > 38


@pytest.mark.slow
def test_text_on_black_has_no_dark_holes_without_the_checkerboard():
    optics, pixels = Optics(width=960, height=540, focal_length_mm=44), np.zeros((80, 160), np.uint8)
    cv2.putText(pixels, "Wave", (8, 60), cv2.FONT_HERSHEY_SIMPLEX, 1.8, (255,), 7)
    picture = Picture.from_pixels(cv2.GaussianBlur(pixels, (0, 0), 0.5), pixel_um=10)
    frames = hologen.solve(alone(picture), optics, checkerboard=False).frames
    strokes = cv2.resize(picture.pixels, None, fx=5, fy=5) > 0.99
    light = seen(frames, optics, 0, picture)[strokes]
    assert light.min() > 0.6 * light.mean()
    psnr_db, efficiency = judged(frames, optics, 0, picture)
    assert psnr_db > 37
    assert efficiency > 0.55


def test_a_picture_makes_up_for_the_light_that_a_rig_loses():
    picture = Picture.from_pixels(np.ones((20, 20)), pixel_um=8)
    hologram = hologen.solve(
        alone(picture), OPTICS, transmission=lambda x_um, y_um: 0.7 + x_um / 400 + 0 * y_um
    )
    passed = seen(hologram.frames, OPTICS, 0, picture) * (0.7 + np.linspace(-79.2, 79.2, 100) / 400)
    assert passed[10:-10, 10:-10].std() / passed[10:-10, 10:-10].mean() < 0.01


def test_a_start_is_used_only_if_it_makes_the_picture():
    target, other = (alone(Picture.from_pixels(scene(0), x_um=x_um, pixel_um=8)) for x_um in (0, 300))
    first = hologen.solve(target, OPTICS)
    again = hologen.solve(target, OPTICS, start=first)
    assert (again.path, again.passes) == (("warm start",), 1)
    assert hologen.solve(other, OPTICS, start=first).path == ("transported start",)


@pytest.mark.parametrize(("options", "passes"), [({"passes": 7}, 7), ({"time_budget_s": 1e-6}, 1)])
def test_the_passes_and_the_time_can_be_limited(options, passes):
    reports = []
    hologram = hologen.solve(alone(Picture.from_pixels(scene(0))), OPTICS, progress=reports.append, **options)
    assert hologram.passes == len(reports) == passes


@pytest.mark.parametrize(("shape", "pixel_um"), [((1, 1), 0.5), ((1, 30), 6), ((3, 2), 2)])
def test_a_picture_that_is_finer_than_a_spot_still_gets_light(shape, pixel_um):
    levels = hologen.solve(
        alone(Picture.from_pixels(np.ones(shape), x_um=50, pixel_um=pixel_um)), OPTICS
    ).levels
    assert np.sum(abs(field(levels, OPTICS, 0, np.arange(-50.0, 150), np.arange(-15.0, 15))) ** 2) > 0.4


def test_light_that_falls_between_the_points_is_refused():
    pixels = np.zeros((200, 200))
    pixels[10, 10] = 1
    with pytest.raises(InputError, match="far finer than a spot"):
        hologen.solve(alone(Picture.from_pixels(pixels, pixel_um=0.01)), OPTICS)


def test_a_picture_with_black_parts_is_as_good_on_the_slm_as_on_the_reduced_grid():
    pixels = scene(3, (128, 128))
    pixels[70:120, 60:125] = pixels[10:30, :20] = 0
    optics, picture = Optics(width=960, height=540, focal_length_mm=44), Picture.from_pixels(pixels)
    assert judged(hologen.solve(alone(picture), optics).frames, optics, 0, picture, fine=3)[0] > 40
