"""The pictures of a sequence as one sheet of small tiles, turned as a design is drawn."""

import io
import math
from dataclasses import replace

import numpy as np

from hologen.procedures.bench import exposure
from hologen.procedures.bench.frames import Frame
from hologen.procedures.bench.measuring import Image, blurred, resample, zero_order_mask
from hologen.procedures.bench.setup import Setup
from hologen.procedures.bench.zero_order import zero_order

MOST_TILES = 256
_TILE_PX = 320


class Filming:
    """Takes the `count` pictures one by one, and keeps only their tiles."""

    def __init__(self, setup: Setup, z_um: float, count: int) -> None:
        self.setup, self._z_um = setup, z_um
        self.chosen = np.unique(np.linspace(0, count - 1, min(count, MOST_TILES)).round().astype(int))
        self.patterns: list[int] = []  # of every picture
        self.fullness = 0.0
        self._tiles: list[np.ndarray] = []

    def add(self, frame: Frame, image: Image) -> None:
        import cv2

        if not self.patterns:
            self._frame_the_view(image)
            self.exposure_ms = frame.exposure_ms
        self.fullness = max(self.fullness, exposure.fullness([(image, self._clear)]))
        if len(self.patterns) in self.chosen:
            # A spot is about a pixel wide. The blur keeps it from blinking as it crosses the pixels.
            pooled = cv2.dilate(blurred(image.counts, 0.7), np.ones((self._pool, self._pool), np.uint8))
            view = replace(image, counts=pooled)
            self._tiles.append(resample(view, self.setup.mapping, self._x_um, self._y_um, self._z_um))
        self.patterns.append(frame.capture.pattern)

    def _frame_the_view(self, image: Image) -> None:
        setup = self.setup
        corners = image.corner + np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * image.counts.shape[::-1]
        corners_um = setup.mapping.to_target(corners, self._z_um)
        low_um, sides_um = corners_um.min(axis=0), np.ptp(corners_um, axis=0)
        step_um = max(sides_um.max() / _TILE_PX, setup.bench.pixel_um)
        self._x_um, self._y_um = (
            low + step_um * np.arange(max(1, int(side / step_um)))
            for low, side in zip(low_um, sides_um, strict=True)
        )
        self._pool = math.ceil(step_um / setup.bench.pixel_um)
        self._clear = ~zero_order_mask(image, setup, self._z_um)
        self.width_um = float(step_um * len(self._x_um))

    def sheet(self) -> tuple[bytes, dict]:
        """A PNG, and the fields of `Film` that say how to read it. The zero order sets no scale."""
        import cv2
        from PIL import Image as Picture

        tiles = np.array(self._tiles)
        region = zero_order(self.setup.bench, self._z_um)
        clear = ~region.contains(self._x_um, self._y_um[:, None])
        top = float(tiles.max(where=clear, initial=0.02 * self.setup.bench.camera.full_scale))
        count, height, width = tiles.shape
        columns = math.ceil(math.sqrt(count))
        grey = np.pad(
            (tiles * (255 / top)).clip(0, 255).astype(np.uint8), ((0, -count % columns), (0, 0), (0, 0))
        )
        sheet = Picture.fromarray(
            grey.reshape(-1, columns, height, width).swapaxes(1, 2).reshape(-1, columns * width)
        )
        colours = cv2.applyColorMap(np.arange(256, dtype=np.uint8)[:, None], cv2.COLORMAP_INFERNO)
        sheet.putpalette(colours[..., ::-1].tobytes())
        sheet.save(file := io.BytesIO(), "PNG", compress_level=3)
        layout = {"columns": columns, "tile_px": (width, height), "width_um": self.width_um}
        # A pixel's value is that of its centre, which is half a pixel from the tile's edge.
        ring_um = region.x_um - self._x_um[0], region.y_um - self._y_um[0], region.radius_um
        ring_px = np.array(ring_um) * width / self.width_um + (0.5, 0.5, 0)
        marked = None if clear.all() else ring_px.round(2).tolist()
        return file.getvalue(), layout | {"top_counts": round(top), "zero_order_px": marked}
