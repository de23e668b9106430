"""One request for a run of each combination of method, seed and plane spacing."""

from contextlib import suppress
from itertools import product
from typing import Annotated

import numpy as np
from django.db import transaction
from pydantic import BaseModel, ConfigDict, Field

from hologen.errors import InputError, checked
from hologen.procedures.options import Options
from hologen.target import Target
from labsite.accounts.models import User
from labsite.designs.models import DesignVersion
from labsite.designs.versions import create_design
from labsite.reports.models import Sweep, SweepPoint
from labsite.rigs.access import require_ready
from labsite.rigs.models import Rig
from labsite.runs.files import own_weights
from labsite.runs.lifecycle.states import cancel, cancel_unstarted
from labsite.runs.lifecycle.submit import submit_each
from labsite.runs.models import UNFINISHED, Run

MOST_RUNS = 36
PAPER_METHODS = ("network", "gs", "sgd")


class Axes(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    methods: list[str] = Field(["network"], min_length=1, max_length=MOST_RUNS)
    seeds: list[Annotated[int, Field(ge=0, lt=2**32)]] = Field([0], min_length=1, max_length=MOST_RUNS)
    spacings_um: list[Annotated[float, Field(gt=0)]] = Field(
        [], max_length=MOST_RUNS, description="Between neighbouring planes; as drawn if left out"
    )


@transaction.atomic
def start_sweep(user: User, rig: Rig, version: DesignVersion, axes: Axes, options: Options) -> Sweep:
    """Every run is accepted, or none is. `options` give all that the axes do not."""
    methods, seeds = list(dict.fromkeys(axes.methods)), list(dict.fromkeys(axes.seeds))
    spacings_um: list[float | None] = list(dict.fromkeys(axes.spacings_um)) or [None]
    if (count := len(methods) * len(seeds) * len(spacings_um)) > MOST_RUNS:
        raise InputError(
            f"That is {count} runs, and a sweep may have at most {MOST_RUNS}. Leave out some values."
        )
    require_ready(rig)
    variants = [
        checked(Options, options.model_dump() | {"method": method, "seed": seed})
        for method, seed in product(methods, seeds)
    ]
    sweep = Sweep.objects.create(owner=user, design_version=version)
    for spacing_um in spacings_um:
        try:
            # A run points at the exact target that it showed, so each spacing becomes a design.
            spaced = (
                create_design(user, respaced(version.target, spacing_um)).latest if spacing_um else version
            )
            runs = submit_each(user, rig, spaced, variants)
            SweepPoint.objects.bulk_create(
                SweepPoint(sweep=sweep, run=run, spacing_um=spacing_um) for run in runs
            )
        except InputError as error:
            where = f"With planes {spacing_um:,g} µm apart: " if spacing_um else ""
            raise type(error)(f"{where}{error}") from error
    return sweep


def sweep_of_run(user: User, run: Run, axes: Axes) -> Sweep:
    """Of its design, on its rig and with its other options. A person's own phase stands beside the others."""
    if run.design_version is None:
        raise InputError(f"{run} has no design to sweep.")
    weights = own_weights(run) if run.options.method in axes.methods else None
    options = run.options.model_copy(update={"weights": weights})
    sweep = start_sweep(user, run.rig, run.design_version, axes, options)
    if run.phases and run.owner_id == user.pk and not axes.spacings_um:
        SweepPoint.objects.update_or_create(run=run, defaults={"sweep": sweep})
    return sweep


def respaced(target: Target, spacing_um: float) -> Target:
    """The planes in the same order of depth and about the same middle, evenly spaced."""
    depths_um, ranks = np.unique([plane.z_um for plane in target.planes], return_inverse=True)
    if len(depths_um) < 2:
        raise InputError("The design has only one depth, so there is no spacing to change.")
    spaced_um = (depths_um[0] + depths_um[-1]) / 2 + (ranks - (len(depths_um) - 1) / 2) * spacing_um
    planes = [
        {**plane.model_dump(), "z_um": z} for plane, z in zip(target.planes, spaced_um.tolist(), strict=True)
    ]
    return checked(
        Target, {"name": f"{target.name[:160]} ({spacing_um:,g} µm apart)".strip(), "planes": planes}
    )


def stop_sweep(sweep: Sweep) -> None:
    """Those that wait come first, or a rig that is set free would begin one of them."""
    runs = Run.objects.filter(sweep_point__sweep=sweep, state__in=UNFINISHED)
    cancel_unstarted(runs)
    for run in runs.order_by("-pk"):
        with suppress(InputError):  # It has ended meanwhile.
            cancel(run)
