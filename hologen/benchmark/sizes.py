"""Time and memory against the number of spots."""

from hologen.benchmark.trials import Trials, apart, print_head, print_row

CASES = [("cloud", count) for count in (1, 10, 100, 1000, 10_000)] + [
    (kind, count) for kind in ("lattice", "free cloud") for count in (100, 1000, 10_000)
]


def run(trials: Trials) -> None:
    print(
        "The spots lie in five planes, except in a free cloud, where each has its own depth. "
        "Each cell has the time, the efficiency, the uniformity and the memory.\n"
    )
    print_head("Target", "wgs", "network")
    for kind, count in CASES:
        target = trials.target(kind, count, planes=5)
        cells = [target.name]
        for method in ("wgs", "network"):
            result, gb = apart(trials.solved, target, method, 3 if count < 10_000 else 1)
            cells.append(
                f"{result.seconds:.3g} s, {result.efficiency:.3f}, {result.uniformity:.4f}, {gb:.1f} GB"
            )
        print_row(cells)
