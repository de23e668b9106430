"""A run's page and what can be done from it, and the list of runs."""

import re

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from hologen.analysis.window import pictured_planes
from hologen.errors import InputError
from labsite.accounts.access import person
from labsite.reports import facts
from labsite.reports.access import design_runs, get_design_run
from labsite.reports.forms import NoteForm
from labsite.reports.metrics import SOURCES, tables
from labsite.reports.printable import printable
from labsite.reports.sweeps import PAPER_METHODS
from labsite.runs.access import get_run
from labsite.runs.models import State
from labsite.runs.submit import options_of, submit

PAGE_SIZE = 50
STEPS = {
    State.QUEUED: "Waiting for a solver.",
    State.SOLVING: "Solving the hologram.",
    State.WAITING: "Waiting for the rig.",
    State.CAPTURING: "Capturing the planes.",
    State.ANALYSING: "Measuring the frames.",
}


def run_list(request: HttpRequest) -> HttpResponse:
    page = Paginator(design_runs(person(request)), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "reports/list.html", {"page": page})


@never_cache
def run_page(request: HttpRequest, run_id: int) -> HttpResponse:
    run = get_run(person(request), run_id)
    if run.target is None:
        return redirect(run)
    context = {"run": run, "provenance": facts.provenance(run), "downloads": facts.downloads(run)}
    if run.report is None:
        context["planes"] = [(index, run.target.planes[index].z_um) for index in pictured_planes(run.target)]
        context["data"] = {"id": run.pk, "state": run.state, "steps": STEPS}
        return render(request, "reports/live.html", context)
    context["data"] = {
        "id": run.pk,
        "stack": facts.viewer_data(run),
        "colours": facts.colours(),
        "captured": facts.captured_label(run),
        "matrices": {source: run.report[source]["crosstalk_matrix"] for source in SOURCES},
        "summary": {**(run.result or {}), "warnings": []},
    }
    context |= {"report": run.report, "paper_methods": PAPER_METHODS, **tables(run.report)}
    return render(request, "reports/report.html", context)


@require_POST
def run_again(request: HttpRequest, run_id: int) -> HttpResponse:
    run = get_design_run(person(request), run_id)
    assert run.design_version is not None
    try:
        return redirect(submit(person(request), run.rig, run.design_version, options_of(run)))
    except InputError as error:
        messages.error(request, str(error))
        return redirect(run)


@require_POST
def add_note(request: HttpRequest, run_id: int) -> HttpResponse:
    run, form = get_design_run(person(request), run_id), NoteForm(request.POST)
    if not form.is_valid():
        return render(request, "reports/note.html", {"run": run, "form": form}, status=422)
    run.notes.create(author=person(request), text=form.cleaned_data["text"])
    return redirect(f"{run.get_absolute_url()}#notes")


def report_file(request: HttpRequest, run_id: int) -> HttpResponse:
    run = get_object_or_404(design_runs(person(request)), pk=run_id, state=State.DONE)
    name = f"run-{run.pk}-{'simulated-' if run.simulated else ''}{facts.name_of(run)[:60]}.html"
    return attachment(printable(run), name, "text/html")


def target_file(request: HttpRequest, run_id: int) -> HttpResponse:
    run = get_design_run(person(request), run_id)
    assert run.design_version is not None
    return attachment(run.design_version.target_json, f"run-{run.pk}-target.json", "application/json")


def attachment(text: str, name: str, kind: str) -> HttpResponse:
    """Characters that some file system refuses, or that cannot be seen, are left out of the name."""
    name = "".join(letter for letter in re.sub(r'[\\/:*?"<>|]', "_", name) if letter.isprintable())
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(text, f"{kind}; charset=utf-8", headers=headers)
