import io
import math
from xml.etree import ElementTree

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from scipy.io import savemat

from hardware.rigfile import REFERENCE
from hardware.simulator.bench import SimulatedBench
from hologen.optics import Optics
from hologen.procedures import Bench, Setup
from hologen.procedures.bench import reach
from hologen.procedures.bench.description import Geometry
from hologen.target import Picture, Plane, Target
from labsite.designs import checks
from labsite.designs.examples import example
from labsite.designs.thumbnails import thumbnail
from tests.support.lab import ROOT, TARGET_FILE
from tests.support.people import signed_in

ROWS = np.array([[10.0, 20, 0], [30, 40, 1000]])


def reference_setup(offset_um=(0, 0, 0)):
    description = SimulatedBench.from_file(REFERENCE).description.model_dump()
    return Setup(Bench.model_validate(description | {"geometry": {"target_offset_um": offset_um}}), [])


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("spots.npy", lambda file: np.save(file, ROWS)),
        ("spots.mat", lambda file: savemat(file, {"spots": ROWS})),
        ("spots.txt", lambda file: np.savetxt(file, ROWS)),
    ],
)
def test_an_upload_is_read_as_the_command_line_reads_it(member, name, write):
    write(data := io.BytesIO())
    answer = signed_in(member).post(
        "/api/v1/drafts/read", {"file": SimpleUploadedFile(name, data.getvalue())}
    )
    assert Target.model_validate(answer.json()) == Target.from_rows(ROWS, "spots")


def test_the_reach_that_is_drawn_is_where_the_phase_aliases():
    near, focus, far = checks.outline(reference_setup()).reach_um
    half_field_um = 0.532 * 88_000 / 16
    assert focus == pytest.approx((half_field_um, half_field_um, 0))
    assert far == pytest.approx(
        (0, half_field_um * (1 - 1080 / 1920), half_field_um * 88_000 / 7680), abs=0.01
    )
    assert near[2] == -far[2]


def test_each_doubtful_spot_gets_one_warning_with_its_reason():
    rows = [(500, 0, -9000), (500, 1, -9000), (5, 5, 0), (300, 0, 0), (312, 0, 0), (5, 5, 9000)]
    found = checks.warnings(Target.from_rows(rows), reference_setup(), [])
    assert [(problem.plane, problem.spot) for problem in found] == [(0, 0), (0, 1), (1, 0), (1, 1), (1, 2)]
    for problem, words in zip(found[1:4], ("told apart", "zero order", "camera"), strict=True):
        assert words in problem.message


def test_a_move_is_checked_as_its_run_would_be_and_an_empty_trap_is_in_nobodys_way():
    spots = [{"x_um": 100, "y_um": 100, "moves": [(140, 100, 0)]}, {"x_um": 120, "y_um": 100}]
    target = Target(planes=[{"z_um": 0, "spots": spots}])
    (problem,) = checks.errors(target, reference_setup())
    assert "run into each other" in problem.message
    assert checks.errors(target, reference_setup(), [True, False]) == []


def test_the_letters_are_the_reference_target():
    assert example("letters") == Target.model_validate_json(
        (ROOT / "tests/data/targets/letters.json").read_bytes()
    )


@pytest.mark.parametrize("offset_um", [(0, 0, 0), (200, -100, 2000)])
@pytest.mark.parametrize("seed", range(5))
def test_any_cloud_fits_the_rig_once_it_is_scaled(seed, offset_um):
    setup, random = reference_setup(offset_um), np.random.default_rng(seed)
    rows = random.normal(size=(12, 3)) * 10 ** random.uniform((3, 3, 3), (5, 5, 6))
    across, depth = checks.scale_to_fit(Target.from_rows(rows), setup)
    fitted = (rows + offset_um) * (across, across, depth) - offset_um
    assert reach.problems(Target.from_rows(fitted), setup) == []


def test_a_rig_that_is_hidden_from_a_person_tells_them_nothing(member, hand_rig):
    hand_rig.rig.operators_only = True
    hand_rig.rig.save()
    client, draft = signed_in(member), {"target": TARGET_FILE, "rig": hand_rig.rig.pk}
    assert client.get(f"/api/v1/drafts/limits/{hand_rig.rig.pk}").status_code == 404
    for path in ("check", "previews/tab"):
        assert (
            client.post(f"/api/v1/drafts/{path}", draft, content_type="application/json").status_code == 404
        )


@pytest.mark.parametrize(
    ("target", "dots", "images"),
    [
        (Target(planes=()), 0, 0),
        (example("letters"), 64, 0),
        (example("beams"), 0, 4),
        (Target(planes=(Plane(z_um=0, pictures=(Picture.from_pixels(np.eye(4)),)),)), 0, 1),
    ],
    ids=["empty", "spots", "shapes", "picture"],
)
def test_a_thumbnail_shows_all_that_a_target_holds(target, dots, images):
    drawing = ElementTree.fromstring(thumbnail(target))
    assert drawing.find("{*}path").get("d").count("M") == dots
    assert len(drawing.findall("{*}image")) == images


def test_a_thumbnail_shows_discs_and_the_way_of_each_spot_that_moves():
    cells, move = (ElementTree.fromstring(thumbnail(example(slug))) for slug in ("cells", "move"))
    assert len(cells.findall("{*}circle")) == len(example("cells").discs)
    way = move.findall("{*}path")[1].get("d")
    assert (way.count("M"), way.count("L")) == (16, 32)


def test_a_thumbnail_is_the_same_wherever_in_the_field_the_design_lies():
    here, there = (Target.from_rows([(x_um, 40, 0), (x_um + 50, 90, 0)]) for x_um in (-25, 900))
    assert thumbnail(here) == thumbnail(there)


def test_discs_shapes_and_moves_fit_the_rig_once_they_are_scaled():
    for item in (
        {"discs": [{"x_um": 4000, "y_um": 0, "diameter_um": 2000}]},
        {"shapes": [{"kind": "flat_top", "x_um": 4000, "width_um": 2000, "height_um": 100}]},
        {"spots": [{"x_um": 100, "y_um": 0, "moves": [(5000, 0, 0)]}]},
    ):
        setup = reference_setup()
        across, _ = checks.scale_to_fit(Target(planes=[{"z_um": 0, **item}]), setup)
        assert across * 5000 == pytest.approx(
            checks.FIT_MARGIN * checks.outline(setup).camera_um.right, rel=0.01
        )


def test_a_thumbnail_of_a_large_picture_is_small_and_keeps_a_lone_pixel():
    pixels = np.zeros((1024, 512))
    pixels[:512] = np.random.default_rng(0).random((512, 512))
    pixels[803, 101] = 1
    drawing = thumbnail(Target(planes=(Plane(z_um=0, pictures=(Picture.from_pixels(pixels),)),)))
    assert len(drawing) < 20_000
    small = Picture(png=ElementTree.fromstring(drawing).find("{*}image").get("href").partition(",")[2]).pixels
    assert np.argwhere(small[64:]).tolist() == [[803 // 8 - 64, 101 // 8]]


def test_at_a_high_aperture_the_reach_that_is_drawn_follows_the_rigs_pupil():
    optics = Optics(focal_length_mm=4.32, refractive_index=1.33)
    changes = {"optics": optics, "geometry": Geometry(pupil_mm=2 * 4.32 * 0.8)}
    *_, (_, _, deepest_um) = checks.outline(
        Setup(reference_setup().bench.model_copy(update=changes))
    ).reach_um
    assert deepest_um == pytest.approx(optics.field_um / 2 / math.tan(math.asin(0.8 / 1.33)))
