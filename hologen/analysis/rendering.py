"""Whole planes by padded FFTs, one axis at a time. `hologen.planes` is quicker for small windows."""

import numpy as np
from scipy.fft import fft, next_fast_len

from hologen.analysis.window import Grid, Window
from hologen.optics import Optics

_PHASORS = np.exp(2j * np.pi * np.arange(256) / 256).astype(np.complex64)
# Rows are transformed in blocks that stay in the processor's cache.
_BLOCK = 32


class Renderer:
    """The light of one hologram on one grid, whose steps are no longer than those asked for."""

    def __init__(
        self,
        levels: np.ndarray,
        optics: Optics,
        window: Window,
        step_um: tuple[float, float],
        beam: np.ndarray | None = None,
    ) -> None:
        field_um = optics.field_um
        self._lengths = [
            next_fast_len(max(pixels, int(np.ceil(field_um / step - 1e-6))), real=True)
            for pixels, step in zip((optics.width, optics.height), step_um, strict=True)
        ]
        self.grid = Grid.upright(window, field_um / self._lengths[0], field_um / self._lengths[1])
        self._optics = optics
        self._field = _PHASORS.take(levels)
        if beam is not None:
            self._field *= beam / np.sqrt(np.mean(beam**2))

    def intensity(self, z_um: float) -> np.ndarray:
        """(rows, columns) of float32. A spot's peak is its share of the light."""
        field = self._field
        for slm_um, out_um, length in zip(
            self._optics.axes_um(), self.grid.axes_um(), self._lengths, strict=True
        ):
            # The tilt brings the window's first sample to the FFT's first bin.
            turns = slm_um * out_um[0] + z_um * slm_um**2 / (2 * self._optics.focal_length_um)
            lens = np.exp(-2j * np.pi * turns / self._optics.lambda_f_um2) / len(slm_um)
            field = _transform_rows(field, lens.astype(np.complex64), length, len(out_um))
        return abs(field) ** 2


def _transform_rows(field: np.ndarray, lens: np.ndarray, length: int, kept: int) -> np.ndarray:
    """(M, N) to (kept, M): the first bins of each row's padded transform, transposed."""
    result = np.empty((kept, len(field)), np.complex64)
    block = np.empty((_BLOCK, length), np.complex64)
    for start in range(0, len(field), _BLOCK):
        rows = field[start : start + _BLOCK]
        padded = block[: len(rows)]
        np.multiply(rows, lens, out=padded[:, : len(lens)])
        padded[:, len(lens) :] = 0
        result[:, start : start + _BLOCK] = fft(padded, overwrite_x=True)[:, :kept].T
    return result
