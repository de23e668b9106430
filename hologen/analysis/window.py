"""The part of the volume that is pictured and scored, and grids of samples in it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hologen.optics import Optics
from hologen.target import Area, Target

# A free cloud has a plane for each spot, and a picture of a plane costs two Fourier transforms.
MOST_PICTURED = 16
MARGIN_SHARE = 0.05
MARGIN_SPOTS = 8
NARROWEST = 0.75


def rounded_down(most: float) -> float:
    """To 1, 2 or 5 times a power of ten, as for the length of a scale bar."""
    decade = 10.0 ** np.floor(np.log10(most))
    return float(max(step * decade for step in (1, 2, 5) if step * decade <= most))


@dataclass(frozen=True)
class Region:
    """A rectangle across the axis. y runs down, so `top_um` is the smaller."""

    left_um: float
    top_um: float
    right_um: float
    bottom_um: float

    @classmethod
    def round(cls, area: Area) -> "Region":
        x_um, y_um, across_um, down_um = area.x_um, area.y_um, area.width_um / 2, area.height_um / 2
        return cls(x_um - across_um, y_um - down_um, x_um + across_um, y_um + down_um)

    @property
    def width_um(self) -> float:
        return self.right_um - self.left_um

    @property
    def height_um(self) -> float:
        return self.bottom_um - self.top_um

    @property
    def scale_bar_um(self) -> float:
        return rounded_down(self.width_um / 3)


@dataclass(frozen=True)
class Grid:
    """Where the pixels of an image lie: `to_pixels` (2, 3) takes (x_um, y_um, 1) to (column, row)."""

    to_pixels: np.ndarray
    columns: int
    rows: int

    @classmethod
    def upright(cls, window: Region, step_x_um: float, step_y_um: float) -> "Grid":
        """Pixels of the given size that tile a window from its top left corner."""
        to_pixels = np.array(
            [
                [1 / step_x_um, 0, -window.left_um / step_x_um - 0.5],
                [0, 1 / step_y_um, -window.top_um / step_y_um - 0.5],
            ]
        )
        columns, rows = round(window.width_um / step_x_um), round(window.height_um / step_y_um)
        return cls(to_pixels, max(columns, 1), max(rows, 1))

    @cached_property
    def to_um(self) -> np.ndarray:
        """(3, 3), from (column, row, 1) to (x_um, y_um, 1)."""
        return np.linalg.inv(np.vstack((self.to_pixels, (0, 0, 1))))

    @property
    def step_um(self) -> np.ndarray:
        """The distance from one column to the next, and from one row to the next."""
        return np.hypot(*self.to_um[:2, :2])

    @property
    def pixel_um2(self) -> float:
        return float(abs(np.linalg.det(self.to_um)))

    def places_um(self) -> tuple[np.ndarray, np.ndarray]:
        """The x and the y of each pixel, as (rows, columns)."""
        columns, rows = np.arange(self.columns), np.arange(self.rows)[:, None]
        x_um, y_um = (across * columns + down * rows + first for across, down, first in self.to_um[:2])
        return x_um, y_um

    def axes_um(self) -> tuple[np.ndarray, np.ndarray]:
        """The x of each column and the y of each row of an upright grid."""
        (step_x_um, _, x_um), (_, step_y_um, y_um), _ = self.to_um
        return x_um + step_x_um * np.arange(self.columns), y_um + step_y_um * np.arange(self.rows)

    def pixels_of(self, x_um: np.ndarray, y_um: np.ndarray) -> np.ndarray:
        """(2, K) fractional columns and rows."""
        return self.to_pixels @ np.stack((x_um, y_um, np.ones(len(x_um))))

    def cropped(self, window: Region) -> tuple["Grid", tuple[slice, slice]]:
        """The pixels that cover a window, and their rows and columns in this grid."""
        x_um, y_um = np.meshgrid((window.left_um, window.right_um), (window.top_um, window.bottom_um))
        corners = self.pixels_of(x_um.ravel(), y_um.ravel())
        size = np.array((self.columns, self.rows))
        first = np.clip(np.floor(corners.min(axis=1)), 0, size - 1).astype(int)
        end = np.clip(np.ceil(corners.max(axis=1)) + 1, first + 1, size).astype(int)
        to_pixels = self.to_pixels - np.column_stack((np.zeros((2, 2)), first))
        return Grid(to_pixels, *(end - first).tolist()), np.s_[first[1] : end[1], first[0] : end[0]]


def window_of(target: Target, optics: Optics) -> Region:
    """One window for all planes: everything in the target, with a margin, and never a thin strip."""
    spots, discs = target.spots, target.discs
    ring_um = abs(spots.charge)[:, None] * np.array(optics.spot_um)
    areas = [area for plane in target.planes for area in plane.areas + plane.dark]
    boxes = np.array([(a.x_um, a.y_um, a.width_um / 2, a.height_um / 2) for a in areas]).reshape(-1, 4)
    boxes = np.vstack((boxes, np.column_stack((spots.x_um, spots.y_um, ring_um))))
    boxes = np.vstack((boxes, np.column_stack((discs.x_um, discs.y_um, *[discs.diameter_um / 2] * 2))))
    low, high = (boxes[:, :2] - boxes[:, 2:]).min(axis=0), (boxes[:, :2] + boxes[:, 2:]).max(axis=0)
    size = high - low + 2 * (MARGIN_SHARE * max(high - low) + MARGIN_SPOTS * max(optics.spot_um))
    size = np.maximum(size, NARROWEST * size.max())
    half_field_um = optics.reach_um(0)[0]
    corners = np.clip(((low + high - size) / 2, (low + high + size) / 2), -half_field_um, half_field_um)
    return Region(*corners.ravel().tolist())


def pictured_planes(target: Target) -> list[int]:
    """The index of every plane, or of evenly chosen ones if there are too many, with areas preferred."""
    chosen: list[int] = []
    for with_areas in (True, False):
        these = [index for index, plane in enumerate(target.planes) if bool(plane.areas) == with_areas]
        count = min(len(these), MOST_PICTURED - len(chosen))
        chosen += [these[k] for k in np.linspace(0, len(these) - 1, count).round().astype(int)]
    return sorted(chosen)
