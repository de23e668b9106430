"""Sequences on a worker in this process. `test_safety.py` has the failures that need real processes."""

import threading
import time
from contextlib import ExitStack
from unittest.mock import Mock

import numpy as np
import pytest

from hardware.control import playing
from hardware.errors import DisplayError, StoppedError
from hardware.messages import Capture, CaptureList, Done, Frame, Jog, Load, Play, Played
from hardware.safety import limits
from hardware.simulator.bench import SimulatedBench
from tests.support.lab import wait_for
from tests.support.optics.benches import focusing, small_rig
from tests.support.optics.worker import BenchWorker

OPTICS = small_rig().optics
SPOTS = [focusing(OPTICS, (x_um, 50, 0)) for x_um in (-100, 0, 100)]
BRIGHT = {"laser": {"power_mw": 2, "attenuation_od": 0, "zero_order": 0.01}, "camera": {"limit_mw": 1}}
NOISE = np.random.default_rng(1).integers(256, size=(3, 128, 128), dtype=np.uint8)


class Bench(BenchWorker):
    def __init__(self, stack, wired=True, **changes):
        super().__init__(stack, small_rig(**changes))
        if not wired:
            self.camera.arm = lambda count, delay_ms: None
        self.lit, self.at_second_frame, show = [], lambda: None, self.slm.show

        def noting(levels):
            if self.shutter.is_open() and levels is not self.engine.spreading:
                self.lit.append(levels)
                if len(self.lit) == 2:
                    self.at_second_frame()
            show(levels)

        self.slm.show = noting

    def play(self, patterns, dwell_ms=2, **fields):
        """Each pattern is loaded by itself. Gives the answers to `Play`."""
        loads = [
            Load(id=str(k + 1), patterns=[p], after=str(k) if k else None) for k, p in enumerate(patterns)
        ]
        fields = {"z_um": 0, "exposure_ms": 0.005, "pictured": range(len(patterns))} | fields
        dwell_ms = dwell_ms if isinstance(dwell_ms, list) else [dwell_ms] * len(patterns)
        play = Play(id="play", after=loads[-1].id, dwell_ms=dwell_ms, **fields)
        return [answer for answer in self.serve(*loads, play) if answer.id == "play"]

    def is_at_rest(self):
        return not self.shutter.is_open() and self.slm._table.levels is self.engine.spreading


@pytest.fixture
def bench_with():
    with ExitStack() as stack:
        yield lambda **changes: Bench(stack, **changes)


def column_of(frame):
    return frame.pixels.max(axis=0).argmax()


def test_frames_play_in_order_in_the_light_and_each_picture_shows_its_own(bench_with):
    bench = bench_with()
    played, *frames, end = bench.play(SPOTS, pictured=[0, 2], delay_ms=1)
    assert isinstance(end, Done)
    assert [id(levels) for levels in bench.lit] == [id(levels) for levels in SPOTS]
    assert played.pictured == (0, 2)
    assert played.shown_ms[0] == 0 < played.shown_ms[1] < played.shown_ms[2]
    assert played.taken_ms == pytest.approx([1, played.shown_ms[2] + 1], abs=0.002)
    assert column_of(frames[1]) - column_of(frames[0]) == pytest.approx(200 / 3.45, abs=1.5)
    assert bench.is_at_rest()


