"""The marker's points and comments, and their release."""

from collections.abc import Mapping

from django.conf import settings
from django.db import transaction

from hologen.errors import FieldError, InputError
from labsite.accounts import audit
from labsite.accounts.models import User
from labsite.accounts.notifications import tell
from labsite.courses import tasks
from labsite.courses.courses import require_not_archived
from labsite.courses.models import Assignment, Enrolment, Submission
from labsite.courses.work.submitters import names_of
from labsite.rigs.access import Unavailable


def require_seen(me: Enrolment, submission: Submission, seen: int | None) -> None:
    """No mark is replaced that someone else has given since the revision that was `seen`."""
    if seen not in (None, submission.revision) and submission.marked_by not in (None, me.user):
        raise Unavailable(
            f"{submission.marked_by} has marked this meanwhile, with {submission.total:g} points, so yours "
            "is not saved. Read theirs first."
        )


def mark(
    me: Enrolment, submission: Submission, points: Mapping[int, float], adjustment: float, comment: str
) -> None:
    """The submission was read under its work's lock, which is still held."""
    assignment = submission.work.assignment
    questions = assignment.spec.questions
    for number, given in points.items():
        if not 1 <= number <= len(questions):
            raise InputError(f"There is no question {number}.")
        if given > questions[number - 1].points:
            raise FieldError(f"question_points.{number}", f"must be at most {questions[number - 1].points:g}")
    if abs(adjustment) > (most := assignment.spec.points) > 0:
        raise FieldError("adjustment", f"is too large, since {assignment} is worth {most:g} points")
    if submission.members.filter(pk=me.user_id).exists():
        raise InputError("This is your own work, so someone else must mark it.")
    new = {str(number): given for number, given in points.items()}, adjustment, comment
    old = submission.question_points, submission.adjustment, submission.comment
    if submission.marked_by_id and new == old:
        return  # A marker who pages through released marks with Save must not notify each team again.
    submission.question_points, submission.adjustment, submission.comment = new
    submission.marked_by = me.user
    submission.revision += 1
    submission.save(update_fields=["question_points", "adjustment", "comment", "marked_by", "revision"])
    audit.record(me.user, "marked", submission)
    if assignment.released:
        tell(
            submission.members.all(),
            f"Your mark for {assignment} is ready",
            url=submission.get_absolute_url(),
        )
        return_marks(assignment, submission.pk)


def oddities(submission: Submission) -> list[str]:
    """What a marker may not have meant."""
    found = [f"Question {number} has no points, and counts as 0." for number in submission.unmarked_questions]
    if submission.total > (most := submission.work.assignment.spec.points):
        found.append(f"The mark is {submission.total:g} of {most:g} points, which is more than full marks.")
    return found


def _unfinished(assignment: Assignment) -> list[Submission]:
    """The submissions in which a question still lacks its points."""
    submissions = Submission.objects.filter(work__assignment=assignment).select_related("work__team")
    found = list(submissions.defer("answers", "comment", "work__answers").order_by("pk"))
    for submission in found:
        submission.work.assignment = assignment
    return [submission for submission in found if submission.unmarked_questions]


def consequences_of_release(assignment: Assignment) -> list[str]:
    """Withholding the marks again calls back neither the notices nor what a platform has got."""
    found = []
    if not assignment.released:
        found.append(f"Tells the students, and shows them their marks for {assignment}.")
    if _has_platform(assignment):
        found.append("Sends the marks to the learning platform, where they replace any earlier ones.")
    waiting = _unfinished(assignment)
    names = names_of(assignment, [submission.work.team for submission in waiting])
    return found + [
        f"{name} has no points for question {number}, which counts as 0."
        for name, each in zip(names, waiting, strict=True)
        for number in each.unmarked_questions
    ]


@transaction.atomic
def release(me: Enrolment, assignment: Assignment, released: bool) -> None:
    """Releasing again tells nobody twice, and sends the marks to the learning platform again."""
    require_not_archived(me.course)
    assignment.released = released
    assignment.save(update_fields=["released"])
    audit.record(me.user, "released the marks of" if released else "withheld the marks of", assignment)
    if released:
        students = User.objects.filter(submissions__work__assignment=assignment)
        url, key = assignment.get_absolute_url(), f"marks.{assignment.pk}"
        tell(students, f"Your mark for {assignment} is ready", url=url, key=key)
        return_marks(assignment)


def return_marks(assignment: Assignment, submission_id: int | None = None) -> None:
    if _has_platform(assignment):
        transaction.on_commit(lambda: tasks.return_marks.delay(assignment.pk, submission_id), robust=True)


def unplaced(assignment: Assignment) -> int:
    """How many who submitted have no place for their mark, in a course that uses a platform."""
    if not (_has_platform(assignment) or assignment.course.platforms.exists()):
        return 0
    submitters = User.objects.filter(submissions__work__assignment=assignment)
    rostered = assignment.line_items.exclude(platform__students=None).values("platform__students__user")
    return (
        submitters.exclude(pk__in=assignment.returns.values("identity__user"))
        .exclude(pk__in=rostered)
        .count()
    )


def _has_platform(assignment: Assignment) -> bool:
    return bool(settings.LTI_CONFIG) and (assignment.returns.exists() or assignment.line_items.exists())
