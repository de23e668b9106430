"""`hololab-rig align`: the site is locked out, and the person at the bench has shutter, patterns and camera.

The lock is on disk. It outlives a crash or a restart, and only the window's "End alignment" lifts it.
"""

import tkinter as tk
from pathlib import Path
from tkinter import ttk

import cv2
import numpy as np
from pydantic import ValidationError

from hardware.engine import Engine, running
from hardware.errors import StoppedError
from hardware.messages import Done, Failed, FromRig, Jog, Live, LiveFrame, explain
from hardware.patterns import alignment_patterns
from hardware.rigfile import RigFile
from hardware.state import State
from hardware.worker import Worker

_HAND_OVER_S = 30
_VIEW_SIDE = 640


class Panel:
    def __init__(self, root: tk.Tk, engine: Engine, worker: Worker) -> None:
        self._worker = worker
        self._patterns = {"spread": engine.spreading, **alignment_patterns(engine.rig)}
        self.is_finished = False
        self._latest = 0
        self.shutter = tk.BooleanVar(root, False)
        self.pattern = tk.StringVar(root, "spread")
        self.exposure_ms = tk.StringVar(root, f"{engine.description.exposure_ms[0]:g}")
        self.z_um = tk.StringVar(root, f"{engine.z_um:.1f}")
        self.note = tk.StringVar(root, "The shutter is closed.")
        self.picture = tk.PhotoImage(master=root, width=_VIEW_SIDE, height=_VIEW_SIDE * 3 // 4)

        root.title("Hololab alignment" + (" (simulated bench)" if engine.rig.simulated else ""))
        root.bind("<Return>", lambda _: self.apply())
        root.bind("<Escape>", lambda _: self.close_shutter())
        tk.Label(root, image=self.picture, background="black").pack(side="left", fill="both", expand=True)
        controls = ttk.Frame(root, padding=12)
        controls.pack(side="right", fill="y")
        widgets: list[tk.Widget] = [
            ttk.Checkbutton(
                controls, text="Shutter open (Esc closes)", variable=self.shutter, command=self.apply
            ),
            ttk.Label(controls, text="Pattern"),
            *(
                ttk.Radiobutton(controls, text=name, value=name, variable=self.pattern, command=self.apply)
                for name in self._patterns
            ),
            ttk.Label(controls, text="Exposure, ms (Enter applies)"),
            ttk.Entry(controls, textvariable=self.exposure_ms),
            ttk.Label(controls, text="Stage, µm (Enter applies)"),
            ttk.Entry(controls, textvariable=self.z_um),
            ttk.Label(controls, textvariable=self.note, wraplength=220),
        ]
        for widget in widgets:
            widget.pack(anchor="w", fill="x", pady=2)
        self.end_button = ttk.Button(controls, text="End alignment", command=self._finish)
        self.end_button.pack(side="bottom", fill="x")

    def apply(self) -> None:
        self._latest += 1
        fields = {"id": str(self._latest), "z_um": self.z_um.get()}
        try:
            if self.shutter.get():
                view = {"pattern": self._patterns[self.pattern.get()], "exposure_ms": self.exposure_ms.get()}
                self._worker.submit(Live.model_validate(fields | view), self._show)
            else:
                self._worker.stop()
                self._worker.submit(Jog.model_validate(fields), self._show)
        except ValidationError as error:
            self.close_shutter()
            self.note.set(explain(error))

    def close_shutter(self) -> None:
        self._worker.stop()
        self.shutter.set(False)

    def _finish(self) -> None:
        self.is_finished = True
        self.close_shutter()

    def _show(self, message: FromRig) -> None:
        match message:
            case LiveFrame():
                pixels = np.asarray(cv2.imdecode(message.jpeg, cv2.IMREAD_GRAYSCALE))
                scale = _VIEW_SIDE / max(pixels.shape)
                if scale < 1:
                    pixels = cv2.dilate(pixels, np.ones((2, 2), np.uint8))
                pixels = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_NEAREST)
                height, width = pixels.shape
                self.picture.configure(
                    data=cv2.imencode(".pgm", pixels)[1].tobytes(), width=width, height=height
                )
                self.note.set(
                    f"SHUTTER OPEN. Peak {message.peak:.0%} of full scale at {message.z_um:,.1f} µm."
                )
            case Done() | Failed() if message.id == str(self._latest):
                self.shutter.set(False)
                self.note.set(message.reason if isinstance(message, Failed) else "The shutter is closed.")


class Alignment:
    def __init__(self, path: Path, rig: RigFile, state: State) -> None:
        self._path, self._rig, self._state = path, rig, state
        self._is_interrupted = False
        self.panel: Panel | None = None

    def interrupt(self) -> None:
        self._is_interrupted = True

    def run(self) -> None:
        try:
            self.root = tk.Tk()
        except tk.TclError as error:
            raise StoppedError(f"Alignment is done at the rig PC's own screen: {error}.") from error
        self._state.alignment.set("on")
        try:
            self._attend()
        finally:
            self.root.destroy()
            if self.panel and self.panel.is_finished:
                self._state.alignment.clear()
                print("Alignment has ended. The site has the rig again.")
            else:
                print('The site is still locked out. To let it in, align again and press "End alignment".')

    def _attend(self) -> None:
        self.root.protocol("WM_DELETE_WINDOW", self.interrupt)
        worker = Worker(self._enforce_allowed)
        with self._state.holding_devices(_HAND_OVER_S), running(self._path, self._rig) as engine:
            self.panel = Panel(self.root, engine, worker)
            engine.between_steps = self.root.update
            while not (self._is_interrupted or self.panel.is_finished):
                worker.serve_next(engine)

    def _enforce_allowed(self) -> None:
        self._state.enforce_no_stop()
        if self._is_interrupted:
            raise StoppedError("Alignment was interrupted.")
