"""A plane's target, simulated and captured pixels, packed for a viewer."""

import gzip

import numpy as np
from pydantic import BaseModel

from hologen.analysis.camera import View
from hologen.analysis.window import Grid

ROWS = ("target", "simulated", "captured")
OVERVIEW_PX = 192
# Of 16 bits, this leaves four decades below the target's peak and room for four times that peak.
_UNIT = 2**14
_TOP = 2**16 - 1


class Layer(BaseModel):
    """A gzipped file of little-endian uint16, shaped (3, rows, columns) in the order of `ROWS`."""

    file: str
    columns: int
    rows: int
    to_pixels: list[list[float]]

    @property
    def grid(self) -> Grid:
        return Grid(np.array(self.to_pixels), self.columns, self.rows)


class Layers(BaseModel):
    """(value − zero) / unit is intensity, with 1 at the target's brightest pixel. Captured values are raw."""

    zeros: list[float]
    units: list[float]
    overview: Layer
    pixels: Layer
    dots: str  # a gzipped file of little-endian float32, as `dots.find_dots` gives them


def pack(
    plane: int, view: View, target: np.ndarray, simulated: np.ndarray, counts_at_peak: float, dots: np.ndarray
) -> tuple[Layers, dict[str, bytes]]:
    """`target` and `simulated` have 1 at the target's peak, which the camera reads as `counts_at_peak`."""
    stack = np.rint(np.stack((target * _UNIT, simulated * _UNIT, view.raw)).clip(0, _TOP)).astype("<u2")

    factor = -(-max(view.grid.columns, view.grid.rows) // OVERVIEW_PX)
    small = _pool(stack, factor)
    to_small = (view.grid.to_pixels - np.array([0, 0, (factor - 1) / 2])) / factor
    dots_file = f"view-{plane}-dots.f32.gz"
    layers, files = {}, {dots_file: gzip.compress(dots.astype("<f4").tobytes(), 1, mtime=0)}
    for name, values, to_pixels in (("overview", small, to_small), ("pixels", stack, view.grid.to_pixels)):
        file = f"view-{plane}-{name}.u16.gz"
        _, rows, columns = values.shape
        layers[name] = Layer(file=file, columns=columns, rows=rows, to_pixels=to_pixels.tolist())
        files[file] = gzip.compress(values.tobytes(), 1, mtime=0)
    zeros, units = [0, 0, view.gain * view.black], [_UNIT, _UNIT, view.gain * counts_at_peak]
    return Layers(zeros=zeros, units=units, dots=dots_file, **layers), files


def unpack(layers: Layers, layer: Layer, data: bytes) -> np.ndarray:
    """(3, rows, columns) of intensity, from the bytes of one layer's file."""
    values = np.frombuffer(gzip.decompress(data), "<u2").reshape(len(ROWS), -1)
    intensity = (values.T - layers.zeros) / layers.units
    return intensity.T.reshape(-1, layer.rows, layer.columns).astype(np.float32)


def _pool(stack: np.ndarray, factor: int) -> np.ndarray:
    padded = np.pad(stack, ((0, 0), (0, -stack.shape[1] % factor), (0, -stack.shape[2] % factor)))
    rows = np.maximum.reduce([padded[:, start::factor] for start in range(factor)])
    return np.maximum.reduce([rows[:, :, start::factor] for start in range(factor)])
