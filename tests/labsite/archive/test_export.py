import io
import json
import re
import shutil
import struct
import zipfile
import zlib

import numpy as np
import pytest
import tifffile
from django.conf import settings
from django.core.management import call_command
from lxml import etree
from omeschema import get_ome_schema_path
from rocrate.rocrate import ROCrate

from hologen.target import Target
from labsite.archive.models import Collection
from labsite.archive.seals import sealing, verifying
from labsite.designs.versions import create_design
from labsite.reports import repeating
from labsite.runs.lifecycle import states
from labsite.runs.models import Run
from tests.support.files import elabftw
from tests.support.files.archives import EXPORTS, METADATA, exported, files_of, send, sha256
from tests.support.lab import TARGET
from tests.support.people import signed_in

AWKWARD = '5" lens / test'


def named(name):
    return TARGET.model_copy(update={"name": name})


def furnish(hand_rig, user):
    """Two runs of one name, a scan, feedback, a replay, a cancelled run, and a design that was never run."""
    first = hand_rig.finish(hand_rig.submit(user, named(AWKWARD)))
    second = hand_rig.finish(hand_rig.submit(user, named(AWKWARD), seed=1, scan={"steps": 5}))
    hand_rig.finish(hand_rig.submit(user, named("I♡STU\n../<script>"), feedback=1, averages=2))
    hand_rig.finish(repeating.replay(user, first, hand_rig.rig))
    states.cancel(hand_rig.submit(user, named("")))
    create_design(user, named("Never run"))
    first.tags.create(name="größe")
    note = first.notes.create(author=user, text="<b>Sharp</b>")
    first.notes.create(author=user, text="Very sharp", revises=note)
    paper = Collection.objects.create(owner=user, name="Paper", description="Figure 2")
    paper.runs.set([first, second])
    sealing.seal_collection(user, paper)


def answers(user, run_id):
    client, url = signed_in(user), f"/api/v1/runs/{run_id}"
    run = client.get(url).json()
    files = {file["name"]: client.get(f"{url}/files/{file['name']}").getvalue() for file in run["files"]}
    return {**run, "id": None, "imported": None, "origin": None, "files": files}, client.get(
        f"{url}/report"
    ).json().get("measured")


def test_export_import_into_an_empty_lab_and_export_again_give_the_same(
    hand_rig, member, django_user_model, settings
):
    furnish(hand_rig, member)
    before = [answers(member, run.pk) for run in Run.objects.order_by("pk")]
    seals_before = sorted(Run.objects.exclude(seal=None).values_list("seal__sha256", flat=True))
    seal_before, first = Collection.objects.get().seal.sha256, exported(member, "export.eln")

    assert len(elabftw.imported(first)) == 5

    call_command("flush", interactive=False)
    shutil.rmtree(settings.MEDIA_ROOT)
    settings.SITE_URL, settings.TIME_ZONE = "https://other.example.org", "Asia/Tokyo"
    colleague = django_user_model.objects.create_user("colleague@example.org")
    imported = send(colleague, first).json()
    assert "detail" not in imported
    assert [len(imported[kind]) for kind in ("runs", "collections", "designs")] == [5, 1, 1]

    old, new = files_of(first), files_of(exported(colleague, "export.eln"))
    assert list(old) == list(new)
    assert [path for path in old if old[path] != new[path]] == [METADATA]
    assert [answers(colleague, pk) for pk in imported["runs"]] == before
    assert before[0][0]["files"] != before[1][0]["files"]
    assert sorted(Run.objects.exclude(seal=None).values_list("seal__sha256", flat=True)) == seals_before
    assert Collection.objects.get().seal.sha256 == seal_before
    assert not list(verifying.problems())

    client = signed_in(colleague)
    assert client.get("/api/v1/rigs").json()["items"] == []
    assert all(Run.objects.values_list("imported", flat=True))
    for pk in imported["runs"]:
        assert "imported" in client.get(f"/runs/{pk}").text.lower()
    assert "5&quot; lens / test" in client.get(f"/runs/{imported['runs'][1]}").text


def test_rocrate_reads_an_export_which_has_all_that_the_eln_format_asks(hand_rig, member, tmp_path):
    run = hand_rig.finish(hand_rig.submit(member, named(AWKWARD)))
    run.notes.create(author=member, text="<script>alert(1)</script>")
    response = signed_in(member).get(f"/api/v1/runs/{run.pk}/export.eln")
    assert (
        response["Content-Disposition"] == f'attachment; filename="run-{run.pk}-simulated-5_ lens _ test.eln"'
    )
    with zipfile.ZipFile(io.BytesIO(response.getvalue())) as archive:
        assert all(name.isascii() for name in archive.namelist())
        archive.extractall(tmp_path)
    (root,) = tmp_path.iterdir()

    crate = ROCrate(root)
    (dataset,) = (part for part in crate.root_dataset["hasPart"] if part.type == "Dataset")
    assert crate.name == dataset["name"] == AWKWARD
    assert "simulated" in dataset["description"]
    assert all((crate.description, crate.license, crate.datePublished))
    assert crate.metadata["sdPublisher"]["url"] == settings.SITE_URL
    assert dataset["comment"][0]["text"] == "<script>alert(1)</script>"
    assert "<script>" not in dataset["text"]
    for file in dataset["hasPart"]:
        data = (root / file.id).read_bytes()
        assert (file["sha256"], file["contentSize"]) == (sha256(data), str(len(data)))
    names = {file["name"] for file in dataset["hasPart"]}
    assert {
        "target.json",
        "calibrations-wavefront.json",
        "plane-1.tif",
        "slm.png",
        "spots.csv",
        "report.html",
    } <= names
    for line in (root / "run-1/manifest.sha256").read_text().splitlines():
        assert sha256((root / "run-1" / line[66:]).read_bytes()) == line[:64]
    assert not re.search(r'<script|(src|href)="(?!data:|#)', (root / "run-1/report.html").read_text())


