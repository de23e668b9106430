"""Submissions and their marks."""

from datetime import datetime
from typing import Annotated, Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema
from ninja.pagination import paginate

from labsite.accounts.access import person
from labsite.bookings.schemas import Moment
from labsite.core.confirmations import confirm
from labsite.core.edits import Edit
from labsite.courses.access import get_assignment, get_submission, sees_mark
from labsite.courses.courses import lock
from labsite.courses.marks import marking, saved_comments
from labsite.courses.models import Enrolment, Role, SavedComment, Submission
from labsite.courses.spec import MOST_QUESTIONS, Id, Points, Value, Words
from labsite.courses.work import submitting
from labsite.courses.work.criteria import Verdict
from labsite.courses.work.submitters import submitters_of
from labsite.courses.work.working import locked_work

router = Router()


class HandIn(Value):
    runs: list[Id] = Field([], max_length=10, description="At most one for each part")


QuestionPoints = Annotated[
    dict[int, Points], Field(max_length=MOST_QUESTIONS, description="By question number")
]
Adjustment = Annotated[float, Field(ge=-10_000, le=10_000)]
Comment = Annotated[Words, Field(max_length=10_000)]


class MarkChange(Edit, extra="forbid"):
    question_points: QuestionPoints = Field({}, title="Points for the questions")
    adjustment: Adjustment = 0
    comment: Comment = ""


class Mark(Value):
    question_points: QuestionPoints = {}
    adjustment: Adjustment = 0
    comment: Comment = ""
    seen: int | None = Field(None, description="The mark's `revision`: a 409 if another has marked it since")


class Reopening(Value):
    until: Moment | None = Field(None, description="The team's new due time, needed if theirs has passed")


class Release(Value):
    released: bool = True


SavedText = Annotated[Words, Field(min_length=1, max_length=saved_comments.LONGEST_SAVED_COMMENT)]


class NewSavedComment(Value):
    text: SavedText
    points: Adjustment = Field(0, description="What it adds to a mark. Below 0 it takes points away")


class SavedCommentChange(Edit, extra="forbid"):
    text: SavedText = ""
    points: Adjustment = 0


class SavedCommentOut(Schema):
    id: int
    text: str
    points: float


class MarkOut(Schema):
    question_points: dict[str, float]
    adjustment: float
    comment: str
    total: float
    revision: int
    unmarked_questions: list[int] = Field(description="They count as 0")


class SubmittedRunOut(Schema):
    part: int
    run: int = Field(alias="run_id")
    simulated: bool = Field(alias="run.simulated")
    verdicts: list[Verdict]


class SubmissionOut(Schema):
    id: int
    at: datetime
    late: bool = Field(description="After the due time of the class")
    submitters: list[str]
    answers: dict[str, str]
    runs: list[SubmittedRunOut]
    automatic_points: float
    mark: MarkOut | None = Field(description="For students, once it is released")


def shown(me: Enrolment, submission: Submission) -> dict[str, Any]:
    mark = submission if sees_mark(me, submission.work.assignment) else None
    runs = submission.runs.select_related("run")
    return vars(submission) | {
        "late": submission.late,
        "submitters": submitters_of(submission),
        "runs": runs,
        "mark": mark,
    }


def locked_submission(request: HttpRequest, submission_id: int, role: str) -> tuple[Enrolment, Submission]:
    """Read again under its work's lock, as another marker may just have changed it."""
    work = get_submission(person(request), submission_id, role)[1].work
    locked_work(work.assignment, work.team)
    return get_submission(person(request), submission_id, role)


@router.post("assignments/{int:assignment_id}/submission", response=SubmissionOut)
def hand_in(request: HttpRequest, assignment_id: int, body: HandIn) -> dict[str, Any]:
    me, assignment = get_assignment(person(request), assignment_id)
    with transaction.atomic():
        submission = submitting.hand_in(me, assignment, body.runs)
        confirm(request, submitting.consequences_of(submission))
    return shown(me, submission)


