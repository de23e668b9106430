"""The slowest of many layouts of up to 1,000 spots, in units of an 80-spot solve."""

import math
import statistics
import time
from collections.abc import Callable

import numpy as np

from hologen.benchmark.trials import DRAWN_KINDS, OPTICS, Trials, print_head, print_row
from hologen.errors import InputError
from hologen.random_targets import KINDS, specimen
from hologen.solving import solve
from hologen.target import Target

TARGETS, MOST_SPOTS = 500, 1000
Layout = Callable[[np.random.Generator, int], np.ndarray]


def _pairs(rng: np.random.Generator, count: int) -> np.ndarray:
    """One to three spot widths apart."""
    firsts = specimen("cloud", max(1, count // 2), OPTICS, int(rng.integers(2**31))).spots
    gaps = rng.uniform(1, 3) * np.exp(2j * np.pi * rng.random(len(firsts)))
    rows = np.column_stack((firsts.x_um, firsts.y_um, firsts.z_um))
    return np.vstack(
        (rows, rows + np.column_stack((gaps.real, gaps.imag, 0 * gaps.real)) * [*OPTICS.spot_um, 0])
    )


def _line(rng: np.random.Generator, count: int) -> np.ndarray:
    """Along an axis, a diagonal or at any angle, and at times through the depths too."""
    angle = rng.choice([0, math.pi / 2, math.pi / 4, rng.uniform(0, math.pi)])
    half_um = rng.uniform(min(3 * count, 1000), 1000)
    end = [half_um * math.cos(angle), half_um * math.sin(angle), rng.choice([0, rng.uniform(0, 15_000)])]
    return np.linspace(-1, 1, count)[:, None] * end


def _fraction(rng: np.random.Generator, count: int) -> np.ndarray:
    """A lattice whose spacing is a whole fraction of the field, so that its phase repeats."""
    side = max(2, math.isqrt(count))
    parts = int(rng.choice([2 ** math.ceil(math.log2(1.2 * side)), rng.integers(side + 2, 8 * side)]))
    places_um = (np.arange(side) - (side - 1) / 2) * OPTICS.field_um / parts
    return np.array([[x, y, 0] for x in places_um for y in places_um])


OWN_KINDS: dict[str, Layout] = {"close pairs": _pairs, "line": _line, "lattice at a fraction": _fraction}


def _seconds(target: Target) -> tuple[float, float]:
    """The quicker of two solves, since the slowest of 500 would otherwise measure the machine's hiccups."""
    times = []
    for _ in range(2):
        began = time.perf_counter()
        hologram = solve(target, OPTICS, "wgs")
        times.append(time.perf_counter() - began)
    return min(times), hologram.uniformity or 0


def run(trials: Trials) -> None:
    unit_s = statistics.geometric_mean(
        trials.solved(trials.target(kind, 80), "wgs").seconds for kind in DRAWN_KINDS
    )
    rng, kinds = np.random.default_rng(trials.seed), [*KINDS, *OWN_KINDS]
    found: dict[str, list[tuple[float, float, int]]] = {kind: [] for kind in kinds}
    while (done := sum(map(len, found.values()))) < TARGETS:
        kind, count = (
            kinds[done % len(kinds)],
            round(math.exp(rng.uniform(math.log(2), math.log(MOST_SPOTS)))),
        )
        try:
            if kind in OWN_KINDS:
                target = Target.from_rows(OWN_KINDS[kind](rng, count))
            else:
                target = specimen(kind, count, OPTICS, int(rng.integers(2**31)))
            if len(target.spots) <= MOST_SPOTS:
                found[kind].append((*_seconds(target), len(target.spots)))
        except InputError:  # Out of reach, or two spots at one place.
            continue
    print(
        f"wgs on {TARGETS} layouts of 2 to {MOST_SPOTS:,} spots. "
        f"Times are in units of {unit_s * 1e3:.1f} ms, which is the time for 80 spots.\n"
    )
    print_head(
        "Kind", "Median time", "Longest time", "Spots in the slowest", "Layouts over 10", "Least uniformity"
    )
    for kind, results in found.items():
        units = np.array([seconds for seconds, _, _ in results]) / unit_s
        cells = [f"{np.median(units):.1f}", f"{units.max():.1f}", str(max(results)[2])]
        print_row(
            [kind, *cells, f"{(units > 10).sum()} of {len(units)}", f"{min(r[1] for r in results):.4f}"]
        )
