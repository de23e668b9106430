"""The target as a perfect bench would show it, on an upright grid."""

import cv2
import numpy as np

from hologen.analysis.window import Grid
from hologen.optics import Optics
from hologen.target import Picture, Plane, Spot

_SPOTS_AT_ONCE = 2048


def draw_plane(plane: Plane, optics: Optics, grid: Grid) -> np.ndarray:
    """(rows, columns) of float32, in which a plain spot's peak is its power. Spots do not interfere."""
    x_um, y_um = grid.axes_um()
    image = np.zeros((grid.rows, grid.columns), np.float32)
    plain = np.array([(s.x_um, s.y_um, s.power) for s in plane.spots if not s.charge]).reshape(-1, 3)
    for start in range(0, len(plain), _SPOTS_AT_ONCE):
        spot_x_um, spot_y_um, power = plain[start : start + _SPOTS_AT_ONCE].T[:, :, None]
        across = np.sinc(((x_um - spot_x_um) / optics.spot_um[0]).astype(np.float32)) ** 2
        down = np.sinc(((y_um - spot_y_um) / optics.spot_um[1]).astype(np.float32)) ** 2
        image += (down * power.astype(np.float32)).T @ across
    for spot in plane.spots:
        if spot.charge:
            _add_vortex(image, spot, optics, (x_um, y_um))
    for picture in plane.pictures:
        image += _placed(picture, optics, grid)
    return image


def draw_dark(plane: Plane, grid: Grid) -> np.ndarray:
    """(rows, columns), true inside the plane's keep-dark regions."""
    x_um, y_um = grid.axes_um()
    inside = np.zeros((grid.rows, grid.columns), bool)
    for area in plane.dark:
        inside |= np.outer(
            abs(y_um - area.y_um) <= area.height_um / 2, abs(x_um - area.x_um) <= area.width_um / 2
        )
    return inside


def _add_vortex(image: np.ndarray, spot: Spot, optics: Optics, axes_um: tuple[np.ndarray, ...]) -> None:
    """Transform a spiral phase on a coarse copy of the pupil, into a patch that holds the ring."""
    half_spots = 8 + 2 * abs(spot.charge)
    pupil = (np.arange(8 * half_spots) + 0.5) / (8 * half_spots) - 0.5
    spiral = np.exp(1j * spot.charge * np.arctan2(pupil[:, None] * optics.height, pupil * optics.width))
    patch, steering = [], []
    for axis_um, centre_um, spot_um in zip(axes_um, (spot.x_um, spot.y_um), optics.spot_um, strict=True):
        widths = (axis_um - centre_um) / spot_um
        patch.append(np.flatnonzero(abs(widths) <= half_spots))
        steering.append(np.exp(-2j * np.pi * np.outer(widths[patch[-1]], pupil)) / len(pupil))
    image[np.ix_(patch[1], patch[0])] += spot.power * abs(steering[1] @ spiral @ steering[0].T) ** 2


def picture_intensity(picture: Picture, optics: Optics) -> np.ndarray:
    """Its pixels, in the unit of `draw_plane`: a spot of peak 1 holds the light of one spot width squared."""
    pixels = picture.pixels
    return pixels * np.float32(picture.power * np.prod(optics.spot_um) / (pixels.sum() * picture.pixel_um**2))


def _placed(picture: Picture, optics: Optics, grid: Grid) -> np.ndarray:
    left_um = picture.x_um - (picture.width_um - picture.pixel_um) / 2
    top_um = picture.y_um - (picture.height_um - picture.pixel_um) / 2
    to_um = np.array([[picture.pixel_um, 0, left_um], [0, picture.pixel_um, top_um], [0, 0, 1]])
    return cv2.warpAffine(
        picture_intensity(picture, optics), grid.to_pixels @ to_um, (grid.columns, grid.rows)
    )
