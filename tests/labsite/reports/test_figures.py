import csv
import io
from unittest.mock import patch

import pytest

from hologen.analysis.figures import FIGURES, Figure
from hologen.analysis.figures.coursework import markable
from labsite.courses import spec
from labsite.runs.models import Run
from tests.support.apps.archive import call, found, recorded
from tests.support.apps.courses import DRAFT, Classroom
from tests.support.people import signed_in

DIMMEST = Figure(
    "dimmest",
    "Dimmest spot",
    "%",
    ".1%",
    "The dimmest spot's power over the mean.",
    lambda light: light.relative.min() / light.relative.mean(),
    by_plane=True,
)


@pytest.fixture
def declare():
    """As if it had been in the list when the lab started."""

    def declare():
        FIGURES.append(DIMMEST)
        spec.FIGURES.update(markable())

    with patch.dict(spec.FIGURES):
        yield declare
    FIGURES.remove(DIMMEST)


def rows_of(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


@pytest.mark.slow
def test_a_new_figure_is_one_declaration_and_is_then_reported_compared_searched_for_and_marked(
    hand_rig, declare
):
    room = Classroom.new(hand_rig)
    ada = room.enrol("ada")
    user, client = ada.user, signed_in(ada.user)
    earlier = hand_rig.finish(hand_rig.submit(user))
    declare()
    goals = [{"value": 50}, {"value": 101}, {"value": 50, "planes": 2}]
    criteria = [{"figure": "dimmest_percent"} | goal for goal in goals]
    path = room.assign(parts=[DRAFT["parts"][0] | {"criteria": criteria}])
    run = room.attempt(ada, path)

    spots = rows_of(client.get(f"/api/v1/runs/{run.pk}/files/spots.csv"))
    relative = [float(spot["measured_counts"]) / float(spot["power"]) for spot in spots]
    value = call(user, f"GET runs/{run.pk}/report").json()["measured"]["dimmest"]
    assert value == pytest.approx(min(relative) * len(relative) / sum(relative), abs=1e-3)
    both = f"run={earlier.pk}&run={run.pk}"
    for url in (
        f"/runs/{run.pk}",
        f"/api/v1/runs/{run.pk}/report.html",
        f"/runs/compare?{both}",
        "/runs?metric=dimmest",
    ):
        page = client.get(url).text
        assert "Dimmest spot" in page
        assert f"{100 * value:.1f}%" in page
    assert "Dimmest spot" in client.get(f"/runs/{earlier.pk}").text
    compared = call(user, f"GET comparison?{both}").json()["runs"]
    assert [row["figures"]["measured"]["dimmest"] for row in compared] == [None, value]

    assert found(user, f"metric=dimmest&above={value - 0.01}&below={value + 0.01}") == [run.pk]
    assert found(user, f"metric=dimmest&below={value - 0.01}") == []
    assert [row["measured_dimmest"] for row in rows_of(call(user, "GET search.csv"))] == [str(value), ""]
    (day,) = call(user, f"GET rigs/{run.rig_id}/quality?metric=dimmest").json()["days"]
    assert (day["runs"], day["mean"]) == (1, pytest.approx(value))

    verdicts = ada.api(f"GET {path}/work")["parts"][0]["attempts"][0]["verdicts"]
    assert [verdict["passed"] for verdict in verdicts] == [True, False, True]
    assert verdicts[0]["criterion"] == "Dimmest spot at least 50 %"
    assert verdicts[0]["found"] == f"Measured {100 * value:.4g} %"


def test_runs_are_ranked_by_a_new_figure_as_a_number_and_those_without_it_come_last(member, declare):
    declare()
    ten, none, nine, zero = (
        recorded(member, report={"name": "Run", "predicted": {}, "measured": {"dimmest": value}}).pk
        for value in (10, None, 9.5, 0)
    )
    assert found(member, "metric=dimmest&order=highest") == [ten, nine, zero, none]
    assert found(member, "metric=dimmest&order=lowest") == [zero, nine, ten, none]
    assert "ssim, dimmest" in call(member, "GET search?metric=brightest").json()["detail"]


@pytest.mark.slow
def test_a_sweep_and_a_comparison_give_each_runs_warnings_and_say_when_report_versions_are_mixed(
    hand_rig, member
):
    good = hand_rig.finish(hand_rig.submit(member))
    sweep = call(member, f"POST runs/{good.pk}/sweep", methods=["wgs"], seeds=[1, 2]).json()["id"]
    first, second = (hand_rig.finish(run) for run in Run.objects.exclude(pk=good.pk).order_by("pk"))
    assert call(member, f"GET sweeps/{sweep}").json()["warnings"] == []
    del first.report["version"]
    second.report["measured"]["uniformity"] = 0.3
    Run.objects.bulk_update([first, second], ["report"])

    both, client = f"run={first.pk}&run={second.pk}", signed_in(member)
    poor, mixed = "uniformity is 0.30 of 1", f"cannot be compared: in older reports (run {first.pk})"
    for path, page in (
        (f"sweeps/{sweep}", f"/runs/sweeps/{sweep}?"),
        (f"comparison?{both}", f"/runs/compare?{both}&"),
    ):
        table = call(member, f"GET {path}").json()
        assert mixed in table["warnings"][0]
        assert [poor in " ".join(row["warnings"]) for row in table["runs"]] == [False, True]
        shown = client.get(page).text.split('id="compare-data"')[0]
        assert [shown.count(words) for words in (poor, mixed)] == [1, 1]
        cells = [row["warnings"] for row in rows_of(client.get(f"{page}format=csv"))]
        assert [(poor in cell, mixed in cell) for cell in cells] == [(False, True), (True, True)]
