"""Submissions and their marks."""

from datetime import datetime
from typing import Any, Literal

from django.http import HttpRequest, HttpResponse
from ninja import Field, Router, Schema, Status

from labsite.accounts.access import person
from labsite.bookings.schemas import Moment
from labsite.courses import exports, marking, submitting
from labsite.courses.access import get_assignment, get_enrolment, get_submission, sees_mark
from labsite.courses.criteria import Verdict
from labsite.courses.models import Enrolment, Role, Submission
from labsite.courses.spec import MOST_QUESTIONS, Id, Points, Value, Words
from labsite.downloads import attachment

router = Router()


class HandIn(Value):
    runs: list[Id] = Field([], max_length=10, description="At most one for each part")


class Mark(Value):
    question_points: dict[int, Points] = Field(
        {}, max_length=MOST_QUESTIONS, description="By question number"
    )
    adjustment: float = Field(0, ge=-10_000, le=10_000)
    comment: Words = Field("", max_length=10_000)
    seen: int | None = Field(None, description="The mark's `revision`: a 409 if another has marked it since")


class Reopening(Value):
    until: Moment | None = Field(None, description="The team's new due time, needed if theirs has passed")


class Release(Value):
    released: bool = True


class MarkOut(Schema):
    question_points: dict[str, float]
    adjustment: float
    comment: str
    total: float
    revision: int


class SubmittedRunOut(Schema):
    part: int
    run: int = Field(alias="run_id")
    simulated: bool = Field(alias="run.simulated")
    verdicts: list[Verdict]


class SubmissionOut(Schema):
    id: int
    at: datetime
    answers: dict[str, str]
    runs: list[SubmittedRunOut]
    automatic_points: float
    mark: MarkOut | None = Field(description="For students, once it is released")


def shown(me: Enrolment, submission: Submission) -> dict[str, Any]:
    mark = submission if sees_mark(me, submission.work.assignment) else None
    return vars(submission) | {"runs": submission.runs.select_related("run"), "mark": mark}


@router.post("assignments/{int:assignment_id}/submission", response=SubmissionOut)
def hand_in(request: HttpRequest, assignment_id: int, body: HandIn) -> dict[str, Any]:
    me, assignment = get_assignment(person(request), assignment_id)
    return shown(me, submitting.hand_in(me, assignment, body.runs))


@router.get("submissions/{int:submission_id}", response=SubmissionOut)
def show_submission(request: HttpRequest, submission_id: int) -> dict[str, Any]:
    return shown(*get_submission(person(request), submission_id))


@router.put("submissions/{int:submission_id}/mark", response=SubmissionOut)
def mark_submission(request: HttpRequest, submission_id: int, body: Mark) -> dict[str, Any]:
    me, submission = get_submission(person(request), submission_id, Role.ASSISTANT)
    marking.mark(me, submission, body.question_points, body.adjustment, body.comment, body.seen)
    return shown(me, submission)


@router.post("submissions/{int:submission_id}/reopen", response={204: None})
def reopen_submission(request: HttpRequest, submission_id: int, body: Reopening) -> Status[None]:
    """Discards the submission and its mark, so that the team can go on and submit again."""
    submitting.reopen(*get_submission(person(request), submission_id, Role.INSTRUCTOR), body.until)
    return Status(204, None)


@router.post("assignments/{int:assignment_id}/release", response={204: None})
def release_marks(request: HttpRequest, assignment_id: int, body: Release) -> Status[None]:
    marking.release(*get_assignment(person(request), assignment_id, Role.INSTRUCTOR), body.released)
    return Status(204, None)


@router.get("courses/{int:course_id}/marks/{kind}.csv")
def export_marks(request: HttpRequest, course_id: int, kind: Literal["canvas", "moodle"]) -> HttpResponse:
    course = get_enrolment(person(request), course_id, Role.INSTRUCTOR).course
    return attachment(exports.FORMATS[kind](course), f"{course.name[:60]} marks for {kind}.csv", "text/csv")
