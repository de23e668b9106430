"""Reading a class list: a Canvas gradebook, a Moodle list, a spreadsheet or typed lines."""

import csv
import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from hologen.errors import InputError
from hologen.files.columns import words

MAX_BYTES, MAX_ROWS, MAX_STUDENTS, MAX_TITLE_ROWS, LONGEST_CELL = 2**21, 20_000, 1000, 100, 150
_DELIMITERS = "\t;,|"
_WHOSE = r"(student( s)?|primary|preferred|official|uni(versity)?|college|campus|school|institution(al)?)"
_COLUMNS = {
    "email": rf"({_WHOSE} ?)*(e ?mail|mail)( ?add?ress?e?)?|adresse (de )?courriel|.*correo.*",
    "login": r"sis login id|login( id)?|user ?name",
    "first": r"(first|given) ?names?|forename|vorname|prénom|nombre",
    "last": r"(last|family) ?name|surname|nachname|nom( de famille)?|apellido( ?s)?",
    "name": r"student( name)?|(full ?)?name",
    "canvas_id": r"id",
    "sis_id": r"sis user id",
    "section": r"section",
    "team": r"groups?|team|gruppen?",
    "role": r"roles?|rollen?",
}
_LETTER = r"[^\s<>()\[\],;:|\"]"
_ADDRESS = re.compile(rf"(?:mailto:)?(?<!{_LETTER})({_LETTER}*@{_LETTER}*)")
# Canvas gives its test student a hash for a login, in any language.
_TEST_LOGIN = re.compile(r"[0-9a-f]{40}")
_STAFF = re.compile(r"\b(teacher|instructor|ta|assistant|manager|observer|designer)\b", re.IGNORECASE)
_NO_TEAM = re.compile(r"no (groups?|team)|keine gruppen?|none|n/a|[-–—]", re.IGNORECASE)
_SUFFIX = re.compile(r"[JS]r\.?|II+|IV")
# Copying from a web page, or joining two files, leaves these unseen beside an address.
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u202a\u202c\u2060\ufeff"))
_INVISIBLE |= dict.fromkeys({*range(32), 127} - {9, 10, 13})


@dataclass(frozen=True)
class Student:
    email: str
    name: str
    team: str = ""
    # What Canvas and Moodle know the student by, to be given back in a marks file.
    listed: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Skipped:
    row: int
    text: str
    reason: str


@dataclass(frozen=True)
class Roster:
    students: list[Student]
    skipped: list[Skipped]
    notes: list[str]


def parse_roster(data: bytes, domain: str = "") -> Roster:
    """`domain` completes the logins that are not addresses."""
    text, notes = _decoded(data)
    lines, found, skipped = _lines(text), dict[str, Student](), []
    for row, cells in _records(lines):
        if reason := _not_a_student(cells):
            skipped.append(Skipped(row, lines[row - 1].strip()[:100], reason))
        elif (student := _student(row, cells, domain)).email in found:
            skipped.append(Skipped(row, student.email, "This address is listed already"))
        else:
            found[student.email] = student
        if len(found) > MAX_STUDENTS:
            raise InputError(f"It lists too many students. A course may have {MAX_STUDENTS:,}.")
        if len(skipped) > MAX_STUDENTS:
            raise InputError(f"Over {MAX_STUDENTS:,} of its rows list no new student. Is it the right file?")
    if not found:
        raise InputError("There is no email address in it. Give a column named Email, or one address a line.")
    return Roster(list(found.values()), skipped, notes)


def _decoded(data: bytes) -> tuple[str, list[str]]:
    """The text, and a warning if its encoding is a guess."""
    if len(data) > MAX_BYTES:
        raise InputError(f"A roster may have {MAX_BYTES >> 20} MB.")
    try:
        return data.decode(json.detect_encoding(data)), []
    except UnicodeDecodeError:
        # Nothing in a short list tells Windows-1252 from Mac Roman, or from their like.
        doubt = "This file is not in Unicode, so its accents are a guess. If wrong, save it as CSV UTF-8."
        return data.decode("cp1252", "replace"), [doubt]


def _lines(text: str) -> list[str]:
    if "\0" in text:
        raise InputError("This is not text. Save the roster as CSV UTF-8.")
    lines = re.split(r"\r\n|\r|\n", unicodedata.normalize("NFC", text.translate(_INVISIBLE)))
    if len(lines) > MAX_ROWS or max(map(len, lines)) > 50_000:
        raise InputError(f"A roster may have {MAX_ROWS:,} rows of 50,000 characters.")
    return lines


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def _columns(labels: list[str]) -> dict[str, int]:
    named = [words(label) for label in labels[:50]]
    matches = {key: [re.fullmatch(pattern, name) for name in named] for key, pattern in _COLUMNS.items()}
    columns = {key: list(map(bool, hits)).index(True) for key, hits in matches.items() if any(hits)}
    if "first" in columns and "last" not in columns and "name" in columns:
        columns["last"] = columns.pop("name")
    if "sis login id" not in named:  # Any other system's ID must not pass for Canvas's.
        columns.pop("canvas_id", None)
    return columns


