"""The two labs' costs side by side, worst gap first, and a summary in Markdown."""

import statistics
from collections import defaultdict
from dataclasses import dataclass

from benchmarks.everywhere.timing import HELP_S, INTERFACES, START_S, Cost

APART = {HELP_S: ": `--help`", START_S: ": a warm `hololab lab`, to its link"}


@dataclass(frozen=True)
class Row:
    through: str
    name: str
    usual: Cost
    large: Cost
    clock: str

    @property
    def error(self):
        return self.usual.error or self.large.error

    @property
    def is_job(self):
        return self.usual.goal_s is None

    @property
    def gap(self):
        """How many times its goal it takes."""
        slowest_s = max(getattr(cost, self.clock) for cost in (self.usual, self.large))
        return 0 if self.is_job else slowest_s / self.usual.goal_s

    @property
    def queries_grow(self):
        return not self.is_job and self.large.queries > self.usual.queries

    @property
    def misses(self):
        return self.gap > 1 or self.queries_grow

    def __str__(self):
        marks = {"slow": self.gap > 1, "queries": self.queries_grow, "job": self.is_job}
        cells = "".join(
            f"{cost.first_s * 1e3:8.0f}{cost.wall_s * 1e3:7.0f}{cost.cpu_s * 1e3:7.0f}{cost.queries:8}"
            for cost in (self.usual, self.large)
        )
        mark = " ".join(word for word, applies in marks.items() if applies)
        return f"{cells}  {mark:13}{self.usual.area:9}{self.through:8}{self.name}"


def both(summarise, rows):
    sizes = ([row.usual for row in rows], [row.large for row in rows])
    return " / ".join(f"{1e3 * summarise([cost.wall_s for cost in costs]):,.0f}" for costs in sizes)


def summary(rows):
    yield "| Through | Goal, ms | Features | Meet it | Median, ms (usual / tenfold) | Slowest, ms |"
    yield "|---|---|---|---|---|---|"
    lines = defaultdict(list)
    for row in sorted(rows, key=lambda row: (INTERFACES.index(row.through), row.usual.goal_s or 0)):
        if not row.is_job:
            lines[row.through + APART.get(row.usual.goal_s, ""), row.usual.goal_s].append(row)
    for (label, goal_s), its in lines.items():
        met, times = sum(not row.misses for row in its), f"{both(statistics.median, its)} | {both(max, its)}"
        yield f"| {label} | {goal_s * 1e3:,.0f} | {len(its)} | {met} | {times} |"
    yield "\n| Misses its goal, or is a job | Goal, ms | Usual / tenfold, ms | Queries |\n|---|---|---|---|"
    for row in rows:
        if row.misses or row.is_job:
            goal = "job" if row.is_job else f"{row.usual.goal_s * 1e3:,.0f}"
            queries = f"{row.usual.queries} / {row.large.queries}" if row.usual.queries else ""
            yield f"| {row.through}: `{row.name}` | {goal} | {both(max, [row])} | {queries} |"


def show(usual, large, options):
    (usual_costs, uncovered), (large_costs, _) = usual, large
    clock = "cpu_s" if options.quick else "wall_s"
    rows = [
        Row(*key, cost, large_costs[key], clock) for key, cost in usual_costs.items() if key in large_costs
    ]
    timed = [row for row in rows if not row.error]
    timed.sort(key=lambda row: (row.misses, row.gap, row.large.wall_s), reverse=True)
    print(f"{'usual size, ms':>30}{'ten times it, ms':>30}\n{'   first   wall    CPU queries' * 2}")
    for row in timed:
        if options.all or options.match or row.misses or row.is_job:
            print(row)
    print(f"{sum(row.misses for row in timed)} of {len(timed)} features miss their goals.")
    for row in rows:
        if row.error:
            print(f"Not timed: {row.usual.area}, {row.name}: {row.error}")
    if options.whole:
        print("\nRoutes that no feature reaches:", *uncovered, sep="\n  ")
    if not options.quick:
        print("", *summary(timed), sep="\n")
