"""A lab whose files lie in SeaweedFS, a server that speaks S3."""

import hashlib
import json
import shutil
import subprocess
from contextlib import suppress

import boto3
import numpy as np
import pytest
import requests
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files.storage import default_storage

from hololab_client import Lab as Client
from labsite.core import storage
from tests.support.files.archives import METADATA, files_of
from tests.support.lab import MANAGE, TARGET_FILE, Lab, embedded_lab, running, wait_for
from tests.support.phases import grating, turns_seen
from tests.support.processes.ports import free_port
from tests.support.processes.services import listens

KEY, SECRET = "lab", "not-a-secret"
# With these, boto3 asks nobody but the server on loopback.
LOCAL = {"AWS_EC2_METADATA_DISABLED": "true", "AWS_DEFAULT_REGION": "us-east-1", "no_proxy": "127.0.0.1"}
LET_GO = """
from datetime import timedelta
from labsite.archive.retention import garbage_collection
garbage_collection.GRACE = timedelta(0)
garbage_collection.delete_released()
"""


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    if not (weed := shutil.which("weed")):
        pytest.skip("weed is missing. Install it with: micromamba install -c conda-forge seaweedfs")
    folder = tmp_path_factory.mktemp("seaweedfs")
    lab = {"name": "lab", "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [lab]}))
    services = ("master", "volume", "filer", "s3")
    ports = {f"{name}.port{kind}": free_port() for name in services for kind in ("", ".grpc")}
    command = [
        *(weed, "server", f"-dir={folder}", "-ip=127.0.0.1", "-master.telemetry=false"),
        *("-master.volumeSizeLimitMB=64", "-volume.max=100", "-volume.preStopSeconds=0"),
        *("-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"),
        *(f"-{name}={port}" for name, port in ports.items()),
    ]
    with pytest.MonkeyPatch.context() as patch:
        for name, value in LOCAL.items():
            patch.setenv(name, value)
        with running(command, folder / "weed.log", cwd=folder) as server:
            wait_for(lambda: listens(ports["s3.port"]) or server.poll() is not None, "SeaweedFS")
            assert server.poll() is None, (folder / "weed.log").read_text()
            keys = {"aws_access_key_id": KEY, "aws_secret_access_key": SECRET}
            yield boto3.resource("s3", endpoint_url=f"http://127.0.0.1:{ports['s3.port']}", **keys)
            server.kill()  # It takes half a minute to stop by itself.


def new_bucket(s3, name):
    """The bucket, and the variables that make a lab use it."""

    def made():
        with suppress(BotoCoreError, ClientError):
            return s3.create_bucket(Bucket=name)

    options = {"bucket_name": name, "endpoint_url": s3.meta.client.meta.endpoint_url}
    options |= {"access_key": KEY, "secret_key": SECRET}
    env = {
        "HOLOLAB_STORAGE": "storages.backends.s3.S3Storage",
        "HOLOLAB_STORAGE_OPTIONS": json.dumps(options),
    }
    return wait_for(made, "a bucket"), env


def sizes_in(bucket):
    return {each.key.rpartition("/")[2]: each.size for each in bucket.objects.all()}


@pytest.fixture(scope="module")
def remote(s3, tmp_path_factory):
    """The lab, its bucket, a person, and their run of a design."""
    bucket, env = new_bucket(s3, "first")
    with embedded_lab(tmp_path_factory.mktemp("lab"), **env) as lab:
        person = lab.add_trained_operator()
        run = person.finished(person.submit(TARGET_FILE))
        assert run["state"] == "done", (run, lab.log.read_text())
        yield lab, bucket, person, run
        assert "Traceback" not in lab.log.read_text(), lab.log.read_text()


def test_a_runs_files_lie_packed_in_the_bucket_and_come_back_whole(remote):
    lab, bucket, person, run = remote
    stored = sizes_in(bucket)
    for file in run["files"]:
        data = person.api(f"runs/{run['id']}/files/{file['name']}")
        assert hashlib.sha256(data).hexdigest() == file["sha256"]
        is_packed = file["name"] == "slm.png" or file["name"].endswith(".tif")
        assert (stored[file["sha256"]] < len(data)) == is_packed, file["name"]
    assert not (lab.data / "files").exists()


def test_a_batch_is_streamed_into_the_bucket_and_out_again(remote, tmp_path):
    lab, _, person, _ = remote
    turns = [-9, -4, 6, 12]
    run = Client(lab.url, person.token).submit(phase=map(grating, turns), method="gratings")
    data = run.wait(progress=None).dataset(tmp_path)
    np.testing.assert_array_equal(data.phases, [grating(each) for each in turns])
    assert turns_seen(data.frames) == turns


def test_a_calibration_leaves_none_of_its_patterns_in_the_bucket(remote):
    _, bucket, person, _ = remote
    bucket.Object("scratch/999-of-a-run-that-was-killed").put(Body=b"x")
    rig = person.api("rigs")["items"][0]["id"]
    calibration = person.finished(person.api("runs", {"rig": rig, "procedure": "dark"})["id"])
    assert calibration["state"] == "done", calibration["error"]
    wait_for(lambda: not list(bucket.objects.filter(Prefix="scratch/")), "the patterns to go")


def test_an_import_heals_what_the_bucket_has_lost_or_damaged(remote, tmp_path):
    lab, bucket, person, run = remote
    archive, names = person.api(f"runs/{run['id']}/export.eln"), ("plane-0.tif", "phase.png")
    lost, damaged = (next(file["sha256"] for file in run["files"] if file["name"] == name) for name in names)
    bucket.Object(f"{lost[:2]}/{lost}").delete()
    bucket.Object(f"{damaged[:2]}/{damaged}").put(Body=b"something else")
    for name, fault in zip(names, ("missing", "damaged"), strict=True):
        status, answer = person.call(f"runs/{run['id']}/files/{name}")
        assert (status, fault in answer["detail"]) == (409, True)
    verified = subprocess.run([*MANAGE, "verify"], env=lab.env, capture_output=True, text=True)
    assert f"{lost} is missing" in verified.stdout

    form = {"file": ("run.eln", archive)}
    answer = requests.post(f"{lab.url}/api/v1/archives", files=form, headers=person.headers, timeout=120)
    for pk in (run["id"], *answer.json()["runs"]):
        again = files_of(person.api(f"runs/{pk}/export.eln"))
        assert again | {METADATA: b""} == files_of(archive) | {METADATA: b""}


def test_a_deleted_runs_files_leave_the_bucket_and_a_backup_of_the_rest_restores_into_another(
    remote, s3, tmp_path
):
    lab, bucket, person, run = remote
    other = person.finished(person.submit(TARGET_FILE, seed=5))
    (phase,) = (file["sha256"] for file in other["files"] if file["name"] == "phase.png")
    assert phase in sizes_in(bucket)
    person.api("bin/runs", {"runs": [other["id"]]})
    person.api("bin", method="DELETE")
    lab.manage("shell", "-v0", "-c", LET_GO)
    assert phase not in sizes_in(bucket)

    person.api(f"runs/{run['id']}/seal", {})
    lab.manage("backup", tmp_path / "backup")
    copies = {path.name: path.read_bytes() for path in (tmp_path / "backup").glob("files/*/*")}
    assert {hashlib.sha256(data).hexdigest() for data in copies.values()} == set(copies)
    assert {file["sha256"] for file in run["files"]} <= set(copies)
    second, env = new_bucket(s3, "second")
    assert "Nothing is missing" in Lab.at(tmp_path / "new", **env).manage("restore", tmp_path / "backup")
    assert set(sizes_in(second)) == set(copies)


def test_the_size_of_a_large_packed_file_is_found_without_downloading_it(s3, settings, db):
    _, env = new_bucket(s3, "third")
    remote = {"BACKEND": env["HOLOLAB_STORAGE"], "OPTIONS": json.loads(env["HOLOLAB_STORAGE_OPTIONS"])}
    settings.STORAGES = settings.STORAGES | {"default": remote}
    # Past 8 MB, boto3 sends a file in parts.
    data = b"II*\0" + np.random.default_rng(0).bytes(9 * 2**20)
    large, empty, fetched = storage.put(data), storage.put(b""), []
    events = default_storage.bucket.meta.client.meta.events
    events.register("after-call.s3.GetObject", lambda parsed, **_: fetched.append(parsed["ContentLength"]))
    assert (storage.size(large), storage.size(empty)) == (len(data), 0)
    assert 0 < sum(fetched) < 1000
    assert storage.get(large) == data
