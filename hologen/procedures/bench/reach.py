"""Whether a rig can show a target and see it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from hologen import reach
from hologen.errors import InputError
from hologen.procedures.bench.brightness import sampled
from hologen.procedures.bench.setup import Setup
from hologen.procedures.bench.zero_order import zero_order
from hologen.reach import Problem
from hologen.target import Area, DarkRegion, Picture, Target

MAX_PLANES = 200
_ENDS = np.array([-0.5, 0.5])


@dataclass(frozen=True)
class Limits:
    """A rig's limits in a target's own coordinates."""

    x_um: tuple[float, float]  # an upright rectangle that the camera sees whole
    y_um: tuple[float, float]
    z_um: tuple[float, float]  # that the stage can bring into focus
    offset_um: tuple[float, float, float]  # added to every target: the zero order is at minus this
    zero_order_radius_um: float


def limits(setup: Setup, z_um: float = 0) -> Limits:
    """The camera's field is that of the plane `z_um`, less the room to measure a spot at its edge."""
    bench, mapping = setup.bench, setup.mapping
    size = np.array([bench.camera.width, bench.camera.height])
    centre_um = mapping.to_target((size - 1) / 2, z_um)
    slopes = np.abs(mapping.matrix(z_um)[:, :2])
    room_px = (size - bench.window_px) / 2 - 1
    # The sensor's own shape, laid along the nearest axes and shrunk until its corners are inside.
    half_um = room_px[slopes.argmax(axis=0)] / slopes.max(axis=0)
    half_um *= (room_px / (slopes @ half_um)).min()
    (left, top), (right, bottom) = (centre_um - half_um).tolist(), (centre_um + half_um).tolist()
    near, far = sorted(map(mapping.depth_um, bench.travel_um))
    offset_um = bench.geometry.target_offset_um
    radius_um = zero_order(bench, -offset_um[2]).radius_um
    return Limits((left, right), (top, bottom), (near, far), offset_um, radius_um)


def check(target: Target, setup: Setup) -> None:
    """Raise `InputError` with the first reason why the rig cannot show the target or see it."""
    for problem in _problems(target, setup):
        raise InputError(problem.message)


def problems(target: Target, setup: Setup) -> list[Problem]:
    return list(_problems(target, setup))


def _problems(target: Target, setup: Setup) -> Iterator[Problem]:
    """The cheapest to find come first."""
    if (planes := len(target.planes)) > MAX_PLANES:
        yield Problem(None, None, f"The target has {planes:,} planes. A rig captures up to {MAX_PLANES}.")
    pupil_um = setup.bench.pupil_radius_um
    yield from (found := reach.problems(target, setup.optics, pupil_um))
    if any(offset_um := setup.bench.geometry.target_offset_um):
        moved = f"This rig moves every target by ({', '.join(f'{um:g}' for um in offset_um)}) µm."
        shifted = reach.problems(target.shifted(*offset_um), setup.optics, pupil_um)
        yield from (
            replace(problem, message=f"{moved} {problem.message}") for problem in _new(shifted, found)
        )
        found += shifted
    if planes <= MAX_PLANES:
        yield from _new(_unseen(target, setup), found)


def _new(candidates: Iterable[Problem], known: list[Problem]) -> Iterator[Problem]:
    """One reason is enough for each spot or other part."""
    places = {(problem.plane, problem.spot, problem.part) for problem in known}
    return (problem for problem in candidates if (problem.plane, problem.spot, problem.part) not in places)


