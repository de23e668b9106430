"""Whether a bench can make a target, and if not, why."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from hologen.errors import InputError
from hologen.optics import Optics
from hologen.target import Area, DarkRegion, Discs, Plane, Spots, Target, faintest_beside

# `Optics.reach_um` for one pupil.
_Reach = Callable[[Any], tuple[Any, Any]]


@dataclass(frozen=True)
class Problem:
    """`plane` indexes the target's planes and `spot` that plane's spots. Either may be None.

    `part` names any other part of the plane by its field and its index there, such as ("discs", 3).
    """

    plane: int | None
    spot: int | None
    message: str
    part: tuple[str, int] | None = field(default=None, kw_only=True)


def check(target: Target, optics: Optics, pupil_um: float = math.inf) -> None:
    """`pupil_um` is the radius of the light on the SLM. At a high aperture, a smaller one reaches deeper."""
    if not isinstance(target, Target):
        raise InputError(
            f"Make the {type(target).__name__} a Target first, with read_target or Target.from_rows."
        )
    for problem in _problems(target, optics, pupil_um):
        raise InputError(problem.message)


def problems(target: Target, optics: Optics, pupil_um: float = math.inf) -> list[Problem]:
    return list(_problems(target, optics, pupil_um))


def _problems(target: Target, optics: Optics, pupil_um: float) -> Iterator[Problem]:
    spots = target.spots
    discs = target.discs
    if not len(spots) and not len(discs) and not any(plane.areas for plane in target.planes):
        yield Problem(None, None, "The target has no spots. Add a spot or a picture to one of its planes.")
    reach = partial(optics.reach_um, pupil_um=pupil_um)
    for k, message in chain(_outside(spots, reach), _repeated(spots, optics)):
        yield _at(spots, k, message)
    for frame, moved in enumerate(_later_key_frames(target), 2):
        for k, message in chain(_outside(moved, reach), _repeated(moved, optics)):
            yield _at(spots, k, f"Key frame {frame}: {message}")
    for k, message in _outside(discs, reach):
        yield _at_disc(discs, k, message)
    yield from _faint(target, spots, discs)
    for index, plane in enumerate(target.planes if target.has_areas else ()):
        yield from _too_fine(plane, index, optics)
        for part, area in parts(plane, "pictures", "shapes", "dark"):
            edges_um = abs(area.x_um) + area.width_um / 2, abs(area.y_um) + area.height_um / 2
            for axis, edge_um, reach_um in zip("xy", edges_um, reach(plane.z_um), strict=True):
                if edge_um > reach_um:
                    out = f"out to |{axis}| = {_length(edge_um)}"
                    what = f"{with_article(area.noun)} in plane {index + 1} ({out})"
                    yield Problem(index, None, _out_of_field(what, axis, plane.z_um, reach), part=part)
                    break
        for region in plane.dark:
            for k in np.flatnonzero((spots.z_um == plane.z_um) & inside(spots, region)).tolist():
                message = f"Spot {k + 1} lies in a dark region of plane {index + 1}. Move one of them."
                yield _at(spots, k, message)
            for k in np.flatnonzero((discs.z_um == plane.z_um) & inside(discs, region)).tolist():
                message = f"Disc {k + 1} lies in a dark region of plane {index + 1}. Move one of them."
                yield _at_disc(discs, k, message)


def _later_key_frames(target: Target) -> list[Spots]:
    return [frame.spots for frame in target.key_frames[1:]] if target.key_frame_count > 1 else []


def _too_fine(plane: Plane, index: int, optics: Optics) -> Iterator[Problem]:
    for part, shape in parts(plane, "shapes"):
        # A spot's own width at half of its peak is 0.89 of the way to its first zero.
        if (times := 0.89 * max(np.divide(optics.spot_um, shape.finest_um))) > 1:
            spot = "{:.3g} × {:.3g} µm".format(*optics.spot_um)
            message = (
                f"{with_article(shape.noun)} in plane {index + 1} has finer detail than a spot "
                f"of {spot} can draw. Make it at least {math.ceil(times * 10) / 10:g} times as large."
            )
            yield Problem(index, None, message, part=part)


def parts(plane: Plane, *fields: str) -> list[tuple[tuple[str, int], Any]]:
    return [((name, index), part) for name in fields for index, part in enumerate(getattr(plane, name))]


def with_article(noun: str) -> str:
    return f"An {noun}" if noun[0] in "AEIOU" else f"A {noun}"


def inside(spots: Spots | Discs, region: Area | DarkRegion) -> np.ndarray:
    return (abs(spots.x_um - region.x_um) <= region.width_um / 2) & (
        abs(spots.y_um - region.y_um) <= region.height_um / 2
    )


def _outside(items: Spots | Discs, reach: _Reach) -> Iterator[tuple[int, str]]:
    radius_um = items.diameter_um / 2 if isinstance(items, Discs) else 0
    reach_x_um, reach_y_um = reach(items.z_um)
    out_x_um, out_y_um = abs(items.x_um) + radius_um, abs(items.y_um) + radius_um
    past_x = out_x_um > reach_x_um
    for k in np.flatnonzero(past_x | (out_y_um > reach_y_um)).tolist():
        axis, at_um, out_um = ("x", items.x_um, out_x_um) if past_x[k] else ("y", items.y_um, out_y_um)
        if isinstance(items, Discs):
            what = f"Disc {k + 1} (out to |{axis}| = {_length(out_um.item(k))})"
        else:
            what = f"Spot {k + 1} ({axis} = {_length(at_um.item(k))})"
        yield k, _out_of_field(what, axis, items.z_um.item(k), reach)


def _faint(target: Target, spots: Spots, discs: Discs) -> Iterator[Problem]:
    areas = [
        (index, *each)
        for index, plane in enumerate(target.planes)
        if plane.areas
        for each in parts(plane, "pictures", "shapes")
    ]
    brightest = max(
        [spots.power.max(initial=0), discs.power.max(initial=0), *(area.power for *_, area in areas)]
    )
    least = faintest_beside(brightest)
    advice = (
        f"Beside a power of {brightest:g}, a power must be at least {least:g}. Raise it, or leave it out."
    )
    for k in np.flatnonzero(spots.power < least).tolist():
        yield _at(spots, k, f"Spot {k + 1} (power {spots.power[k]:.3g}) is too faint. {advice}")
    for k in np.flatnonzero(discs.power < least).tolist():
        yield _at_disc(discs, k, f"Disc {k + 1} (power {discs.power[k]:.3g}) is too faint. {advice}")
    for index, part, area in areas:
        if area.power < least:
            what = f"{with_article(area.noun)} in plane {index + 1} (power {area.power:.3g})"
            yield Problem(index, None, f"{what} is too faint. {advice}", part=part)


def _out_of_field(what: str, axis: str, z_um: float, reach: _Reach) -> str:
    reach_um = reach(z_um)["xy".index(axis)]
    if reach_um > 0:
        limit = f"At z = {_depth(z_um)}, {axis} may reach {_length(reach_um)} at most"
    else:
        deepest_um = min(reach(0)) / (min(reach(0)) - min(reach(1)))
        limit = f"Its z is {_depth(z_um)}, and z may reach {_depth(deepest_um, '.3g')} at most"
    return f"{what} is outside the field. {limit}."


def in_spot_widths(spots: Spots, optics: Optics) -> np.ndarray:
    """Rows of x, y, z and charge, in units in which two spots 1 apart are just told apart."""
    spot_x_um, spot_y_um = optics.spot_um
    return np.column_stack(
        (spots.x_um / spot_x_um, spots.y_um / spot_y_um, spots.z_um / optics.depth_of_focus_um, spots.charge)
    )


def _distinct(spots: Spots, optics: Optics) -> tuple[np.ndarray, np.ndarray]:
    """The first spot at each place, and each spot's place. A thousandth of a spot width is no distance."""
    places = np.round(in_spot_widths(spots, optics) * 1000).astype(np.int64)
    _, first, place = np.unique(places.view("V32").ravel(), return_index=True, return_inverse=True)
    return first, place


