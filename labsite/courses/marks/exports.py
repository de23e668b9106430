"""A course's marks as files. Those for Canvas and Moodle have the released ones. No submission is a blank."""

import html
import re

from labsite.core.spreadsheets import csv_text, inert
from labsite.courses.marks.gradebook import Entry, Row, columns_of, rows_of, students_of
from labsite.courses.models import Assignment, Course


def _released(course: Course) -> tuple[list[Assignment], list[Row]]:
    assignments = list(course.assignments.filter(released=True))
    return assignments, rows_of(students_of(course), assignments)


def gradebook(course: Course) -> str:
    """For a spreadsheet: all that the gradebook shows, released or not."""
    assignments = columns_of(course)
    titles = [title for each in assignments for title in (each.title, f"{each.title} (status)")]
    possible = [cell for each in assignments for cell in (each.spec.points, "")]
    table: list[list[object]] = [
        ["Student", "Email", "Team", *titles, "Total"],
        ["Points possible", "", "", *possible, round(sum(each.spec.points for each in assignments), 2)],
    ]
    for row in rows_of(students_of(course), assignments):
        cells = [cell for entry in row.entries for cell in (entry.total, _status(entry))]
        table.append([str(row.student), row.student.user.email, row.student.team.name, *cells, row.total])
    return csv_text(table)


def _status(entry: Entry) -> str:
    return entry.status.label + ", late" * entry.late


def canvas(course: Course) -> str:
    """Canvas matches by its own ID, then by the SIS ids. An id of ours would name someone else."""
    assignments, rows = _released(course)
    # Canvas reads a number in brackets after a title as the id of one of its own assignments.
    titles = [re.sub(r"\((\d+)\)$", r"[\1]", assignment.title) for assignment in assignments]
    table: list[list[object]] = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *titles],
        ["    Points Possible", "", "", "", "", *(assignment.spec.points for assignment in assignments)],
    ]
    for row in rows:
        student = row.student
        listed = {"login": student.user.email} | student.listed
        ids = [listed.get(key, "") for key in ("canvas_id", "sis_id", "login", "section")]
        table.append([str(student), *ids, *(entry.total for entry in row.entries)])
    return csv_text(table)


def moodle(course: Course) -> str:
    """Moodle matches by address, older versions in its own letter case, which is therefore kept."""
    assignments, rows = _released(course)
    titles = [f"{assignment.title} ({kind})" for assignment in assignments for kind in ("Real", "Feedback")]
    table: list[list[object]] = [["Full name", "Email address", *titles]]
    for row in rows:
        student = row.student
        cells = [cell for entry in row.entries for cell in (entry.total, _feedback(entry.comment))]
        table.append([str(student), student.listed.get("email", student.user.email), *cells])
    return csv_text(table)


def _feedback(comment: str) -> str:
    """Moodle reads it as HTML, and would show an apostrophe before each bullet. A word joiner is not seen."""
    return inert(html.escape(comment, quote=False), guard="\u2060")


FORMATS = {"gradebook": gradebook, "canvas": canvas, "moodle": moodle}
