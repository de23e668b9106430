"""What a feature costs: wall time, CPU time and queries."""

import cProfile
import pstats
import statistics
import time
from collections import Counter
from dataclasses import dataclass
from resource import RUSAGE_CHILDREN, getrusage

SCALES = (1, 10)
INTERFACES = ("page", "browser", "http", "socket", "cli", "python")
ANSWER_S, LOAD_S, HELP_S, START_S = 0.1, 1.0, 0.3, 5.0
MOST_REPEATS, PATIENCE_S = 5, 0.2


@dataclass(frozen=True)
class Cost:
    area: str
    goal_s: float | None
    first_s: float = 0
    wall_s: float = 0
    cpu_s: float = 0
    queries: int = 0
    error: str = ""


class Queries(list):
    """The SQL of this process, whichever thread sends it, with the time that each statement took."""

    def watch(self, connection, **_):
        if self.note not in connection.execute_wrappers:
            connection.execute_wrappers.append(self.note)

    def note(self, execute, sql, *rest):
        began = time.perf_counter()
        try:
            return execute(sql, *rest)
        finally:
            if not sql.startswith(("SAVEPOINT", "RELEASE", "ROLLBACK", "BEGIN")):
                self.append((sql, time.perf_counter() - began))


def cpu_s():
    """Of this process and the commands that it has waited for. A server's and Chromium's is not in it."""
    return time.process_time() + sum(getrusage(RUSAGE_CHILDREN)[:2])


def cost_of(feature, area, world, queries):
    """The median of the calls after the first, which fills caches. A long job is done only once."""

    def once():
        queries.clear()
        began, began_cpu = time.perf_counter(), cpu_s()
        own_s = feature.act(world)
        wall_s = own_s if isinstance(own_s, float) else time.perf_counter() - began
        return wall_s, cpu_s() - began_cpu

    try:
        first, later = once(), []
        if feature.goal_s or first[0] < 1:
            while len(later) < MOST_REPEATS and sum(wall_s for wall_s, _ in later) < PATIENCE_S:
                later.append(once())
    except Exception as error:
        return Cost(area, feature.goal_s, error=repr(error)[:200])
    medians = map(statistics.median, zip(*later or [first], strict=True))
    return Cost(area, feature.goal_s, first[0], *medians, len(queries))


def explain(feature, world, queries):
    queries.clear()
    with cProfile.Profile() as profile:
        feature.act(world)
    print(f"\n{feature.name}")
    for sql, count in Counter(sql for sql, _ in queries).items():
        took_ms = 1000 * sum(took_s for other, took_s in queries if other == sql)
        print(f"{count:4} × {took_ms:6.1f} ms  {sql[:7]}… {sql[max(sql.find('FROM'), 7) :][:200]}")
    pstats.Stats(profile).sort_stats("cumulative").print_stats("labsite|hologen", 25)
