"""The pages of a rig's procedures and calibrations. People's own runs have their pages in `reports`."""

from contextlib import suppress
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from hologen.procedures import Procedure, all_procedures, calibration_order, still_to_calibrate
from labsite.accounts.access import person
from labsite.accounts.models import User
from labsite.core.storage import DamagedFile
from labsite.designs.access import designs_for
from labsite.designs.models import Design
from labsite.rigs import calibrations
from labsite.rigs.access import get_rig, visible_rigs
from labsite.rigs.models import Calibration
from labsite.runs.access import get_run, visible_runs
from labsite.runs.forms import fields_of, offered_to
from labsite.runs.models import UNFINISHED, Run, State
from labsite.runs.phases.dataset import Dataset

STEPS = {
    State.QUEUED: "Waiting for a solver.",
    State.SOLVING: "Working out what to show.",
    State.WAITING: "Waiting for the rig.",
    State.CAPTURING: "Capturing.",
    State.ANALYSING: "Measuring the frames.",
}


def progress_context(run: Run) -> dict[str, Any]:
    data = {"id": run.pk, "state": run.state, "steps": STEPS}
    return {"run": run, "data": data, "frames": frames_context(run)}


def frames_context(run: Run) -> dict[str, Any] | None:
    """Of a finished run that has frames which no report shows."""
    if not (run.finished and run.declared and (run.declared.batch or run.declared.all_rounds_are_data)):
        return None
    with suppress(DamagedFile):  # of a calibration, without which the rest of the page still stands
        return Dataset(run).readbacks()
    return None


def _newest_designs(user: User) -> QuerySet[Design]:
    return designs_for(user).filter(trashed=False).order_by("-pk")[:100]


def procedures(request: HttpRequest, rig_id: int) -> HttpResponse:
    user = person(request)
    rig = get_rig(user, rig_id)
    if rig.retired:
        return redirect(rig)
    forms = [(procedure, fields_of(procedure, {})) for procedure in offered_to(user)]
    context = {"rig": rig, "procedures": forms, "designs": _newest_designs(user)}
    return render(request, "runs/procedures.html", context)


def upload(request: HttpRequest, template: str = "runs/upload.html") -> HttpResponse:
    """`?rig=` and `?design=` choose those at first."""
    user = person(request)
    rigs = sorted(visible_rigs(user).exclude(description={}), key=lambda rig: (rig.practice, rig.pk))
    return render(request, template, {"rigs": rigs, "designs": _newest_designs(user)})


def _tests_of(kind: str) -> list[Procedure]:
    return [procedure for procedure in all_procedures().values() if procedure.tests == kind]


def _last_test(user: User, version: Calibration | None) -> Run | None:
    if not (version and (names := [test.name for test in _tests_of(version.kind)])):
        return None
    tests = visible_runs(user).filter(calibrations=version, procedure__in=names, state=State.DONE)
    return tests.order_by("-pk").first()


def guide(request: HttpRequest, rig_id: int) -> HttpResponse:
    user = person(request)
    rig = get_rig(user, rig_id)
    if not rig.description:
        return redirect(rig)
    setup = calibrations.setup_of(rig, skip_damaged=True)
    in_use, remaining = {row.kind: row for row in calibrations.current(rig)}, still_to_calibrate(setup)
    runs = visible_runs(user).filter(rig=rig, operators_only=True).defer("bench", "result")
    under_way = {run.procedure: run for run in runs.filter(state__in=UNFINISHED)}
    steps = [
        {
            "procedure": step,
            "version": in_use.get(step.name),
            "due": step in remaining,
            "run": under_way.get(step.name),
            "tests": _tests_of(step.name),
            "last_test": _last_test(user, in_use.get(step.name)),
        }
        for step in calibration_order()
    ]
    context = {
        "rig": rig,
        "damaged": calibrations.damaged(rig),
        "steps": steps,
        "next": next(iter(remaining), None),
        "in_use": in_use.values(),
        "versions": rig.calibrations.order_by("-pk")[:100],
        "attempts": runs.filter(produced=None).exclude(state__in=UNFINISHED).order_by("-pk")[:10],
    }
    return render(request, "runs/guide.html", context)


def calibration_run(request: HttpRequest, run_id: int) -> HttpResponse:
    run = get_run(person(request), run_id)
    if not run.operators_only:
        return redirect(run)
    if made := run.produced.first():
        return redirect(made)
    context = progress_context(run) | {"designs": _newest_designs(person(request))}
    if procedure := run.declared:
        context |= {"procedure": procedure, "fields": fields_of(procedure, run.parameters)}
        context["remedy"] = all_procedures().get(procedure.tests)
        context["tested"] = run.calibrations.filter(kind=procedure.tests).first()
    return render(request, "runs/calibrating.html", context)


def calibration(request: HttpRequest, rig_id: int, calibration_id: int) -> HttpResponse:
    rig = get_rig(person(request), rig_id)
    row = get_object_or_404(rig.calibrations, pk=calibration_id)
    run, content = row.made_by.first(), calibrations.content(row.sha256)
    file_name, _ = calibrations.file_of(row)
    context = {
        "rig": rig,
        "calibration": row,
        "title": content.title,
        "simulated": calibrations.is_simulated(row),
        "summary": run.result if run else content.summary(rig.bench).model_dump(mode="json"),
        "file_name": file_name,
        "usage": content.usage.replace("FILE", file_name),
        "tests": _tests_of(row.kind),
        "last_test": _last_test(person(request), row),
        "in_use": row in calibrations.current(rig),
        "next": next(iter(still_to_calibrate(calibrations.setup_of(rig, skip_damaged=True))), None),
    }
    return render(request, "runs/calibration.html", context)
