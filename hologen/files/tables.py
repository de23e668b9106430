"""Spot lists as text: CSV, TSV, or columns set apart by spaces."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

import numpy as np

from hologen.errors import InputError
from hologen.files import columns as naming
from hologen.files.numbers import read_numbers, readings

MAX_TITLE_ROWS = 100
MAX_ROWS = 2**20  # blank ones too; a whole Excel sheet
MAX_ROW_LENGTH = 10_000

_Rows = Iterator[tuple[int, list[str]]]

_END = "\0"
_DELIMITERS = ("\t", ";", ",", "|", " ")
# A spreadsheet's error, such as #N/A, and a spot's label, such as #1, are not comments.
_COMMENT = re.compile(r" *(#(?![A-Z]{3,6}[!?/]|N/A|\d)|%|//)")
_BEFORE_NAMES = re.compile(r"^ *[#%/]+ *(\w+: )?")
_BLANK = {name: f"{value:g}" for name, value in naming.DEFAULTS.items()}
_UNIT_AFTER_SPACE = re.compile(r" (?=[(\[/])|(?<=/) ")
_UNIT_IN_TITLE = re.compile(
    r"\b(?:in|units?\W{1,3})\s?(nm|mm|cm|m|px|pixels|(?:nano|milli|centi)?met(?:re|er)s)\b"
)


@dataclass(frozen=True)
class _Layout:
    delimiter: str
    labels: list[str]  # empty without a header
    start: int  # the index of the first line that may hold a spot
    by_spaces: bool = False  # such a header may be a sentence, whose words are not the columns


def parse_table(text: str) -> np.ndarray:
    """Return rows of x, y, z in µm, power and charge."""
    lines = _lines(text)
    layout = _layout(lines)
    labels, body = _with_units_row(layout.labels, _body(lines, layout))
    columns = naming.find_columns(labels) if labels else naming.unnamed_columns(4)
    places = [(column.index, _BLANK.get(name, "")) for name, column in columns.items()]
    rows, cells, widest = [], [], 0
    for row, found in body:
        widest = max(widest, len(found))
        if labels and widest > len(labels):
            raise InputError(f"Row {row} has {widest} cells, but the header has {len(labels)}.")
        used = [found[index] if index < len(found) else "" for index, _ in places]
        if any(used):
            rows.append(row)
            naming.check_count(len(rows))
            cells += [cell or blank for cell, (_, blank) in zip(used, places, strict=True)]
    naming.check_count(len(rows))
    if not labels:
        naming.check_unnamed(widest)
    if layout.by_spaces and widest < len(labels):
        raise InputError(f"The header in row {layout.start} has {len(labels)} words for {widest} columns.")
    _check_title(" ".join(lines[: layout.start - bool(labels)]), columns)
    numbers = read_numbers(cells, rows, [column.label for column in columns.values()], layout.delimiter)
    return naming.to_rows(
        columns, dict(zip(columns, np.reshape(numbers, (len(rows), -1)).T, strict=True)), rows
    )


def _lines(text: str) -> list[str]:
    if "\0" in text:
        raise InputError("This is not text. Save a spot list as CSV, TSV, text, .npy or .mat.")
    text = text.rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")
    lines = text.split("\n", MAX_ROWS)
    if len(lines) > MAX_ROWS or max(map(len, lines)) > MAX_ROW_LENGTH:
        raise InputError(f"A table may have {MAX_ROWS:,} rows of {MAX_ROW_LENGTH:,} characters.")
    return [f"{line}\n" for line in lines]


def _check_title(title: str, columns: dict[str, naming.Column]) -> None:
    unit = _UNIT_IN_TITLE.search(title.lower())
    if unit and any(naming.words(columns[axis].label) == axis for axis in naming.AXES):
        raise InputError(f'The title says "{unit[0]}", but a column without a unit is in µm. Write "x (mm)".')


def _records(lines: Iterable[str], delimiter: str) -> _Rows:
    """Yield each record with the number of its last line, without blank cells at its end."""
    if delimiter == " ":
        lines = (_UNIT_AFTER_SPACE.sub("", re.sub(r"[ \t]+", " ", line.strip())) for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            while cells and not cells[-1]:
                cells.pop()
            yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"A quotation mark before row {reader.line_num} is never closed.") from error


def _split(line: str, delimiter: str) -> list[str]:
    return next(_records([line], delimiter))[1]


def _delimiter_of_numbers(line: str) -> str | None:
    for delimiter in _DELIMITERS:
        cells = _split(line, delimiter)
        if len(cells) >= 2 and all(readings(cell) for cell in cells if cell):
            return delimiter
    return None


def _layout(lines: list[str]) -> _Layout:
    top = lines[: MAX_TITLE_ROWS + 1]
    header = _header(top)
    start = header.start if header else 0
    rows = ((index, line) for index, line in enumerate(top[start:], start) if not _COMMENT.match(line))
    if header:
        # numpy.savetxt writes its header as given, whatever sets the numbers apart.
        commented = _COMMENT.match(top[start - 1])
        delimiter = _delimiter_of_numbers(next(rows, (0, "\n"))[1]) if commented else None
        return replace(header, delimiter=delimiter or header.delimiter)
    index, delimiter = next(((i, mark) for i, line in rows if (mark := _delimiter_of_numbers(line))), (0, ""))
    if not delimiter:
        raise InputError("There is no header that names x, y and z, and no row of numbers.")
    # Only a title, with its single cell, is passed over: other names may mean another order or unit.
    for row, cells in _records(top[:index], delimiter):
        if sum(map(bool, cells)) > 1 and not _COMMENT.match(cells[0]):
            raise InputError(
                f'Row {row}, "{top[row - 1].strip()[:60]}", is neither numbers nor the names x, y and z.'
            )
    if _split(top[index], delimiter) in (["0", "1", "2"], ["0", "1", "2", "3"]):
        raise InputError(
            f"Row {index + 1} may be a spot or the numbers of the columns. Name them x, y and z."
        )
    return _Layout(delimiter, [], index)


def _header(top: list[str]) -> _Layout | None:
    """The line that names the most axes. A title may name them too, so of equals it is the later one."""
    best, most = None, 2
    for index, line in enumerate(top):
        if best and _delimiter_of_numbers(line):
            break
        for delimiter in _DELIMITERS:
            labels = _split(_BEFORE_NAMES.sub("", line), delimiter)
            if (axes := naming.names_axes(labels)) >= most:
                if not best or labels != best.labels:
                    best, most = _Layout(delimiter, labels, index + 1, delimiter == " "), axes
                break
    return best


def _body(lines: list[str], layout: _Layout) -> _Rows:
    """The rows that are not blank, comments or the header over again."""
    kept = ("\n" if _COMMENT.match(line) else line for line in lines[layout.start :])
    before = 0
    # An open quotation mark swallows every row after it, and with them this closing one.
    for row, cells in _records(chain(kept, [_END]), layout.delimiter):
        if cells and cells != [_END] and cells[-1].endswith(_END):
            raise InputError(f"A quotation mark in row {layout.start + before + 1} is never closed.")
        before = row
        if cells not in ([], [_END], layout.labels):
            yield layout.start + row, cells


def _with_units_row(labels: list[str], body: _Rows) -> tuple[list[str], _Rows]:
    """Move a row of units, as Origin writes below the header, from the body into the labels."""
    row, cells = next(body, (0, []))
    if (
        not labels
        or any(map(readings, cells))
        or not any(naming.length_um(naming.words(c)) for c in cells if c)
    ):
        return labels, chain([(row, cells)], body)
    return [
        label if naming.words(unit) in ["", *naming.words(label).split()] else f"{label} ({unit})"
        for label, unit in zip_longest(labels, cells, fillvalue="")
    ], body
