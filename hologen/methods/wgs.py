"""Weighted Gerchberg–Saxton: climb for efficiency, then level for uniformity."""

import torch
from torch import Tensor

from hologen.fourier import phase_of
from hologen.methods.climbing import Rule, climb, tuned_rule
from hologen.methods.levelling import level
from hologen.methods.search import Search

PASSES = 7


def wgs(search: Search) -> Tensor:
    return weighted(search, torch.zeros_like(search.asked), search.random_phases(), tuned_rule, PASSES)


def weighted(search: Search, boost: Tensor, phase: Tensor, rule: Rule, passes: int) -> Tensor:
    """The SLM's phase, from the spots' first log weights and phases and the rule that improves them.

    A warm start only levels, and keeps each spot's phase: the hologram then changes no more than it must.
    """
    if (got := search.at_start()) is not None:
        phases = torch.sgn(got + 1e-12)
        return phase_of(level(search, search.asked * phases, phases).field)
    for got, weights in climb(search.thin_layer, search.asked, boost, phase, rule, search.passes or passes):  # noqa: B007
        search.report(got)
        if search.watch.late:
            break
    return phase_of(level(search, weights).field)
