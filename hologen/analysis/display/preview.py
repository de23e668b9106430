"""The picture of a captured plane that watchers get while a run goes on."""

import cv2
import numpy as np

from hologen.analysis.camera import view_of
from hologen.analysis.display.pooling import PlanePicture, picture_grid
from hologen.analysis.resampling import pooled, resampled
from hologen.analysis.window import window_of
from hologen.procedures.bench.frames import Frame
from hologen.procedures.bench.setup import Setup
from hologen.target import Target


def frame_preview(frame: Frame, target: Target, setup: Setup, size: int = 320) -> bytes:
    """A PNG of the plane `frame.capture.plane`, turned as it was drawn. The zero order sets no scale."""
    plane = frame.capture.plane
    assert plane is not None
    window = window_of(target, setup.optics)
    view = view_of(frame, target.planes[plane].z_um, window, setup)
    counts = view.image.counts
    is_extended = target.planes[plane].areas or target.planes[plane].discs
    light, least = (counts, 0.01) if is_extended else (_round_spots(counts, setup.bench.window_px), 0.1)
    # A plane that holds no light must look dark, not like amplified noise.
    brightest = light.max(where=view.clear, initial=least * view.image.full_scale)
    grid = picture_grid(window, size)
    enlarges = grid.step_um[0] < view.grid.step_um.min()
    pixels = (
        resampled(light, view.grid, grid, cv2.INTER_CUBIC) if enlarges else pooled(light, view.grid, grid)
    )
    return PlanePicture.of(target, plane, window, pixels / brightest).png()


def _round_spots(counts: np.ndarray, window_px: int) -> np.ndarray:
    """At each pixel, the light round it. An even sum over a square would draw every spot as that square."""
    weights = cv2.getGaussianKernel(window_px + 2, window_px / 6)
    return cv2.sepFilter2D(counts, -1, weights / weights.max(), weights / weights.max())
