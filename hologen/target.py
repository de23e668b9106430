"""What a person asks for: planes that hold spots, discs, pictures, shapes and regions to keep dark."""

import base64
import math
import struct
from collections.abc import Iterable
from dataclasses import dataclass, fields
from itertools import groupby
from operator import attrgetter, itemgetter, not_
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, field_serializer, field_validator, model_validator

from hologen.errors import InputError, checked
from hologen.quantities import MAX_POWER, MIN_POWER, Charge, Part, Position, Power, Size
from hologen.shapes import Shape

MAX_SPOTS = 100_000
MAX_PLANES = 100_000  # a free cloud has a plane for each spot
MAX_DISCS = 5_000
MAX_KEY_FRAMES = 100
MAX_AREAS = 1_000
MAX_PICTURE_SIDE = 1024
MAX_PICTURE_PIXELS = 64 * MAX_PICTURE_SIDE**2  # of all pictures together
MAX_NAME_LENGTH = 200
MAX_POWER_RATIO = 1e12  # above that of a stack's brightest possible page to its faintest
PICTURE_PIXEL_UM = 6.0


# Dumps leave out each field of version 2 while it has its default, so stored digests and seals hold.
def _is_none(value: object) -> bool:
    return value is None


def faintest_beside(brightest: float) -> float:
    """The least power that can be computed with."""
    return max(brightest / MAX_POWER_RATIO, MIN_POWER)


class Spot(Part):
    """A focus. `power` is relative intensity; a `charge` other than 0 makes it a vortex.

    `phase_rad` is the phase of its light beside that of the others that have one, and free if None.
    `moves` has its x, y and z at each later key frame. After the last of them it stays.
    """

    x_um: Position
    y_um: Position
    power: Power = 1.0
    charge: Charge = 0
    phase_rad: float | None = Field(None, ge=-1e6, le=1e6, exclude_if=_is_none)
    moves: tuple[tuple[Position, Position, Position], ...] = Field(
        (), max_length=MAX_KEY_FRAMES - 1, fail_fast=True, exclude_if=not_
    )


class Disc(Part):
    """A round patch of light, such as covers a cell. `power` is all of it, in the same unit as a spot's."""

    x_um: Position
    y_um: Position
    diameter_um: Size
    power: Power = 1.0


class DarkRegion(Part):
    """A rectangle, given by its centre, from which light is kept away."""

    noun: ClassVar[str] = "dark region"
    x_um: Position
    y_um: Position
    width_um: Size
    height_um: Size


class Picture(Part):
    """A greyscale picture about a centre. `power` is all of its light, in the same unit as a spot's.

    `phase_png` sets the phase of its light. Its grey levels span one turn, as those of the SLM do.
    """

    noun: ClassVar[str] = "picture"
    x_um: Position = 0.0
    y_um: Position = 0.0
    pixel_um: Size = PICTURE_PIXEL_UM
    power: Power = 1.0
    png: str = Field(max_length=8 * MAX_PICTURE_SIDE**2, repr=False)
    phase_png: str | None = Field(None, max_length=8 * MAX_PICTURE_SIDE**2, repr=False, exclude_if=_is_none)

    @field_validator("png")
    @classmethod
    def _holds_light(cls, png: str) -> str:
        if not _decode(png).any():
            raise ValueError("The picture is black all over. Use a dark region instead")
        return png

    @model_validator(mode="after")
    def _phase_fits(self) -> Self:
        if self.phase_png is not None and (size := _decode(self.phase_png).shape[::-1]) != self.size:
            sizes = ["{} × {}".format(*each) for each in (size, self.size)]
            raise ValueError(f"The phase has {sizes[0]} pixels. It needs the picture's {sizes[1]}")
        return self

    @classmethod
    def from_pixels(cls, pixels: np.ndarray, phase_rad: np.ndarray | None = None, **placement: float) -> Self:
        """Make a picture from (rows, columns) of intensities, of which only the ratios matter."""
        pixels = np.asarray(pixels)
        check_intensities(pixels)
        if pixels.dtype not in (np.uint8, np.uint16):
            pixels = np.round(pixels.astype(float) / (float(pixels.max()) or 1) * 65535).astype(np.uint16)
        pngs = {"png": _encode(pixels)}
        if phase_rad is not None:
            phase_rad = np.asarray(phase_rad)
            usable = phase_rad.shape == pixels.shape and phase_rad.dtype.kind in "iuf"
            if not usable or not np.isfinite(phase_rad).all():
                raise InputError("A picture's phase must be an array of finite radians, one for each pixel.")
            levels = np.round(phase_rad.astype(float) / (2 * np.pi) * 65536) % 65536
            pngs["phase_png"] = _encode(levels.astype(np.uint16))
        return checked(cls, {**placement, **pngs})

    @property
    def size(self) -> tuple[int, int]:
        """Its columns and rows."""
        return _png_size(self.png)

    @property
    def pixels(self) -> np.ndarray:
        """(rows, columns) of float32 intensity from 0 to 1."""
        grey = _decode(self.png)
        return grey.astype(np.float32) / np.iinfo(grey.dtype).max

    @property
    def width_um(self) -> float:
        return self.size[0] * self.pixel_um

    @property
    def height_um(self) -> float:
        return self.size[1] * self.pixel_um

    @property
    def light_um2(self) -> float:
        """The integral of `intensity` over the plane."""
        return float(self.pixels.sum(dtype=float)) * self.pixel_um**2

    @property
    def has_phase(self) -> bool:
        return self.phase_png is not None

    def intensity(self, x_um: np.ndarray, y_um: np.ndarray) -> np.ndarray:
        """(len(y_um), len(x_um)) on axes of the plane: linear between the pixels' centres, and 0 outside."""
        within_x, within_y = (
            abs(x_um - self.x_um) <= self.width_um / 2,
            abs(y_um - self.y_um) <= self.height_um / 2,
        )
        return self._interpolated(self.pixels, x_um, y_um) * np.outer(within_y, within_x)

    def phase(self, x_um: np.ndarray, y_um: np.ndarray) -> np.ndarray | None:
        """In radians, or None if it is free."""
        if self.phase_png is None:
            return None
        grey = _decode(self.phase_png)
        phasors = np.exp(2j * np.pi / (np.iinfo(grey.dtype).max + 1) * grey).astype(np.complex64)
        return np.angle(self._interpolated(phasors, x_um, y_um))

    def _interpolated(self, values: np.ndarray, x_um: np.ndarray, y_um: np.ndarray) -> np.ndarray:
        for offsets_um in (x_um - self.x_um, y_um - self.y_um):
            values, last = values.T, values.shape[1] - 1
            at = (offsets_um / self.pixel_um + last / 2).clip(0, last)
            before = at.astype(int)
            share = (at - before).astype(np.float32)[:, None]
            values = values[before] * (1 - share) + values[np.minimum(before + 1, last)] * share
        return values