def _records(lines: list[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """The cells of each row that is not blank, by what they hold."""
    for start, line in enumerate(lines[:MAX_TITLE_ROWS], 1):
        delimiter = max(_DELIMITERS, key=lambda mark: len(_columns(_split(line, mark))))
        columns = _columns(labels := _split(line, delimiter))
        if "@" not in line and columns.keys() & {"email", "login"}:
            yield from ((row, {}) for row, above in enumerate(lines[:start], 1) if "@" in above)
            yield from _table(lines, start, delimiter, labels)
            return
    yield from _typed(lines)


def _table(
    lines: list[str], start: int, mark: str, labels: list[str]
) -> Iterator[tuple[int, dict[str, str]]]:
    reader = csv.reader((f"{line}\n" for line in lines[start:]), delimiter=mark, skipinitialspace=True)
    columns, row = _columns(labels), start + 1
    try:
        for cells in reader:
            if any("\n" in cell and "@" in cell.strip() and mark in cell for cell in cells):
                raise InputError(f"A quotation mark in row {row} is never closed.")
            named = {key: " ".join(cells[at].split()) for key, at in columns.items() if at < len(cells)}
            if "@" in "".join(cells) and not (named.get("email") or named.get("login")):
                raise InputError(f"Row {row} has an address, but not in the column for addresses.")
            if "@" in "".join(cells) or (any(map(str.strip, cells)) and _columns(cells) != columns):
                yield row, named
            row = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"A quotation mark in row {row} is never closed.") from error


def _typed(lines: list[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Without a header: an address and a name in either order, or a mail program's list of recipients."""
    for row, line in enumerate(lines, 1):
        if "@" not in line:
            yield from [(row, {})] if line.strip() else []
            continue
        pieces = _ADDRESS.split(line)
        if len(pieces) == 3:
            pieces = [f"{pieces[0]} {pieces[2]}", pieces[1]]
        for around, address in zip(pieces[::2], pieces[1::2], strict=False):
            parts = re.split(r"[<>()\[\];|\t\"]|,(?! )|\b[^\W\d]*\d\w*\.?", around)
            name = " ".join(" ".join(part.strip(" ,:-–*•") for part in parts).split())
            yield row, {"email": address.rstrip("."), "name": name}


def _not_a_student(cells: dict[str, str]) -> str:
    login = cells.get("login", "")
    if _TEST_LOGIN.fullmatch(login) or (cells.get("name") == "Student, Test" and "@" not in login):
        return "Canvas's test student"
    if _STAFF.search(role := cells.get("role", "")) and "student" not in role.lower():
        return "Listed as staff, whom you can add by hand"
    return "" if cells.get("email") or login else "It lists no student"


def _student(row: int, cells: dict[str, str], domain: str) -> Student:
    beside, _, address = (cells.get("email") or cells["login"]).rpartition("<")
    if "@" in beside:
        raise InputError(f"Row {row} has several addresses in one cell. Give one student a row.")
    address = address.strip("'> ").removeprefix("mailto:")
    if "@" not in address and not cells.get("email"):
        if not domain:
            raise InputError(
                f'Row {row}: the login "{address[:60]}" is not an address. Give the domain that completes '
                "it, such as example.edu."
            )
        address += "@" + domain.strip().lstrip("@")
    try:
        validate_email(address)
    except ValidationError:
        raise InputError(f'Row {row}: "{address[:60]}" is not an email address.') from None
    whole = _given_name_first(cells.get("name") or beside)
    name = " ".join(f"{cells.get('first', '')} {cells.get('last', '')}".split() or whole.split())
    if max(map(len, [name, *cells.values()])) > 1000 or max(len(name), len(address)) > LONGEST_CELL:
        raise InputError(f"Row {row}: a name or an address may have {LONGEST_CELL} characters.")
    listed = {key: cells[key] for key in ("canvas_id", "sis_id", "login", "section") if cells.get(key)}
    team = "" if _NO_TEAM.fullmatch(team := cells.get("team", "")) else team[:LONGEST_CELL]
    return Student(address.lower(), name, team, listed | {"email": address})


def _given_name_first(name: str) -> str:
    last, _, first = name.rpartition(",")
    if last and _SUFFIX.fullmatch(first.strip()):
        family, _, given = last.rpartition(",")
        return f"{given} {family}".strip() + f",{first}"
    return f"{first} {last}"
