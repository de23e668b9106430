"""Runs of passes that even out the spots, on the whole SLM or on a part of it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from torch import Tensor

from hologen.fourier import Trip
from hologen.methods.correcting import Corrector, power
from hologen.methods.search import Search, as_array

MOST_PASSES = 100
# A pass that does not cut the least error so far by a tenth has stalled. The thin pupil may do so thrice.
STALLED, THIN_PATIENCE = 0.9, 3
# The most by which the thin pupil's advice can cut the error, its own response being that far off.
GUIDE_GAIN = 20
# Where phases are asked for, one that is off by a radian counts as this much unevenness.
ERROR_PER_RAD = 0.1


@dataclass(frozen=True)
class Pass:
    """A round trip through some of the pixels, while the others stay as they are."""

    weights: np.ndarray
    field: Tensor  # (2, rows, columns)
    got: np.ndarray  # what the spots would get if all pixels did as these do
    total: np.ndarray  # what they get from these and the others
    error: float  # 1 − uniformity

    @property
    def efficiency(self) -> float:
        return power(self.total)

    def corrected_by(self, truth: "Pass") -> "Pass":
        """This pass, with what it got wrong booked as light from other pixels."""
        return replace(self, total=truth.total, error=truth.error)


class Settler:
    """What it learns of the spots on one part of the SLM serves on the next.

    `share` is always the part of the SLM that a trip stands for. With `phases`, the spots also get those.
    """

    def __init__(self, search: Search, phases: Tensor | None = None) -> None:
        self._search, self._keeps_phases = search, phases is not None
        self._corrector = Corrector(search.amplitudes, None if phases is None else as_array(phases))

    def run(self, trip: Trip, weights: np.ndarray, share: float = 1, others: np.ndarray | float = 0) -> Pass:
        field, at_spots = trip(self._search.tensor(weights))
        got = as_array(at_spots)
        total = others + share * got
        error = 1 - self._search.report(total)
        if self._keeps_phases:
            error = max(error, ERROR_PER_RAD * float(np.abs(self._corrector.shortfall(total)).max()))
        return Pass(weights, field, got, total, error)

    def misplaced(self, done: Pass) -> float:
        """The amplitude of all the light that would have to move, which faint spots hardly affect."""
        return power(self._corrector.shortfall(done.total) * self._search.amplitudes) ** 0.5

    def settle(
        self, trip: Trip, now: Pass, goal: float, share: float = 1, patience: int = THIN_PATIENCE
    ) -> Pass:
        """The best of `now` and the passes after it, until one is within the goal or they stop gaining."""
        best, others, stalled = now, now.total - share * now.got, 0
        shortfall = self._corrector.shortfall(now.total) / share
        for _ in range(MOST_PASSES):
            if best.error <= goal or stalled == patience or self._search.watch.late:
                break
            step, before = self._corrector.step(shortfall), shortfall
            now = self.run(trip, now.weights + step, share, others)
            shortfall = self._corrector.shortfall(now.total) / share
            self._corrector.learn(step, shortfall - before)
            stalled = 0 if now.error < STALLED * best.error else stalled + 1
            best = now if now.error < best.error else best
        return best

    def guided(
        self, trip: Trip, guide: Trip, guess: Pass, error: Callable[[Pass], float], goal: float
    ) -> tuple[Pass, Pass]:
        """Passes through `trip`, while they halve the error. Each shows what a cheap guide gets wrong,
        and the guide then allows for that (defect correction, as in multigrid).

        `guess` is a pass through the guide. Gives the best pass, and the guide's with the same weights.
        """
        best = self.run(trip, guess.weights)
        while error(best) > goal and not self._search.watch.late:
            better = self.settle(guide, guess.corrected_by(best), best.error / GUIDE_GAIN)
            now, before = self.run(trip, better.weights), error(best)
            if error(now) < before:
                best, guess = now, better
            if error(now) > before / 2:
                break
        return best, guess
