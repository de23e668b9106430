"""Picture stacks: each page is a plane."""

import math
from dataclasses import dataclass

import numpy as np

from hologen.errors import InputError, checked
from hologen.files.disk import about
from hologen.target import PICTURE_PIXEL_UM, Picture, Target, check_intensities


@dataclass(frozen=True)
class StackScale:
    """What a stack's files do not say. The planes are centred on the focus, the first nearest the lens."""

    spacing_um: float = 10_000.0
    pixel_um: float = PICTURE_PIXEL_UM

    def __post_init__(self) -> None:
        if not (0 < self.spacing_um < math.inf and 0 < self.pixel_um < math.inf):
            raise InputError("The spacing of the planes and the size of a pixel must be above 0.")


def stack_target(pages: list[np.ndarray], name: str, scale: StackScale) -> Target:
    """A grey level is as bright in one page as in any other, and a black page is an empty plane."""
    if len({page.dtype for page in pages}) > 1:
        raise InputError(
            "The pictures differ in their bits per pixel, so their brightness cannot be compared."
        )
    for index, page in enumerate(pages):
        with about(f"page {index + 1}"):
            check_intensities(page)
    light = [float(page.sum(dtype=float)) for page in pages]
    planes = []
    for index, page in enumerate(pages):
        with about(f"page {index + 1}"):
            power = light[index] / (max(light) or 1)
            pictures = [Picture.from_pixels(page, pixel_um=scale.pixel_um, power=power)] if page.any() else []
        planes.append({"z_um": (index - (len(pages) - 1) / 2) * scale.spacing_um, "pictures": pictures})
    if not any(light):
        raise InputError("It is black all over.")
    return checked(Target, {"name": name, "planes": planes})
