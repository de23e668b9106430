"""What a person asks for: planes that hold spots, pictures and regions to keep dark."""

import base64
import struct
from dataclasses import dataclass, fields
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from hologen.errors import InputError, checked

MAX_SPOTS = 100_000
MAX_PLANES = 100_000  # a free cloud has a plane for each spot
MAX_AREAS = 32
MAX_PICTURE_SIDE = 1024
MAX_CHARGE = 50
MAX_NAME_LENGTH = 200
MAX_POSITION_UM = 1e7
MIN_POWER, MAX_POWER = 1e-30, 1e30
MAX_POWER_RATIO = 1e12  # above that of a stack's brightest possible page to its faintest
PICTURE_PIXEL_UM = 6.0

Position = Annotated[float, Field(ge=-MAX_POSITION_UM, le=MAX_POSITION_UM)]
Size = Annotated[float, Field(ge=1e-3, le=MAX_POSITION_UM)]
Power = Annotated[float, Field(gt=0, le=MAX_POWER)]


def faintest_beside(brightest: float) -> float:
    """The least power that can be computed with."""
    return max(brightest / MAX_POWER_RATIO, MIN_POWER)


class _Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Spot(_Value):
    """A focus. `power` is relative intensity; a `charge` other than 0 makes it a vortex."""

    x_um: Position
    y_um: Position
    power: Power = 1.0
    charge: int = Field(0, ge=-MAX_CHARGE, le=MAX_CHARGE)


class DarkRegion(_Value):
    """A rectangle, given by its centre, from which light is kept away."""

    x_um: Position
    y_um: Position
    width_um: Size
    height_um: Size


class Picture(_Value):
    """A greyscale picture about a centre. `power` is all of its light, in the same unit as a spot's."""

    x_um: Position = 0.0
    y_um: Position = 0.0
    pixel_um: Size = PICTURE_PIXEL_UM
    power: Power = 1.0
    png: str = Field(max_length=8 * MAX_PICTURE_SIDE**2, repr=False)

    @field_validator("png")
    @classmethod
    def _holds_light(cls, png: str) -> str:
        if not _decode(png).any():
            raise ValueError("The picture is black all over. Use a dark region instead")
        return png

    @classmethod
    def from_pixels(cls, pixels: np.ndarray, **placement: float) -> Self:
        """Make a picture from (rows, columns) of intensities. Only their ratios matter."""
        import cv2

        pixels = np.asarray(pixels)
        check_intensities(pixels)
        if pixels.dtype not in (np.uint8, np.uint16):
            pixels = np.round(pixels.astype(float) / (float(pixels.max()) or 1) * 65535).astype(np.uint16)
        png = base64.b64encode(cv2.imencode(".png", pixels)[1].tobytes()).decode()
        return checked(cls, {**placement, "png": png})

    @property
    def pixels(self) -> np.ndarray:
        """(rows, columns) of float32 intensity from 0 to 1."""
        grey = _decode(self.png)
        return grey.astype(np.float32) / np.iinfo(grey.dtype).max

    @property
    def width_um(self) -> float:
        return _png_size(self.png)[0] * self.pixel_um

    @property
    def height_um(self) -> float:
        return _png_size(self.png)[1] * self.pixel_um


def check_intensities(pixels: np.ndarray) -> None:
    usable = pixels.ndim == 2 and pixels.size and pixels.dtype.kind in "biuf"
    if not usable or not np.isfinite(pixels).all() or pixels.min() < 0:
        raise InputError("A picture is a 2D array of finite intensities, none of them negative.")


def _png_size(png: str) -> tuple[int, int]:
    header = base64.b64decode(png[:32])
    if len(header) < 24 or not header.startswith(b"\x89PNG"):
        raise ValueError("This is not a PNG in base64")
    width, height = struct.unpack(">II", header[16:24])
    return width, height


def _decode(png: str) -> np.ndarray:
    import cv2

    width, height = _png_size(png)
    if max(width, height) > MAX_PICTURE_SIDE:
        raise ValueError(f"The picture has {width} × {height} pixels. A side may have {MAX_PICTURE_SIDE}")
    grey = cv2.imdecode(np.frombuffer(base64.b64decode(png), np.uint8), cv2.IMREAD_ANYDEPTH)
    if grey is None:
        raise ValueError("The PNG is damaged")
    return grey


