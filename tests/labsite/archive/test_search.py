import csv
import io
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from labsite.accounts.models import Group
from labsite.archive.models import Entry
from labsite.archive.retention.housekeeping import keep_house
from labsite.rigs.foreign_rigs import foreign_rig
from labsite.rigs.models import Rig
from labsite.runs.lifecycle.states import cancel
from tests.support.apps.archive import call, collected, found, recorded
from tests.support.people import signed_in


def test_each_filter_narrows_the_search(member, outsider):
    team = Group.objects.create(name="Tweezers", shares_work=True)
    team.members.add(member, outsider)
    pair = Group.objects.create(name="Pair")
    pair.members.add(member)
    other_rig = Rig.objects.create(name="Other")
    old = recorded(member, "Ångström Straße", 0.96, created_at=datetime(2026, 3, 1, 23, 59, tzinfo=UTC)).pk
    tagged = recorded(member, "Lattice", 0.95, method="gs", rig=other_rig)
    theirs = recorded(outsider, "100% lattice", 0.99, method="wgs+lbfgs", simulated=False)
    call(member, f"PUT runs/{tagged.pk}/tags", tags=[" Figure  2 ", "figure 2", ""])
    call(member, f"POST runs/{tagged.pk}/notes", text="The relay was realigned")
    theirs.shares.create(group=pair, source="/courses/7")
    expected = {
        "": [theirs.pk, tagged.pk, old],
        "q=åNGSTRÖM+strasse": [old],
        "q=lattice+RELAY": [tagged.pk],
        "q=figure": [tagged.pk],
        "q=%25": [theirs.pk],
        "q=_": [],
        "tag=Figure+2": [tagged.pk],
        "person=OUTSIDER": [theirs.pk],
        f"group={pair.pk}": [theirs.pk, tagged.pk, old],
        f"group={Group.objects.create(name='Not mine').pk}": [],
        "course=7": [theirs.pk],
        f"collection={collected(member, tagged).split('/')[1]}": [tagged.pk],
        f"rig={other_rig.pk}": [tagged.pk],
        "method=gs": [tagged.pk],
        "method=wgs": [theirs.pk, old],
        "simulated=false": [theirs.pk],
        "since=2026-03-01&until=2026-03-01": [old],
        "since=2026-03-02": [theirs.pk, tagged.pk],
        "metric=uniformity&above=0.95": [theirs.pk, old],
        "above=0.95&below=0.99": [old],
        "metric=spread&above=0.6": [],
        "order=lowest": [tagged.pk, old, theirs.pk],
    }
    assert {query: found(member, query) for query in expected} == expected
    assert old in found(member, f"q={old}")


def test_words_find_whatever_a_row_prints(member):
    at = datetime(2026, 3, 1, 23, 59, tzinfo=UTC)
    ring = recorded(member, "Ring of light", 0.9624, method="gs", created_at=at, simulated=False).pk
    elsewhere = {
        "imported": True,
        "origin": {"author": "Dennis Gábor"},
        "rig": foreign_rig("Attic", True, {}),
    }
    other = recorded(member, f"Light of ring {ring}", 0.9626, **elsewhere).pk
    waiting = recorded(member, "Cube", state="queued", report=None, finished_at=None).pk
    call(member, f"PUT runs/{ring}/tags", tags=["fig-3", "for the paper"])
    call(member, f"PUT runs/{other}/tags", tags=["fig-30"])
    call(member, f"POST runs/{other}/notes", text="The relay was moved, and the\nLENS was cleaned")
    call(member, f"POST runs/{ring}/seal")
    expected = {
        "#fig-3": [ring],
        "#for the paper": [ring],
        f"Run {ring}": [ring],
        f"run\xa0{ring} · gs · Sun 1 Mar 2026, 23:59 Sealed 0.962 Bench member@example.org": [ring],
        "ring of light": [other, ring],
        '"ring of light"': [ring],
        "“the lens was”": [other],
        '"the relay was cleaned"': [],
        '"ring': [other, ring],
        '"dennis GÁBOR" attic imported': [other],
        "simulated": [waiting, other],
        "Unfinished": [waiting],
        "96.3%": [other],
        "March 2026": [ring],
        "2 Mar 2026": [],
        "31 Feb 2026": [],
    }
    assert {words: found(member, urlencode({"q": words})) for words in expected} == expected
    assert found(member, "tag=%23fig-3") == [ring]


def test_capitals_make_no_difference_in_any_alphabet(member):
    member.name = "Émilie Châtelet"
    member.save()
    run = recorded(member, "Über (οδος) a+b").pk
    asked = [{"q": '"üBER (ΟΔΟΣ) A+B"'}, {"q": "CHÂTELET"}, {"person": "émilie CHÂT"}]
    assert [found(member, urlencode(each)) for each in asked] == 3 * [[run]]
    assert found(member, "person=.%2B") == []


def test_nobody_finds_a_private_run(member, outsider, operator):
    recorded(member, "Secret")
    assert found(outsider) == found(operator, "person=member") == []
    assert "Secret" not in call(outsider, "GET search.csv").text + signed_in(outsider).get("/runs").text


