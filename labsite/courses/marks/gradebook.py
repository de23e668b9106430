"""Where each student stands with each assignment. Any number take two queries."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q, QuerySet, TextChoices

from labsite.courses.marks.counts import extensions_of
from labsite.courses.models import Assignment, Course, Enrolment, Role, Submission, total_of


class Status(TextChoices):
    OPEN = "open", "Not submitted yet"
    MISSING = "missing", "Missing"
    TO_MARK = "to_mark", "To mark"
    MARKED = "marked", "Marked"


@dataclass(frozen=True)
class Entry:
    assignment: Assignment
    due_at: datetime | None
    status: Status
    submission: int | None = None
    total: float | None = None
    late: bool = False
    comment: str = ""


@dataclass(frozen=True)
class Row:
    student: Enrolment
    entries: list[Entry]

    @property
    def total(self) -> float:
        return round(sum(entry.total or 0 for entry in self.entries), 2)


def columns_of(course: Course) -> list[Assignment]:
    """An assignment that was made a draft again keeps its column, if it has submissions."""
    submitted = Submission.objects.filter(work__assignment__course=course).values("work__assignment")
    assignments = course.assignments.defer("handout")
    return list(assignments.filter(Q(published=True) | Q(pk__in=submitted)))


def students_of(course: Course) -> QuerySet[Enrolment]:
    return course.enrolments.filter(role=Role.STUDENT).select_related("user", "team")


def rows_of(students: Iterable[Enrolment], assignments: Sequence[Assignment]) -> list[Row]:
    """A mark stays with those who submitted, in whatever team they are today."""
    students, extended = list(students), extensions_of(assignments)
    submissions = Submission.objects.filter(
        work__assignment__in=assignments, members__in=[each.user_id for each in students]
    )
    marks = ("pk", "at", "automatic_points", "question_points", "adjustment", "comment")
    found = {row[:2]: row[2:] for row in submissions.values_list("members", "work__assignment", *marks)}

    def entry(student: Enrolment, assignment: Assignment) -> Entry:
        extended_to = extended.get((assignment.pk, student.team_id))
        due_at = assignment.due_for(extended_to)
        if not (submission := found.get((student.user_id, assignment.pk))):
            return Entry(
                assignment, due_at, Status.MISSING if assignment.is_overdue(extended_to) else Status.OPEN
            )
        pk, at, automatic, given, adjustment, comment = submission
        status = Status.TO_MARK if assignment.spec.unmarked(given) else Status.MARKED
        total = total_of(automatic, given, adjustment)
        return Entry(assignment, due_at, status, pk, total, assignment.is_late(at), comment)

    return [Row(student, [entry(student, each) for each in assignments]) for student in students]
