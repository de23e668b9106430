"""From a new target to a hologram, beside slmsuite. Each solver has the machine to itself in turn."""

import importlib.util
import statistics
import time
import warnings
from collections.abc import Iterable

import numpy as np

from hologen.benchmark.peer import Peer
from hologen.benchmark.trials import DRAWN_KINDS, OPTICS, Result, Trials, apart, print_head, print_row
from hologen.errors import InputError
from hologen.target import Target

METHODS = ("wgs", "network")
COUNTS = ((50, 140), (70, 200))
ARRAY_SIDES = (10, 18, 32, 56, 100)
EFFICIENCY_SLACK, UNIFORMITY_SLACK = 0.01, 0.002


def _theirs(trials: Trials, target: Target) -> Result:
    peer = Peer(OPTICS)
    began = time.perf_counter()
    with warnings.catch_warnings(action="ignore"):  # that the FFT is not padded, which is quicker here
        levels = peer.solve(target)
    return trials.judged(target, levels, "slmsuite", time.perf_counter() - began)


def _ours(trials: Trials, target: Target) -> dict[str, Result]:
    return {method: trials.solved(target, method) for method in METHODS}


def _flat_array(side: int, rng: np.random.Generator) -> Target:
    """On the grid of slmsuite's FFT, off the axis, and at least three spot widths apart."""
    steps = [
        int(rng.integers(3, max(4, pixels // (3 * side)) + 1)) for pixels in (OPTICS.width, OPTICS.height)
    ]
    x_um, y_um = (
        (step * (np.arange(side) - side // 2) + rng.integers(1, step)) * spot_um
        for step, spot_um in zip(steps, OPTICS.spot_um, strict=True)
    )
    return Target.from_rows([[x, y, 0] for x in x_um for y in y_um], f"flat array, {side**2:,} spots")


def _cells(result: Result) -> str:
    return f"{result.seconds:.3g} s, {result.efficiency:.3f}, {result.uniformity:.4f}"


def _compare(trials: Trials, targets: Iterable[Target]) -> None:
    print_head("Target", "slmsuite", "wgs", "×", "network", "×", "GB: theirs, ours")
    ratios: dict[str, list[float]] = {method: [] for method in METHODS}
    worse: dict[str, list[str]] = {method: [] for method in METHODS}
    for target in targets:
        theirs, their_gb = apart(_theirs, trials, target)
        ours, gb = apart(_ours, trials, target)
        cells = [target.name, _cells(theirs)]
        for method, result in ours.items():
            ratios[method].append(theirs.seconds / result.seconds)
            cells += [_cells(result), f"{ratios[method][-1]:.0f}"]
            if (
                result.efficiency < theirs.efficiency - EFFICIENCY_SLACK
                or result.uniformity < theirs.uniformity - UNIFORMITY_SLACK
            ):
                worse[method].append(target.name)
        print_row([*cells, f"{their_gb:.1f}, {gb:.1f}"])
    print()
    for method, found in ratios.items():
        quality = f"worse on {'; '.join(worse[method])}" if worse[method] else "as good on every target"
        mean = statistics.geometric_mean(found)
        print(f"{method}: {mean:.0f} times as fast, {min(found):.0f} at least; {quality}.")
    print()


def run(trials: Trials) -> None:
    if not importlib.util.find_spec("slmsuite"):
        raise InputError("This part needs slmsuite: pip install slmsuite==0.5.0")
    print(
        "Each cell has the time, the efficiency and the uniformity. "
        "For our methods, these are the median time and the worst quality of five seeds.\n"
    )
    rng = np.random.default_rng(trials.seed)
    kinds = [(kind, count) for n, kind in enumerate(DRAWN_KINDS) for count in COUNTS[n % 2]]
    _compare(trials, (trials.target(kind, count, int(rng.integers(2, 6))) for kind, count in kinds))
    _compare(trials, (_flat_array(side, rng) for side in ARRAY_SIDES))
