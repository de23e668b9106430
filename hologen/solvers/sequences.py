"""A sequence of holograms that carries spots from one target to another, as optical tweezers do.

A trap flickers for three reasons, and each has its cure here. An SLM blends one frame into the next, so
spots move a small part of their width, and their phases turn little, from frame to frame. Layouts on the
way differ in how bright they can be, so a rehearsal finds the dimmest and every frame is held to that.
"""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import torch
from numpy.typing import ArrayLike
from pydantic import BaseModel, Field
from torch import Tensor

from hologen import reach
from hologen.errors import InputError, checked
from hologen.hologram import Hologram
from hologen.optics import Optics
from hologen.propagation.pupil import Pixels, Pupil, check_levels
from hologen.propagation.quantising import to_levels
from hologen.solvers import handover, paths
from hologen.solvers.anderson import power
from hologen.solvers.search import Search, as_array
from hologen.solvers.subsampling import Subsample
from hologen.solvers.tracking import Tracker
from hologen.solvers.wgs import PASSES, tuned_rule, weighted_passes, wgs
from hologen.target import Spots, Target

# How far the spots' phases drift in a frame.
TURN_RAD = 0.025
# A frame has a little less light than its rehearsal, whose phases suit the subsample.
MARGIN = 0.985
MOST_FRAMES = 100_000
# Among more spots than this, two that fold onto each other hardly change a rehearsal.
MOST_LEAKING_SPOTS = 48


class _Options(BaseModel):
    seed: int = Field(ge=0)
    frames: int | None


