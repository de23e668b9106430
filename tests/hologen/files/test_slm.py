import cv2
import numpy as np
import pytest

from hologen.errors import InputError
from hologen.files import read_beam, read_optics, read_phase, write_phase
from hologen.optics import Optics

OPTICS = Optics(width=32, height=8)
LEVELS = np.arange(256, dtype=np.uint8).reshape(8, 32)


@pytest.mark.parametrize("suffix", [".png", ".BMP", ".npy"])
def test_every_level_survives_a_phase_file(tmp_path, suffix):
    path = tmp_path / f"phase{suffix}"
    write_phase(path, LEVELS)
    elsewhere = np.load(path) if suffix == ".npy" else cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    np.testing.assert_array_equal(elsewhere, LEVELS, strict=True)
    np.testing.assert_array_equal(read_phase(path, OPTICS), LEVELS, strict=True)
    assert list(tmp_path.iterdir()) == [path]


def test_floats_are_radians_and_two_pi_is_level_256(tmp_path):
    np.save(tmp_path / "phase.npy", LEVELS * (2 * np.pi / 256) - 2 * np.pi)
    np.testing.assert_array_equal(read_phase(tmp_path / "phase.npy", OPTICS), LEVELS)


@pytest.mark.parametrize(
    ("read", "array", "message"),
    [
        (read_phase, LEVELS.T, "8 × 32 pixels, but the SLM has 32 × 8"),
        (read_phase, LEVELS.astype(int) * 4, "levels from 0 to 255"),
        (read_phase, LEVELS * np.nan, "not finite"),
        (read_beam, LEVELS * 0, "some light"),
        (read_beam, LEVELS - 1.0, "no negative"),
    ],
)
def test_an_array_that_does_not_fit_the_slm_is_refused(tmp_path, read, array, message):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(InputError, match=message):
        read(tmp_path / "a.npy", OPTICS)


def test_a_beams_picture_is_intensity_and_its_array_is_amplitude(tmp_path):
    cv2.imwrite(str(tmp_path / "beam.png"), LEVELS.astype(np.uint16) ** 2)
    np.save(tmp_path / "beam.npy", LEVELS)
    for name in ("beam.png", "beam.npy"):
        assert read_beam(tmp_path / name, OPTICS) == pytest.approx(LEVELS / 255, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "text"), [("a.json", '\ufeff{"width": 32, "height": 8}'), ("a.toml", "width = 32\r\nheight = 8")]
)
def test_an_optics_file_changes_only_the_fields_that_it_names(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert read_optics(tmp_path / name) == OPTICS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("wavelength = 1064", r"wavelength is not a known field\. Did you mean wavelength_nm\?"),
        ("f = 100", "The fields are width, .*focal_length_mm"),
        ("width =", r"not TOML.*\)\.$"),
        ("pitch_um = 12,5", "Write 12.5 for 12,5"),
    ],
)
def test_a_mistyped_optics_file_is_refused(tmp_path, text, message):
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_optics(tmp_path / "a.toml")
