"""What a driver must do. It is built as `Driver(rig, **options)`, from the rig file and its own table."""

from typing import Protocol, runtime_checkable

import numpy as np

from hardware.messages import Window


class Device(Protocol):
    def disconnect(self) -> None:
        """Let go of the device, so that another process can open it."""


@runtime_checkable
class Slm(Device, Protocol):
    def show(self, levels: np.ndarray) -> None:
        """Show uint8 (height, width) exactly as it is, and return once it has been sent."""

    def verify(self) -> None:
        """Raise `DisplayError` if the frame may no longer be shown as it was. Called many times a second."""


@runtime_checkable
class Stage(Device, Protocol):
    def move_to(self, z_um: float) -> None:
        """Start a move. It need not wait for the end."""

    def position_um(self) -> float: ...

    def is_moving(self) -> bool: ...

    def is_homed(self) -> bool: ...

    def halt(self) -> None: ...


@runtime_checkable
class Camera(Device, Protocol):
    width: int
    height: int
    bit_depth: int

    def set_exposure(self, exposure_ms: float) -> float:
        """Return the exposure that the camera really took."""

    def flush(self) -> None:
        """Drop every frame whose exposure has begun."""

    def read(self, window: Window) -> np.ndarray:
        """Return the window of the next frame, as uint16 counts."""


@runtime_checkable
class Shutter(Device, Protocol):
    """May be called from any thread, though never from two at once."""

    def set_open(self, is_open: bool) -> None: ...

    def is_open(self) -> bool: ...
