"""What a rig remembers on its own disk: the emergency stop, alignment mode, and who has the devices."""

import os
import threading
from contextlib import AbstractContextManager
from pathlib import Path

from filelock import FileLock, Timeout

from hardware.errors import DeviceError, StoppedError


class Latch:
    """A file whose presence is the state, so that a write cut short still leaves it latched."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._unsaved: str | None = None  # holds it in this process if the disk fails
        self._in_use = threading.Lock()  # Windows cannot delete a file that is open.

    def read(self) -> str | None:
        try:
            with self._in_use:
                return self._path.read_text(encoding="utf-8", errors="replace")[:200] or "unnamed"
        except FileNotFoundError:
            return self._unsaved

    def set(self, value: str) -> None:
        self._unsaved = value
        with self._path.open("w", encoding="utf-8") as file:
            file.write(value)
            file.flush()
            os.fsync(file.fileno())
        self._unsaved = None

    def clear(self) -> None:
        with self._in_use:
            self._path.unlink(missing_ok=True)
        self._unsaved = None


class State:
    ALIGNING = "Someone is aligning the rig. It takes no commands until they have finished."

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.emergency_stop = Latch(folder / "emergency-stop")
        self.alignment = Latch(folder / "alignment")
        self._devices = FileLock(folder / "devices.lock")

    def holding_devices(self, wait_s: float = 3) -> AbstractContextManager[object]:
        try:
            return self._devices.acquire(wait_s)
        except Timeout as error:
            raise DeviceError(
                "Another hololab-rig on this PC is using the devices. Stop it first."
            ) from error

    def enforce_no_stop(self) -> None:
        if self.emergency_stop.read():
            raise StoppedError("The emergency stop is on. An operator can clear it on the rig's page.")

    def enforce_remote_allowed(self) -> None:
        self.enforce_no_stop()
        if self.alignment.read():
            raise StoppedError(self.ALIGNING)
