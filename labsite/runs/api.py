import mimetypes
from datetime import datetime
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from ninja import Field, Router, Schema

from labsite.accounts.access import person
from labsite.designs.access import design_for
from labsite.rigs.access import get_rig
from labsite.runs import files, states, submit
from labsite.runs.access import get_run
from labsite.runs.models import Run, State

router = Router(tags=["runs"])


class RunRequest(submit.Options):
    design: int
    rig: int
    version: int | None = Field(None, ge=1, lt=2**31, description="Of the design; the newest if left out")


class CalibrationRequest(Schema):
    procedure: str
    parameters: dict[str, Any] = {}


class FileOut(Schema):
    name: str
    sha256: str


class PinnedCalibration(Schema):
    kind: str
    version: int
    sha256: str


class RunOut(Schema):
    id: int
    state: State
    simulated: bool
    error: str | None
    files: list[FileOut]
    procedure: str
    parameters: dict[str, Any]
    method: str
    seed: int
    calibrations: list[PinnedCalibration]
    created_at: datetime
    finished_at: datetime | None

    @staticmethod
    def resolve_error(run: Run) -> str | None:
        return run.error or None


@router.post("runs", response=RunOut)
def start_run(request: HttpRequest, body: RunRequest) -> Run:
    user = person(request)
    design = design_for(user, body.design)
    version = get_object_or_404(design.versions, number=body.version) if body.version else design.latest
    return submit.submit(user, get_rig(user, body.rig), version, body)


@router.post("rigs/{int:rig_id}/calibrations", response=RunOut)
def start_calibration(request: HttpRequest, rig_id: int, body: CalibrationRequest) -> Run:
    user = person(request)
    return submit.calibrate(user, get_rig(user, rig_id), body.procedure, body.parameters)


@router.get("runs/{int:run_id}", response=RunOut)
def show_run(request: HttpRequest, run_id: int) -> Run:
    return get_run(person(request), run_id)


@router.post("runs/{int:run_id}/cancel", response=RunOut)
def cancel_run(request: HttpRequest, run_id: int) -> Run:
    run = get_run(person(request), run_id, "manage")
    states.cancel(run)
    return run


@router.get("runs/{int:run_id}/files/{name}")
def download(request: HttpRequest, run_id: int, name: str) -> HttpResponse:
    run = get_run(person(request), run_id)
    if not name.isprintable():  # PostgreSQL cannot even compare a NUL.
        raise Http404
    response = HttpResponse(
        files.read(run, name), mimetypes.guess_type(name)[0] or "application/octet-stream"
    )
    label = f"run-{run.pk}-{'simulated-' if run.simulated else ''}{name}"
    response["Content-Disposition"] = content_disposition_header(True, label) or ""
    response["Cache-Control"] = "private, max-age=3600" if run.finished else "no-store"
    return response
