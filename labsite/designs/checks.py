"""What a rig can show, as the editor draws it, and which parts of a design it cannot."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hologen.errors import InputError
from hologen.procedures import Setup
from hologen.procedures.bench import brightness, reach
from hologen.procedures.bench.properties import FittedTwin
from hologen.procedures.bench.stack import measurable, sharing_windows
from hologen.procedures.registry import prepare
from hologen.reach import Problem, crowded
from hologen.shapes import Shape
from hologen.target import Target
from labsite.designs.examples.room import Room, deepest_um
from labsite.designs.examples.shapes import samples

# Planes at the very end of the reach have no width left, so generators stay within this share of it.
ROOM_DEPTH_SHARE = 0.6
FIT_MARGIN = 0.97

Triple = tuple[float, float, float]


@dataclass(frozen=True)
class Box:
    left: float
    right: float
    top: float
    bottom: float


@dataclass(frozen=True)
class Outline:
    """In a design's coordinates. The zero order lies at `origin_um`, the middle of the reach and the room."""

    origin_um: Triple
    zero_order_um: float
    reach_um: list[Triple]  # half width, half height and z of sections, with straight edges between them
    camera_um: Box
    travel_um: tuple[float, float]
    room_um: Triple  # half sizes of a box that is within all the others
    has_twin: bool
    disc_um: float  # the diameter of a new disc
    samples: list[Shape]  # a new shape of each kind


def outline(setup: Setup) -> Outline:
    bench, seen = setup.bench, reach.limits(setup)
    x_um, y_um, z_um = (0.0 - offset_um for offset_um in seen.offset_um)
    end_um, room = deepest_um(setup), Room.of(setup)
    camera_x_um, camera_y_um, travel_um = _half_sizes(seen)
    depth_um = min(ROOM_DEPTH_SHARE * end_um, FIT_MARGIN * travel_um)
    reach_x_um, reach_y_um = bench.reach_um(depth_um)
    return Outline(
        origin_um=(x_um, y_um, z_um),
        zero_order_um=seen.zero_order_radius_um,
        reach_um=[(*bench.reach_um(z), z + z_um) for z in (-end_um, 0, end_um)],
        camera_um=Box(*seen.x_um, *seen.y_um),
        travel_um=seen.z_um,
        room_um=(min(reach_x_um, camera_x_um), min(reach_y_um, camera_y_um), depth_um),
        has_twin=setup.get(FittedTwin) is not None,
        disc_um=room.disc_um,
        samples=list(samples(room)),
    )


def _half_sizes(seen: reach.Limits) -> list[float]:
    """How far the camera and the stage go from the zero order in x, y and z, on their shorter sides."""
    spans = zip((seen.x_um, seen.y_um, seen.z_um), seen.offset_um, strict=True)
    return [min(abs(low + offset_um), abs(high + offset_um)) for (low, high), offset_um in spans]


def errors(target: Target, setup: Setup, occupied: list[bool] | None = None) -> list[Problem]:
    """Why a run would be refused. For a design with key frames, that run is a move."""
    if target.key_frame_count == 1:
        return reach.problems(target, setup)
    # An empty trap is gone after the first key frame, so a kept one may take its place.
    if found := reach.problems(target.key_frames[0] if occupied else target, setup):
        return found
    try:
        prepare("move", setup, {"occupied": occupied}, target=target)
    except InputError as error:
        return [Problem(None, None, str(error))]
    return []


def warnings(target: Target, setup: Setup, refused: list[Problem]) -> list[Problem]:
    """What a run accepts, but will not come out, or not be measured, as drawn. One reason for each spot."""
    reasons: dict[tuple[int | None, int | None], Problem] = {}
    for problem in (*crowded(target, setup.optics), *_unmeasured(target, setup)):
        reasons.setdefault((problem.plane, problem.spot), problem)
    for problem in refused:
        reasons.pop((problem.plane, problem.spot), None)
    return [*reach.partly_seen(target, setup), *brightness.unbalanced(target, setup.bench), *reasons.values()]


def _unmeasured(target: Target, setup: Setup) -> Iterator[Problem]:
    spots = target.spots
    if not len(spots) or len(target.planes) > reach.MAX_PLANES:
        return
    clear_um = reach.limits(setup).zero_order_radius_um
    planes = spots.plane.tolist()
    in_plane = (np.arange(len(spots)) - np.searchsorted(spots.plane, spots.plane)).tolist()
    for hit, reason in (
        (
            ~measurable(spots, setup),
            f"is on the zero order, which outshines it. Keep it {np.ceil(clear_um):.0f} µm away",
        ),
        (
            sharing_windows(spots, setup),
            "is too near another spot, so the camera cannot measure their powers separately",
        ),
    ):
        for k in np.flatnonzero(hit).tolist():
            yield Problem(planes[k], in_plane[k], f"Spot {k + 1} {reason}.")


def scale_to_fit(target: Target, setup: Setup) -> tuple[float, float] | None:
    """Factors across and in depth, about the zero order, that bring a target within a rig's limits.

    None if it is as small as that already.
    """
    seen = reach.limits(setup)
    discs, offset_um = target.discs, seen.offset_um
    boxes = [
        (area.x_um, area.y_um, plane.z_um, area.width_um / 2, area.height_um / 2)
        for plane in target.planes
        for areas in (plane.areas, plane.dark)
        for area in areas
    ]
    boxes += [(-offset_um[0], -offset_um[1], plane.z_um, 0, 0) for plane in target.planes]
    boxes += [(*place, 0, 0) for plane in target.planes for spot in plane.spots for place in spot.moves]
    spots, radii_um = target.spots, discs.diameter_um / 2
    points = np.column_stack((spots.x_um, spots.y_um, spots.z_um, np.zeros((len(spots), 2))))
    circles = np.column_stack((discs.x_um, discs.y_um, discs.z_um, radii_um, radii_um))
    rows = np.vstack((points, circles, np.reshape(boxes, (-1, 5))))
    extents_um = abs(rows[:, :3] + offset_um)
    across_um, z_um = (extents_um[:, :2] + rows[:, 3:]).T, extents_um[:, 2]

    room_z_um = outline(setup).room_um[2]
    depth = float(room_z_um / z_um.max(initial=room_z_um))
    room_um = np.minimum(setup.bench.reach_um(depth * z_um), np.reshape(_half_sizes(seen)[:2], (2, 1)))
    across = float((FIT_MARGIN * room_um / np.maximum(across_um, 1e-9)).min(initial=1))
    return (across, depth) if min(across, depth) < 1 else None
