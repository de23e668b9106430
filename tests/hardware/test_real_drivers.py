"""The site with a rig of real drivers alone: a window, Basler's emulator, Micro-Manager's demo devices."""

import io

import cv2
import numpy as np
import pytest
import tifffile

from hardware.messages import Live
from hardware.rigfile import SMALL, read_rig_file
from hardware.simulator.bench import SimulatedBench
from tests.support.lab import embedded_lab, wait_for
from tests.support.optics.benches import focusing, record, recorded, write_rig
from tests.support.optics.emulators import basler, micromanager, virtual_screen, window_slm
from tests.support.processes.stand_in_site import TOKEN, online, worker

OPTICS = read_rig_file(SMALL).optics
PLANES = [{"z_um": z_um, "spots": [{"x_um": 120, "y_um": -70}]} for z_um in (-1500, 900)]


@pytest.fixture
def lab(tmp_path):
    """Not the shared one, whose tests count on its only rig."""
    with embedded_lab(tmp_path / "lab") as lab:
        yield lab


def test_a_whole_run_completes_through_real_driver_code(lab, tmp_path):
    bench = SimulatedBench.from_file(SMALL, bit_depth=8)
    picture = bench.capture(focusing(OPTICS, (120, -70, 900)), 900, 0.03).astype(np.uint8)
    rig_file = write_rig(
        tmp_path,
        **recorded(
            slm=window_slm() | {"settle_ms": 300},
            camera=basler(tmp_path, picture),
            stage=micromanager(tmp_path, "Long", assume_homed=True),
            shutter=micromanager(tmp_path, "Shutter"),
        ),
    )
    operator, token = lab.add_trained_operator(), lab.manage("addrig", tmp_path.name).split()[-1]

    def listed():
        return next(rig for rig in operator.api("rigs")["items"] if rig["name"] == tmp_path.name)

    with (
        virtual_screen(tmp_path, 128, 128) as screen,
        worker(lab, rig_file, token=token, DISPLAY=screen.display, PYLON_CAMEMU="1") as process,
    ):
        wait_for(lambda: process.poll() is not None or listed()["online"], "the rig")
        assert listed()["online"], (tmp_path / "worker.log").read_text()
        design = operator.api("designs", {"version": 1, "name": "Two spots", "planes": PLANES})["id"]
        run_id = operator.api("runs", {"design": design, "rig": listed()["id"], "method": "wgs"})["id"]
        on_screen = set()

        def ended():
            on_screen.add(screen.pixels()[0].tobytes())
            return operator.api(f"runs/{run_id}")["state"] in ("analysing", "done", "failed")

        wait_for(ended, "the captures")
        run = operator.finished(run_id)

    assert (run["state"], run["simulated"]) == ("done", False), run["error"]
    shown = np.frombuffer(operator.api(f"runs/{run_id}/files/slm.png"), np.uint8)
    assert cv2.imdecode(shown, cv2.IMREAD_UNCHANGED).tobytes() in on_screen
    for plane in range(2):
        stored = tifffile.imread(io.BytesIO(operator.api(f"runs/{run_id}/files/plane-{plane}.tif")))
        assert (stored == picture).all()
    assert operator.api(f"runs/{run_id}/report")["measured"]["uniformity"] > 0.9


def test_micro_manager_does_not_bring_the_token_into_the_log(tmp_path):
    with online(write_rig(tmp_path, **recorded(camera=micromanager(tmp_path, "Camera")))):
        log = (tmp_path / "worker.log").read_text()
    assert ("Connected to" in log, TOKEN in log) == (True, False)


def test_a_change_of_screen_mode_closes_the_shutter_and_gives_the_screen_back(tmp_path):
    rig_file = write_rig(tmp_path, **recorded(slm=window_slm()))
    with virtual_screen(tmp_path, 128, 128) as screen, online(rig_file, DISPLAY=screen.display) as site:
        view = site.start(Live, pattern=focusing(OPTICS, (50, 0, 0)), exposure_ms=1)
        site.next_for(view)
        assert record(tmp_path, "shutter")[-1] == "shutter open"
        screen.change_mode(64)
        assert "screens have changed" in site.outcome(view)[1].reason
        assert record(tmp_path, "shutter")[-1] == "shutter closed"
        wait_for(lambda: "never scaled" in (site.status.fault or ""), "the worker to refuse the new mode")