class Plane(_Value):
    z_um: Position
    spots: tuple[Spot, ...] = Field((), max_length=MAX_SPOTS, fail_fast=True)
    pictures: tuple[Picture, ...] = Field((), max_length=MAX_AREAS, fail_fast=True)
    dark: tuple[DarkRegion, ...] = Field((), max_length=MAX_AREAS, fail_fast=True)


@dataclass(frozen=True)
class Spots:
    """A target's spots as (K,) arrays, in the order of the file. `plane` indexes `Target.planes`."""

    x_um: np.ndarray
    y_um: np.ndarray
    z_um: np.ndarray
    power: np.ndarray
    charge: np.ndarray
    plane: np.ndarray

    def __len__(self) -> int:
        return len(self.x_um)

    def __getitem__(self, which: np.ndarray | slice) -> "Spots":
        return Spots(*(getattr(self, field.name)[which] for field in fields(self)))


class Target(_Value):
    """The target file. A draft may be empty or out of reach: `hologen.reach` holds it against a bench."""

    version: Literal[1] = 1
    name: str = Field("", max_length=MAX_NAME_LENGTH)
    planes: tuple[Plane, ...] = Field(max_length=MAX_PLANES, fail_fast=True)

    @field_validator("name")
    @classmethod
    def _storable(cls, name: str) -> str:
        return name.replace("\0", "")  # PostgreSQL cannot store one, and older designs must still open.

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if (spots := sum(len(plane.spots) for plane in self.planes)) > MAX_SPOTS:
            raise ValueError(f"The target has {spots:,} spots. It may have {MAX_SPOTS:,}")
        if (areas := sum(len(plane.pictures) + len(plane.dark) for plane in self.planes)) > MAX_AREAS:
            raise ValueError(f"The target has {areas} pictures and dark regions. It may have {MAX_AREAS}")
        return self

    @classmethod
    def from_rows(cls, rows: Any, name: str = "", *, in_order: bool = False) -> Self:
        """Make a target from rows of x, y, z in µm, then optionally power and charge.

        Spots are gathered into planes by rising depth. `in_order` starts a plane at each change of depth.
        """
        try:
            table = np.asarray(rows, dtype=float)
        except (TypeError, ValueError) as error:
            raise InputError("Spots are rows of numbers, all of one length.") from error
        if table.ndim != 2 or not 3 <= table.shape[1] <= 5:
            raise InputError(f"Spots are rows of x, y, z and optionally power and charge, not {table.shape}.")
        if len(table) > MAX_SPOTS:
            raise InputError(f"The target has {len(table):,} spots. It may have {MAX_SPOTS:,}.")
        depth, keys = itemgetter(2), ("x_um", "y_um", "power", "charge")
        planes = [
            {"z_um": z_um, "spots": [dict(zip(keys, row[:2] + row[3:], strict=False)) for row in plane]}
            for z_um, plane in groupby(
                table.tolist() if in_order else sorted(table.tolist(), key=depth), depth
            )
        ]
        return checked(cls, {"name": name, "planes": planes})

    @property
    def spots(self) -> Spots:
        """Built anew on each call: a cached one would outlive a `model_copy` that changes the planes."""
        spots = [spot for plane in self.planes for spot in plane.spots]
        x_um, y_um, power, charge = (
            np.fromiter(map(attrgetter(name), spots), float, len(spots))
            for name in ("x_um", "y_um", "power", "charge")
        )
        plane = np.arange(len(self.planes)).repeat([len(plane.spots) for plane in self.planes])
        z_um = np.array([plane.z_um for plane in self.planes])[plane]
        return Spots(x_um, y_um, z_um, power, charge.astype(int), plane)

    @property
    def has_areas(self) -> bool:
        """Whether any plane holds a picture or a dark region."""
        return any(plane.pictures or plane.dark for plane in self.planes)

    def with_powers(self, powers: np.ndarray) -> Self:
        """The same target with a new power for each spot, in the order of `spots`, held within the limits."""
        data, powers = self.model_dump(), np.minimum(powers, MAX_POWER)
        powers = powers.clip(faintest_beside(powers.max(initial=0)))
        spots = [spot for plane in data["planes"] for spot in plane["spots"]]
        for spot, power in zip(spots, powers.tolist(), strict=True):
            spot["power"] = power
        return checked(type(self), data)

    def shifted(self, x_um: float = 0, y_um: float = 0, z_um: float = 0) -> Self:
        data = self.model_dump()
        for plane in data["planes"]:
            plane["z_um"] += z_um
            for item in (*plane["spots"], *plane["pictures"], *plane["dark"]):
                item["x_um"] += x_um
                item["y_um"] += y_um
        return checked(type(self), data)
