import cv2
import numpy as np
import pytest

from hologen import InputError, Optics, SceneScale, rgbd_target

ROWS, COLUMNS = np.indices((81, 121))
# One glowing patch at the least depth and one at the greatest.
NEAR, FAR = (np.exp(-((COLUMNS - x) ** 2 + (ROWS - 40) ** 2) / 4) for x in (30, 90))
DEPTH = np.where(COLUMNS < 60, 2.5, 9.0)


def light_of(plane):
    (picture,) = plane.pictures
    return picture.pixels * picture.power / picture.pixels.sum()


def test_each_part_of_a_scene_is_sharp_in_its_plane_and_blurs_by_the_aperture_elsewhere():
    target = rgbd_target(NEAR + FAR, DEPTH, SceneScale(depth_um=1000, planes=3, pixel_um=5))
    first, middle, last = map(light_of, target.planes)
    assert [plane.z_um for plane in target.planes] == [-500, 0, 500]
    assert first[:, :60] / first.max() == pytest.approx(NEAR[:, :60], abs=1e-3)
    assert last[:, 60:] / last.max() == pytest.approx(FAR[:, 60:], abs=1e-3)
    for blurred, distance_um in ((middle[:, :60], 500), (last[:, :60], 1000)):
        assert blurred.sum() == pytest.approx(first[:, :60].sum(), rel=0.01)
        lit = blurred > blurred.max() / 2
        widths_um = lit.sum(1).max() * 5, lit.sum(0).max() * 5
        assert widths_um == pytest.approx((distance_um * 15.36 / 88, distance_um * 8.64 / 88), abs=6)


def test_an_objective_blurs_a_point_into_a_disc():
    optics = Optics(focal_length_mm=4.32, refractive_index=1.33)
    target = rgbd_target(NEAR + FAR, DEPTH, SceneScale(depth_um=10, planes=2, pixel_um=0.5), optics)
    blurred = light_of(target.planes[1])[:, :60]
    na = optics.lit_na()
    radius = 10 * min(na, 1.0) / np.sqrt(1.33**2 - na**2) / 0.5
    assert (blurred > blurred.max() / 2).sum() == pytest.approx(np.pi * radius**2, rel=0.05)


def test_colour_becomes_luminance_and_an_unknown_depth_is_that_of_its_neighbours():
    colour = np.stack((NEAR, FAR, 0 * FAR), axis=-1)
    holed = np.where(np.hypot(COLUMNS - 90, ROWS - 40) < 9, np.nan, DEPTH)
    first, last = map(light_of, rgbd_target(colour, holed, SceneScale(1000, planes=2)).planes)
    assert first.max() / last.max() == pytest.approx(0.299 / 0.587, rel=0.01)


def test_a_large_scene_is_shrunk_on_request():
    picture, depth = (cv2.resize(each, (1500, 300)) for each in (NEAR + FAR, DEPTH))
    with pytest.raises(InputError, match="A side may have at most 1,024"):
        rgbd_target(picture, depth)
    assert rgbd_target(picture, depth, SceneScale(shrink_to=100)).planes[0].pictures[0].size == (100, 20)


@pytest.mark.parametrize(
    ("picture", "depth", "scale", "message"),
    [
        (NEAR, DEPTH[1:], {}, "has 121 × 80 values. It needs a number for each of 121 × 81 pixels"),
        (NEAR, DEPTH * np.nan, {}, "no finite value"),
        (NEAR * 0, DEPTH, {}, "black all over"),
        (-NEAR, DEPTH, {}, "none of them negative"),
        (NEAR, DEPTH, {"planes": 33}, "2 to 32 planes"),
        (NEAR, DEPTH, {"depth_um": 0}, "must be above 0"),
    ],
)
def test_what_is_no_scene_is_refused(picture, depth, scale, message):
    with pytest.raises(InputError, match=message):
        rgbd_target(picture, depth, SceneScale(**scale))
