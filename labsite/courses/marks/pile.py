"""The way through an assignment's submissions, in the order of the marking page."""

from dataclasses import dataclass

from django.db.models import QuerySet

from labsite.courses.models import Assignment, Submission, by_team_name


@dataclass(frozen=True)
class PlaceInPile:
    """The neighbours are ids. The search for an unmarked one goes on from the end to the start."""

    number: int
    count: int
    marked: int
    previous: int | None
    next: int | None
    next_unmarked: int | None


def in_order(assignment: Assignment) -> QuerySet[Submission]:
    return Submission.objects.filter(work__assignment=assignment).order_by(*by_team_name("work__team__"))


def place_in_pile(submission: Submission) -> PlaceInPile:
    assignment = submission.work.assignment
    points = dict(in_order(assignment).values_list("pk", "question_points"))
    ids, unmarked = list(points), {pk for pk, given in points.items() if assignment.spec.unmarked(given)}
    at = ids.index(submission.pk)
    before, after = ids[:at], ids[at + 1 :]
    return PlaceInPile(
        number=at + 1,
        count=len(ids),
        marked=len(ids) - len(unmarked),
        previous=before[-1] if before else None,
        next=after[0] if after else None,
        next_unmarked=next((pk for pk in after + before if pk in unmarked), None),
    )