def _unseen(target: Target, setup: Setup) -> Iterator[Problem]:
    spots, discs, camera = target.spots, target.discs, setup.bench.camera
    margin_px = setup.bench.window_px // 2
    last_px = np.array([camera.width, camera.height]) - 1 - margin_px
    near_um, far_um = limits(setup).z_um
    for index, plane in enumerate(target.planes):
        if not near_um - 1e-6 <= plane.z_um <= far_um + 1e-6:
            yield Problem(
                index,
                None,
                f"Plane {index + 1} (z = {plane.z_um / 1e3:g} mm) is beyond the stage's travel. "
                f"On this rig, z may run from {near_um / 1e3:.4g} to {far_um / 1e3:.4g} mm.",
            )
        for part, area in reach.parts(plane, "pictures", "shapes"):
            if not _share_seen(area, plane.z_um, setup):
                what = f"{reach.with_article(area.noun)} in plane {index + 1}"
                yield Problem(
                    index, None, _outside(what, area.x_um, area.y_um, _view(setup, plane.z_um)), part=part
                )
        for place, k in enumerate(np.flatnonzero(discs.plane == index).tolist()):
            x_um, y_um, ends_um = discs.x_um[k], discs.y_um[k], _ENDS * discs.diameter_um[k]
            if not _on_sensor(x_um + ends_um, y_um + ends_um, plane.z_um, setup).all():
                message = _outside(f"Disc {k + 1}", x_um, y_um, _view(setup, plane.z_um))
                yield Problem(index, None, message, part=("discs", place))
        numbers = np.flatnonzero(spots.plane == index)
        pixels = np.rint(setup.mapping.to_pixels(spots.x_um[numbers], spots.y_um[numbers], plane.z_um))
        if not len(outside := numbers[((pixels < margin_px) | (pixels > last_px)).any(axis=1)]):
            continue
        view = _view(setup, plane.z_um)
        for k in outside.tolist():
            message = _outside(f"Spot {k + 1}", spots.x_um[k], spots.y_um[k], view)
            yield Problem(index, k - int(numbers[0]), message)


def _outside(what: str, x_um: float, y_um: float, view: str) -> str:
    return f"{what} (x = {x_um:,.0f} µm, y = {y_um:,.0f} µm) is outside the camera's view. {view}"


def partly_seen(target: Target, setup: Setup) -> list[Problem]:
    """Pictures, shapes and dark regions that a rig can make, and that its frames do not hold whole."""
    found = []
    for index, plane in enumerate(target.planes):
        missed = [
            f"The camera sees {max(1, int(100 * share))}% of the light of {_named(area)} "
            f"in plane {index + 1}."
            for area in plane.areas
            if 0 < (share := _share_seen(area, plane.z_um, setup)) < 1
        ]
        if not all(_is_seen_whole(region, plane.z_um, setup) for region in plane.dark):
            missed.append(
                f"A dark region in plane {index + 1} is not fully in the camera's view, and only the part "
                "in view is measured."
            )
        found += [Problem(index, None, f"{sentence} {_view(setup, plane.z_um)}") for sentence in missed]
    return found


def _named(area: Area) -> str:
    return "a" + reach.with_article(area.noun)[1:]


def _view(setup: Setup, z_um: float) -> str:
    seen = limits(setup, z_um)
    return (
        f"In its plane, x may run from {seen.x_um[0]:,.0f} to {seen.x_um[1]:,.0f} µm "
        f"and y from {seen.y_um[0]:,.0f} to {seen.y_um[1]:,.0f} µm."
    )


def _on_sensor(
    x_um: np.ndarray, y_um: np.ndarray, z_um: float, setup: Setup, margin_um: float = 0
) -> np.ndarray:
    """(len(y_um), len(x_um)): true for the points of a grid that are within a margin of the sensor."""
    bench = setup.bench
    half_px = np.array([bench.camera.width, bench.camera.height]) / 2
    from_middle_px = abs(setup.mapping.to_pixels(x_um, y_um[:, None], z_um) + 0.5 - half_px)
    return (from_middle_px <= half_px + margin_um / bench.pixel_um).all(axis=-1)


def _is_seen_whole(area: Area | DarkRegion, z_um: float, setup: Setup) -> bool:
    x_um, y_um = area.x_um + _ENDS * area.width_um, area.y_um + _ENDS * area.height_um
    return bool(_on_sensor(x_um, y_um, z_um, setup).all())


def _share_seen(area: Area, z_um: float, setup: Setup) -> float:
    """Of an area's light. Its black parts may lie anywhere."""
    if _is_seen_whole(area, z_um, setup):
        return 1
    intensity, x_um, y_um = sampled(area)
    seen = _on_sensor(x_um, y_um, z_um, setup, area.width_um / len(x_um) / 2)
    inside, outside = (float(intensity[where].sum(dtype=float)) for where in (seen, ~seen))
    share = inside / (inside + outside)
    # A mode's tails never end.
    return share if isinstance(area, Picture) else round(share, 3)
