"""The speed benchmark's verdicts, and that its lists of features keep up with the route tables."""

from benchmarks.everywhere.measuring import features_of
from benchmarks.everywhere.report import Row
from benchmarks.everywhere.timing import Cost
from benchmarks.everywhere.world import AREAS
from tests.support.walk import tables


def misses(usual, large, goal_s=0.1):
    costs = (Cost("runs", goal_s, wall_s=wall_s, queries=queries) for wall_s, queries in (usual, large))
    return Row("http", "GET /", *costs, "wall_s").misses


def test_an_answer_misses_its_goal_if_it_is_slow_at_either_size_or_asks_more_in_the_large_lab():
    assert not misses((0.02, 5), (0.09, 5))
    assert misses((0.02, 5), (0.11, 5))
    assert misses((0.11, 5), (0.02, 5))
    assert misses((0.02, 5), (0.02, 6))
    assert not misses((2, 5), (20, 50), goal_s=None)


def test_every_route_table_is_an_area_of_the_benchmark_with_features():
    assert {table.__name__.rpartition(".")[2] for table in tables()} <= set(AREAS)
    assert all(features_of(name) for name in AREAS)
