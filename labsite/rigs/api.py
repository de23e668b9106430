from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Router, Schema

from labsite.accounts.access import person
from labsite.core.confirmations import confirm
from labsite.core.database import locked_row
from labsite.core.edits import Edit
from labsite.rigs import calibration_api, control, realistic, retiring
from labsite.rigs.access import get_rig, visible_rigs
from labsite.rigs.models import Rig

router = Router(tags=["rigs"])
router.add_router("", calibration_api.router)


class RigOut(Schema):
    id: int
    name: str
    simulated: bool
    practice: bool
    realistic: bool
    switched_off: bool
    retired: bool
    online: bool
    operators_only: bool
    attended: bool
    obstacle: str | None
    emergency_stop: str
    aligning: bool
    fault: str
    description: dict[str, Any]


class RigList(Schema):
    items: list[RigOut]


class NewRig(Schema):
    name: str


class RigToken(Schema):
    id: int
    token: str = Field(description="For the rig's worker. It is not shown again")


class RigChange(Edit):
    name: str | None = None
    retired: bool | None = Field(None, description="Retiring cancels its unfinished runs and its bookings")
    operators_only: bool | None = None
    attended: bool | None = Field(None, description="You are at the bench for the next hour")


@router.get("rigs", response=RigList)
def list_rigs(request: HttpRequest, with_retired: bool = False) -> dict[str, QuerySet[Rig]]:
    return {"items": visible_rigs(person(request), with_retired=with_retired)}


@router.get("rigs/{int:rig_id}", response=RigOut)
def show_rig(request: HttpRequest, rig_id: int) -> Rig:
    return get_rig(person(request), rig_id)


@router.post("rigs", response=RigToken)
def add_rig(request: HttpRequest, body: NewRig) -> RigToken:
    rig, token = control.add_rig(person(request), body.name)
    return RigToken(id=rig.pk, token=token)


@router.post("rigs/realistic", response=RigOut)
def start_realistic_rig(request: HttpRequest) -> Rig:
    return realistic.start(person(request))


@router.delete("rigs/realistic", response={204: None})
@transaction.atomic
def stop_realistic_rig(request: HttpRequest) -> None:
    confirm(request, realistic.stop(person(request)))


@router.patch("rigs/{int:rig_id}", response=RigOut)
@transaction.atomic
def change_rig(request: HttpRequest, rig_id: int, body: RigChange) -> Rig:
    user, consequences = person(request), []
    rig = locked_row(Rig, get_rig(user, rig_id).pk)
    if (name := body.changes(rig).get("name")) is not None:
        control.rename(user, rig, name)
    if body.retired:
        consequences += retiring.retire(user, rig)
    elif body.retired is not None:
        retiring.bring_back(user, rig)
    if body.operators_only is not None:
        control.set_open(user, rig, not body.operators_only)
        consequences += control.shut_out(rig) if body.operators_only else []
    if body.attended is not None:
        control.set_attended(user, rig, body.attended)
    confirm(request, consequences)
    return rig


@router.post("rigs/{int:rig_id}/token", response=RigToken)
@transaction.atomic
def replace_rig_token(request: HttpRequest, rig_id: int) -> RigToken:
    rig = get_rig(person(request), rig_id)
    consequences, token = control.cut_off(rig), control.replace_token(person(request), rig)
    confirm(request, consequences)
    return RigToken(id=rig_id, token=token)


@router.delete("rigs/{int:rig_id}/token", response={204: None})
@transaction.atomic
def revoke_rig_token(request: HttpRequest, rig_id: int) -> None:
    rig = get_rig(person(request), rig_id)
    consequences = control.cut_off(rig)
    control.revoke_token(person(request), rig)
    confirm(request, consequences)
