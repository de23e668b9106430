"""The marked region round the undiffracted light, which exposure, colour scales and metrics leave out."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hologen.procedures.bench import Bench

# Beyond this many spot widths, the focused zero order is below a three-hundredth of its peak.
_MARGIN = 6
# Spread over this many spots' worth of area, it is fainter than any spot worth measuring.
_FADED = 100


@dataclass(frozen=True)
class ZeroOrder:
    """A disc in one plane of a target. Its radius is 0 in planes where the zero order has faded."""

    x_um: float
    y_um: float
    radius_um: float

    def contains(self, x_um: Any, y_um: Any) -> Any:
        return np.hypot(x_um - self.x_um, y_um - self.y_um) < self.radius_um


def zero_order(bench: Bench, z_um: float) -> ZeroOrder:
    optics = bench.optics
    x_um, y_um, offset_z_um = bench.geometry.target_offset_um
    sides_um = np.array([optics.width, optics.height]) * optics.pitch_um
    blur_um = sides_um * abs(z_um + offset_z_um) / optics.focal_length_um
    if np.prod(blur_um / optics.spot_um) > _FADED:
        return ZeroOrder(-x_um, -y_um, 0)
    margin_um = _MARGIN * max(*optics.spot_um, bench.pixel_um)
    return ZeroOrder(-x_um, -y_um, float(margin_um + np.hypot(*blur_um) / 2))
