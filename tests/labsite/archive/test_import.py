import gzip
import json
import shutil
import struct
import zipfile
from contextlib import suppress

import pytest
from django.conf import settings
from django.db import connection
from hypothesis import HealthCheck, given
from hypothesis import settings as examples
from hypothesis import strategies as st

from labsite.archive.eln import unpacking
from labsite.archive.models import Entry, Policy
from labsite.archive.seals import manifests
from labsite.archive.search import catalogue
from labsite.core import storage
from labsite.designs.models import Design
from labsite.rigs.models import Rig
from labsite.runs.models import Run
from tests.support.files.archives import EXPORTS, METADATA, exported, files_of, relisted, send, sha256, zip_of
from tests.support.people import signed_in

GOOD = (EXPORTS / "0.1.0.eln").read_bytes()
FILES = files_of(GOOD)
RECORD, FRAME = "run-1/run.json", "run-1/files/plane-0.tif"
PAGE = b"<script>alert(1)</script>"
SEEDED = examples(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))


def edited(*place, value, files=FILES, sealed=False):
    """The archive with one value of its record changed."""
    record = parent = json.loads(files[RECORD])
    if not sealed:
        record["origin"]["sealed_at"] = None
    for step in place[:-1]:
        parent = parent[step]
    parent[place[-1]] = value
    return relisted(files | {RECORD: json.dumps(record).encode()})


def swapped(name, data):
    """The archive with other bytes for one file, and every hash made to agree."""
    path = f"run-1/{name}"
    record = FILES[RECORD].replace(sha256(FILES[path]).encode(), sha256(data).encode())
    return relisted(FILES | {path: data, RECORD: record})


def flipped(data, place):
    return data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]


def declaring(size):
    """An index that says so of the last entry."""
    data = zip_of(FILES)
    place = data.rindex(b"PK\1\2") + 24
    return data[:place] + struct.pack("<I", size) + data[place + 4 :]


def without(path):
    return {name: data for name, data in FILES.items() if name != path}


REFUSED = {
    "not an .eln or ZIP file": lambda: b"x,y,z",
    "cut short": lambda: GOOD[:-100],
    "is damaged (Bad CRC": lambda: flipped(data := zip_of(FILES), data.index(FILES[FRAME]) + 999),
    "plane-0.tif is damaged: its SHA-256": lambda: zip_of(FILES | {FRAME: flipped(FILES[FRAME], 999)}),
    "plane-0.tif', which is missing": lambda: zip_of(without(FRAME)),
    "not an .eln file": lambda: zip_of(without(METADATA)),
    "a file that a Hololab exported": lambda: relisted(without("hololab.json")),
    "holds one folder": lambda: zip_of(FILES, root=""),
    "leads out": lambda: zip_of(FILES | {"../../x": b""}),
    "another method": lambda: zip_of({"a": b"a"}, method=zipfile.ZIP_BZIP2),
    "unpacks to 3,072 MB": lambda: declaring(3 * 2**30),
    "recursion limit": lambda: relisted(FILES | {RECORD: b"[" * 100_000}),
    "format must be 1": lambda: relisted(FILES | {"hololab.json": b'{"format": 2}'}),
    "target.json cannot be read": lambda: relisted(FILES | {"run-1/target.json": b"{}"}),
    "state must be 'done'": lambda: edited("state", value="waiting"),
    "disagree on whether the rig was simulated": lambda: edited("simulated", value=False),
    "procedure 'dark' makes no such run": lambda: edited("procedure", value="dark"),
    "lacks a plane's frame": lambda: edited("rounds", value=[]),
    "spread must be a number": lambda: edited("report", "measured", "spread", value="0.1"),
    "lacks some of its figures": lambda: edited("report", "ideal", value={}),
    "NUL": lambda: edited("error", value="\0"),
    "not JSON compliant": lambda: edited("report", "measured", "spread", value=float("nan")),
    "name has characters, or a form": lambda: edited("files", 0, "name", value="phase.html"),
    "which is not in that folder": lambda: edited("files", 0, "sha256", value=storage.put(b"someone else's")),
    "changed since it was sealed": lambda: edited("report", "measured", "spread", value=0, sealed=True),
    "phase.png cannot be used: it is not a PNG": lambda: swapped("files/phase.png", PAGE),
    "preview of frame 0": lambda: swapped("rounds/0/preview-0.png", PAGE),
    "plane-0.tif cannot be used": lambda: swapped("files/plane-0.tif", FILES[FRAME][:2000]),
    "more than a header and numbers": lambda: swapped("files/spots.csv", b"spot\r\n-1+cmd|' /C calc'!A0\r\n"),
    "the calibration dark cannot be used": lambda: swapped("calibrations/dark.json", b"{}"),
    "unpacks to more than its size": lambda: swapped(
        "files/view-0-pixels.u16.gz", gzip.compress(bytes(10**6))
    ),
    "report in run-1/ cannot be shown": lambda: edited("report", "measured", "planes", value=[]),
}


