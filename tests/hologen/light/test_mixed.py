import numpy as np
import pytest

import hologen
from hologen import DarkRegion, Disc, InputError, Optics, Picture, Plane, Spot, Target
from hologen.planes import plane_intensity
from tests.support.optics.light import judged, scene
from tests.support.optics.physics import brute_figures, disc_light

OPTICS = Optics(width=480, height=270, focal_length_mm=22)
ROWS, COLUMNS = np.indices((48, 64))
RAMP = (COLUMNS + ROWS / 3) / 79
SPOTS = [Spot(x_um=x, y_um=y) for x in (-330, -290, -250) for y in (-40, 0, 40)]


def seen(levels, z_um, area, shape):
    """Each pixel's share of the light."""
    x_um, y_um = (
        centre + ((np.arange(5 * n) + 0.5) / (5 * n) - 0.5) * extent
        for centre, extent, n in ((area.x_um, area.width_um, shape[1]), (area.y_um, area.height_um, shape[0]))
    )
    mean = plane_intensity(levels, OPTICS, z_um, x_um, y_um).reshape(shape[0], 5, shape[1], 5).mean((1, 3))
    return mean * area.width_um * area.height_um / mean.size / np.prod(OPTICS.spot_um)


def test_pictures_behind_one_another_appear_in_the_mean_of_several_frames():
    pictures = {z_um: Picture.from_pixels(scene(seed), x_um=30) for seed, z_um in enumerate((-2000, 0, 2000))}
    target = Target(planes=[Plane(z_um=z_um, pictures=[picture]) for z_um, picture in pictures.items()])
    optics = Optics(width=256, height=192, focal_length_mm=16)
    hologram = hologen.solve(target, optics, frames=4, passes=30)
    assert (hologram.method, len(hologram.frames), hologram.passes) == ("lbfgs", 4, 30)
    for z_um, picture in pictures.items():
        psnr_db, efficiency = judged(hologram.frames, optics, z_um, picture)
        assert psnr_db > 35
        assert efficiency > 0.25
        assert judged(hologram.frames[:1], optics, z_um, picture)[0] < 20


def test_flat_tops_side_by_side_are_even_and_share_the_light_by_their_powers():
    pictures = [
        Picture.from_pixels(np.ones((14, 14)), x_um=200 * k - 200, y_um=70 * k, power=1 + k) for k in range(3)
    ]
    hologram = hologen.solve(Target(planes=[Plane(z_um=0, pictures=pictures)]), OPTICS)
    psnrs_db, shares = np.transpose([judged(hologram.frames, OPTICS, 0, picture) for picture in pictures])
    assert psnrs_db.min() > 36
    assert shares / shares[0] == pytest.approx([1, 2, 3], rel=0.04)
    assert shares.sum() > 0.55


def test_discs_beside_a_picture_are_even_and_get_their_share():
    picture = Picture.from_pixels(scene(0), x_um=200, power=4)
    discs = [Disc(x_um=-300, y_um=60 * k, diameter_um=20) for k in range(4)]
    target = Target(planes=[Plane(z_um=0, pictures=[picture]), Plane(z_um=300, discs=discs)])
    hologram = hologen.solve(target, OPTICS, passes=30)
    psnr_db, share = judged(hologram.frames, OPTICS, 0, picture)
    assert psnr_db > 35
    assert disc_light(hologram.levels, target.discs, OPTICS)[0] == pytest.approx(share / 4, rel=0.04)


def test_each_frame_of_spots_makes_them_by_itself():
    target = Target(planes=[Plane(z_um=0, spots=SPOTS)])
    hologram = hologen.solve(target, OPTICS, "wgs", frames=2)
    efficiencies, uniformities = np.transpose(
        [brute_figures(f, target.spots, OPTICS) for f in hologram.frames]
    )
    assert not np.array_equal(*hologram.frames)
    assert uniformities.min() > 0.99
    assert hologram.efficiency == pytest.approx(efficiencies.mean(), abs=1e-3)


def test_a_picture_shares_the_light_with_spots_by_its_power():
    picture = Picture.from_pixels(RAMP, x_um=100, power=18)
    target = Target(planes=[Plane(z_um=0, pictures=[picture]), Plane(z_um=1500, spots=SPOTS)])
    hologram = hologen.solve(target, OPTICS, "wgs")
    image = seen(hologram.levels, 0, picture, RAMP.shape)
    efficiency, uniformity = brute_figures(hologram.levels, target.spots, OPTICS)
    assert hologram.method == "wgs+lbfgs"
    assert judged(hologram.frames, OPTICS, 0, picture)[0] > 35
    assert uniformity > 0.98
    assert image.sum() / efficiency == pytest.approx(2, rel=0.03)


def test_spots_that_lie_on_a_picture_are_even_and_get_their_share():
    picture = Picture.from_pixels(RAMP, x_um=-290, power=18)
    target = Target(planes=[Plane(z_um=0, spots=SPOTS, pictures=[picture])])
    levels = hologen.solve(target, OPTICS, "wgs").levels
    efficiency, uniformity = brute_figures(levels, target.spots, OPTICS)
    assert uniformity > 0.98
    assert seen(levels, 0, picture, RAMP.shape).sum() / efficiency == pytest.approx(3, rel=0.1)


@pytest.mark.parametrize("z_um", [0, 1200], ids=["on ghosts", "in the blur of the spots"])
def test_a_dark_region_loses_its_light_and_the_spots_stay_even(z_um):
    region = DarkRegion(x_um=-180, y_um=0, width_um=90, height_um=120)
    plain = Target(planes=[Plane(z_um=0, spots=SPOTS)])
    guarded = Target(planes=[*plain.planes, Plane(z_um=z_um, dark=[region])])
    before, after = (hologen.solve(target, OPTICS) for target in (plain, guarded))
    assert after.method == "wgs+lbfgs"
    assert (
        seen(after.levels, z_um, region, (20, 20)).sum()
        < 0.05 * seen(before.levels, z_um, region, (20, 20)).sum()
    )
    assert after.uniformity > 0.99
    assert after.efficiency > 0.4  # out of focus, the region shades part of each spot's cone of light


def test_a_spot_in_a_dark_region_is_refused():
    region = DarkRegion(x_um=-290, y_um=0, width_um=10, height_um=10)
    with pytest.raises(InputError, match="Spot 5 lies in a dark region of plane 1"):
        hologen.solve(Target(planes=[Plane(z_um=0, spots=SPOTS, dark=[region])]), OPTICS)


def test_a_picture_past_the_reach_is_refused():
    with pytest.raises(InputError, match=r"A picture in plane 1 \(out to \|x\| = 792 µm\) is outside"):
        hologen.solve(Target(planes=[Plane(z_um=0, pictures=[Picture.from_pixels(RAMP, x_um=600)])]), OPTICS)


@pytest.mark.parametrize(
    ("pixels", "message"),
    [
        (np.zeros((4, 4)), "black all over"),
        (-RAMP, "none of them negative"),
        (np.ones((2, 2000)), "may have at most 1024"),
    ],
)
def test_pixels_that_are_no_picture_are_refused(pixels, message):
    with pytest.raises(InputError, match=message):
        Picture.from_pixels(pixels)


def test_a_picture_under_a_dark_region_is_refused():
    plane = Plane(
        z_um=0,
        pictures=[Picture.from_pixels(RAMP)],
        dark=[DarkRegion(x_um=0, y_um=0, width_um=500, height_um=500)],
    )
    with pytest.raises(InputError, match="Dark regions cover all"):
        hologen.solve(Target(planes=[plane]), OPTICS)
