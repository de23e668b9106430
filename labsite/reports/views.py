"""A run's page and what can be done from it."""

from functools import partial
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from hologen.analysis.figures import SOURCES
from hologen.analysis.window import pictured_planes
from hologen.procedures import Summary
from labsite.accounts.access import person
from labsite.core.downloads import attachment
from labsite.reports import facts, repeating
from labsite.reports.access import get_recorded_run, rights_to, whole_runs
from labsite.reports.comparisons.sweeps import PAPER_METHODS
from labsite.reports.printable import printable
from labsite.reports.tables import disc_rows, tables
from labsite.rigs.access import visible_rigs
from labsite.runs.access import get_run, visible_runs
from labsite.runs.files import read, saved_as
from labsite.runs.models import Run
from labsite.runs.views import frames_context, progress_context


@never_cache
def run_page(request: HttpRequest, run_id: int) -> HttpResponse:
    user = person(request)
    run = whole_runs(user).filter(pk=run_id).first()
    if run is None:
        return redirect(get_run(user, run_id))  # to a calibration's page
    context: dict[str, Any] = {
        "may": rights_to(user, run),
        "rigs": visible_rigs(user).exclude(description={}),
        "against": repeating.against_original(user, run),
        "repeats": visible_runs(user).filter(repeat__original=run).only("procedure").order_by("-pk")[:20],
    }
    if run.report:
        context["frames"] = frames_context(run) if len(run.phases) > 1 else None
        context |= report_context(run)
    else:
        context |= progress_context(run) | {
            "provenance": facts.provenance(run),
            "downloads": facts.downloads(run),
            "planes": run.target
            and [(index, run.target.planes[index].z_um) for index in pictured_planes(run.target)],
        }
    context["raw_planes"] = [file for file in context["downloads"] if file["name"].startswith("plane-")]
    return render(request, "reports/report.html" if run.report else "reports/live.html", context)


def report_context(run: Run, files: str = "") -> dict[str, Any]:
    """`files` is the address under which the browser finds the run's files, if not the API's."""
    assert run.report is not None
    data: dict[str, Any] = {
        "stack": facts.viewer_data(run, files),
        "colours": facts.colours(),
        "captured": facts.captured_label(run),
        "matrices": {source: run.report[source]["crosstalk_matrix"] for source in SOURCES},
        "summary": Summary.model_validate(run.result).model_dump(exclude={"warnings"}),
    }
    return {
        "run": run,
        "report": run.report,
        "provenance": facts.provenance(run),
        "downloads": facts.downloads(run),
        "data": data,
        "procedure_shows": any(data["summary"][part] for part in ("curves", "maps", "findings")),
        "paper_methods": PAPER_METHODS,
        "discs": disc_rows(run.report, partial(read, run)),
        **tables(run.report),
    }


def report_file(request: HttpRequest, run_id: int) -> HttpResponse:
    run = get_object_or_404(whole_runs(person(request)), pk=run_id, report__isnull=False)
    return attachment(printable(run), saved_as(run, f"{facts.name_of(run)[:60]}.html"), "text/html")


def target_file(request: HttpRequest, run_id: int) -> HttpResponse:
    run = get_recorded_run(person(request), run_id)
    if run.design_version is None:
        raise Http404
    return attachment(run.design_version.target_json, f"run-{run.pk}-target.json", "application/json")
