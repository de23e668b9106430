import hashlib
from pathlib import Path

import numpy as np
import pytest
import torch

import hologen
from hologen import InputError, Optics, Target
from hologen.learned.network.method import SHIPPED
from hologen.planes import plane_intensity
from hologen.random_targets import KINDS, specimen
from tests.support.optics.physics import brute_fields, brute_figures

OPTICS = Optics(width=480, height=270, focal_length_mm=22)
LATTICE = specimen("lattice", 24, OPTICS, 3, planes=2)
SPOT_METHODS = [method for method in hologen.METHODS if method != "paper"]  # which reaches less deep
TARGETS = Path(__file__).parents[2] / "data" / "targets"


@pytest.mark.parametrize("method", ["network", "wgs"])
@pytest.mark.parametrize("kind", KINDS)
def test_the_weighted_methods_make_bright_even_spots(kind, method):
    target = specimen(kind, 25, OPTICS, 7)
    hologram = hologen.solve(target, OPTICS, method)
    efficiency, uniformity = brute_figures(hologram.levels, target.spots, OPTICS)
    assert efficiency > 0.78
    assert uniformity > 0.995
    assert (hologram.efficiency, hologram.uniformity) == pytest.approx((efficiency, uniformity), abs=1e-4)


@pytest.mark.parametrize("name", ["letters", "random-1000"])
def test_the_defaults_solve_reference_targets_at_full_size(name):
    hologram = hologen.solve(hologen.read_target(TARGETS / f"{name}.json"))
    assert hologram.levels.shape == (1080, 1920)
    assert hologram.levels.dtype == np.uint8
    assert hologram.efficiency > 0.78
    assert hologram.uniformity > 0.99


@pytest.mark.parametrize("along", [(25, 0), (0, 25)])
def test_a_line_of_spots_is_as_bright_down_the_slm_as_across_it(along):
    target = Target.from_rows([[n * along[0], n * along[1], 0] for n in range(-12, 12)])
    efficiency, uniformity = brute_figures(hologen.solve(target, OPTICS, "wgs").levels, target.spots, OPTICS)
    assert efficiency > 0.92
    assert uniformity > 0.995


def test_the_last_progress_is_what_the_parts_of_the_slm_give_together():
    seen, target = [], specimen("cloud", 25, OPTICS, 2)
    hologram = hologen.solve(target, OPTICS, "wgs", progress=seen.append)
    expected = brute_figures(hologram.levels, target.spots, OPTICS)
    assert (seen[-1].efficiency, seen[-1].uniformity) == pytest.approx(expected, abs=1e-3)


def test_bfloat16_reaches_the_same_evenness(monkeypatch):
    monkeypatch.setattr("hologen.propagation.fourier.fastest_dtype", lambda device: torch.bfloat16)
    optics = Optics(width=128, height=96, focal_length_mm=6)
    row = Target.from_rows([[17 * n, 0, 0] for n in range(1, 7)])
    eighths = Target.from_rows([[n * optics.field_um / 8, 9, 0] for n in range(-3, 4)])
    for target in (specimen("cloud", 12, optics, 1), row, eighths):
        assert brute_figures(hologen.solve(target, optics, "wgs").levels, target.spots, optics)[1] > 0.99


def test_the_network_is_more_uniform_than_the_baselines():
    optics = Optics(width=192, height=108, focal_length_mm=8.8)
    target = specimen("lattice", 24, optics, 3, planes=2)
    found = {method: hologen.solve(target, optics, method) for method in SPOT_METHODS}
    assert all(hologram.method == method for method, hologram in found.items())
    assert all(
        found["network"].uniformity > found[other].uniformity for other in ("gs", "sgd", "superposition")
    )
    assert found["gs"].efficiency > 0.85
    assert found["sgd"].efficiency > 0.8


def test_spots_too_near_for_their_powers_are_left_uneven_rather_than_dark():
    target = Target.from_rows([[50, 10, 0, 1], [50.1, 10, 0, 3], [-80, 40, 0, 1]])
    assert brute_figures(hologen.solve(target, OPTICS, "wgs").levels, target.spots, OPTICS)[0] > 0.09


def test_a_hologram_names_the_weights_that_made_it():
    assert hologen.solve(LATTICE, OPTICS).weights_sha256 == hashlib.sha256(SHIPPED.read_bytes()).hexdigest()
    assert hologen.solve(LATTICE, OPTICS, "wgs").weights_sha256 is None


