from typing import Annotated, Any

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from ninja import Field, Query, Router, Schema

from hologen.analysis.record import Report
from hologen.analysis.warnings import warnings_of
from hologen.errors import checked
from hologen.procedures.options import Options
from labsite.accounts.access import person
from labsite.core.confirmations import confirm
from labsite.core.downloads import answers_with
from labsite.designs.access import version_for
from labsite.reports import run_api, views
from labsite.reports.access import get_recorded_run, get_run_to_repeat, get_sweep
from labsite.reports.comparisons import downloads, run_table
from labsite.reports.comparisons.sweeps import MOST_RUNS, Axes, start_sweep, stop_sweep, sweep_of_run
from labsite.reports.models import Sweep
from labsite.reports.verdict import RunVerdict, verdict_of
from labsite.rigs.access import Unavailable, get_rig
from labsite.runs.lifecycle.hooks import costs_of
from labsite.runs.models import State

router = Router(tags=["reports"])
router.add_router("runs", run_api.router)


class SweepRequest(Axes):
    design: int
    rig: int
    version: int | None = Field(None, ge=1, lt=2**31, description="Of the design; the newest if left out")
    feedback: int = 0
    averages: int | None = Field(None, description="As for a single run")


class SweepRow(Schema):
    id: int
    state: State
    simulated: bool
    method: str
    seed: int
    spacing_um: float | None
    solve_s: float | None
    figures: dict[str, dict[str, float | None]]
    warnings: list[str]


class RunTable(Schema):
    runs: list[SweepRow]
    warnings: list[str] = Field(description="Why these runs cannot be compared, if they cannot")


class SweepOut(RunTable):
    id: int


class ReportOut(Report):
    warnings: list[str]


class Chosen(Schema):
    run: list[Annotated[int, Field(ge=0, lt=2**63)]] = Field(min_length=2, max_length=MOST_RUNS)


class Compared(RunTable):
    differences: dict[str, list[str]]


@router.get("runs/{int:run_id}/report.html", openapi_extra=answers_with("text/html"))
def download_report(request: HttpRequest, run_id: int) -> HttpResponse:
    """The report as one file that opens offline."""
    return views.report_file(request, run_id)


@router.get("runs/{int:run_id}/target.json")
def download_target(request: HttpRequest, run_id: int) -> HttpResponse:
    """The design as it was run."""
    return views.target_file(request, run_id)


@router.get("comparison", response=Compared)
def compare_runs(request: HttpRequest, chosen: Query[Chosen]) -> dict[str, Any]:
    """The figures of several runs, the oldest first, and what was not the same for all of them."""
    runs = run_table.chosen_runs(person(request), chosen.run)
    return {**run_table.table_of(runs), "differences": dict(run_table.differences(runs))}


@router.get("comparison.html", openapi_extra=answers_with("text/html"))
def download_comparison(request: HttpRequest, chosen: Query[Chosen]) -> HttpResponse:
    """The comparison as one file that opens offline."""
    return downloads.comparison_file(run_table.chosen_runs(person(request), chosen.run))


@router.get("comparison.svg", openapi_extra=answers_with("image/svg+xml"))
def download_chart(request: HttpRequest, chosen: Query[Chosen], figure: str = "uniformity") -> HttpResponse:
    """The chart of one figure of these runs."""
    return downloads.chart_file(run_table.chosen_runs(person(request), chosen.run), figure)


@router.get("runs/{int:run_id}/verdict", response=RunVerdict)
def show_verdict(request: HttpRequest, run_id: int) -> RunVerdict:
    """Whether the run worked, how well, and what to try next."""
    if not (run := get_recorded_run(person(request), run_id)).finished:
        raise Unavailable(f"{run} has no verdict yet: its state is {run.state}.")
    return verdict_of(run)


@router.get("runs/{int:run_id}/report", response=ReportOut)
def show_report(request: HttpRequest, run_id: int) -> Any:
    run = get_recorded_run(person(request), run_id)
    if run.report is None:
        raise Unavailable(f"Run {run.pk} has no report: its state is {run.state}.")
    return run.report | {"warnings": warnings_of(run.result, run.report)}


@router.post("sweeps", response=SweepOut)
@transaction.atomic
def create_sweep(request: HttpRequest, body: SweepRequest) -> dict[str, Any]:
    user = person(request)
    version = version_for(user, body.design, body.version)
    options = checked(Options, body.model_dump(include={"feedback", "averages"}))
    return _agreed(request, start_sweep(user, get_rig(user, body.rig), version, body, options))


@router.post("runs/{int:run_id}/sweep", response=SweepOut)
@transaction.atomic
def sweep_run(request: HttpRequest, run_id: int, body: Axes) -> dict[str, Any]:
    """A sweep of the run's design, on its rig and with its other options."""
    user, run = person(request), get_run_to_repeat(person(request), run_id)
    return _agreed(request, sweep_of_run(user, run, body))


def _agreed(request: HttpRequest, sweep: Sweep) -> dict[str, Any]:
    runs = run_table.runs_of(sweep)
    confirm(request, costs_of(runs))
    return {"id": sweep.pk, **run_table.table_of(runs)}


@router.get("sweeps/{int:sweep_id}", response=SweepOut)
def show_sweep(request: HttpRequest, sweep_id: int) -> dict[str, Any]:
    sweep = get_sweep(person(request), sweep_id)
    return {"id": sweep.pk, **run_table.table_of(run_table.runs_of(sweep))}


@router.get("sweeps/{int:sweep_id}/comparison.html", openapi_extra=answers_with("text/html"))
def download_sweep(request: HttpRequest, sweep_id: int) -> HttpResponse:
    """The sweep as one file that opens offline."""
    sweep = get_sweep(person(request), sweep_id)
    return downloads.comparison_file(run_table.remaining_runs(sweep), sweep)


@router.get("sweeps/{int:sweep_id}/comparison.svg", openapi_extra=answers_with("image/svg+xml"))
def download_sweep_chart(request: HttpRequest, sweep_id: int, figure: str = "uniformity") -> HttpResponse:
    """The chart of one figure of the sweep's runs."""
    sweep = get_sweep(person(request), sweep_id)
    return downloads.chart_file(run_table.remaining_runs(sweep), figure, sweep)


@router.post("sweeps/{int:sweep_id}/cancel", response=SweepOut)
def cancel_sweep(request: HttpRequest, sweep_id: int) -> dict[str, Any]:
    stop_sweep(get_sweep(person(request), sweep_id))
    return show_sweep(request, sweep_id)
