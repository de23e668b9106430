import hashlib
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.db.models import F
from django.utils import timezone

from labsite.archive.models import Entry, Released
from labsite.archive.retention import garbage_collection
from labsite.archive.retention.housekeeping import keep_house
from labsite.archive.seals.manifests import record_of
from labsite.core import storage
from labsite.rigs.foreign_rigs import foreign_rig
from labsite.rigs.models import Rig
from labsite.runs.models import Run
from tests.support.apps.archive import call, collected, found, holding, recorded


def is_stored(data):
    return default_storage.exists(storage.path_of(hashlib.sha256(data).hexdigest()))


def delete(user, *runs):
    assert call(user, "POST bin/runs", runs=[run.pk for run in runs]).status_code == 204
    assert call(user, "DELETE bin").status_code == 204


def age_releases():
    Released.objects.update(at=F("at") - timedelta(days=2))


def test_a_run_in_the_bin_is_hidden_and_comes_back_whole(member, outsider):
    run = holding(member, b"frame")
    run.shares.create(person=outsider)
    call(member, "POST bin/runs", runs=[run.pk])
    assert found(member) == found(outsider) == []
    assert call(outsider, f"GET runs/{run.pk}").status_code == 404
    assert [row["id"] for row in call(member, "GET bin/runs").json()["items"]] == [run.pk]
    call(outsider, "DELETE bin")
    call(member, f"POST bin/runs/{run.pk}/restore")
    assert call(outsider, f"GET runs/{run.pk}/files/plane-0.tif").getvalue() == b"frame"


def test_the_bin_takes_all_of_the_runs_or_none(member):
    runs = [recorded(member).pk, recorded(member, state="waiting", report=None).pk]
    assert "is not finished" in call(member, "POST bin/runs", runs=runs).json()["detail"]
    assert found(member) == runs[::-1]


def test_emptying_the_bin_takes_only_files_that_nothing_else_names(member, outsider):
    uses = [b"file", b"frame", b"preview", b"pattern", b"phase", b"calibration"]
    run, other = holding(member, b"alone", *uses), holding(outsider, b"file")
    hashes = {data: storage.put(data) for data in uses}
    visit = other.rounds.create(
        number=0, patterns=[hashes[b"pattern"]], captures=[], notes={}, hologram={"sha256": hashes[b"phase"]}
    )
    visit.frames.create(index=0, sha256=hashes[b"frame"], preview_sha256=hashes[b"preview"], readback={})
    other.rig.calibrations.create(kind="dark", version=1, sha256=hashes[b"calibration"])
    call(outsider, "POST bin/runs", runs=[other.pk])
    delete(member, run)
    keep_house()
    assert is_stored(b"alone")
    age_releases()
    keep_house()
    assert [data for data in (b"alone", *uses) if is_stored(data)] == uses
    assert (list(Run.objects.all()), Released.objects.count()) == ([other], 0)


def test_a_file_that_is_about_to_be_named_is_never_taken(member, monkeypatch):
    delete(member, holding(member, b"stored before", b"stored meanwhile"))
    age_releases()
    storage.put(b"stored before")

    def store_during_the_scan():
        storage.put(b"stored meanwhile")
        return []

    monkeypatch.setattr(garbage_collection, "named_hashes", store_during_the_scan)
    keep_house()
    assert is_stored(b"stored before")
    assert is_stored(b"stored meanwhile")


def test_another_labs_rig_goes_with_the_last_of_its_runs(member):
    rig = foreign_rig("Bench", True, {})
    pinned = rig.calibrations.create(kind="dark", version=1, sha256=storage.put(b"foreign"))
    runs = [recorded(member, rig=rig, imported=True) for _ in range(2)]
    for run, remains in zip(runs, (True, False), strict=True):
        run.calibrations.add(pinned)
        delete(member, run)
        age_releases()
        keep_house()
        assert is_stored(b"foreign") == Rig.everywhere.filter(pk=rig.pk).exists() == remains


def test_a_seal_lists_the_hashes_and_forbids_deletion(member):
    run = holding(member, b"frame")
    seal = call(member, f"POST runs/{run.pk}/seal").json()
    assert f"{hashlib.sha256(b'frame').hexdigest()}  files/plane-0.tif\n" in seal["manifest"]
    assert seal["sha256"] == hashlib.sha256(seal["manifest"].encode()).hexdigest()
    refusal = call(member, "POST bin/runs", runs=[run.pk]).json()["detail"]
    assert refusal == f"Run {run.pk} cannot be deleted, because it is sealed."
    assert call(member, f"POST runs/{run.pk}/notes", text="Cited").status_code == 200
    assert call(member, f"POST runs/{run.pk}/seal").json() == seal


def test_a_record_is_the_same_however_a_database_writes_its_numbers(member):
    run = Run.objects.get(pk=recorded(member).pk)
    texts = set()
    for run.result in ({"a": 1e22, "b": -0.0}, {"b": 0.0, "a": 10**22}):
        texts.add(record_of(run))
    assert len(texts) == 1


def test_sealing_a_collection_seals_its_runs_or_nothing(member, outsider):
    own, borrowed = recorded(member), recorded(outsider)
    borrowed.shares.create(person=member)
    path = collected(member, own, borrowed)
    assert "is not yours to seal" in call(member, f"POST {path}/seal").json()["detail"]
    assert call(member, f"GET runs/{own.pk}/seal").status_code == 409
    theirs = call(outsider, f"POST runs/{borrowed.pk}/seal").json()["sha256"]
    manifest = call(member, f"POST {path}/seal").json()["manifest"]
    assert theirs in manifest
    assert call(member, f"GET runs/{own.pk}/seal").json()["sha256"] in manifest
    for line in (f"DELETE {path}", f"PUT {path}", f"POST {path}/remove", f"POST {path}/runs"):
        assert "is sealed" in call(member, line, name="New", runs=[own.pk]).json()["detail"]


@pytest.mark.parametrize("days", [None, 10])
def test_only_a_retention_time_expires_runs_and_never_a_sealed_one(member, operator, days):
    sealed, old, restored, young = (recorded(member).pk for _ in range(4))
    call(member, f"POST runs/{sealed}/seal")
    call(operator, "PUT storage/policy", retention_days=days)
    Entry.objects.exclude(pk=young).update(kept_since=timezone.now() - timedelta(11))
    keep_house()
    assert found(member) == ([young, sealed] if days else [young, restored, old, sealed])
    assert member.notices.count() == (1 if days else 0)
    call(member, f"POST bin/runs/{restored}/restore")
    call(member, "POST bin/runs", runs=[old])
    keep_house()
    assert Run.objects.filter(pk=old).update(binned_at=timezone.now() - timedelta(31))
    keep_house()
    assert found(member) == [young, restored, sealed]
    assert Run.objects.filter(pk=old).exists() == (days is None)
