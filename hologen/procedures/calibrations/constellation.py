"""Spots at irregular places. None holds much of the light, and their ghosts miss each other."""

import numpy as np

from hologen.optics import Optics
from hologen.procedures.bench import exposure
from hologen.procedures.bench.frames import Crop
from hologen.procedures.bench.patterns import ramp_rad, to_levels
from hologen.procedures.bench.reach import limits
from hologen.procedures.bench.setup import Setup
from hologen.procedures.bench.zero_order import zero_order
from hologen.procedures.procedure import ProcedureError
from hologen.propagation.defocus import defocus_rad

SPOTS = 24
_FEWEST = 12
# In spot widths from the axis. Spots that need not span the sensor stay this near, so that frames are small.
_NEAR = 80
# The share of the light that a sum of gratings, with its amplitude dropped, keeps in its spots.
EFFICIENCY = np.pi / 4


def field_um(setup: Setup, z_um: float) -> np.ndarray:
    """The first and last corner of what the SLM reaches and the camera sees, (2, 2) of x and y."""
    seen, reach_um = limits(setup, z_um), np.array(setup.optics.reach_um(z_um))
    return np.transpose([seen.x_um, seen.y_um]).clip(-reach_um, reach_um)


def scatter(setup: Setup, corners_um: np.ndarray, z_um: float, seed: int) -> tuple[np.ndarray, float]:
    """Return (K, 2) places in a rectangle, and the distance that they keep from each other and its edges."""
    sides_um = corners_um[1] - corners_um[0]
    apart_um = max(np.sqrt(sides_um.clip(0).prod() / SPOTS) * 0.55, 7 * max(setup.optics.spot_um))
    darts = (
        corners_um[0] + apart_um / 2 + np.random.default_rng(seed).random((600, 2)) * (sides_um - apart_um)
    )
    if radius_um := zero_order(setup.bench, z_um).radius_um:
        darts = darts[np.hypot(*darts.T) > max(radius_um + apart_um / 2, apart_um)]
    places: list[np.ndarray] = []
    while len(darts) and len(places) < SPOTS:
        places.append(darts[0])
        darts = darts[np.hypot(*(darts - darts[0]).T) > apart_um]
    if len(places) < _FEWEST or sides_um.min() < apart_um:
        raise ProcedureError(
            f"At z = {z_um / 1e3:g} mm the camera sees too little of the field to calibrate. Centre it on "
            "the zero order, or use less magnification."
        )
    return np.array(places), float(apart_um)


def on_camera(setup: Setup, places_um: np.ndarray, z_um: float = 0) -> np.ndarray:
    return setup.mapping.to_pixels(places_um[:, 0], places_um[:, 1], z_um)


def in_focal_plane(setup: Setup, seed: int, near: float = _NEAR) -> np.ndarray:
    near_um = near * max(*setup.optics.spot_um, setup.bench.pixel_um)
    return scatter(setup, field_um(setup, 0).clip(-near_um, near_um), 0, seed)[0]


def crop_round(setup: Setup, places_um: np.ndarray) -> Crop:
    """The part of the sensor that holds the windows of spots in the focal plane."""
    return Crop.round(on_camera(setup, places_um), setup.bench.window_px, setup.bench.camera)


def superpose(
    optics: Optics,
    places_um: np.ndarray,
    z_um: float = 0,
    *,
    part: tuple[slice, slice] = np.s_[:, :],
) -> np.ndarray:
    """The sum of the spots' gratings on a part of the SLM. Each has a random phase."""
    x_um, y_um = optics.axes_um()
    phases = np.exp(2j * np.pi * np.random.default_rng(0).random(len(places_um)))
    x_um, y_um = x_um[part[1]], y_um[part[0], None]
    down = np.exp(1j * ramp_rad(optics, y_um, places_um[:, 1])) * phases
    across = np.exp(1j * ramp_rad(optics, x_um, places_um[:, :1]))
    gratings = down.astype(np.complex64) @ across.astype(np.complex64)
    return gratings * np.exp(1j * defocus_rad(optics, z_um, x_um, y_um)) if z_um else gratings


def phase_of(field: np.ndarray) -> np.ndarray:
    return to_levels(np.arctan2(field.imag, field.real))


def exposure_ms(setup: Setup) -> float:
    return exposure.expected_ms(setup, 1 / SPOTS)
