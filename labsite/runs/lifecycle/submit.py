"""Accepting a run. All that can be known to be wrong is refused here, before anything is queued."""

import math
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import Count, F, Q, Sum
from django.utils import timezone

import hologen
from hardware.messages import SLOWEST_BYTES_PER_S
from hologen.errors import InputError
from hologen.learned.paper.rigs import reach as paper_reach
from hologen.procedures import calibration_order, get_procedure, prepare
from hologen.procedures.options import Options
from labsite.accounts import audit
from labsite.accounts.access import require_operator
from labsite.accounts.directory.qualifications import missing_qualification
from labsite.accounts.models import User
from labsite.bookings.models import Booking
from labsite.core import storage
from labsite.core.confirmations import Confirm, unasked
from labsite.designs.models import DesignVersion
from labsite.rigs import calibrations
from labsite.rigs.access import Unavailable, get_rig, require_ready
from labsite.rigs.models import Rig
from labsite.runs.lifecycle import hooks
from labsite.runs.lifecycle.states import enqueue, new_lease
from labsite.runs.models import UNFINISHED, Run, Upload, has_nul
from labsite.runs.rounds import StoredPhases
from labsite.runs.scheduling.durations import foresee
from labsite.runs.scheduling.fairness import share_for
from labsite.runs.scheduling.timetable import Timetable

MAX_UNFINISHED = 200
UNNAMED_METHOD = "uploaded"
LONGEST_METHOD = 32


def submit(
    user: User,
    rig: Rig,
    design_version: DesignVersion | None,
    options: Options,
    *,
    booking: Booking | None = None,
    upload: Upload | None = None,
    confirm: Confirm = unasked,
) -> Run:
    """With a `booking` the run starts when that does. `confirm` is asked about a team's last attempt."""
    return submit_each(user, rig, design_version, [options], booking=booking, upload=upload, confirm=confirm)[
        0
    ]


def submit_each(
    user: User,
    rig: Rig,
    design_version: DesignVersion | None,
    variants: Sequence[Options],
    *,
    booking: Booking | None = None,
    upload: Upload | None = None,
    confirm: Confirm = unasked,
) -> list[Run]:
    """A run for each of the `variants`, or none. They differ only in method and seed."""
    if booking and not (booking.rig_id == rig.pk and booking.unfinished and booking.admits(user)):
        raise InputError(f"Choose a booking of {rig} that includes you and has not ended.")
    name, parameters = variants[0].chosen(uploaded=upload is not None)
    procedure, runs = get_procedure(name), []
    if procedure.operators_only:
        require_operator(user, f"start “{procedure.title}”")
    if procedure.recorded:
        raise InputError(f"“{procedure.title}” is recorded while you hold the rig, and cannot be queued.")
    if procedure.takes_frame:
        raise InputError(f"“{procedure.title}” shows the frame of an earlier run. Start it from that run.")
    if design_version and not procedure.takes_target:
        raise InputError(f"“{procedure.title}” takes no design. Leave the design out.")
    if upload and not procedure.takes_phases:
        raise InputError(f"“{procedure.title}” takes no uploaded phases. Leave the upload out.")
    if upload and upload.rig_id != rig.pk:
        raise InputError(f"{upload} was made for {upload.rig}. Upload the phases again for {rig}.")
    for options in variants:
        run = Run(owner=user, rig=rig, design_version=design_version, prepared_for=booking, seed=options.seed)
        if upload:
            run.method, run.phases = own_method(options), upload.phases
        elif procedure.takes_target:
            if options.method not in hologen.METHODS:
                methods = ", ".join(hologen.METHODS)
                raise InputError(f"There is no method {options.method[:40]!r}. Choose from {methods}.")
            run.method = options.method
        runs.append(run)
    if variants[0].weights and (upload or not design_version):
        raise InputError("Weights are for a run that solves a design. Leave them out.")
    runs = accept(runs, name, parameters, confirm, upload=upload, weights=variants[0].weights)
    if procedure.operators_only:
        audit.record(user, "started a calibration of", rig, name)
    return runs


def own_method(options: Options) -> str:
    """A person's name for what made their phases. It can never be taken for one of the lab's methods."""
    name = " ".join(options.method.split()) if "method" in options.model_fields_set else ""
    if len(name) > LONGEST_METHOD or not name.isprintable():
        raise InputError(f"The name of your method may have up to {LONGEST_METHOD} printable characters.")
    if (first := name.split("+")[0].strip().casefold()) in hologen.METHODS:
        raise InputError(
            f"{first!r} is one of the lab's own methods, which did not make this phase. "
            f"Give yours another name, such as 'my {first}'."
        )
    return name or UNNAMED_METHOD


def calibrate(user: User, rig: Rig, name: str, parameters: dict[str, Any]) -> Run:
    require_operator(user, "calibrate a rig")
    if name not in (names := [procedure.name for procedure in calibration_order()]):
        raise InputError(f"There is no calibration {name[:40]!r}. Choose from {', '.join(names)}.")
    return submit(user, rig, None, Options(procedure=name, parameters=parameters))


