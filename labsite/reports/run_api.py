"""Repeating a run."""

from typing import Any

from django.db import transaction
from django.http import HttpRequest
from ninja import Field, Router, Schema

from hologen.procedures.own_feedback import OwnFeedbackParameters
from labsite.accounts.access import person
from labsite.core.confirmations import confirm
from labsite.reports import repeating
from labsite.reports.access import get_recorded_run, get_run_to_repeat
from labsite.rigs.access import Unavailable
from labsite.runs.api import RunOut
from labsite.runs.lifecycle.hooks import costs_of
from labsite.runs.models import Right, Run

router = Router(tags=["reports"])


class Where(Schema):
    rig: int | None = Field(None, description="The run's own if left out")


class Again(Where):
    feedback: int | None = Field(None, ge=0, description="Rounds of camera feedback; as before if left out")


@router.post("{int:run_id}/replay", response=RunOut)
@transaction.atomic
def replay(request: HttpRequest, run_id: int, body: Where) -> Run:
    """Show the stored frame again, and compare the two captures."""
    user, run = person(request), get_run_to_repeat(person(request), run_id)
    repeat = repeating.replay(user, run, repeating.rig_for(user, run, body.rig))
    confirm(request, costs_of([repeat]))
    return repeat


@router.post("{int:run_id}/solve-again", response=RunOut)
@transaction.atomic
def solve_again(request: HttpRequest, run_id: int, body: Again) -> Run:
    """Use the stored design, method, seed and options with today's calibration."""
    user, run = person(request), get_run_to_repeat(person(request), run_id)
    repeat = repeating.solve_again(user, run, repeating.rig_for(user, run, body.rig), body.feedback)
    confirm(request, costs_of([repeat]))
    return repeat


@router.post("{int:run_id}/resume", response=RunOut)
@transaction.atomic
def resume(request: HttpRequest, run_id: int) -> Run:
    """Of a batch that was cut off: a new run that has its frames, and captures the rest."""
    repeat = repeating.resume(person(request), get_recorded_run(person(request), run_id, Right.MANAGE))
    confirm(request, costs_of([repeat]))
    return repeat


@router.post("{int:run_id}/feedback", response=RunOut)
@transaction.atomic
def feed_back(request: HttpRequest, run_id: int, body: OwnFeedbackParameters) -> Run:
    """Solve on from the run's hologram, so that what you measured on each of its spots becomes even."""
    user, run = person(request), get_run_to_repeat(person(request), run_id)
    repeat = repeating.feed_back(user, run, body.model_dump())
    confirm(request, costs_of([repeat]))
    return repeat


@router.get("{int:run_id}/repeat")
def show_repeat(request: HttpRequest, run_id: int) -> dict[str, Any]:
    """Of a run that repeats another: its `original`, the `differences`, and the captures' `agreement`."""
    if against := repeating.against_original(person(request), get_recorded_run(person(request), run_id)):
        return against
    raise Unavailable(f"Run {run_id} is not a repeat, or you may not see the run that it repeats.")
