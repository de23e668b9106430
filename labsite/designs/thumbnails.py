"""A small drawing of a target for lists: its planes from left to right, seen at a slant."""

import math

import numpy as np
from django.template.loader import render_to_string

from hologen.target import Picture, Target

WIDTH, HEIGHT = 320, 150
MOST_FRAMES, MOST_DOTS, MOST_PIXELS = 7, 1200, 128


def thumbnail(target: Target) -> str:
    """An SVG document. Planes are spaced by their order, not their depth, so that none hides another."""
    spots = target.spots
    areas = [(index, picture) for index, plane in enumerate(target.planes) for picture in plane.pictures]
    edges_um = [max(abs(a.x_um) + a.width_um / 2, abs(a.y_um) + a.height_um / 2) for _, a in areas]
    half_um = 1.15 * max(1, abs(spots.x_um).max(initial=0), abs(spots.y_um).max(initial=0), *edges_um)

    count = max(len(target.planes), 1)
    half_height = 52.0
    half_width = min(half_height, max(28.0, (WIDTH - 24) / count / 2 - 2))
    step = min(2 * half_width + 8, (WIDTH - 24 - 2 * half_width) / max(count - 1, 1))
    order = np.argsort(np.argsort([plane.z_um for plane in target.planes], kind="stable"))
    middles = WIDTH / 2 + (order - (count - 1) / 2) * step
    # Takes a plane's own square, from -1 to 1, to the drawing.
    slant = f"matrix({half_width:.1f} {half_width / 5:.1f} 0 {half_height} 0 0)"

    some = spots[:: 1 + len(spots) // MOST_DOTS]
    across = some.x_um / half_um * half_width
    xs, ys = middles[some.plane] + across, HEIGHT / 2 + some.y_um / half_um * half_height + across / 5
    context = {
        "frames": [f"translate({x:.1f} {HEIGHT / 2}) {slant}" for x in middles]
        if count <= MOST_FRAMES
        else [],
        "pictures": [
            {
                "transform": f"translate({middles[index]:.1f} {HEIGHT / 2}) {slant} scale({1 / half_um:.9f})",
                "left": area.x_um - area.width_um / 2,
                "top": area.y_um - area.height_um / 2,
                "area": area,
                "png": _small_png(area),
            }
            for index, area in areas
        ],
        "dots": "".join(f"M{x:.1f} {y:.1f}h0" for x, y in zip(xs, ys, strict=True)),
        "dot_width": 5 if len(spots) <= 150 else 2,
    }
    return render_to_string("designs/thumbnail.svg", context)


def _small_png(picture: Picture) -> str:
    """A picture can weigh megabytes. It is shrunk by maximum, which keeps thin lines."""
    pixels = picture.pixels
    step = math.ceil(max(pixels.shape) / MOST_PIXELS)
    for axis, length in enumerate(pixels.shape):
        pixels = np.maximum.reduceat(pixels, np.arange(0, length, step), axis)
    return Picture.from_pixels(np.ceil(255 * pixels).astype(np.uint8)).png
