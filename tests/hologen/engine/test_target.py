import subprocess
import sys

import numpy as np
import pytest

from hologen import InputError, Optics, Target, reach
from hologen.errors import checked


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
        ('{"version": 2, "planes": []}', "version: input should be 1"),
        ('{"planes": [{"z_um": 0, "spots": [{"x_um": 1}]}]}', "Plane 1, spot 1, y_um: field required"),
        ('{"planes": [{"z_um": 0, "spots": [{"x_um": 1, "y_um": 1, "powr": 2}]}]}', "spot 1, powr: extra"),
        ('{"planes": [{"z_um": 0, "pictures": [{"png": "AAAA"}]}]}', "picture 1, png: this is not a PNG"),
        ('{"planes": ' + "[" * 100_000, "Invalid JSON"),
    ],
    ids=["version", "missing", "misspelt", "picture", "nested"],
)
def test_a_faulty_target_file_is_refused_with_the_place(text, message):
    with pytest.raises(InputError, match=message):
        checked(Target, text)


def test_too_many_spots_are_refused():
    with pytest.raises(InputError, match="100,001 spots"):
        Target.from_rows(np.zeros((100_001, 3)))


def test_spots_that_melt_together_are_pointed_out_and_not_refused():
    target = Target.from_rows([[0, 0, -900], [100, 0, 0], [200, 0, 0], [101, 2, 0]])
    assert reach.problems(target, Optics()) == []
    assert [(problem.plane, problem.spot) for problem in reach.crowded(target, Optics())] == [(1, 0), (1, 2)]


def test_targets_and_optics_load_no_torch():
    program = (
        "import sys, hologen; hologen.Target, hologen.Optics, hologen.METHODS; print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"
