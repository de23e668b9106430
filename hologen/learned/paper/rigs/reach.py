"""What the method `paper` can make. Nothing here needs torch, so a run can be refused before it is queued.

The network's raster is the FFT's grid of the square that holds the SLM, so a pixel is one spot wide. Depth is
counted in *blur*: the number of pixels over which a spot spreads at that distance from its focus.
"""

import numpy as np

from hologen.errors import InputError
from hologen.optics import Optics
from hologen.target import Target

PLANE_STEP = 8
PLANE_BLURS = tuple(PLANE_STEP * index for index in range(-2, 3))


def raster_side(optics: Optics) -> int:
    return max(optics.width, optics.height)


def plane_step_um(optics: Optics) -> float:
    """The distance between two of the network's five planes."""
    aperture = raster_side(optics) * optics.pitch_um / optics.focal_length_um
    return PLANE_STEP * optics.refractive_index * optics.wavelength_nm / 1000 / aperture**2


def lit_depths_um(target: Target) -> np.ndarray:
    return np.array([plane.z_um for plane in target.planes if plane.spots or plane.areas])


def check(target: Target, optics: Optics) -> None:
    lacking = {
        "discs": target.has_discs,
        "dark regions": any(plane.dark for plane in target.planes),
        "light with a set phase": np.isfinite(target.spots.phase_rad).any()
        or any(area.has_phase for plane in target.planes for area in plane.areas),
    }
    for what, asked in lacking.items():
        if asked:
            raise InputError(f"The method “paper” cannot make {what}. Choose the method “network”.")
    depths_um, step_um = lit_depths_um(target), plane_step_um(optics)
    if len(depths_um) and (span_um := np.ptp(depths_um)) > (most_um := len(PLANE_BLURS) * step_um):
        raise InputError(
            f"The target is {_length(span_um)} deep. On this bench, the method “paper” can cover only "
            f"{_length(most_um)}. Put the planes closer together, or choose the method “network”."
        )


def _length(um: float) -> str:
    return f"{um:,.0f} µm" if um >= 100 else f"{um:.3g} µm"
