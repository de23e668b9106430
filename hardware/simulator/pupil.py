"""The light as it leaves the SLM: beam, aberration, grey level to phase, and the unmodulated part."""

import math

import numpy as np
from scipy.special import eval_jacobi

from hardware.rigfile import RigFile


def zernike(noll: int, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the mode of Noll's index, with unit r.m.s. on the unit disc."""
    n = (math.isqrt(8 * noll - 7) - 1) // 2
    place = noll - n * (n + 1) // 2
    m = 2 * ((place - n % 2) // 2) + n % 2
    radial = eval_jacobi((n - m) // 2, 0, m, 2 * (x**2 + y**2) - 1)
    angular = (x + 1j * y) ** m
    return math.sqrt((n + 1) * (2 if m else 1)) * radial * (angular.imag if m and noll % 2 else angular.real)


class Pupil:
    def __init__(self, rig: RigFile) -> None:
        optics, faults = rig.optics, rig.simulator
        radius = math.hypot(optics.width, optics.height) / 2
        x = (np.arange(optics.width) - (optics.width - 1) / 2)[None, :] / radius
        y = (np.arange(optics.height) - (optics.height - 1) / 2)[:, None] / radius

        centre_x, centre_y = faults.beam_centre
        beam = np.exp(-((x - centre_x) ** 2 + (y - centre_y) ** 2) / faults.beam_radius**2)
        beam /= np.sqrt(np.mean(beam**2))
        if rig.geometry.pupil_mm:
            beam *= np.hypot(x, y) * radius * optics.pitch_um <= rig.geometry.pupil_mm * 500
        self.beam = beam.astype(np.float32)
        self.aberration_rad = _polynomial(faults.aberration_rad, x[0], y[:, 0])
        drive = np.arange(256)[:: -1 if faults.phase_falls else 1]
        self.phase_of_level = 2 * np.pi * (drive / faults.two_pi_level) ** faults.gamma
        self._incident = self.beam * _phasor(self.aberration_rad)
        # Amplitudes that add up to one, as from the gaps between pixels: a flat frame gains no light.
        self._unmodulated = math.sqrt(faults.zero_order)

    def field(self, levels: np.ndarray, before: np.ndarray | None = None, lag: float = 0) -> np.ndarray:
        """Return complex64 (height, width), with the share `lag` of the way from `before` still to go."""
        if before is None:
            field = self._reflected(self.phase_of_level).take(levels)
        else:
            blends = lag * self.phase_of_level[:, None] + (1 - lag) * self.phase_of_level
            field = self._reflected(blends).take(before.astype(np.uint16) << 8 | levels)
        field *= self._incident
        return field

    def _reflected(self, phase: np.ndarray) -> np.ndarray:
        return (1 - self._unmodulated) * _phasor(phase) + self._unmodulated


def _phasor(phase: np.ndarray) -> np.ndarray:
    phase = phase.astype(np.float32)
    return np.cos(phase) + 1j * np.sin(phase)


def _polynomial(modes: dict[int, float], x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Sum the modes on a few nodes and carry the sum to the pixels, which is exact up to degree 10."""
    nodes = np.polynomial.chebyshev.chebpts1(11)
    values = np.zeros((nodes.size, nodes.size))
    for noll, weight in modes.items():
        values += weight * zernike(noll, nodes[None, :], nodes[:, None])
    inverse = np.linalg.inv(np.vander(nodes))
    along_y, along_x = (np.vander(side, nodes.size) @ inverse for side in (y, x))
    return (along_y @ values @ along_x.T).astype(np.float32)
