"""A team's work on an assignment, and the board of all teams."""

from datetime import datetime
from typing import Annotated, Any

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema

from hologen.procedures.options import Options
from labsite.accounts.access import person
from labsite.core import storage
from labsite.core.confirmations import confirm
from labsite.courses.access import get_assignment
from labsite.courses.models import Role
from labsite.courses.spec import MOST_QUESTIONS, Value, Words
from labsite.courses.work import attempts, board, starting, working
from labsite.courses.work.criteria import Verdict
from labsite.courses.work.progress import Progress, progress_of
from labsite.rigs.access import get_rig
from labsite.runs.access import get_run, get_upload
from labsite.runs.api import RunOut
from labsite.runs.models import Frame, Run

router = Router()


class AttemptOut(Schema):
    run: int = Field(alias="run.pk")
    state: str = Field(alias="run.state")
    simulated: bool = Field(alias="run.simulated")
    counts: bool
    points: float
    verdicts: list[Verdict]


class PartProgressOut(Schema):
    used: int
    attempts: list[AttemptOut] = Field(alias="tries")


class WorkOut(Schema):
    team: int = Field(alias="work.team_id")
    answers: dict[str, str] = Field(alias="work.answers")
    due_at: datetime | None = Field(alias="work.due_at")
    allowed_attempts: int | None = Field(alias="work.allowed_attempts")
    submission: int | None = Field(None, alias="submission.pk")
    parts: list[PartProgressOut]


class TileOut(Schema):
    name: str
    submitters: list[str] = Field(alias="names.submitters")
    state: str
    stuck: str | None = Field(None, alias="stuck.reason", description="Why the team may need help")
    place: int | None = Field(None, alias="place.place")
    frame: int | None = Field(None, alias="newest_frame.pk")
    frame_run: int | None = Field(None, alias="newest_frame.run_id")
    work: WorkOut = Field(alias="progress")

    @staticmethod
    def resolve_name(tile: board.Tile) -> str:
        return str(tile.names)


class BoardOut(Schema):
    items: list[TileOut]
    count: int


class Answers(Value):
    answers: dict[int, Annotated[Words, Field(max_length=10_000)]] = Field(
        max_length=MOST_QUESTIONS, description="By question number"
    )
    seen: dict[int, Words] = Field(
        {},
        max_length=MOST_QUESTIONS,
        description="The answers as you read them. If one has changed, the status is 409",
    )


class AttemptRequest(Options):
    rig: int
    upload: int | None = Field(None, description="For a part that takes your own phase")


class SolutionRequest(Value):
    rig: int


@router.get("assignments/{int:assignment_id}/work", response=WorkOut)
def show_work(request: HttpRequest, assignment_id: int) -> Progress:
    me, assignment = get_assignment(person(request), assignment_id)
    return progress_of(assignment, [me.team])[0]


@router.patch("assignments/{int:assignment_id}/work", response={204: None})
def save_answers(request: HttpRequest, assignment_id: int, body: Answers) -> None:
    working.save_answers(*get_assignment(person(request), assignment_id), body.answers, body.seen)


@router.post("assignments/{int:assignment_id}/parts/{int:number}/design")
def open_part_design(request: HttpRequest, assignment_id: int, number: int) -> dict[str, int]:
    """Gives the id of the team's design, which begins as the starter."""
    return {"id": working.design_of(*get_assignment(person(request), assignment_id), number).pk}


@router.post("assignments/{int:assignment_id}/parts/{int:number}/runs", response=RunOut)
def attempt_part(request: HttpRequest, assignment_id: int, number: int, body: AttemptRequest) -> Run:
    me, assignment = get_assignment(person(request), assignment_id)
    upload = None if body.upload is None else get_upload(me.user, body.upload)
    with transaction.atomic():
        run = starting.run_part(me, assignment, number, get_rig(me.user, body.rig), body, upload)
        confirm(request, attempts.costs([run], only_last=True))
    return run


@router.post("assignments/{int:assignment_id}/parts/{int:number}/solution", response=RunOut)
def run_solution(request: HttpRequest, assignment_id: int, number: int, body: SolutionRequest) -> Run:
    me, assignment = get_assignment(person(request), assignment_id, Role.ASSISTANT)
    return starting.run_solution(me, assignment, number, get_rig(me.user, body.rig))


@router.get("assignments/{int:assignment_id}/board", response=BoardOut)
def show_board(request: HttpRequest, assignment_id: int, offset: Query[int] = 0) -> dict[str, Any]:
    """A hundred teams at a time."""
    assignment = get_assignment(person(request), assignment_id, Role.ASSISTANT)[1]
    teams = board.student_teams(assignment)
    first = min(max(offset, 0), count := teams.count())
    return {"items": board.tiles(assignment, teams[first : first + 100]), "count": count}


@router.get("runs/{int:run_id}/frames/{int:frame_id}.png")
def frame_preview(request: HttpRequest, run_id: int, frame_id: int) -> HttpResponse:
    frames = Frame.objects.filter(round__run=get_run(person(request), run_id)).exclude(preview_sha256="")
    picture = storage.get(get_object_or_404(frames, pk=frame_id).preview_sha256)
    return HttpResponse(picture, "image/png", headers={"Cache-Control": "private, max-age=3600"})
