"""What a rig can show, in the coordinates of a design, and which parts of a design it cannot."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hardware.messages import Description
from hologen.optics import Optics
from hologen.reach import Problem, problems
from hologen.target import Target

ZERO_ORDER_SPOT_WIDTHS = 8
# Planes at the very end of the reach have no width left, so generators stay within this share of it.
ROOM_DEPTH_SHARE = 0.6
FIT_MARGIN = 0.97

Triple = tuple[float, float, float]


@dataclass(frozen=True)
class Limits:
    """`origin_um` is where the zero order lies. The reach, the camera and the room are centred on it."""

    optics: Optics
    origin_um: Triple
    zero_order_um: float
    reach_um: list[Triple]  # half width, half height and z of sections, with straight edges between them
    camera_um: tuple[float, float]  # half width and half height
    travel_um: tuple[float, float]
    room_um: Triple  # half sizes of a box that is within all the others


def limits_of(description: Description) -> Limits:
    optics = Optics(**description.optics.model_dump())
    x_um, y_um, z_um = (0.0 - offset for offset in description.geometry.target_offset_um)
    focus_um = min(optics.reach_um(0))
    deepest_um = focus_um / (focus_um - min(optics.reach_um(1)))
    camera = description.camera
    half_pixel_um = camera.pixel_um / description.geometry.magnification / 2
    camera_um = (camera.width * half_pixel_um, camera.height * half_pixel_um)
    near_um, far_um = description.travel_um
    depth_um = min(ROOM_DEPTH_SHARE * deepest_um, (far_um - near_um) / 2)
    room_x_um, room_y_um = np.minimum(optics.reach_um(depth_um), camera_um).tolist()
    return Limits(
        optics=optics,
        origin_um=(x_um, y_um, z_um),
        zero_order_um=ZERO_ORDER_SPOT_WIDTHS * max(optics.spot_um),
        reach_um=[(*optics.reach_um(z), z + z_um) for z in (-deepest_um, 0, deepest_um)],
        camera_um=camera_um,
        travel_um=(near_um + z_um, far_um + z_um),
        room_um=(room_x_um, room_y_um, depth_um),
    )


def on_bench(target: Target, limits: Limits) -> Target:
    """The target as the rig will solve it, moved off the zero order if the rig's file says so."""
    return target.shifted(*(-place for place in limits.origin_um)) if any(limits.origin_um) else target


def problems_on(target: Target, limits: Limits) -> list[Problem]:
    """What cannot be solved comes first, then what can be solved but not measured."""
    moved = on_bench(target, limits)
    return [*problems(moved, limits.optics), *_past_travel(target, limits), *_unseen(moved, limits)]


def _past_travel(target: Target, limits: Limits) -> Iterator[Problem]:
    near_um, far_um = limits.travel_um
    for index, plane in enumerate(target.planes):
        if not near_um <= plane.z_um <= far_um:
            yield Problem(
                index,
                None,
                f"Plane {index + 1} (z = {plane.z_um / 1000:g} mm) is past the stage's travel, "
                f"which is from {near_um / 1000:g} to {far_um / 1000:g} mm.",
            )


def _unseen(target: Target, limits: Limits) -> Iterator[Problem]:
    spots = target.spots
    half_x_um, half_y_um = limits.camera_um
    near_focus = abs(spots.z_um) <= limits.optics.depth_of_focus_um
    reasons = {
        f"is outside the camera's field of {2 * half_x_um:,.0f} × {2 * half_y_um:,.0f} µm": (
            (abs(spots.x_um) > half_x_um) | (abs(spots.y_um) > half_y_um)
        ),
        f"is on the zero order, which outshines it. Keep it {limits.zero_order_um:.0f} µm away": (
            near_focus & (np.hypot(spots.x_um, spots.y_um) < limits.zero_order_um)
        ),
    }
    first_of_plane = np.searchsorted(spots.plane, spots.plane)
    for reason, hit in reasons.items():
        for k in np.flatnonzero(hit).tolist():
            yield Problem(int(spots.plane[k]), k - int(first_of_plane[k]), f"Spot {k + 1} {reason}.")


def scale_to_fit(target: Target, limits: Limits) -> tuple[float, float] | None:
    """Factors across and in depth, about the origin, that bring a target within the limits. None if it is."""
    moved = on_bench(target, limits)
    spots = moved.spots
    corners = [
        (abs(area.x_um) + area.width_um / 2, abs(area.y_um) + area.height_um / 2, plane.z_um)
        for plane in moved.planes
        for area in (*plane.pictures, *plane.dark)
    ]
    corners += [(0, 0, plane.z_um) for plane in moved.planes]
    places = np.column_stack((abs(spots.x_um), abs(spots.y_um), spots.z_um))
    x_um, y_um, z_um = np.vstack((places, np.reshape(corners, (-1, 3)))).T

    def across(depth: float) -> float:
        reach_x_um, reach_y_um = limits.optics.reach_um(depth * z_um)
        room_um = np.minimum((reach_x_um, reach_y_um), np.reshape(limits.camera_um, (2, 1)))
        return float((room_um / np.maximum((x_um, y_um), 1e-9)).min(initial=np.inf))

    near_um, far_um = (end_um - limits.origin_um[2] for end_um in limits.travel_um)
    if across(1) >= 1 and ((near_um <= z_um) & (z_um <= far_um)).all():
        return None
    depth = limits.room_um[2] / abs(z_um).max(initial=limits.room_um[2])
    return min(1.0, FIT_MARGIN * across(depth)), float(depth)
