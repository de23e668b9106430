import json
from datetime import datetime
from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from ninja import Field, Router, Schema, Status

from hologen.analysis.warnings import warnings_of
from hologen.procedures import Summary
from hologen.procedures.options import Options
from hologen.procedures.parameter_scan.request import MOST_DESIGNS, designs_within_limit
from labsite.accounts.access import person
from labsite.bookings.access import get_booking
from labsite.core.confirmations import confirm
from labsite.designs.access import version_for
from labsite.rigs.access import Unavailable, get_rig
from labsite.rigs.api import RigOut
from labsite.rigs.models import Rig
from labsite.runs import files, queue_api
from labsite.runs.access import get_cancellable, get_run, get_upload, may
from labsite.runs.lifecycle import ending, submit
from labsite.runs.models import Right, Run, State
from labsite.runs.phases import api as phases_api

router = Router(tags=["runs"])
router.add_router("", queue_api.router)
router.add_router("", phases_api.router)


class RunRequest(Options):
    design: int | None = Field(None, description="For a procedure that takes one")
    rig: int
    version: int | None = Field(None, ge=1, lt=2**31, description="Of the design; the newest if left out")
    booking: int | None = Field(None, description="Solve now, and start when this booking does")
    designs: list[int] | None = Field(None, max_length=MOST_DESIGNS, description="For a scan of designs")
    upload: int | None = Field(None, description="The id from POST uploads. Only one run can use it")


class CalibrationRequest(Schema):
    procedure: str
    parameters: dict[str, Any] = {}


class StopToClear(Schema):
    emergency_stop: str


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
    warnings: list[str] = Field(description="Why a run that is done may still be poor, in plain sentences")
    files: list[FileOut]
    procedure: str
    parameters: dict[str, Any]
    method: str
    seed: int
    calibrations: list[PinnedCalibration]
    prepared_for: int | None = Field(alias="prepared_for_id")
    booking: int | None = Field(alias="booking_id")
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None

    @staticmethod
    def resolve_error(run: Run) -> str | None:
        return run.error or None

    @staticmethod
    def resolve_warnings(run: Run) -> list[str]:
        return warnings_of(run.result, run.report)


@router.post("runs", response=RunOut)
def start_run(request: HttpRequest, body: RunRequest) -> Run:
    user = person(request)
    version = None if body.design is None else version_for(user, body.design, body.version)
    booking = None if body.booking is None else get_booking(user, body.booking)
    rig = get_rig(user, body.rig)
    if body.designs:
        texts = designs_within_limit(version_for(user, design, None).target_json for design in body.designs)
        targets = list(map(json.loads, texts))
        body = body.model_copy(update={"parameters": body.parameters | {"designs": targets}})
    upload = None if body.upload is None else get_upload(user, body.upload)
    return submit.submit(
        user, rig, version, body, booking=booking, upload=upload, confirm=partial(confirm, request)
    )


@router.post("rigs/{int:rig_id}/calibrations", response=RunOut)
def start_calibration(request: HttpRequest, rig_id: int, body: CalibrationRequest) -> Run:
    user = person(request)
    return submit.calibrate(user, get_rig(user, rig_id), body.procedure, body.parameters)


@router.get("runs/{int:run_id}", response=RunOut)
def show_run(request: HttpRequest, run_id: int) -> Run:
    return get_run(person(request), run_id)


@router.get("runs/{int:run_id}/result", response=Summary)
def show_result(request: HttpRequest, run_id: int) -> Any:
    """What the procedure found."""
    if (run := get_run(person(request), run_id)).result is None:
        raise Unavailable(f"{run} has no result: its state is {run.state}.")
    return run.result


@router.post("runs/{int:run_id}/cancel", response={200: RunOut, 204: None})
def cancel_run(request: HttpRequest, run_id: int) -> Status:
    """An operator may cancel anyone's run, and gets no content for one that they may not see."""
    user = person(request)
    ending.cancel_as(user, run := get_cancellable(user, run_id))
    return Status(200, run) if may(user, Right.SEE, run) else Status(204, None)


@router.get("runs/{int:run_id}/files/{name}")
def download(request: HttpRequest, run_id: int, name: str) -> HttpResponseBase:
    return files.attachment(get_run(person(request), run_id), name)


@router.post("rigs/{int:rig_id}/stop", response=RigOut, tags=["rigs"])
def raise_stop(request: HttpRequest, rig_id: int) -> Rig:
    rig = get_rig(person(request), rig_id)
    ending.raise_stop(person(request), rig)
    return rig


@router.post("rigs/{int:rig_id}/clear-stop", response=RigOut, tags=["rigs"])
def clear_stop(request: HttpRequest, rig_id: int, body: StopToClear) -> Rig:
    ending.clear_stop(person(request), get_rig(person(request), rig_id), body.emergency_stop)
    return get_rig(person(request), rig_id)
