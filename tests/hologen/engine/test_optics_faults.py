"""Faults that users of other hologram engines met, each with the right answer."""

import numpy as np
import pytest
import torch

import hologen
from hologen import InputError, Optics, Target
from hologen.planes import plane_intensity
from hologen.propagation.fourier import FourierLayer
from tests.support.optics.physics import brute_fields

SMALL = Optics(width=192, height=108, focal_length_mm=8.8)


@pytest.mark.parametrize("method", ["network", "wgs"])
def test_a_spot_lands_where_it_was_asked_for_on_an_slm_that_is_not_square(method):
    optics = Optics(width=1272, height=1024, pitch_um=12.5, wavelength_nm=1064, focal_length_mm=100)
    levels = hologen.solve(Target.from_rows([[500, 0, 0]]), optics, method).levels
    assert levels.shape == (1024, 1272)
    near_um = np.linspace(-1, 1, 41)
    intensity = plane_intensity(levels, optics, 0, 500 + near_um, near_um)
    row, column = np.unravel_index(intensity.argmax(), intensity.shape)
    assert abs(near_um[row]) < 0.1
    assert abs(near_um[column]) < 0.1
    turns_per_column = np.diff(levels[0].astype(int)) % 256 / 256
    assert turns_per_column.mean() == pytest.approx(12.5 * 500 / (1.064 * 100_000), rel=1e-3)


@pytest.mark.parametrize("method", ["network", "wgs"])
def test_power_is_intensity_and_not_amplitude(method):
    target = Target.from_rows([[100, 20, 0, 1], [-70, 45, 300, 0.5]])
    bright, faint = (
        np.abs(brute_fields(hologen.solve(target, SMALL, method).levels, target.spots, SMALL)) ** 2
    )
    assert bright / faint == pytest.approx(2, rel=0.01)


@pytest.mark.parametrize("samples", [1, 11, 201])
@pytest.mark.parametrize("place", [[0, 0, 0], [120, -33, 400]])
def test_one_spot_holds_nearly_all_of_the_light_at_any_preview_size(place, samples):
    hologram = hologen.solve(Target.from_rows([place]), SMALL)
    assert 0.99 < hologram.efficiency <= 1
    near_um = (np.arange(samples) - samples // 2) * 0.7
    peak = plane_intensity(hologram.levels, SMALL, place[2], place[0] + near_um, place[1] + near_um).max()
    assert peak == pytest.approx(hologram.efficiency, abs=1e-4)


def test_gs_keeps_a_unit_field_and_gives_each_plane_amplitudes(monkeypatch):
    seen, round_trip = [], FourierLayer.round_trip

    def spy(layer, weights):
        field, got = round_trip(layer, weights)
        seen.append((weights.abs().cpu(), field.float().square().sum(0).sqrt().cpu()))
        return field, got

    monkeypatch.setattr(FourierLayer, "round_trip", spy)
    hologen.solve(Target.from_rows([[90, 11, -500, 4], [-60, 30, 0, 1], [15, -80, 500, 9]]), SMALL, "gs")
    assert len(seen) == 50
    for weights, magnitude in seen:
        torch.testing.assert_close(weights / weights[1], torch.tensor([2.0, 1.0, 3.0]))
        torch.testing.assert_close(magnitude, torch.ones_like(magnitude), atol=0.02, rtol=0)


def test_a_spot_past_the_reach_is_refused_with_the_range():
    with pytest.raises(InputError, match=r"Spot 1 \(x = 3,100 µm\) is outside .* x may reach 2,926 µm"):
        hologen.solve(Target.from_rows([[3100, 0, 0]]))
    with pytest.raises(InputError, match="At z = 20 mm, x may reach 1,181 µm"):
        hologen.solve(Target.from_rows([[1200, 0, 20000]]))
    with pytest.raises(InputError, match=r"Its z is 40 mm, and z may reach 33\.5 mm"):
        hologen.solve(Target.from_rows([[0, 0, 40000]]))


@pytest.mark.parametrize("method", ["network", "wgs", "gs", "superposition"])
def test_a_grating_of_eight_pixels_steps_by_32_levels(method):
    x_um = 0.532 * 8800 / (8 * 8)
    levels = hologen.solve(Target.from_rows([[x_um, 0, 0]]), SMALL, method).levels
    assert set(np.unique(np.diff(levels.astype(int)) % 256)) == {32}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[5, 5, 0], [9, 9, 0], [5, 5, 0]], "Spots 1 and 3 are in the same place"),
        (np.zeros((0, 3)), "The target has no spots"),
        ([[5, 5, 0, 0]], "Plane 1, spot 1, power must be more than 0"),
        ([[5, 5, 0], [np.nan, 5, 0]], "Plane 1, spot 2, x_um must be a finite number"),
        ([[5, 5, np.inf]], "Plane 1, z_um must be a finite number"),
    ],
)
def test_a_target_that_makes_no_sense_is_refused_by_name(rows, message):
    with pytest.raises(InputError, match=message):
        hologen.solve(Target.from_rows(rows), SMALL)


@pytest.mark.parametrize("method", hologen.METHODS)
@pytest.mark.parametrize(
    "rows",
    [
        [[50, 0, 0], [-50, 0, 0]],
        [[50, 10, 0], [50.1, 10, 0]],
        [[50, 10, 0, 1e30], [-20, 30, 0, 1e19]],
    ],
    ids=["nulls in the field", "nearly one place", "extreme powers"],
)
def test_no_nan_reaches_the_slm(rows, method, monkeypatch):
    def finite_levels(phase, dithered):
        assert phase.isfinite().all()
        return hologen.propagation.quantising.to_levels(phase, dithered)

    monkeypatch.setattr("hologen.solving.to_levels", finite_levels)
    assert hologen.solve(Target.from_rows(rows), SMALL, method).efficiency > 0.5
