"""Sending released marks to the platforms that asked for them."""

import requests
from django.utils import timezone
from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.contrib.django import DjangoServiceConnector
from pylti1p3.grade import Grade

from labsite.courses.lti import tool
from labsite.courses.models import GradeReturn, Submission


def send(assignment_id: int, submission_id: int | None) -> None:
    """Each outcome is kept, for the marking page to show."""
    submissions = Submission.objects.filter(work__assignment=assignment_id, work__assignment__released=True)
    submissions = submissions.select_related("work__assignment")
    with tool.Session() as session:
        for submission in submissions.filter(pk=submission_id) if submission_id else submissions:
            returns = submission.work.assignment.returns.filter(identity__user__submissions=submission)
            for wanted in returns.select_related("identity"):
                try:
                    _send(wanted, submission, session)
                    wanted.sent_at, wanted.error = timezone.now(), ""
                except (*tool.REFUSALS, requests.RequestException) as error:
                    wanted.error = str(error)[:300]
                wanted.save(update_fields=["sent_at", "error"])


def _send(wanted: GradeReturn, submission: Submission, session: requests.Session) -> None:
    registration = tool.config().find_registration_by_params(wanted.identity.issuer, wanted.client_id)
    grade = Grade().set_user_id(wanted.identity.subject).set_comment(submission.comment)
    grade.set_score_given(submission.total).set_score_maximum(wanted.assignment.spec.points)
    grade.set_activity_progress("Completed").set_grading_progress("FullyGraded")
    grade.set_timestamp(timezone.now().isoformat(timespec="milliseconds"))
    AssignmentsGradesService(DjangoServiceConnector(registration, session), wanted.endpoint).put_grade(grade)
