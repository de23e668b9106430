"""The one reader of tables: finds the header and the cells of CSV, TSV, spaced text and workbooks.

What the columns mean is for each `Kind` of table to say.
"""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest

from hologen.errors import InputError
from hologen.files.readings import Column, listed_columns
from hologen.files.tables.numbers import readings
from hologen.files.tables.workbooks import is_workbook, sheets_as_text
from hologen.files.text import decode

MAX_TITLE_ROWS = 100
MAX_ROWS = 2**20  # blank ones too; a whole Excel sheet
MAX_ROW_LENGTH = 10_000

Rows = Iterator[tuple[int, list[str]]]

_END = "\0"
_DELIMITERS = "\t;,| "
# A spreadsheet's error, such as #N/A, and a spot's label, such as #1, are not comments.
_COMMENT = re.compile(r" *(#(?![A-Z]{3,6}[!?/]|N/A|\d)|%|//|```)")
_BEFORE_NAMES = re.compile(r"^ *[#%/]+ *(\w+: )?")
_UNIT_AFTER_SPACE = re.compile(r" (?=[(\[/])|(?<=/) ")
_FILLER = re.compile(r"\b(pos|position|coord|coordinate|in(?= \S))\b")
_TOTAL = re.compile(r"(?im)^((grand |sub-?)?totals?|sum(me|ma)?|gesamt|totaal|average|mean|mittelwert):?$")
_NO_VALUE = re.compile(r"nan|inf|#?n/a|#[a-z/0]+[!?]", re.IGNORECASE)
_MARKUP = re.compile(r"\s*<(html|table|!doctype|\?xml)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Kind:
    name: str
    # How many of its columns a row of labels names, or 0 if that is no header.
    count_names: Callable[[Sequence[str]], int]
    # Tells a row from a header in a table of words. Tables of numbers have none, and may have comments,
    # spaces between their cells, a row of units and a row of totals.
    is_row: Callable[[str], bool] | None = None
    is_unit: Callable[[str], bool] = lambda _: False
    fewest_columns: int = 2
    max_rows: int = MAX_ROWS
    max_row_length: int = MAX_ROW_LENGTH


@dataclass
class Table:
    kind: Kind
    lines: list[str]
    delimiter: str = ""  # none if neither a header nor a row of numbers was found
    labels: list[str] = field(default_factory=list)  # empty without a header
    title: list[str] = field(default_factory=list)  # the lines above the header
    start: int = 0  # the index of the line below the header
    by_spaces: bool = False  # such a header may be a sentence, whose words are not the columns
    notes: list[str] = field(default_factory=list)

    def rows(self) -> Rows:
        """The rows that are not blank, comments, totals or the header again, numbered as in the file."""
        totals = 0
        for row, cells in _body(self):
            if self.kind.is_row or not _TOTAL.search("\n".join(cells)):
                yield row, cells
            elif (totals := totals + 1) <= 10:
                self.notes.append(f"Row {row} is left out, since it is a total or an average.")

    def columns(self, uses: Mapping[int, str], width: int = 0) -> list[Column]:
        """`uses` says what the column of each index was taken for. `width` serves without a header."""
        return listed_columns(self.labels or [""] * width, uses)

    def is_several_cells(self, line: str) -> bool:
        return not _COMMENT.match(line) and sum(map(bool, _split(line, self.delimiter))) > 1


def read_table(data: bytes, kind: Kind) -> Table:
    if not is_workbook(data):
        decoded = decode(data)
        table = _laid_out(decoded.text, kind)
        if kind.is_row and not decoded.is_unicode:
            table.notes.append(
                "This file is not in Unicode, so its accents are a guess. If they are wrong, save it as "
                "CSV UTF-8."
            )
        return table
    sheets = {name: _laid_out(text, kind) for name, text in sheets_as_text(data).items()}
    chosen = max(sheets, key=lambda name: bool(kind.count_names(sheets[name].labels)))
    if others := ", ".join(f'"{name}"' for name in sheets if name != chosen):
        sheets[chosen].notes.append(f'Only the sheet "{chosen}" is read, and not {others}.')
    return sheets[chosen]


def words(label: str) -> str:
    """Reduce "X (µm)" and "x_µm" alike to "x μm"."""
    plain = unicodedata.normalize("NFKC", label[:200]).casefold()
    # What is left of a lost letter stays, or a damaged "µm" would become "m".
    return " ".join(_FILLER.sub(" ", re.sub(r"[^\w\ufffd?]|_", " ", plain)).split())


def _laid_out(text: str, kind: Kind) -> Table:
    table = Table(kind, _lines(text, kind))
    _find_header(table)
    if not kind.is_row:
        _find_numbers(table)
        if table.labels:
            _join_units(table)
            above = [row for row, line in enumerate(table.title, 1) if _delimiter_of_numbers(line, 2)]
            if above:
                table.notes.append(f"The numbers above the header, from row {above[0]}, are left out.")
    return table


def _lines(text: str, kind: Kind) -> list[str]:
    if "\0" in text or _MARKUP.match(text):
        what = "not text" if "\0" in text else "a web page or XML"
        raise InputError(f"This is {what}. Save the {kind.name} as CSV UTF-8 or as .xlsx.")
    # Joining two files leaves the second one's byte order mark inside.
    text = text.rstrip("\x1a").replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
    lines = text.removesuffix("\n").split("\n", kind.max_rows)
    if len(lines) > kind.max_rows or max(map(len, lines)) > kind.max_row_length:
        raise InputError(
            f"A {kind.name} may have at most {kind.max_rows:,} rows of {kind.max_row_length:,} characters."
        )
    return [f"{line}\n" for line in lines]


def _records(lines: Iterable[str], delimiter: str, above: int = 0) -> Rows:
    """Yield each record with the number of its first line, without blank cells at its end."""
    if delimiter == " ":
        lines = (_UNIT_AFTER_SPACE.sub("", " ".join(re.split(r"[ \t]+", line.strip()))) for line in lines)
    reader, row = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), above + 1
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            while cells and not cells[-1]:
                cells.pop()
            yield row, cells
            row = above + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"A quotation mark in row {row} is never closed.") from error


