"""What a simulated bench really does, free of noise. For judging calibrations, never for making them."""

import numpy as np

from hardware.simulator.imaging import Imaging
from hardware.simulator.mounting import Mounting
from hardware.simulator.pupil import Pupil


class Truth:
    def __init__(self, pupil: Pupil, mounting: Mounting, imaging: Imaging) -> None:
        self._pupil, self._imaging = pupil, imaging
        self.beam = pupil.beam
        self.aberration_rad = pupil.aberration_rad
        self.phase_of_level = pupil.phase_of_level
        self.mapping = mounting.mapping
        self.stage_um = mounting.stage_um
        self.depth_um = mounting.depth_um

    def spot_powers(
        self, levels: np.ndarray, x_um: np.ndarray, y_um: np.ndarray, z_um: np.ndarray
    ) -> np.ndarray:
        """Return |V|² at each point, with every error of the bench and the pixel envelope."""
        tables, envelope = [], np.ones(len(z_um))
        for axis, lateral_um in ((self._imaging.x, x_um), (self._imaging.y, y_um)):
            samples = np.asarray(lateral_um) / axis.step_um
            tables.append(np.stack([axis.kernel(z, s) for z, s in zip(z_um, samples, strict=True)], axis=1))
            envelope *= self._imaging.envelope(axis, samples)
        return np.abs((self._pupil.field(levels) @ tables[0] * tables[1]).sum(axis=0)) ** 2 * envelope

    def strehl(self, correction_rad: np.ndarray | float = 0.0) -> float:
        """Return the Strehl ratio with a phase added at the SLM, at the best focus.

        Tilt and defocus only move a spot, so they are fitted and left out.
        """
        height, width = self.beam.shape
        stride = max(1, min(height, width) // 128)
        every = np.s_[::stride, ::stride]
        y, x = (grid[every] / width - 0.5 for grid in np.indices((height, width)))
        beam = self.beam[every]
        field = beam * np.exp(1j * (self.aberration_rad + correction_rad)[every])
        size = (4 * len(field), 4 * field.shape[1])

        def peak(defocus: float) -> float:
            return float(np.abs(np.fft.fft2(field * np.exp(1j * defocus * (x**2 + y**2)), size)).max())

        return (max(map(peak, range(-30, 31))) / float(beam.sum())) ** 2
