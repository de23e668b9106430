"""Small pictures of planes. A spot is far smaller than their pixels, so they pool by maximum."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from hologen.analysis.window import Grid, Region
from hologen.target import Plane, Target

# OpenCV builds a named colour map anew for each picture.
_TABLE = cv2.applyColorMap(np.arange(256, dtype=np.uint8)[:, None], cv2.COLORMAP_INFERNO)
# (256, 3) of red, green and blue, from black to nearly white.
COLOURS = _TABLE.reshape(256, 3)[:, ::-1]
DOT_SHARE = 0.035
_LEAST_DISC_PX = 6
_WHITE = (255, 255, 255)
_QUICK_IN_COLOUR = [cv2.IMWRITE_PNG_COMPRESSION, 1, cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_UP]


@dataclass(frozen=True)
class PlanePicture:
    """`pixels` run from 0 to 1, with y down. `dot` is the width in pixels to which `png` grows a spot."""

    plane: int
    z_um: float
    window: Region
    pixels: np.ndarray
    dot: int = 1

    @classmethod
    def of(cls, target: Target, plane: int, window: Region, pixels: np.ndarray) -> "PlanePicture":
        dot = int(dot_share(target.planes[plane], window) * max(pixels.shape)) | 1
        if (discs := target.planes[plane].discs) and not target.planes[plane].areas:
            widest = max(disc.diameter_um for disc in discs) / window.width_um * pixels.shape[1]
            dot = max(round(_LEAST_DISC_PX - widest), 0) | 1
        return cls(plane, target.planes[plane].z_um, window, pixels, dot)

    def png(self) -> bytes:
        return coloured_png(self.pixels, self.dot)


def coloured(pixels: np.ndarray, dot: int = 1) -> np.ndarray:
    """From 0 to 1 to (rows, columns, 3) of blue, green and red, with each pixel grown to a disc."""
    grey = (pixels.clip(0, 1) * 255).round().astype(np.uint8)
    across = np.arange(dot) - dot // 2
    disc = np.hypot(across, across[:, None]) <= dot / 2
    return cv2.applyColorMap(cv2.dilate(grey, disc.astype(np.uint8)), _TABLE)


def coloured_png(pixels: np.ndarray, dot: int = 1) -> bytes:
    return encode_png(coloured(pixels, dot))


def dot_share(plane: Plane, window: Region) -> float:
    """How wide to draw a spot, as a share of the window: easy to see, but apart from its neighbours."""
    if plane.areas or plane.discs or not plane.spots:
        return 0.0
    places = np.array([(spot.x_um, spot.y_um) for spot in plane.spots])
    some = places[:: 1 + len(places) // 32]
    distances = np.linalg.norm(some[:, None] - places, axis=2)
    nearest_um = np.median(np.where(distances > 0, distances, np.inf).min(axis=1))
    return min(DOT_SHARE, 0.6 * float(nearest_um) / max(window.width_um, window.height_um))


def picture_grid(window: Region, size: int) -> Grid:
    """Square pixels, `size` of them along the window's longer side."""
    step_um = max(window.width_um, window.height_um) / size
    return Grid.upright(window, step_um, step_um)


def encode_png(image: np.ndarray) -> bytes:
    """A grey image is a phase, which hardly compresses and is quickest with OpenCV's defaults."""
    return cv2.imencode(".png", image, _QUICK_IN_COLOUR if image.ndim == 3 else [])[1].tobytes()


def contact_sheet(pictures: Sequence[PlanePicture], per_row: int = 5) -> bytes:
    """One PNG of simulated planes side by side, each with its depth and a scale bar."""
    tiles = [_labelled(picture) for picture in pictures]
    tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % min(per_row, len(tiles)))
    return encode_png(np.vstack([np.hstack(tiles[k : k + per_row]) for k in range(0, len(tiles), per_row)]))


def _labelled(picture: PlanePicture) -> np.ndarray:
    tile = np.pad(coloured(picture.pixels, picture.dot), ((24, 24), (4, 4), (0, 0)))
    bar_um = picture.window.scale_bar_um
    bar_end = 4 + round(bar_um / picture.window.width_um * picture.pixels.shape[1])
    tile[-14:-11, 4:bar_end] = _WHITE
    for text, place in (
        (f"simulated, z = {picture.z_um / 1000:g} mm", (4, 16)),
        (f"{bar_um:g} µm", (bar_end + 6, len(tile) - 8)),
    ):
        cv2.putText(tile, text, place, cv2.FONT_HERSHEY_SIMPLEX, 0.4, _WHITE, 1, cv2.LINE_AA)
    return tile
