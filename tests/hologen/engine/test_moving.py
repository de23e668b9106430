from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from hologen import InputError, Optics, Sequence, Target
from hologen.planes import spot_fields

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
