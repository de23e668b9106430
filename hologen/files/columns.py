"""What the names of a spot list's columns mean, and its columns as rows in µm."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hologen.errors import InputError
from hologen.target import MAX_CHARGE, MAX_POSITION_UM, MAX_POWER, MAX_SPOTS

AXES = ("x", "y", "z")
DEFAULTS = {"power": 1.0, "charge": 0.0}

# U+FFFD is what is left of a µ that was not saved as Unicode. No other prefix lies outside ASCII.
UM_PER_UNIT = {
    **dict.fromkeys(("", "um", "μm", "\ufffdm", "micron", "micrometre", "micrometer"), 1.0),
    **dict.fromkeys(("nm", "nanometre", "nanometer"), 1e-3),
    **dict.fromkeys(("mm", "millimetre", "millimeter"), 1e3),
    **dict.fromkeys(("cm", "centimetre", "centimeter"), 1e4),
    **dict.fromkeys(("m", "metre", "meter"), 1e6),
}
# Powers are relative, so any linear unit will do.
_POWER_UNIT = re.compile(r"|[munμ\ufffd]?w|a ?u|arb( u| units?)?|rel(ative)?|norm(ali[sz]ed)?|percent")
_FILLER = re.compile(r"\b(pos|position|coord|coordinate|in(?= \S))\b")
_NAME = re.compile(r"(power|charge|[xyz](?= |$|[munμ\ufffd]m$)) ?(.*)")


@dataclass(frozen=True)
class Column:
    index: int
    label: str
    scale: float = 1.0


def words(label: str) -> str:
    """Reduce "X (µm)" and "x_µm" alike to "x μm"."""
    plain = unicodedata.normalize("NFKC", label[:200]).casefold()
    return " ".join(_FILLER.sub(" ", re.sub(r"[^\w\ufffd]|_", " ", plain)).split())


def length_um(unit: str) -> float | None:
    return UM_PER_UNIT.get(unit.removesuffix("s") if len(unit) > 3 else unit)


def names_axes(labels: Sequence[str]) -> int:
    """How many of x, y and z the labels name, in whatever unit."""
    return len({match[1] for label in labels if (match := _NAME.fullmatch(words(label)))} & set(AXES))


def find_columns(labels: Sequence[str]) -> dict[str, Column]:
    """Find x, y and z, and power and charge if they are there."""
    columns: dict[str, Column] = {}
    unusable: dict[str, str] = {}
    for index, label in enumerate(labels):
        if not (match := _NAME.fullmatch(words(label))):
            continue
        name, unit = match.groups()
        scale = length_um(unit) if name in AXES else 1.0 if _POWER_UNIT.fullmatch(unit) else None
        if scale is None and name in AXES:
            unusable[name] = f'Column "{label[:40]}": "{unit}" is not a length. Use nm, µm, mm, cm or m.'
        elif scale is None and re.search(r"[(\[/]|\bdbm?$", label.lower().replace("_", " ")):
            unusable[name] = (
                f'Column "{label[:40]}": "{unit}" is not a linear unit. Give the {name} as a ratio.'
            )
        elif scale is not None and name in columns:
            raise InputError(
                f'Columns "{columns[name].label}" and "{label[:40]}" both give {name}. Keep one.'
            )
        elif scale is not None:
            columns[name] = Column(index, label[:40], scale)
    for name, message in unusable.items():
        if name not in columns:
            raise InputError(message)
    if missing := [axis for axis in AXES if axis not in columns]:
        raise InputError(f"There is no column for {' or '.join(missing)}. A spot list needs x, y and z.")
    return columns


def check_unnamed(count: int) -> None:
    if count not in (3, 4):
        raise InputError(
            f"There are {count:,} columns without names. Give one spot a row, as x, y, z and optionally "
            "power, or name the columns."
        )


def unnamed_columns(count: int) -> dict[str, Column]:
    check_unnamed(count)
    return {name: Column(index, name) for index, name in enumerate((*AXES, "power")[:count])}


def check_count(spots: int) -> None:
    if not spots:
        raise InputError("There are no spots in it.")
    if spots > MAX_SPOTS:
        raise InputError(f"It has more than the {MAX_SPOTS:,} spots that a target may have.")


def to_rows(
    columns: Mapping[str, Column], values: Mapping[str, np.ndarray], numbers: Sequence[int]
) -> np.ndarray:
    """Return (K, 5): x, y, z in µm, power and charge. `numbers` are the rows as the person counts them."""
    rows = np.tile([0.0, 0.0, 0.0, *DEFAULTS.values()], (len(numbers), 1))
    for place, name in enumerate((*AXES, *DEFAULTS)):
        if name not in columns:
            continue
        value, scale = values[name].astype(float), columns[name].scale
        if name == "power":
            good = (value > 0) & (value <= MAX_POWER)
            rule = f"a power above 0 and up to {MAX_POWER:g}. Leave out a spot that gets no light"
        elif name == "charge":
            good = (value == value.round()) & (abs(value) <= MAX_CHARGE)
            rule = f"a whole number from −{MAX_CHARGE} to {MAX_CHARGE}"
        else:
            good = abs(value) <= MAX_POSITION_UM / scale
            rule = f"a position within {MAX_POSITION_UM / 1e6:g} m of the focus"
        if not good.all():
            row = int(good.argmin())
            raise InputError(
                f'Row {numbers[row]}, column "{columns[name].label}": {value[row]:g} is not {rule}.'
            )
        # Rounding keeps 0.2505 mm from becoming 250.50000000000003 µm.
        rows[:, place] = value if scale == 1 else (value * scale).round(8)
    return rows
