"""Finds and opens the driver that a rig file names. Each is imported only when it is asked for."""

import logging
import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pydantic import ValidationError

from hardware.devices import Camera, Shutter, Slm, Stage
from hardware.errors import DeviceError, RigError, RigFileError, reason_of
from hardware.messages import explain
from hardware.rigfile import RigFile

_PROTOCOLS: dict[str, Any] = {"slm": Slm, "stage": Stage, "camera": Camera, "shutter": Shutter}

# A real driver's name is also the name of the extra that installs its library.
DRIVERS = {
    "slm": {
        "simulated": "hardware.simulator.devices:SimulatedSlm",
        "window": "hardware.drivers.window:WindowSlm",
        "slmsuite": "hardware.drivers.slmsuite:SlmsuiteSlm",
    },
    "stage": {
        "simulated": "hardware.simulator.devices:SimulatedStage",
        "micromanager": "hardware.drivers.micromanager:MicroManagerStage",
        "zaber": "hardware.drivers.zaber:ZaberStage",
        "none": "hardware.drivers.absent:NoStage",
    },
    "camera": {
        "simulated": "hardware.simulator.devices:SimulatedCamera",
        "micromanager": "hardware.drivers.micromanager:MicroManagerCamera",
        "slmsuite": "hardware.drivers.slmsuite:SlmsuiteCamera",
        "basler": "hardware.drivers.basler:BaslerCamera",
        "opencv": "hardware.drivers.opencv:OpenCvCamera",
    },
    "shutter": {
        "simulated": "hardware.simulator.devices:SimulatedShutter",
        "micromanager": "hardware.drivers.micromanager:MicroManagerShutter",
        "none": "hardware.drivers.absent:NoShutter",
    },
}


@contextmanager
def connected(rig: RigFile, kind: str) -> Iterator[Any]:
    """Open the rig's device of one kind, and let go of it afterwards."""
    table = rig.devices[kind]
    driver = _find(kind, table.driver)
    try:
        device = driver(rig, **table.options)
    except ValidationError as error:
        raise RigFileError(f"[{kind}] {explain(error)}.") from error
    except RigError:
        raise
    except Exception as error:
        raise DeviceError(f"Cannot open the {kind} ({table.driver}). {reason_of(error)}") from error
    if not isinstance(device, _PROTOCOLS[kind]):
        raise RigFileError(
            f"[{kind}] {table.driver} lacks a part of hardware.devices.{kind.title()}. Give the class every "
            "method and attribute listed there."
        )
    try:
        yield device
    finally:
        device.disconnect()


def _find(kind: str, name: str) -> Any:
    built_in = DRIVERS[kind]
    if name not in built_in and ":" not in name:
        choices = ", ".join(built_in)
        raise RigFileError(f'[{kind}] has no driver "{name}". Use {choices}, or your own "module:Class".')
    level = logging.root.level
    try:
        return pkgutil.resolve_name(built_in.get(name, name))
    except (ImportError, AttributeError, ValueError) as error:
        advice = f'In the Hololab folder, run: pip install "./engine[{name}]"' if name in built_in else ""
        raise RigFileError(f'[{kind}] cannot load "{name}": {error}. {advice}'.strip()) from error
    finally:
        # Importing pymmcore-plus sets it to DEBUG, at which websockets logs the token and every message.
        logging.root.setLevel(level)
