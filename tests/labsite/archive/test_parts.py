"""Whatever the lab exports, it can import."""

import json

import pytest

from labsite.archive import collecting
from labsite.archive.eln import exporting, importing, parts
from labsite.archive.models import Entry, Seal
from labsite.designs.versions import create_design
from labsite.runs.models import Run
from tests.support.apps.archive import call, collected, recorded
from tests.support.files.archives import EXPORTS, exported, files_of, relisted, send
from tests.support.lab import TARGET
from tests.support.people import signed_in


def cancelled(owner, count):
    return [recorded(owner, state="cancelled", report=None) for _ in range(count)]


def listed(user, path="export/parts"):
    return call(user, f"GET {path}").json()["items"]


def imported_run(user):
    """Without its seal, as nobody gets a sealed run twice."""
    files = files_of((EXPORTS / "0.1.0.eln").read_bytes())
    record = json.loads(files["run-1/run.json"])
    record["origin"]["sealed_at"] = None
    return send(user, relisted(files | {"run-1/run.json": json.dumps(record).encode()})).json()["runs"][0]


def test_more_than_one_import_takes_goes_in_parts_that_together_hold_all(member, outsider, monkeypatch):
    monkeypatch.setattr(parts, "MOST_RUNS", 2)
    runs = [imported_run(member) for _ in range(3)]
    for _ in range(3):
        create_design(member, TARGET)
    collecting.make_collection(member, name="Empty")
    collecting.make_collection(member, name="Last").runs.add(runs[-1])
    refusal = call(member, "GET export.eln")
    assert (refusal.status_code, "Export it in 4 parts" in refusal.json()["detail"]) == (409, True)

    page, held = signed_in(member).get("/runs/export").text, []
    for part in listed(member):
        assert f"/api/v1/export.eln?part={part['part']}" in page
        became = send(outsider, exported(member, f"export.eln?part={part['part']}")).json()
        names = list(outsider.collections.filter(pk__in=became["collections"]).values_list("name", flat=True))
        held.append((len(became["runs"]), len(became["designs"]), names))
    assert held == [(2, 0, ["Empty"]), (1, 0, ["Last"]), (0, 2, []), (0, 1, [])]


def test_a_run_that_leaves_between_two_downloads_moves_no_other_out_of_its_part(member, monkeypatch):
    monkeypatch.setattr(parts, "MOST_RUNS", 2)
    runs = cancelled(member, 4)
    path = collected(member, *runs)
    _, second = listed(member, f"{path}/export/parts")
    call(member, "POST bin/runs", runs=[runs[0].pk])
    export = parts.one_archive(exporting.of_collection(member, member.collections.get()), second["part"])
    assert set(export.runs) == set(runs[2:])
    assert call(member, f"GET {path}/export.eln?part=runs-0-{runs[-1].pk}").status_code == 409
    assert call(member, f"GET {path}/export.eln?part=2").status_code == 422


@pytest.mark.parametrize("limit", ["bytes", "entries"])
def test_parts_keep_within_an_imports_size_and_entries(limit, member, monkeypatch, settings):
    first = imported_run(member)
    Entry.objects.update(export_files=None, export_bytes=None)  # As an earlier version left it
    (whole,) = listed(member)
    files = files_of(exported(member, f"runs/{first}/export.eln"))
    assert sum(map(len, files.values())) < whole["most_bytes"]
    (counted,) = parts.parts_of(exporting.of_all_work(member))
    assert 0 <= counted.entries - sum(path.startswith("run-1/") for path in files) < 15
    imported_run(member)
    if limit == "bytes":
        settings.LARGEST_IMPORT_BYTES = whole["most_bytes"]
    else:
        monkeypatch.setattr(parts, "MOST_ENTRIES", counted.entries + 10)
    assert [(part["runs"], part["fits"]) for part in listed(member)] == [(1, True)] * 2


def test_a_run_that_no_import_would_take_is_refused_with_a_way_forward(member, settings):
    (run,) = cancelled(member, 1)
    settings.LARGEST_IMPORT_BYTES = 1000
    assert "raise HOLOLAB_IMPORT_MB" in call(member, f"GET runs/{run.pk}/export.eln").json()["detail"]
    assert f'<a href="/runs/{run.pk}">This run</a> is too large' in signed_in(member).get("/runs/export").text


def test_nobody_has_more_collections_than_an_import_takes(member, monkeypatch):
    monkeypatch.setattr(collecting, "MOST_COLLECTIONS", 1)
    assert [call(member, "POST collections", name="A").status_code for _ in range(2)] == [200, 422]
    assert (
        "You may have at most 1 collections" in send(member, exported(member, "export.eln")).json()["detail"]
    )


def test_a_sealed_collection_that_went_in_parts_gets_its_old_hash_when_gathered(
    member, outsider, monkeypatch
):
    runs = [Run.objects.get(pk=imported_run(member)) for _ in range(3)]
    for seed, run in enumerate(runs):
        Run.objects.filter(pk=run.pk).update(seed=seed)
    path = collected(member, *runs)
    old = call(member, f"POST {path}/seal").json()["sha256"]
    assert len(set(Seal.objects.values_list("sha256"))) == 4

    monkeypatch.setattr(parts, "MOST_RUNS", 2)
    monkeypatch.setattr(importing, "RECORD_BYTES_AT_ONCE", 0)
    halves = [part["part"] for part in listed(member, f"{path}/export/parts")]
    for part in reversed(halves):
        assert send(outsider, exported(member, f"{path}/export.eln?part={part}")).status_code == 200
    assert list(outsider.collections.values_list("seal", flat=True)) == [None, None]
    gathered = collected(outsider, *outsider.runs.all())
    assert call(outsider, f"POST {gathered}/seal").json()["sha256"] == old
