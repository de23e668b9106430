from dataclasses import replace

import numpy as np
import pytest

from hologen import metrics
from hologen.procedures import ProcedureError
from hologen.target import Target
from tests.support.optics.grading import true_powers
from tests.support.optics.rehearsal import TWO_PLANES, as_shipped, bare, lattice

# Of a uniformity: the shot noise of 16 frames, and the unevenness at which the solver stops.
NOISE = 0.005


def test_feedback_evens_spots_that_the_model_got_wrong_by_the_camera_and_in_truth():
    rig = as_shipped(pixel_envelope=False)
    finished = rig.run("feedback", target=TWO_PLANES)
    solved = [round_ for round_ in finished.rounds if round_.hologram]
    before, after = (true_powers(rig.bench, rig.setup, solved[n].patterns[0], TWO_PLANES) for n in (0, -1))

    assert [round_.figures["round"] for round_ in solved if round_.figures] == [0, 1, 2, 3, 4, 5]
    assert finished.result.figures["spread"] < 0.01 < solved[1].figures["spread"]
    assert metrics.spread(after) < 0.02 < 0.05 < metrics.spread(before)
    assert len(finished.result.summary.curves[0].x) == 7


def test_feedback_keeps_the_powers_that_were_asked_for():
    # One spot lies in the zero order's blur, which would change it by some percent that no camera can tell.
    rig, asked = as_shipped(zero_order=0), np.tile([1, 0.5], 6)
    target = TWO_PLANES.with_powers(asked)
    shown = rig.run("feedback", {"rounds": 4}, target=target).rounds[-1].patterns[0]
    relative = true_powers(rig.bench, rig.setup, shown, target)
    assert relative == pytest.approx(relative.mean(), rel=0.05)


def test_feedback_does_not_dim_two_spots_that_share_a_window():
    rig = as_shipped()
    target = Target.from_rows([(100, 100, 0), (110, 110, 0), (-150, 60, 0), (70, -180, 0), (-90, -130, 0)])
    finished = rig.run("feedback", {"rounds": 3}, target=target)
    assert (
        metrics.uniformity(true_powers(rig.bench, rig.setup, finished.rounds[-1].patterns[0], target)) > 0.9
    )
    assert "Some spots (2 in all) are so near others" in finished.result.summary.warnings[-1]


def test_feedback_on_saturated_frames_is_refused():
    with pytest.raises(ProcedureError, match="saturated"):
        as_shipped().run("feedback", {"exposure_ms": 100, "average": 1}, target=TWO_PLANES)


def drawn(seed):
    """In turn a lattice, a stack of three, and a stack with powers of up to 1 : 100."""
    rng = np.random.default_rng(seed)
    if seed % 3 == 0:
        side = rng.integers(3, 11)
        return lattice(
            side, rng.uniform(20, min(90, 380 / side)), [rng.choice([0, 800])], rng.uniform(-40, 40, 2)
        )
    side, depth_um = rng.integers(2, 5), rng.uniform(220, 1200)
    stack = lattice(side, rng.uniform(40, 100), [-depth_um, 0, depth_um], rng.uniform(-60, 60, 2))
    brightest = rng.choice([10, 100]) if seed % 3 == 2 else 1
    return stack.with_powers(rng.permutation(np.geomspace(1, brightest, len(stack.spots))))


def true_uniformities(rig, finished, target):
    shown = (finished.rounds[number].patterns[0] for number in (0, -1))
    return [metrics.uniformity(true_powers(rig.bench, rig.setup, frame, target)) for frame in shown]


@pytest.mark.parametrize("seed", range(12))
def test_feedback_never_lowers_the_true_uniformity_of_lattices_stacks_and_graded_powers(seed):
    # Without a zero order the first hologram is even already, and any harm shows.
    rig, target = as_shipped(zero_order=0.05 * (seed < 6)), drawn(seed)
    before, after = true_uniformities(rig, rig.run("feedback", {"rounds": 3}, target=target), target)
    assert after > before - NOISE


@pytest.mark.parametrize(
    "target",
    [
        lattice(4, 100, [-400, 0, 400]),
        lattice(10, 50, [0]),
        lattice(4, 100, [-900, 0, 900]).with_powers(np.geomspace(1, 100, 48)),
    ],
    ids=["stack", "lattice", "graded"],
)
def test_feedback_on_a_perfect_bench_keeps_the_spots_even_and_reports_no_gain(target):
    rig = bare(ideal=True, pixel_envelope=True, shot_noise=True).after("camera")
    finished = rig.run("feedback", {"rounds": 3}, target=target)
    (before, after), summary = true_uniformities(rig, finished, target), finished.result.summary
    assert after > before - NOISE > 0.98
    assert (
        summary.number("uniformity_after") - summary.number("uniformity_before") < after - before + 2 * NOISE
    )


def disturbed(rig, rounds):
    """The same rig, on which something shades one side of the camera during some rounds of two captures."""
    taken = []

    def take(levels, capture):
        pixels = rig.take(levels, capture)
        if len(taken) // 2 in rounds:
            pixels[:, :70] *= 0.6
        taken.append(capture)
        return pixels

    return replace(rig, take=take)


def test_feedback_goes_back_to_the_best_hologram_that_it_has_seen():
    rig = as_shipped(pixel_envelope=False)
    finished = disturbed(rig, {2}).run("feedback", {"rounds": 3}, target=TWO_PLANES)
    best, misled, last = finished.rounds[1], finished.rounds[3], finished.rounds[-1]
    assert metrics.uniformity(true_powers(rig.bench, rig.setup, misled.patterns[0], TWO_PLANES)) < 0.85
    assert finished.result.summary.number("round_kept") == 1
    assert np.array_equal(last.patterns[0], best.patterns[0])
    assert np.array_equal(finished.last.levels, best.hologram.levels)
    for name in ("method", "path", "uniformity"):
        assert getattr(last.hologram, name) == getattr(best.hologram, name)


def test_feedback_that_gains_nothing_keeps_the_first_hologram_and_reports_no_gain():
    finished = disturbed(as_shipped(), {1, 2}).run("feedback", {"rounds": 2}, target=TWO_PLANES)
    summary = finished.result.summary
    assert np.array_equal(finished.rounds[-1].patterns[0], finished.rounds[0].patterns[0])
    assert summary.number("uniformity_after") == summary.number("uniformity_before")
    assert summary.number("round_kept") == 0


def test_feedback_on_spots_too_faint_to_measure_ends_at_once_with_no_figures_of_its_own():
    target = Target.from_rows([(100, 100, 0, 1000), (-150, 60, 0, 1), (70, -180, 0, 1)])
    finished = as_shipped().run("feedback", {"average": 1}, target=target)
    assert sum(bool(each.hologram) for each in finished.rounds) == 1
    assert finished.result.summary.number("uniformity_after") is None
    assert "can measure fewer than two" in finished.result.summary.warnings[0]
