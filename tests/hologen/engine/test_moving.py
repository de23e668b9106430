from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from hologen import InputError, Optics, Sequence, Target, solve
from hologen.planes import spot_fields
from tests.support.optics.physics import brute_fields

OPTICS = Optics(width=320, height=256, focal_length_mm=15)
GRID = Target.from_rows([[20 + 15 * x, 15 * y, 0] for x in range(3) for y in range(3)])
RING = Target.from_rows(
    [[35 + 25 * np.cos(a), 15 + 25 * np.sin(a), 150] for a in np.arange(9) * 2 * np.pi / 9]
)
MOVES = {
    "a lattice opens into a ring": (GRID, RING),
    "three spots pass through even spacing": (
        Target.from_rows([[10, 5, 0], [32, 5, 0], [70, 5, 0]]),
        Target.from_rows([[10, 5, 0], [48, 5, 0], [70, 5, 0]]),
    ),
}


@pytest.mark.parametrize("move", MOVES)
def test_no_spot_dims_by_a_tenth_in_any_frame_or_between_two(move):
    frames = list(Sequence(*MOVES[move], OPTICS))
    powers = [frame.powers for frame in frames]
    for one, other in pairwise(frames):
        middle = {
            axis: (getattr(one.spots, axis) + getattr(other.spots, axis)) / 2
            for axis in ("x_um", "y_um", "z_um")
        }
        blend = (
            sum(spot_fields(frame.levels, replace(one.spots, **middle), OPTICS) for frame in (one, other)) / 2
        )
        powers.append(np.abs(blend) ** 2)
    assert (np.min(powers, 0) > 0.9 * np.max(powers, 0)).all()
    assert frames[0].efficiency > 0.6


def test_a_sequence_starts_and_ends_on_its_targets_and_pairs_spots_by_distance():
    first, last = Target.from_rows([[0, 9, 0], [40, 9, 0]]), Target.from_rows([[41, 9, 0], [1, 9, 0]])
    sequence = Sequence(first, last, OPTICS, frames=5)
    assert len(sequence) == 5
    assert [frame.spots.x_um.tolist() for frame in sequence] == [[n / 4, 40 + n / 4] for n in range(5)]


def test_spots_in_order_may_pass_each_other_but_not_meet():
    def swap(miss_um):
        first, last = ([[x, 9, 0], [40 - x, 9 + miss_um, 0]] for x in (0, 40))
        return Sequence(Target.from_rows(first), Target.from_rows(last), OPTICS, in_order=True)

    assert len(swap(OPTICS.spot_um[1])) > 60
    with pytest.raises(InputError, match="Spots 1 and 2 of the first target run into each other, 50%"):
        swap(OPTICS.spot_um[1] / 2)


@pytest.mark.parametrize(("name", "value"), [("seed", -1), ("seed", 1.5), ("frames", 900.5)])
def test_a_bad_option_is_refused_by_name(name, value):
    with pytest.raises(InputError, match=name):
        Sequence(GRID, RING, OPTICS, **{name: value})


def test_a_move_that_cannot_be_made_is_refused():
    with pytest.raises(InputError, match=r"needs \d+ frames or more"):
        Sequence(GRID, RING, OPTICS, frames=3)
    with pytest.raises(InputError, match="The targets have 9 and 1 spots"):
        Sequence(GRID, Target.from_rows([[0, 0, 0]]), OPTICS)


WIDE = Optics(width=400, height=300, focal_length_mm=18)
ARRAY = Target.from_rows([[61 + 14 * x, 33 + 18 * y, 0] for x in range(4) for y in range(4)])
BLOCK = Target.from_rows([[75 + 14 * x, 33 + 18 * y, 0] for x in range(2) for y in range(4)])
LOADED = np.isin(np.arange(16), [1, 2, 4, 7, 9, 10, 11, 12])