class Sequence:
    """The frames from `first` to `last`, both included. They are solved as they are asked for.

    Spots are paired so that they move least, which also keeps their paths apart; with `in_order`, the n-th
    of one target goes to the n-th of the other. `frames` may slow the move.

    start: the hologram of `first` that is shown, or its levels. It is the first frame, and the spots keep
        the depth that it gives them, if the layouts on the way allow. Its optics and beam are the defaults.
    occupied: a truth value for each of `first.spots`. The others fade out before the move, and so do occupied
        ones for which `last` has no place.

    `kept` has the indices in `first` of the spots that move. They come first in each frame's `spots`.
    `handover` is the number of frames before the move's first.
    """

    def __init__(
        self,
        first: Target,
        last: Target,
        optics: Optics | None = None,
        *,
        frames: int | None = None,
        in_order: bool = False,
        seed: int = 0,
        beam: np.ndarray | None = None,
        start: Hologram | np.ndarray | None = None,
        occupied: ArrayLike | None = None,
    ) -> None:
        options = checked(_Options, {"seed": seed, "frames": frames})
        if isinstance(start, Hologram) and optics in (None, start.optics):
            optics, beam = start.optics, start.beam if beam is None else beam
        self._optics, self._seed, self._beam = optics or Optics(), options.seed, beam
        self._pupil = Pupil.lit_by(self._optics, beam)
        for target in (first, last):
            reach.check(target, self._optics, self._pupil.pupil_um)
            if target.has_areas or len(target.discs) or target.spots.charge.any():
                raise InputError(
                    "A sequence can move only plain spots. "
                    "Remove the vortices, discs, pictures, shapes and dark regions."
                )
        spots, goals = (
            replace(each, phase_rad=each.phase_rad + np.nan) for each in (first.spots, last.spots)
        )
        before, after = (reach.in_spot_widths(each, self._optics) for each in (spots, goals))
        self.kept, places = _paired(before, after, occupied, in_order)
        self._first, self._last, before, after = (
            spots[self.kept],
            goals[places],
            before[self.kept],
            after[places],
        )
        paths.check_apart(before, after, self.kept + 1)

        self._all = spots[np.append(self.kept, np.setdiff1d(np.arange(len(spots)), self.kept))]
        self._start = start.levels if isinstance(start, Hologram) else start
        self._start_method = start.method if isinstance(start, Hologram) else "start"
        if self._start is not None:
            check_levels("starting phase", self._start, self._optics)
            self._start = self._start.copy()  # Frames are solved later, and the caller may reuse the array.
        elif len(self.kept) < len(spots):
            self._start = to_levels(wgs(Search(self._pupil, self._all, self._seed)), dithered=True)
            self._start_method = "wgs"
        shown = Search(self._pupil, self._all, self._seed, self._start)
        self._handover = None if self._start is None else handover.HandOver(shown, self.kept + 1)
        self.handover = self._handover.frames if self._handover else 0

        fewest = self.handover + 1 + paths.fewest_steps(before, after)
        smooth = self.handover + 1 + paths.smooth_steps(before, after, self._first.power)
        self._frames = min(smooth, max(fewest, MOST_FRAMES)) if options.frames is None else options.frames
        if not fewest <= self._frames <= MOST_FRAMES:
            raise InputError(
                f"This move needs {fewest:,} frames or more for its spots to stay lit, and a sequence may "
                f"have at most {MOST_FRAMES:,}."
            )
        # The light of many spots changes slowly along the way, since they do not all meet at once.
        stride = 2 if len(self.kept) > MOST_LEAKING_SPOTS else 1
        self._steps = self._frames - self.handover - 1
        self._rehearsed_steps = math.ceil((fewest - self.handover - 1) / stride)

    def __len__(self) -> int:
        return self._frames

    def _search(self, along: float) -> Search:
        first, last = self._first, self._last

        def between(start: np.ndarray, end: np.ndarray) -> np.ndarray:
            return start + along * (end - start)

        spots: Spots = replace(
            first,
            x_um=between(first.x_um, last.x_um),
            y_um=between(first.y_um, last.y_um),
            z_um=between(first.z_um, last.z_um),
            power=between(first.power / first.power.sum(), last.power / last.power.sum()),
        )
        return Search(self._pupil, spots, self._seed)

    @cached_property
    def _rehearsal(self) -> tuple[np.ndarray, list[Pixels | None], float]:
        """The weights' phases along the way, which drift towards efficiency, the subsamples, and the least
        efficiency."""
        search, least = self._search(0), 1.0
        first = self._handover.phases if self._handover else _efficient_phases(search)
        phases, subsamples, boost = [first], [], np.zeros_like(first)
        most_rad = TURN_RAD * self._steps / self._rehearsed_steps
        for step in range(self._rehearsed_steps + 1):
            search = self._search(step / self._rehearsed_steps)
            pixels, asked = search.strides.for_subsample(), search.amplitudes
            subsample = pixels and Subsample(self._pupil, pixels, search.spots, None, MOST_LEAKING_SPOTS)
            for _ in range(1 if step and len(asked) > MOST_LEAKING_SPOTS else 3):
                weights = (asked + boost) * np.exp(1j * phases[-1])
                got = (subsample.predict if subsample else search.whole.weighted)(weights)[1]
                # No phase gives even spots more than this, and the weights that make them even reach it.
                amplitude = np.vdot(weights, got).real / np.vdot(weights, asked * np.sign(got)).real
                boost = 0.9 * boost + 0.7 * (asked - np.abs(got) / amplitude)
            subsamples.append(pixels)
            least = min(least, amplitude**2)
            turn = np.angle(got * np.exp(-1j * phases[-1]))
            phases.append(phases[-1] + np.clip(turn, -min(most_rad, 0.15), min(most_rad, 0.15)))
        return np.array(phases), subsamples, MARGIN * least

    @property
    def efficiency(self) -> float:
        """The share of the light at which the moving spots are held. Reading it rehearses the move."""
        return min(self._rehearsal[2], power(self._handover.got) if self._handover else 1)

    def __iter__(self) -> Iterator[Hologram]:
        return self._frames_held(lambda: 1)

    def held_by(self, powers_of: Callable[[Hologram], np.ndarray]) -> Iterator[Hologram]:
        """The frames for an SLM that loses more light as more is scattered, as one with crosstalk does.

        `powers_of` gives the spots' real shares of the light. Each frame makes up for what the last one lost.
        """
        kept = len(self.kept)
        passed: list[float] = []
        for frame in self._frames_held(lambda: math.sqrt(passed[0] / passed[-1]) if passed else 1):
            passed.append(powers_of(frame)[:kept].sum() / frame.powers[:kept].sum())
            yield frame

    def _frames_held(self, boost: Callable[[], float]) -> Iterator[Hologram]:
        (phases, subsamples, _), amplitude = self._rehearsal, math.sqrt(self.efficiency)
        if self._handover:
            tracker = self._handover.tracker()
            yield from self._handed_over(self._handover, tracker, amplitude, boost)
        else:
            tracker = Tracker(np.zeros(len(self.kept), complex), amplitude)
        for step in range(self._steps + 1):
            began, search = time.perf_counter(), self._search(step / self._steps)
            index, part = divmod(step * self._rehearsed_steps, self._steps)
            phase = phases[index] + (phases[index + 1] - phases[index]) * part / self._steps
            yield self._hologram(
                search,
                tracker.frame(search, np.exp(1j * phase), amplitude * boost(), subsamples[index]),
                began,
            )

    def _handed_over(
        self, way: handover.HandOver, tracker: Tracker, amplitude: float, boost: Callable[[], float]
    ) -> Iterator[Hologram]:
        assert self._start is not None
        yield Hologram(self._start, self._start_method, self._seed, 0, 0, self._all, self._optics, self._beam)
        shown, held = np.abs(way.got), amplitude * self._search(0).amplitudes
        for frame in range(1, way.frames):
            began, done = time.perf_counter(), frame / way.frames
            powers = (shown + done**2 * (held - shown)) ** 2
            search = Search(self._pupil, replace(self._first, power=powers), self._seed)
            phase = tracker.frame(
                search,
                np.exp(1j * way.phases),
                math.sqrt(powers.sum()) * boost(),
                left=way.leftovers(done),
            )
            yield self._hologram(search, phase, began)

    def _hologram(self, search: Search, phase: Tensor, began: float) -> Hologram:
        levels, passes = to_levels(phase, dithered=True), search.watch.passes
        seconds = time.perf_counter() - began
        return Hologram(levels, "wgs", self._seed, passes, seconds, search.spots, self._optics, self._beam)


