"""slmsuite's `CompressedSpotHologram` on our targets, as its manual sets it up."""

import logging
import time
import warnings

import numpy as np

from hologen.optics import Optics
from hologen.target import Target

PASSES = 15


class Peer:
    """Importing slmsuite and making its SLM are set-up, and stay out of the time."""

    def __init__(self, optics: Optics) -> None:
        logging.disable(logging.INFO)
        with warnings.catch_warnings(action="ignore"):  # that cupy is missing
            from slmsuite.hardware.cameras.simulated import SimulatedCamera
            from slmsuite.hardware.cameraslms import FourierSLM
            from slmsuite.hardware.slms.simulated import SimulatedSLM
            from slmsuite.holography.algorithms import CompressedSpotHologram

            slm = SimulatedSLM(
                (optics.width, optics.height), pitch_um=optics.pitch_um, wav_um=optics.wavelength_nm / 1000
            )
            self._bench = FourierSLM(SimulatedCamera(slm), slm)
        self._hologram_class = CompressedSpotHologram
        self._optics = optics

    def solve(self, target: Target) -> np.ndarray:
        """The 8-bit levels after 15 passes of WGS-Kim."""
        spots, f_um = target.spots, self._optics.focal_length_um
        focal_power = spots.z_um * self._optics.lambda_f_um2 / f_um**3
        self._hologram = self._hologram_class(
            np.stack((spots.x_um / f_um, spots.y_um / f_um, focal_power)),
            basis="kxy",
            spot_amp=np.sqrt(spots.power),
            cameraslm=self._bench,
        )
        self._optimise(PASSES)
        return np.round(self._hologram.get_phase() * (256 / (2 * np.pi))).astype(np.int16).astype(np.uint8)

    def warm_pass_s(self) -> float:
        """One more pass over the last target, whose kernels are built."""
        times = []
        for passes in (1, 3):  # the difference leaves out what each call does once
            began = time.perf_counter()
            self._optimise(passes)
            times.append(time.perf_counter() - began)
        return (times[1] - times[0]) / 2

    def _optimise(self, passes: int) -> None:
        self._hologram.optimize("WGS-Kim", maxiter=passes, verbose=False)
