"""The rig file, `hololab-rig check`, and the reasons for which a worker does not start."""

import re
import subprocess
import sys

import numpy as np
import pytest

from hardware.check import findings
from hardware.control import commands
from hardware.errors import RigFileError, SiteError, StoppedError
from hardware.link.client import Site
from hardware.messages import Refused
from hardware.rigfile import read_rig_file
from hardware.safety.state import State
from tests.support.optics.benches import (
    ECHOING_SHUTTER,
    IN_WATER,
    focusing_in_water,
    record,
    recorded,
    small_rig,
    write_rig,
)
from tests.support.processes.stand_in_site import ENV, RIG, online, stand_in_site, worker


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def check(**changes):
        path = write_rig(tmp_path, **changes)
        return {f.part: f"{f.level}: {f.text}" for f in findings(path, read_rig_file(path), State(tmp_path))}

    return check


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({k: v for k, v in recorded().items() if k != "laser"}, r"needs a \[laser\] table"),
        (recorded() | {"camera": {"driver": "basler"}}, "needs limit_mw"),
        (recorded() | {"laser": {"power_mw": 2000}}, "laser.attenuation_od is missing"),
        (recorded(shutter={"driver": "simulated"}), "simulated or real as a whole"),
        (recorded(shutter={"driver": "none"}), "cannot close by itself"),
        ({"stage": {"travel_um": [5, -5]}}, "stage.travel_um: give the lower limit first"),
        ({"shutter": {"silence_s": 60}}, "shutter.silence_s must be at most 10"),
        ({"optics": {"pitch": 8}}, "optics.pitch is not a known field"),
        ({"optics": {"wavelength_nm": 0.532}}, "optics.wavelength_nm must be at least 100"),
    ],
)
def test_a_rig_file_that_leaves_out_or_contradicts_something_is_refused_by_name(tmp_path, changes, words):
    with pytest.raises(RigFileError, match=words):
        read_rig_file(write_rig(tmp_path, **changes))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a=" + "[" * 5000, "not a TOML"),
        ("a=" + "9" * 5000, "not a TOML"),
        ("a." * 30_000 + "a=1", "too long"),
    ],
    ids=["deep", "long number", "long file"],
)
def test_a_file_that_is_no_rig_file_is_refused_at_once(tmp_path, text, words):
    (path := tmp_path / "rig.toml").write_text(text)
    with pytest.raises(RigFileError, match=words):
        read_rig_file(path)


def test_a_rig_file_must_say_that_it_has_no_shutter(tmp_path):
    path = write_rig(tmp_path, **recorded())
    path.write_text(re.sub(r"(?s)\[shutter\].*?(?=\n\[)", "", path.read_text()))
    with pytest.raises(RigFileError, match="shutter is missing"):
        read_rig_file(path)


def test_check_names_every_fault_and_the_missing_attenuation_without_opening_the_shutter(check, tmp_path):
    (tmp_path / "broken").touch()
    found = check(**recorded(laser={"attenuation_od": 1}, simulator={"homed": False}))
    assert re.match(r"wrong: .*200 mW.*2\.4 OD of attenuation is missing", found["power"])
    assert found["stage"].startswith("wrong: The stage is not homed")
    assert found["camera"] == "wrong: RuntimeError: USB transfer failed"
    assert found["slm"].startswith("ok")
    assert "shutter open" not in record(tmp_path, "shutter")


def test_check_touches_nothing_else_while_the_shutter_will_not_close(check, tmp_path):
    (tmp_path / "jammed").touch()
    assert "open after being told to close" in check(**recorded())["shutter"]
    assert not record(tmp_path, "slm", "stage")


def test_check_calls_an_echoing_shutter_so_and_finds_by_the_camera_that_it_is_stuck(check, tmp_path):
    (tmp_path / "jammed").touch()
    found = check(**recorded(shutter={"driver": ECHOING_SHUTTER}))
    assert re.match("warning: .*only echoes the last command", found["shutter"])
    assert re.match("wrong: .*(camera still sees|still there)", found["together"])


def test_check_trusts_a_shutter_that_is_asked_and_declares_a_stage_that_cannot_be_halted(check):
    wired = {"driver": "tests.support.optics.benches:WiredShutter"}
    found = check(**recorded(shutter=wired, stage={"can_halt": False, "step_um": 50}))
    assert found["shutter"].startswith("ok")
    assert re.match("warning: .*cannot be halted.* 50 µm", found["stage"])
    assert found["together"].endswith("The spot disappears when the shutter closes.")