def _efficient_phases(search: Search) -> np.ndarray:
    start = torch.zeros_like(search.asked), search.random_phases()
    *_, (_, weights) = weighted_passes(search.rough_trip, search.asked, *start, tuned_rule, PASSES)
    return np.angle(as_array(weights))


def _paired(
    before: np.ndarray, after: np.ndarray, occupied: ArrayLike | None, in_order: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The spots that move, and the place of each."""
    if len(before) > paths.MOST_SPOTS or (occupied is None and len(before) != len(after)):
        raise InputError(
            f"The targets have {len(before):,} and {len(after):,} spots. "
            f"A sequence needs the same number in both, and at most {paths.MOST_SPOTS:,}."
        )
    loaded = np.ones(len(before), bool) if occupied is None else np.asarray(occupied).ravel()
    if len(loaded) != len(before) or not np.isin(loaded, (0, 1)).all():
        raise InputError(
            f"occupied needs True or False for each of the first target's {len(before):,} spots."
        )
    kept = np.flatnonzero(loaded)
    if in_order and len(kept) and len(after) == len(before):
        return kept, kept
    if len(kept) < len(after) or (in_order and len(kept) > len(after)):
        raise InputError(
            f"{len(kept):,} spots are occupied, but the last target has {len(after):,} places to fill."
        )
    rows, places = (np.arange(len(kept)),) * 2 if in_order else paths.by_least_movement(before[kept], after)
    return kept[rows], places
