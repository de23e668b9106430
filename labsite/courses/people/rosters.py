"""Reading a class list: a Canvas gradebook, a Moodle list, a spreadsheet or typed lines."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from hologen.errors import InputError
from hologen.files.readings import Column
from hologen.files.tables.reader import Kind, Table, read_table, words

MAX_BYTES, MAX_ROWS, MAX_STUDENTS, LONGEST_CELL = 2**21, 20_000, 1000, 150
TEAM = "team"
_WHOSE = r"(student( s)?|primary|preferred|official|uni(versity)?|college|campus|school|institution(al)?)"
_MAIL = r"(e ?mail|mail|e ?post)( ?(add?r\w*|id))?"
_COLUMNS = {
    "email": rf"({_WHOSE} ?)*{_MAIL}|adresse (de )?(courriel|e ?mail)|courriel|.*correo.*|indirizzo e ?mail",
    "login": r"sis login id|login( id)?|user ?name|net ?id|gebruikersnaam|benutzername|anmeldename",
    "first": r"(student )?((first|given) ?names?|forename)|vorname|voornaam|prénom|nombre|nome|f[öo]rna[mv]n",
    "last": (
        r"(student )?((last|family) ?name|surname)|nachname|achternaam|nom( de famille)?|apellido( ?s)?"
        r"|cognome|sobrenome|efternamn|e[ft]ternavn"
    ),
    "name": r"student( name)?|(full |display )?name|fullname|naam",
    "canvas_id": r"(canvas user )?id",
    "sis_id": r"sis user id",
    "section": r"sections?",
    "team": r"(lab |project )?(groups?|teams?)( name)?|gruppen?|groep(en)?|groupes?|grupos?|grupp[io]|équipe",
    "role": r"roles?|rol(len?)?|rôles?",
}
_USES = {
    "email": "address",
    "login": "login",
    "first": "first name",
    "last": "last name",
    "name": "name",
    "canvas_id": "Canvas's ID, for the file of marks",
    "sis_id": "student number, for the file of marks",
    "section": "section, for the file of marks",
    "team": TEAM,
    "role": "role, to leave out the staff",
}
_SOMEONE_ELSES = re.compile(
    r"advis|supervis|tutor|teacher|instructor|parent|guardian|emergency|mentor|partner"
)
_LETTER = r"[^\s<>()\[\],;:|\"]"
_ADDRESS = re.compile(rf"(?:mailto:)?(?<!{_LETTER})({_LETTER}*@{_LETTER}*)")
# Canvas gives its test student a hash for a login, in any language.
_TEST_LOGIN = re.compile(r"[0-9a-f]{40}")
_PREVIEW_LOGIN = re.compile(r"_previewuser($|@)", re.IGNORECASE)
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
    columns: list[Column]


def parse_roster(data: bytes, domain: str = "") -> Roster:
    """`domain` completes the logins that are not addresses."""
    if len(data) > MAX_BYTES:
        raise InputError(f"A roster may have at most {MAX_BYTES >> 20} MB.")
    table, found, skipped = read_table(data, _ROSTER), dict[str, Student](), []
    columns = _columns(table.labels)
    for row, cells in _listed(table, columns) if table.labels else _typed(table):
        if reason := _not_a_student(cells):
            skipped.append(Skipped(row, _cleaned(table.lines[row - 1])[:100], reason))
        elif (student := _student(row, cells, domain)).email in found:
            skipped.append(Skipped(row, student.email, "This address is listed already"))
        else:
            found[student.email] = student
        if len(found) > MAX_STUDENTS:
            raise InputError(f"It lists too many students. A course may have at most {MAX_STUDENTS:,}.")
        if len(skipped) > MAX_STUDENTS:
            raise InputError(f"Over {MAX_STUDENTS:,} of its rows list no new student. Is it the right file?")
    if not found:
        raise InputError("There is no email address in it. Give a column named Email, or one address a line.")
    uses = {at: _USES[key] for key, at in columns.items()}
    return Roster(list(found.values()), skipped, table.notes, table.columns(uses))


def _columns(labels: Sequence[str]) -> dict[str, int]:
    named = [words(label) for label in labels[:50]]
    matches = {key: [re.fullmatch(pattern, name) for name in named] for key, pattern in _COLUMNS.items()}
    columns = {key: list(map(bool, hits)).index(True) for key, hits in matches.items() if any(hits)}
    mails = [
        at for at, name in enumerate(named) if re.search(rf"\b{_MAIL}\b", name) and len(name.split()) < 5
    ]
    mails = [at for at in mails if not _SOMEONE_ELSES.search(named[at])]
    if len(mails) == 1 and len(labels) > 1 and not columns.keys() & {"email", "login"}:
        columns["email"] = mails[0]
    if "first" in columns and "last" not in columns and "name" in columns:
        columns["last"] = columns.pop("name")
    if {"first", "last"} <= columns.keys():
        columns.pop("name", None)
    if not {"sis login id", "canvas user id"} & set(
        named
    ):  # Any other system's ID must not pass for Canvas's.
        columns.pop("canvas_id", None)
    return columns


def _count_columns(labels: Sequence[str]) -> int:
    return len(columns) if (columns := _columns(labels)).keys() & {"email", "login"} else 0


_ROSTER = Kind("roster", _count_columns, lambda line: "@" in line, max_rows=MAX_ROWS, max_row_length=50_000)


def _cleaned(text: str) -> str:
    return unicodedata.normalize("NFC", text.translate(_INVISIBLE)).strip()


def _listed(table: Table, columns: dict[str, int]) -> Iterator[tuple[int, dict[str, str]]]:
    """The cells of each row, by what they hold."""
    yield from ((row, {}) for row, line in enumerate(table.title, 1) if "@" in line)
    for row, cells in table.rows():
        named = {key: " ".join(_cleaned(cells[at]).split()) for key, at in columns.items() if at < len(cells)}
        if "login" in named:  # Brightspace puts this before each of its IDs.
            named["login"] = named["login"].removeprefix("#")
        has_address = "@" in "".join(cells)
        if has_address and not (named.get("email") or named.get("login")):
            raise InputError(f"Row {row} has an address, but not in the column for addresses.")
        if has_address or _columns(cells) != columns:
            yield row, named


def _typed(table: Table) -> Iterator[tuple[int, dict[str, str]]]:
    """Without a header: an address and a name in either order, or a mail program's list of recipients."""
    lines = list(map(_cleaned, table.lines))
    first = next(filter(None, lines), "")
    crowded = [row for row, line in enumerate(lines, 1) if line.count("@") > 1 and "<" not in line]
    # Bare addresses may share a line. With other cells or below a heading, they are the columns of a table.
    for row in crowded:
        if "@" not in first or re.search(r"\w", _ADDRESS.sub("", lines[row - 1])):
            raise InputError(
                f"Row {row} has several addresses. Name the column of the students' addresses Email."
            )
    if "@" not in first:
        table.notes.append("No row names a column Email, so each line is read as an address and a name.")
    for row, line in enumerate(lines, 1):
        if "@" not in line:
            yield from [(row, {})] if line else []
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
    if _PREVIEW_LOGIN.search(login):
        return "Blackboard's preview user"
    if _STAFF.search(role := cells.get("role", "")) and "student" not in role.lower():
        return "Listed as staff, whom you can add under “Add one person”"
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
        raise InputError(f"Row {row}: a name or an address may have at most {LONGEST_CELL} characters.")
    listed = {key: cells[key] for key in ("canvas_id", "sis_id", "login", "section") if cells.get(key)}
    team = "" if _NO_TEAM.fullmatch(team := cells.get("team", "")) else team[:LONGEST_CELL]
    return Student(address.lower(), name, team, listed | {"email": address})


def _given_name_first(name: str) -> str:
    last, _, first = name.rpartition(",")
    if last and _SUFFIX.fullmatch(first.strip()):
        family, _, given = last.rpartition(",")
        return f"{given} {family}".strip() + f",{first}"
    return f"{first} {last}"
