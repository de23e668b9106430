"""Weighted Gerchberg–Saxton: climb for efficiency, then level for uniformity."""

import torch
from torch import Tensor

from hologen.fourier import phase_of
from hologen.methods.climbing import Rule, climb, tuned_rule
from hologen.methods.levelling import level
from hologen.methods.search import Search

PASSES = 12
# Random phases put π/4 of the light into the spots. A layout that is hardly brighter on its second pass has
# no regularity for its phases to use, and gains little from more.
TRIAL_PASSES, REGULAR_EFFICIENCY = 2, 0.8


def wgs(search: Search) -> Tensor:
    return weighted(search, torch.zeros_like(search.asked), search.random_phases(), tuned_rule)


def weighted(search: Search, boost: Tensor, phase: Tensor, rule: Rule) -> Tensor:
    """The SLM's phase, from the spots' first log weights and phases and the rule that improves them.

    A warm start only levels, and keeps each spot's phase: the hologram then changes no more than it must.
    """
    if (got := search.at_start()) is not None:
        phases = torch.sgn(got + 1e-12)
        return phase_of(level(search, search.asked * phases, phases).field)
    passes = climb(search.thin_layer, search.asked, boost, phase, rule, search.passes or PASSES)
    for done, (got, weights) in enumerate(passes, 1):  # noqa: B007
        search.report(got)
        irregular = done == TRIAL_PASSES and got.norm() ** 2 < REGULAR_EFFICIENCY
        if search.watch.late or (irregular and not search.passes):
            break
    return phase_of(level(search, weights).field)
