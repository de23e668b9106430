from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema

from hologen.analysis.record import Report
from hologen.errors import checked
from labsite.accounts.access import person
from labsite.designs.access import design_for
from labsite.reports import comparison
from labsite.reports.access import design_runs, get_design_run, get_sweep
from labsite.reports.sweeps import Axes, start_sweep
from labsite.rigs.access import Unavailable, get_rig
from labsite.runs.models import State
from labsite.runs.submit import Options

router = Router(tags=["reports"])


class SweepRequest(Axes):
    design: int
    rig: int
    version: int | None = Field(None, ge=1, lt=2**31, description="Of the design; the newest if left out")
    feedback: int = 0
    averages: int = 1


class SweepRow(Schema):
    id: int
    state: State
    simulated: bool
    method: str
    seed: int
    spacing_um: float | None
    solve_s: float | None
    figures: dict[str, dict[str, float | None]]


class SweepOut(Schema):
    id: int
    runs: list[SweepRow]


@router.get("runs/{int:run_id}/report", response=Report)
def show_report(request: HttpRequest, run_id: int) -> Any:
    run = get_design_run(person(request), run_id)
    if run.report is None:
        raise Unavailable(f"Run {run.pk} has no report: its state is {run.state}.")
    return run.report


@router.post("sweeps", response=SweepOut)
def create_sweep(request: HttpRequest, body: SweepRequest) -> dict[str, Any]:
    user = person(request)
    design = design_for(user, body.design)
    version = get_object_or_404(design.versions, number=body.version) if body.version else design.latest
    options = checked(Options, body.model_dump(include={"feedback", "averages"}))
    return show_sweep(request, start_sweep(user, get_rig(user, body.rig), version, body, options).pk)


@router.get("sweeps/{int:sweep_id}", response=SweepOut)
def show_sweep(request: HttpRequest, sweep_id: int) -> dict[str, Any]:
    sweep = get_sweep(person(request), sweep_id)
    runs = comparison.in_order(design_runs(person(request)).filter(sweep_point__sweep=sweep))
    return {"id": sweep.pk, "runs": [comparison.row_of(run) for run in runs]}
