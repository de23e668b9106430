import cv2
import numpy as np
import pytest
import tifffile

from hologen.errors import InputError
from hologen.files import StackScale, read_target

RAMP = np.arange(24).reshape(4, 6) * 10


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32, np.float64])
def test_a_tiffs_pages_become_planes_that_keep_their_relative_brightness(tmp_path, dtype):
    tifffile.imwrite(
        tmp_path / "a.tif", np.array([RAMP, 0 * RAMP, RAMP / 2], dtype), photometric="minisblack"
    )
    near, middle, far = read_target(tmp_path / "a.tif", StackScale(spacing_um=500, pixel_um=9)).planes
    assert (near.z_um, middle.z_um, far.z_um, middle.pictures) == (-500, 0, 500, ())
    (bright,), (dim,) = near.pictures, far.pictures
    assert (bright.width_um, bright.height_um, dim.power / bright.power) == (54, 36, 0.5)
    assert dim.pixels / dim.pixels.max() == pytest.approx(RAMP / 230, abs=1e-4)


@pytest.mark.parametrize("suffix", [".png", ".bmp", ".tiff"])
def test_colour_becomes_luminance(tmp_path, suffix):
    blue_green_red = 255 * np.eye(3, dtype=np.uint8)[None]
    cv2.imwrite(str(tmp_path / f"a{suffix}"), blue_green_red)
    (plane,) = read_target(tmp_path / f"a{suffix}").planes
    assert plane.pictures[0].pixels[0] == pytest.approx([0.114, 0.587, 0.299], abs=0.003)


def test_what_is_transparent_is_dark(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), np.array([[[255] * 4, [255, 255, 255, 0]]], np.uint8))
    assert read_target(tmp_path / "a.png").planes[0].pictures[0].pixels.tolist() == [[1, 0]]


def test_a_folders_pictures_go_in_the_order_of_their_numbers(tmp_path):
    for number in (10, 9, 1):
        cv2.imwrite(str(tmp_path / f"plane-{number}.png"), np.full((2, 2), 1000 * number, np.uint16))
    (tmp_path / "._plane-1.png").write_bytes(b"left by a Mac")
    assert [plane.pictures[0].power for plane in read_target(tmp_path).planes] == [0.1, 0.9, 1]


@pytest.mark.parametrize(
    ("pages", "options", "message"),
    [
        (np.ones((33, 2, 2), np.uint8), {}, "more than 32 pages"),
        (np.ones((2, 1025), np.uint8), {}, "1,025 × 2 pixels"),
        (np.zeros((2, 2), np.uint8), {}, "black all over"),
        (np.array([[1, np.nan]], np.float32), {}, "page 1: .*finite"),
        (
            np.ones((3, 5, 5), np.uint8),
            {"photometric": "rgb", "planarconfig": "separate"},
            "colours or planes",
        ),
    ],
)
def test_an_unusable_stack_is_refused_with_the_reason(tmp_path, pages, options, message):
    tifffile.imwrite(tmp_path / "a.tif", pages, **options)
    with pytest.raises(InputError, match=message):
        read_target(tmp_path / "a.tif")


@pytest.mark.parametrize("suffix", [".png", ".bmp", ".tif"])
def test_a_picture_that_was_cut_short_is_refused(tmp_path, suffix):
    data = cv2.imencode(suffix, np.random.default_rng(0).integers(256, size=(64, 64), dtype=np.uint8))[1]
    (tmp_path / f"a{suffix}").write_bytes(data[: len(data) // 2])
    with pytest.raises(InputError, match="damaged"):
        read_target(tmp_path / f"a{suffix}")


def test_a_stack_that_lost_its_last_pages_is_not_taken_for_a_shorter_one(tmp_path):
    pages = list(np.random.default_rng(0).integers(256, size=(5, 64, 64), dtype=np.uint8))
    data = cv2.imencodemulti(".tif", pages)[1]
    (tmp_path / "a.tif").write_bytes(data[: len(data) // 2])
    with pytest.raises(InputError, match="damaged"):
        read_target(tmp_path / "a.tif")
