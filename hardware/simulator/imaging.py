"""From the field at the SLM to the light in each camera pixel."""

import cv2
import numpy as np

from hardware.diffraction import Axis, axes_of, intensity
from hardware.messages import Window
from hardware.rigfile import RigFile
from hardware.simulator.mounting import Mounting


class Imaging:
    def __init__(self, rig: RigFile, mounting: Mounting) -> None:
        self.x, self.y = axes_of(rig.optics, rig.camera.pixel_um / rig.geometry.magnification / 2)
        self._mounting = mounting
        self._has_envelope = rig.simulator.pixel_envelope

    def envelope(self, axis: Axis, samples: np.ndarray) -> np.ndarray:
        """Return the share of its light that a square pixel sends towards each sample."""
        return np.sinc(samples / axis.period * self._has_envelope) ** 2

    def picture(self, field: np.ndarray, stage_um: float, window: Window) -> np.ndarray:
        """Return the share of the light in each pixel of the window, as float32."""
        mapping = self._mounting.mapping(stage_um)
        steps = np.diag([self.x.step_um, self.y.step_um])
        per_pixel = np.linalg.inv(mapping[:, :2] @ steps)
        corner = per_pixel @ (np.array([window.left, window.top]) - 0.5 - mapping[:, 2])
        size = np.array([window.width, window.height])
        extent = per_pixel * size
        first = np.floor(corner + extent.clip(max=0).sum(axis=1)).astype(int) - 3
        # Rounded up, so that windows of one size share their tables wherever they are.
        counts = 8 * np.ceil(np.abs(extent).sum(axis=1) / 8).astype(int) + 8
        columns, rows = (range(start, start + count) for start, count in zip(first, counts, strict=True))

        cells = intensity(field, self.x, self.y, self._mounting.depth_um(stage_um), columns, rows)
        for axis, samples, shape in ((self.x, columns, (1, -1)), (self.y, rows, (-1, 1))):
            share = self.envelope(axis, np.array(samples)) * axis.pixels / axis.period
            cells *= share.astype(np.float32).reshape(shape)
        return _gather(cells, per_pixel, corner - first, window.width, window.height)


def _gather(
    cells: np.ndarray, per_pixel: np.ndarray, corner: np.ndarray, width: int, height: int
) -> np.ndarray:
    """Share each cell's light among the pixels that it overlaps, so that none is lost or made.

    Pixel edge (u, v) lies at cell `corner + per_pixel @ (u, v)`. A turn is two shears, one along each axis.
    """
    if abs(per_pixel[0, 0] * per_pixel[1, 1]) < abs(per_pixel[0, 1] * per_pixel[1, 0]):
        return _gather(cells, per_pixel[:, ::-1], corner, height, width).T
    (a, b), (c, d) = per_pixel
    x0, y0 = corner
    strips = _cut(cells, x0 - b / d * y0, a - b * c / d, b / d, width)
    return _cut(strips.T, y0 + c / 2, d, c, height).T


def _cut(cells: np.ndarray, start: float, step: float, shear: float, count: int) -> np.ndarray:
    """Return, for each row r, the light between neighbouring edges at `start + shear · r + step · n`."""
    running = np.cumsum(np.ascontiguousarray(cells), axis=1)
    matrix = np.array([[step, shear, start - 0.5], [0, 1, 0]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    edges = cv2.warpAffine(
        running, matrix, (count + 1, len(cells)), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
    return np.abs(np.diff(edges, axis=1))
