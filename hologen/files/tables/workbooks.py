"""Excel and OpenDocument workbooks, each sheet as the text of a table."""

import csv
import io
import zipfile

from hologen.errors import InputError
from hologen.extras import require
from hologen.files.disk import MAX_FILE_BYTES, in_words
from hologen.files.isolated import read_isolated

MAX_SHEETS = 100
MAX_CELLS = 3_000_000  # of all sheets, each from A1 to its last row and column
MAX_UNPACKED_BYTES = 256 * 2**20

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _COMPOUND_FILE))


def sheets_as_text(data: bytes) -> dict[str, str]:
    """The visible sheets that hold something, by name, with tabs between the cells."""
    require("python_calamine", "Reading a workbook")
    sheets = read_isolated(_load, data, "workbook")
    if not sheets:
        raise InputError("The workbook is empty.")
    return sheets


def _load(data: bytes) -> dict[str, str]:
    try:
        cells = _cells(data)
    except (InputError, MemoryError):
        raise
    except BaseException as error:  # a panic of Rust's is no Exception
        cause = str(error)[:200]
        raise InputError(f"This cannot be read as a workbook ({cause}). Save it as CSV UTF-8.") from error
    sheets = {name: _as_text(rows) for name, rows in cells.items()}
    if sum(map(len, sheets.values())) > MAX_FILE_BYTES:
        raise InputError(f"The workbook holds more than {in_words(MAX_FILE_BYTES)} of text.")
    return {name: text for name, text in sheets.items() if text.strip()}


def _cells(data: bytes) -> dict[str, list[list]]:
    from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

    entries = zipfile.ZipFile(io.BytesIO(data)).infolist() if data.startswith(_ZIP) else []
    if sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
        raise InputError(f"The workbook unpacks to more than {in_words(MAX_UNPACKED_BYTES)}.")
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    if len(book.sheet_names) > MAX_SHEETS:
        raise InputError(f"A workbook may have at most {MAX_SHEETS} sheets.")
    sheets, count = {}, 0
    for about in book.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet or about.visible != SheetVisibleEnum.Visible:
            continue
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
        last_row, last_column = sheet.end or (0, 0)
        if (count := count + (last_row + 1) * (last_column + 1)) > MAX_CELLS:
            raise InputError(
                f"A workbook may have at most {MAX_CELLS:,} cells, the empty ones between them included."
            )
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        sheets[about.name[:40]] = [[c.value if isinstance(c, CellError) else c for c in row] for row in rows]
    return sheets


def _as_text(rows: list[list]) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_spelt, row) for row in rows)
    return text.getvalue()


def _spelt(cell: object) -> str:
    if not isinstance(cell, float):
        return " ".join(str(cell).split())
    # With exactly three digits after it, a point could be taken to group thousands.
    return f"{cell:.4f}" if repr(cell)[-4:-3] == "." else repr(cell).removesuffix(".0")
