"""What the model expects of a spot's window, beyond the spot's own peak."""

import numpy as np

from hologen.procedures.setup import Setup
from hologen.target import Spots

# A grid of windows is computed whole and only its diagonal is used, so blocks are small.
_BLOCK = 32
_SAMPLES_PER_SPOT = 1.3


def window_gains(levels: np.ndarray, spots: Spots, setup: Setup) -> np.ndarray:
    """Each window's sum over the power at its spot's peak, (K,) with a median of 1.

    Windows differ by the defocused light of other planes that falls in them, and by how they cut the spot.
    """
    from hologen.planes import plane_intensity, spot_fields

    optics, mapping, sums = setup.optics, setup.mapping, np.empty(len(spots))
    side_um = setup.bench.window_px * setup.bench.pixel_um
    counts = np.ceil(_SAMPLES_PER_SPOT * side_um / np.array(optics.spot_um)).astype(int)
    across_um, down_um = (((np.arange(count) + 0.5) / count - 0.5) * side_um for count in counts)
    for z_um in np.unique(spots.z_um).tolist():
        here = np.flatnonzero(spots.z_um == z_um)
        for block in np.array_split(here, -(-len(here) // _BLOCK)):
            pixels = np.rint(mapping.to_pixels(spots.x_um[block], spots.y_um[block], z_um))
            x_um, y_um = mapping.to_target(pixels, z_um).T[:, :, None]
            light = plane_intensity(
                levels, optics, z_um, (x_um + across_um).ravel(), (y_um + down_um).ravel(), setup.beam
            )
            sums[block] = (
                light.reshape(len(block), counts[1], len(block), counts[0]).sum(axis=(1, 3)).diagonal()
            )
    gains = sums / (abs(spot_fields(levels, spots, optics, setup.beam)) ** 2).clip(1e-12)
    return gains / np.median(gains)
