"""Which of a target's spots a camera can measure, and what its frames show of them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from hologen.procedures.captures import Frame
from hologen.procedures.measuring import develop, read_spots
from hologen.procedures.setup import Setup
from hologen.procedures.zero_order import zero_order
from hologen.target import Spots


@dataclass(frozen=True)
class Measured:
    """NaN stands for a spot that is on the zero order, shares its window or lies at the camera's edge."""

    sums: np.ndarray  # (K,) counts
    errors_um: np.ndarray  # (K, 2) from where it was drawn to the centre of its light
    saturated: np.ndarray  # (K,) bool


def measurable(spots: Spots, setup: Setup) -> np.ndarray:
    """True for each spot that is clear of the zero order's region."""
    clear = np.ones(len(spots), bool)
    for z_um in np.unique(spots.z_um).tolist():
        here = spots.z_um == z_um
        clear[here] = ~zero_order(setup.bench, z_um).contains(spots.x_um[here], spots.y_um[here])
    return clear


def sharing_windows(spots: Spots, setup: Setup) -> np.ndarray:
    """True for each spot whose window takes in the peak of another, so that its sum reads too high."""
    from scipy.spatial import KDTree

    bench, sharp_um = setup.bench, 2 * setup.optics.depth_of_focus_um
    places_um = np.column_stack((spots.x_um, spots.y_um, spots.z_um))
    # A tree is quadratic in points that coincide, so it gets one of each.
    _, first, place = np.unique(places_um.view("V24").ravel(), return_index=True, return_inverse=True)
    sharing = np.bincount(place)[place] > 1
    sides_px = bench.window_px + bench.ring_px(spots.charge)
    for side_px in np.unique(sides_px):
        near_um, these = (side_px / 2 + bench.spot_px) * bench.pixel_um, sides_px == side_px
        places = places_um / (near_um, near_um, sharp_um)
        distance, _ = KDTree(places[first]).query(places[these], k=[2], p=np.inf, distance_upper_bound=1)
        sharing[these] |= distance[:, 0] < 1
    return sharing


def measured_alone(spots: Spots, setup: Setup) -> np.ndarray:
    return measurable(spots, setup) & ~sharing_windows(spots, setup)


def measure(spots: Spots, setup: Setup, frames: Iterable[Frame]) -> Measured:
    """Read each spot in the frame of its plane. Frames that show no whole plane are passed over."""
    count, mapping, alone = len(spots), setup.mapping, measured_alone(spots, setup)
    found = Measured(np.full(count, np.nan), np.full((count, 2), np.nan), np.zeros(count, bool))
    sides_px = setup.bench.window_px + setup.bench.ring_px(spots.charge)
    for frame in frames:
        if not len(own := np.flatnonzero(alone & (spots.plane == frame.capture.plane))):
            continue
        image, z_um = develop(frame, setup), spots.z_um[own[0]]
        for side_px in np.unique(sides_px[own]).tolist():
            these = own[sides_px[own] == side_px]
            places_um = np.column_stack((spots.x_um[these], spots.y_um[these]))
            readings = read_spots(image, mapping.to_pixels(places_um[:, 0], places_um[:, 1], z_um), side_px)
            found.sums[these], found.saturated[these] = readings.sums, readings.saturated
            found.errors_um[these] = mapping.to_target(readings.centroids, z_um) - places_um
    return found