def test_an_export_holds_only_finished_runs_that_the_person_may_see(hand_rig, member, outsider):
    mine, theirs = (hand_rig.finish(hand_rig.submit(user)) for user in (member, outsider))
    waiting = hand_rig.submit(member)
    collection = Collection.objects.create(owner=member, name="Mixed")
    collection.runs.set([mine, theirs, waiting])
    for path in ("export.eln", f"collections/{collection.pk}/export.eln"):
        files = files_of(exported(member, path))
        assert json.loads(files["hololab.json"])["runs"] == 1
        assert json.loads(files["run-1/run.json"])["origin"]["id"] == mine.pk
    for name in ("export.eln", "stack.ome.tif"):
        assert signed_in(member).get(f"/api/v1/runs/{waiting.pk}/{name}").status_code == 409


@pytest.mark.parametrize("version", ["0.1.0"])
def test_the_export_of_each_release_imports_whole_with_its_seals(version, member):
    data = (EXPORTS / f"{version}.eln").read_bytes()
    files, imported = files_of(data), send(member, data).json()
    run = Run.objects.get(pk=imported["runs"][0])
    assert run.seal.sha256 == sha256(files["run-1/manifest.sha256"])
    assert exported(member, f"runs/{run.pk}/files/plane-1.tif") == files["run-1/files/plane-1.tif"]
    assert [note.text for note in run.notes.all()] == ["The first export"]
    assert signed_in(member).get(f"/runs/{run.pk}").status_code == 200
    assert not list(verifying.problems())


@pytest.mark.parametrize(
    ("depths_um", "step_um"), [((900, -300, 300), "600.0"), ((-900, 0, 300), None), ((500,), None)]
)
def test_the_ome_tiff_has_the_raw_planes_in_order_with_their_scale(depths_um, step_um, hand_rig, member):
    planes = [{"z_um": z_um, "spots": [{"x_um": 100, "y_um": z_um / 10}]} for z_um in depths_um]
    run = hand_rig.finish(hand_rig.submit(member, Target(name=f"{AWKWARD} <♡>\a", planes=planes)))
    with tifffile.TiffFile(io.BytesIO(exported(member, f"runs/{run.pk}/stack.ome.tif"))) as tiff:
        images, text = [page.asarray() for page in tiff.pages], tiff.pages.first.description
    # Bio-Formats takes the first page's description for OME-XML only if it is nothing else.
    assert (text[0], text[-1]) == ("<", ">")
    schema = etree.parse(get_ome_schema_path())
    etree.strip_elements(schema, "{*}import")  # It names a web address, and nothing of it is used.
    etree.XMLSchema(schema).assertValid(ome := etree.fromstring(text.encode()))
    for image, plane in zip(images, np.argsort(depths_um), strict=True):
        raw = tifffile.imread(io.BytesIO(exported(member, f"runs/{run.pk}/files/plane-{plane}.tif")))
        np.testing.assert_array_equal(image, raw, strict=True)
    pixels = ome.find(".//{*}Pixels")
    assert [pixels.get(f"PhysicalSize{axis}") for axis in "XYZ"] == ["3.45", "3.45", step_um]
    assert [float(plane.get("PositionZ")) for plane in pixels.findall("{*}Plane")] == sorted(depths_um)
    assert dict(pixels.find("{*}TiffData").attrib) == {"IFD": "0", "PlaneCount": str(len(images))}
    assert [int(plane.get("TheZ")) for plane in pixels.findall("{*}Plane")] == list(range(len(images)))
    assert ome.find("{*}Image").get("Name") == f"{AWKWARD} <♡>"
    assert "simulated" in ome.find(".//{*}Description").text


def test_a_reader_that_cannot_seek_finds_the_end_of_each_member(member):
    send(member, (EXPORTS / "0.1.0.eln").read_bytes())
    data, place = exported(member, "export.eln"), 0
    for content in files_of(data).values():
        mark, method, name_bytes, extra_bytes = struct.unpack_from("<4s4xH16xHH", data, place)
        assert (mark, method) == (b"PK\3\4", zipfile.ZIP_DEFLATED)
        inflater = zlib.decompressobj(-zlib.MAX_WBITS)
        assert inflater.decompress(data[place + 30 + name_bytes + extra_bytes :]) == content
        place = len(data) - len(inflater.unused_data) + 16  # The descriptor has its CRC and sizes.
