"""Cameras, stages and shutters of a Micro-Manager configuration, through pymmcore-plus."""

import math
import time
from collections import Counter
from pathlib import Path

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, validate_call

from hardware.drivers.micromanager_config import Configuration
from hardware.errors import DeviceError, RigFileError, reason_of
from hardware.messages import Window
from hardware.rigfile import RigFile

_READ_OUT_S = 5.0

# Devices of one file share a core, as they may share a controller and its port. The flag marks a second one.
_Key = tuple[Path, bool]
_loaded: dict[_Key, Configuration] = {}
_users: Counter[_Key] = Counter()


class _Device:
    def __init__(
        self, config: Path, device: str, adapters: Path | None, apart_from: str | None = None
    ) -> None:
        """In one core, the devices of one adapter share a lock. This one never holds that of `apart_from`."""
        self._label = device
        loaded = self._join((config.resolve(), False), adapters)
        libraries = loaded.libraries
        if alone := device in libraries and libraries[device] == libraries.get(apart_from or ""):
            self.disconnect()
            loaded = self._join((config.resolve(), True), adapters)
        self.core = loaded.core
        try:
            loaded.start(device, alone=alone)
        except BaseException as error:
            self.disconnect()
            if alone and isinstance(error, Exception):
                raise DeviceError(
                    f"{device} and the shutter share one adapter, so the shutter could not close during an "
                    f"exposure. {device} also fails to start in a Micro-Manager core of its own. Give the "
                    f"shutter its own controller. {reason_of(error)}"
                ) from error
            raise

    def _join(self, key: _Key, adapters: Path | None) -> Configuration:
        if key not in _loaded:
            _loaded[key] = Configuration(key[0], adapters)
        self._key = key
        _users[key] += 1
        return _loaded[key]

    def disconnect(self) -> None:
        _users[self._key] -= 1
        if not _users[self._key]:
            _loaded.pop(self._key).core.unloadAllDevices()


class MicroManagerCamera(_Device):
    @validate_call
    def __init__(
        self,
        rig: RigFile,
        config: Path,
        device: str,
        adapters: Path | None = None,
        triggered_when: tuple[str, str] | None = None,
        trigger_delay_ms: NonNegativeFloat = 0,
    ) -> None:
        """`triggered_when` is a property and the value with which the camera exposes at the SLM's pulses.

        Each adapter sets the delay after a pulse in its own way, so `trigger_delay_ms` only states it.
        """
        shutter = rig.shutter.options if rig.shutter.driver == "micromanager" else {}
        has_shutter = Path(shutter.get("config", "")).resolve() == config.resolve()
        super().__init__(config, device, adapters, shutter.get("device") if has_shutter else None)
        self._triggered_when, self._delay_ms = triggered_when, trigger_delay_ms
        self._untriggered: tuple[str, str] | None = None
        self.core.setCameraDevice(device)
        self.width, self.height = self.core.getImageWidth(), self.core.getImageHeight()
        self.bit_depth = self.core.getImageBitDepth()
        if self.core.getNumberOfComponents() != 1 or self.core.getBytesPerPixel() > 2:
            self.disconnect()
            raise DeviceError(f"Set the pixel type of {device} to grey of 8 to 16 bits in {config}.")

    def set_exposure(self, exposure_ms: float) -> float:
        self.core.setExposure(exposure_ms)
        return self.core.getExposure()

    def flush(self) -> None:
        """A snap starts an exposure of its own, so nothing waits in a buffer."""

    def read(self, window: Window) -> np.ndarray:
        self.core.snapImage()
        return self.core.getImage()[window.slices].astype(np.uint16)

    def arm(self, count: int, delay_ms: float) -> float | None:
        if not self._triggered_when:
            return None
        core, (name, value) = self.core, self._triggered_when
        self._untriggered = (name, core.getProperty(self._label, name))
        core.setProperty(self._label, name, value)
        megabytes = math.ceil((count + 1) * core.getImageBufferSize() / 2**20)
        core.setCircularBufferMemoryFootprint(max(megabytes, core.getCircularBufferMemoryFootprint()))
        core.startSequenceAcquisition(count, 0, True)
        return self._delay_ms

    def collect(self, window: Window) -> np.ndarray:
        deadline = time.monotonic() + _READ_OUT_S
        while not self.core.getRemainingImageCount() and time.monotonic() < deadline:
            time.sleep(0.002)
        return self.core.popNextImage()[window.slices].astype(np.uint16)

    def disarm(self) -> None:
        self.core.stopSequenceAcquisition()
        self.core.clearCircularBuffer()
        if self._untriggered:
            self.core.setProperty(self._label, *self._untriggered)


class MicroManagerStage(_Device):
    @validate_call
    def __init__(
        self,
        rig: RigFile,
        config: Path,
        device: str,
        adapters: Path | None = None,
        um_per_step: PositiveFloat = 1,
        homed_when: tuple[str, str] | None = None,
        assume_homed: bool = False,
    ) -> None:
        """`homed_when` is a property and its value. `um_per_step` is for adapters that do not count in µm."""
        if not homed_when and not assume_homed:
            raise RigFileError(
                "[stage] Micro-Manager cannot tell if a stage is homed. Give homed_when = "
                '["Property", "value"], or assume_homed = true if it knows its place at power-up.'
            )
        super().__init__(config, device, adapters)
        self._um_per_step, self._homed_when = um_per_step, homed_when
        try:
            self.halt()
            self.can_halt = True
        except RuntimeError:  # "Unsupported device command", from most adapters
            self.can_halt = False

    def move_to(self, z_um: float) -> None:
        self.core.setPosition(self._label, z_um / self._um_per_step)

    def position_um(self) -> float:
        return self.core.getPosition(self._label) * self._um_per_step

    def is_moving(self) -> bool:
        return self.core.deviceBusy(self._label)  # waitForDevice would give up after 5 s

    def is_homed(self) -> bool:
        return (
            not self._homed_when
            or self.core.getProperty(self._label, self._homed_when[0]) == self._homed_when[1]
        )

    def halt(self) -> None:
        self.core.stop(self._label)


class MicroManagerShutter(_Device):
    """Many adapters, such as Uniblitz's and Arduino's, answer `is_open` with the last command."""

    @validate_call
    def __init__(self, rig: RigFile, config: Path, device: str, adapters: Path | None = None) -> None:
        super().__init__(config, device, adapters)

    def set_open(self, is_open: bool) -> None:
        self.core.setShutterOpen(self._label, is_open)
        self.core.waitForDevice(self._label)

    def is_open(self) -> bool:
        return self.core.getShutterOpen(self._label)
