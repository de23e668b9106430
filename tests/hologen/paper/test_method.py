"""The method `paper`: one forward pass of the paper's network, on any bench."""

import numpy as np
import pytest

import hologen
from hologen import InputError, Optics, Picture, Plane, Spot, Target
from hologen.learned.network.method import SHIPPED as NETWORK_WEIGHTS
from hologen.learned.paper.rigs import method
from hologen.learned.paper.rigs.recipe import RigRecipe
from hologen.learned.paper.volumes import letters_volume
from hologen.planes import plane_intensity
from hologen.training.trainer import WEIGHTS, train
from tests.support.optics.physics import brute_fields, exact_fields

WIDE = Optics(width=320, height=180, focal_length_mm=15)


def step_um(optics):
    """The depth over which a spot spreads to 8 spot widths."""
    aperture = max(optics.width, optics.height) * optics.pitch_um / (1000 * optics.focal_length_mm)
    return 8 * optics.refractive_index * optics.wavelength_nm / 1000 / aperture**2


@pytest.mark.parametrize("optics", [WIDE, Optics(width=201, height=255, pitch_um=12.5, wavelength_nm=1064)])
def test_every_dot_of_the_five_letters_is_lit_and_stands_out_in_its_plane(optics):
    planes, rows, columns = letters_volume().nonzero()
    size_um = 3.3 * min(optics.spot_um)
    places = np.c_[(columns - 30) * size_um, (rows - 30) * size_um, (planes - 1) * step_um(optics)]
    target = Target.from_rows(places)
    hologram, spots = hologen.solve(target, optics, "paper"), target.spots
    powers = abs(brute_fields(hologram.levels, spots, optics)) ** 2
    assert (hologram.method, hologram.passes) == ("paper", 1)
    assert powers.sum() > 0.65
    assert powers.min() > 0.4 * powers.mean()
    sites = np.unique(places[:, :2], axis=0)
    every = Target.from_rows([(*site, z_um) for site in sites for z_um in np.unique(spots.z_um)]).spots
    dark = every[~(np.c_[every.x_um, every.y_um, every.z_um][:, None] == places).all(2).any(1)]
    assert np.quantile(abs(brute_fields(hologram.levels, dark, optics)) ** 2, 0.95) < powers.min() / 2


def test_spots_between_pixels_and_planes_get_their_powers_at_a_high_aperture():
    optics = Optics(width=128, height=128, focal_length_mm=1, refractive_index=1.33)
    rng = np.random.default_rng(0)
    places = rng.uniform(-1, 1, (12, 3)) * (18, 18, 2.4 * step_um(optics)) + (0, 0, 4)
    target = Target.from_rows(np.c_[places, np.tile([1, 3], 6)])
    spots = target.spots
    powers = abs(exact_fields(hologen.solve(target, optics, "paper").levels, spots, optics)) ** 2
    assert powers.sum() > 0.6
    assert 2.3 < powers[spots.power == 3].mean() / powers[spots.power == 1].mean() < 4.2


def test_a_picture_has_its_light_where_it_is_bright():
    picture = Picture.from_pixels(np.kron([[1, 0], [0.5, 1]], np.ones((8, 8))), x_um=90, y_um=-40, pixel_um=8)
    levels = hologen.solve(Target(planes=[Plane(z_um=900, pictures=[picture])]), WIDE, "paper").levels
    offsets_um = np.arange(-63, 64, 2.0)
    light = plane_intensity(levels, WIDE, 900, 90 + offsets_um, offsets_um - 40)
    quarters = light.reshape(2, 32, 2, 32).mean((1, 3))
    np.testing.assert_allclose(quarters / quarters.max(), [[1, 0], [0.5, 1]], atol=0.2)
    assert light.sum() * 4 / np.prod(WIDE.spot_um) > 0.6


def test_bands_of_rows_give_the_field_of_the_whole_raster(monkeypatch):
    target = Target.from_rows(np.random.default_rng(1).uniform(-1, 1, (40, 3)) * (40, 480, 100))
    whole = hologen.solve(target, WIDE, "paper").levels
    monkeypatch.setattr(method, "BAND_ROWS", 128)
    assert np.mean(hologen.solve(target, WIDE, "paper").levels != whole) < 0.01


@pytest.mark.parametrize(
    ("planes", "words"),
    [
        ([(0, {}), (5.1, {})], r"745 µm deep. On this bench, the method “paper” can cover only 731 µm"),
        ([(0, {"phase_rad": 1})], "cannot make light with a set phase"),
    ],
)
def test_what_the_network_cannot_make_is_refused(planes, words):
    target = Target(
        planes=[Plane(z_um=z * step_um(WIDE), spots=[Spot(x_um=9, y_um=9, **more)]) for z, more in planes]
    )
    with pytest.raises(InputError, match=words):
        hologen.solve(target, WIDE, "paper")


def test_weights_that_are_hardly_trained_make_no_spots_and_those_of_another_method_are_refused(tmp_path):
    train(
        RigRecipe(samples=2, epochs=1, batch=2, learning_rate=1e-3, width=4, validation_samples=2), tmp_path
    )
    target = Target.from_rows([(30, 40, -2 * step_um(WIDE)), (-50, 10, 2 * step_um(WIDE))])
    assert hologen.solve(target, WIDE, "paper", weights=tmp_path / WEIGHTS).efficiency < 0.3
    with pytest.raises(
        InputError, match="weights for the method network, but you asked for the method paper"
    ):
        hologen.solve(target, WIDE, "paper", weights=NETWORK_WEIGHTS)
