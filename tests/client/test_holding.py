"""A script's own loop, on the shared lab."""

import base64
import io
import json
import re
import socket
from itertools import repeat

import numpy as np
import pytest
import tifffile
from PIL import Image

from hololab_client import Lab, LabError
from tests.support.holding import grating
from tests.support.lab import wait_for

PLACES_UM = [(x, y) for x in (-180, -90, 100, 190) for y in (-170, -80, 70, 130, 200)]


@pytest.fixture(scope="module")
def member(lab):
    return lab.add_person()


@pytest.fixture
def client(member):
    return Lab(member.url, member.token)


def brightest(frame):
    return np.unravel_index(frame.argmax(), frame.shape)[::-1]


def test_each_frame_is_that_of_its_own_phase_and_the_run_keeps_both(client, tmp_path):
    phases = [grating(*place) for place in PLACES_UM]
    with client.hold(wait_s=60) as rig:
        frames = [rig.capture(phases[0], z_um=0, exposure_ms=0.01), *rig.capture_many(phases[1:])]
        expected = rig.to_pixels(*np.transpose(PLACES_UM))
    assert rig.simulated
    assert frames[0].dtype == np.uint16
    assert abs(np.array(list(map(brightest, frames))) - expected).max() < 1.5
    # The camera is turned and shifted by little, so a mirrored or swapped mapping would show.
    assert abs(expected - (np.array(PLACES_UM) / 3.45 + (87.5, 79.5))).max() < 12

    kept = rig.run.dataset(tmp_path)
    assert kept.complete
    assert np.array_equal(kept.phases, phases)
    assert np.array_equal(kept.frames, frames)
    (imported,) = client.import_archive(rig.run.save("export.eln", tmp_path / "run.eln"))
    client.post(f"runs/{rig.run.id}/seal")
    assert imported.result()["figures"][0]["value"] == len(phases)
    with pytest.raises(LabError, match="cannot be queued"):
        client.post(f"runs/{rig.run.id}/solve-again")
    with pytest.raises(LabError, match="hold on this rig has ended"):
        rig.capture(phases[0])


def test_a_refusal_costs_only_that_capture(client):
    good = grating(100, -80)
    with client.hold(wait_s=60) as rig:
        for levels, options, words in (
            (good[:64], {}, "never resized"),
            (good.reshape(64, 256), {}, "never resized"),
            (good.astype(float), {}, "uint8"),
            (good, {"z_um": 9000}, "depth z_um is 9000"),
            (good, {"exposure_ms": 9000}, "0.002 to 2000"),
            (good, {"exposure_ms": -1}, "exposure_ms"),
            (good, {"z_um": np.nan}, "z_um"),
        ):
            with pytest.raises(LabError, match=words):
                rig.capture(levels, **options)
        with pytest.raises(LabError, match="never resized"):
            rig.capture_many([grating(-150, 150)] * 3 + [good[:64]])
        assert abs(brightest(rig.capture(good)) - rig.to_pixels(100, -80)).max() < 1.5
    assert rig.run.result()["figures"][0]["value"] == 4


def test_a_hold_shuts_others_out_and_ends_when_its_run_is_cancelled(lab, client):
    other = lab.add_person()
    with client.hold(wait_s=60) as rig:
        with pytest.raises(LabError, match="has control"), Lab(other.url, other.token).hold():
            pass
        rig.run.cancel()
        with pytest.raises(LabError, match="cancelled"):
            rig.capture_many(repeat(grating(100, -80)))


def test_what_a_script_saw_is_kept_when_it_dies(client, member):
    with member.socket("rigs/1/hold") as script:

        def take():
            script.send('{"type": "take"}')
            return json.loads(script.recv(60)).get("run")

        run = client.run(wait_for(take, "the rig to be free"))
        request = b'{"type": "capture", "id": 7, "exposure_ms": 0.01}\n'
        script.send(request + bytes(100))
        assert "never resized" in json.loads(script.recv(60))["detail"]
        script.send(request + grating(100, -80).tobytes())
        pixels = script.recv(60).partition(b"\n")[2]
        script.socket.shutdown(socket.SHUT_RDWR)
    assert "without letting go" in run.wait(progress=None).result()["findings"][0]
    client.download(f"runs/{run.id}/files/frame.tif", kept := io.BytesIO())
    assert tifffile.imread(io.BytesIO(kept.getvalue())).tobytes() == pixels
    client.post(f"runs/{run.id}/seal")


def test_a_scan_of_designs_is_one_run_that_another_lab_can_import(client, tmp_path):
    run = client.scan(
        "design", [[(100, 80, 0)], [(-120, 90, 500), (150, -60, 500)]], method="wgs", plane=np.int64(1)
    )
    (chart,) = run.wait(progress=None).result()["curves"]
    assert chart["x"] == [1, 2]
    assert run.dataset(tmp_path).z_um == pytest.approx([0, 500])
    (imported,) = client.import_archive(run.save("export.eln", tmp_path / "run.eln"))
    assert imported.status()["parameters"] == run.status()["parameters"]


def test_a_notebook_shows_a_runs_pictures_as_simulated_and_its_owners_words_as_text(client):
    run = client.submit([(100, -80, 0)], phase=grating(100, -80), method="<b>mine").wait(progress=None)
    html = run._repr_html_()
    (source,) = re.findall(r'<img src="data:image/png;base64,([^"]*)"', html)
    picture = np.array(Image.open(io.BytesIO(base64.b64decode(source))).convert("L"))
    assert brightest(picture) == brightest(run.stack().images[0])
    assert all(words in html for words in ("(simulated)", "&lt;b&gt;mine", "Uniformity, measured"))
