"""The engine, the rig's worker, its guard and the site on Windows Python, from a venv, under Wine.

WINDOWS_PYTHON names another version than 3.11.
"""

import os
import shutil
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image

from hardware.messages import Done, Live, LiveFrame
from tests.support.lab import ROOT, SMALL_BENCH, TARGET_FILE, Person, wait_for
from tests.support.optics.benches import focusing, record, recorded, small_rig, write_rig
from tests.support.processes.ports import free_port
from tests.support.processes.stand_in_site import TOKEN, stand_in_site
from tests.support.processes.wine import PYTHON, Windows

OPTICS = small_rig().optics
SPOT = focusing(OPTICS, (100, 50, 0))
# A worker that ends, or freezes, when a file of that name appears. Freezing holds the interpreter's lock.
CAMERA = """
import ctypes, os
from benches import FailingCamera

class Camera(FailingCamera):
    def read(self, window):
        if os.path.exists("crash"):
            os._exit(1)
        if os.path.exists("freeze"):
            ctypes.PyDLL("kernel32").Sleep(600_000)
        return super().read(window)
"""


@pytest.fixture(scope="module")
def windows(request):
    windows = Windows(request.config.cache.mkdir(f"windows-{PYTHON}"))
    windows.install()
    yield windows
    windows.end()


@contextmanager
def lit_rig(windows, folder, **shutter):
    """A site with a worker whose shutter is open. The worker's devices keep a record in `folder`."""
    shutil.copy(ROOT / "tests/support/optics/benches.py", folder)
    (folder / "own.py").write_text(CAMERA)
    path = write_rig(folder, **recorded(camera={"driver": "own:Camera"}, shutter=shutter))
    path.write_text(path.read_text().replace("tests.support.optics.", ""))
    command, log = (
        [windows.scripts / "hololab-rig.exe", "run", path, "--exit-with-stdin"],
        folder / "worker.log",
    )
    with (
        stand_in_site() as site,
        windows.running(command, log, HOLOLAB_URL=site.url, HOLOLAB_RIG_TOKEN=TOKEN) as site.worker,
    ):
        wait_for(lambda: site.status or site.worker.poll() is not None, "the rig to dial in")
        assert site.status, log.read_text()
        site.view = site.start(Live, pattern=SPOT, exposure_ms=0.01)
        assert isinstance(site.next_for(site.view), LiveFrame)
        assert record(folder, "shutter")[-1] == "shutter open"
        yield site


def test_the_worker_captures_obeys_a_stop_at_the_bench_and_ends_with_its_input(windows, tmp_path):
    with lit_rig(windows, tmp_path) as site:
        windows.run(windows.scripts / "hololab-rig.exe", "stop", tmp_path / "rig.toml")
        assert "emergency stop" in site.outcome(site.view)[1].reason
        assert record(tmp_path, "shutter")[-1] == "shutter closed"
        stop = (tmp_path / "rig.state/emergency-stop").read_text()
        wait_for(lambda: site.status.emergency_stop == stop, "the stop")
        site.beat(cleared_stop=stop)
        (lit, dark), end = site.capture([SPOT], {}, {"dark": True})
        assert isinstance(end, Done)
        assert lit.pixels.max() > 10 * dark.pixels.max()
        site.worker.stdin.close()
        assert site.worker.wait(60) == 0
    assert "The bench is ready." in windows.run(
        windows.scripts / "hololab-rig.exe", "check", tmp_path / "rig.toml"
    )


@pytest.mark.parametrize("fault", ["crash", "freeze"])
def test_the_guard_closes_the_shutter_of_a_worker_that_fails(windows, tmp_path, fault):
    with lit_rig(windows, tmp_path, **({"silence_s": 4} if fault == "freeze" else {})) as site:
        (tmp_path / fault).touch()
        assert site.worker.wait(60) != 0
        wait_for(lambda: record(tmp_path, "shutter")[-1] == "shutter closed", "the guard", 60)


def test_the_engine_solves_a_target(windows, tmp_path):
    (tmp_path / "spot.csv").write_text("x_um,y_um,z_um\n200,-100,0\n")
    windows.run(windows.scripts / "hologen.exe", "solve", tmp_path / "spot.csv", "-o", tmp_path / "phase.png")
    with Image.open(tmp_path / "phase.png") as phase:
        field = np.exp(2j * np.pi * (np.asarray(phase) / 256))
    light = np.abs(np.fft.fft2(field) / field.size) ** 2
    assert light.max() > 0.16  # A single spot has at least (2 / π)⁴ of the light in its nearest sample.


def test_the_site_starts_and_completes_a_run(windows, tmp_path):
    port, log, hololab = free_port(), tmp_path / "lab.log", windows.scripts / "hololab.exe"
    data = {"HOLOLAB_DATA": f"Z:{os.fspath(tmp_path)}/data"}
    with windows.running([hololab, "lab", "--port", str(port), "--rig", SMALL_BENCH], log, **data) as lab:
        wait_for(lambda: "/sign-in/" in log.read_text() or lab.poll() is not None, "the sign-in link", 600)
        assert lab.poll() is None, log.read_text()
        token = windows.run(hololab, "adduser", "ada@example.org", "--token", **data).split()[-1]
        person = Person(f"http://127.0.0.1:{port}", "ada@example.org", "", token)
        run = person.finished(person.submit(TARGET_FILE), 300)
        assert run["state"] == "done", log.read_text()
        assert person.api(f"runs/{run['id']}/report")["measured"]["uniformity"] > 0.8
        assert person.api(f"runs/{run['id']}/stack.ome.tif").startswith(b"II")
        assert "Traceback" not in log.read_text()
