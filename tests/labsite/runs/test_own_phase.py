import io
from datetime import timedelta

import numpy as np
import pytest
import tifffile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from PIL import Image

from hardware.messages import Geometry
from hologen.target import Target
from labsite.archive.models import Policy, Released
from labsite.archive.retention import housekeeping, quotas
from labsite.archive.seals.sealing import seal_run
from labsite.core import storage
from labsite.reports import repeating
from labsite.runs import files, rounds
from labsite.runs.models import Run, Upload
from labsite.runs.phases.reading import open_phases
from tests.support.apps.archive import call, found
from tests.support.files.archives import exported, send
from tests.support.people import signed_in
from tests.support.phases import WIDTH_UM, as_file, grating, submit_own, upload

ONE_SPOT = Target.from_rows([(20 * WIDTH_UM, 11 * WIDTH_UM, 0)], "One spot")


def image_of(run, name):
    return np.array(Image.open(io.BytesIO(files.read(run, name))))


def picture(array, kind, name="phase"):
    Image.fromarray(array).save(data := io.BytesIO(), kind)
    return SimpleUploadedFile(name, data.getvalue())


def post(user, path, **form):
    return signed_in(user).post(f"/api/v1/{path}", form)


def test_an_own_phase_gets_a_report_and_is_compared_under_its_own_name(hand_rig, member):
    own = hand_rig.finish(submit_own(hand_rig, member, grating(20), ONE_SPOT, method="My blaze"))
    assert own.state == "done", own.error
    assert own.report["predicted"]["efficiency"] > 0.8
    assert np.array_equal(image_of(own, "phase.png"), grating(20))
    assert 0.2 * 4095 < tifffile.imread(io.BytesIO(files.read(own, "plane-0.tif"))).max() < 4095
    theirs = hand_rig.finish(hand_rig.submit(member, ONE_SPOT))
    table = signed_in(member).get(f"/api/v1/comparison?run={own.pk}&run={theirs.pk}").json()
    assert [(row["method"], row["solve_s"] is None) for row in table["runs"]] == [
        ("My blaze", True),
        ("wgs", False),
    ]
    sweep = call(member, f"POST runs/{own.pk}/sweep", methods=["gs"]).json()
    assert [row["method"] for row in sweep["runs"]] == ["My blaze", "gs"]
    call(member, f"POST sweeps/{sweep['id']}/cancel")
    assert found(member, "q=blaze") == [own.pk]
    for repeat in (repeating.replay, repeating.solve_again):
        again = hand_rig.finish(repeat(member, own, hand_rig.rig))
        assert (again.state, again.method) == ("done", "My blaze")
        assert repeating.against_original(member, again)["same_frame"]


@pytest.mark.parametrize("corrected", [False, True])
def test_the_rigs_corrections_are_added_unless_the_phase_has_them(hand_rig, member, corrected):
    hand_rig.connect(geometry=Geometry(target_offset_um=(5 * WIDTH_UM, 0, 0)))
    run = hand_rig.work(submit_own(hand_rig, member, grating(20), corrected=corrected, exposure_ms=0.1))
    (command,) = hand_rig.commands()
    field = np.fft.fft2(np.exp(2j * np.pi * command.patterns[0] / 256))
    assert np.unravel_index(abs(field).argmax(), field.shape) == (11, 20 if corrected else 25)
    assert np.array_equal(command.patterns[0], grating(20)) == corrected
    assert np.array_equal(image_of(run, "slm.png"), command.patterns[0])
    hand_rig.answer(command)
    assert (hand_rig.work(run).state, run.method, run.report) == ("done", "uploaded", None)


def test_files_of_every_kind_give_their_phases_in_order(hand_rig, member):
    phases = [grating(turns) for turns in range(7)]
    Image.fromarray(phases[5]).save(
        pages := io.BytesIO(), "TIFF", save_all=True, append_images=[Image.fromarray(phases[6])]
    )
    first = [as_file(np.asfortranarray(phases[0])), as_file(np.stack(phases[1:3]))]
    made = post(member, "uploads", rig=hand_rig.rig.pk, file=first).json()
    rest = [picture(phases[3], "PNG"), picture(phases[4], "BMP"), SimpleUploadedFile("a", pages.getvalue())]
    assert post(member, f"uploads/{made['id']}", first=3, file=rest).json()["count"] == 7
    assert np.array_equal(list(rounds.StoredPhases(Upload.objects.get().phases)), phases)
    twice = post(member, f"uploads/{made['id']}", first=3, file=as_file(phases[3]))
    assert (twice.status_code, "first=7" in twice.json()["detail"]) == (409, True)


