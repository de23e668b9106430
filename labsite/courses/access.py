"""Who may do what in a course. Pages and the API both ask here. An operator has no right by office."""

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from labsite.accounts.models import User
from labsite.courses.models import Assignment, Course, Enrolment, Role, Submission


def enrolments_of(user: User) -> QuerySet[Enrolment]:
    return user.enrolments.select_related("course", "team__group", "user").order_by("-course")


def require(me: Enrolment, role: str) -> Enrolment:
    if role == Role.INSTRUCTOR and not me.teaches:
        raise PermissionDenied(f"Only an instructor of {me.course} may do that.")
    if role == Role.ASSISTANT and not me.is_staff:
        raise PermissionDenied(f"Only the staff of {me.course} may do that.")
    return me


def _place_in(user: User, course: QuerySet) -> Enrolment:
    return get_object_or_404(enrolments_of(user), course__in=course)


def get_enrolment(user: User, course_id: int, role: str = Role.STUDENT) -> Enrolment:
    """A person's place in a course: a 404 if they have none, and a 403 if it is below `role`."""
    return require(_place_in(user, Course.objects.filter(pk=course_id)), role)


def visible_assignments(me: Enrolment) -> QuerySet[Assignment]:
    return me.course.assignments.all() if me.is_staff else me.course.assignments.filter(published=True)


def get_assignment(user: User, assignment_id: int, role: str = Role.STUDENT) -> tuple[Enrolment, Assignment]:
    me = _place_in(user, Assignment.objects.filter(pk=assignment_id).values("course"))
    assignment = get_object_or_404(visible_assignments(me), pk=assignment_id)
    return require(me, role), assignment


def visible_submissions(me: Enrolment) -> QuerySet[Submission]:
    """A student's are those handed in with them, in whatever team they are now."""
    submissions = Submission.objects.filter(work__assignment__in=visible_assignments(me))
    return submissions.filter(Q() if me.is_staff else Q(members=me.user))


def get_submission(user: User, submission_id: int, role: str = Role.STUDENT) -> tuple[Enrolment, Submission]:
    me = _place_in(user, Submission.objects.filter(pk=submission_id).values("work__assignment__course"))
    submissions = visible_submissions(me).select_related("work__assignment", "work__team")
    submission = get_object_or_404(submissions, pk=submission_id)
    return require(me, role), submission


def sees_mark(me: Enrolment, assignment: Assignment) -> bool:
    return me.is_staff or assignment.released
