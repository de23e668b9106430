import csv
import io
from types import SimpleNamespace

import pytest
from django.db import connection
from django.template.loader import render_to_string
from django.test.utils import CaptureQueriesContext

from hologen.target import Target
from labsite.archive.models import Entry, Policy
from labsite.designs.models import Design
from labsite.designs.versions import create_design
from labsite.reports.comparisons.sweeps import respaced
from labsite.reports.models import Sweep
from labsite.runs.models import Run
from tests.support.people import signed_in
from tests.support.rigs import TARGET


def post_sweep(user, rig, target=TARGET, **axes):
    body = {"design": create_design(user, target).pk, "rig": rig.pk, **axes}
    return signed_in(user).post("/api/v1/sweeps", body, content_type="application/json")


def test_one_request_runs_every_combination_and_gives_one_table(hand_rig, member, outsider):
    sweep = post_sweep(member, hand_rig.rig, methods=["wgs", "superposition"], spacings_um=[300, 4000]).json()
    for run in Run.objects.order_by("pk"):
        hand_rig.finish(run)
    url = f"/api/v1/sweeps/{sweep['id']}"
    rows = {(row["method"], row["spacing_um"]): row for row in signed_in(member).get(url).json()["runs"]}
    assert set(rows) == {(method, um) for method in ("wgs", "superposition") for um in (300, 4000)}
    wide = rows["wgs", 4000]
    assert [plane.z_um for plane in Run.objects.get(pk=wide["id"]).target.planes] == [-2000, 2000]
    assert wide["figures"]["measured"]["uniformity"] > 0.85
    for private in (url, f"/runs/sweeps/{sweep['id']}"):
        assert [signed_in(user).get(private).status_code for user in (member, outsider)] == [200, 404]


@pytest.mark.parametrize(
    ("axes", "words"),
    [
        ({"spacings_um": [1000, 90_000]}, "With planes 90,000 µm apart: Spot 1"),
        ({"methods": ["wgs", "magic"]}, "no method 'magic'"),
        ({"methods": ["wgs", "gs"], "seeds": list(range(19))}, "That is 38 runs"),
        ({"seeds": [0, -1]}, "must be at least 0"),
        ({"spacings_um": [0]}, "more than 0"),
        ({"target": Target.from_rows([(90, 0, 0)]), "spacings_um": [100]}, "only one depth"),
    ],
)
def test_a_sweep_with_one_bad_run_is_refused_whole(hand_rig, member, axes, words):
    response = post_sweep(member, hand_rig.rig, **axes)
    assert response.status_code == 422
    assert words in response.json()["detail"]
    assert (Run.objects.count(), Sweep.objects.count(), Design.objects.count()) == (0, 0, 1)


def test_more_seeds_take_no_more_queries_and_each_run_is_whole(hand_rig, member):
    single, counts = hand_rig.submit(member), []
    for seeds in ([1], [2], [3, 4, 5, 6]):
        with CaptureQueriesContext(connection) as queries:
            post_sweep(member, hand_rig.rig, methods=["wgs"], seeds=seeds)
        counts.append(len(queries))
    assert counts[1] == counts[2]
    runs = Run.objects.exclude(pk=single.pk).order_by("pk")
    assert [run.seed for run in runs] == [1, 2, 3, 4, 5, 6]
    for run in runs:
        assert set(run.calibrations.all()) == set(single.calibrations.all()) != set()
        assert run.fair_share == single.fair_share
        assert Entry.objects.get(run=run).stored_bytes == single.reserved_bytes


@pytest.mark.parametrize("words", ["3 unfinished runs", "to spare", "your quota"])
def test_a_sweeps_runs_are_weighed_together(hand_rig, member, monkeypatch, words):
    each_bytes = hand_rig.submit(member).reserved_bytes
    if words == "3 unfinished runs":
        monkeypatch.setattr("labsite.runs.lifecycle.submit.MAX_UNFINISHED", 3)
    elif words == "to spare":
        monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=3 * each_bytes))
    else:
        monkeypatch.setattr("labsite.archive.retention.quotas.MB", each_bytes)
        Policy.objects.create(quota_mb=3)
    assert words in post_sweep(member, hand_rig.rig, methods=["wgs"], seeds=[0, 1, 2]).json()["detail"]
    assert len(post_sweep(member, hand_rig.rig, methods=["wgs"], seeds=[0, 1]).json()["runs"]) == 2


def test_respacing_keeps_the_order_of_depth_and_the_middle():
    target = Target(planes=[{"z_um": z_um} for z_um in (900, 100, 200, 100)])
    assert [plane.z_um for plane in respaced(target, 50).planes] == [550, 450, 500, 450]


def test_cancelling_a_sweep_keeps_the_runs_that_are_done(hand_rig, member):
    sweep = post_sweep(member, hand_rig.rig, methods=["wgs"], seeds=[0, 1]).json()
    hand_rig.finish(Run.objects.earliest("pk"))
    signed_in(member).post(f"/api/v1/sweeps/{sweep['id']}/cancel")
    page = signed_in(member).get(f"/runs/sweeps/{sweep['id']}")
    assert list(Run.objects.order_by("pk").values_list("state", flat=True)) == ["done", "cancelled"]
    assert "The run was cancelled." in page.text


def test_cancelling_more_runs_takes_no_more_queries_and_frees_their_room(hand_rig, member):
    client, counts = signed_in(member), []
    for seeds in ([1], [2], [3, 4, 5, 6]):
        sweep = post_sweep(member, hand_rig.rig, methods=["wgs"], seeds=seeds).json()
        with CaptureQueriesContext(connection) as queries:
            client.post(f"/api/v1/sweeps/{sweep['id']}/cancel")
        counts.append(len(queries))
    assert counts[1] == counts[2]
    assert set(Entry.objects.values_list("state", "stored_bytes")) == {("cancelled", 0)}


def test_names_that_look_like_formulas_stay_text_in_the_table_as_a_spreadsheet(hand_rig, member):
    names = ['=HYPERLINK("x")', "@a;=1+1", 'I♡STU, 5" lens']
    runs = [hand_rig.submit(member, TARGET.model_copy(update={"name": name})) for name in names]
    response = signed_in(member).get("/runs/compare", {"run": [run.pk for run in runs], "format": "csv"})
    rows = list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))
    assert [row["design"] for row in rows] == ['\'=HYPERLINK("x")', "'@a;'=1+1", 'I♡STU, 5" lens']


def test_only_ones_own_runs_can_be_compared(hand_rig, member, outsider):
    mine, theirs, client = hand_rig.submit(member), hand_rig.submit(outsider), signed_in(member)
    for other in (theirs.pk, "seven", 10**30):
        assert client.get("/runs/compare", {"run": [mine.pk, other]}).status_code == 404
    assert "Tick from 2 to" in client.get("/runs/compare", {"run": mine.pk}, follow=True).text


def test_a_sweep_with_feedback_averages_as_many_frames_as_a_single_run(hand_rig, member):
    post_sweep(member, hand_rig.rig, methods=["wgs"], feedback=2)
    assert Run.objects.get().parameters == hand_rig.submit(member, feedback=2).parameters


def test_a_list_of_runs_links_to_a_sweep_only_for_its_owner(hand_rig, member, outsider):
    sweep = post_sweep(member, hand_rig.rig, methods=["wgs"]).json()
    lists = [
        render_to_string("reports/runs.html", {"runs": Run.objects.all(), "user": user})
        for user in (member, outsider)
    ]
    assert [f"/runs/sweeps/{sweep['id']}" in text for text in lists] == [True, False]
