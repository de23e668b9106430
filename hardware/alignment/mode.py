"""`hololab-rig align`: the site is locked out, and the person at the bench has shutter, patterns and camera.

The lock is on disk. It outlives a crash or a restart, and only the window's "End alignment" lifts it.
"""

import tkinter as tk
from pathlib import Path

from hardware.alignment.panel import Panel
from hardware.control.engine import running
from hardware.control.worker import Worker
from hardware.errors import StoppedError
from hardware.rigfile import RigFile
from hardware.safety.state import State

_HAND_OVER_S = 30


class Alignment:
    def __init__(self, path: Path, rig: RigFile, state: State) -> None:
        self._path, self._rig, self._state = path, rig, state
        self._is_interrupted = False
        self._panel: Panel | None = None

    def interrupt(self) -> None:
        self._is_interrupted = True

    def run(self) -> None:
        try:
            root = tk.Tk()
        except tk.TclError as error:
            raise StoppedError(
                f"The alignment window could not open: {error}. Run this command at the rig PC's own screen."
            ) from error
        self._state.alignment.set("on")
        try:
            self._attend(root)
        finally:
            root.destroy()
            if self._panel and self._panel.is_finished:
                self._state.alignment.clear()
                print("Alignment has ended. The site can use the rig again.")
            else:
                print('The site is still locked out. To let it in, align again and press "End alignment".')

    def _attend(self, root: tk.Tk) -> None:
        root.protocol("WM_DELETE_WINDOW", self.interrupt)
        worker = Worker(self._enforce_allowed)
        with (
            self._state.holding_devices(_HAND_OVER_S),
            running(self._path, self._rig, may_move=not self._state.emergency_stop.read()) as engine,
        ):
            self._panel = Panel(root, engine, worker)
            engine.between_steps = root.update
            while not (self._is_interrupted or self._panel.is_finished):
                worker.serve_next(engine)

    def _enforce_allowed(self) -> None:
        self._state.enforce_no_stop()
        if self._is_interrupted:
            raise StoppedError("Alignment was interrupted.")
