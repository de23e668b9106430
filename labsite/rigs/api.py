from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Router, Schema

from labsite.accounts.access import person
from labsite.rigs import control
from labsite.rigs.access import get_rig, visible_rigs
from labsite.rigs.models import Rig

router = Router(tags=["rigs"])


class RigOut(Schema):
    id: int
    name: str
    simulated: bool
    practice: bool
    online: bool
    obstacle: str | None
    emergency_stop: str
    aligning: bool
    fault: str
    description: dict[str, Any]


class RigList(Schema):
    items: list[RigOut]


class StopToClear(Schema):
    emergency_stop: str


@router.get("rigs", response=RigList)
def list_rigs(request: HttpRequest) -> dict[str, QuerySet[Rig]]:
    return {"items": visible_rigs(person(request))}


@router.get("rigs/{int:rig_id}", response=RigOut)
def show_rig(request: HttpRequest, rig_id: int) -> Rig:
    return get_rig(person(request), rig_id)


@router.post("rigs/{int:rig_id}/stop", response=RigOut)
def raise_stop(request: HttpRequest, rig_id: int) -> Rig:
    rig = get_rig(person(request), rig_id)
    control.raise_stop(person(request), rig)
    return rig


@router.post("rigs/{int:rig_id}/clear-stop", response=RigOut)
def clear_stop(request: HttpRequest, rig_id: int, body: StopToClear) -> Rig:
    control.clear_stop(person(request), get_rig(person(request), rig_id), body.emergency_stop)
    return get_rig(person(request), rig_id)
