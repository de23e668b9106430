"""Making a course, archiving it, and copying it for the next term."""

from collections.abc import Iterable

from django.core.exceptions import PermissionDenied
from django.db import transaction

from hologen.errors import InputError
from labsite.accounts import audit
from labsite.accounts.models import Group, User
from labsite.courses.models import Assignment, Course, Enrolment, Role, SavedComment, Team, new_code
from labsite.rigs.practice import practice_rig

MOST_COURSES = 1000


def group_name(course_name: str, team_name: str) -> str:
    return f"{course_name[:100]}: {team_name[:95] or 'own work'}"


def rename_groups(course: Course, teams: Iterable[Team]) -> None:
    groups = [Group(pk=team.group_id, name=group_name(course.name, team.name)) for team in teams]
    Group.objects.bulk_update(groups, ["name"])


def require_not_archived(course: Course) -> None:
    if course.archived:
        raise InputError(f"{course} is archived, so nothing in it can change. Its instructor can restore it.")


def lock(course: Course, even_archived: bool = False) -> None:
    """Changes to one course, its people and its assignments take turns. The course is read anew."""
    course.refresh_from_db(from_queryset=Course.objects.select_for_update(no_key=True))
    if not even_archived:
        require_not_archived(course)


@transaction.atomic
def create_course(user: User, name: str) -> Course:
    if not user.may_teach:
        raise PermissionDenied("Only an instructor may start a course. An operator can make you one.")
    if user.enrolments.filter(role=Role.INSTRUCTOR).count() >= MOST_COURSES:
        raise InputError(f"One person may teach at most {MOST_COURSES:,} courses.")
    everyone = Group.objects.create(name=name, kind=Group.Kind.CLASS)
    staff = Group.objects.create(name=group_name(name, "Staff"), kind=Group.Kind.TEAM)
    course = Course.objects.create(name=name, everyone=everyone, staff=staff)
    team = course.teams.create(group=staff, name="Staff")
    course.enrolments.create(user=user, role=Role.INSTRUCTOR, team=team, name=user.name)
    user.groups.add(everyone, staff)
    practice_rig()
    audit.record(user, "started", course)
    return course


def change_course(course: Course, name: str | None = None, joinable: bool | None = None) -> list[str]:
    """The course is locked. Closing it ends its code for good, so a leaked one is of no use later."""
    consequences = []
    if course.joinable and joinable is False:
        consequences.append(
            f"The code {course.join_code} and its link stop working. Those who have joined stay."
        )
        course.join_code = new_code()
    course.joinable = course.joinable if joinable is None else joinable
    if name and name != course.name:
        course.name = name
        Group.objects.filter(pk=course.everyone_id).update(name=name)
        rename_groups(course, course.teams.all())
    course.save()
    return consequences


@transaction.atomic
def set_archived(me: Enrolment, archived: bool) -> None:
    lock(course := me.course, even_archived=True)
    if course.archived != archived:
        course.archived = archived
        course.save(update_fields=["archived"])
        audit.record(me.user, "archived" if archived else "restored", course)


@transaction.atomic
def copy_course(me: Enrolment, name: str) -> Course:
    """The assignments come along as drafts with no due time. No people, work or marks do."""
    course = create_course(me.user, name)
    olds = me.course.assignments.prefetch_related("rigs", "saved_comments")
    kept = ("title", "handout", "spec_json", "simulated_counts", "attempts")
    copies = Assignment.objects.bulk_create(
        Assignment(course=course, **{name: getattr(old, name) for name in kept}) for old in olds
    )
    Assignment.rigs.through.objects.bulk_create(
        Assignment.rigs.through(assignment=copy, rig=rig)
        for copy, old in zip(copies, olds, strict=True)
        for rig in old.rigs.all()
    )
    SavedComment.objects.bulk_create(
        SavedComment(assignment=copy, text=saved.text, points=saved.points)
        for copy, old in zip(copies, olds, strict=True)
        for saved in old.saved_comments.all()
    )
    return course


def course_with_code(code: str) -> Course:
    typed = "".join(filter(str.isalnum, code)).upper()
    if course := Course.objects.filter(join_code=typed, joinable=True, archived=False).first():
        return course
    raise InputError("No course is open with that code. Check it with your instructor.")
