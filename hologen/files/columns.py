"""What the names of a spot list's columns mean, and its columns as rows in µm."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hologen.errors import InputError
from hologen.files.readings import Reading, listed_columns
from hologen.files.tables.reader import words
from hologen.quantities import MAX_CHARGE, MAX_POSITION_UM, MAX_POWER
from hologen.target import MAX_SPOTS

AXES = ("x", "y", "z")
DEFAULTS = {"power": 1.0, "charge": 0.0}
# Rows have these only if the list has one of them. A phase of NaN is free, and a diameter of 0 a spot.
EXTRAS = {"phase": math.nan, "diameter": 0.0}

UM_PER_UNIT = {
    **dict.fromkeys(("", "um", "μm", "micron", "micrometre", "micrometer"), 1.0),
    **dict.fromkeys(("nm", "nanometre", "nanometer"), 1e-3),
    **dict.fromkeys(("mm", "millimetre", "millimeter"), 1e3),
    **dict.fromkeys(("cm", "centimetre", "centimeter"), 1e4),
    **dict.fromkeys(("m", "metre", "meter"), 1e6),
}
_RAD_PER_UNIT = {
    **dict.fromkeys(("", "rad", "radian", "radians"), 1.0),
    **dict.fromkeys(("deg", "degree", "degrees"), math.pi / 180),
}
_EXTRA_NAME = re.compile(r"(?:(?:spot|trap|dis[ck]|cell) )?(phase|diameter)(?: (.*))?")
_UNIT_NAMES = {1e-3: "nm", 1.0: "µm", 1e3: "mm", 1e4: "cm", 1e6: "m"}
# Powers are relative, so any linear unit will do.
_POWER_UNIT = re.compile(
    r"|[munμ]?w( [cm]?m2)?|a ?u|arb( u| units?)?|rel(ative)?|norm(ali[sz]ed)?|percent|counts|ratio|fraction"
)
_NAME = re.compile(r"(power|charge|[xyz](?= |$|\Sm$)) ?(.*)")
_WHOSE = r"(?:(?:rel|relative|norm|normali[sz]ed|target|desired|spot|trap|beam|laser|optical) ?)*"
# Each of these serves only where no column has the plain name.
_OTHER_NAMES = {
    name: re.compile(rf"{_WHOSE}({pattern})(?: (.*))?")
    for name, pattern in {
        **{axis: axis for axis in AXES[:2]},
        "z": "z|depth|defocus",
        "power": "powers?|pwr|weights?|intensit(?:y|ies|ät|é)|brightness|leistung|puissance|amp(?:litudes?)?",
        "charge": "(?:topological|vortex) ?charge|oam",
    }.items()
}
_OF_NO_MEANING = re.compile(
    r"(|unnamed \d+|(spot |trap )?(id|index|no|nr|number|label|name)|spot|trap|notes?)"
)


@dataclass(frozen=True)
class Column:
    index: int
    label: str
    scale: float = 1.0
    is_amplitude: bool = False


def length_um(unit: str) -> float | None:
    return UM_PER_UNIT.get(unit.removesuffix("s") if len(unit) > 3 else unit)


def names_axes(labels: Sequence[str]) -> int:
    """How many of x, y and z the labels name, in whatever unit."""
    return len({name for label in labels for name, *_ in _meanings(label)} & set(AXES))


def meaning(label: str) -> str:
    """Which of x, y, z, power and charge a column of this name would give, if any."""
    return next((name for name, *_ in _meanings(label)), "")


def find_columns(labels: Sequence[str]) -> dict[str, Column]:
    """Find x and y, and z, power and charge if they are there."""
    columns = _named_columns(labels)
    used = {column.index for column in columns.values()}
    unknown = [
        label
        for at, label in enumerate(labels)
        if at not in used and not _OF_NO_MEANING.fullmatch(words(label))
    ]
    # Any column that is not understood may be the depth under another name.
    if missing := [axis for axis in AXES[: 3 if unknown else 2] if axis not in columns]:
        found = ", ".join(f'"{label[:40]}"' for label in labels[:10])
        raise InputError(
            f"There is no column for {' or '.join(missing)} among {found}. Name them x, y and z."
        )
    return columns


def _named_columns(labels: Sequence[str]) -> dict[str, Column]:
    found: dict[str, list[tuple[bool, Column]]] = {}
    unusable: dict[str, str] = {}
    for index, label in enumerate(labels):
        if extra := _extra_column(index, label):
            found.setdefault(extra[0], []).append((True, extra[1]))
        for name, spelling, unit, is_plain in _meanings(label):
            scale = length_um(unit) if name in AXES else 1.0 if _POWER_UNIT.fullmatch(unit) else None
            if scale is not None:
                column = Column(index, label[:40], scale, spelling.startswith("amp"))
                found.setdefault(name, []).append((is_plain, column))
            elif name in AXES:
                unusable[name] = f'Column "{label[:40]}": "{unit}" is not a length. Use nm, µm, mm, cm or m.'
            elif re.search(r"[(\[/]|\bdbm?$", label.lower().replace("_", " ")):
                unusable[name] = (
                    f'Column "{label[:40]}": "{unit}" is not a linear unit. Give the {name} as a ratio.'
                )
    for name, message in unusable.items():
        if name not in found:
            raise InputError(message)
    return {name: _the_one(name, candidates) for name, candidates in found.items()}


def _extra_column(index: int, label: str) -> tuple[str, Column] | None:
    """Only under its plain name and in a known unit. Any other, such as "phase mask", is left out."""
    if not (match := _EXTRA_NAME.fullmatch(words(label.replace("°", " deg ")))):
        return None
    word, unit = match[1], match[2] or ""
    scale = _RAD_PER_UNIT.get(unit) if word == "phase" else length_um(unit)
    return (word, Column(index, label[:40], scale)) if scale else None


def _meanings(label: str) -> list[tuple[str, str, str, bool]]:
    """None or one: what the label names, by which word, in which unit, and whether that is the plain name."""
    if match := _NAME.fullmatch(plain := words(label)):
        return [(match[1], match[1], match[2], True)]
    matches = ((name, pattern.fullmatch(plain)) for name, pattern in _OTHER_NAMES.items())
    return [(name, match[1], match[2] or "", False) for name, match in matches if match]


def _the_one(name: str, candidates: list[tuple[bool, Column]]) -> Column:
    first, *others = [column for is_plain, column in candidates if is_plain] or [c for _, c in candidates]
    if others:
        raise InputError(f'Columns "{first.label}" and "{others[0].label}" both give {name}. Keep one.')
    return first


def reading_of(
    rows: np.ndarray, labels: Sequence[str], columns: Mapping[str, Column], notes: Sequence[str] = ()
) -> Reading[np.ndarray]:
    uses = {
        column.index: _use(name, column) for name, column in columns.items() if column.index < len(labels)
    }
    flat = [] if "z" in columns else ["There is no column for z, so every spot is at z = 0."]
    return Reading(rows, listed_columns(labels, uses), [*notes, *flat])


def _use(name: str, column: Column) -> str:
    if name == "phase":
        return f"phase in {'radians' if column.scale == 1 else 'degrees'}"
    if name in (*AXES, "diameter"):
        return f"{name} in {_UNIT_NAMES[column.scale]}"
    return "amplitude, whose square is the power" if column.is_amplitude else name


def check_unnamed(count: int) -> None:
    if count not in (3, 4):
        raise InputError(
            f"There are {count:,} columns without names. Give one spot in each row, as x, y, z and "
            "optionally power, or name the columns."
        )


def unnamed_columns(count: int) -> dict[str, Column]:
    check_unnamed(count)
    return {name: Column(index, name) for index, name in enumerate((*AXES, "power")[:count])}


def check_count(spots: int) -> None:
    if not spots:
        raise InputError("There are no spots in this file.")
    if spots > MAX_SPOTS:
        raise InputError(f"It has more than the {MAX_SPOTS:,} spots that a target may have.")


def to_rows(
    columns: Mapping[str, Column], values: Mapping[str, np.ndarray], numbers: Sequence[int]
) -> np.ndarray:
    """Return the rows of `Target.from_rows`. `numbers` are the rows as the person counts them."""
    defaults = DEFAULTS | EXTRAS if EXTRAS.keys() & columns.keys() else DEFAULTS
    rows = np.tile([0.0, 0.0, 0.0, *defaults.values()], (len(numbers), 1))
    for place, name in enumerate((*AXES, *defaults)):
        if name not in columns:
            continue
        value, scale = values[name].astype(float), columns[name].scale
        if name == "power":
            good = (value > 0) & (value <= MAX_POWER)
            rule = f"a power above 0 and up to {MAX_POWER:g}. Leave out a spot that gets no light"
        elif name == "charge":
            good = (value == value.round()) & (abs(value) <= MAX_CHARGE)
            rule = f"a whole number from −{MAX_CHARGE} to {MAX_CHARGE}"
        elif name == "phase":
            good, rule = ~np.isinf(value), "a finite phase"
        elif name == "diameter":
            good = (value >= 0) & (value <= MAX_POSITION_UM / scale)
            rule = "a diameter above 0, or 0 for a spot"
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
    if "power" in columns and columns["power"].is_amplitude:
        rows[:, 3] **= 2
    if (
        "diameter" in columns
        and (both := (rows[:, 6] > 0) & ((rows[:, 4] != 0) | ~np.isnan(rows[:, 5]))).any()
    ):
        raise InputError(
            f"Row {numbers[int(both.argmax())]} is a disc, which can have no charge and no phase."
        )
    return rows
