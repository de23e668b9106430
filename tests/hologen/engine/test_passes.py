"""Both kinds of passes, against plain sums over the pixels."""

import numpy as np
import pytest
import torch

import hologen
from hologen import Optics, Plane, Spot, Target
from hologen.propagation.fourier import fastest_dtype
from hologen.propagation.passes import LayerPasses
from hologen.propagation.pupil import Pupil
from hologen.propagation.strips.passes import StripPasses
from hologen.random_targets import specimen
from tests.support.optics.physics import brute_fields

OPTICS = Optics(width=500, height=203, focal_length_mm=20)
BEAM = np.random.default_rng(1).uniform(0.2, 1, (OPTICS.height, OPTICS.width))
EDGE_UM = OPTICS.reach_um(0)[0]
TARGETS = {
    "one spot": Target.from_rows([[30, -20, 100]]),
    "lattice": specimen("lattice", 40, OPTICS, 1, planes=3),
    "free cloud": specimen("free cloud", 30, OPTICS, 1),
    "the corners of the reach": Target.from_rows(
        [[x, y, 0] for x in (-EDGE_UM, 5) for y in (-0.99 * EDGE_UM, 0.97 * EDGE_UM)]
        + [[0, 0, -6000], [9, 0, 6000]]
    ),
}
KINDS = pytest.mark.parametrize("kind", [StripPasses, LayerPasses])


def kernels(spots, pixels=np.s_[:, :]):
    """(K, rows, columns), from the formula in docs/method.md."""
    y, x = (np.indices(BEAM.shape) - (np.array(BEAM.shape)[:, None, None] - 1) / 2)[:, *pixels] * 8
    at_x, at_y, at_z = (each[:, None, None] for each in (spots.x_um, spots.y_um, spots.z_um))
    return np.exp(2j * np.pi * (x * at_x + y * at_y + at_z * (x**2 + y**2) / 4e4) / (0.532 * 2e4))


def weights_for(spots):
    return np.exp(2j * np.pi * np.random.default_rng(0).random(len(spots))) / len(spots) ** 0.5


def turn_between(phase, field):
    return np.angle(np.exp(1j * phase.numpy()) * field.conj())


@KINDS
@pytest.mark.parametrize("pixels", [np.s_[:, :], np.s_[1::2, 2::3]], ids=["whole", "subsample"])
@pytest.mark.parametrize("name", TARGETS)
def test_a_pass_shows_the_phase_of_the_weighted_sum_and_measures_what_the_spots_get(kind, name, pixels):
    spots = TARGETS[name].spots
    passes, waves = kind(Pupil.of(OPTICS, BEAM, torch.device("cpu"))[pixels], spots), kernels(spots, pixels)
    state, got = passes.weighted(weights_for(spots))
    phase = passes.phase(state)
    assert np.median(np.abs(turn_between(phase, np.tensordot(weights_for(spots), waves, 1)))) < 0.01
    light = (BEAM / BEAM.mean())[pixels] * np.exp(1j * phase.numpy())
    expected = (light * waves.conj()).mean((1, 2))
    # bfloat16, where the processor has it, rounds a number near 1 by up to 2e-3. Most of that cancels.
    coarse = kind is LayerPasses and fastest_dtype(torch.device("cpu")) == torch.bfloat16
    near = pytest.approx(expected, abs=1e-3 if coarse else 4e-4)
    assert (got, passes.showing(phase)[1]) == (near, near)


@KINDS
def test_turning_adds_the_spots_light_to_each_pixel_and_leaves_the_old_phase_alone(kind):
    spots = TARGETS["lattice"].spots
    passes, light = kind(Pupil.of(OPTICS, device=torch.device("cpu")), spots), 0.2 * weights_for(spots)
    before = np.random.default_rng(2).uniform(-9, 9, BEAM.shape).astype(np.float32)
    state, _ = passes.showing(torch.tensor(before))
    expected = np.exp(1j * before) + np.tensordot(light, kernels(spots), 1)
    assert np.abs(turn_between(passes.phase(passes.turned(state, light)[0]), expected)).max() < 0.02
    gained = passes.turned(state, light, change=True)[1]
    assert gained == pytest.approx(
        passes.turned(state, light)[1] - passes.showing(torch.tensor(before))[1], abs=1e-4
    )
    assert np.abs(turn_between(passes.phase(state), np.exp(1j * before))).max() < 0.01


@KINDS
def test_scattered_light_is_missing_from_the_spots(kind):
    spots = TARGETS["one spot"].spots
    signs = torch.tensor(np.random.default_rng(3).choice(np.float32([-1, 1]), BEAM.shape))
    _, got = kind(Pupil.of(OPTICS, device=torch.device("cpu")), spots).weighted(
        np.ones(1, complex), signs, 0.7
    )
    assert abs(got[0]) == pytest.approx(np.cos(0.7), abs=1e-3)


@pytest.mark.parametrize("method", ["network", "wgs"])
@pytest.mark.parametrize("phases_rad", [[0.0] * 9, [0.3, None, -2, 3.1, None, 1, 1, None, 9]])
def test_spots_get_the_phases_that_are_set_and_are_even(method, phases_rad):
    spots = [Spot(x_um=n % 3 * 40 + 20, y_um=n // 3 * 40 - 90, phase_rad=p) for n, p in enumerate(phases_rad)]
    target = Target(planes=[Plane(z_um=50, spots=spots)])
    got = brute_fields(hologen.solve(target, OPTICS, method).levels, target.spots, OPTICS)
    assert np.nanmax(np.abs(np.angle(got * np.exp(-1j * target.spots.phase_rad)))) < 0.03
    assert np.abs(got).min() ** 2 > 0.99 * np.abs(got).max() ** 2 > 0.02
