"""The pages that set runs side by side: chosen ones, and those of a sweep."""

from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

import hologen
from labsite.accounts.access import person
from labsite.core.downloads import attachment
from labsite.reports import facts
from labsite.reports.access import get_run_to_repeat, get_sweep
from labsite.reports.comparisons import run_table
from labsite.reports.comparisons.overview import charts_of, overview
from labsite.reports.comparisons.sweeps import MOST_RUNS
from labsite.reports.models import Sweep
from labsite.runs.models import Run


def compare(request: HttpRequest) -> HttpResponse:
    words = set(request.GET.getlist("run")) - {""}
    if not 2 <= len(words) <= MOST_RUNS:
        messages.warning(request, f"Tick from 2 to {MOST_RUNS} runs to compare them.")
        return redirect("/runs")
    if not all(word.isdecimal() and len(word) < 16 for word in words):
        raise Http404
    return _side_by_side(request, run_table.chosen_runs(person(request), set(map(int, words))), None)


def sweep_page(request: HttpRequest, sweep_id: int) -> HttpResponse:
    sweep = get_sweep(person(request), sweep_id)
    return _side_by_side(request, run_table.remaining_runs(sweep), sweep)


def new_sweep(request: HttpRequest, run_id: int) -> HttpResponse:
    """A sweep of a run's design, on its rig and with its other options."""
    run = get_run_to_repeat(person(request), run_id)
    context = {"run": run, "methods": hologen.METHODS, "most": MOST_RUNS}
    return render(request, "reports/sweep.html", context)


def _side_by_side(request: HttpRequest, runs: list[Run], sweep: Sweep | None) -> HttpResponse:
    if request.GET.get("format") == "csv":
        return attachment(
            run_table.as_csv(runs), f"sweep-{sweep.pk}.csv" if sweep else "runs.csv", "text/csv"
        )
    context: dict[str, Any] = overview(runs) | {"sweep": sweep}
    running, entries = context["ended"] < len(runs), []
    # While some still run, the page asks for itself every second and draws no pictures.
    if not running:
        labelled = zip(runs, context["labels"], strict=True)
        entries = [{"label": label, "stack": facts.viewer_data(run)} for run, label in labelled if run.report]
        context["charts"] = charts_of(context)
    context |= {
        "files": f"/api/v1/sweeps/{sweep.pk}/comparison" if sweep else "/api/v1/comparison",
        "query": "" if sweep else urlencode([("run", run.pk) for run in runs]),
        "facts": None if sweep else run_table.grouped_facts(runs),
        "data": {"entries": entries, "colours": facts.colours(), "running": running},
    }
    return render(request, "reports/compare.html", context)
