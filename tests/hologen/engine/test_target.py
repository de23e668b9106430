import json
import subprocess
import sys

import numpy as np
import pytest

import hologen
from hologen import InputError, Optics, Target, reach
from hologen.errors import checked
from hologen.target import MAX_SPOTS


def test_the_reference_bench_has_its_published_figures():
    optics = Optics()
    assert optics.spot_um == pytest.approx((3.05, 5.4), abs=0.02)
    assert optics.reach_um(0) == pytest.approx((2926, 2926))
    assert optics.reach_um(-20_000)[0] == pytest.approx(1180, abs=1)
    assert optics.depth_of_focus_um == pytest.approx(0.532 / 0.1**2, rel=0.01)


def test_rows_are_gathered_into_planes_by_depth():
    target = Target.from_rows([[1, 2, 50, 0.5], [3, 4, -50, 1], [5, 6, 50, 2]])
    assert [plane.z_um for plane in target.planes] == [-50, 50]
    assert target.spots.power.tolist() == [1, 0.5, 2]
    assert target.spots.plane.tolist() == [0, 1, 1]
    assert target.shifted(x_um=10, z_um=5).spots.x_um.tolist() == [13, 11, 15]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"version": 3, "planes": []}', "version must be 1 or 2"),
        ('{"planes": [{"z_um": 0, "spots": [{"x_um": 1}]}]}', "Plane 1, spot 1, y_um is missing"),
        (
            '{"planes": [{"z_um": 0, "spots": [{"x_um": 1, "y_um": 1, "powr": 2}]}]}',
            "spot 1, powr is not a known field",
        ),
        ('{"planes": [{"z_um": 0, "pictures": [{"png": "AAAA"}]}]}', "picture 1, png: this is not a PNG"),
        ('{"planes": ' + "[" * 100_000, "not valid JSON"),
    ],
    ids=["version", "missing", "misspelt", "picture", "nested"],
)
def test_a_faulty_target_file_is_refused_with_the_place(text, message):
    with pytest.raises(InputError, match=message):
        checked(Target, text)


@pytest.mark.parametrize(
    ("rows", "message"), [(np.zeros((100_001, 3)), "100,001 spots"), ([[1, 2, 3], [4, 5]], "same length")]
)
def test_unusable_rows_are_refused(rows, message):
    with pytest.raises(InputError, match=message):
        Target.from_rows(rows)


def test_the_largest_target_is_within_the_limits_on_json():
    cloud = Target.from_rows([[0, 0, 0]]).model_dump(mode="json")
    cloud["planes"] *= MAX_SPOTS
    assert len(checked(Target, json.dumps(cloud)).planes) == 100_000


def test_a_name_loses_its_nuls():
    assert checked(Target, r'{"name": "a\u0000b", "planes": []}').name == "ab"


def two_spots(first, second):
    return Target.from_rows([[40, 0, 0, first], [-60, 50, 0, second]])


@pytest.mark.parametrize("powers", [(1, 1e-320), (1e-320, 1e-320), (1e6, 9e-7), (1e-30, 9e-31)])
def test_a_power_too_faint_to_compute_with_is_refused_by_name(powers):
    assert "Spot 2 (power " in reach.problems(two_spots(*powers), Optics())[-1].message


def test_a_picture_too_faint_beside_a_spot_is_refused():
    picture = hologen.Picture.from_pixels(np.ones((4, 4)), power=1e-13)
    plane = hologen.Plane(z_um=0, spots=[{"x_um": 90, "y_um": 0}], pictures=[picture])
    with pytest.raises(InputError, match=r"A picture in plane 1 \(power 1e-13\) is too faint"):
        reach.check(Target(planes=[plane]), Optics())


@pytest.mark.parametrize("method", hologen.METHODS)
@pytest.mark.parametrize("powers", [(1, 1e-12), (1e30, 1e30), (1e-30, 1e-30)])
def test_the_extreme_powers_that_are_allowed_give_finite_figures(powers, method):
    optics = Optics(width=32, height=32, focal_length_mm=10)
    hologram = hologen.solve(two_spots(*powers), optics, method, passes=3)
    assert np.isfinite([hologram.efficiency, hologram.uniformity, hologram.spread]).all()


def test_reweighting_never_takes_a_power_past_the_limits():
    target = two_spots(1, 1).with_powers(np.array([2e30, 1.0]))
    assert target.spots.power == pytest.approx([1e30, 1e18])
    assert reach.problems(target, Optics()) == []


def test_spots_that_melt_together_are_pointed_out_and_not_refused():
    target = Target.from_rows([[0, 0, -900], [100, 0, 0], [200, 0, 0], [101, 2, 0]])
    assert reach.problems(target, Optics()) == []
    assert [(problem.plane, problem.spot) for problem in reach.crowded(target, Optics())] == [(1, 0), (1, 2)]


def test_targets_and_optics_load_no_torch():
    program = (
        "import sys, hologen; hologen.Target, hologen.Optics, hologen.METHODS; print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"