def test_a_picture_on_the_way_shows_the_lag_of_the_slm(bench_with):
    quiet = {"slm_lag_ms": 8, "shot_noise": False, "read_noise": 0}
    bench = bench_with(simulator=quiet, slm={"settle_ms": 80})
    _, frame, _ = bench.play(SPOTS[::2], dwell_ms=20, pictured=[1], delay_ms=8 * np.log(2))
    half_way = ((SPOTS[0].astype(int) + SPOTS[2]) // 2).astype(np.uint8)
    expected = SimulatedBench(small_rig(simulator=quiet)).capture(half_way, 0, 0.005)
    assert abs(frame.pixels.astype(int) - expected).max() < 0.03 * expected.max()


def test_a_camera_with_no_trigger_passes_over_the_frames_for_which_it_is_too_slow(bench_with):
    bench, is_reading = bench_with(wired=False), threading.Event()
    read = bench.camera.read

    def slow(window):
        pixels = read(window)
        is_reading.set()
        wait_for(lambda: bench.slm._table.levels is SPOTS[2], "the last frame")
        return pixels

    bench.camera.read, bench.at_second_frame = slow, is_reading.wait
    played, first, last, _ = bench.play([SPOTS[0], SPOTS[1], SPOTS[1], SPOTS[2]], pictured=[0, 1, 3])
    assert played.pictured == (0, 3)
    assert column_of(last) - column_of(first) == pytest.approx(200 / 3.45, abs=1.5)


def test_a_frame_that_comes_late_shows_in_its_stamp_and_the_next_is_not_hurried(bench_with, monkeypatch):
    bench, slept_s = bench_with(), [0]

    def sleep(seconds):
        time.sleep(seconds)
        slept_s[0] += seconds

    # Only sleeping moves this clock, so a busy machine changes no stamp.
    monkeypatch.setattr(playing, "time", Mock(sleep=sleep, perf_counter=lambda: slept_s[0]))
    bench.at_second_frame = lambda: sleep(0.02)
    played = bench.play(SPOTS, dwell_ms=[2, 40, 2], pictured=[0])[0]
    assert played.shown_ms == pytest.approx([0, 2 + 20, 2 + 20 + 0.75 * 40])


def test_captures_work_after_a_sequence_that_failed(bench_with):
    bench = bench_with()
    bench.at_second_frame = bench.worker.stop
    bench.play(SPOTS)
    wanted = [Capture(pattern=0, z_um=0, exposure_ms=0.005)]
    frame, _ = bench.serve(CaptureList(id="", patterns=[SPOTS[2]], captures=wanted))
    assert abs(frame.pixels.astype(int) - SimulatedBench(small_rig()).capture(SPOTS[2], 0, 0.005)).max() < 200


def failing(error):
    return Mock(side_effect=error)


FAILURES = {
    "USB": lambda bench: setattr(bench.camera, "read", failing(OSError("USB"))),
    "no port": lambda bench: setattr(bench.stage, "is_moving", failing(OSError("no port"))),
    "stage has left": lambda bench: bench.stage.move_to(300),
    "write failed": lambda bench: failing(OSError("write failed"))(),
    "The command was stopped": lambda bench: bench.worker.stop(),
    "emergency": lambda bench: setattr(bench.allowed, "side_effect", StoppedError("emergency")),
    "site did not answer": lambda bench: bench.worker.note_heartbeat(0),
}


@pytest.mark.parametrize("words", FAILURES)
def test_a_failure_in_mid_sequence_ends_it_with_the_shutter_closed(bench_with, monkeypatch, words):
    monkeypatch.setattr(playing, "_ASK_STAGE_S", 0.01)
    bench = bench_with(wired=False)
    bench.at_second_frame = lambda: FAILURES[words](bench)
    (end,) = bench.play(SPOTS, dwell_ms=[2, 60_000, 2])
    assert words in end.reason
    assert len(bench.lit) == 2
    assert bench.is_at_rest()


@pytest.mark.parametrize("device", ["SLM", "camera"])
def test_a_device_that_hangs_in_mid_sequence_ends_it_with_the_shutter_closed(bench_with, monkeypatch, device):
    bench, hung_s = bench_with(wired=False), [0]
    clock = Mock(sleep=time.sleep, perf_counter=lambda: time.perf_counter() + hung_s[0])
    monkeypatch.setattr(playing, "time", clock)

    def hang(*_):
        hung_s[0] = 30
        wait_for(lambda: not bench.shutter.is_open(), "the shutter to close")

    if device == "SLM":
        bench.at_second_frame = hang
    else:
        bench.camera.read = hang
    (end,) = bench.play(SPOTS, dwell_ms=[2, 60_000, 2], pictured=[1])
    assert f"The {device} gave no answer" in end.reason
    assert bench.is_at_rest()


def test_a_screen_that_changes_in_mid_sequence_closes_the_shutter(bench_with):
    bench = bench_with()
    bench.at_second_frame = lambda: setattr(bench.slm, "verify", failing(DisplayError("unplugged")))
    with pytest.raises(DisplayError):
        bench.play(SPOTS)
    assert bench.answers[-1].reason == "unplugged"
    assert bench.is_at_rest()


def test_a_sequence_that_overruns_the_time_open_is_cut_off(bench_with):
    bench = bench_with(shutter={"max_open_s": 1e3})
    # As if its first frame had taken that long.
    bench.at_second_frame = lambda: setattr(bench.engine.gate, "_lit_s", 1e3)
    (end,) = bench.play(SPOTS, dwell_ms=[2, 60_000, 2])
    assert (end.cause, len(bench.lit)) == ("limit", 2)
    assert bench.is_at_rest()


def test_a_camera_that_misses_a_pulse_gives_no_frames_since_none_could_be_labelled(bench_with):
    bench = bench_with()
    bench.at_second_frame = lambda: bench.slm.set_pulses(False)
    (end,) = bench.play(SPOTS)
    assert "a frame for each pulse" in end.reason


# Half way between these two, every pixel has the same phase.
HIDDEN_FOCUS = [NOISE[0], ~NOISE[0]]


@pytest.mark.parametrize(
    ("patterns", "fields", "changes", "words"),
    [
        ([*NOISE, SPOTS[0]], {}, BRIGHT, "frame 4 could put 1.9"),
        ([NOISE[1], *HIDDEN_FOCUS], {}, BRIGHT, "the blend from frame 2 to frame 3"),
        (NOISE, {}, BRIGHT | {"slm": {"settle_ms": 3}}, "shorter than the 3 ms"),
        (SPOTS, {"dwell_ms": 101_000}, {}, "takes 303 s, but the shutter may be open for only 300 s"),
        (SPOTS, {"delay_ms": 301_000}, {}, "takes 301 s"),
        (SPOTS, {"z_um": 4001}, {}, "travel"),
        (SPOTS, {"exposure_ms": 2001}, {}, "exposure"),
        (SPOTS, {"dwell_ms": [2, 2, 2, 2]}, {}, "4 dwell times for 3 loaded frames"),
        ([SPOTS[0], SPOTS[1][:100], SPOTS[2]], {}, {}, "never resized"),
    ],
)
def test_a_sequence_past_a_limit_is_refused_before_anything_moves(
    bench_with, patterns, fields, changes, words
):
    bench = bench_with(**changes)
    bench.shutter.set_open, bench.stage.move_to = Mock(), Mock()
    (end,) = bench.play(patterns, **{"z_um": 5} | fields)
    refusal = next(answer for answer in bench.answers if not isinstance(answer, Done))
    assert (refusal.cause, end.type) == ("limit", "failed")
    assert words in refusal.reason
    assert (bench.shutter.set_open.called, bench.stage.move_to.called) == (False, False)


def test_the_blend_with_the_pattern_at_rest_counts_where_no_shutter_hides_it(bench_with):
    bench = bench_with(**BRIGHT)
    assert isinstance(bench.play([~bench.engine.spreading, NOISE[0]])[-1], Done)
    bench = bench_with(**BRIGHT, shutter={"driver": "none", "closes_by_itself": False})
    assert "from the pattern at rest to frame 1" in bench.play([~bench.engine.spreading, NOISE[0]])[0].reason
    assert "from frame 2 to the pattern at rest" in bench.play([NOISE[0], ~bench.engine.spreading])[0].reason
    assert [type(answer) for answer in bench.play(NOISE, pictured=[1])] == [Played, Frame, Done]


def test_a_rig_loads_no_more_than_its_memory_is_meant_to_hold(bench_with, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SEQUENCE_BYTES", 2 * 128 * 128)
    bench = bench_with()
    bench.play(SPOTS)
    assert bench.answers[2].reason == "A sequence on this SLM may have at most 2 frames."


def test_another_command_makes_the_rig_forget_what_was_loaded(bench_with):
    play = Play(id="play", after="jog", dwell_ms=[2], z_um=0, exposure_ms=1, pictured=[0])
    end = bench_with().serve(Load(id="", patterns=SPOTS[:1]), Jog(id="jog", z_um=0), play)[-1]
    assert "0 loaded frames" in end.reason


def test_lists_sent_ahead_are_checked_too_and_fail_with_the_one_before_them(bench_with):
    wanted = [Capture(pattern=0, z_um=0, exposure_ms=0.005)]
    lists = [
        CaptureList(id=name, patterns=[levels], captures=wanted, after=after)
        for name, levels, after in [("a", NOISE[0], None), ("b", SPOTS[0], "a"), ("c", NOISE[1], "b")]
    ]
    bench = bench_with(**BRIGHT)
    ends = [getattr(answer, "cause", answer.type) for answer in bench.serve(*lists)]
    assert ends == ["frame", "done", "limit", "stopped"]
    assert bench.is_at_rest()
