"""An SLM's look-up table as its maker or its user saved it: which column is what, and in which unit."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hologen.errors import InputError
from hologen.files.readings import Reading
from hologen.files.tables.numbers import read_numbers
from hologen.files.tables.reader import Kind, Table, read_table, words

MAX_TABLE_BYTES = 200_000
MAX_ENTRIES = 65_536
FORMS = (
    "A look-up table must have one of three forms: only the grey level of 2π; the grey levels for equal "
    "steps of phase, with or without an index before each; or two columns headed “grey” and “phase "
    "(rad)”."
)
# Without a unit, a phase of a smaller span is more likely in turns or in units of π than in radians.
_LEAST_SPAN_RAD, _MOST_SPAN_RAD = 1.5 * math.pi, 16
_ROLES = {
    "step": r"steps?|index|phase (level|value)s?$|^(i|n|no|nr|unnamed 0)$",
    "grey": r"gr[ae]y\w*|grau\w+|gris|gl",
    "phase": r"phase\w*|phi|φ|δφ|retardance|retardation",
    "light": r"intensit\w+|power|signal|transmission|counts|efficiency",
    "voltage": r"volt\w*|m?v",
}
_TURNS_PER_UNIT = {
    "turns": (r"2 ?(pi|π)|turns?|waves?|cycles?|wavelengths?|lambda|λ", 1.0),
    "units of π": (r"x?(pi|π)", 0.5),
    "degrees": (r"deg(rees?)?|grad", 1 / 360),
    "milliradians": (r"mrad", 1e-3 / (2 * math.pi)),
    "radians": (r"rad(ians?)?", 1 / (2 * math.pi)),
}


@dataclass(frozen=True)
class LookupTable:
    """Grey levels, with the phase of each in turns. Without `turns` they are for even steps of phase."""

    greys: np.ndarray
    turns: np.ndarray | None = None


def _role(label: str) -> str:
    plain = words(label)
    found = (role for role, pattern in _ROLES.items() if re.search(rf"\b({pattern})\b", plain))
    return next(found, "grey" if re.search(r"\b(levels?|lut)\b", plain) else "")


def _unit(label: str) -> str:
    # "0 to 2π" is a range, and no unit.
    plain = re.sub(r"\b0 (to )?2 ?(pi|π)", "", words(label.replace("°", " deg")))
    return next(
        (unit for unit, (rule, _) in _TURNS_PER_UNIT.items() if re.search(rf"\b({rule})\b", plain)), ""
    )


def _count_roles(labels: Sequence[str]) -> int:
    count = len(set(map(_role, labels[:50])) - {""})
    return count if count >= 2 else 0


_LOOKUP_TABLE = Kind(
    "look-up table",
    _count_roles,
    is_unit=lambda cell: bool(_unit(cell)),
    fewest_columns=1,
    max_rows=2 * MAX_ENTRIES,
    max_row_length=MAX_TABLE_BYTES,
)


def parse_lookup_table(data: bytes) -> Reading[LookupTable]:
    if len(data) > MAX_TABLE_BYTES:
        raise InputError(f"The file is larger than {MAX_TABLE_BYTES // 1000} kB. {FORMS}")
    table = read_table(data, _LOOKUP_TABLE)
    rows = _rows(table)
    if len(rows) == 1 and len(table.labels) < 2:
        ((row, cells),) = rows.items()
        greys = np.array(read_numbers(cells, [row] * len(cells), ["grey level"], table.delimiter))
        if len(cells) == 1:
            note = f"Its one number, {greys[0]:g}, is read as the grey level of 2π."
        else:
            note = f"Its {len(cells):,} numbers are read as the grey levels for even steps of phase."
        return Reading(LookupTable(greys), notes=[*table.notes, note])
    width = len(table.labels) or len(next(iter(rows.values())))
    for row, cells in rows.items():
        if len(cells) > width:
            raise InputError(f"Row {row} has {len(cells)} cells, but the table has {width}. {FORMS}")

    def values(*indices: int) -> np.ndarray:
        cells = [found[at] if at < len(found) else "" for found in rows.values() for at in indices]
        names = [table.labels[at][:40] if table.labels else f"{at + 1}" for at in indices]
        numbers = np.reshape(read_numbers(cells, list(rows), names, table.delimiter), (len(rows), -1)).T
        if not (abs(numbers) < 1e9).all():
            raise InputError(f"It holds a number that is far too large. {FORMS}")
        return numbers

    roles = _named_roles(table.labels)
    if "grey" not in roles or (len(roles) == 1 and width > 1):
        if width > 2:
            raise InputError(f"It has {width} columns, and their names do not say which to use. {FORMS}")
        roles = _roles_by_values(values(*range(width)), roles)
    columns = dict(zip(roles, values(*roles.values()), strict=True))
    uses = {roles["grey"]: "grey level"}
    if "phase" in roles:
        label = table.labels[roles["phase"]] if table.labels else ""
        unit = _unit(label) or _unit_by_span(columns["phase"])
        uses[roles["phase"]] = f"phase in {unit}"
        found = LookupTable(columns["grey"], columns["phase"] * _TURNS_PER_UNIT[unit][1])
    elif "step" in roles:
        uses[roles["step"]] = "step of phase"
        found = _by_steps(columns["step"], columns["grey"])
    else:
        uses[roles["grey"]] = "grey levels for even steps of phase"
        found = LookupTable(columns["grey"])
    return Reading(found, table.columns(uses, width), table.notes)


def _rows(table: Table) -> dict[int, list[str]]:
    """Also settles what only the rows can tell: a header's words, and what a lone comma is."""
    rows = dict(table.rows()) if table.delimiter else {}
    if not rows:
        raise InputError(f"The file holds no table of numbers. {FORMS}")
    if table.delimiter == "," and not table.labels and _has_decimal_commas(list(rows.values())):
        table.delimiter = "\t"
        rows = dict(table.rows())
    width = len(next(iter(rows.values())))
    if table.by_spaces and len(table.labels) != width:
        table.labels = names if len(names := _grouped(table.labels)) == width else []
    return rows


