"""Weighted Gerchberg–Saxton: climb for efficiency, then level for uniformity."""

from collections.abc import Iterator
from dataclasses import replace

import torch
from torch import Tensor

from hologen.methods.climbing import Rule, climb, tuned_rule
from hologen.methods.levelling import Levelled, level, level_with_grain
from hologen.methods.search import Search
from hologen.pupil import phasor

PASSES = 12
# Random phases put π/4 of the light into the spots. A layout that is hardly brighter on its second pass has
# no regularity for its phases to use, and gains little from more.
TRIAL_PASSES, REGULAR_EFFICIENCY = 2, 0.8
# Thousands of spots catch more light by chance, about this much for each, and their passes are dear.
CHANCE_EFFICIENCY = 1.2e-5
STUCK_ERROR, NUDGES, NUDGE, MOST_SPOTS_RETRIED = 0.005, 3, 0.3, 200


def wgs(search: Search) -> Tensor:
    return weighted(search, torch.zeros_like(search.asked), search.random_phases(), tuned_rule)


def weighted(search: Search, boost: Tensor, phase: Tensor, rule: Rule) -> Tensor:
    """The SLM's phase, from the spots' first log weights and phases and the rule that improves them.

    A warm start only levels, and keeps each spot's phase: the hologram then changes little.
    """
    if (got := search.at_start()) is not None:
        phases = torch.sgn(got + 1e-12)
        return level(search, search.asked * phases, phases).phase
    crowding = CHANCE_EFFICIENCY * len(search.spots)
    passes = climb(search.rough_trip, search.asked, boost, phase, rule, search.passes or PASSES)
    for done, (got, weights) in enumerate(passes, 1):  # noqa: B007
        search.report(got)
        irregular = done == TRIAL_PASSES and got.norm() ** 2 < REGULAR_EFFICIENCY + crowding
        if search.watch.late or (irregular and not search.passes):
            break
    return _level_somehow(search, weights).phase


def _level_somehow(search: Search, weights: Tensor) -> Levelled:
    """A phase with a short period has few values, and levelling can stick where one of them is a null of
    the field. Other phases for the spots move the null. Grain always helps, but costs light."""
    best = level(search, weights)
    stuck = max(STUCK_ERROR, 1 - (search.uniformity or 1))
    retries = _retries(search, weights)
    while best.error > stuck and not search.watch.late and (again := next(retries, None)):
        best = min(best, again, key=lambda levelled: levelled.error)
    return best


def _retries(search: Search, weights: Tensor) -> Iterator[Levelled]:
    if len(search.spots) <= MOST_SPOTS_RETRIED:
        for retry in range(1, NUDGES + 1):
            nudge = NUDGE * replace(search, seed=search.seed + retry).random_phases()
            yield level(search, weights * phasor(nudge))
        yield level_with_grain(search, weights)