@pytest.mark.parametrize("method", SPOT_METHODS)
def test_a_seed_decides_the_phase(method):
    first, again, other = (
        hologen.solve(LATTICE, OPTICS, method, seed, passes=3).levels for seed in (5, 5, 6)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("method", SPOT_METHODS)
def test_raising_from_progress_cancels(method):
    def cancel(progress):
        assert progress.passes == 1
        assert 0 <= progress.efficiency <= 1
        raise TimeoutError

    with pytest.raises(TimeoutError):
        hologen.solve(LATTICE, OPTICS, method, progress=cancel)


@pytest.mark.parametrize("method", ["network", "wgs", "gs", "sgd"])
def test_a_spent_time_budget_stops_the_passes(method):
    assert hologen.solve(LATTICE, OPTICS, method, time_budget_s=1e-9).passes <= 4


@pytest.mark.parametrize(
    ("method", "wanted"), [("network", 0.999), ("wgs", 0.9), ("wgs", 0.999), ("gs", 0.6), ("sgd", 0.6)]
)
def test_a_wanted_uniformity_is_reached(method, wanted):
    target = specimen("cloud", 20, OPTICS, 1)
    hologram = hologen.solve(target, OPTICS, method, uniformity=wanted)
    assert brute_figures(hologram.levels, target.spots, OPTICS)[1] > wanted - 3e-4
    assert hologram.passes < 50


@pytest.mark.parametrize("method", ["network", "wgs"])
def test_a_measured_beam_is_allowed_for(method):
    rows, columns = np.indices((270, 480))
    beam = np.exp(-((rows - 100) ** 2 + (columns - 200) ** 2) / 90**2)
    told, untold = (hologen.solve(LATTICE, OPTICS, method, beam=given).levels for given in (beam, None))
    assert brute_figures(told, LATTICE.spots, OPTICS, beam)[1] > 0.995
    assert brute_figures(untold, LATTICE.spots, OPTICS, beam)[1] < 0.97


@pytest.mark.parametrize("method", ["network", "wgs"])
def test_a_warm_start_gives_new_powers_and_keeps_the_spots_phases(method):
    before = hologen.solve(LATTICE, OPTICS, method)
    target = LATTICE.with_powers(np.linspace(0.9, 1.1, len(LATTICE.spots)))
    after = hologen.solve(target, OPTICS, method, seed=9, start=before)
    assert after.uniformity > 0.995
    old, new = (brute_fields(hologram.levels, target.spots, OPTICS) for hologram in (before, after))
    assert np.abs(np.angle(new / old)).max() < 0.05


def test_a_warm_start_does_not_keep_a_spot_that_was_deleted():
    spots = specimen("cloud", 20, OPTICS, 1).spots
    rows = np.column_stack((spots.x_um, spots.y_um, spots.z_um))
    before = hologen.solve(Target.from_rows(rows), OPTICS)
    after = hologen.solve(Target.from_rows(rows[1:]), OPTICS, start=before, uniformity=0.99)
    powers = np.abs(brute_fields(after.levels, spots, OPTICS)) ** 2
    assert powers[0] < 0.01 * powers[1:].min()


@pytest.mark.parametrize("method", ["gs", "sgd", "superposition"])
def test_the_baselines_go_on_from_a_warm_start(method):
    start = hologen.solve(LATTICE, OPTICS, "gs")
    assert (
        hologen.solve(LATTICE, OPTICS, method, 9, start=start, passes=1).efficiency > start.efficiency - 0.05
    )


def test_a_warm_start_for_other_spots_does_no_harm():
    start = hologen.solve(specimen("cloud", 5, OPTICS, 1), OPTICS)
    assert np.array_equal(
        hologen.solve(LATTICE, OPTICS, start=start).levels, hologen.solve(LATTICE, OPTICS).levels
    )


def test_a_vortex_is_a_dark_core_whose_phase_winds_by_its_charge():
    target = Target.from_rows([[100, 50, 0, 1, 3], [-120, -40, 0, 1, 0]])
    hologram = hologen.solve(target, OPTICS)
    assert brute_figures(hologram.levels, target.spots, OPTICS)[1] > 0.995
    core, plain = (
        plane_intensity(hologram.levels, OPTICS, 0, np.array([x]), np.array([y]))
        for x, y in ((100, 50), (-120, -40))
    )
    assert core < 1e-3 * plain
    angles = np.linspace(0, 2 * np.pi, 25)
    ring = Target.from_rows(np.column_stack((100 + 5 * np.cos(angles), 50 + 8 * np.sin(angles), 0 * angles)))
    phase = np.unwrap(np.angle(brute_fields(hologram.levels, ring.spots, OPTICS)))
    assert phase[-1] - phase[0] == pytest.approx(3 * 2 * np.pi)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "magic"}, "There is no method 'magic'"),
        ({"seed": -1}, "seed must be at least 0"),
        ({"uniformity": 99}, "uniformity must be at most 1"),
        ({"beam": np.ones((480, 270))}, "The beam has 270 × 480 pixels, and the SLM has 480 × 270"),
        ({"beam": np.zeros((270, 480))}, "hold some light"),
        ({"beam": -np.ones((270, 480))}, "nowhere negative"),
        ({"start": np.zeros((270, 480))}, "8-bit levels"),
        ({"beam": "beam.png"}, "The beam must be a numpy array of numbers, not a str"),
        ({"start": Path("phase.png")}, "The starting phase must be a numpy array"),
        ({"weights": "gone"}, "gone: No such file"),
        ({"target": "spots.csv"}, "Make the str a Target first"),
        ({"optics": "wgs"}, "The optics must be an Optics"),
        ({"method": "wgs", "weights": SHIPPED}, "The method wgs has no weights"),
    ],
)
def test_a_bad_option_is_refused_by_name(options, message):
    with pytest.raises(InputError, match=message):
        hologen.solve(**{"target": LATTICE, "optics": OPTICS} | options)