def test_a_phase_of_the_wrong_size_or_type_is_refused(hand_rig, member):
    whole = as_file(np.stack([grating(3)] * 2)).read()
    wrong = [
        (as_file(grating(3)[:64]), "128 × 64 pixels, and the SLM has 128 × 128"),
        (picture(grating(3)[:, :64], "PNG"), "64 × 128 pixels"),
        (as_file(grating(3) / 40), "is float64, and must be uint8"),
        (as_file(grating(3).astype(int)), "must be uint8"),
        (as_file(grating(3).ravel()), "the shape (16384,)"),
        (as_file(np.zeros((0, 128, 128), np.uint8)), "the shape (0, 128, 128)"),
        (picture(np.dstack([grating(3)] * 3), "PNG"), "8-bit grey"),
        (picture(grating(3).astype(np.uint16), "PNG"), "8-bit grey"),
        (picture(grating(3), "JPEG"), "This is not a .npy"),
        (SimpleUploadedFile("cut.npy", whole[:-1]), "cut.npy: The file is damaged"),
        (
            SimpleUploadedFile("cut.png", picture(grating(3), "PNG").read()[:90]),
            "cut.png: The file is damaged",
        ),
    ]
    for file, words in wrong:
        answer = post(member, "uploads", rig=hand_rig.rig.pk, file=[as_file(grating(1)), file])
        assert answer.status_code == 422
        assert words in answer.json()["detail"]
    assert not Upload.objects.exists()


def test_pages_past_the_most_phases_are_not_even_counted(hand_rig, member, monkeypatch):
    monkeypatch.setattr("labsite.runs.phases.uploads.MOST_PHASES", 3)
    tifffile.imwrite(pages := io.BytesIO(), np.stack([grating(1)] * 9), photometric="minisblack")
    pages.seek(0)
    assert open_phases(pages, "pages.tif", hand_rig.rig.bench.optics, 3).count == 4
    both = [as_file(grating(1)), SimpleUploadedFile("pages.tif", pages.getvalue())]
    assert (
        "more than the 3 phases" in post(member, "uploads", rig=hand_rig.rig.pk, file=both).json()["detail"]
    )


def test_a_request_that_cannot_be_met_is_refused_and_leaves_the_upload(hand_rig, member, outsider):
    body = {"rig": hand_rig.rig.pk, "upload": upload(member, hand_rig.rig, grating(9)).pk}
    for fields, words in [
        ({"method": "WGS"}, "lab's own methods"),
        ({"method": "network+twin"}, "lab's own methods"),
        ({"method": "x" * 33}, "32 printable"),
        ({"feedback": 2}, "cannot have feedback"),
        ({"z_um": 9000}, "travels only from"),
        ({"exposure_ms": 1e6}, "this camera allows only"),
        ({"window": {"left": 170, "top": 0, "width": 10, "height": 10}}, "must lie within the camera's"),
        ({"procedure": "capture"}, "takes no uploaded phases"),
        ({"upload": None, "procedure": "own-phase"}, "needs phases"),
    ]:
        assert words in call(member, "POST runs", **body | fields).json()["detail"]
    assert call(outsider, "POST runs", **body).status_code == 404
    assert [call(member, "POST runs", **body).status_code for _ in range(2)] == [200, 404]


def test_an_upload_counts_against_the_quota_until_it_expires_with_its_files(hand_rig, member):
    Policy.objects.create(quota_mb=1)
    forgotten = upload(member, hand_rig.rig, [grating(turns) for turns in range(40)])
    assert quotas.used_bytes(member) == 40 * 128 * 128
    over = post(member, "uploads", rig=hand_rig.rig.pk, file=as_file(np.stack([grating(1)] * 30)))
    assert "quota" in over.json()["detail"]
    Upload.objects.update(created_at=timezone.now() - timedelta(hours=13))
    assert quotas.used_bytes(member) == 0
    kept = submit_own(hand_rig, member, grating(0), exposure_ms=1)
    Released.objects.update(at=timezone.now() - timedelta(days=2))
    housekeeping.keep_house()
    assert not Upload.objects.exists()
    assert list(filter(storage.is_intact, forgotten.phases)) == kept.phases


@pytest.mark.parametrize("target", [None, ONE_SPOT])
def test_a_sealed_batch_is_exported_and_imported_whole(hand_rig, member, outsider, target):
    run = hand_rig.finish(submit_own(hand_rig, member, [grating(9), grating(20)], target, method="Mine"))
    seal = seal_run(member, run)
    assert all(sha256 in seal.manifest for sha256 in run.phases)
    answer = send(outsider, exported(member, f"runs/{run.pk}/export.eln"))
    assert answer.status_code == 200, answer.json()
    copy = Run.objects.get(pk=answer.json()["runs"][0])
    assert (copy.seal.sha256, copy.phases, copy.method) == (seal.sha256, run.phases, "Mine")
    assert signed_in(outsider).get(f"/runs/{copy.pk}").status_code == 200