Area = Picture | Shape


def check_intensities(pixels: np.ndarray) -> None:
    usable = pixels.ndim == 2 and pixels.size and pixels.dtype.kind in "biuf"
    if not usable or not np.isfinite(pixels).all() or pixels.min() < 0:
        raise InputError("A picture must be a 2D array of finite intensities, none of them negative.")


def _png_size(png: str) -> tuple[int, int]:
    header = base64.b64decode(png[:32])
    if len(header) < 24 or not header.startswith(b"\x89PNG"):
        raise ValueError("This is not a PNG in base64")
    width, height = struct.unpack(">II", header[16:24])
    return width, height


def _encode(grey: np.ndarray) -> str:
    import cv2

    return base64.b64encode(cv2.imencode(".png", grey)[1].tobytes()).decode()


def _decode(png: str) -> np.ndarray:
    import cv2

    width, height = _png_size(png)
    if max(width, height) > MAX_PICTURE_SIDE:
        raise ValueError(
            f"The picture has {width} × {height} pixels. A side may have at most {MAX_PICTURE_SIDE}"
        )
    grey = cv2.imdecode(np.frombuffer(base64.b64decode(png), np.uint8), cv2.IMREAD_ANYDEPTH)
    if grey is None:
        raise ValueError("The PNG is damaged")
    return grey


class Plane(Part):
    z_um: Position
    spots: tuple[Spot, ...] = Field((), max_length=MAX_SPOTS, fail_fast=True)
    pictures: tuple[Picture, ...] = Field((), max_length=MAX_AREAS, fail_fast=True)
    dark: tuple[DarkRegion, ...] = Field((), max_length=MAX_AREAS, fail_fast=True)
    discs: tuple[Disc, ...] = Field((), max_length=MAX_DISCS, fail_fast=True, exclude_if=not_)
    shapes: tuple[Shape, ...] = Field((), max_length=MAX_AREAS, fail_fast=True, exclude_if=not_)

    @property
    def areas(self) -> tuple[Area, ...]:
        """Its pictures, then its shapes. `hologen.shapes` says what they have in common."""
        return self.pictures + self.shapes


@dataclass(frozen=True)
class Spots:
    """A target's spots as (K,) arrays, in the order of the file. `plane` indexes `Target.planes`.

    `phase_rad` is NaN where it is free.
    """

    x_um: np.ndarray
    y_um: np.ndarray
    z_um: np.ndarray
    power: np.ndarray
    charge: np.ndarray
    plane: np.ndarray
    phase_rad: np.ndarray

    def __len__(self) -> int:
        return len(self.x_um)

    def __getitem__(self, which: np.ndarray | slice) -> "Spots":
        return Spots(*(getattr(self, field.name)[which] for field in fields(self)))