def assert_refused(response, words, status=422):
    assert response.status_code == status
    assert words in response.json()["detail"]
    assert [rows.count() for rows in (Run.objects, Design.objects, Rig.everywhere)] == [0, 0, 0]


@pytest.mark.parametrize("words", REFUSED)
def test_a_bad_archive_is_refused_whole_with_the_cause(words, member):
    assert_refused(send(member, REFUSED[words]()), words)


def test_a_fault_in_the_last_run_keeps_out_the_first_and_its_files(member):
    shutil.rmtree(settings.MEDIA_ROOT, ignore_errors=True)
    second = {
        path.replace("run-1", "run-2"): data for path, data in without(FRAME).items() if "/files/" not in path
    }
    contents = json.dumps(json.loads(FILES["hololab.json"]) | {"runs": 2}).encode()
    assert_refused(send(member, relisted(FILES | second | {"hololab.json": contents})), "run-2/")
    assert not settings.MEDIA_ROOT.exists()


@pytest.mark.parametrize(
    ("limit", "value", "words"),
    [("MOST_ENTRIES", 10, "It may have at most 10."), ("LARGEST_INDEX", 1000, "list of entries has more")],
)
def test_an_archive_with_too_many_entries_is_refused(limit, value, words, member, monkeypatch):
    monkeypatch.setattr(unpacking, limit, value)
    assert_refused(send(member, GOOD), words)


def test_an_import_counts_against_the_quota(member):
    Policy.objects.create(quota_mb=0)
    assert_refused(send(member, GOOD), "your quota", 409)


def test_an_archives_own_report_is_never_served_and_its_words_stay_words(member):
    files = FILES | {"run-1/report.html": PAGE, "ro-crate-preview.html": PAGE}
    (run_id,) = send(member, edited("rig", value=PAGE.decode(), files=files)).json()["runs"]
    client = signed_in(member)
    assert client.get(f"/api/v1/runs/{run_id}/files/report.html").status_code == 404
    pages = [client.get(f"/runs/{run_id}{path}").getvalue() for path in ("", "/report.html")]
    pages.append(files_of(exported(member, f"runs/{run_id}/export.eln"))["run-1/report.html"])
    assert all(PAGE not in page and b"&lt;script&gt;" in page for page in pages)


def places_in(value, place=()):
    with suppress(TypeError):
        for step, part in (
            value.items() if isinstance(value, dict) else enumerate(value * isinstance(value, list))
        ):
            yield (*place, step)
            yield from places_in(part, (*place, step))


@examples(SEEDED, max_examples=20)
@given(
    st.sampled_from(list(places_in(json.loads(FILES[RECORD])))),
    st.sampled_from([None, "", "x", -1, 0, 1e-300, 1e300, 2**70, [], {}, [[]]]),
)
def test_whatever_record_is_accepted_can_be_shown_and_exported(member, place, value):
    response = send(member, edited(*place, value=value))
    assert response.status_code in (200, 422)
    for run_id in response.json().get("runs", []):
        assert signed_in(member).get(f"/runs/{run_id}").status_code == 200
        assert exported(member, f"runs/{run_id}/export.eln")
        assert exported(member, f"runs/{run_id}/stack.ome.tif")