def _split(line: str, delimiter: str) -> list[str]:
    return next(_records([line], delimiter))[1]


def _delimiter_of_numbers(line: str, fewest: int) -> str:
    splits = ((mark, _split(line, mark)) for mark in _DELIMITERS)
    widths = {mark: len(cells) for mark, cells in splits if all(readings(cell) for cell in cells if cell)}
    several = (mark for mark, width in widths.items() if width >= 2)
    return next(chain(several, (mark for mark, width in widths.items() if width >= fewest)), "")


def _find_header(table: Table) -> None:
    """The line that names the most columns. A title may name them too, so of equals it is the later one."""
    kind, most = table.kind, 1
    is_row = kind.is_row or (lambda line: bool(_delimiter_of_numbers(line, kind.fewest_columns)))
    marks = _DELIMITERS.strip(" ") if kind.is_row else _DELIMITERS
    for index, line in enumerate(table.lines[: MAX_TITLE_ROWS + 1]):
        if is_row(line):
            if table.labels:
                break
            continue
        splits = {mark: _split(_BEFORE_NAMES.sub("", line), mark) for mark in marks}
        counts = {mark: kind.count_names(labels) for mark, labels in splits.items()}
        found = [mark for mark in marks if counts[mark] >= most]
        mark = max(found, key=lambda mark: (mark != " ", counts[mark]), default="")
        if mark and splits[mark] != table.labels:
            most = counts[mark]
            table.delimiter, table.labels, table.by_spaces = mark, splits[mark], mark == " "
            table.title, table.start = table.lines[:index], index + 1


def _find_numbers(table: Table) -> None:
    """Let the first row of numbers say what sets the cells apart, where no header does."""
    top = islice(enumerate(table.lines), table.start, MAX_TITLE_ROWS + 1)
    rows = ((index, line) for index, line in top if line.strip() and not _COMMENT.match(line))
    marks = ((index, _delimiter_of_numbers(line, table.kind.fewest_columns)) for index, line in rows)
    if table.labels:
        # numpy.savetxt writes its header as given, whatever sets the numbers apart.
        if table.by_spaces or _COMMENT.match(table.lines[table.start - 1]):
            table.delimiter = next(marks, (0, ""))[1] or table.delimiter
        return
    table.start, table.delimiter = next(((index, mark) for index, mark in marks if mark), (0, ""))
    if not table.delimiter:
        return
    table.title = table.lines[: table.start]
    width = len(_split(table.lines[table.start], table.delimiter))
    for index, line in reversed(list(enumerate(table.title))):
        cells = _split(line, table.delimiter)
        if _COMMENT.match(line) or not cells or cells[0].endswith((":", "=")):
            continue
        numbers = sum(bool(readings(cell) or _NO_VALUE.fullmatch(cell)) for cell in cells)
        # Words above each column are a header too, though its names are unknown.
        if len(cells) == width and not numbers:
            table.labels, table.title = cells, table.title[:index]
            return
        if numbers >= 2 or (numbers and len(cells) == width):
            raise InputError(f'Row {index + 1}, "{line.strip()[:60]}", is neither a header nor all numbers.')


def _join_units(table: Table) -> None:
    """Move a row of units, as Origin writes below the header, into the labels."""
    row, units = next(_body(table), (0, []))
    is_units = any(not words(unit) or table.kind.is_unit(unit) for unit in units if unit)
    if not is_units or any(map(readings, units)):
        return
    table.start = row
    table.labels = [
        label if unit in ("", "-") or words(unit) in words(label).split() else f"{label} ({unit})"
        for label, unit in zip_longest(table.labels, units, fillvalue="")
    ]


def _body(table: Table) -> Rows:
    lines: Iterable[str] = islice(table.lines, table.start, None)
    if not table.kind.is_row:
        lines = ("\n" if _COMMENT.match(line) else line for line in lines)
    # An open quotation mark swallows the rows after it, up to the next mark or this closing row.
    for row, cells in _records(chain(lines, [_END]), table.delimiter, table.start):
        if cells in ([], [_END], table.labels):
            continue
        whole = "".join(cells)
        if whole.endswith(_END) or ("\n" in whole and any(_holds_rows(cell, table) for cell in cells)):
            raise InputError(f"A quotation mark in row {row} is never closed.")
        yield row, cells


def _holds_rows(cell: str, table: Table) -> bool:
    if "\n" not in cell or table.delimiter not in cell:
        return False
    if table.kind.is_row:
        return table.kind.is_row(cell)
    return sum(bool(readings(each.strip())) for each in cell.split("\n")[1].split(table.delimiter)) >= 2