@dataclass(frozen=True)
class Discs:
    """A target's discs as (K,) arrays, in the order of the file."""

    x_um: np.ndarray
    y_um: np.ndarray
    z_um: np.ndarray
    power: np.ndarray
    diameter_um: np.ndarray
    plane: np.ndarray

    def __len__(self) -> int:
        return len(self.x_um)

    @property
    def area_um2(self) -> np.ndarray:
        return math.pi / 4 * self.diameter_um**2

    def light(self, two_photon: bool) -> np.ndarray:
        """What each needs, in the unit of a spot's power. For a given signal it goes with the diameter."""
        if not (two_photon and len(self)):
            return self.power
        light = np.sqrt(self.power) * self.diameter_um
        return light * (self.power.sum() / light.sum())

    def __getitem__(self, which: np.ndarray | slice) -> "Discs":
        return Discs(*(getattr(self, field.name)[which] for field in fields(self)))


class Target(Part):
    """The target file. A draft may be empty or out of reach: `hologen.reach` holds it against a bench.

    `version` is the lowest that can hold it. With `two_photon`, the discs' powers are their two-photon
    signals, so that discs of one power and of any size excite alike.
    """

    version: Literal[1, 2] = 1
    name: str = Field("", max_length=MAX_NAME_LENGTH)
    planes: tuple[Plane, ...] = Field(max_length=MAX_PLANES, fail_fast=True)
    two_photon: bool = Field(False, exclude_if=not_)

    @field_validator("name")
    @classmethod
    def _storable(cls, name: str) -> str:
        return name.replace("\0", "")  # PostgreSQL cannot store one, and older designs must still open.

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if (spots := sum(len(plane.spots) for plane in self.planes)) > MAX_SPOTS:
            raise ValueError(f"The target has {spots:,} spots. It may have at most {MAX_SPOTS:,}")
        if (discs := sum(len(plane.discs) for plane in self.planes)) > MAX_DISCS:
            raise ValueError(f"The target has {discs:,} discs. It may have at most {MAX_DISCS:,}")
        if (areas := sum(len(plane.areas) + len(plane.dark) for plane in self.planes)) > MAX_AREAS:
            raise ValueError(
                f"The target has {areas:,} pictures, shapes and dark regions. "
                f"It may have at most {MAX_AREAS:,}"
            )
        sizes = [picture.size for plane in self.planes for picture in plane.pictures]
        if (pixels := sum(columns * rows for columns, rows in sizes)) > MAX_PICTURE_PIXELS:
            raise ValueError(
                f"The pictures have {pixels:,} pixels together. They may have at most {MAX_PICTURE_PIXELS:,}"
            )
        if spots * (frames := self.key_frame_count) > MAX_SPOTS:
            raise ValueError(
                f"The target has {spots:,} spots in each of {frames} key frames. "
                f"It may have at most {MAX_SPOTS:,} in all of them together"
            )
        self.__dict__["version"] = self._lowest_version(self.version)
        return self

    @field_serializer("version")
    def _lowest_version(self, _given: int) -> Literal[1, 2]:
        """Also taken at each dump, since `model_copy` does not validate."""
        newer = self.two_photon or any(
            plane.discs
            or plane.shapes
            or any(picture.has_phase for picture in plane.pictures)
            or any(spot.moves or spot.phase_rad is not None for spot in plane.spots)
            for plane in self.planes
        )
        return 2 if newer else 1

    @classmethod
    def from_rows(cls, rows: Any, name: str = "", *, in_order: bool = False) -> Self:
        """Make a target from rows of x, y, z in µm, then optionally power and charge.

        Phase and diameter may follow those, both together. A phase of NaN is free, and a diameter above 0
        makes a disc. The rows are gathered into planes by rising depth. `in_order` starts a plane at each
        change of depth.
        """
        try:
            table = np.asarray(rows, dtype=float)
        except (TypeError, ValueError) as error:
            raise InputError("Give the spots as rows of numbers, all of the same length.") from error
        if table.ndim != 2 or table.shape[1] not in (3, 4, 5, 7):
            raise InputError(
                "Give the spots as rows of x, y, z and optionally power and charge. These rows have the "
                f"shape {table.shape}."
            )
        if len(table) > MAX_SPOTS:
            raise InputError(f"The target has {len(table):,} spots. It may have at most {MAX_SPOTS:,}.")
        depth = itemgetter(2)
        planes = [
            _plane_of(z_um, plane)
            for z_um, plane in groupby(
                table.tolist() if in_order else sorted(table.tolist(), key=depth), depth
            )
        ]
        return checked(cls, {"name": name, "planes": planes})

    @property
    def spots(self) -> Spots:
        """Built anew on each call: a cached one would outlive a `model_copy` that changes the planes."""
        names = ("x_um", "y_um", "power", "charge", "phase_rad")
        x_um, y_um, power, charge, phase_rad, z_um, plane = self._columns("spots", names)
        return Spots(x_um, y_um, z_um, power, charge.astype(int), plane, phase_rad)

    @property
    def discs(self) -> Discs:
        x_um, y_um, power, diameter_um, z_um, plane = self._columns(
            "discs", ("x_um", "y_um", "power", "diameter_um")
        )
        return Discs(x_um, y_um, z_um, power, diameter_um, plane)

    def _columns(self, kind: str, names: tuple[str, ...]) -> list[np.ndarray]:
        """These fields of all spots or all discs, then their depths and their planes."""
        groups = list(map(attrgetter(kind), self.planes))
        items = [item for group in groups for item in group]
        columns = [np.fromiter(map(attrgetter(name), items), float, len(items)) for name in names]
        plane = np.arange(len(groups)).repeat(list(map(len, groups)))
        return [*columns, np.array([plane.z_um for plane in self.planes])[plane], plane]

    @property
    def has_areas(self) -> bool:
        """Whether any plane holds a picture, a shape or a dark region."""
        return any(plane.pictures or plane.shapes or plane.dark for plane in self.planes)

    @property
    def has_discs(self) -> bool:
        return any(plane.discs for plane in self.planes)

    @property
    def key_frame_count(self) -> int:
        return 1 + max((len(spot.moves) for plane in self.planes for spot in plane.spots), default=0)

    @property
    def key_frames(self) -> list[Self]:
        """A target without moves for each key frame, with the spots in the same order."""
        return [
            self.model_copy(
                update={"planes": tuple(p for plane in self.planes for p in _at_key_frame(plane, frame))}
            )
            for frame in range(self.key_frame_count)
        ]

    def with_powers(self, powers: np.ndarray, of: Literal["spots", "discs"] = "spots") -> Self:
        """The same target with a new power for each spot or disc, in their order, held within the limits."""
        data, powers = self.model_dump(), np.minimum(powers, MAX_POWER)
        powers = powers.clip(faintest_beside(powers.max(initial=0)))
        items = [item for plane in data["planes"] for item in plane.get(of, ())]
        for item, power in zip(items, powers.tolist(), strict=True):
            item["power"] = power
        return checked(type(self), data)

    def shifted(self, x_um: float = 0, y_um: float = 0, z_um: float = 0) -> Self:
        data = self.model_dump()
        for plane in data["planes"]:
            plane["z_um"] += z_um
            for kind in ("spots", "discs", "pictures", "shapes", "dark"):
                for item in plane.get(kind, ()):
                    item["x_um"] += x_um
                    item["y_um"] += y_um
                    if "moves" in item:
                        item["moves"] = [(x + x_um, y + y_um, z + z_um) for x, y, z in item["moves"]]
        return checked(type(self), data)


