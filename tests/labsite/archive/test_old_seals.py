"""An archive is cited years later, by when the models that read its data have changed."""

import json

import pytest
from django.test import Client

from hologen.analysis.record import Report
from hologen.procedures import Capture, all_procedures
from hologen.procedures.summary import Summary
from labsite.archive.seals import verifying
from labsite.runs.models import Run
from tests.support.apps.archive import call
from tests.support.files.archives import EXPORTS, exported, files_of, relisted, send, sha256
from tests.support.people import signed_in

FILES = files_of((EXPORTS / "0.1.0.eln").read_bytes())
RECORD, SEALED, MANIFEST = "run-1/run.json", "run-1/record.json", "run-1/manifest.sha256"


def as_another_version_wrote_it(change):
    """`change` alters both records alike, and the manifest follows."""
    record, sealed = json.loads(FILES[RECORD]), json.loads(FILES[SEALED])
    change(record)
    change(sealed)
    text = json.dumps(sealed, sort_keys=True, separators=(",", ":")).encode()
    manifest = FILES[MANIFEST].replace(sha256(FILES[SEALED]).encode(), sha256(text).encode())
    return FILES | {RECORD: json.dumps(record).encode(), SEALED: text, MANIFEST: manifest}


def before_some_fields_came(record):
    for model, data in (
        (all_procedures()["capture"].parameters, record["parameters"]),
        (Summary, record["result"]),
        *((Capture, capture) for capture in record["rounds"][0]["captures"]),
    ):
        for name, field in model.model_fields.items():
            if not field.is_required() and name != "plane":
                data.pop(name, None)
    del record["report"]["measured"]["black_ssim"], record["bench"]["geometry"]


def with_fields_unknown_here(record):
    assert "strehl" not in Report.model_fields
    for data in (record["report"], record["bench"], record["rounds"][0]["hologram"]):
        data["strehl"] = 0.5


@pytest.mark.parametrize("change", [before_some_fields_came, with_fields_unknown_here])
def test_a_seal_holds_through_import_and_export_whatever_fields_the_models_have_today(change, member):
    files = as_another_version_wrote_it(change)
    (pk,) = send(member, relisted(files)).json()["runs"]
    assert Run.objects.get(pk=pk).seal.sha256 == sha256(files[MANIFEST]) != sha256(FILES[MANIFEST])
    assert not list(verifying.problems())
    again = files_of(exported(member, f"runs/{pk}/export.eln"))
    assert (again[SEALED], again[MANIFEST]) == (files[SEALED], files[MANIFEST])
    link = call(member, f"POST runs/{pk}/links").json()["citation"]["url"]
    assert Client().get(link[link.index("/shared") :]).status_code == 200
    assert signed_in(member).get(f"/runs/{pk}").status_code == 200
    assert exported(member, f"runs/{pk}/stack.ome.tif")


def test_a_run_that_was_sealed_only_after_its_import_stays_sealed_in_the_next_lab(member, outsider):
    record = json.loads(FILES[RECORD])
    record["origin"]["sealed_at"] = None
    (pk,) = send(member, relisted(FILES | {RECORD: json.dumps(record).encode()})).json()["runs"]
    seal = call(member, f"POST runs/{pk}/seal").json()["sha256"]
    (copy,) = send(outsider, exported(member, f"runs/{pk}/export.eln")).json()["runs"]
    assert call(outsider, f"GET runs/{copy}/seal").json()["sha256"] == seal


def test_a_run_that_was_changed_after_its_sealing_gets_no_new_seal_by_export(member):
    (pk,) = send(member, relisted(FILES)).json()["runs"]
    Run.objects.filter(pk=pk).update(seed=7)
    refusal = send(member, exported(member, f"runs/{pk}/export.eln")).json()["detail"]
    assert "changed since it was sealed" in refusal
