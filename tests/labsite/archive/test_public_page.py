"""A link's page: its authors and licence, its files, and whether it still works."""

import json
import re
from datetime import UTC, datetime

import pytest
from django.test import Client
from django.utils import timezone

from labsite.archive.models import Entry
from labsite.runs.models import Run
from tests.support.apps.archive import call, collected, holding, link_to, recorded
from tests.support.files.archives import METADATA, exported, files_of, own_run, send, sha256
from tests.support.people import signed_in

TERMS = {
    "licence": "cc-by-4.0",
    "creators": "Josiah Carberry; Brown University; 0000-0002-1825-0097\nvan Dam, Jo and Co",
}
LICENCE = "https://creativecommons.org/licenses/by/4.0/legalcode"
BESIDE = {"README.txt", "citation.bib", "checksums.sha256"}


def root_of(files):
    """The names of an export's authors, and its licence."""
    nodes = {node["@id"]: node for node in json.loads(files[METADATA])["@graph"]}
    return [nodes[each["@id"]]["name"] for each in nodes["./"]["author"]], nodes["./"]["license"]["@id"]


def test_download_all_holds_the_listed_files_and_nothing_private(member):
    run, visitor = own_run(member), Client()
    run.notes.create(author=member, text="Between ourselves")
    run.tags.create(name="confidential")
    call(member, f"PATCH runs/{run.pk}/terms", **TERMS)
    base = link_to(member, f"runs/{run.pk}")
    page, files = visitor.get(base).text, files_of(visitor.get(f"{base}/all.zip").getvalue())

    listed = dict(re.findall(rf'"{base}/{run.pk}/([^"]+)" download>.*?"number">(.*?)<', page))
    assert {"target.json", "phase.png", "slm.png", "plane-0.tif", "spots.csv"} <= listed.keys()
    folder = f"run-{run.pk}-simulated/"
    assert files.keys() == {folder + name for name in listed} | BESIDE
    for name in listed:
        assert (data := files[folder + name]) == visitor.get(f"{base}/{run.pk}/{name}").getvalue()
        assert f"{sha256(data)}  {folder}{name}\n" in files["checksums.sha256"].decode()
    assert listed["plane-0.tif"] == f"{len(files[folder + 'plane-0.tif']) / 1000:.1f}\xa0kB"
    assert Entry.objects.get().download_bytes == sum(len(files[folder + name]) for name in listed)

    for text in (page, files["README.txt"].decode()):
        assert all(
            words in text for words in ("Carberry, Josiah", "Brown University", "simulated rig", LICENCE)
        )
    for private in (b"Between ourselves", b"confidential", b"member@example.org"):
        assert not any(private in content for content in (page.encode(), *files.values()))


def test_a_collections_download_leaves_out_what_its_link_does_not_open(member, outsider, spoil):
    own, damaged, binned = (holding(member, data) for data in (b"own", b"damaged frame", b"binned"))
    theirs, failed = holding(outsider, b"theirs"), recorded(member, state="failed", report=None)
    theirs.shares.create(person=member, right="manage")
    base, visitor = link_to(member, collected(member, own, damaged, binned, theirs, failed)), Client()
    call(member, "POST bin/runs", runs=[binned.pk])
    spoil(sha256(b"damaged frame"))
    files = files_of(visitor.get(f"{base}/all.zip").getvalue())
    assert {path.partition("/")[0] for path in files} == {f"run-{own.pk}-simulated", "LEFT-OUT.txt", *BESIDE}
    assert f"Run {damaged.pk} is left out" in files["LEFT-OUT.txt"].decode()
    assert "LEFT-OUT.txt" not in files_of(visitor.get(f"{base}/{own.pk}.zip").getvalue())
    closed = [f"{base}/{run.pk}.{end}" for run in (binned, theirs, failed) for end in ("zip", "png")]
    assert {visitor.get(address).status_code for address in closed} == {404}
    assert "This data is simulated" in visitor.get(base).text
    call(
        member,
        f"POST collections/{own.collections.get().pk}/runs",
        runs=[recorded(member, simulated=False).pk],
    )
    assert "2 of the 3 runs come from a simulated rig" in visitor.get(base).text


def test_the_citation_the_deposit_and_the_export_name_the_same_authors_and_licence(member, outsider):
    run = own_run(member)
    path, names = collected(member, run), ["Carberry, Josiah", "van Dam, Jo and Co"]
    call(member, f"POST {path}/seal")
    call(member, f"PATCH {path}/terms", **TERMS)
    call(member, f"PATCH runs/{run.pk}/terms", licence="CC0-1.0")
    citation = call(member, f"POST {path}/links").json()["citation"]
    assert citation["text"].startswith("Carberry, Josiah; van Dam, Jo and Co (")
    assert "author = {{Carberry}, Josiah and {van Dam}, Jo {and} Co}" in citation["bibtex"]
    zenodo = call(member, f"GET {path}/deposit").json()["zenodo"]["metadata"]
    assert ([each["name"] for each in zenodo["creators"]], zenodo["license"]) == (names, "cc-by-4.0")
    data, deposit = exported(member, f"{path}/export.eln"), files_of(exported(member, f"{path}/deposit.zip"))
    assert root_of(files_of(data)) == root_of(deposit) == (names, LICENCE)
    assert b"publicdomain" not in deposit[METADATA]

    copy = send(outsider, data).json()
    assert call(outsider, f"GET collections/{copy['collections'][0]}/terms").json() == TERMS
    assert call(outsider, f"GET runs/{copy['runs'][0]}/terms").json() == {
        "licence": "cc0-1.0",
        "creators": "",
    }