@examples(SEEDED, max_examples=20)
@given(st.integers(GOOD.index(b"PK\1\2"), len(GOOD) - 1), st.integers(0, 255))
def test_a_damaged_index_never_ends_in_a_server_error(member, place, byte):
    assert send(member, GOOD[:place] + bytes([byte]) + GOOD[place + 1 :]).status_code in (200, 422)


def test_an_export_that_finder_has_zipped_again_imports(member):
    files = {f"runs/{path}": data for path, data in FILES.items()}
    files |= {"runs/": b"", "runs/.DS_Store": b"x", "__MACOSX/": b"", f"__MACOSX/runs/._{METADATA}": b"x"}
    assert len(send(member, zip_of(files, root="")).json()["runs"]) == 1


def with_contents(files=FILES, **contents):
    return relisted(
        files | {"hololab.json": json.dumps(json.loads(FILES["hololab.json"]) | contents).encode()}
    )


PAPER = {
    "name": "Paper",
    "description": "",
    "created_at": "2026-01-01T00:00:00Z",
    "sealed": True,
    "runs": [1],
}


def test_a_sealed_archive_is_imported_once_for_each_person(member, outsider):
    archive = with_contents(collections=[PAPER])
    (pk,) = send(member, archive).json()["runs"]
    assert send(outsider, archive).status_code == 200
    Policy.objects.create(quota_mb=0)
    for again in (archive, GOOD, exported(member, "export.eln")):
        assert (
            send(member, again).json()["detail"]
            == f"You have this already, with the same seal: see run {pk}."
        )
    assert (member.runs.count(), member.collections.count(), member.designs.count()) == (1, 1, 1)


def test_a_later_archive_adds_what_is_new_round_the_sealed_runs_that_one_has(member):
    (old,) = send(member, GOOD).json()["runs"]
    unsealed = files_of(edited("seed", value=7))
    files = FILES | {path.replace("run-1/", "run-2/"): data for path, data in unsealed.items()}
    archive = with_contents(
        files, runs=2, repeats={2: 1}, collections=[PAPER | {"runs": [1, 2], "sealed": False}]
    )
    imported = send(member, archive).json()
    new = Run.objects.get(seed=7)
    assert (imported["already"], imported["runs"], new.repeat.original_id) == ([old], [new.pk], old)
    assert set(member.collections.get().runs.values_list("pk", flat=True)) == {old, new.pk}


def test_an_import_reads_and_checks_nothing_while_it_holds_the_write_lock(
    member, transactional_db, monkeypatch
):
    locked = {}

    def watch(owner, name):
        function = getattr(owner, name)

        def watched(*arguments):
            locked.setdefault(name, set()).add(connection.in_atomic_block)
            return function(*arguments)

        monkeypatch.setattr(owner, name, watched)

    for owner, name in ((unpacking.Unpacked, "open"), (storage, "chunks"), (manifests, "record_of")):
        watch(owner, name)
    files = FILES | {"design-1.json": FILES["run-1/target.json"]}
    imported = send(member, with_contents(files, designs=1, collections=[PAPER])).json()
    assert locked == {"open": {False}, "chunks": {False}, "record_of": {False}}
    assert Design.objects.get(pk__in=imported["designs"]).latest.target == Run.objects.get().target


def test_a_refusal_among_the_last_rows_takes_back_the_first(member, monkeypatch):
    monkeypatch.setattr("labsite.archive.collecting.MOST_COLLECTIONS", 0)
    assert_refused(send(member, with_contents(collections=[PAPER])), "You may have at most 0 collections")


def test_an_imported_run_is_catalogued_as_any_other_is(member):
    (pk,) = send(member, edited("tags", value=["Sharp", "cited"])).json()["runs"]
    drafted = Entry.objects.values().get()
    catalogue.enter([pk])
    assert Entry.objects.values().get() == drafted
