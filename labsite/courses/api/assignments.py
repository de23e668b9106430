"""Assignments, as the staff set them and as students read them."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema
from ninja.pagination import paginate

from hologen.errors import checked
from labsite.accounts.access import person
from labsite.accounts.schemas import Line
from labsite.bookings.schemas import Moment
from labsite.core.confirmations import confirm
from labsite.core.edits import Edit
from labsite.courses import assignments, courses
from labsite.courses.access import get_assignment, get_enrolment, visible_assignments
from labsite.courses.assignments import Draft
from labsite.courses.labs import LABS
from labsite.courses.markup import to_html
from labsite.courses.models import Assignment, Enrolment, Role, Work
from labsite.courses.spec import MOST_QUESTIONS, Id, Part, Question, Value, Words
from labsite.courses.work import board
from labsite.courses.work.criteria import wording
from labsite.courses.work.working import locked_work

router = Router()


class AssignmentLine(Schema):
    id: int
    title: str
    due_at: datetime | None
    published: bool
    released: bool
    points: float = Field(alias="spec.points")


class AssignmentOut(AssignmentLine):
    """It has no solutions, and no goal that a label hides."""

    handout: str
    attempts: int | None
    simulated_counts: bool
    rigs: list[int]
    parts: list[dict[str, Any]]
    questions: list[dict[str, Any]]

    @staticmethod
    def resolve_rigs(assignment: Assignment) -> list[int]:
        return [rig.pk for rig in assignment.rigs.all()]

    @staticmethod
    def resolve_parts(assignment: Assignment) -> list[dict[str, Any]]:
        return [
            part.model_dump(exclude={"solution"})
            | {"criteria": [{"criterion": wording(each), "points": each.points} for each in part.criteria]}
            for part in assignment.spec.parts
        ]

    @staticmethod
    def resolve_questions(assignment: Assignment) -> list[dict[str, Any]]:
        return [asked.model_dump(exclude={"solution"}) for asked in assignment.spec.questions]


class ShippedLab(Value):
    lab: str = Field(description=", ".join(LABS))


class DraftChange(Edit, extra="forbid"):
    """Any fields of the assignment's `source`, within the same limits."""

    title: Line = ""
    handout: str = ""
    rigs: frozenset[Id] = frozenset()
    simulated_counts: bool = Field(True, title="A simulated run counts")
    attempts: int | None = Field(None, title="Attempts at each part")
    due_at: Moment | None = Field(None, title="Due")
    published: bool = Field(False, title="Students can see this assignment")
    parts: tuple[Part, ...] = Field((), max_length=10)
    questions: tuple[Question, ...] = Field((), max_length=MOST_QUESTIONS)


class Extension(Edit, extra="forbid"):
    until: Moment | None = Field(None, title="Due")
    extra_attempts: int = Field(0, ge=0, le=1000)


class Handout(Value):
    markdown: Words = Field(max_length=50_000)


class HandoutOut(Value):
    html: str


@router.get("courses/{int:course_id}/assignments", response=list[AssignmentLine])
@paginate
def list_assignments(request: HttpRequest, course_id: int) -> QuerySet[Assignment]:
    return visible_assignments(get_enrolment(person(request), course_id))


@router.post("courses/{int:course_id}/assignments", response=AssignmentOut)
def create_assignment(request: HttpRequest, course_id: int, body: Draft) -> Assignment:
    with transaction.atomic():
        assignment = assignments.save(get_enrolment(person(request), course_id, Role.INSTRUCTOR), body)
        confirm(request, assignments.if_past(body.due_at))
        return assignment


@router.post("courses/{int:course_id}/labs", response=AssignmentOut)
def add_shipped_lab(request: HttpRequest, course_id: int, body: ShippedLab) -> Assignment:
    me = get_enrolment(person(request), course_id, Role.INSTRUCTOR)
    if body.lab not in LABS:
        raise Http404
    return assignments.save(me, LABS[body.lab])


@router.post("courses/{int:course_id}/handout", response=HandoutOut)
def preview_handout(request: HttpRequest, course_id: int, body: Handout) -> dict[str, str]:
    get_enrolment(person(request), course_id, Role.INSTRUCTOR)
    return {"html": to_html(body.markdown)}


@router.get("assignments/{int:assignment_id}", response=AssignmentOut)
def show_assignment(request: HttpRequest, assignment_id: int) -> Assignment:
    return get_assignment(person(request), assignment_id)[1]


@router.get("assignments/{int:assignment_id}/source", response=Draft)
def show_assignment_source(request: HttpRequest, assignment_id: int) -> Draft:
    """For the staff: all of it, solutions too, in the form that makes or changes an assignment."""
    return assignments.draft_of(get_assignment(person(request), assignment_id, Role.ASSISTANT)[1])


def locked_assignment(request: HttpRequest, assignment_id: int) -> tuple[Enrolment, Assignment]:
    """Read again under the course's lock, as another instructor may just have changed it."""
    courses.lock(get_assignment(person(request), assignment_id, Role.INSTRUCTOR)[0].course)
    return get_assignment(person(request), assignment_id, Role.INSTRUCTOR)


def replace(request: HttpRequest, me: Enrolment, assignment: Assignment, draft: Draft) -> Assignment:
    consequences = list(assignments.consequences_of_change(assignment, draft))
    assignments.save(me, draft, assignment)
    confirm(request, consequences)
    return assignment


@router.put("assignments/{int:assignment_id}", response=AssignmentOut)
def replace_assignment(request: HttpRequest, assignment_id: int, body: Draft) -> Assignment:
    with transaction.atomic():
        return replace(request, *locked_assignment(request, assignment_id), body)


@router.patch("assignments/{int:assignment_id}", response=AssignmentOut)
def change_assignment(request: HttpRequest, assignment_id: int, body: DraftChange) -> Assignment:
    with transaction.atomic():
        me, assignment = locked_assignment(request, assignment_id)
        draft = assignments.draft_of(assignment)
        return replace(request, me, assignment, checked(Draft, dict(draft) | body.changes(draft)))


@router.delete("assignments/{int:assignment_id}", response={204: None})
def delete_assignment(request: HttpRequest, assignment_id: int) -> None:
    with transaction.atomic():
        confirm(request, assignments.delete(*locked_assignment(request, assignment_id)))


def locked_terms(request: HttpRequest, assignment_id: int, team_id: int) -> tuple[Enrolment, Work]:
    me, assignment = get_assignment(person(request), assignment_id, Role.ASSISTANT)
    return me, locked_work(assignment, get_object_or_404(board.student_teams(assignment), pk=team_id))


@router.put("assignments/{int:assignment_id}/extensions/{int:team_id}", response={204: None})
def extend_assignment(request: HttpRequest, assignment_id: int, team_id: int, body: Extension) -> None:
    with transaction.atomic():
        assignments.extend(*locked_terms(request, assignment_id, team_id), body.until, body.extra_attempts)
        confirm(request, assignments.if_past(body.until))


@router.patch("assignments/{int:assignment_id}/extensions/{int:team_id}", response={204: None})
def change_extension(request: HttpRequest, assignment_id: int, team_id: int, body: Extension) -> None:
    with transaction.atomic():
        me, work = locked_terms(request, assignment_id, team_id)
        changes = body.changes({"until": work.due_at, "extra_attempts": work.extra_attempts})
        until = changes.get("until", work.extended_to)
        assignments.extend(me, work, until, changes.get("extra_attempts", work.extra_attempts))
        confirm(request, assignments.if_past(changes.get("until")))
