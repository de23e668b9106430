"""How many teams have submitted each assignment, and how far the marking is. Any number take four queries."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from statistics import fmean

from labsite.courses.models import Assignment, Enrolment, Role, Submission, Work, total_of


@dataclass
class Counts:
    """Of teams. One that has not submitted is `missing` after its own due time, and `open` before it."""

    submitted: int = 0
    late: int = 0
    missing: int = 0
    open: int = 0
    totals: list[float] = field(default_factory=list)  # of the marked submissions

    @property
    def teams(self) -> int:
        return self.submitted + self.missing + self.open

    @property
    def marked(self) -> int:
        return len(self.totals)

    @property
    def to_mark(self) -> int:
        return self.submitted - self.marked

    @property
    def mean(self) -> float | None:
        return round(fmean(self.totals), 2) if self.totals else None


def counts_of(assignments: Sequence[Assignment]) -> list[Counts]:
    by_id = {each.pk: (each, Counts()) for each in assignments}
    submitted: dict[int, set[int]] = defaultdict(set)
    marks = ("at", "automatic_points", "question_points", "adjustment")
    submissions = Submission.objects.filter(work__assignment__in=by_id)
    for pk, team_id, at, automatic, given, adjustment in submissions.values_list(
        "work__assignment", "work__team", *marks
    ):
        assignment, counts = by_id[pk]
        submitted[pk].add(team_id)
        counts.submitted += 1
        counts.late += assignment.is_late(at)
        if not assignment.spec.unmarked(given):
            counts.totals.append(total_of(automatic, given, adjustment))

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
        waiting = teams - submitted[pk]
        counts.missing = sum(assignment.is_overdue(extended.get((pk, team_id))) for team_id in waiting)
        counts.open = len(waiting) - counts.missing
    return [counts for _, counts in by_id.values()]


def extensions_of(assignments: Sequence[Assignment]) -> dict[tuple[int, int], datetime | None]:
    """By the ids of the assignment and of the team."""
    works = Work.objects.filter(assignment__in=assignments).exclude(extended_to=None)
    return {(pk, team_id): to for pk, team_id, to in works.values_list("assignment", "team", "extended_to")}
