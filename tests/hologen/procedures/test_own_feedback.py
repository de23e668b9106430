import numpy as np
import pytest

from hologen import metrics
from hologen.errors import InputError
from tests.support.optics.grading import true_powers
from tests.support.optics.rehearsal import TWO_PLANES, as_shipped

# What lies between the camera's beam splitter and the atoms, and so is hidden from the camera.
HIDDEN = np.random.default_rng(0).uniform(0.75, 1.25, 12)


def light_shifts(rig, frame, target=TWO_PLANES):
    return -7.3 * HIDDEN * true_powers(rig.bench, rig.setup, frame, target) * target.spots.power


def fed_back(rig, frame, measured, target=TWO_PLANES, gain=1, **job_fields):
    parameters = {"measured": list(measured), "gain": gain}
    return rig.run("own-feedback", parameters, target=target, stored_frame=frame, **job_fields)


def first_frame(rig, target=TWO_PLANES, **job_fields):
    return rig.run("capture", target=target, **job_fields).rounds[-1].patterns[0]


@pytest.mark.parametrize("method", ["network", "gs"])
def test_each_step_builds_on_the_last_until_what_the_camera_cannot_see_follows_the_design(method):
    rig, target = as_shipped(), TWO_PLANES.with_powers(np.tile([1, 0.6], 6))
    frame, spreads = first_frame(rig, target, method=method), []
    for _ in range(4):
        shifts = light_shifts(rig, frame, target)
        spreads.append(metrics.spread(-shifts / target.spots.power))
        finished = fed_back(rig, frame, shifts, target, method=method)
        assert finished.result.summary.number("spread_given_percent") == pytest.approx(
            100 * spreads[-1], 1e-3
        )
        frame = finished.rounds[-1].patterns[0]
    assert spreads[0] > 0.1
    assert spreads[1] < 0.03
    assert spreads[-1] < 0.005


def test_a_gain_corrects_a_part_and_a_spot_with_no_number_keeps_its_power():
    rig = as_shipped(zero_order=0)
    frame = first_frame(rig)
    later = fed_back(rig, frame, [1.44, None, 0, *[1] * 9], gain=0.5).rounds[-1].patterns[0]
    changes = light_shifts(rig, later) / light_shifts(rig, frame)
    assert changes / np.median(changes) == pytest.approx([1 / 1.2, *[1] * 11], abs=0.015)


def test_a_wild_number_changes_its_spot_by_a_factor_of_two_and_is_pointed_out():
    rig = as_shipped(zero_order=0)
    finished = fed_back(rig, frame := first_frame(rig), [1e-6, *[1] * 11])
    changes = light_shifts(rig, finished.rounds[-1].patterns[0]) / light_shifts(rig, frame)
    assert changes[0] / np.median(changes) == pytest.approx(2, rel=0.03)
    assert "Some spots (1 in all) need more" in finished.result.summary.warnings[0]


@pytest.mark.parametrize(
    ("measured", "words"),
    [
        ([1] * 11, "has 12 spots, and you gave 11"),
        ([1, -1] * 6, "the same sign"),
        ([1, *[None] * 11], "at least two"),
        ([np.inf] * 12, "finite"),
    ],
)
def test_numbers_that_cannot_be_the_spots_powers_are_refused(measured, words):
    with pytest.raises(InputError, match=words):
        fed_back(as_shipped(), None, measured)
