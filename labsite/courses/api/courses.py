"""Courses, their people and their class time."""

from typing import Annotated, Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Router, Schema, UploadedFile
from ninja.pagination import paginate
from pydantic import WithJsonSchema

from hologen.files import Column
from labsite.accounts.access import person
from labsite.accounts.schemas import Line
from labsite.bookings.schemas import Slot
from labsite.core.confirmations import confirm
from labsite.core.edits import Edit
from labsite.courses import courses
from labsite.courses.access import enrolments_of, get_enrolment
from labsite.courses.loose_ends import loose_ends
from labsite.courses.models import Enrolment, Role
from labsite.courses.people import enrolling, roster_import, rosters, team_names
from labsite.courses.spec import Value
from labsite.courses.work import board
from labsite.rigs.access import get_rig

router = Router()

# Written out in each place, since the description of the API already has a `Role`, the lab's.
CourseRole = Annotated[Role, WithJsonSchema({"type": "string", "enum": [*Role.values]})]


class CourseName(Value):
    name: Line = Field(min_length=1)


class CourseChange(Edit, extra="forbid"):
    name: Line | None = None
    joinable: bool | None = None


class Archiving(Value):
    archived: bool = Field(True, description="False restores the course")


class JoinCode(Value):
    code: Line


class CourseOut(Schema):
    id: int = Field(alias="course.pk")
    name: str = Field(alias="course.name")
    archived: bool = Field(alias="course.archived")
    role: CourseRole
    team: int = Field(alias="team_id")
    join_code: str | None = Field(description="For the staff, while it admits people")

    @staticmethod
    def resolve_join_code(me: Enrolment) -> str | None:
        return me.course.join_code if me.may_mark and me.course.joinable else None


class Placing(Edit, extra="forbid"):
    role: CourseRole | None = None
    team: Line | None = Field(None, description="Its name, or nothing to work alone")


class Newcomer(Value):
    email: Line
    role: CourseRole | None = None
    team: Line | None = None


class TeamChange(Edit, extra="forbid"):
    name: Line = Field("", min_length=1)


class CourseStudent(Schema):
    email: str = Field(alias="user.email")
    name: str


class CoursePerson(CourseStudent):
    id: int
    role: CourseRole
    team: int = Field(alias="team_id")
    team_name: str = Field(alias="team.name")


class RosterOut(Schema):
    students: list[CourseStudent]
    changes: dict[str, str] = Field(description="By address: added, updated or unchanged")
    teams: dict[str, str]
    notes: list[str]
    skipped: list[rosters.Skipped]
    columns: list[Column] = Field(description="`used_as` is null for a column that is left out")

    @staticmethod
    def resolve_teams(imported: roster_import.Imported) -> dict[str, str]:
        return {each.user.email: each.team.name for each in imported.students if each.team.name}


class RosterOptions(Schema):
    domain: Line = Field("", description="Completes logins that are not addresses")
    teams: bool = Field(False, description="Make teams from a column named Team or Groups")
    preview: bool = Field(False, description="Give the same answer, and change nothing")


@router.get("courses", response=list[CourseOut])
@paginate
def list_courses(request: HttpRequest) -> QuerySet[Enrolment]:
    return enrolments_of(person(request))


@router.post("courses", response=CourseOut)
def create_course(request: HttpRequest, body: CourseName) -> Enrolment:
    return get_enrolment(person(request), courses.create_course(person(request), body.name).pk)


@router.post("courses/join", response=CourseOut)
def join_course(request: HttpRequest, body: JoinCode) -> Enrolment:
    return enrolling.enrol(person(request), courses.course_with_code(body.code), person(request))


@router.get("courses/{int:course_id}", response=CourseOut)
def show_course(request: HttpRequest, course_id: int) -> Enrolment:
    return get_enrolment(person(request), course_id)


@router.patch("courses/{int:course_id}", response=CourseOut)
def change_course(request: HttpRequest, course_id: int, body: CourseChange) -> Enrolment:
    me = get_enrolment(person(request), course_id, Role.INSTRUCTOR)
    with transaction.atomic():
        courses.lock(me.course)
        confirm(request, courses.change_course(me.course, **body.changes(me.course)))
    return me


