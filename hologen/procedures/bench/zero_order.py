"""The marked region round the undiffracted light, which exposure, colour scales and metrics leave out."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hologen.procedures.bench.description import Bench
from hologen.reach import parts
from hologen.target import Area, Spots, Target

# Beyond this many spot widths, the focused zero order is below a three-hundredth of its peak.
_MARGIN = 6
# Spread over this many spots' worth of area, it is fainter than any spot worth measuring.
_FADED = 100
# No calibration finds the zero order's share of the light. Makers state 1 to 5%.
_SHARE = 0.05
_HIDDEN = 0.25  # of an area's light


@dataclass(frozen=True)
class ZeroOrder:
    """A disc in one plane of a target. Its radius is 0 in planes where the zero order has faded."""

    x_um: float
    y_um: float
    radius_um: float

    def contains(self, x_um: Any, y_um: Any) -> Any:
        return np.hypot(x_um - self.x_um, y_um - self.y_um) < self.radius_um


def zero_order(bench: Bench, z_um: float, among: int = 1) -> ZeroOrder:
    """`among` spots share the light, so it must spread that much further to be faint beside one of them."""
    optics = bench.optics
    x_um, y_um, offset_z_um = bench.geometry.target_offset_um
    sides_um = np.array([optics.width, optics.height]) * optics.pitch_um
    blur_um = sides_um * abs(z_um + offset_z_um) / optics.focal_length_um
    if np.prod(blur_um / optics.spot_um) > _FADED * among:
        return ZeroOrder(-x_um, -y_um, 0)
    margin_um = _MARGIN * max(*optics.spot_um, bench.pixel_um)
    return ZeroOrder(-x_um, -y_um, float(margin_um + np.hypot(*blur_um) / 2))


def hidden_parts(target: Target, bench: Bench) -> list[tuple[int, tuple[str, int]]]:
    """The areas and discs, by plane and part, that have much of their light in the zero order's region."""
    found = []
    for index, plane in enumerate(target.planes):
        if not (plane.areas or plane.discs) or not (region := zero_order(bench, plane.z_um)).radius_um:
            continue
        areas, discs = parts(plane, "pictures", "shapes"), parts(plane, "discs")
        found += [(index, part) for part, area in areas if _share_within(area, region) > _HIDDEN]
        found += [(index, part) for part, disc in discs if region.contains(disc.x_um, disc.y_um)]
    return found


def _share_within(area: Area, region: ZeroOrder) -> float:
    steps_um = np.linspace(-region.radius_um, region.radius_um, 65)
    x_um, y_um = region.x_um + steps_um, region.y_um + steps_um
    light = area.intensity(x_um, y_um).sum(where=region.contains(x_um, y_um[:, None]))
    return float(light * (steps_um[1] - steps_um[0]) ** 2 / area.light_um2)


def defocused_share(bench: Bench, spots: Spots, sides_um: np.ndarray) -> np.ndarray:
    """Roughly the share of the light that the zero order may put in a square about each spot.

    Out of focus it is an image of the beam, taken here as a Gaussian whose σ is a third of that image's side.
    """
    optics, (x_um, y_um, z_um) = bench.optics, bench.geometry.target_offset_um
    share = np.full(len(spots), _SHARE)
    for place_um, pixels in ((spots.x_um + x_um, optics.width), (spots.y_um + y_um, optics.height)):
        blur_um = pixels * optics.pitch_um * (spots.z_um + z_um) / optics.focal_length_um
        sigma_um = np.hypot(blur_um / 3, sides_um / np.sqrt(2 * np.pi))
        share *= sides_um / (np.sqrt(2 * np.pi) * sigma_um) * np.exp(-((place_um / sigma_um) ** 2) / 2)
    return share
