"""How many teams have submitted each assignment, and how far the marking is. Any number take four queries."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from statistics import fmean

from labsite.courses.models import Assignment, Enrolment, Role, Submission, Work, total_of


@dataclass
class Counts:
    """The ids of teams. One that has not submitted is `missing` after its due time, and `open` before it."""

    marked: dict[int, float] = field(default_factory=dict)  # with their totals
    to_mark: set[int] = field(default_factory=set)
    late: set[int] = field(default_factory=set)
    missing: set[int] = field(default_factory=set)
    open: set[int] = field(default_factory=set)

    @property
    def submitted(self) -> set[int]:
        return self.to_mark.union(self.marked)

    @property
    def teams(self) -> set[int]:
        return self.submitted | self.missing | self.open

    @property
    def mean(self) -> float | None:
        return round(fmean(self.marked.values()), 2) if self.marked else None


def counts_of(assignments: Sequence[Assignment]) -> list[Counts]:
    by_id = {each.pk: (each, Counts()) for each in assignments}
    marks = ("at", "automatic_points", "question_points", "adjustment")
    submissions = Submission.objects.filter(work__assignment__in=by_id)
    for pk, team_id, at, automatic, given, adjustment in submissions.values_list(
        "work__assignment", "work__team", *marks
    ):
        assignment, counts = by_id[pk]
        if assignment.is_late(at):
            counts.late.add(team_id)
        if assignment.spec.unmarked(given):
            counts.to_mark.add(team_id)
        else:
            counts.marked[team_id] = total_of(automatic, given, adjustment)

    students = defaultdict(list)
    enrolled = Enrolment.objects.filter(
        course__in={each.course_id for each in assignments}, role=Role.STUDENT
    )
    for course_id, user_id, team_id in enrolled.values_list("course", "user", "team"):
        students[course_id].append((user_id, team_id))
    done = set(submissions.values_list("work__assignment", "members"))
    extended = extensions_of(assignments)
    for pk, (assignment, counts) in by_id.items():
        teams = {team_id for user_id, team_id in students[assignment.course_id] if (pk, user_id) not in done}
        for team_id in teams - counts.submitted:
            (counts.missing if assignment.is_overdue(extended.get((pk, team_id))) else counts.open).add(
                team_id
            )
    return [counts for _, counts in by_id.values()]


def extensions_of(assignments: Sequence[Assignment]) -> dict[tuple[int, int], datetime | None]:
    """By the ids of the assignment and of the team."""
    works = Work.objects.filter(assignment__in=assignments).exclude(extended_to=None)
    return {(pk, team_id): to for pk, team_id, to in works.values_list("assignment", "team", "extended_to")}
