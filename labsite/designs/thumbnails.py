"""Small drawings: of a target for lists, with its planes in a row and at a slant, and of a shape."""

import base64
import math
from typing import Any

import numpy as np
from django.template.loader import render_to_string

from hologen.shapes import Shape
from hologen.target import Area, Picture, Target

WIDTH, HEIGHT = 320, 150
MOST_FRAMES, MOST_DOTS, MOST_PIXELS = 7, 1200, 128
MOST_DISCS, MOST_AREAS = 400, 64
SKETCH_PIXELS = 256


def thumbnail(target: Target) -> str:
    """An SVG document. Planes are spaced by their order, not their depth, so that none hides another."""
    spots, discs = target.spots, target.discs
    areas = [(index, area) for index, plane in enumerate(target.planes) for area in plane.areas]
    paths = [
        (index, [(spot.x_um, spot.y_um), *(place[:2] for place in spot.moves)])
        for index, plane in enumerate(target.planes)
        for spot in plane.spots
        if spot.moves
    ]
    mid_x_um, mid_y_um, half_um = _square_round(target)

    count = max(len(target.planes), 1)
    # A single plane is seen from the front.
    half_height, slope = (52.0, 0.2) if count > 1 else (74.0, 0)
    half_width = min(half_height, max(28.0, (WIDTH - 24) / count / 2 - 2))
    step = min(2 * half_width + 8, (WIDTH - 24 - 2 * half_width) / max(count - 1, 1))
    order = np.argsort(np.argsort([plane.z_um for plane in target.planes], kind="stable"))
    middles = WIDTH / 2 + (order - (count - 1) / 2) * step
    # Takes a plane's own square, from -1 to 1, to the drawing.
    slant = f"matrix({half_width:.1f} {half_width * slope:.1f} 0 {half_height} 0 0)"

    def drawn(plane: Any, x_um: Any, y_um: Any) -> list[str]:
        across = (x_um - mid_x_um) / half_um * half_width
        xs, ys = (
            middles[plane] + across,
            HEIGHT / 2 + (y_um - mid_y_um) / half_um * half_height + across * slope,
        )
        return [f"{x:.1f} {y:.1f}" for x, y in zip(xs, ys, strict=True)]

    spots, discs = spots[:: 1 + len(spots) // MOST_DOTS], discs[:: 1 + len(discs) // MOST_DISCS]
    areas = areas[:: 1 + len(areas) // MOST_AREAS]
    paths = paths[:: 1 + sum(len(path) for _, path in paths) // MOST_DOTS]
    radii = np.maximum(discs.diameter_um / 2 / half_um, 0.04).round(3).tolist()
    context = {
        "frames": [f"translate({x:.1f} {HEIGHT / 2}) {slant}" for x in middles]
        if 1 < count <= MOST_FRAMES
        else [],
        "pictures": [
            {
                "transform": f"translate({middles[index]:.1f} {HEIGHT / 2}) {slant} scale({1 / half_um:.9f})",
                "left": area.x_um - mid_x_um - area.width_um / 2,
                "top": area.y_um - mid_y_um - area.height_um / 2,
                "area": area,
                "png": _small_png(area, MOST_PIXELS if len(areas) <= 8 else MOST_PIXELS // 4),
            }
            for index, area in areas
        ],
        "dots": "".join(f"M{at}h0" for at in drawn(spots.plane, spots.x_um, spots.y_um)),
        "discs": list(zip(drawn(discs.plane, discs.x_um, discs.y_um), radii, strict=True)),
        "slant": slant,
        "paths": "".join("M" + "L".join(drawn(index, *np.transpose(path))) for index, path in paths),
        "dot_width": 5 if len(spots) <= 150 else 2,
    }
    return render_to_string("designs/thumbnail.svg", context)


def _square_round(target: Target) -> tuple[float, float, float]:
    """The centre and the half side of a square that holds all of the light, with a margin."""
    spots, discs = target.spots, target.discs
    boxes = [(a.x_um, a.y_um, a.width_um, a.height_um) for plane in target.planes for a in plane.areas]
    boxes += [(*at[:2], 0, 0) for plane in target.planes for spot in plane.spots for at in spot.moves]
    points = np.column_stack((spots.x_um, spots.y_um, np.zeros((len(spots), 2))))
    circles = np.column_stack((discs.x_um, discs.y_um, discs.diameter_um, discs.diameter_um))
    rows = np.vstack((points, circles, np.reshape(boxes, (-1, 4))))
    if not len(rows):
        return 0, 0, 1
    low, high = (rows[:, :2] - rows[:, 2:] / 2).min(0), (rows[:, :2] + rows[:, 2:] / 2).max(0)
    x_um, y_um = ((low + high) / 2).tolist()
    return x_um, y_um, 1.15 * max(1, float((high - low).max()) / 2)


def light_of(shape: Shape, pixels: int) -> np.ndarray:
    """(pixels, pixels) of its intensity, over its box."""
    shares = (np.arange(pixels) + 0.5) / pixels - 0.5
    return shape.intensity(shape.x_um + shares * shape.width_um, shape.y_um + shares * shape.height_um)


def sketch_png(shape: Shape, pixels: int = SKETCH_PIXELS) -> bytes:
    """Its grey is the amplitude, in which the faint rings and tails of a beam show."""
    import cv2

    amplitude = np.sqrt(light_of(shape, pixels))
    return cv2.imencode(".png", (255 * (amplitude / (amplitude.max() or 1))).astype(np.uint8))[1].tobytes()


def _small_png(area: Area, most_pixels: int) -> str:
    """A picture can weigh megabytes. It is shrunk by maximum, which keeps thin lines."""
    if not isinstance(area, Picture):
        return base64.b64encode(sketch_png(area, most_pixels)).decode()
    pixels = area.pixels
    step = math.ceil(max(pixels.shape) / most_pixels)
    for axis, length in enumerate(pixels.shape):
        pixels = np.maximum.reduceat(pixels, np.arange(0, length, step), axis)
    return Picture.from_pixels(np.ceil(255 * pixels).astype(np.uint8)).png
