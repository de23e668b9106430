import csv
import io

import numpy as np
import pytest

import hologen
from hardware.rigfile import SMALL
from hardware.simulator.bench import SimulatedBench
from hardware.simulator.calibration import camera_of, uncalibrated
from hologen.errors import InputError
from hologen.procedures import prepare
from hologen.procedures.running import run
from hologen.target import Target


def design(*paths, **fields):
    """Each path is a spot's x and y at each key frame."""
    spots = [
        {"x_um": x, "y_um": y, "moves": [(*to, 0) for to in later], **fields} for (x, y), *later in paths
    ]
    return Target(planes=[{"z_um": 0, "spots": spots}])


# The first trap takes the place of the second, which is empty, and then turns a corner.
TRAPS = design([(60, 95), (85, 95), (85, 103)], [(85, 95)], [(130, 61)], [(-71, 120)], [(113, -83)])
OCCUPIED = [True, False, True, True, True]


@pytest.fixture(scope="module")
def bench():
    return SimulatedBench.from_file(SMALL, ideal=True, slm_lag_ms=4)


@pytest.fixture(scope="module")
def moved(bench):
    parameters = {"occupied": OCCUPIED, "picture_every": 6, "picture_delay_ms": 2.8, "exposure_ms": 0.02}
    return run("move", uncalibrated(bench), camera_of(bench), parameters, target=TRAPS, method="wgs")


def powers(bench, levels, *places):
    return bench.truth.spot_powers(levels, *np.transpose(places), np.zeros(len(places)))


@pytest.mark.slow
def test_a_move_starts_from_the_hologram_shown_and_leaves_only_the_kept_traps_at_their_depth(bench, moved):
    showing, playing = moved.rounds
    assert np.array_equal(playing.patterns[0], showing.patterns[0])
    before = powers(bench, playing.patterns[0], (60, 95), (130, 61))
    *after, left, passed = powers(bench, playing.patterns[-1], (85, 103), (130, 61), (60, 95), (85, 95))
    assert after == pytest.approx(before, rel=0.08)
    assert max(left, passed) < 0.06 * before[0]
    assert moved.result.summary.number("lowest_power_percent") > 88
    rows = list(csv.DictReader(io.StringIO(moved.result.files["traps.csv"].decode())))
    assert list(rows[0]) == [
        "time_ms",
        "frame",
        *(f"trap_{k}_percent" for k in (1, 3, 4, 5)),
        "simulated_rig",
    ]
    assert all(float(row["trap_1_percent"]) < 112 for row in rows)


@pytest.mark.slow
def test_a_trap_that_dims_on_the_way_is_named_with_its_frame(bench, moved):
    procedure, job = prepare("move", uncalibrated(bench), {"occupied": OCCUPIED}, target=TRAPS)
    frame = moved.last.frames[3]
    whole = frame.pixels.copy()
    column, row = np.rint(job.setup.mapping.to_pixels(130, 61, 0) - frame.corner).astype(int)
    frame.pixels[row - 6 : row + 7, column - 6 : column + 7] //= 2
    summary = procedure.step(job, moved.last).summary
    frame.pixels[:] = whole
    assert summary.number("lowest_power_percent") == pytest.approx(50, abs=5)
    assert "trap 3" in summary.warnings[0]
    assert summary.warnings[0].endswith("in frame 19.")


@pytest.mark.parametrize(
    ("target", "parameters", "words"),
    [
        (design([(60, 95)]), {}, "Nothing moves"),
        (design([(60, 95), (70, 95)], charge=1), {}, "plain spots"),
        (TRAPS, {}, "Key frame 2: Spots 1 and 2 .*run into each other"),
        (TRAPS, {"occupied": [True]}, "each of the 5 spots"),
        (TRAPS, {"occupied": [False] * 5}, "at least one"),
        (TRAPS, {"occupied": OCCUPIED, "dwell_ms": 60_000}, "may be open for only 300 s"),
        (TRAPS, {"occupied": OCCUPIED, "z_um": 9000}, "does not reach"),
        (design([(60, 95), (60, 300)]), {}, "Key frame 2: Spot 1"),
    ],
)
def test_a_move_that_cannot_work_is_refused_before_it_is_solved(bench, target, parameters, words):
    with pytest.raises(InputError, match=words):
        prepare("move", uncalibrated(bench), parameters, target=target)


@pytest.mark.slow
def test_frames_make_up_for_the_light_that_a_panel_loses_as_empty_traps_fade(bench):
    optics, (first, last, _) = uncalibrated(bench).optics, TRAPS.key_frames
    last = Target(planes=[{"z_um": 0, "spots": last.planes[0].spots[2:]}])
    frames = hologen.Sequence(first, last, optics, occupied=[0, 0, 1, 1, 1], in_order=True)
    passed = iter(np.linspace(1, 0.8, len(frames)))
    start, *_, end = frames.held_by(lambda frame: frame.powers * next(passed))
    before, after = (powers(bench, frame.levels, (130, 61), (-71, 120)) for frame in (start, end))
    assert 0.8 * after == pytest.approx(before, rel=0.04)


@pytest.mark.slow
def test_a_square_whose_traps_are_all_kept_does_not_dim_as_it_loses_its_order(bench):
    places = [(61 + 26 * x, 47 + 26 * y) for x in range(3) for y in range(3)]
    steps = np.random.default_rng(1).uniform(-3, 3, (9, 2))
    target = design(*([place, tuple(place + step)] for place, step in zip(places, steps, strict=True)))
    done = run(
        "move", uncalibrated(bench), camera_of(bench), {"picture_every": 20}, target=target, method="wgs"
    )
    first, *_, last = done.rounds[-1].patterns
    assert powers(bench, last, *(places + steps)) == pytest.approx(powers(bench, first, *places), rel=0.05)
