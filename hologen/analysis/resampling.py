"""An image from one grid to another."""

import cv2
import numpy as np

from hologen.analysis.window import Grid


def resampled(
    image: np.ndarray, source: Grid, grid: Grid, interpolation: int = cv2.INTER_NEAREST
) -> np.ndarray:
    flags = interpolation | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, source.to_pixels @ grid.to_um, (grid.columns, grid.rows), flags=flags)


def pooled(image: np.ndarray, source: Grid, grid: Grid) -> np.ndarray:
    """An image on another grid: each new pixel is the brightest of the old ones under it."""
    to_source = source.to_pixels @ grid.to_um
    # An odd kernel at least as wide as a new pixel leaves no old pixel out.
    columns, rows = (int(np.ceil(span - 1e-6)) | 1 for span in abs(to_source[:, :2]).sum(axis=1))
    return resampled(cv2.dilate(image, np.ones((rows, columns), np.uint8)), source, grid)
