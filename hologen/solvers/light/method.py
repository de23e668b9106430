"""From a target to the phases of its frames. docs/light.md explains the steps."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from hologen.solvers.light.alone import least_efficiency, solve_alone
from hologen.solvers.light.loss import Loss
from hologen.solvers.light.passes import Goal, Passes
from hologen.solvers.light.starts import noise, superposed
from hologen.solvers.light.windows import Transmission, is_even
from hologen.solvers.search import Search
from hologen.target import Target

# The error of intensity over its peak at which the passes end: 46 dB for light that is even, 40.8 dB for a
# picture, and 38 dB for pictures in several planes, whose passes are dear.
EVEN_RIPPLE, PICTURE_RIPPLE, STACK_RIPPLE = 0.005, 0.0091, 0.0125
UNIFORMITY = 0.998
# The share of the light that may be left in dark regions.
DARK_ERROR = 1e-6
MOST_PASSES = 80
# A start with a larger error than this is for another target. Speckle has 0.27.
_WARM_ERROR = 0.15


class LightSolver:
    """Solves all frames of a target together."""

    def __init__(
        self,
        search: Search,
        target: Target,
        frames: int,
        transmission: Transmission | None,
        checkerboard: bool,
    ) -> None:
        self._search, self._frames, self._checkerboard = search, frames, checkerboard
        self._loss = loss = Loss(search.pupil, target, transmission)
        self._passes = Passes(
            search.watch, None if search.passes else self._goal(target), search.passes or math.inf
        )
        self._rng = np.random.default_rng(search.seed)
        areas = [area for window in loss.windows for area in window.areas]
        self._alone = len(areas) == len(loss.windows) == 1 and loss.area_share == 1 and not areas[0].has_phase
        if self._alone:
            loss.least_efficiency = least_efficiency(loss.windows[0])

    @property
    def makers(self) -> list[str]:
        return self._passes.makers

    def solve(self, starts: Sequence[np.ndarray], place: Callable[[int], Tensor] | None) -> Tensor:
        """The phases (frames, H, W). `starts` are levels to go on from; `place` makes a frame's spots."""
        loss, path = self._loss, self._search.watch.path
        if (phase := self._warm(starts)) is not None:
            path.append("warm start")
        elif self._alone:
            path.append("transported start")
            phase = solve_alone(loss, self._passes, self._frames, self._checkerboard, dims=self._checkerboard)
        else:
            phase = torch.stack(
                [superposed(loss, place(k) if place else None, self._rng, k) for k in range(self._frames)]
            )
            path.append("superposed start")
        if not self._passes.reached:
            phase = self._passes.lbfgs(loss, phase, MOST_PASSES)
        is_faint = any(window.phasor is not None for window in loss.windows)
        return self._passes.round(loss, phase) if is_faint else phase

    def _goal(self, target: Target) -> Goal:
        even = all(is_even(picture) for plane in target.planes for picture in plane.pictures)
        is_stack = sum(bool(window.areas) for window in self._loss.windows) > 1
        return Goal(
            ripple=EVEN_RIPPLE if even else STACK_RIPPLE if is_stack else PICTURE_RIPPLE,
            uniformity=(self._search.uniformity or UNIFORMITY) if self._loss.area_share < 1 else 0,
            error=DARK_ERROR if any(plane.dark for plane in target.planes) else math.inf,
        )

    def _warm(self, starts: Sequence[np.ndarray]) -> Tensor | None:
        """The phases to go on from, unless there are none or they are for another target."""
        if not starts:
            return None
        levels = np.stack([starts[frame % len(starts)] for frame in range(self._frames)])
        phase = self._search.tensor(levels).mul_(2 * math.pi / 256)
        if self._loss([self._search.pupil.light(frame) for frame in phase]).error > _WARM_ERROR:
            return None
        # Frames that are alike would stay alike.
        phase[len(starts) :] += noise(self._rng, phase[len(starts) :], 0.3)
        return phase
