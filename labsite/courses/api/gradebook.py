"""Marks across assignments, and what is due."""

from datetime import datetime
from typing import Annotated, Any, Literal

from django.http import HttpRequest, HttpResponse
from ninja import Field, Query, Router, Schema
from ninja.pagination import paginate
from pydantic import AliasPath, BaseModel, BeforeValidator

from labsite.accounts.access import person
from labsite.core.downloads import attachment
from labsite.core.paging import Pages
from labsite.courses.access import get_enrolment
from labsite.courses.marks import exports, gradebook
from labsite.courses.marks.counts import counts_of
from labsite.courses.models import Role
from labsite.courses.work.due import Due, due_for

router = Router()

Number = Annotated[int, BeforeValidator(len)]


class SubmissionCounts(Schema):
    """Of teams. `late` and `marked` are among the `submitted`."""

    teams: Number
    submitted: Number
    marked: Number
    late: Number
    missing: Number
    mean: float | None = Field(description="Of the marked submissions")


class GradebookColumn(Schema):
    id: int
    title: str
    points: float
    released: bool
    counts: SubmissionCounts


# A class has thousands of these, and pydantic's own models are read several times as fast as Ninja's.
class GradebookEntry(BaseModel, from_attributes=True):
    status: gradebook.Status
    submission: int | None
    total: float | None
    late: bool


class GradebookRow(BaseModel, from_attributes=True):
    name: str = Field(validation_alias=AliasPath("student", "name"))
    email: str = Field(validation_alias=AliasPath("student", "user", "email"))
    team_name: str = Field(validation_alias=AliasPath("student", "team", "name"))
    entries: list[GradebookEntry] = Field(description="In the order of `assignments`")
    total: float


class GradebookOut(Schema):
    assignments: list[GradebookColumn]
    items: list[GradebookRow]
    count: int


class DueOut(Schema):
    assignment: int = Field(alias="assignment.pk")
    title: str = Field(alias="assignment.title")
    course: int = Field(alias="assignment.course_id")
    due_at: datetime | None = Field(description="With your team's extension")
    started: bool
    missing: bool


@router.get("courses/due", response=list[DueOut])
@paginate
def list_due(request: HttpRequest) -> list[Due]:
    """What you have yet to submit as a student, the soonest first, and what you missed in the last week."""
    return due_for(person(request))


@router.get("courses/{int:course_id}/gradebook", response=GradebookOut)
def show_gradebook(request: HttpRequest, course_id: int, page: Query[Pages.Input]) -> dict[str, Any]:
    course = get_enrolment(person(request), course_id, Role.ASSISTANT).course
    assignments, students = gradebook.columns_of(course), gradebook.students_of(course)
    counted = zip(assignments, counts_of(assignments), strict=True)
    return {
        "assignments": [
            vars(each) | {"points": each.spec.points, "counts": counts} for each, counts in counted
        ],
        "items": gradebook.rows_of(students[page.offset : page.offset + page.limit], assignments),
        "count": students.count(),
    }


@router.get("courses/{int:course_id}/marks/{kind}.csv")
def export_marks(
    request: HttpRequest, course_id: int, kind: Literal["gradebook", "canvas", "moodle"]
) -> HttpResponse:
    course = get_enrolment(person(request), course_id, Role.INSTRUCTOR).course
    what = kind if kind == "gradebook" else f"marks for {kind}"
    return attachment(exports.FORMATS[kind](course), f"{course.name[:60]} {what}.csv", "text/csv")
