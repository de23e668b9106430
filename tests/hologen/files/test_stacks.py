import struct

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image

from hologen import Optics
from hologen.errors import InputError
from hologen.files import StackScale, explain_target, read_phase, read_target
from tests.support.files.spot_lists import DATA

RAMP = np.arange(24).reshape(4, 6) * 10
PICTURES = DATA / "pictures"
REFERENCE = np.array(Image.open(PICTURES / "picture-ref.png")) / 255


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
        (np.ones((1001, 2, 2), np.uint8), {}, "more than 1,000 pages"),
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


def pages_of(path, **scale):
    return [plane.pictures[0].pixels for plane in read_target(path, StackScale(**scale)).planes]


@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("picture-ref.png", 1e-6),
        ("picture-exif.png", 1e-6),
        ("picture-white-is-zero-16.tif", 1e-6),
        ("picture-with-thumbnail.tif", 1e-6),
        ("picture-rgb16.png", 1e-6),
        ("picture.jpg", 0.04),
    ],
)
def test_a_picture_is_one_plane_that_looks_as_a_viewer_shows_it(name, error):
    (plane,) = read_target(PICTURES / name).planes
    pixels = plane.pictures[0].pixels
    assert plane.z_um == 0
    assert pixels / pixels.max() == pytest.approx(REFERENCE, abs=error)


@pytest.mark.parametrize("name", ["masks.mat", "picture-two-channels.tif"])
def test_a_stack_from_matlab_or_imagej_has_one_plane_for_each_depth(name):
    planes = read_target(PICTURES / name).planes
    assert [(p.z_um, p.pictures[0].pixels.shape) for p in planes] == [(z, (16, 24)) for z in (-1e4, 0, 1e4)]


@pytest.mark.parametrize(("kind", "axes"), [("imagej", "ZCYX"), ("ome", "ZCYX"), ("ome", "CZYX")])
def test_the_channels_of_a_plane_are_added(tmp_path, kind, axes):
    levels = np.array([[1, 3], [2, 6], [7, 9]], np.uint8)
    stack = np.ones((5, 6), np.uint8) * (levels if axes == "ZCYX" else levels.T)[..., None, None]
    tifffile.imwrite(
        tmp_path / "a.tif", stack, metadata={"axes": axes}, photometric="minisblack", **{kind: True}
    )
    reading = explain_target(tmp_path / "a.tif")
    assert [plane.pictures[0].power for plane in reading.value.planes] == [0.25, 0.5, 1]
    assert "2 channels" in reading.notes[0]


def test_a_numpy_stack_has_its_planes_first(tmp_path):
    np.save(tmp_path / "a.npy", np.array([REFERENCE, REFERENCE / 2]))
    assert [plane.pictures[0].power for plane in read_target(tmp_path / "a.npy").planes] == [1, 0.5]


def test_a_photograph_taken_sideways_is_turned_upright(tmp_path):
    photograph = Image.fromarray(np.rot90(REFERENCE * 255, -1).astype(np.uint8)).convert("RGB")
    (exif := photograph.getexif())[274] = 8
    photograph.save(tmp_path / "a.jpeg", exif=exif, quality=100)
    assert pages_of(tmp_path / "a.jpeg")[0] == pytest.approx(REFERENCE, abs=0.02)


def test_a_picture_that_is_too_large_is_refused_with_the_way_to_shrink_it():
    with pytest.raises(InputError, match=r"1,920 × 1,080.*Shrink to.*--shrink-to 1024.*shrink_to"):
        read_target(PICTURES / "picture-1920x1080.png")


def test_a_shrunk_pixel_is_the_mean_of_those_that_it_covers():
    path = PICTURES / "picture-1920x1080.png"
    means = np.array(Image.open(path)).reshape(108, 10, 192, 10).mean(axis=(1, 3))
    assert pages_of(path, shrink_to=192)[0] == pytest.approx(means / means.max(), abs=1e-4)


def test_the_pictures_of_a_stack_shrink_by_one_factor_and_never_grow(tmp_path):
    for number, shape in enumerate([(20, 40), (8, 8)]):
        cv2.imwrite(str(tmp_path / f"{number}.png"), np.ones(shape, np.uint8))
    assert [page.shape for page in pages_of(tmp_path, shrink_to=10)] == [(5, 10), (2, 2)]
    assert [page.shape for page in pages_of(tmp_path, shrink_to=99)] == [(20, 40), (8, 8)]


@pytest.mark.parametrize(
    ("side", "message"), [(9000, "more than 256 MB"), (60_000, "A side may have at most 16,384")]
)
def test_a_huge_jpeg_is_refused_by_the_size_that_it_declares(tmp_path, side, message):
    data = (PICTURES / "picture.jpg").read_bytes()
    (tmp_path / "a.jpg").write_bytes(data.replace(struct.pack(">HH", 16, 24), struct.pack(">HH", side, side)))
    with pytest.raises(InputError, match=message):
        pages_of(tmp_path / "a.jpg", shrink_to=1024)


def test_a_phase_may_not_be_a_jpeg():
    with pytest.raises(InputError, match="JPEG changes grey levels"):
        read_phase(PICTURES / "picture.jpg", Optics(width=24, height=16))
