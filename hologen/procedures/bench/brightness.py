"""How bright a target's pictures and shapes come out on the camera, beside its spots and beside each other.

A picture's power is spread over its whole area, and a spot's falls on a few pixels. One exposure serves both.
Brightness here is power for each µm²: in a picture's white, or in the camera's pixel at a spot's peak.
"""

from dataclasses import dataclass

import numpy as np

from hologen.errors import checked
from hologen.procedures.bench.description import Bench
from hologen.procedures.bench.exposure import in_one_pixel
from hologen.reach import Problem, parts
from hologen.target import MAX_POWER, Area, Picture, Target

# A picture's speckle peaks at about three times its mean, so at this share of a spot's brightness both fill
# the camera's range.
_BESIDE_SPOTS = 1 / 3
# Below this share of the brightest part of a target, a picture can hardly be seen in a frame.
_LOST = 1 / 20
# Above this many times a spot's brightness, the stray speckle round a picture is as bright as the spot.
_DROWNING = 2
# A disc's speckle peaks at about so many times its mean.
_DISC_PEAK = 4
_MOST_SAMPLES = 512


@dataclass(frozen=True)
class _Placed:
    plane: int
    part: tuple[str, int]  # as a `Problem` names it
    power: float
    white_um2: float

    @property
    def brightness(self) -> float:
        return self.power / self.white_um2


def sampled(area: Area) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """An area's intensity at the centres of cells that are fine enough to show it, and their x and y."""
    sides_um = np.array([area.width_um, area.height_um])
    if isinstance(area, Picture):
        counts = np.array(area.size)
    else:
        counts = np.ceil(4 * sides_um / area.finest_um).clip(64, _MOST_SAMPLES)
    x_um, y_um = (
        middle_um + (np.arange(count) - (count - 1) / 2) * side_um / count
        for middle_um, count, side_um in zip((area.x_um, area.y_um), counts, sides_um, strict=True)
    )
    return area.pixels if isinstance(area, Picture) else area.intensity(x_um, y_um), x_um, y_um


def pixel_shares(target: Target, bench: Bench) -> dict[tuple[int, tuple[str, int]], float]:
    """For each area and disc, by plane and part: the share of a target's light in its brightest pixel."""
    least_um2, discs = _spot_um2(bench), target.discs
    placed = [
        _Placed(index, part, area.power, max(_white_um2(area) * _within_rim(area, bench), least_um2))
        for index, plane in enumerate(target.planes)
        for part, area in parts(plane, "pictures", "shapes")
    ]
    powers, sizes_um2 = discs.light(target.two_photon), discs.area_um2
    places = np.arange(len(discs)) - discs.plane.searchsorted(discs.plane)
    for plane, place, power, um2 in zip(discs.plane, places, powers, sizes_um2, strict=True):
        placed.append(_Placed(int(plane), ("discs", int(place)), power, max(um2 / _DISC_PEAK, least_um2)))
    total = target.spots.power.sum() + sum(each.power for each in placed)
    return {(each.plane, each.part): each.brightness * bench.pixel_um**2 / total for each in placed}


def _within_rim(area: Area, bench: Bench) -> float:
    """The share of its box that is over a spot's width from the edge. The solver keeps the light there."""
    return float(
        np.prod((1 - 2 * np.divide(bench.optics.spot_um, (area.width_um, area.height_um))).clip(0.5))
    )


def white_per_um2(target: Target, bench: Bench) -> float:
    """The brightness for a picture that joins a target. In an empty one, it suits spots of power 1."""
    if spots := _spots_brightness(target, bench):
        return _BESIDE_SPOTS * spots
    beside_later_spots = _BESIDE_SPOTS / _spot_um2(bench)
    return max(
        (area.brightness for area in _areas(target, kinds=("pictures", "shapes"))), default=beside_later_spots
    )


def with_white(target: Target, per_um2: float) -> Target:
    """Scales all pictures by one factor, so that the brightest has this power for each µm² of its white."""
    factor = per_um2 / max(picture.brightness for picture in _areas(target))
    data = target.model_dump()
    for plane in data["planes"]:
        for picture in plane["pictures"]:
            picture["power"] = _rounded(picture["power"] * factor)
    return checked(Target, data)


@dataclass(frozen=True)
class Unbalanced(Problem):
    """`picture` indexes the plane's pictures, and is None for a shape. `power` would suit it."""

    picture: int | None
    power: float


def unbalanced(target: Target, bench: Bench) -> list[Unbalanced]:
    """Pictures and shapes that will be lost in the noise, or that will drown the spots."""
    areas = _areas(target, _spot_um2(bench), ("pictures", "shapes"))
    if not areas:
        return []
    spots, brightest = _spots_brightness(target, bench), max(areas, key=lambda area: area.brightness)
    suitable = _BESIDE_SPOTS * spots or brightest.brightness
    found = []
    for area in areas:
        if spots and area.brightness > _DROWNING * spots:
            fate = "is so bright that the spots will be lost in the noise"
        elif area.brightness < _LOST * (spots or brightest.brightness):
            beside = "the spots" if spots else f"the brightest {brightest.part[0][:-1]}"
            fate = f"will be lost in the noise beside {beside}"
        else:
            continue
        (kind, index), power = area.part, _rounded(suitable * area.white_um2)
        message = (
            f"{kind[:-1].capitalize()} {index + 1} in plane {area.plane + 1} (power {area.power:,g}) {fate}. "
            f"Give it a power of about {power:,g}."
        )
        picture = index if kind == "pictures" else None
        found.append(Unbalanced(area.plane, None, message, picture, power, part=area.part))
    return found


def _areas(target: Target, least_um2: float = 0, kinds: tuple[str, ...] = ("pictures",)) -> list[_Placed]:
    return [
        _Placed(index, part, area.power, max(_white_um2(area), least_um2))
        for index, plane in enumerate(target.planes)
        for part, area in parts(plane, *kinds)
    ]


def _white_um2(area: Area) -> float:
    """The area that would hold all of its light, were it as bright as its brightest place."""
    return area.light_um2 / float(sampled(area)[0].max())


def _spot_um2(bench: Bench) -> float:
    """The same area for a spot that falls on the middle of a camera pixel."""
    return bench.pixel_um**2 / in_one_pixel(bench)


def _spots_brightness(target: Target, bench: Bench) -> float:
    """That of the brightest spot, which sets the exposure. It is 0 if there is none."""
    return float(target.spots.power.max(initial=0)) / _spot_um2(bench)


def _rounded(power: float) -> float:
    return min(float(f"{power:.3g}"), MAX_POWER)