@pytest.mark.parametrize("query", ["above=nan", "since=0001-01-01", "q=%00", f"rig={2**70}", "metric=pk"])
def test_a_bad_filter_is_refused_by_name(member, query):
    for response in (call(member, f"GET search?{query}"), signed_in(member).get(f"/runs?{query}")):
        assert response.status_code == 422
        assert query.split("=")[0] in response.text


def test_peoples_words_stay_words_in_the_csv_and_on_the_page(member):
    member.name = "@SUM(A1)"
    member.save()
    run = recorded(member, '=1+1 <b> 5" lens, "test"', 0.25)
    call(member, f"PUT runs/{run.pk}/tags", tags=["-<b>"])
    (row,) = csv.DictReader(io.StringIO(call(member, "GET search.csv").content.decode("utf-8-sig")))
    assert (row["name"], row["owner"], row["tags"]) == ('\'=1+1 <b> 5" lens, "test"', "'@SUM(A1)", "'-<b>")
    assert (row["measured_uniformity"], row["simulated"]) == ("0.25", "True")
    for url in ("/runs", "/runs?view=gallery&q=<b>"):
        text = signed_in(member).get(url).text
        assert "=1+1 &lt;b&gt;" in text
        assert "<b>" not in text


def test_more_runs_take_no_more_queries(member, outsider):
    counts = []
    for count in (1, 1, 4):
        runs, spare = ([recorded(member) for _ in range(count)] for _ in range(2))
        for run in runs:
            run.tags.create(name="a")
        path, ids = collected(member, runs[0]), [run.pk for run in runs]
        call(member, f"POST {path}/shares", email=outsider.email)
        token = call(member, f"POST {path}/links").json()["citation"]["url"].split("/")[-1]
        pages = [
            "runs",
            "runs?view=gallery",
            "collections",
            path,
            "bin",
            "storage",
            "runs/export",
            f"shared/{token}",
            f"{path}/sharing",
            f"{path}/publish",
        ]
        lists = ["search", "search.csv", "collections", "bin/runs", f"shared/{token}"]
        with CaptureQueriesContext(connection) as queries:
            responses = [
                call(member, f"POST {path}/runs", runs=ids),
                call(member, "POST tags", runs=ids, add=["b"], remove=["a"]),
                call(member, f"POST {path}/seal"),
                call(member, "POST bin/runs", runs=[run.pk for run in spare]),
                *(signed_in(member).get(f"/{page}") for page in pages),
                *(call(member, f"GET {each}") for each in lists),
                call(member, "DELETE bin"),
            ]
            assert signed_in(member).get(f"/shared/{token}/all.zip").getvalue().startswith(b"PK")
        assert {response.status_code for response in responses} == {200, 204}
        counts.append(len(queries))
    assert counts[2] == counts[1]


@pytest.mark.parametrize("order", ["newest", "highest", "lowest", "name", "-owner", "size"])
def test_pages_from_either_end_make_up_the_whole_list(member, order, monkeypatch):
    for uniformity in (0.5, None, 0.9, 0.5, None, 0.7, 0.5):
        recorded(member, uniformity=uniformity)
    whole = found(member, f"order={order}")
    monkeypatch.setattr("labsite.archive.search.listing.FIRST", 2)
    pages = [found(member, f"order={order}&limit=2&offset={offset}") for offset in range(0, 12, 2)]
    assert [pk for page in pages for pk in page] == whole


def test_the_catalogue_follows_a_run_to_its_end(member):
    run = recorded(member, state="queued", report=None, finished_at=None)
    assert found(member, "state=running") == [run.pk]
    cancel(run)
    assert (found(member, "state=running"), found(member, "state=cancelled")) == ([], [run.pk])


def test_runs_from_before_the_catalogue_are_entered(member):
    run = recorded(member)
    Entry.objects.all().delete()
    keep_house()
    assert found(member) == [run.pk]


def test_a_rigs_quality_is_each_days_mean_of_the_runs_made_on_it(member, outsider):
    yesterday = timezone.now() - timedelta(1)
    rig = recorded(member, uniformity=0.8, created_at=yesterday).rig
    recorded(outsider, uniformity=0.9, created_at=yesterday)
    recorded(member, uniformity=0.1, created_at=yesterday, imported=True, rig=foreign_rig("Bench", True, {}))
    recorded(member, uniformity=0.2, created_at=yesterday - timedelta(100))
    (day,) = call(member, f"GET rigs/{rig.pk}/quality").json()["days"]
    figures = {"runs": 2, "mean": pytest.approx(0.85), "least": 0.8, "most": 0.9}
    assert day == {"day": f"{yesterday:%F}", "method": "wgs", **figures}


def test_another_labs_rig_is_in_no_list_of_rigs(operator):
    rig = foreign_rig("Bench", True, {})
    assert call(operator, "GET rigs").json()["items"] == []
    assert call(operator, f"GET rigs/{rig.pk}").status_code == 404
