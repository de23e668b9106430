"""Who is in a course, and in which team. The groups that give them their rights follow from here."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db import transaction

from hologen.errors import InputError
from labsite.accounts import audit, people
from labsite.accounts.models import Group, User
from labsite.accounts.models import Role as LabRole
from labsite.accounts.telling import tell
from labsite.courses.courses import group_name
from labsite.courses.models import Course, Enrolment, LtiIdentity, Role, Team
from labsite.courses.rosters import Roster, Skipped, Student
from labsite.designs.models import Design


@dataclass(frozen=True)
class Imported:
    students: list[Enrolment]
    changes: dict[str, str]
    notes: list[str]
    skipped: list[Skipped]


def lock(course: Course) -> None:
    Course.objects.select_for_update(no_key=True).get(pk=course.pk)


def team_for(course: Course, user: User, role: str, name: str) -> Team:
    """The staff's team, the team of that name, or with no name a team for one."""
    if role != Role.STUDENT:
        return course.teams.get(group=course.staff_id)
    if name and (team := course.teams.exclude(group=course.staff_id).filter(name__iexact=name).first()):
        return team
    # Someone who is on their own again finds their own work again.
    left = course.teams.filter(name="", enrolments=None, works__designs__design__owner=user)
    if not name and (team := left.first()):
        return team
    group = Group.objects.create(name=group_name(course.name, name), kind=Group.Kind.TEAM)
    return course.teams.create(group=group, name=name)


@transaction.atomic
def enrol(by: User, course: Course, user: User, name: str = "", invited: bool = False) -> Enrolment:
    """As a student on their own. Someone who is in the course already stays as they are."""
    lock(course)
    if known := course.enrolments.filter(user=user).first():
        return known
    team = team_for(course, user, Role.STUDENT, "")
    user.groups.add(course.everyone_id, team.group_id)
    audit.record(by, "enrolled", user, f"In {course}")
    if by != user and not invited:
        tell([user], f"You are enrolled in {course}", url=course.get_absolute_url())
    return course.enrolments.create(user=user, team=team, name=name or user.name, invited=invited)


@transaction.atomic
def admit(me: Enrolment, email: str, name: str = "") -> Enrolment:
    new = not User.objects.filter(email=email.lower()).exists()
    user = people.admit(me.user, email, LabRole.STUDENT, name)
    return enrol(me.user, me.course, user, name, invited=new)


@transaction.atomic
def place(by: User, enrolment: Enrolment, role: str | None = None, team: str | None = None) -> None:
    """Change a role or a team. Work stays with the team that did it, and marks with those who submitted."""
    course, user, old = enrolment.course, enrolment.user, enrolment.team
    lock(course)
    role = role or enrolment.role
    if role == enrolment.role and (team is None or team.casefold() == old.name.casefold()):
        return
    if role != enrolment.role:
        _require_other(by, enrolment)
        if role == Role.INSTRUCTOR and not user.may_teach:
            raise InputError(f"{enrolment} is no instructor in this lab. They can be an assistant.")
        audit.record(by, "changed the role of", user, f"In {course}, from {enrolment.role} to {role}")
    enrolment.role, enrolment.team = role, team_for(course, user, role, team or "")
    enrolment.save()
    if enrolment.team != old:
        _leave(user, old)
        user.groups.add(enrolment.team.group_id)
        _pass_on_designs(enrolment.team)


@transaction.atomic
def remove(by: User, enrolment: Enrolment) -> None:
    _require_other(by, enrolment)
    audit.record(by, "removed", enrolment.user, f"From {enrolment.course}")
    _drop(enrolment)


def forget(user: User, **kwargs: Any) -> None:
    for enrolment in user.enrolments.all():
        _drop(enrolment)
    LtiIdentity.objects.filter(user=user).delete()


def _require_other(by: User, enrolment: Enrolment) -> None:
    if enrolment.user == by:
        raise InputError("Only another instructor can change your place, so the course always has one.")


def _drop(enrolment: Enrolment) -> None:
    enrolment.delete()
    enrolment.user.groups.remove(enrolment.course.everyone_id)
    _leave(enrolment.user, enrolment.team)


def _leave(user: User, team: Team) -> None:
    user.groups.remove(team.group_id)
    _pass_on_designs(team)


def _pass_on_designs(team: Team) -> None:
    """Whoever has left must not go on seeing the team's designs as their owner."""
    if heir := team.enrolments.first():
        designs = Design.objects.filter(coursework__work__team=team)
        designs.exclude(owner__in=team.enrolments.values("user")).update(owner=heir.user_id)


@transaction.atomic
def import_roster(me: Enrolment, roster: Roster, teams: bool = False, preview: bool = False) -> Imported:
    """Adds and updates, and removes nobody. A preview is the same work, rolled back."""
    lock(me.course)
    before = {each.user.email: each for each in me.course.enrolments.select_related("user", "team")}
    imported = Imported([], {}, [], roster.skipped)
    for student in roster.students:
        known = before.pop(student.email, None)
        if known and known.is_staff:
            imported.notes.append(f"{student.email} is on the staff, and stays there.")
            continue
        enrolment = known or admit(me, student.email, student.name)
        changed = _update(me, enrolment, student, teams)
        imported.students.append(enrolment)
        imported.changes[student.email] = "added" if not known else "updated" if changed else "unchanged"
        if not enrolment.user.is_active:
            imported.notes.append(f"{student.email} cannot sign in until an operator restores their access.")
    if absent := [email for email, each in before.items() if not each.is_staff]:
        imported.notes.append(f"Not in this list, and still enrolled: {', '.join(absent)}.")
    transaction.set_rollback(preview)
    return imported


def _update(me: Enrolment, enrolment: Enrolment, student: Student, teams: bool) -> bool:
    before = enrolment.name, enrolment.team_id
    enrolment.name, enrolment.listed = student.name or enrolment.name, enrolment.listed | student.listed
    enrolment.save()
    if teams and student.team:
        place(me.user, enrolment, team=student.team)
    return before != (enrolment.name, enrolment.team_id)


def unused_student(user: User) -> bool:
    return user.role == LabRole.STUDENT and user.last_login is None and not user.has_usable_password()


def awaits_link(enrolment: Enrolment) -> bool:
    """A lab that sends no mail cannot invite, so the instructor hands out the links to accounts they made."""
    return enrolment.invited and unused_student(enrolment.user) and not settings.SENDS_MAIL


def first_link(me: Enrolment, enrolment: Enrolment) -> str:
    if not awaits_link(enrolment) or enrolment.user.enrolments.count() > 1:
        raise InputError(f"Only an operator can give {enrolment} a link to their account.")
    return people.copy_password_link(me.user, enrolment.user)
