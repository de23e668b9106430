"""A second process that closes the shutter at start-up, and again when the worker dies or freezes.

It reads one byte at a time from the worker: `1` while the shutter is open, `0` while it is closed, and `.`
for an orderly end. The pipe closes however the worker dies. Between its two duties the guard leaves the
shutter alone, since a serial port can be open in one process only.
"""

import os
import queue
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from hardware.drivers import connected
from hardware.errors import DeviceError, reason_of
from hardware.rigfile import RigFile, enter_rig_folder

_TRY_FOR_S = 20.0
_READY = b"ready"


class Guard:
    """The worker's end of the pipe."""

    def __init__(self, rig_path: Path) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-m", "hardware.safety.guard", str(rig_path), str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            # Out of the worker's terminal, on POSIX and on Windows, so that closing it spares the guard.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        self._pipe = self._process.stdin
        with self._process.stdout as output:
            # Not to the end: on Windows a venv's python.exe is a launcher, which keeps the pipe open.
            verdict = output.readline().strip()
        if verdict != _READY:
            self.dismiss(shutter_is_closed=True)
            raise DeviceError(verdict.decode() or "The guard process died before it could close the shutter.")

    def tell(self, shutter_is_open: bool) -> None:
        try:
            self._pipe.write(b"1" if shutter_is_open else b"0")
        except OSError as error:
            raise DeviceError("The guard process has died, so the shutter stays closed.") from error

    def dismiss(self, shutter_is_closed: bool) -> None:
        with suppress(OSError), self._pipe:
            self._pipe.write(b"." if shutter_is_closed else b"1")
        self._process.wait()


def take_stdin() -> int:
    """Return a descriptor for standard input, which becomes empty for all others.

    On Windows, a library that looks at standard input as it loads would hang behind a thread that reads it.
    """
    taken, empty = os.dup(0), os.open(os.devnull, os.O_RDONLY)
    os.dup2(empty, 0)
    os.close(empty)
    return taken


def _close_shutter(rig: RigFile) -> None:
    with connected(rig, "shutter") as shutter:
        shutter.set_open(False)
        if shutter.is_open():
            raise DeviceError("The shutter says that it is open after being told to close.")


def _watch(worker_pid: int, silence_s: float) -> bool:
    """Return when the worker is gone: whether it left in good order."""
    words: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    pipe = take_stdin()

    def listen() -> None:
        while word := os.read(pipe, 1):
            words.put(word)
        words.put(b"")

    threading.Thread(target=listen, daemon=True).start()
    word = b"0"
    while word in (b"0", b"1"):
        try:
            word = words.get(timeout=silence_s if word == b"1" else None)
        except queue.Empty:
            # Only its death frees the shutter's port. Windows has no SIGKILL, but there any signal kills.
            with suppress(OSError):  # it is dead already, and a child of its driver holds the pipe
                os.kill(worker_pid, getattr(signal, "SIGKILL", signal.SIGTERM))
            return False
    return word == b"."


def main() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    with os.fdopen(os.dup(1), "wb") as verdict:
        os.dup2(2, 1)  # vendors' libraries print
        try:
            rig = enter_rig_folder(Path(sys.argv[1]))
            _close_shutter(rig)
        except Exception as error:
            verdict.write(" ".join(reason_of(error).split()).encode() + b"\n")
            return
        verdict.write(_READY + b"\n")
    if _watch(int(sys.argv[2]), rig.shutter.silence_s):
        return
    deadline = time.monotonic() + _TRY_FOR_S
    while True:
        try:
            return _close_shutter(rig)
        except Exception as error:  # the system may take a moment to free the dead worker's port
            if time.monotonic() > deadline:
                sys.exit(f"THE SHUTTER MAY BE OPEN. The worker died and the guard failed: {reason_of(error)}")
            time.sleep(0.2)


if __name__ == "__main__":
    main()
