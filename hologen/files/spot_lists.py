"""Spot lists as tables."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hologen.errors import InputError
from hologen.files import columns as naming
from hologen.files.readings import Reading
from hologen.files.tables.numbers import are_indices, read_numbers
from hologen.files.tables.reader import Kind, Table, read_table, words

_BLANK = {name: f"{value:g}" for name, value in naming.DEFAULTS.items()} | dict.fromkeys(naming.EXTRAS, "0")
_UNIT_IN_TITLE = re.compile(
    r"(?:\b(?:in|units?\W{1,3})\s?|[(\[])(nm|mm|cm|m|px|pixels|(?:nano|milli|centi)?met(?:re|er)s)\b"
)


def _count_axes(labels: Sequence[str]) -> int:
    axes = naming.names_axes(labels)
    return axes if axes >= 2 else 0


_SPOT_LIST = Kind("spot list", _count_axes, is_unit=lambda cell: bool(naming.length_um(words(cell))))


def parse_spot_list(data: bytes) -> Reading[np.ndarray]:
    """Return the rows of `Target.from_rows`."""
    table = read_table(data, _SPOT_LIST)
    if not table.delimiter:
        raise InputError("There is no header that names x, y and z, and no row of numbers.")
    labels = table.labels
    columns = naming.find_columns(labels) if labels else naming.unnamed_columns(4)
    places = [(column.index, _BLANK.get(name, "")) for name, column in columns.items()]
    rows, cells, blanks, widest = [], [], [], 0
    for row, found in table.rows():
        widest = max(widest, len(found))
        if labels and widest > len(labels):
            raise InputError(f"Row {row} has {widest} cells, but the header has {len(labels)}.")
        used = [found[index] if index < len(found) else "" for index, _ in places]
        if any(used):
            rows.append(row)
            naming.check_count(len(rows))
            blanks += [not cell for cell in used]
            cells += [cell or blank for cell, (_, blank) in zip(used, places, strict=True)]
    naming.check_count(len(rows))
    if not labels:
        _check_unnamed(table, rows[0], cells, widest)
    if table.by_spaces and widest < len(labels):
        raise InputError(f"The header in row {table.start} has {len(labels)} words for {widest} columns.")
    _check_title("".join(table.title), columns)
    numbers = read_numbers(cells, rows, [column.label for column in columns.values()], table.delimiter)
    values = dict(zip(columns, np.reshape(numbers, (len(rows), -1)).T, strict=True))
    if "phase" in columns:
        values["phase"][blanks[list(columns).index("phase") :: len(columns)]] = np.nan
    spots = naming.to_rows(columns, values, rows)
    return replace(naming.reading_of(spots, labels or [""] * widest, columns, table.notes), rows=rows)


def _check_unnamed(table: Table, first_row: int, cells: list[str], width: int) -> None:
    """`cells` has four for each row."""
    naming.check_unnamed(width)
    for row, line in enumerate(table.title, 1):
        if table.is_several_cells(line):
            raise InputError(
                f'Row {row}, "{line.strip()[:60]}", is neither numbers nor the names x, y and z.'
            )
    if cells[:width] == ["0", "1", "2", "3"][:width]:
        raise InputError(
            f"It is not clear whether row {first_row} is a spot or the numbers of the columns. Name the "
            "columns x, y and z."
        )
    first = cells[::4]
    if width == 4 and len(first) > 2 and are_indices(first):
        raise InputError(
            "It is not clear whether the first column is x or the numbers of the spots. Name the columns."
        )


def _check_title(title: str, columns: dict[str, naming.Column]) -> None:
    unit = _UNIT_IN_TITLE.search(title.lower())
    if unit and any(words(columns[axis].label) == axis for axis in naming.AXES if axis in columns):
        raise InputError(
            f'The title says "{unit[0].lstrip("([")}", but a column without a unit is read in µm. Put the '
            'unit into the names of the columns, as in "x (mm)".'
        )
