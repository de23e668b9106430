"""How much of one plane's pattern shows in another, for `gs`, `wgs` and `network`."""

from dataclasses import replace
from itertools import product

import numpy as np

from hologen.analysis.crosstalk import crosstalk_matrix
from hologen.analysis.ideal import NEAR_SPOT_WIDTHS
from hologen.benchmark.trials import OPTICS, Trials, print_head, print_row
from hologen.learned.paper.raster import target_of
from hologen.learned.paper.volumes import letters_volume
from hologen.planes import spot_fields
from hologen.solving import solve
from hologen.target import Target

PIXEL_UM = 3.45
# Two points along each side give a pixel's mean almost exactly (Gauss's rule).
_IN_PIXEL_UM = np.array(list(product((-1, 1), repeat=2))) * PIXEL_UM / 12**0.5


def _interleaved(seed: int) -> Target:
    """Four planes of 5 × 5 spots, each in the gaps of the others. Stacked lattices have no free places."""
    pitch_um, left_um, top_um = np.random.default_rng(seed).uniform((150, -450, -450), (250, -350, -350))
    rows = [
        (left_um + (x + z % 2 / 2) * pitch_um, top_um + (y + z // 2 / 2) * pitch_um, (z - 1.5) * 10_000)
        for z, y, x in product(range(4), range(5), range(5))
    ]
    return Target.from_rows(rows, "interleaved lattices, 100 spots")


def _worst(target: Target, levels: np.ndarray, offsets_um: np.ndarray) -> float:
    """The report's crosstalk, with the light summed over these points round each place."""
    spots, planes = target.spots, range(len(target.planes))
    every = spots[np.tile(np.arange(len(spots)), len(planes))]
    every = replace(every, z_um=np.repeat([plane.z_um for plane in target.planes], len(spots)))
    fields = [
        spot_fields(levels, replace(every, x_um=every.x_um + x, y_um=every.y_um + y), OPTICS)
        for x, y in offsets_um
    ]
    intensity = np.sum(np.abs(fields) ** 2, 0).reshape(len(planes), -1)
    near_x_um, near_y_um = (NEAR_SPOT_WIDTHS * width_um for width_um in OPTICS.spot_um)
    matrix = crosstalk_matrix(target, planes, spots, intensity, (near_x_um, near_y_um))
    return max(matrix[i][j] or 0 for i, j in product(planes, planes) if i != j)


def run(trials: Trials) -> None:
    targets = [
        target_of(letters_volume(), "I♡STU, 64 spots"),
        trials.target("text", 100, 5),
        _interleaved(trials.seed),
        *(trials.target("cloud", count, 5) for count in (40, 100, 300)),
    ]
    print(f"Crosstalk at points, and in brackets over a camera's pixel of {PIXEL_UM} µm.\n")
    print_head(
        "Target",
        "gs",
        "wgs",
        "network",
        "Factor by which network is below gs",
        "wgs: time, efficiency",
        "network: time, efficiency",
    )
    for target in targets:
        found = []
        for method in ("gs", "wgs", "network"):
            levels = solve(target, OPTICS, method).levels
            found.append([_worst(target, levels, points) for points in (np.zeros((1, 2)), _IN_PIXEL_UM)])
        results = [trials.solved(target, method) for method in ("wgs", "network")]
        print_row(
            [
                target.name,
                *("{:.1e} ({:.1e})".format(*each) for each in found),
                "{:.0f} ({:.0f})".format(*np.divide(found[0], found[-1])),
                *(f"{result.seconds:.3f} s, {result.efficiency:.3f}" for result in results),
            ]
        )
