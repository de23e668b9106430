"""Weights that a person uploads, and the runs that use them."""

import hashlib
import pickle
from datetime import timedelta

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from safetensors.numpy import save

from hologen import Target
from labsite.archive.models import Quota, Released
from labsite.archive.retention import garbage_collection, quotas
from labsite.core import storage
from labsite.designs.versions import create_design
from labsite.runs.models import Run
from labsite.weights import versions
from labsite.weights.models import Weights
from tests.support.apps.archive import call
from tests.support.people import signed_in
from tests.support.weights import as_form, weights_file

MINE = weights_file()
SHA256 = hashlib.sha256(MINE).hexdigest()


def post(user, data, name="Mine"):
    return signed_in(user).post("/api/v1/weights", as_form(data, name))


def files_of(run):
    return dict(run.files.values_list("name", "sha256"))


def test_each_new_file_of_a_name_is_its_next_version_and_comes_back_whole(member):
    first, again, second = (post(member, data).json() for data in (MINE, MINE, weights_file(0.25)))
    assert [each["version"] for each in (first, again, second)] == [1, 1, 2]
    assert (first["sha256"], first["method"], first["rig"]) == (SHA256, "network", None)
    assert signed_in(member).get(f"/api/v1/weights/{first['id']}/file").getvalue() == MINE
    call(member, f"DELETE weights/{second['id']}")
    assert post(member, weights_file(0.1)).json()["version"] == 3
    assert quotas.used_bytes(member) == 2 * len(MINE)


def test_a_file_that_is_not_sound_weights_is_refused_and_nothing_is_stored(member, monkeypatch):
    monkeypatch.setattr(versions, "LARGEST_FILE", 2 * len(MINE))
    for data, words in [
        (pickle.dumps({"weight": [1.0]}), "weights.safetensors does not hold weights"),
        (MINE[:-9], "does not hold weights"),
        (save({"weight": np.ones(3)}), "does not hold weights"),
        (weights_file(hidden=5), "do not fit this network"),
        (weights_file(np.nan), "not all finite"),
        (3 * MINE, "larger than"),
    ]:
        answer = post(member, data)
        assert (answer.status_code, words in answer.json()["detail"]) == (422, True), answer.json()
        assert "/" not in answer.json()["detail"]
    assert post(member, MINE, " ").status_code == 422
    Quota.objects.create(person=member, quota_mb=0)
    assert post(member, MINE).status_code == 409
    assert not Weights.objects.exists()


def test_a_run_uses_and_cites_its_weights_and_keeps_them_when_they_are_deleted(hand_rig, member, outsider):
    weights = versions.upload(member, "Mine", MINE)
    shipped = hand_rig.finish(hand_rig.submit(member, method="network"))
    run = hand_rig.finish(hand_rig.submit(member, method="network", weights=weights.pk))
    assert (run.rounds.last().hologram["weights_sha256"], run.error) == (SHA256, "")
    assert files_of(run)["phase.png"] != files_of(shipped)["phase.png"]

    versions.delete(weights)
    Released.objects.update(at=weights.created_at - timedelta(days=2))
    garbage_collection.delete_released()
    assert "Mine, version 1 (uploaded)" in signed_in(member).get(f"/runs/{run.pk}").text
    again = hand_rig.finish(Run.objects.get(pk=call(member, f"POST runs/{run.pk}/solve-again").json()["id"]))
    assert files_of(again)["phase.png"] == files_of(run)["phase.png"]
    assert list(again.cited_weights.all()) == [weights]

    exported = signed_in(member).get(f"/api/v1/runs/{run.pk}/export.eln").getvalue()
    answer = signed_in(outsider).post("/api/v1/archives", {"file": SimpleUploadedFile("run.eln", exported)})
    assert files_of(Run.objects.get(pk=answer.json()["runs"][0]))["weights.safetensors"] == SHA256


def test_the_file_of_a_version_stays_until_that_is_deleted(member):
    kept, gone = (versions.upload(member, "Mine", weights_file(scale)) for scale in (0.31, 0.32))
    versions.delete(versions.upload(member, "Copy", weights_file(0.31)))
    versions.delete(gone)
    Released.objects.update(at=kept.created_at - timedelta(days=2))
    garbage_collection.delete_released()
    assert (storage.is_intact(kept.sha256), storage.is_intact(gone.sha256)) == (True, False)


def test_an_unfinished_training_says_how_far_it_is_and_cannot_be_downloaded(member):
    point = {"step": 100, "seconds": 60, "device": "cpu", "training_loss": 1, "validation": {"loss": 1}}
    course = {"state": "training", "steps": 1000, "steps_done": 150, "history": [point]}
    weights = member.weights.create(name="Mine", version=1, network="lab", **course)
    client = signed_in(member)
    assert "Training, 15% done" in client.get("/weights").text
    assert "About 9 minutes of work are left" in client.get(f"/weights/{weights.pk}").text
    assert "training has not ended yet" in client.get(f"/api/v1/weights/{weights.pk}/file").json()["detail"]


@pytest.mark.parametrize("by_hash", [False, True])
def test_weights_of_another_person_or_method_are_refused(hand_rig, member, outsider, by_hash):
    weights = versions.upload(member, "Mine", MINE)

    def start(user, method, **more):
        design = create_design(
            user, Target(planes=[{"z_um": 0, "spots": [{"x_um": 90, "y_um": 90}], **more}])
        )
        body = {"design": design.pk, "rig": hand_rig.rig.pk, "weights": SHA256 if by_hash else weights.pk}
        return call(user, "POST runs", method=method, **body)

    assert start(outsider, "network").status_code == 404
    assert "weights are of the method network" in start(member, "wgs").json()["detail"]
    discs = [{"x_um": -90, "y_um": 90, "diameter_um": 30}]
    assert "spots alone" in start(member, "network", discs=discs).json()["detail"]
    assert not Run.objects.exists()


def test_the_papers_network_makes_a_run_and_a_design_too_deep_for_it_is_never_queued(hand_rig, member):
    shallow, deep = (Target.from_rows([(100, 80, -z_um), (-90, 110, z_um)]) for z_um in (400, 2000))
    run = hand_rig.finish(hand_rig.submit(member, shallow, method="paper"))
    assert (run.state, run.rounds.last().hologram["method"]) == ("done", "paper")
    design = create_design(member, deep)
    answer = call(member, "POST runs", design=design.pk, rig=hand_rig.rig.pk, method="paper")
    assert "the method “paper” can cover only" in answer.json()["detail"]
