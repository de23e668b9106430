"""Between the camera's pixels and a target's plane."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.special import sici

from hologen.analysis.window import Grid, Window, resampled
from hologen.procedures.captures import Frame
from hologen.procedures.measuring import Image, develop, read_spots, zero_order_mask
from hologen.procedures.setup import Setup
from hologen.target import Spots


@dataclass(frozen=True)
class Seen:
    """What a frame shows at K places, in a target's terms. NaN stands for what it does not show."""

    sums: np.ndarray  # (K,) counts
    centres_um: np.ndarray  # (K, 2)
    saturated: np.ndarray  # (K,) bool


@dataclass(frozen=True)
class View:
    """The part of a frame that shows a window."""

    grid: Grid
    image: Image
    clear: np.ndarray  # false in the zero order's region
    raw: np.ndarray  # gain × (counts + black), but for hot pixels
    black: float

    @property
    def gain(self) -> float:
        """1, or a power of two for a camera that puts its bits at the top of 16."""
        ratio = (self.raw.mean() + 1e-6) / (self.image.counts.mean(dtype=float) + self.black + 1e-6)
        return float(2 ** np.round(np.log2(max(ratio, 1))))

    def read(self, spots: Spots, side_px: int, spot_px: float) -> Seen:
        """The light round each place, in a square that grows to hold a vortex."""
        pixels = self.grid.pixels_of(spots.x_um, spots.y_um).T
        sums, centroids, saturated = np.empty(len(spots)), np.empty_like(pixels), np.empty(len(spots), bool)
        for charge in np.unique(abs(spots.charge)):
            these = abs(spots.charge) == charge
            found = read_spots(self.image, pixels[these], side_px + 2 * int(np.ceil(charge * spot_px)))
            sums[these], centroids[these], saturated[these] = found.sums, found.centroids, found.saturated
        to_um = self.grid.to_um
        return Seen(sums, centroids @ to_um[:2, :2].T + to_um[:2, 2], saturated)

    def showing(self, intensity: np.ndarray) -> "View":
        return replace(self, image=replace(self.image, counts=intensity))


def view_of(frame: Frame, z_um: float, window: Window, setup: Setup) -> View:
    image = develop(frame, setup)
    to_pixels = setup.mapping.matrix(z_um) - np.column_stack((np.zeros((2, 2)), image.corner))
    grid, crop = Grid(to_pixels, *image.counts.shape[::-1]).cropped(window)
    clear = ~zero_order_mask(image, setup, z_um)[crop]
    cropped = Image(image.counts[crop], image.saturated[crop], image.full_scale, np.zeros(2, int))
    return View(grid, cropped, clear, frame.pixels[crop], setup.bench.camera.full_scale - image.full_scale)


def binned(intensity: np.ndarray, fine: Grid, camera: Grid) -> np.ndarray:
    """A finely sampled intensity, averaged over each of the camera's pixels."""
    across, down = (_box(camera.step_um.mean() / step_um) for step_um in fine.step_um)
    return resampled(cv2.sepFilter2D(intensity, -1, across, down), fine, camera, cv2.INTER_LANCZOS4).clip(0)


def _box(width: float) -> np.ndarray:
    """The taps that average a band-limited signal over `width` samples: a sinc, integrated over the box."""
    radius = int(width / 2) + 4
    taps = np.arange(-radius, radius + 1)
    kernel = sici(np.pi * (taps + width / 2))[0] - sici(np.pi * (taps - width / 2))[0]
    return (kernel / kernel.sum()).astype(np.float32)