def test_check_keeps_out_of_an_alignment(check, tmp_path):
    State(tmp_path).alignment.set("on")
    with pytest.raises(StoppedError):
        check()


@pytest.mark.parametrize(
    ("changes", "verdict"),
    [
        ({"simulator": {"phase_falls": True}}, "wrong: A lens focuses on the wrong side"),
        ({"stage": {"reverse": True}}, "wrong: A lens focuses on the wrong side"),
        ({"simulator": {"phase_falls": True}, "slm": {"invert": True}}, "ok"),
        ({"simulator": {"stage_offset_um": 2500}, "stage": {"focus_um": 2500}}, "ok"),
        ({"simulator": {"electrons_per_ms": 1e13}}, "warning: The camera saturates"),
        (
            {"simulator": {"electrons_per_ms": 0.001}},
            "warning: All devices work, but the camera sees no focus",
        ),
    ],
)
def test_check_follows_the_light_from_the_slm_to_the_camera(check, changes, verdict):
    assert check(**changes)["together"].startswith(verdict)


def test_the_command_runs_a_lab_s_own_class_from_beside_the_rig_file(tmp_path):
    (tmp_path / "my_lab.py").write_text("from tests.support.optics.benches import RecordedShutter as Relay\n")
    path = write_rig(tmp_path, **recorded(shutter={"driver": "my_lab:Relay"}))
    result = subprocess.run([*RIG, "check", path], env=ENV, capture_output=True, text=True)
    assert (result.returncode, result.stdout.splitlines()[-1]) == (0, "The bench is ready.")
    assert record(tmp_path, "shutter")[-1] == "shutter closed"


@pytest.mark.parametrize(
    ("changes", "token", "words"),
    [
        ({"simulator": {"homed": False}}, "a-rig-token", "not homed"),
        ({}, "revoked", "refused the token"),
    ],
)
def test_a_worker_that_cannot_serve_exits_with_one_message(tmp_path, changes, token, words):
    with stand_in_site() as site, worker(site, write_rig(tmp_path, **changes), token=token) as process:
        assert process.wait(60) == 2
    (line,) = (tmp_path / "worker.log").read_text().splitlines()
    assert words in line
    assert not site.hellos


def test_a_second_worker_is_kept_from_the_devices_and_a_refused_one_says_why(tmp_path):
    path = write_rig(tmp_path)
    with online(path) as site:
        second = subprocess.run([*RIG, "check", path], env=ENV, capture_output=True, text=True)
        assert "Another hololab-rig" in second.stderr
        site.send(Refused(reason="Upgrade it."))
        assert site.worker.wait(60) == 2
    assert "Upgrade it." in (tmp_path / "worker.log").read_text()


@pytest.mark.parametrize(
    ("url", "words"), [("http://lab.example.edu", "Use https"), ("lab", "should look like")]
)
def test_an_address_that_would_expose_the_token_is_refused_before_dialling(url, words):
    with pytest.raises(SiteError, match=words):
        Site(url, "token", 10)


@pytest.mark.parametrize(
    ("reverse", "verdict"), [(False, "ok: A lens"), (True, "wrong: A lens focuses on the wrong")]
)
def test_the_check_focuses_deep_in_water_with_the_exact_lens(check, monkeypatch, reverse, verdict):
    shown, capture = [], commands.capture
    monkeypatch.setattr(
        commands, "capture", lambda *given: shown.append(given[1].patterns[0]) or capture(*given)
    )
    stage = {"travel_um": [-80, 80], "focus_error_um": 0.1, "reverse": reverse}
    assert check(**IN_WATER | {"stage": stage}, simulator={"stage_offset_um": 0})["together"].startswith(
        verdict
    )
    lit = np.hypot(*(np.indices((128, 128)) - 63.5)) <= 64
    error = (shown[0] / small_rig().slm.two_pi_level - focusing_in_water(0, 0, 20) / 256)[lit]
    assert abs(np.exp(2j * np.pi * error).mean()) > 0.99


def test_a_token_file_that_is_not_there_is_named(tmp_path):
    command = [sys.executable, "-m", "hardware", "run", write_rig(tmp_path), "--token-file", "tokn.txt"]
    said = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    assert said == "hololab-rig: Cannot read the token in tokn.txt: No such file or directory.\n"
