"""From a verified launch to a person, their enrolment and the place for their mark."""

from typing import Any

from django.db import transaction

from hologen.errors import InputError
from labsite.accounts.directory import people
from labsite.accounts.models import User
from labsite.accounts.roles import Role
from labsite.courses.lti.messages import TEST_USER, Launch, ResourceLaunch
from labsite.courses.marks.marking import return_marks
from labsite.courses.models import Assignment, Course, LtiIdentity, PlatformCourse
from labsite.courses.people.enrolling import enrol, unused_student


def assignment_of(launch: ResourceLaunch) -> Assignment:
    if not (launch.key and (found := Assignment.objects.filter(lti_key=launch.key).first())):
        raise InputError(
            "This link names no assignment of the lab. Ask your instructor to choose one for it."
        )
    return found


def person_of(launch: ResourceLaunch) -> User | None:
    """None if the address has an account in use, whose owner must first show that it is theirs."""
    if known := LtiIdentity.objects.filter(issuer=launch.iss, subject=launch.sub, signs_in=True).first():
        return known.user
    if TEST_USER in launch.roles and not launch.email:
        raise InputError("The link works, but a test student has no address and gets no account in the lab.")
    if not launch.email:
        raise InputError("Your platform does not share your email address. Its administrator can allow that.")
    user = User.objects.filter(email=launch.email.lower()).first()
    if user is None:
        return people.add(None, launch.email, Role.STUDENT, launch.name)
    rostered = user.enrolments.filter(course=assignment_of(launch).course, role="student").exists()
    return user if rostered and unused_student(user) else None


def connect(course: Course, launch: Launch) -> None:
    """For someone who teaches both this course and that of the launch."""
    if launch.context_id:
        known = {"title": launch.context_title or launch.iss, "roster_url": launch.roster_url}
        course.platforms.update_or_create(**_context(launch), defaults=known)


@transaction.atomic
def enter(launch: ResourceLaunch, user: User) -> str:
    """Gives the page to open. A platform makes students; only an instructor makes staff."""
    assignment = assignment_of(launch)
    course = assignment.course
    if not user.is_active:
        raise InputError("Your account has no access to this lab. Ask an operator.")
    if not launch.is_learner and not course.enrolments.filter(user=user).exists():
        raise InputError(
            f"Your platform does not list you as a student. Ask the instructor of {course} to add you."
        )
    me = enrol(user, course, user, launch.name)
    identity, _ = LtiIdentity.objects.update_or_create(
        issuer=launch.iss, subject=launch.sub, defaults={"user": user, "signs_in": True}
    )
    if me.teaches and not launch.is_learner:
        connect(course, launch)
    if "lineitem" in launch.endpoint:
        for platform in PlatformCourse.objects.filter(course=course, **_context(launch)):
            platform.line_items.update_or_create(
                assignment=assignment, defaults={"endpoint": launch.endpoint}
            )
        if not me.is_staff:
            _expect_mark(launch, assignment, identity)
    return (assignment if assignment.published or me.is_staff else course).get_absolute_url()


def _context(launch: Launch) -> dict[str, Any]:
    return {"issuer": launch.iss, "client_id": launch.aud, "context_id": launch.context_id or ""}


def _expect_mark(launch: ResourceLaunch, assignment: Assignment, identity: LtiIdentity) -> None:
    """A mark that was released before this column was known is sent now."""
    returns = assignment.returns.filter(identity=identity)
    returns.exclude(endpoint__lineitem=launch.endpoint["lineitem"]).delete()
    where = {"client_id": launch.aud, "endpoint": launch.endpoint}
    wanted, _ = assignment.returns.update_or_create(identity=identity, defaults=where)
    submission = identity.user.submissions.filter(work__assignment=assignment).first()
    if assignment.released and submission and not wanted.sent_at:
        return_marks(assignment, submission.pk)
