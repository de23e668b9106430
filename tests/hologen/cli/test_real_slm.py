"""`hologen solve` for an SLM with a look-up table, a flatness map or a twin."""

import re

import numpy as np
import pytest
from PIL import Image

import hologen
from hologen.cli import main
from hologen.propagation.twin.model import Twin
from hologen.propagation.twin.storage import TwinFile
from tests.support.optics.physics import brute_fields

OPTICS = hologen.Optics(width=128, height=96, focal_length_mm=10)
ROWS = [[40, 25, 0], [-150, 60, 300], [210, -90, -200]]
SPOTS = hologen.Target.from_rows(ROWS).spots
Y, X = np.mgrid[-1:1:96j, -1:1:128j]
BOW_TURNS, TWO_PI_LEVEL = 0.8 * X**2 - 0.5 * X * Y + 0.3 * Y**3, 190


@pytest.fixture
def solve(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savetxt("spots.txt", ROWS)
    (tmp_path / "optics.json").write_text(OPTICS.model_dump_json())
    return lambda options: main(f"solve spots.txt -o frame.png {options}".split())


def on_the_slm(sign=1):
    """The powers from a bowed panel of square pixels that reaches 2π early."""
    turns = sign * np.array(Image.open("frame.png")).astype(float) / TWO_PI_LEVEL + BOW_TURNS
    envelope = (np.sinc(SPOTS.x_um / OPTICS.field_um) * np.sinc(SPOTS.y_um / OPTICS.field_um)) ** 2
    return np.abs(brute_fields(turns * 256, SPOTS, OPTICS)) ** 2 * envelope


@pytest.mark.parametrize("sign", [1, -1])
def test_a_table_and_a_correction_make_the_spots_bright_and_even_on_their_slm(solve, sign):
    np.savetxt(
        "lut.csv", [[grey, 2 * np.pi * grey / TWO_PI_LEVEL] for grey in range(256)], header="grey phase"
    )
    np.save("flat.npy", -2 * np.pi * BOW_TURNS)
    assert solve(f"--optics optics.json --table lut.csv --correction flat.npy {'--invert' * (sign < 0)}") == 0
    powers = on_the_slm(sign)
    assert powers.sum() > 0.6
    assert powers.min() > 0.97 * powers.max()


def test_a_twin_brings_its_optics_and_corrections(solve, capsys):
    file = TwinFile.first_guess(
        OPTICS,
        (40, 30),
        (300, 300),
        amplitude=np.ones((96, 128)),
        wavefront_rad=2 * np.pi * BOW_TURNS,
        response_rad=2 * np.pi * np.arange(256) / TWO_PI_LEVEL,
        affine=np.eye(2, 3)[None],
        focus=np.array([0.0, 1.0]),
    )
    file.arrays["crosstalk"][:] = np.array([0, 0, 1, 0, 0])[:, None]
    Twin(file).save("twin.safetensors")
    assert solve("--twin twin.safetensors") == 0
    assert "network+twin" in capsys.readouterr().out
    powers = on_the_slm()
    assert powers.sum() > 0.6
    assert powers.min() > 0.9 * powers.max()
    assert solve("--twin twin.safetensors --optics optics.json") == 2
    assert solve("--twin optics.json") == 2
    assert "optics.json: This is not the file of a twin" in capsys.readouterr().err


def test_a_level_for_two_pi_without_a_correction_is_refused_and_not_ignored(solve, capsys):
    assert solve(f"--optics optics.json --two-pi-level {TWO_PI_LEVEL}") == 2
    assert "give its look-up table with --table" in capsys.readouterr().err


def test_a_correction_that_wraps_where_the_slm_does_needs_no_option(solve, tmp_path):
    (tmp_path / "lut.csv").write_text(f"{TWO_PI_LEVEL}")
    Image.fromarray((-BOW_TURNS % 1 * TWO_PI_LEVEL).astype(np.uint8)).save("flat.png")
    assert solve("--optics optics.json --table lut.csv --correction flat.png") == 0
    found = on_the_slm().sum()
    assert (
        solve(f"--optics optics.json --table lut.csv --correction flat.png --two-pi-level {TWO_PI_LEVEL}")
        == 0
    )
    assert found == pytest.approx(on_the_slm().sum(), rel=0.002)
    assert found > 0.6


def test_the_optics_are_printed_with_what_the_file_leaves_out(solve, tmp_path, capsys):
    (tmp_path / "optics.toml").write_text("width = 128\nheight = 96\npitch_um = 8\nwavelength_nm = 780")
    assert solve("--optics optics.toml") == 0
    assert capsys.readouterr().out.splitlines()[:2] == [
        "optics.toml: The SLM has 128 × 96 pixels of 8 µm, the wavelength is 780 nm, and the focal length is "
        "88 mm.",
        "optics.toml: It has no focal_length_mm, so the reference bench's 88 is used.",
    ]


def test_a_shift_moves_the_light(solve):
    assert solve("--optics optics.json --shift-um -30 50 100") == 0
    moved = hologen.Target.from_rows(np.add(ROWS, [-30, 50, 100])).spots
    assert min(abs(brute_fields(np.array(Image.open("frame.png")), moved, OPTICS)) ** 2) > 0.25
    assert solve("--optics optics.json --shift-um nan 0 0") == 2


@pytest.mark.parametrize(
    ("options", "warns"),
    [
        ("--invert", True),
        ("", False),
        ("--invert --shift-um 0 80 0", False),
        ("--invert --shift-um 0 0 2000", False),
    ],
)
def test_a_picture_on_the_zero_order_of_a_real_slm_gets_a_warning(solve, capsys, options, warns):
    Image.new("L", (16, 16), 255).save("square.png")
    assert main(f"solve square.png -o frame.png --optics optics.json --passes 1 {options}".split()) == 0
    assert ("zero order" in capsys.readouterr().out) == warns


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("9000,0,-5,0", "The spot in row 6 (x = 9,000 µm) is outside"),
        ("9000,0,-5,20", "The disc in row 6 (out to"),
        ("10,10,50,0", "The spots in rows 2 and 6 are in the same place"),
        ("11,10,50,0", "The spot in row 2 is too near the spot in row 6"),
    ],
)
def test_a_message_names_a_spot_by_its_row_in_the_file(solve, tmp_path, capsys, row, words):
    (tmp_path / "spots.txt").write_text(f"x,y,z,diameter\n10,10,50,0\n\n90,0,0,20\n0,70,0,0\n{row}")
    solve("--optics optics.json --passes 1")
    assert words in "".join(capsys.readouterr())


def test_a_picture_far_from_the_axis_is_judged_after_the_loss_that_it_makes_up_for(solve, capsys):
    Image.new("L", (24, 24), 255).save("square.png")
    command = "solve square.png -o frame.png --optics optics.json --invert --shift-um 200 0 0"
    assert main(command.split()) == 0
    # The pixels' envelope falls by a third across this square.
    assert float(re.search(r"ripple (.*)%", capsys.readouterr().out)[1]) < 2
