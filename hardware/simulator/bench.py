"""The simulated bench in one process and with no waiting, for tests, benchmarks and the simulated devices."""

import math
from pathlib import Path
from typing import Self

import numpy as np

from hardware.averaging import averaged
from hardware.messages import Window
from hardware.rigfile import RigFile, read_rig_file
from hardware.simulator.imaging import Imaging
from hardware.simulator.mounting import Mounting
from hardware.simulator.pupil import Pupil
from hardware.simulator.sensor import NoisySensor
from hardware.simulator.truth import Truth

_KEPT_PICTURES = 16


class SimulatedBench:
    def __init__(self, rig: RigFile) -> None:
        self.rig = rig
        self.faults = faults = rig.simulator
        width, height = faults.sensor
        self.description = rig.describe(width, height, faults.bit_depth)
        self._whole = Window(left=0, top=0, width=width, height=height)
        self._pupil = Pupil(rig)
        mounting = Mounting(rig)
        self._imaging = Imaging(rig, mounting)
        self._sensor = NoisySensor(faults)
        self.truth = Truth(self._pupil, mounting, self._imaging)
        self._before = self._levels = np.zeros((rig.optics.height, rig.optics.width), np.uint8)
        self._field: np.ndarray | None = None
        self._pictures: dict[tuple[float, Window], np.ndarray] = {}

    @classmethod
    def from_file(
        cls, path: Path, *, ideal: bool = False, random: int | None = None, **faults: object
    ) -> Self:
        """Return the file's bench: with no errors, or with those of a seed, and then with `faults` set."""
        rig = read_rig_file(path)
        base = rig.simulator.ideal() if ideal else rig.simulator
        if random is not None:
            base = base.random(random, rig.optics)
        return cls(rig.model_copy(update={"simulator": base.changed(**faults)}))

    def show(self, levels: np.ndarray) -> bool:
        """Put a frame on the SLM, and return whether it differs from the one there."""
        if levels.dtype != np.uint8 or levels.shape != self._levels.shape:
            raise ValueError(f"The SLM takes uint8 {self._levels.shape}, not {levels.dtype} {levels.shape}.")
        if np.array_equal(levels, self._levels):
            return False
        self._before, self._levels, self._field = self._levels, levels.copy(), None
        self._pictures.clear()
        return True

    def is_settling(self, shown_ms: float) -> bool:
        return shown_ms < 9 * self.faults.slm_lag_ms  # after that, 0.01% of the change is left

    def light(self, stage_um: float, window: Window | None = None, shown_ms: float = math.inf) -> np.ndarray:
        """Return the noise-free share of the beam in each pixel, `shown_ms` after the last new frame."""
        window = window or self._whole
        if self.is_settling(shown_ms):
            field = self._pupil.field(
                self._levels, self._before, math.exp(-shown_ms / self.faults.slm_lag_ms)
            )
            return self._imaging.picture(field, stage_um, window)
        if (stage_um, self._whole) in self._pictures:
            return self._pictures[stage_um, self._whole][window.slices]
        if (stage_um, window) not in self._pictures:
            if self._field is None:
                self._field = self._pupil.field(self._levels)
            if len(self._pictures) == _KEPT_PICTURES:
                del self._pictures[next(iter(self._pictures))]
            self._pictures[stage_um, window] = self._imaging.picture(self._field, stage_um, window)
        return self._pictures[stage_um, window]

    def expose(
        self, light: np.ndarray | float, exposure_ms: float, window: Window | None = None
    ) -> np.ndarray:
        return self._sensor.read(light, exposure_ms, window or self._whole)

    def capture(
        self,
        levels: np.ndarray,
        z_um: float,
        exposure_ms: float,
        *,
        window: Window | None = None,
        average: int = 1,
        dark: bool = False,
        settle_ms: float | None = None,
    ) -> np.ndarray:
        """Return the pixels that the worker would for this `Capture`. With no `settle_ms`, it is settled."""
        is_new = self.show(levels)
        shown_ms = settle_ms if is_new and settle_ms is not None else math.inf
        light = 0.0 if dark else self.light(z_um, window, shown_ms)
        return averaged(lambda: self.expose(light, exposure_ms, window), average, self.faults.bit_depth)