def _repeated(spots: Spots, optics: Optics) -> Iterator[tuple[int, str]]:
    first, place = _distinct(spots, optics)
    for k in np.flatnonzero(first[place] != np.arange(len(spots))).tolist():
        pair = f"Spots {first[place[k]] + 1} and {k + 1}"
        where = f"x = {_length(spots.x_um[k])}, y = {_length(spots.y_um[k])}, z = {_depth(spots.z_um[k])}"
        yield k, f"{pair} are in the same place ({where}). Keep one, and give it the sum of their powers."


def crowded(target: Target, optics: Optics) -> list[Problem]:
    """Spots within a spot width of another. They can be solved, but they melt into one."""
    from scipy.spatial import KDTree

    spots = target.spots
    first, _ = _distinct(spots, optics)  # a tree is quadratic in points that coincide
    places = in_spot_widths(spots[first], optics)
    distance, nearest = KDTree(places).query(places, k=[2], distance_upper_bound=0.99)
    spot_x_um, spot_y_um = optics.spot_um
    advice = (
        f"Keep them {spot_x_um:.3g} µm apart in x, {spot_y_um:.3g} µm in y "
        f"or {_length(optics.depth_of_focus_um)} in z."
    )
    near = np.isfinite(distance[:, 0])
    return [
        _at(spots, k, f"Spot {k + 1} is too near spot {other + 1} to be told apart. {advice}")
        for k, other in sorted(zip(first[near].tolist(), first[nearest[near, 0]].tolist(), strict=True))
    ]


def _at(spots: Spots, k: int, message: str) -> Problem:
    plane = spots.plane.item(k)
    return Problem(plane, k - int(spots.plane.searchsorted(plane)), message)


def _at_disc(discs: Discs, k: int, message: str) -> Problem:
    plane = discs.plane.item(k)
    return Problem(plane, None, message, part=("discs", k - int(discs.plane.searchsorted(plane))))


def _depth(um: float, digits: str = "g") -> str:
    return f"{um:{digits}} µm" if 0 < abs(um) < 100 else f"{um / 1000:{digits}} mm"


def _length(um: float) -> str:
    return f"{um:,.0f} µm" if abs(um) >= 100 else f"{um:.3g} µm"
