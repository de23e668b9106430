import numpy as np
import pytest

from hardware.simulator import surfaces
from hologen.errors import InputError
from hologen.procedures.parameter_scan.zernike import zernike
from hologen.target import Target
from tests.support.optics.rehearsal import as_shipped, figures_of

ROWS = [(-150, -110, 0), (120, -140, 0), (170, 90, 0), (-60, 170, 0), (40, 100, 0)]
FIVE = Target.from_rows(ROWS)


@pytest.fixture(scope="module")
def rig():
    return as_shipped()


def scan(rig, target=FIVE, **parameters):
    return rig.run("parameter-scan", parameters, target=target, method="wgs")


def shares(rig, finished, rows):
    """(steps, spots) of the light at each place, by a plain sum over each phase before its correction."""
    axis_um, (x_um, y_um, z_um) = (np.arange(128) - 63.5) * 8, np.transpose(rows)[..., None, None]
    lateral = (x_um * axis_um + y_um * axis_um[:, None]) / (0.532 * 1e4)
    kernels = np.exp(
        -2j * np.pi * (lateral + z_um * (axis_um**2 + axis_um[:, None] ** 2) / (2 * 0.532 * 1e8))
    )
    fields = np.exp(2j * np.pi / 256 * np.array(list(finished.rounds[-1].patterns.phases)))
    return abs(np.einsum("nyx,kyx->nk", fields, kernels) / 128**2) ** 2


def test_zernike_terms_are_nolls(rig):
    axis = (np.arange(128) - 63.5) / np.hypot(64, 64)
    for term in range(2, 67):
        assert abs(zernike(term, rig.setup.bench) - surfaces.zernike(term, axis, axis[:, None])).max() < 2e-3


@pytest.mark.parametrize("spot", [None, 3])
def test_a_scan_finds_the_terms_that_cancel_a_new_aberration(spot):
    drifted = as_shipped(aberration_rad={5: 0.35 + 0.7, 6: -0.45, 8: 0.3, 11: 0.2})
    finished = scan(drifted, vary="zernike_rad", terms=[5, 6], values=list(np.linspace(-2, 2, 9)), spot=spot)
    summary = finished.result.summary
    assert summary.number("sharpest_z5_rad") == pytest.approx(-0.7, abs=0.15)
    assert (len(summary.curves), len(finished.last.frames), summary.warnings) == (1, 18, ())
    assert list(summary.curves[0].series) == ["Z5 (oblique astigmatism)", "Z6 (astigmatism)"]
    assert finished.result.calibration is None


def test_an_offset_of_one_spot_moves_it_alone(rig):
    finished = scan(rig, vary="x_um", values=[0, 40], spot=2, exposure_ms=0.01)
    before, after = shares(rig, finished, [*ROWS, (160, -140, 0)])
    assert after[[0, 2, 3, 4, 5]] == pytest.approx(before[[0, 2, 3, 4, 1]], rel=0.05)
    assert before[:5] == pytest.approx(before[:5].mean(), rel=0.25)
    assert after[1] < 0.01 * before[1]
    light = finished.result.summary.curves[0].series["light"]
    assert light[1] == pytest.approx(light[0], rel=0.2)


@pytest.mark.parametrize("spot", [None, 1])
def test_the_light_follows_the_factor_on_the_power(rig, spot):
    finished = scan(rig, vary="power", values=[1, 0.5, 0.1, 0], spot=spot)
    first = shares(rig, finished, ROWS)[:, 0]
    assert first / first[0] == pytest.approx([1, 0.5, 0.1, 0], abs=0.03)
    assert finished.result.summary.curves[0].x == [0, 0.1, 0.5, 1]


def test_an_exposure_scan_is_linear_until_it_saturates_and_says_so(rig):
    summary = scan(rig, vary="exposure_ms", values=[0.005, 0.01, 10]).result.summary
    short, twice, _ = summary.curves[0].series["light"]
    assert twice == pytest.approx(2 * short, rel=0.05)
    assert "saturated" in summary.warnings[0]


def test_a_list_of_designs_is_exposed_for_the_brightest_and_each_is_seen_at_its_depth(rig):
    designs = [FIVE, Target.from_rows([(100, 80, 1500)], "Alone"), FIVE]
    finished = scan(rig, None, vary="design", designs=designs)
    five, alone, _ = (frame.pixels.max() for frame in finished.last.frames)
    assert 3 * five < alone < 4095
    assert "2: Alone" in finished.result.summary.findings[1]


def test_a_focus_beyond_the_scan_is_not_passed_off_as_found(rig):
    summary = scan(rig, vary="z_um", values=[100, 200, 300]).result.summary
    assert figures_of(summary)["Sharpest offset"] == 100
    assert "Scan beyond 100 µm" in summary.warnings[0]


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"vary": "zernike_rad", "values": [0, 1]}, "needs terms"),
        ({"vary": "zernike_rad", "values": [0] * 2000, "terms": [4, 5]}, "4,000 steps"),
        ({"vary": "power", "values": [0, 1], "terms": [4]}, "takes no terms"),
        ({"vary": "power", "values": [0, 2]}, "between 0 and 1"),
        ({"vary": "power", "values": [0, 1], "spot": 6}, "no spot 6"),
        ({"vary": "x_um", "values": [0, 400]}, "offset of 400 µm"),
        ({"vary": "exposure_ms", "values": [1, 9000]}, "between 0.002 and 2000"),
        ({"vary": "design", "designs": [FIVE, FIVE]}, "Leave the other design out"),
    ],
)
def test_a_scan_that_cannot_work_is_refused(rig, parameters, words):
    with pytest.raises(InputError, match=words):
        scan(rig, **parameters)
