import cv2
import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from hologen.procedures.bench.brightness import unbalanced, white_per_um2, with_white
from hologen.target import Picture, Plane, Spot, Target
from labsite.designs import checks
from tests.support.optics.rehearsal import as_shipped
from tests.support.people import signed_in

SPOTS = [Spot(x_um=x, y_um=y) for x in (-200, -140, -80) for y in (-120, -40, 40, 120)]
# A white square of 80 µm, about x = 130 µm and y = 60 µm.
PIXELS = np.pad(np.full((40, 40), 255, np.uint8), 28)
WHITE_UM2 = 80**2


def square(power):
    return Picture.from_pixels(PIXELS, x_um=130, y_um=60, pixel_um=2, power=power)


def design(*powers, spots=SPOTS):
    return Target(planes=[Plane(z_um=0, spots=spots, pictures=[square(power) for power in powers])])


@pytest.fixture(scope="module")
def rig():
    return as_shipped()


def captured_ratio(rig, target):
    """The square's mean over the brightest spot's peak, in the camera's counts above black."""
    frame = rig.run("capture", target=target).last.frames[0].pixels.astype(float)
    frame -= np.percentile(frame, 10)

    def about(x_um, y_um, half_px):
        column, row = np.rint(rig.setup.mapping.to_pixels(x_um, y_um, 0)).astype(int).ravel()
        return frame[row - half_px : row + half_px + 1, column - half_px : column + half_px + 1]

    return about(130, 60, 8).mean() / max(about(spot.x_um, spot.y_um, 1).max() for spot in SPOTS)


def test_at_its_default_power_a_picture_and_the_spots_both_show_on_the_camera(rig):
    target = design(white_per_um2(design(), rig.setup.bench) * WHITE_UM2)
    assert 0.2 < captured_ratio(rig, target) < 0.5
    assert unbalanced(target, rig.setup.bench) == []


@pytest.mark.parametrize(
    ("power", "words", "least", "most"), [(1, "beside the spots", 0, 0.02), (2000, "is so bright", 2, 99)]
)
def test_a_picture_that_the_camera_shows_too_faint_or_too_bright_is_warned_of(rig, power, words, least, most):
    (warning,) = unbalanced(design(power), rig.setup.bench)
    assert words in warning.message
    assert least < captured_ratio(rig, design(power)) < most
    assert unbalanced(design(warning.power), rig.setup.bench) == []


def test_a_picture_drawn_first_suits_the_spots_that_follow(rig):
    power = white_per_um2(design(spots=[]), rig.setup.bench) * WHITE_UM2
    assert unbalanced(design(power), rig.setup.bench) == []


def test_a_new_picture_follows_bright_spots_or_else_the_other_pictures(rig):
    bench = rig.setup.bench
    bright = design(spots=[Spot(x_um=-80, y_um=40, power=50)])
    assert white_per_um2(bright, bench) == pytest.approx(50 * white_per_um2(design(), bench))
    assert white_per_um2(design(2, spots=[]), bench) == pytest.approx(2 / WHITE_UM2)


def test_a_picture_is_lost_beside_a_much_brighter_one_but_not_alone(rig):
    assert unbalanced(design(1, spots=[]), rig.setup.bench) == []
    (warning,) = unbalanced(design(100, 1, spots=[]), rig.setup.bench)
    assert (warning.picture, warning.power) == (1, 100)


def test_checks_warns_of_a_picture_that_the_camera_sees_only_in_part(rig):
    (warning,) = checks.warnings(design(1, spots=[]).shifted(y_um=200), rig.setup, [])
    assert "camera" in warning.message


def test_scaling_pictures_keeps_their_ratio():
    pictures = with_white(design(1, 0.25), 0.5).planes[0].pictures
    assert [picture.power for picture in pictures] == [WHITE_UM2 / 2, WHITE_UM2 / 8]


def test_checks_warns_of_a_faint_picture_and_gives_the_power_that_suits_it(member, hand_rig):
    draft = {"target": design(1).model_dump(mode="json"), "rig": hand_rig.rig.pk}
    answer = signed_in(member).post("/api/v1/drafts/check", draft, content_type="application/json").json()
    assert (answer["errors"], answer["warnings"]) == (0, 1)
    assert answer["problems"][0]["power"] == pytest.approx(answer["white_per_um2"] * WHITE_UM2, rel=0.01)


@pytest.mark.parametrize(
    ("name", "data", "power"),
    [
        ("square.png", cv2.imencode(".png", PIXELS)[1].tobytes(), WHITE_UM2 / 100),
        ("square.json", design(3).model_dump_json().encode(), 3),
    ],
    ids=["picture", "target file"],
)
def test_an_imported_picture_is_made_to_suit_and_a_target_file_keeps_its_powers(member, name, data, power):
    fields = {"file": SimpleUploadedFile(name, data), "pixel_um": 2, "white_per_um2": 0.01}
    answer = signed_in(member).post("/api/v1/drafts/read", fields)
    assert answer.json()["planes"][0]["pictures"][0]["power"] == power