def _has_decimal_commas(rows: list[list[str]]) -> bool:
    """Whether "6,69" is one number. As two columns, one would be an index, or both would be in order."""
    if len(rows) < 2 or not all(
        re.fullmatch(r"\d{1,9}(,\d{1,18})?", ",".join(row), re.ASCII) for row in rows
    ):
        return False
    if any(len(row) == 1 or re.match(r"0\d", row[1]) for row in rows):
        return True
    first, second = np.array(rows, float).T
    return not (_is_index(first, 1) or (np.ptp(second) and _is_in_order(second)))


def _grouped(header: list[str]) -> list[str]:
    """Make two labels of the words "Grey level phase in rad"."""
    labels: list[str] = []
    for word in header:
        if labels and (_role(word) in ("", _role(labels[-1])) or not _role(labels[-1]) or word == "level"):
            labels[-1] += f" {word}"
        else:
            labels.append(word)
    return labels


def _named_roles(labels: list[str]) -> dict[str, int]:
    named = [_role(label) for label in labels]
    for role, advice in (
        (
            "light",
            "holds intensities, and not phases. Let the lab measure the grey levels, or convert the "
            "intensities to phases",
        ),
        ("voltage", "holds voltages. Such a table belongs in the SLM's own controller"),
    ):
        if role in named and not {"grey", "phase"} <= set(named):
            raise InputError(f'Column "{labels[named.index(role)][:40]}" {advice}.')
    roles = ("grey", "phase" if "phase" in named else "step")
    for role in roles:
        both = [label[:40] for label, each in zip(labels, named, strict=True) if each == role]
        if len(both) > 1 and len(labels) > 2:
            raise InputError(f'Columns "{both[0]}" and "{both[1]}" both give the {role}. Keep one.')
    return {role: named.index(role) for role in roles if named.count(role) == 1}


def _roles_by_values(columns: np.ndarray, named: dict[str, int]) -> dict[str, int]:
    """Tell one or two columns apart where their names do not."""
    if len(columns) == 1:
        if "phase" in named:
            raise InputError(f"It has phases, but no column of grey levels. {FORMS}")
        return {"grey": 0}
    if named and "grey" not in named:
        return named | {"grey": 1 - next(iter(named.values()))}
    small = [at for at in (0, 1) if np.ptp(columns[at]) <= _MOST_SPAN_RAD and (columns[at] % 1).any()]
    counting = [at for step in (1, None) for at in (0, 1) if _is_index(columns[at], step)]
    for role, places in (("phase", small), ("step", counting)):
        for at in places:
            if at != named.get("grey"):
                return {role: at, "grey": 1 - at}
    raise InputError(f"It is not clear what its two columns are. Name them. {FORMS}")


def _is_index(values: np.ndarray, step: int | None = None) -> bool:
    steps = np.diff(np.sort(values))
    return (
        len(values) > 1
        and values.min() in (0, 1)
        and steps[0] > 0
        and bool((steps == (step or steps[0])).all())
    )


def _is_in_order(values: np.ndarray) -> bool:
    return bool((np.diff(values) >= 0).all() or (np.diff(values) <= 0).all())


def _unit_by_span(phases: np.ndarray) -> str:
    if not _LEAST_SPAN_RAD <= (span := np.ptp(phases)) <= 16 * math.pi:
        raise InputError(
            f"The phase spans {span:.3g} and has no unit, so it may not be in radians. Head its column "
            "“phase (rad)”, “phase (pi)”, “phase (turns)” or “phase (deg)”."
        )
    return "radians"


def _by_steps(steps: np.ndarray, greys: np.ndarray) -> LookupTable:
    if not _is_index(steps):
        raise InputError("The steps of phase must be even and start at 0 or 1. Is a row missing or repeated?")
    steps, greys = np.sort(steps), greys[steps.argsort()]
    if steps[0] == 0 and steps[-1] in (255, 256, 360):
        return LookupTable(np.interp(np.arange(256) / 256 * max(steps[-1], 256), steps, greys))
    return LookupTable(greys)
