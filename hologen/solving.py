"""From a target to a hologram."""

import time
from collections.abc import Callable

import numpy as np
import torch

from hologen import metrics, reach
from hologen.fourier import FourierLayer, as_parts, phase_only, to_levels
from hologen.hologram import Hologram, Progress
from hologen.optics import Optics
from hologen.pupil import Pupil
from hologen.target import Target


def solve(
    target: Target,
    optics: Optics | None = None,
    method: str = "network",
    seed: int = 0,
    *,
    beam: np.ndarray | None = None,
    start: Hologram | np.ndarray | None = None,
    uniformity: float | None = None,
    time_budget_s: float | None = None,
    progress: Callable[[Progress], None] | None = None,
) -> Hologram:
    began = time.perf_counter()
    optics = optics or Optics()
    reach.check(target, optics)
    spots, pupil = target.spots, Pupil.of(optics, beam)
    layer = FourierLayer(pupil, spots)
    asked = torch.tensor(np.sqrt(spots.power / spots.power.sum()), dtype=torch.float32)
    phase = torch.tensor(np.random.default_rng(seed).uniform(0, 2 * np.pi, len(spots)), dtype=torch.float32)
    if start is not None:
        phase = layer.to_spots(as_parts(pupil.field(getattr(start, "levels", start)))).angle()
    size = asked
    for passes in range(1, 31):
        field = phase_only(layer.to_slm(torch.polar(size, phase)), pupil.beam)
        got = layer.to_spots(field)
        relative = got.abs() / asked
        even = metrics.uniformity(relative.square().numpy())
        if progress:
            progress(Progress(passes, float(got.abs().square().sum()), even))
        if even >= (uniformity or 0.995):
            break
        size = size * (relative.mean() / relative) ** 0.6
        if passes < 6 and start is None:
            phase = got.angle()
    return Hologram(to_levels(field), "wgs", seed, passes, time.perf_counter() - began, spots, optics, beam)
