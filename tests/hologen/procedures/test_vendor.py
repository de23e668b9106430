import cv2
import numpy as np
import pytest

from hologen.errors import InputError
from hologen.files import Column
from hologen.procedures import Setup
from hologen.procedures.calibrations.vendor import read_correction, read_table
from tests.support.files.spot_lists import DATA
from tests.support.files.workbooks import workbook
from tests.support.optics.rehearsal import bare

LINEAR = [0, 27, 53, 80, 107, 134, 160, 187, 213]
STEPPED = [0, 27, 54, 80, 107, 134, 160, 187, 207]
GREYS = range(0, 256, 15)
RAMP = np.tile(np.arange(128), (128, 1))


@pytest.fixture(scope="module")
def setup():
    return bare().setup


def png(levels):
    return cv2.imencode(".png", levels)[1].tobytes()


def lines(*rows):
    return "\n".join(map(str, rows))


def response(header, per_turn=2 * np.pi, mark=",", greys=GREYS):
    return lines(header, *(f"{n}{mark}{n / 214 * per_turn:.4f}" for n in greys))


def table_of(levels):
    return lines(*(",".join(map(str, row)) for row in levels)).encode()


@pytest.mark.parametrize(
    ("name", "levels"),
    [
        ("lut-ref.csv", LINEAR),
        ("lut-pi-units.csv", LINEAR),
        ("lut-semicolon-response.csv", LINEAR),
        ("lut-quoted.csv", LINEAR),
        ("lut-to-248.csv", LINEAR),
        ("lut-decimal-comma.txt", STEPPED),
        ("lut-columns-swapped.csv", STEPPED),
        ("lut-phase-then-level.txt", [0, 50, 79, 104, 126, 146, 165, 183, 199]),
    ],
)
def test_tables_as_labs_save_them_give_their_levels(setup, name, levels):
    read = read_table((DATA / "lookup-tables" / name).read_bytes(), setup).value
    assert [*read.table[::32], read.table[-1]] == pytest.approx(levels, abs=1)


