import http.client
import io
import json
import os
import pickle
import re
import subprocess
import sys
import tomllib
from contextlib import closing

import numpy as np
import pytest
import tifffile
from PIL import Image

from hololab_client import Lab, LabError
from tests.support.files.archives import files_of, zip_of
from tests.support.lab import ROOT, TARGET_FILE
from tests.support.manual.blocks import first_block
from tests.support.phases import grating, turns_seen
from tests.support.processes.ports import free_port

CLIENT = ROOT / "client"
# A module that is None cannot be imported.
WITHOUT_THE_LAB = "import sys; sys.modules.update(django=None, torch=None, hologen=None, labsite=None)\n"


@pytest.fixture(scope="module")
def member(lab):
    return lab.add_person()


@pytest.fixture
def client(member):
    return Lab(member.url, member.token)


def python(member, folder, *arguments):
    env = os.environ | {"PYTHONPATH": str(CLIENT), "HOLOLAB_URL": member.url, "HOLOLAB_TOKEN": member.token}
    result = subprocess.run([sys.executable, *arguments], cwd=folder, env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result


def test_a_run_is_solved_on_from_an_array_of_own_measurements(client):
    first = client.submit([(-120, 80, 0), (150, 40, 0), (60, -170, 0)]).wait(progress=None)
    second = first.feedback(np.array([-2, np.nan, -3], np.float32), gain=0.5).wait(progress=None)
    assert second.status()["parameters"]["measured"] == [-2, None, -3]
    assert {figure["key"]: figure["value"] for figure in second.result()["figures"]}[
        "spread_given_percent"
    ] == 20


def test_the_manuals_example_runs_with_neither_django_nor_torch(member, tmp_path):
    example = first_block("client", "python")
    assert len([line for line in example.splitlines() if line]) == 5
    result = python(member, tmp_path, "-c", WITHOUT_THE_LAB + example)
    assert result.stdout.startswith("(2, 160, 176) [-1000.  1000.] 0.9")
    assert "done (simulated rig)" in result.stderr
    needs = tomllib.loads((CLIENT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert not re.search("django|torch|hololab", " ".join(needs), re.I)


def test_the_example_sweep_plots_a_crosstalk_that_falls_with_the_spacing(member, tmp_path):
    result = python(member, tmp_path, CLIENT / "examples/spacing_sweep.py", "--spacings-um", "2000", "4000")
    near, far = np.loadtxt(io.StringIO(result.stdout))[:, 1]
    assert 0 < far < near < 1
    with Image.open(tmp_path / "crosstalk.png") as plot:
        assert plot.format == "PNG"


def test_rows_come_back_as_raw_frames_in_the_order_of_their_depths(client, tmp_path):
    run = client.submit([(100, 50, 800), (-100, 50, -400)], method="wgs").wait(120, progress=None)
    stack = run.stack()
    assert (stack.z_um.tolist(), stack.pixel_um, stack.simulated) == ([-400, 800], 3.45, True)
    planes = json.loads(run.save("target.json", tmp_path / "target.json").read_text())["planes"]
    nearest = np.argmin([plane["z_um"] for plane in planes])
    raw = tifffile.imread(run.save(f"plane-{nearest}.tif", tmp_path / "raw.tif"))
    np.testing.assert_array_equal(stack.images[0], raw, strict=True)
    assert [row["id"] for row in client.items("designs", limit=1)] == [
        row["id"] for row in client.get("designs")["items"]
    ]


def test_a_procedure_is_asked_for_by_name_and_gives_its_result(client):
    run = client.submit(TARGET_FILE, procedure="scan", parameters={"steps": 7}, method="wgs")
    assert {len(curve["x"]) for curve in run.wait(120, progress=None).result()["curves"]} == {7}
    designs = client.get("designs")["count"]
    with pytest.raises(LabError, match="operator") as refusal:
        client.submit(procedure="dark")
    assert (refusal.value.status, client.get("designs")["count"]) == (403, designs)


def test_the_default_rig_is_neither_the_practice_bench_nor_the_realistic_one(monkeypatch):
    kinds = [{"practice": True}, {"realistic": True}, {}]
    rigs = [{"id": k, "name": f"Rig {k}", "practice": False} | kind for k, kind in enumerate(kinds)]
    lab = Lab("http://127.0.0.1", "holo_token")
    monkeypatch.setattr(lab, "get", lambda path: {"items": rigs})
    monkeypatch.setattr(lab, "post", lambda path, rig, **options: {"id": rig})
    assert [lab.submit(rig=rig, procedure="dark").id for rig in (None, "Rig 1")] == [2, 1]


def test_each_failure_is_one_error_with_its_reason(client, member):
    with pytest.raises(LabError, match="outside") as refusal:
        client.submit([(50_000, 0, 0)])
    assert refusal.value.status == 422
    with pytest.raises(LabError, match="rigs are: 'Simulated bench'"):
        client.submit(TARGET_FILE, rig="Other")
    with pytest.raises(LabError, match="wrong or revoked"):
        Lab(member.url, "holo_wrong").run(1).wait()
    with pytest.raises(LabError, match="cannot be reached"):
        Lab(f"http://127.0.0.1:{free_port()}", member.token).get("rigs")
    run = client.submit(TARGET_FILE, feedback=30, averages=64)
    with pytest.raises(TimeoutError, match="It goes on in the lab"):
        run.wait(0)
    run.cancel()
    with pytest.raises(LabError, match="ended as cancelled"):
        run.wait(120, progress=None)


def test_a_wait_ends_even_if_no_socket_ever_opens(client, monkeypatch):
    def refused(*arguments, **options):
        raise ConnectionResetError

    monkeypatch.setattr("hololab_client.run.connect", refused)
    run = client.submit(TARGET_FILE, method="wgs")
    assert run.wait(120).status()["state"] == "done"


def test_only_a_known_persons_archive_may_be_larger_than_other_requests(client, lab, member, tmp_path):
    path = client.submit(TARGET_FILE).wait(120, progress=None).save("export.eln", tmp_path / "run.eln")
    path.write_bytes(zip_of(files_of(path.read_bytes()) | {"padding": bytes(33 * 2**20)}))
    (imported,) = client.import_archive(path)
    assert imported.stack().images.shape == (2, 160, 176)
    for headers, size, limit in (({}, 33 * 2**20, "32 MB"), (member.headers, 5 * 2**30, "4,096 MB")):
        with closing(http.client.HTTPConnection("127.0.0.1", lab.port)) as connection:
            connection.request("POST", "/api/v1/archives", b"PK", {**headers, "Content-Length": str(size)})
            response = connection.getresponse()
            assert response.status == 413
            assert limit in json.load(response)["detail"]


def test_a_poor_runs_warnings_are_printed_once_it_is_done_and_can_be_read(client, capsys):
    run = client.submit(TARGET_FILE, method="wgs", exposure_ms=100).wait()
    assert "saturated" in run.warnings()[0]
    assert f"Warning: {run.warnings()[0]}\n" in capsys.readouterr().err


def test_a_batch_from_a_generator_comes_back_as_arrays_and_as_a_torch_dataset(client, member, tmp_path):
    import torch

    phases = [grating(turns) for turns in (20, -30, 40)]
    run = client.submit(phase=iter(phases), exposure_ms=0.01).wait(progress=None)
    data = run.dataset(tmp_path / "pairs")
    assert np.array_equal(data.phases, phases)
    assert turns_seen(data.frames) == [20, -30, 40]
    assert (list(data.z_um), list(data.exposure_ms), data.complete) == ([0] * 3, [0.01] * 3, True)
    (rows,) = torch.utils.data.DataLoader(pickle.loads(pickle.dumps(data.torch())), batch_size=3)
    assert np.allclose(rows["phase_rad"], np.array(phases) * (2 * np.pi / 256))
    assert np.array_equal(rows["frame"], data.frames)
    script = f"import hololab_client as c; print(c.Lab().run({run.id}).dataset(start=1).phase_index)"
    assert python(member, tmp_path, "-c", WITHOUT_THE_LAB + script).stdout == "[1 2]\n"


def test_an_own_phase_runs_from_an_array_or_a_file_and_a_wrong_one_is_refused(client, tmp_path):
    Image.fromarray(grating(20)).save(tmp_path / "phase.png")
    for phase in (grating(20), tmp_path / "phase.png"):
        run = client.submit(None, phase=phase, corrected=True).wait(progress=None)
        assert (run.status()["method"], run.stack().images.shape) == ("uploaded", (1, 160, 176))
        assert np.array_equal(Image.open(run.save("slm.png", tmp_path / "slm.png")), grating(20))
    used = client.get("storage")["used_bytes"]
    with pytest.raises(LabError, match="Phase 100: The phase is float64"):
        client.submit(phase=[grating(1)] * 100 + [grating(1) / 40])
    assert client.get("storage")["used_bytes"] == used