def accept(
    runs: Sequence[Run],
    name: str,
    parameters: dict[str, Any],
    confirm: Confirm = unasked,
    *,
    upload: Upload | None = None,
    resumes: Run | None = None,
    weights: int | str | None = None,
) -> list[Run]:
    """All of them or none, as stored. They differ only in method and seed, so the first stands for all.

    They take the `upload` over. One that `resumes` a run has its calibrations, and asks only for the rest.
    Those whose method can use the `weights` get them.
    """
    first = runs[0]
    rig = get_rig(first.owner, first.rig_id)
    require_able(first, rig)
    if resumes:
        pinned = list(resumes.calibrations.all())
    else:
        pinned = calibrations.current(rig, skip_damaged=get_procedure(name).operators_only)
    setup = calibrations.setup_from(rig.bench, pinned)
    procedure, job = prepare(name, setup, parameters, target=first.target, phases=StoredPhases(first.phases))
    if first.target and not procedure.takes_frame and any(run.method == "paper" for run in runs):
        paper_reach.check(first.target, setup.optics)
    cited = hooks.weights_for(first.owner, weights) if weights else None
    citing = [run for run in runs if cited and run.method == cited.method]
    if cited and not citing:
        raise InputError(f"These weights are of the method {cited.method}. Choose it, or leave them out.")
    if (
        cited
        and cited.method == "network"
        and first.target
        and (first.target.has_areas or first.target.has_discs)
    ):
        raise InputError("These weights work only for a design that has spots alone. Leave them out.")
    stored = job.parameters.model_dump(mode="json")
    if has_nul(stored):
        raise InputError("A parameter has a NUL character, which cannot be stored. Take it out.")
    reserved_bytes = procedure.disk_bytes(job)  # Its patterns and frames, all of which cross the rig's link.
    longest_s = procedure.longest_s(job) + reserved_bytes / SLOWEST_BYTES_PER_S
    left = share_left(resumes) if resumes else 1
    reserved_bytes = math.ceil(reserved_bytes * left) + (cited.size_bytes if cited else 0)
    for run in runs:
        run.procedure, run.parameters = name, stored
        run.operators_only = procedure.operators_only
        run.longest_s, run.reserved_bytes, run.target = longest_s, reserved_bytes, first.target
        run.simulated, run.bench, run.software_version = rig.simulated, rig.description, hologen.__version__
        run.lease_until = new_lease()
        foresee(run, procedure, job)
        run.usual_captures = math.ceil(run.usual_captures * left)
    with transaction.atomic():
        if (
            upload
            and not Upload.objects.filter(pk=upload.pk, reserved_bytes=upload.reserved_bytes).delete()[0]
        ):
            raise Unavailable(f"{upload} has just been changed, used or deleted. Check it, and try again.")
        require_room(first.owner, len(runs), len(runs) * reserved_bytes)
        hooks.accepting(runs)
        share = share_for(first)
        for run in runs:
            run.fair_share = share
            enqueue("solve")
        Run.objects.bulk_create(runs)
        pin = Run.calibrations.through
        pin.objects.bulk_create(pin(run_id=run.pk, calibration_id=each.pk) for run in runs for each in pinned)
        if cited:
            cited.cite(citing)
        hooks.accepted(runs)
        if first.group_id:
            confirm(hooks.costs_of(runs, only_last=True))
    return list(Run.objects.filter(pk__in=[run.pk for run in runs]).order_by("pk"))


@transaction.atomic
def reserve_more(run: Run, more_bytes: int) -> None:
    """For a run that grows while it is under way."""
    require_room(run.owner, 0, more_bytes)
    if Run.objects.filter(pk=run.pk, state__in=UNFINISHED).update(
        reserved_bytes=F("reserved_bytes") + more_bytes
    ):
        hooks.growing(run, more_bytes)


def share_left(run: Run) -> float:
    """Of all that a run which was cut off was to capture."""
    last = run.rounds.last()
    return 1 - last.frames.count() / len(last.captures) if last and last.last else 1


def require_able(run: Run, rig: Rig) -> None:
    """A run for a later booking needs the rig, and the training, only then."""
    booking = run.prepared_for
    if booking and not booking.begun and rig.description:
        untrained = missing_qualification(booking.answers_for(run.owner), booking.start)
    else:
        require_ready(rig)
        untrained = None if rig.simulated else Timetable(rig).missing_training(run.owner, timezone.now())
    if untrained and not rig.simulated:
        raise Unavailable(untrained)


def require_room(owner: User, count: int, more_bytes: int) -> None:
    unfinished = Run.objects.filter(state__in=UNFINISHED).aggregate(
        own=Count("pk", filter=Q(owner=owner)), reserved_bytes=Sum("reserved_bytes", default=0)
    )
    if unfinished["own"] + count > MAX_UNFINISHED:
        raise Unavailable(
            f"You may have at most {MAX_UNFINISHED} unfinished runs, and you have {unfinished['own']} now. "
            "Wait until some have ended, or cancel some."
        )
    free = max(storage.free_bytes() - unfinished["reserved_bytes"], 0)
    if more_bytes > free:
        raise Unavailable(
            f"This may need {more_bytes / 1e6:,.0f} MB, and the lab has {free / 1e6:,.0f} MB to "
            "spare. Wait for other runs to end, or ask an operator to make room."
        )
