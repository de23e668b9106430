"""What stands in for real devices: Xvfb, the vendors' own emulators, and a scripted Zaber."""

import os
import select
import struct
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from enum import Enum
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
import pytest

from hardware.drivers import connected
from tests.support.lab import running, wait_for
from tests.support.processes.services import find_program


def need(*modules):
    """Skip without importing: vendors' libraries are loaded only in other processes."""
    for module in modules:
        if not find_spec(module):
            pytest.skip(f"{module} is missing. Install it with: pip install -r requirements.txt")


@dataclass
class Screen:
    display: str
    folder: Path

    def pixels(self):
        """The blue, green and red of what the X server shows, as (3, height, width)."""
        dump = (self.folder / "Xvfb_screen0").read_bytes()
        header = struct.unpack_from(">25I", dump)
        width, height, row_bytes, colours = header[4], header[5], header[12], header[19]
        rows = np.frombuffer(dump, np.uint8, height * row_bytes, header[0] + 12 * colours).reshape(
            height, -1, 4
        )
        return rows[:, :width, :3].transpose(2, 0, 1)

    def run(self, program, *arguments):
        path = find_program(program, "x11-xserver-utils", f"xorg-{program}")
        env = {**os.environ, "DISPLAY": self.display}
        return subprocess.run([path, *arguments], env=env, check=True, capture_output=True, text=True).stdout

    def change_mode(self, side):
        self.run("xrandr", "--newmode", "other", "1", *[str(side)] * 8)
        self.run("xrandr", "--addmode", "screen", "other")
        self.run("xrandr", "--size", f"{side}x{side}")


@contextmanager
def virtual_screen(folder, width, height):
    program = find_program("Xvfb", "xvfb libgl1 libgl1-mesa-dri", "xorg-xorg-server")
    number = folder / "display"
    with number.open("w") as file:
        command = [
            program,
            "-displayfd",
            str(file.fileno()),
            "-nolisten",
            "tcp",
            "-noreset",
            "-fbdir",
            folder,
        ]
        command += ["-screen", "0", f"{width}x{height}x24"]
        with running(command, folder / "xvfb.log", pass_fds=[file.fileno()]):
            yield Screen(":" + wait_for(number.read_text, "Xvfb").strip(), folder)


def window_slm():
    need("glfw")
    return {"driver": "window", "screen": 0, "allow_main_screen": True}


def micromanager(folder, device, **options):
    """A device of Micro-Manager's demo adapters. `Long` is an axis of the XY stage, with travel to spare.

    `Piezo` is driven by a voltage, and like most stages it has no way to stop.
    """
    need("pymmcore_plus", "mm_test_adapters")
    devices = {"Camera": "DCam", "Z": "DStage", "XY": "DXYStage", "Shutter": "DShutter", "DA": "D-DA"}
    lines = [
        "Device,Hub,DemoCamera,DHub",
        *(f"Device,{label},DemoCamera,{name}\nParent,{label},Hub" for label, name in devices.items()),
        "Device,Long,Utilities,Single Axis Stage",
        "Device,Piezo,Utilities,DA Z Stage",
        "Property,Core,Initialize,1",
        "Property,Piezo,DA Device,DA",
        "Property,Long,PhysicalStage,XY",
        "Property,Core,Shutter,Shutter",
        "Property,Core,AutoShutter,1",
        "ConfigGroup,System,Startup,Camera,Offset,7",
    ]
    (folder / "demo.cfg").write_text("\n".join(lines) + "\n")
    adapters = Path(find_spec("mm_test_adapters").origin).with_name("libs")
    return {
        "driver": "micromanager",
        "config": folder / "demo.cfg",
        "adapters": adapters,
        "device": device,
        **options,
    }


def basler(folder, picture):
    """Basler's emulator, showing an 8-bit picture. Its process needs PYLON_CAMEMU=1."""
    need("pypylon")
    cv2.imwrite(str(folder / "picture.png"), picture)
    features = {"Width": picture.shape[1], "Height": picture.shape[0], "TestImageSelector": "Off"}
    features |= {"ImageFileMode": "On", "ImageFilename": str(folder / "picture.png")}
    return {
        "driver": "basler",
        "transport": "BaslerCamEmu",
        "serial": "0815-0000",
        "bit_depth": 8,
        "features": features,
    }


class ScriptedZaber:
    """One axis that speaks Zaber's ASCII protocol, and takes 0.1 s over any move."""

    def __init__(self):
        self.steps, self.busy_until, self.warning, self.heard = 0, 0, "--", []

    def answer(self, line):
        address, axis, message_id, *words = line.lstrip("/").partition(":")[0].split()
        self.heard.append(" ".join(words))
        data = 0
        match words:
            case ["move", "abs", steps]:
                self.steps, self.busy_until = int(steps), time.monotonic() + 0.1
            case ["stop"]:
                self.busy_until = 0
            case ["get", "pos"]:
                data = self.steps
            case ["warnings", *_]:
                data = "00" if self.warning == "--" else f"01 {self.warning}"
        status = "BUSY" if time.monotonic() < self.busy_until else "IDLE"
        return f"@{int(address):02} {axis} {int(message_id):02} OK {status} {self.warning} {data}\r\n"


@contextmanager
def scripted_zaber():
    need("zaber_motion")
    zaber, ended = ScriptedZaber(), threading.Event()
    ours, theirs = os.openpty()
    zaber.table = {"driver": "zaber", "port": os.ttyname(theirs), "um_per_step": 0.047625}

    def serve():
        heard = b""
        while not ended.is_set():
            if select.select([ours], [], [], 0.02)[0]:
                *lines, heard = (heard + os.read(ours, 1024)).split(b"\n")
                for line in lines:
                    os.write(ours, zaber.answer(line.decode().strip()).encode())

    server = threading.Thread(target=serve)
    server.start()
    try:
        yield zaber
    finally:
        ended.set()
        server.join()
        os.close(ours)
        os.close(theirs)


def closes_during_an_exposure(rig):
    """Whether the shutter could be worked again and again while the camera exposed for a second.

    Behind the camera's lock it would answer only before the exposure or after it, and never in its middle.
    """
    with connected(rig, "shutter") as shutter, connected(rig, "camera") as camera:
        camera.set_exposure(1000)
        exposing = threading.Thread(target=camera.core.snapImage)
        exposing.start()
        closings = 0
        while exposing.is_alive():
            time.sleep(0.01)
            shutter.set_open(False)
            closings += 1
        return closings > 5


_stack, _devices = ExitStack(), {}


def _open(rig, kind, env):
    os.environ.update(env)
    _devices[kind] = _stack.enter_context(connected(rig, kind))


def _use(kind, path, arguments):
    found = _devices[kind]
    for name in path.split("."):
        found = getattr(found, name)
    answer = found(*arguments) if callable(found) else found
    # Unpickling an enum would import its library, and pymmcore-plus then sets the root logger to DEBUG.
    return answer.value if isinstance(answer, Enum) else answer


def _close():
    _stack.close()


@contextmanager
def hosted(pool, rig, kind, **env):
    """A device in the pool's process, since some libraries abort at exit: `use("method", *arguments)`."""
    try:
        pool.submit(_open, rig, kind, env).result(60)
        yield lambda path, *arguments: pool.submit(_use, kind, path, arguments).result(60)
    finally:
        pool.submit(_close).result(60)
