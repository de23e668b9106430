"""The passes that win uniformity.

Each pixel of the SLM is computed about once. The bulk of its rows get the weights that the thin pupil
suggests, and keep them. The spare rows make up for what the bulk got wrong, and the thin pupil's own pixels
for what is still wrong after that. Where that fails, passes on the whole pupil take over.
"""

from dataclasses import dataclass

from torch import Tensor

from hologen.across import blank
from hologen.fourier import as_parts, phase_of, phase_only
from hologen.methods.search import Search, as_array
from hologen.methods.settling import Pass, Settler
from hologen.methods.thinning import ThinLayer, split_rows
from hologen.pupil import phasor

# The default goal is 0.998, with room for 8 bits.
# Past a thousand spots the two extremes take ever more passes, so it eases.
DEFAULT_ERROR, EASED_ERROR, EASED_FROM_SPOTS = 0.0018, 0.005, 1000
PATIENCE = 12
# The thin pupil is itself off by about this much.
ROUGH_ERROR = 0.04
# A part that makes up for another's error loses light by the square of it: 0.001 as a rule.
MOST_MISPLACED, MOST_LOSS = 0.03, 0.003
# The thin pupil's pixels can make up for misplaced light up to this part of their share of the SLM.
RETOUCH = 0.4
# Against a field of 1. It scatters about 0.5% of the light.
GRAIN = 0.1


@dataclass(frozen=True)
class Levelled:
    phase: Tensor  # (H, W)
    efficiency: float
    error: float  # 1 − uniformity


def level(search: Search, weights: Tensor, phases: Tensor | None = None) -> Levelled:
    """Even out the spots. With `phases` (unit complex numbers), they also get those.

    Such a hologram is to differ little from another, so all of its pixels get the same weights.
    """
    settler, allowed, whole = Settler(search, phases), _allowed_error(search), search.layer.round_trip
    first = as_array(weights / weights.norm())
    if thin := search.thin_layer:
        guess = settler.settle(thin.predict, settler.run(thin.predict, first), ROUGH_ERROR)
        if phases is None and (levelled := _in_parts(search, settler, thin, guess)):
            return levelled
        # For a line of spots the thin pupil is exact, and one whole pass may then be enough.
        guess = settler.settle(thin.predict, guess, allowed / 2)
        best, _ = settler.guided(whole, thin.predict, guess, lambda done: done.error, allowed)
    else:
        best = settler.run(whole, first)
    return _as_it_is(settler.settle(whole, best, allowed, patience=PATIENCE))


def level_with_grain(search: Search, weights: Tensor) -> Levelled:
    """Add a little fixed noise to the field, so that no two pixels are alike and no null can stick."""
    grain = GRAIN * as_parts(phasor(search.random_pixels()))

    def trip(weights: Tensor) -> tuple[Tensor, Tensor]:
        field = phase_only(search.layer.to_slm(weights).add_(grain), search.pupil.beam)
        return field, search.layer.to_spots(field)

    settler = Settler(search)
    first = settler.run(trip, as_array(weights / weights.norm()))
    return _as_it_is(settler.settle(trip, first, _allowed_error(search), patience=PATIENCE))


def _allowed_error(search: Search) -> float:
    if search.uniformity:
        return 1 - search.uniformity
    return min(DEFAULT_ERROR * max(1, len(search.spots) / EASED_FROM_SPOTS), EASED_ERROR)


def _as_it_is(done: Pass) -> Levelled:
    return Levelled(phase_of(done.field), done.efficiency, done.error)


def _in_parts(search: Search, settler: Settler, thin: ThinLayer, guess: Pass) -> Levelled | None:
    """None where the parts cannot make up for each other, or only at a cost in light."""
    pupil, layer = search.pupil, search.layer
    bulk_rows, spare_rows = split_rows(pupil, search.spots)
    on_bulk, on_spare = layer.on_rows(bulk_rows).round_trip, layer.on_rows(spare_rows).round_trip
    bulk, guess = settler.guided(on_bulk, thin.predict, guess, settler.misplaced, MOST_MISPLACED)
    if settler.misplaced(bulk) > MOST_MISPLACED and not search.watch.late:
        return None

    share = len(spare_rows) / len(pupil.y_um)
    guess = settler.settle(thin.predict, guess.corrected_by(bulk), share * ROUGH_ERROR, share)
    spare = settler.run(on_spare, guess.weights, share, (1 - share) * bulk.got)
    if settler.misplaced(spare) > RETOUCH * thin.pupil.size / pupil.size:
        spare = settler.settle(on_spare, spare, spare.error / 3, share, patience=1)

    phase = blank((len(pupil.y_um), len(pupil.x_um)), search.asked)
    phase.index_copy_(0, bulk_rows, phase_of(bulk.field)).index_copy_(0, spare_rows, phase_of(spare.field))
    return _retouched(search, settler, thin, phase, spare)


def _retouched(
    search: Search, settler: Settler, thin: ThinLayer, phase: Tensor, so_far: Pass
) -> Levelled | None:
    """Solve the thin pupil's pixels of a phase again. `so_far` has what the spots get from all of it."""
    allowed, field = _allowed_error(search), as_parts(thin.pupil.light(phase[thin.pixels]))
    first = Pass(so_far.weights, field, as_array(thin.to_spots(field)), so_far.total, so_far.error)
    last = settler.settle(thin.round_trip, first, allowed / 2, thin.pupil.size / search.pupil.size)
    if (last.error > allowed or last.efficiency < so_far.efficiency - MOST_LOSS) and not search.watch.late:
        return None
    phase[thin.pixels] = phase_of(last.field)
    return Levelled(phase, last.efficiency, last.error)