FORMS = {
    "level of 2π": "214\n",
    "column": lines(*(round(n * 214 / 256) for n in range(256))),
    "indexed": "\ufeff" + "\r\n".join(f"{n}\t{n * 214 / 256:.2f}" for n in range(256)),
    "indexed, with commas": lines(*(f"{n},{round(n * 214 / 256)}" for n in range(256))),
    "index last": lines(*(f"{round(n * 214 / 256)},{n}" for n in range(256))),
    "index in eights": lines("In Out", *(f"{n} {n * 214 / 256}" for n in range(0, 257, 8))),
    "one decimal after a comma": lines(*(f"{n * 214 / 256:.1f}".replace(".", ",") for n in range(256))),
    "row of 1024": ",".join(str(n * 214 // 1024) for n in range(1024)),
    "response": response("Grey,Phase (rad)"),
    "response, swapped": lines("phase;gray", *(f"{n / 214 * 2 * np.pi};{n}" for n in GREYS)),
    "response without names": response(""),
    "degrees": response("Grauwert;Phase [°]", 360, ";"),
    "waves, in a row of units": response("level,retardance\n,waves", 1),
    "dashes for units": response("grey,phase\n-,-"),
    "a setting above": response("Wavelength: 532", mark=" "),
    "turns": response("grey,phase / 2π", 1),
    "a header of words": response("Grey level Phase in pi", 2, " "),
    "from the top down": response("grey,phase", greys=GREYS[::-1]),
    "wrapped": lines("grey,phase", *(f"{n},{n % 214 / 214 * 2 * np.pi}" for n in GREYS)),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_a_table_gives_the_same_levels(setup, form):
    levels = read_table(FORMS[form].encode(), setup).value
    assert levels.uploaded
    assert levels.table == pytest.approx(np.arange(256) * 214 / 256, abs=1)


def test_a_workbook_says_which_columns_it_gave(setup):
    rows = [["Gray", "Intensity", "Phase (π)"], *([n, 5, n / 107] for n in GREYS)]
    read = read_table(workbook(Sheet=rows), setup)
    assert read.value.table[128] == 107
    uses = ["grey level", None, "phase in units of π"]
    assert read.columns == [Column(*pair) for pair in zip(rows[0], uses, strict=True)]


def test_a_response_uses_no_level_that_it_does_not_cover(setup):
    read = read_table(response("grey,phase", greys=range(20, 240, 5)).encode(), setup).value
    assert read.table == pytest.approx(20 + np.arange(256) * 214 / 256, abs=1)


def test_a_table_may_fall_and_may_jump_back_once(setup):
    falling = [(100 - n) % 256 for n in range(256)]
    assert list(read_table(lines(*falling).encode(), setup).value.table) == falling


SWEEP = (DATA / "lookup-tables/lut-intensity-sweep.csv").read_text()
REFUSED = {
    "no table": "",
    'Row 2, column "2": "one"': "0 0\n1 one",
    "Row 2.*blank": "0 0\n1\n",
    '"nan" is not a number': "0\nnan\n",
    "not plausible": "3",
    "voltages": lines(*(f"{n} {n * 8}" for n in range(256))),
    "holds voltages": response("grey,Voltage"),
    "spans 360 and has no unit": "grey phase\n0 0\n255 360",
    "spans 2.38 and has no unit": response("grey,phase", 2),
    "must either reach 2π": "grey phase\n0 0\n200 5",
    "span 32": "7\n" * 256,
    "larger than": "1\n" * 200_000,
    '"Intensity" holds intensities': SWEEP,
    "rise and fall": SWEEP.partition("\n")[2],
    "turns back at grey level 135": SWEEP.replace("Intensity", "Phase (deg)").replace("120,212.8", "120,220"),
    "without their phases": lines("grey", *GREYS),
    'Row 1, "#N/A"': lines("#N/A", *range(1, 64)),
    "jumps by 96": lines(*range(32), 127),
    "row missing": lines("step,level", *(f"{n},{n * 6}" for n in range(32) if n != 9)),
    "15 is listed twice": response("grey,phase") + "\n15,0.5",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_table_that_makes_no_sense_is_refused_with_the_cause(setup, cause):
    with pytest.raises(InputError, match=cause):
        read_table(REFUSED[cause].encode(), setup)


@pytest.mark.parametrize(
    ("data", "two_pi_level"),
    [
        ((DATA / "corrections/correction-10bit-128x128.csv").read_bytes(), 1024),
        (table_of(RAMP * 8), 1024),
        (table_of([range(128), *RAMP * 2]), 256),
        (png(RAMP.astype(np.uint16) * 512), 65536),
        (png(RAMP.astype(np.uint8)), 128),
    ],
    ids=["10 bits with indices", "bare", "indices above", "16 bits", "8 bits"],
)
def test_a_correction_of_any_depth_gives_its_phase(setup, data, two_pi_level):
    assert np.array_equal(read_correction(data, setup, two_pi_level).value.levels, 2 * RAMP)


Y, X = np.mgrid[-1:1:128j, -1:1:128j]
BOWL = X**2 + 0.8 * Y**2 + 0.3 * X


@pytest.mark.parametrize("level", [118, 214, 256, 1024])
@pytest.mark.parametrize(
    "turns", [0.7 * BOWL, 6 * BOWL, 3 * BOWL * (np.hypot(X, Y) < 0.9)], ids=["gentle", "steep", "round"]
)
def test_a_correction_has_two_pi_where_it_wraps(setup, turns, level):
    data = png((turns % 1 * level).astype(np.uint8 if level <= 256 else np.uint16))
    error = np.exp(2j * np.pi * (read_correction(data, setup).value.levels / 256 - turns))
    assert abs(np.angle(error)).max() < 0.1
    with pytest.raises(InputError, match=f"wrap round at {level}"):
        read_correction(data, setup, level * 1.2)


@pytest.mark.parametrize(
    "levels",
    [
        90 * (X**2 + Y**2),
        200 * (X**2 + Y**2) * (np.hypot(X, Y) < 1),
        128 * (X > 0),
        np.random.default_rng(0).integers(200, size=X.shape),
    ],
    ids=["smooth", "round", "step", "noise"],
)
def test_a_correction_that_does_not_wrap_has_two_pi_at_256(setup, levels):
    levels = levels.astype(np.uint8)
    assert np.array_equal(read_correction(png(levels), setup).value.levels, levels)


def test_a_correction_for_an_slm_of_792_pixels_reaches_its_frame_unscaled(setup):
    path = DATA / "corrections/correction-792x600.png"
    optics = setup.optics.model_copy(update={"width": 792, "height": 600})
    wide = Setup(setup.bench.model_copy(update={"optics": optics}), [])
    frame = wide.including(read_correction(path.read_bytes(), wide).value).shown(
        np.zeros((600, 792), np.uint8)
    )
    assert np.array_equal(frame, cv2.imread(str(path), cv2.IMREAD_GRAYSCALE))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (png(np.zeros((64, 128), np.uint8)), "128 × 128 pixels.*This one is 128 × 64"),
        (table_of(np.ones((128, 129), int)), "This one is 129 × 128"),
        (table_of(RAMP * 8), "1024 for 10 bits"),
        (table_of(RAMP / 32), "whole numbers"),
    ],
    ids=["picture's size", "table's size", "10 bits taken for 8", "radians"],
)
def test_a_correction_that_does_not_fit_is_refused_with_the_cause(setup, data, cause):
    with pytest.raises(InputError, match=cause):
        read_correction(data, setup)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_curved_table_gives_even_steps_on_an_slm_whose_phase_falls(setup, sign):
    def turns(grey):
        return -((grey / 214) ** 1.5)

    file = lines("grey,phase (rad)", *(f"{n},{sign * 2 * np.pi * turns(n):.4f}" for n in range(0, 256, 5)))
    table = read_table(file.encode(), Setup(setup.bench.model_copy(update={"invert": True}))).value.table
    error = np.exp(2j * np.pi * (turns(255 - np.array(table)) - np.arange(256) / 256))
    assert abs(error.mean()) > 0.999