@router.get("submissions/{int:submission_id}", response=SubmissionOut)
def show_submission(request: HttpRequest, submission_id: int) -> dict[str, Any]:
    return shown(*get_submission(person(request), submission_id))


@router.put("submissions/{int:submission_id}/mark", response=SubmissionOut)
def mark_submission(request: HttpRequest, submission_id: int, body: Mark) -> dict[str, Any]:
    with transaction.atomic():
        me, submission = locked_submission(request, submission_id, Role.ASSISTANT)
        marking.require_seen(me, submission, body.seen)
        marking.mark(me, submission, body.question_points, body.adjustment, body.comment)
        confirm(request, marking.oddities(submission))
    return shown(me, submission)


@router.patch("submissions/{int:submission_id}/mark", response=SubmissionOut)
def change_mark(request: HttpRequest, submission_id: int, body: MarkChange) -> dict[str, Any]:
    with transaction.atomic():
        me, submission = locked_submission(request, submission_id, Role.ASSISTANT)
        stored = Mark.model_validate(submission, from_attributes=True)
        mark = stored.model_copy(update=body.changes(stored))
        marking.mark(me, submission, mark.question_points, mark.adjustment, mark.comment)
        confirm(request, marking.oddities(submission))
    return shown(me, submission)


@router.post("submissions/{int:submission_id}/reopen", response={204: None})
def reopen_submission(request: HttpRequest, submission_id: int, body: Reopening) -> None:
    """Discards the submission and its mark, so that the team can go on and submit again."""
    with transaction.atomic():
        me, submission = locked_submission(request, submission_id, Role.INSTRUCTOR)
        consequences = list(submitting.consequences_of_reopening(submission))
        submitting.reopen(me, submission, body.until)
        confirm(request, consequences)


@router.post("assignments/{int:assignment_id}/release", response={204: None})
def release_marks(request: HttpRequest, assignment_id: int, body: Release) -> None:
    me, assignment = get_assignment(person(request), assignment_id, Role.INSTRUCTOR)
    with transaction.atomic():
        if body.released:
            confirm(request, marking.consequences_of_release(assignment))
        marking.release(me, assignment, body.released)


@router.get("assignments/{int:assignment_id}/saved-comments", response=list[SavedCommentOut])
@paginate
def list_saved_comments(request: HttpRequest, assignment_id: int) -> QuerySet[SavedComment]:
    return get_assignment(person(request), assignment_id, Role.ASSISTANT)[1].saved_comments.all()


@router.post("assignments/{int:assignment_id}/saved-comments", response=SavedCommentOut)
def add_saved_comment(request: HttpRequest, assignment_id: int, body: NewSavedComment) -> SavedComment:
    assignment = get_assignment(person(request), assignment_id, Role.ASSISTANT)[1]
    return saved_comments.save(assignment, SavedComment(**dict(body)))


def locked_comment(request: HttpRequest, assignment_id: int, comment_id: int) -> SavedComment:
    me, assignment = get_assignment(person(request), assignment_id, Role.ASSISTANT)
    lock(me.course)
    return get_object_or_404(assignment.saved_comments, pk=comment_id)


@router.patch("assignments/{int:assignment_id}/saved-comments/{int:comment_id}", response=SavedCommentOut)
def change_saved_comment(
    request: HttpRequest, assignment_id: int, comment_id: int, body: SavedCommentChange
) -> SavedComment:
    """The marks that have it already stay as they are."""
    with transaction.atomic():
        saved = locked_comment(request, assignment_id, comment_id)
        for name, value in body.changes(saved).items():
            setattr(saved, name, value)
        return saved_comments.save(saved.assignment, saved)


@router.delete("assignments/{int:assignment_id}/saved-comments/{int:comment_id}", response={204: None})
def delete_saved_comment(request: HttpRequest, assignment_id: int, comment_id: int) -> None:
    with transaction.atomic():
        saved = locked_comment(request, assignment_id, comment_id)
        saved.delete()
        confirm(
            request, [f"Deletes the saved comment “{saved}” for all markers. Marks that have it keep it."]
        )
