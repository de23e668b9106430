"""A stored report's pictures as PNGs, for where no script can draw them."""

import gzip
import io
import zlib
from collections.abc import Callable, Sequence

import cv2
import numpy as np
from PIL import Image

from hologen.analysis.display.layers import unpack
from hologen.analysis.display.pooling import COLOURS, picture_grid
from hologen.analysis.record import ROWS, PicturedPlane
from hologen.analysis.resampling import pooled
from hologen.analysis.window import Region

# Room above the target's peak, so that spots that are too bright can be told from those that are right.
TOP = 1.2
# A palette's PNG is a third of the work. The colour next to black gives its place to the ring's grey.
_RING = 1
_PALETTE = np.vstack([COLOURS[:_RING], (154, 165, 160), COLOURS[_RING + 1 :]]).astype(np.uint8).tobytes()


def still_pictures(
    plane: PicturedPlane,
    window: Region,
    read: Callable[[str], bytes],
    size: int = 400,
    rows: Sequence[str] = ROWS,
) -> list[bytes]:
    """An upright picture for each of `rows`. `read` gives the bytes of one of the report's files."""
    grid, layers, zero = picture_grid(window, size), plane.layers, plane.zero_order
    layer = layers.overview if plane.dot_share else layers.pixels
    dots = np.frombuffer(gzip.decompress(read(layers.dots)), "<f4").reshape(-1, 4)
    centres = grid.pixels_of(dots[:, 1], dots[:, 2]).round().astype(int).T.tolist()
    radii = (0.4 * size * plane.dot_share * abs(dots[:, 3]).clip(max=1) ** 0.25).round().astype(int).tolist()
    pngs = []
    intensities = unpack(layers, layer, read(layer.file))
    for row in map(ROWS.index, rows):
        pixels = pooled(intensities[row], layer.grid, grid)
        for k in np.flatnonzero(dots[:, 0] == row):
            cv2.circle(pixels, centres[k], radii[k], float(dots[k, 3]), cv2.FILLED)
        picture = ((pixels * (plane.brightening / TOP)).clip(0, 1) * 255).round().astype(np.uint8)
        picture[picture == _RING] = 0
        if ROWS[row] == "captured" and zero.radius_um:
            centre = (grid.to_pixels @ (zero.x_um, zero.y_um, 1)).round().astype(int).tolist()
            cv2.circle(picture, centre, max(12, round(zero.radius_um / grid.step_um[0])), _RING)
        pngs.append(_png(picture))
    return pngs


def _png(indices: np.ndarray) -> bytes:
    image, file = Image.fromarray(indices), io.BytesIO()
    image.putpalette(_PALETTE)
    image.save(file, "PNG", compress_level=1, compress_type=zlib.Z_RLE)
    return file.getvalue()
