"""Who is in a course, and in what role."""

from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.db.models import QuerySet

from hologen.errors import FieldError, InputError
from labsite.accounts import audit
from labsite.accounts.directory import people
from labsite.accounts.models import User
from labsite.accounts.notifications import tell
from labsite.accounts.roles import TEACHING
from labsite.accounts.roles import Role as LabRole
from labsite.courses.courses import lock, require_not_archived
from labsite.courses.models import Course, Enrolment, LtiIdentity, Role
from labsite.courses.people.rosters import MAX_STUDENTS
from labsite.courses.people.team_names import Seat
from labsite.courses.people.teams import seat, unseat


def welcome(by: User, course: Course, seats: Sequence[Seat]) -> None:
    """Save new enrolments of students. The course is locked."""
    if seats and course.enrolments.filter(role=Role.STUDENT).count() + len(seats) > MAX_STUDENTS:
        raise InputError(
            f"A course may have at most {MAX_STUDENTS:,} students, and {course} would have more."
        )
    seat(course, seats)
    audit.record_each(by, "enrolled", (each.user for each, _ in seats), f"In {course}")
    surprised = (each.user for each, _ in seats if each.user != by and not each.invited)
    tell(surprised, f"You are enrolled in {course}", url=course.get_absolute_url())


@transaction.atomic
def enrol(by: User, course: Course, user: User, name: str = "", invited: bool = False) -> Enrolment:
    """As a student on their own. Someone who is in the course already stays as they are."""
    lock(course, even_archived=True)
    if known := course.enrolments.filter(user=user).first():
        return known
    require_not_archived(course)
    enrolment = Enrolment(course=course, user=user, name=name or user.name, invited=invited)
    welcome(by, course, [(enrolment, "")])
    return enrolment


@transaction.atomic
def admit(me: Enrolment, email: str, name: str = "") -> Enrolment:
    """Enrol the person with that address, who is invited to the lab if need be."""
    try:
        validate_email(email := email.lower())
    except ValidationError:
        raise FieldError("email", "must be an email address, such as ada@example.edu") from None
    users, new = people.admit_students(me.user, {email: name})
    return enrol(me.user, me.course, users[email], name, invited=bool(new))


@transaction.atomic
def place(by: User, enrolment: Enrolment, role: str | None = None, team: str | None = None) -> list[str]:
    """Change a role or a team, and say what follows from that."""
    course, user, consequences = enrolment.course, enrolment.user, []
    lock(course)
    if team is None:
        team = "" if enrolment.is_staff else enrolment.team.name
    if role and role != enrolment.role:
        _require_other(by, enrolment)
        if role == Role.INSTRUCTOR and not user.may_teach:
            raise InputError(
                f"{enrolment} is not an instructor in this lab. Make them an assistant, or ask an operator."
            )
        audit.record(by, "changed the role of", user, f"In {course}, from {enrolment.role} to {role}")
        if not enrolment.is_staff:
            consequences.append(f"{enrolment} joins the staff, and sees all solutions, coursework and marks.")
        elif role == Role.STUDENT:
            consequences.append(f"{enrolment} leaves the staff, and becomes a student.")
        enrolment.role = role
    return consequences + seat(course, [(enrolment, team)])


@transaction.atomic
def remove(by: User, enrolment: Enrolment) -> list[str]:
    """Says what follows from it."""
    lock(enrolment.course)
    _require_other(by, enrolment)
    audit.record(by, "removed", enrolment.user, f"From {enrolment.course}")
    consequences = [
        f"{enrolment} leaves {enrolment.course}, and loses its assignments and their team's work."
    ]
    submitted = enrolment.course.assignments.filter(works__submission__members=enrolment.user)
    consequences += [
        f"Their submission of {each} is kept, but their mark leaves the gradebook and the exports."
        for each in submitted
    ]
    if enrolment.listed:
        consequences.append("The student number and other IDs that the roster gave for them are deleted.")
    unseat(enrolment)
    return consequences


def hand_over(user: User, by: User | None, **kwargs: Any) -> list[str]:
    """A class that loses its last instructor passes to an assistant who may teach, or to the operator."""
    consequences = []
    for leaver in user.enrolments.filter(role=Role.INSTRUCTOR).select_related("course").order_by("course"):
        lock(course := leaver.course, even_archived=True)
        others = course.enrolments.exclude(user=user)
        if by is None or _other_instructors(leaver).exists() or not others.exists():
            continue
        heir = (
            _able_to_teach(others).filter(role=Role.ASSISTANT).first()
            or others.filter(user=by).first()
            or Enrolment(course=course, user=by, name=by.name)
        )
        heir.role = Role.INSTRUCTOR
        seat(course, [(heir, "")])
        audit.record(by, "handed over", course, ("From ", user, " to ", heir.user))
        advice = (user, ", its only instructor, has left. You can add another under “People and teams”.")
        tell([heir.user], f"You are now the instructor of {course}", advice, course.get_absolute_url())
        consequences.append(f"Makes {heir.user} the instructor of {course}.")
    return consequences


def forget(user: User, by: User, **kwargs: Any) -> None:
    hand_over(user, by)
    for enrolment in user.enrolments.all():
        unseat(enrolment)
    LtiIdentity.objects.filter(user=user).delete()


def _able_to_teach(enrolments: QuerySet[Enrolment]) -> QuerySet[Enrolment]:
    return enrolments.filter(user__is_active=True, user__role__in=TEACHING)


def _other_instructors(enrolment: Enrolment) -> QuerySet[Enrolment]:
    return _able_to_teach(enrolment.course.enrolments.filter(role=Role.INSTRUCTOR).exclude(pk=enrolment.pk))


def _require_other(by: User, enrolment: Enrolment) -> None:
    """The course is locked, so two instructors cannot remove each other at once."""
    if enrolment.user == by or (enrolment.teaches and not _other_instructors(enrolment).exists()):
        raise InputError(
            "A course must keep an instructor, so only another instructor can change your role or remove you."
        )


def unused_student(user: User) -> bool:
    return user.role == LabRole.STUDENT and user.last_login is None and not user.has_usable_password()


def awaits_link(enrolment: Enrolment) -> bool:
    """A lab that sends no mail cannot invite, so the instructor hands out the links to accounts they made."""
    return enrolment.invited and unused_student(enrolment.user) and not settings.SENDS_MAIL


def first_link(me: Enrolment, enrolment: Enrolment) -> str:
    if not awaits_link(enrolment) or enrolment.user.enrolments.count() > 1:
        raise InputError(f"Only an operator can give {enrolment} a link to their account.")
    return people.copy_password_link(me.user, enrolment.user)
