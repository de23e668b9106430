"""What a simulated bench really does, free of noise. For judging calibrations, never for making them."""

import numpy as np
from scipy import fft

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
        # Imported here, or every simulated rig would wait for it as it starts.
        from scipy.optimize import minimize

        stride = max(1, min(self.beam.shape) // 128)
        every = np.s_[::stride, ::stride]
        beam = self.beam[every]
        field = beam / beam.sum() * np.exp(1j * (self.aberration_rad + correction_rad)[every])
        y, x = ((grid - grid.mean()) / max(field.shape) for grid in np.indices(field.shape))
        size = 2 * max(field.shape)

        def coarse(defocus: int) -> tuple[float, float, float, int]:
            spot = np.abs(fft.fft2(field * np.exp(-1j * defocus * (x**2 + y**2)), (size, size)))
            tilt_y, tilt_x = np.pi * size * fft.fftfreq(size)[list(divmod(spot.argmax(), size))]
            return spot.max(), tilt_x, tilt_y, defocus

        def dimness(move: np.ndarray) -> float:
            return -abs(np.sum(field * np.exp(-1j * (move[0] * x + move[1] * y + move[2] * (x**2 + y**2)))))

        best = np.array(max(map(coarse, range(-120, 121, 4)))[1:])
        simplex = best + np.vstack([np.zeros(3), np.eye(3)])
        return float(
            minimize(dimness, best, method="Nelder-Mead", options={"initial_simplex": simplex}).fun ** 2
        )
