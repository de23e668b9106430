"""A rig's calibrations as versions. Measuring one is a run."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Router, Schema, UploadedFile
from ninja.pagination import paginate

from hologen import procedures
from hologen.errors import InputError
from hologen.files import Column, Reading
from hologen.files.corrections import BeamHolds
from hologen.files.disk import MAX_FILE_BYTES
from hologen.files.hdf5.reader import SIGNATURE as HDF5_SIGNATURE
from hologen.procedures.calibrations import vendor
from hologen.procedures.summary import Summary
from labsite.accounts import audit
from labsite.accounts.access import person, require_operator
from labsite.core.downloads import Download, answers_with, download
from labsite.rigs import calibrations
from labsite.rigs.access import get_rig, require_in_service
from labsite.rigs.models import Calibration, Rig

router = Router(tags=["rigs"])

BYTES = "application/octet-stream"


class CalibrationOut(Schema):
    id: int
    kind: str
    version: int
    source: Calibration.Source
    sha256: str
    in_use: bool
    withdrawn: bool
    created_at: datetime


class UploadOut(CalibrationOut):
    columns: list[Column]
    notes: list[str]
    others: list[CalibrationOut] = Field(description="Further versions that the same file gave")


class PreviewOut(Schema):
    columns: Sequence[Column] = Field(description="`used_as` is null for a column that is left out")
    notes: Sequence[str]
    summary: Summary


class UploadOptions(Schema):
    kind: Literal["table", "correction", "beam", "slmsuite"]
    two_pi_level: int | None = Field(
        None, ge=2, le=65536, description="Grey level of 2π in a correction. By default, where the file wraps"
    )
    holds: BeamHolds | Literal[""] = Field(
        "", description="For a beam. By default, a .npy holds amplitude, and other files intensity"
    )


class Withdrawal(Schema):
    withdrawn: bool


def versions(rig: Rig) -> QuerySet:
    in_use = Q(pk__in=[row.pk for row in calibrations.current(rig)])
    return rig.calibrations.annotate(in_use=in_use).order_by("-pk")


@router.get("rigs/{int:rig_id}/calibration-versions", response=list[CalibrationOut])
@paginate
def list_calibrations(request: HttpRequest, rig_id: int) -> QuerySet:
    return versions(get_rig(person(request), rig_id))


@router.get(
    "rigs/{int:rig_id}/calibration-versions/{int:calibration_id}/file", openapi_extra=answers_with(BYTES)
)
def download_calibration(request: HttpRequest, rig_id: int, calibration_id: int) -> Download:
    """A twin as the file that `Twin.load` reads. Any other kind as JSON."""
    row = get_object_or_404(get_rig(person(request), rig_id).calibrations, pk=calibration_id)
    name, data = calibrations.file_of(row)
    return download([data], name, BYTES)


def read_upload(
    request: HttpRequest, rig: Rig, file: UploadedFile, options: UploadOptions
) -> Reading[list[procedures.Calibration]]:
    require_operator(person(request), "upload a calibration")
    require_in_service(rig)
    setup, data = calibrations.setup_of(rig, skip_damaged=True), file.read(MAX_FILE_BYTES + 1)
    if options.kind == "slmsuite":
        return vendor.with_consequences(vendor.read_slmsuite(data, setup), setup)
    if data.startswith(HDF5_SIGNATURE) and options.kind != "beam":
        raise InputError("This is an .h5 file. To upload it, choose “Calibration from slmsuite (.h5)”.")
    read: Reading[procedures.Calibration]
    if options.kind == "table":
        read = vendor.read_table(data, setup)
    elif options.kind == "beam":
        read = vendor.read_beam(data, setup, options.holds or None)
    else:
        read = vendor.read_correction(data, setup, options.two_pi_level)
    return vendor.with_consequences(Reading([read.value], read.columns, read.notes), setup)


@router.post("rigs/{int:rig_id}/calibration-previews", response=PreviewOut)
def preview_calibration(
    request: HttpRequest, rig_id: int, file: File[UploadedFile], options: Form[UploadOptions]
) -> PreviewOut:
    """How a file is read, and its plots. Nothing is stored."""
    rig = get_rig(person(request), rig_id)
    read = read_upload(request, rig, file, options)
    summary = sum((each.summary(rig.bench) for each in read.value), Summary())
    return PreviewOut(columns=read.columns, notes=read.notes, summary=summary)


@router.post("rigs/{int:rig_id}/calibration-versions", response=UploadOut)
def upload_calibration(
    request: HttpRequest, rig_id: int, file: File[UploadedFile], options: Form[UploadOptions]
) -> dict[str, object]:
    """Put a file from the SLM's maker, from slmsuite or of a measured beam in use."""
    rig = get_rig(person(request), rig_id)
    read = read_upload(request, rig, file, options)
    with transaction.atomic():
        added = [calibrations.add(rig, each, Calibration.Source.UPLOADED) for each in read.value]
        audit.record(person(request), "uploaded a calibration of", rig, ", ".join(map(str, added)))
    first, *others = versions(rig).filter(pk__in=[row.pk for row in added]).order_by("pk").values()
    return first | {"columns": read.columns, "notes": read.notes, "others": others}


@router.patch("rigs/{int:rig_id}/calibration-versions/{int:calibration_id}", response=CalibrationOut)
def withdraw_calibration(
    request: HttpRequest, rig_id: int, calibration_id: int, body: Withdrawal
) -> Calibration:
    rig = get_rig(person(request), rig_id)
    row = get_object_or_404(rig.calibrations, pk=calibration_id)
    calibrations.set_withdrawn(person(request), row, body.withdrawn)
    return versions(rig).get(pk=row.pk)