def test_an_export_grants_no_licence_to_work_that_is_not_the_owners_to_give(member, outsider):
    theirs = own_run(outsider)
    theirs.shares.create(person=member)
    call(member, f"PATCH {(path := collected(member, theirs))}/terms", **TERMS)
    files = files_of(exported(member, f"{path}/export.eln"))
    assert not any(b"cc-by" in files[name].lower() for name in (METADATA, "hololab.json"))


def test_an_owner_is_warned_of_runs_whose_own_terms_the_collection_replaces(member, outsider):
    plain, alike, stricter, hidden = (recorded(owner) for owner in (member, member, member, outsider))
    share = hidden.shares.create(person=member)
    call(member, f"PATCH {(path := collected(member, plain, alike, stricter, hidden))}/terms", **TERMS)
    share.delete()
    call(member, f"PATCH runs/{alike.pk}/terms", licence=TERMS["licence"])
    for run in (stricter, hidden):
        call(run.owner, f"PATCH runs/{run.pk}/terms", licence="cc-by-nc-4.0")
    for page in ("sharing", "publish"):
        text = signed_in(member).get(f"/{path}/{page}").text
        assert re.findall(r'href="/runs/([0-9]+)"', text) == [str(stricter.pk)]
        assert "has other authors or another licence" in text


def test_what_is_cited_deposited_or_exported_is_dated_alike_on_every_clock(member):
    run = own_run(member)
    Run.objects.update(created_at=datetime(2025, 12, 31, 23, 30, tzinfo=UTC))
    path, client, seen = collected(member, run), signed_in(member), []
    call(member, f"PATCH {path}/terms", **TERMS)
    link_to(member, f"runs/{run.pk}")
    for zone in ("Pacific/Kiritimati", "Pacific/Pago_Pago"):  # They never have the same date.
        client.cookies["time_zone"] = zone
        with timezone.override(zone):  # A download is made after its request.
            files = files_of(client.get(f"/api/v1/{path}/deposit.zip").getvalue())
        dates = [node.get("temporal") for node in json.loads(files.pop(METADATA))["@graph"]]
        seen.append((files, dates, client.get(f"/api/v1/runs/{run.pk}/links").json()))
    assert seen[0] == seen[1]
    assert "(2025)" in seen[0][2]["items"][0]["citation"]["text"]


@pytest.mark.parametrize("terms", [{"licence": "mit"}, {"creators": "Ada; 0000-0002-1825-0079"}])
def test_terms_that_cannot_be_read_are_not_saved(member, terms):
    path = f"runs/{recorded(member).pk}/terms"
    assert call(member, f"PATCH {path}", **TERMS | terms).json()["fields"][0]["path"] == list(terms)
    assert call(member, f"GET {path}").json() == {"licence": "", "creators": ""}


@pytest.mark.parametrize("problem", ["no longer has the right to manage", "has no access to the lab"])
def test_a_dead_link_is_listed_as_dead_with_its_cause(member, outsider, problem):
    run = recorded(member)
    share = run.shares.create(person=outsider, right="manage")
    base, page = link_to(outsider, f"runs/{run.pk}"), f"/runs/{run.pk}/sharing"
    assert f'href="{base}"' in signed_in(member).get(page).text
    if "manage" in problem:
        share.delete()
    else:
        outsider.is_active = False
        outsider.save()
    text = signed_in(member).get(page).text
    assert (problem in text, f'href="{base}"' in text, "may manage" in text) == (True, False, False)
    assert problem in call(member, f"GET runs/{run.pk}/links").json()["items"][0]["problem"]
    answer = Client().get(base)
    assert (answer.status_code, "This link does not work" in answer.text) == (404, True)
    assert outsider.email not in answer.text


def test_a_runs_sharing_page_says_that_a_collections_link_opens_it(member):
    run = recorded(member)
    link_to(member, path := collected(member, run))
    assert "also public" in signed_in(member).get(f"/runs/{run.pk}/sharing").text
    call(member, f"DELETE {path}")
    assert "also public" not in signed_in(member).get(f"/runs/{run.pk}/sharing").text


@pytest.mark.slow
@pytest.mark.parametrize("imported", [False, True])
def test_the_address_of_a_person_without_a_name_is_never_published(member, outsider, imported):
    owner, run, visitor = member, own_run(member), Client()
    if imported:
        (pk,) = send(owner := outsider, exported(member, f"runs/{run.pk}/export.eln")).json()["runs"]
        run = Run.objects.get(pk=pk)
    call(owner, f"POST {(collection := collected(owner, run))}/seal")
    public = files_of(exported(owner, f"{collection}/deposit.zip?licence=cc0-1.0&creators=Plato"))
    for base in (link_to(owner, f"runs/{run.pk}"), link_to(owner, collection)):
        assert "Anonymous (" in visitor.get(base).text
        public |= {url: visitor.get(url).content for url in (base, f"{base}/{run.pk}", f"/api/v1{base}")}
        for url in (f"{base}/all.zip", f"{base}/sealed.zip"):
            public |= {url + name: data for name, data in files_of(visitor.get(url).getvalue()).items()}
    assert [name for name, data in public.items() if b"@example.org" in data] == []