def _plane_of(z_um: float, rows: Iterable[list[float]]) -> dict[str, Any]:
    spots, discs = [], []
    for row in rows:
        part = dict(zip(("x_um", "y_um", "power", "charge"), row[:2] + row[3:5], strict=False))
        phase_rad, diameter_um = row[5:] or (math.nan, 0)
        if not math.isnan(phase_rad):
            part["phase_rad"] = phase_rad
        if not diameter_um:
            spots.append(part)
            continue
        if not part["charge"]:
            del part["charge"]
        discs.append({**part, "diameter_um": diameter_um})
    return {"z_um": z_um, "spots": spots, "discs": discs}


def _at_key_frame(plane: Plane, frame: int) -> list[Plane]:
    """The plane, split wherever a spot has left its depth."""
    placed = []
    for spot in plane.spots:
        x_um, y_um, z_um = ((spot.x_um, spot.y_um, plane.z_um), *spot.moves)[min(frame, len(spot.moves))]
        placed.append((z_um, spot.model_copy(update={"x_um": x_um, "y_um": y_um, "moves": ()})))
    groups = [(z_um, tuple(spot for _, spot in group)) for z_um, group in groupby(placed, itemgetter(0))]
    stayed = groups.pop(0)[1] if groups and groups[0][0] == plane.z_um else ()
    emptied = groups and not (stayed or plane.areas or plane.discs or plane.dark)
    rest = [] if emptied else [plane.model_copy(update={"spots": stayed})]
    return rest + [Plane(z_um=z_um, spots=spots) for z_um, spots in groups]
