"""A rig's calibrations as versions. Measuring one is a run."""

from datetime import datetime
from typing import Literal

from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Router, Schema, UploadedFile
from ninja.pagination import paginate

from labsite.accounts.access import person
from labsite.rigs import calibrations
from labsite.rigs.access import get_rig
from labsite.rigs.models import Calibration, Rig

router = Router(tags=["rigs"])


class CalibrationOut(Schema):
    id: int
    kind: str
    version: int
    source: Calibration.Source
    sha256: str
    in_use: bool
    withdrawn: bool
    created_at: datetime


class MakersFile(Schema):
    kind: Literal["table", "correction"]
    two_pi_level: int = Field(256, ge=2, le=65536, description="Grey level of 2π in a correction image")


class Withdrawal(Schema):
    withdrawn: bool


def versions(rig: Rig) -> QuerySet:
    in_use = Q(pk__in=[row.pk for row in calibrations.current(rig)])
    return rig.calibrations.annotate(in_use=in_use).order_by("-pk")


@router.get("rigs/{int:rig_id}/calibration-versions", response=list[CalibrationOut])
@paginate
def list_calibrations(request: HttpRequest, rig_id: int) -> QuerySet:
    return versions(get_rig(person(request), rig_id))


@router.post("rigs/{int:rig_id}/calibration-versions", response=CalibrationOut)
def upload_calibration(
    request: HttpRequest, rig_id: int, file: File[UploadedFile], options: Form[MakersFile]
) -> Calibration:
    rig = get_rig(person(request), rig_id)
    added = calibrations.upload(person(request), rig, options.kind, file, options.two_pi_level)
    return versions(rig).get(pk=added.pk)


@router.patch("rigs/{int:rig_id}/calibration-versions/{int:calibration_id}", response=CalibrationOut)
def withdraw_calibration(
    request: HttpRequest, rig_id: int, calibration_id: int, body: Withdrawal
) -> Calibration:
    rig = get_rig(person(request), rig_id)
    row = get_object_or_404(rig.calibrations, pk=calibration_id)
    calibrations.set_withdrawn(person(request), row, body.withdrawn)
    return versions(rig).get(pk=row.pk)