@router.post("courses/{int:course_id}/archive", response=CourseOut)
def archive_course(request: HttpRequest, course_id: int, body: Archiving) -> Enrolment:
    """An archived course can be read, exported and copied. Every change to it is refused."""
    me = get_enrolment(person(request), course_id, Role.INSTRUCTOR)
    with transaction.atomic():
        courses.set_archived(me, body.archived)
        confirm(request, loose_ends(me.course) if body.archived else [])
    return me


@router.post("courses/{int:course_id}/copy", response=CourseOut)
def copy_course(request: HttpRequest, course_id: int, body: CourseName) -> Enrolment:
    me = get_enrolment(person(request), course_id, Role.INSTRUCTOR)
    return get_enrolment(me.user, courses.copy_course(me, body.name).pk)


@router.post("courses/{int:course_id}/roster", response=RosterOut)
def import_roster(
    request: HttpRequest, course_id: int, file: File[UploadedFile], options: Form[RosterOptions]
) -> roster_import.Imported:
    me = get_enrolment(person(request), course_id, Role.INSTRUCTOR)
    roster = rosters.parse_roster(file.read(rosters.MAX_BYTES + 1), options.domain)
    return roster_import.import_roster(me, roster, options.teams, options.preview)


@router.get("courses/{int:course_id}/people", response=list[CoursePerson])
@paginate
def list_course_people(request: HttpRequest, course_id: int) -> QuerySet[Enrolment]:
    me = get_enrolment(person(request), course_id, Role.ASSISTANT)
    return me.course.enrolments.select_related("user", "team")


@router.post("courses/{int:course_id}/people", response=CoursePerson)
def add_course_person(request: HttpRequest, course_id: int, body: Newcomer) -> Enrolment:
    me = get_enrolment(person(request), course_id, Role.INSTRUCTOR)
    with transaction.atomic():
        enrolment = enrolling.admit(me, body.email)
        confirm(request, enrolling.place(me.user, enrolment, body.role, body.team))
    return enrolment


def managed(request: HttpRequest, course_id: int, enrolment_id: int) -> tuple[Enrolment, Enrolment]:
    """The enrolment is read under the course's lock."""
    me = get_enrolment(person(request), course_id, Role.INSTRUCTOR)
    courses.lock(me.course)
    return me, get_object_or_404(me.course.enrolments, pk=enrolment_id)


@router.patch("courses/{int:course_id}/people/{int:enrolment_id}", response=CoursePerson)
def place_course_person(request: HttpRequest, course_id: int, enrolment_id: int, body: Placing) -> Enrolment:
    with transaction.atomic():
        me, enrolment = managed(request, course_id, enrolment_id)
        present = {"role": enrolment.role, "team": "" if enrolment.is_staff else enrolment.team.name}
        confirm(request, enrolling.place(me.user, enrolment, **body.changes(present)))
    return enrolment


@router.delete("courses/{int:course_id}/people/{int:enrolment_id}", response={204: None})
def remove_course_person(request: HttpRequest, course_id: int, enrolment_id: int) -> None:
    with transaction.atomic():
        me, enrolment = managed(request, course_id, enrolment_id)
        confirm(request, enrolling.remove(me.user, enrolment))


@router.patch("courses/{int:course_id}/teams/{int:team_id}", response={204: None})
def rename_team(request: HttpRequest, course_id: int, team_id: int, body: TeamChange) -> None:
    """It keeps its members, work and marks."""
    course = get_enrolment(person(request), course_id, Role.INSTRUCTOR).course
    with transaction.atomic():
        courses.lock(course)
        team = get_object_or_404(course.named_teams, pk=team_id)
        team_names.rename(team, body.changes(team).get("name", team.name))


@router.post("courses/{int:course_id}/people/{int:enrolment_id}/link")
def first_link(request: HttpRequest, course_id: int, enrolment_id: int) -> dict[str, Any]:
    """In a lab that sends no mail: the link with which a new student chooses a password."""
    with transaction.atomic():
        return {"link": enrolling.first_link(*managed(request, course_id, enrolment_id))}


@router.post("courses/{int:course_id}/class-time")
def book_class_time(request: HttpRequest, course_id: int, body: Slot) -> dict[str, Any]:
    """Gives the id of the booking."""
    me = get_enrolment(person(request), course_id, Role.INSTRUCTOR)
    return {"id": board.book_class(me, get_rig(me.user, body.rig), body.start, body.end).pk}
