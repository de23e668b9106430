"""The passes that win efficiency: weighted GS with momentum on the spots' phases."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

from hologen.fourier import Trip
from hologen.pupil import phasor


@dataclass(frozen=True)
class Outcome:
    """What a pass showed. All are (K,), and none depends on position or on absolute phase."""

    got: Tensor  # complex amplitudes
    error: Tensor  # log amplitude over the asked one, less its mean
    turn: Tensor  # the phase by which a spot came back turned
    boost: Tensor  # log weight over the asked amplitude
    last_boost: Tensor  # the previous steps
    last_turn: Tensor
    passes_left: int


# From an outcome to the next steps in log weight and in phase.
Rule = Callable[[Outcome], tuple[Tensor, Tensor]]


def tuned_rule(outcome: Outcome) -> tuple[Tensor, Tensor]:
    """Plain weighted GS turns each phase by `turn`. Three times that, with momentum, does in 6 passes
    what it does in 20; more loses efficiency on lattices."""
    return -0.5 * outcome.error, 3 * outcome.turn + 0.4 * outcome.last_turn


def climb(
    trip: Trip, asked: Tensor, boost: Tensor, phase: Tensor, rule: Rule, passes: int
) -> Iterator[tuple[Tensor, Tensor]]:
    """Yield, for each pass, what the spots got and the weights to go on with. It is differentiable."""
    steps = (torch.zeros_like(boost), torch.zeros_like(phase))
    weights = asked * boost.exp() * phasor(phase)
    for done in range(1, passes + 1):
        _, got = trip(weights)
        error = (got.abs() / asked + 1e-6).log()
        error = (error - error.mean()).clamp(-1, 1)
        turn = (got * weights.conj()).angle()
        steps = rule(Outcome(got, error, turn, boost, *steps, passes - done))
        boost, phase = (boost + steps[0]).clamp(-3, 3), phase + steps[1]
        weights = asked * boost.exp() * phasor(phase)
        yield got, weights
