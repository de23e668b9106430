"""Shutters and SLMs take time, and the light is on the camera until they have finished."""

import time
from contextlib import ExitStack
from unittest.mock import Mock

import pytest

from hardware.control import commands, engine
from hardware.control.engine import Engine
from hardware.control.motion import Motion
from hardware.control.worker import Worker
from hardware.drivers import connected
from hardware.errors import DeviceError, LimitError
from hardware.messages import Capture, CaptureList, Jog
from hardware.safety.gate import Gate
from tests.support.optics import benches
from tests.support.optics.benches import focusing, recorded, small_rig

SPOT = focusing(small_rig().optics, (100, 50, 0))
TOO_BRIGHT = {"attenuation_od": 3, "zero_order": 0.01}


class Bench:
    def __init__(self, stack, **changes):
        rig = small_rig(**recorded(**changes))
        slm, stage, camera, self.shutter = (stack.enter_context(connected(rig, kind)) for kind in rig.devices)
        gate = Gate(self.shutter, rig.shutter, lambda is_open: None)
        stack.callback(gate.end)
        self.engine = Engine(rig, slm, Motion(stage, rig.stage), camera, gate)
        stack.callback(self.engine.end)

    def capture(self, **fields):
        wanted = Capture(pattern=0, z_um=4000, exposure_ms=0.01, **fields)
        return list(commands.capture(self.engine, CaptureList(id="", patterns=[SPOT], captures=[wanted])))

    def jog(self):
        commands.jog(self.engine, Jog(id="", z_um=500))


@pytest.fixture
def when(monkeypatch):
    """The last time of each event."""
    times = {}
    monkeypatch.setattr(benches, "_note", lambda event: times.update({event: time.monotonic()}))
    return times


@pytest.fixture
def bench_with(when):
    with ExitStack() as stack:
        yield lambda **changes: Bench(stack, **changes)


def test_the_stage_waits_for_a_slow_shutter_to_finish_closing(bench_with, when):
    bench = bench_with(shutter={"settle_ms": 200})
    bench.engine.light_up(SPOT, 1)
    bench.jog()
    assert when["stage to 500"] - when["shutter closed"] >= 0.2


def test_with_no_shutter_the_stage_waits_for_the_slm_to_spread_the_light(bench_with, when):
    bench = bench_with(shutter={"driver": "none", "closes_by_itself": False}, slm={"settle_ms": 200})
    bench.engine.light_up(SPOT, 1)
    bench.jog()
    assert when["stage to 500"] - when["slm spreading"] >= 0.2


def test_a_shutter_that_was_opened_by_hand_is_closed_before_the_stage_moves(bench_with, when):
    bench = bench_with()
    bench.shutter.set_open(True)
    bench.jog()
    assert when["shutter open"] < when["shutter closed"] < when["stage to 500"]


def test_an_idle_bench_closes_a_shutter_that_something_else_has_opened(bench_with):
    bench = bench_with()
    bench.shutter.set_open(True)
    Worker(lambda: None).serve_next(bench.engine)
    assert not bench.shutter.is_open()


def test_a_shutter_that_stops_answering_counts_as_open_and_the_light_stays_spread(bench_with, when):
    bench, worker = bench_with(), Worker(lambda: None)
    bench.shutter.is_open = Mock(side_effect=OSError("no such port"))
    worker.serve_next(bench.engine)
    assert (worker.fault, bench.engine.gate.is_open) == ("OSError: no such port", True)
    assert "slm spreading" in when
    del bench.shutter.is_open


@pytest.fixture
def guard(monkeypatch):
    monkeypatch.setattr(engine, "Guard", Mock())
    return engine.Guard.return_value


@pytest.mark.usefixtures("guard")
def test_the_slm_is_let_go_only_once_a_slow_shutter_has_closed(when):
    with engine.running(None, small_rig(**recorded(shutter={"settle_ms": 100}))) as running:
        assert when["slm spreading"] - when["shutter closed"] >= 0.1
        running.light_up(SPOT, 1)
    assert when["released the slm"] - when["shutter closed"] >= 0.1


def test_a_shutter_that_jams_as_it_is_connected_stops_the_start_and_is_left_to_the_guard(
    guard, when, monkeypatch, tmp_path
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "jammed").touch()
    with pytest.raises(DeviceError, match="did not close"), engine.running(None, small_rig(**recorded())):
        pass
    assert list(when) == ["shutter open"]
    guard.dismiss.assert_called_once_with(shutter_is_closed=False)


def test_a_beam_that_could_harm_the_camera_never_meets_an_unsettled_slm(bench_with, when):
    bench = bench_with(laser=TOO_BRIGHT, slm={"settle_ms": 200}, shutter={"settle_ms": 100})
    with pytest.raises(LimitError, match="before the SLM has settled, which takes 200 ms"):
        bench.capture(settle_ms=0)
    assert not when
    bench.capture()
    assert when["shutter open"] - when["slm focusing"] >= 0.2


def test_a_harmless_beam_may_be_used_to_time_the_slm(bench_with):
    assert len(bench_with(slm={"settle_ms": 200}).capture(settle_ms=0)) == 1
