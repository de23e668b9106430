"""Enrolling the students of a platform's course, as its Names and Roles service lists them."""

from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction

from hologen.errors import InputError
from labsite.courses.lti.messages import TEST_USER, Member
from labsite.courses.models import Enrolment, LtiIdentity, PlatformCourse
from labsite.courses.people.roster_import import Imported, import_roster
from labsite.courses.people.rosters import LONGEST_CELL, MAX_STUDENTS, Roster, Skipped, Student

Listed = tuple[dict[str, Student], list[Skipped]]


def read(platform: PlatformCourse) -> Listed:
    """Its students by their ids there, and who is left out. It waits for the platform, so hold no lock."""
    if not (settings.LTI_CONFIG and platform.roster_url):
        raise InputError(
            f"{platform} does not share its roster. Its administrator can allow Names and Roles for the lab. "
            "Then follow an assignment's link there once."
        )
    students, skipped = _sort(import_module("labsite.courses.lti.tool").members(platform))
    if not students:
        raise InputError(
            f"{platform} lists no student with an email address. If it has students, its administrator must "
            "let it share their addresses with the lab."
        )
    return students, skipped


def _sort(members: Iterable[Member]) -> Listed:
    students, skipped = dict[str, Student](), []
    for row, member in enumerate(members, 1):
        if reason := _not_a_student(member):
            skipped.append(Skipped(row, member.name or member.email[:100] or member.user_id, reason))
            continue
        number = {"sis_id": member.lis_person_sourcedid} if member.lis_person_sourcedid else {}
        students[member.user_id] = Student(
            member.email.lower(), member.name, "", {"email": member.email} | number
        )
        if len(students) > MAX_STUDENTS:
            raise InputError(f"It lists too many students. A course may have at most {MAX_STUDENTS:,}.")
    return students, skipped


def _not_a_student(member: Member) -> str:
    if member.status != "Active":
        return "No longer in the course"
    if TEST_USER in member.roles:
        return "The platform's test student"
    if not member.is_learner:
        return "Not a student there"
    try:
        validate_email(member.email if len(member.email) <= LONGEST_CELL else "")
    except ValidationError:
        return "The platform gives no email address for them"
    return ""


@transaction.atomic
def enrol_listed(me: Enrolment, platform: PlatformCourse, listed: Listed, preview: bool) -> Imported:
    students, skipped = listed
    identities = LtiIdentity.objects.filter(issuer=platform.issuer, subject__in=students)
    # One whose address has changed there keeps their account here.
    known = dict(identities.values_list("subject", "user__email"))
    emails = {subject: known.get(subject, student.email) for subject, student in students.items()}
    unique = {emails[subject]: replace(each, email=emails[subject]) for subject, each in students.items()}
    imported = import_roster(me, Roster(list(unique.values()), skipped, [], []))
    users = {each.user.email: each.user for each in imported.students}
    LtiIdentity.objects.bulk_create(
        (
            LtiIdentity(issuer=platform.issuer, subject=subject, user=users[email], signs_in=False)
            for subject, email in emails.items()
            if subject not in known and email in users
        ),
        ignore_conflicts=True,
    )
    before = set(platform.students.values_list("pk", flat=True))
    platform.students.set(now := set(identities.values_list("pk", flat=True)))
    waiting = me.course.assignments.filter(released=True, line_items__platform=platform)
    if now - before and (titles := ", ".join(map(str, waiting))):
        imported.notes.append(f"To send their released marks too, use the marking page of: {titles}.")
    transaction.set_rollback(preview)
    return imported


def consequences(imported: Imported) -> list[str]:
    added = [each for each in imported.students if imported.changes[each.user.email] == "added"]
    return [
        f"Students on the platform: {len(imported.students):,}. New to this course: {len(added):,}.",
        *imported.notes,
        *(f"Leaves out {each.text}. {each.reason}." for each in imported.skipped),
        *(f"Enrols {each} ({each.user.email})." for each in added),
    ]