def depths_while_the_slm_follows(frames, count, optics):
    """In each frame, and halfway to it. The SLM blends the levels, so a wrap turns the long way round."""
    depths = [np.abs(spot_fields(frame.levels, frame.spots[:count], optics)) ** 2 for frame in frames]
    for one, other in pairwise(frames):
        a, b = one.spots[:count], other.spots[:count]
        halfway = replace(a, x_um=(a.x_um + b.x_um) / 2, y_um=(a.y_um + b.y_um) / 2)
        depths.append(np.abs(spot_fields(one.levels / 2 + other.levels / 2, halfway, optics)) ** 2)
    return np.array(depths)


@pytest.mark.slow
@pytest.mark.parametrize("method", ["network", "gs"])
def test_a_half_loaded_array_is_rearranged_from_the_hologram_shown_and_no_kept_trap_dims(method):
    shown = solve(ARRAY, WIDE, method, seed=5)
    sequence = Sequence(ARRAY, BLOCK, WIDE, start=shown, occupied=LOADED)
    frames, at_first = list(sequence), np.abs(brute_fields(shown.levels, ARRAY.spots, WIDE)) ** 2
    assert len(frames) == len(sequence)
    assert np.array_equal(frames[0].levels, shown.levels)
    assert sequence.kept.tolist() == np.flatnonzero(LOADED).tolist()
    depths = depths_while_the_slm_follows(frames, 8, WIDE)
    assert (depths > 0.9 * np.minimum(at_first, at_first[LOADED].mean())[LOADED]).all()
    at_last = np.abs(brute_fields(frames[-1].levels, BLOCK.spots, WIDE)) ** 2
    assert at_last == pytest.approx(at_first[LOADED].mean(), rel=0.03)
    faded = np.abs(brute_fields(frames[sequence.handover].levels, ARRAY.spots[~LOADED], WIDE)) ** 2
    assert faded.mean() < 0.1 * at_first.mean()  # A lattice's ghosts fall on its empty places.


def test_a_move_goes_on_from_the_last_frame_of_another():
    there = Target.from_rows([[20, 9, 0], [47, -30, 0], [-35, 14, 0], [5, 50, 0]])
    *_, arrived = Sequence(there, there.shifted(1), OPTICS, occupied=[1, 1, 1, 0], in_order=True)
    three = Target.from_rows([[21, 9, 0], [48, -30, 0], [-34, 14, 0]])
    depths = depths_while_the_slm_follows(
        list(Sequence(three, three.shifted(1), OPTICS, start=arrived)), 3, OPTICS
    )
    assert 0.9 < (depths / arrived.powers).min() < (depths / arrived.powers).max() < 1.03


def test_a_move_takes_the_optics_and_the_beam_of_the_hologram_that_it_starts_from():
    x_um, y_um = OPTICS.axes_um()
    beam = np.exp(-((x_um - 300) ** 2 + y_um[:, None] ** 2) / 400**2)
    shown = solve(GRID, OPTICS, "wgs", beam=beam)
    *_, arrived = Sequence(GRID, GRID.shifted(0.5), start=shown)
    depths = np.abs(spot_fields(arrived.levels, arrived.spots, OPTICS, beam)) ** 2
    assert depths.min() > 0.98 * depths.max() > 0.9 * shown.powers.mean()


def test_loaded_traps_for_which_there_is_no_place_fade_out_too():
    assert len(Sequence(ARRAY, BLOCK, OPTICS, occupied=np.arange(16) < 11).kept) == 8


def test_a_start_or_a_mask_that_does_not_fit_is_refused():
    with pytest.raises(InputError, match="does not light spot"):
        Sequence(ARRAY, ARRAY, OPTICS, start=solve(BLOCK, OPTICS, "wgs"))
    with pytest.raises(InputError, match="True or False for each of the first target's 16 spots"):
        Sequence(ARRAY, BLOCK, OPTICS, occupied=np.flatnonzero(LOADED))
    with pytest.raises(InputError, match="3 spots are occupied, but the last target has 8 places to fill"):
        Sequence(ARRAY, BLOCK, OPTICS, occupied=np.arange(16) < 3)
