import numpy as np
import pytest

from hardware.rigfile import REFERENCE
from hardware.simulator.bench import SimulatedBench
from hardware.simulator.calibration import uncalibrated
from hologen.analysis.report import analyse
from hologen.procedures import Setup
from hologen.procedures.shipped import shipped_calibrations
from hologen.target import Target
from tests.hologen.analysis.test_report import capture

pytestmark = pytest.mark.slow


def ghosts_of(*places_um):
    """The ideal, the predicted and the measured one on the reference bench, and the hologram."""
    bench = SimulatedBench.from_file(REFERENCE)
    plain = uncalibrated(bench).bench
    setup, target = Setup(plain, shipped_calibrations(plain)), Target.from_rows(places_um)
    levels, frames = capture(target, bench, setup)
    report = analyse(target, levels, setup, frames).report
    return [each.ghost for each in (report.ideal, report.predicted, report.measured)], levels


@pytest.mark.parametrize(
    "places_um", [[(301.2, 202.9, 0), (452.3, 100.4, 0)], [(-300, 411, 5000), (-295, 190, 5000)]]
)
def test_the_brightest_ghost_of_two_spots_has_a_ninth_of_their_power(places_um):
    """It is the third harmonic of a square wave, and lies outside the report's window."""
    assert ghosts_of(*places_um)[0] == pytest.approx([1 / 9] * 3, rel=0.05)


def test_the_brightest_ghost_of_two_whole_gratings_is_their_third_brightest_fourier_component():
    ghosts, levels = ghosts_of((731.5, 0, 0), (487.7, 0, 0))
    third, _, first = np.sort(abs(np.fft.fft2(np.exp(2j * np.pi * (levels / 256)))).ravel() ** 2)[-3:]
    assert ghosts == pytest.approx([third / first] * 3, rel=0.05)


def test_one_spot_has_no_ghost_but_its_side_lobes():
    assert max(ghosts_of((731.5, 0, 0))[0]) < 0.02


def test_the_blurred_zero_order_is_no_ghost_although_it_outshines_each_of_many_spots():
    places_um = np.mgrid[-700:701:100, -650:651:100].reshape(2, -1).T
    places_um = places_um + np.random.default_rng(0).uniform(-25, 25, places_um.shape)
    (ideal, _, measured), _ = ghosts_of(*[(x_um, y_um, 1000) for x_um, y_um in places_um])
    assert measured == pytest.approx(ideal, abs=0.03)
