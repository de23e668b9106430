"""What waits for a person in the courses that are not archived."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from labsite.accounts.models import User
from labsite.courses.marks.counts import Counts, counts_of
from labsite.courses.models import Assignment, Role, Submission, Work

# For so long, work that was missed stays in the list.
MISSED_FOR = timedelta(days=7)
SOON = timedelta(days=2)
NEVER = datetime.max.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Due:
    assignment: Assignment
    due_at: datetime | None
    started: bool
    missing: bool

    @property
    def soon(self) -> bool:
        return self.due_at is not None and self.due_at - timezone.now() < SOON


def due_for(user: User) -> list[Due]:
    """What a student has not submitted: the soonest first, and at the end what they have missed."""
    works = Work.objects.filter(assignment=OuterRef("pk"), team__enrolments__user=user)
    submissions = Submission.objects.filter(
        Q(members=user) | Q(work__team__enrolments__user=user), work__assignment=OuterRef("pk")
    )
    assignments = (
        _assignments(user, [Role.STUDENT])
        .filter(~Exists(submissions))
        .annotate(
            extended_to=Subquery(works.values("extended_to")),
            started=Exists(works.filter(Q(designs__isnull=False) | ~Q(answers={}))),
        )
    )
    found = [
        Due(each, each.due_for(each.extended_to), each.started, each.is_overdue(each.extended_to))
        for each in assignments
    ]
    since = timezone.now() - MISSED_FOR
    recent = (each for each in found if (each.due_at or NEVER) > since)
    return sorted(recent, key=lambda each: (each.missing, each.due_at or NEVER))


def to_mark_by(user: User) -> list[tuple[Assignment, Counts]]:
    """The assignments with submissions to mark, or with marks to release."""
    # Marks that are released, and that a marker has seen, are not read again for each visit to the home page.
    waiting = Submission.objects.filter(
        Q(marked_by=None) | Q(work__assignment__released=False), work__assignment=OuterRef("pk")
    )
    assignments = list(_assignments(user, [Role.ASSISTANT, Role.INSTRUCTOR]).filter(Exists(waiting)))
    counted = zip(assignments, counts_of(assignments), strict=True)
    return [(each, counts) for each, counts in counted if counts.to_mark or not each.released]


def _assignments(user: User, roles: list[Role]) -> QuerySet[Assignment]:
    courses = user.enrolments.filter(role__in=roles, course__archived=False).values("course")
    found = Assignment.objects.filter(course__in=courses, published=True)
    return found.select_related("course").defer("handout")
