"""The marker's points and comments, and their release."""

from collections.abc import Mapping

from django.conf import settings
from django.db import transaction
from django.shortcuts import get_object_or_404

from hologen.errors import InputError
from labsite.accounts import audit
from labsite.accounts.models import User
from labsite.accounts.telling import tell
from labsite.courses import tasks
from labsite.courses.models import Assignment, Enrolment, Submission
from labsite.courses.working import locked_work
from labsite.rigs.access import Unavailable


@transaction.atomic
def mark(
    me: Enrolment,
    submission: Submission,
    points: Mapping[int, float],
    adjustment: float,
    comment: str,
    seen: int | None = None,
) -> None:
    """It replaces no mark that someone else has given since the revision that was `seen`."""
    assignment = submission.work.assignment
    locked_work(assignment, submission.work.team)
    stored = get_object_or_404(Submission, pk=submission.pk)
    if seen not in (None, stored.revision) and stored.marked_by not in (None, me.user):
        raise Unavailable(
            f"{stored.marked_by} has marked this meanwhile, with {stored.total:g} points, so yours is not "
            "saved. Copy your comment, and reload to see theirs."
        )
    questions = assignment.spec.questions
    for number, given in points.items():
        if not 1 <= number <= len(questions):
            raise InputError(f"There is no question {number}.")
        if given > questions[number - 1].points:
            raise InputError(f"Question {number} is worth at most {questions[number - 1].points:g} points.")
    if abs(adjustment) > (most := assignment.spec.points) > 0:
        raise InputError(f"{assignment} is worth {most:g} points, so no adjustment may be larger.")
    if submission.members.filter(pk=me.user_id).exists():
        raise InputError("This is your own work, so someone else must mark it.")
    submission.question_points = {str(number): given for number, given in points.items()}
    submission.adjustment, submission.comment, submission.marked_by = adjustment, comment, me.user
    submission.revision = stored.revision + 1
    submission.save(update_fields=["question_points", "adjustment", "comment", "marked_by", "revision"])
    audit.record(me.user, "marked", submission)
    if assignment.released:
        tell(submission.members.all(), f"Your mark for {assignment} is in", url=submission.get_absolute_url())
        _return_marks(assignment, submission.pk)


@transaction.atomic
def release(me: Enrolment, assignment: Assignment, released: bool) -> None:
    """Releasing again tells nobody twice, and sends the marks to the learning platform again."""
    assignment.released = released
    assignment.save(update_fields=["released"])
    audit.record(me.user, "released the marks of" if released else "withheld the marks of", assignment)
    if released:
        students = User.objects.filter(submissions__work__assignment=assignment)
        url, key = assignment.get_absolute_url(), f"marks.{assignment.pk}"
        tell(students, f"Marks for {assignment} are out", url=url, key=key)
        _return_marks(assignment)


def _return_marks(assignment: Assignment, submission_id: int | None = None) -> None:
    if settings.LTI_CONFIG and assignment.returns.exists():
        transaction.on_commit(lambda: tasks.return_marks.delay(assignment.pk, submission_id), robust=True)
