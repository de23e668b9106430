"""Doing a run again from its record, and saying how the two came out."""

import json
from contextlib import suppress
from typing import Any

import numpy as np
from django.db import transaction

from hologen.errors import InputError
from hologen.procedures import Bench, Capture, Procedure
from hologen.procedures.own_feedback import OWN_FEEDBACK
from hologen.procedures.procedure import RESUMED
from hologen.procedures.replay import REPLAY
from labsite.accounts.models import User
from labsite.core import storage
from labsite.reports import facts
from labsite.reports.access import recorded_runs
from labsite.reports.comparisons import run_table
from labsite.reports.facts import AGREEMENT_FILE
from labsite.reports.models import Repeat
from labsite.rigs.access import get_rig, require_ready
from labsite.rigs.models import Rig
from labsite.runs import files, rounds
from labsite.runs.lifecycle.resuming import take_over
from labsite.runs.lifecycle.submit import accept, submit
from labsite.runs.models import Run


def rig_for(user: User, original: Run, rig_id: int | None = None) -> Rig:
    if rig_id is None and original.imported:
        raise InputError(f"{original} was made in another lab. Choose one of this lab's rigs for it.")
    return get_rig(user, original.rig_id if rig_id is None else rig_id)


@transaction.atomic
def solve_again(user: User, original: Run, rig: Rig, feedback: int | None = None) -> Run:
    """The same design, method, seed and options, with the rig's calibration of today."""
    if original.phases:
        if feedback:
            raise InputError("An uploaded phase is shown as it is, so it takes no feedback.")
        _require_same_optics(rig, original)
        [run] = accept([_like(original, user, rig)], original.procedure, original.parameters)
    else:
        options = original.options.model_copy(update={"weights": files.own_weights(original)})
        if feedback is not None:
            # Feedback needs less noise than a plain capture, so it chooses its own average.
            averages = options.averages if options.feedback or not feedback else None
            options = options.model_copy(update={"feedback": feedback, "averages": averages})
        run = submit(user, rig, original.design_version, options)
    Repeat.objects.create(run=run, original=original)
    return run


@transaction.atomic
def resume(user: User, original: Run) -> Run:
    """A new run that has the original's frames and calibrations, and captures the rest."""
    if not original.resumable:
        raise InputError(
            f"{original} cannot be resumed. Only a batch that failed or was cancelled in this lab can."
        )
    require_ready(rig := get_rig(user, original.rig_id))
    then, now = Bench.model_validate(original.bench), rig.bench
    if (then.digest, then.geometry) != (now.digest, now.geometry):
        raise InputError(f"The optics of {rig} have changed since {original}. Run it again from its start.")
    like, weights = _like(original, user, rig), files.own_weights(original)
    [run] = accept([like], original.procedure, original.parameters, resumes=original, weights=weights)
    take_over(run, original)
    Repeat.objects.create(run=run, original=original)
    return run


def _like(original: Run, user: User, rig: Rig) -> Run:
    copied = {name: getattr(original, name) for name in ("design_version", "method", "seed", "phases")}
    return Run(owner=user, rig=rig, **copied)


@transaction.atomic
def replay(user: User, original: Run, rig: Rig) -> Run:
    """The very frame that the original showed last, at its exposure."""
    phases = _phases_for(rig, original)
    captures = map(Capture.model_validate, original.rounds.latest("number").captures)
    capture = next(capture for capture in captures if capture.plane is not None)
    run = Run(owner=user, rig=rig, method=facts.method_of(original))
    parameters = capture.model_dump(include={"average", "exposure_ms"})
    if (frames := len(phases) // 2) > 1:
        parameters["frames"] = frames
    return _from_frame(run, original, phases, REPLAY, parameters)


@transaction.atomic
def feed_back(user: User, original: Run, parameters: dict[str, Any]) -> Run:
    """Solve on from the frame that the original showed last, by what a person measured on it."""
    if original.imported:
        raise InputError(f"{original} was made in another lab. Solve it again here, and measure on that run.")
    rig = get_rig(user, original.rig_id)
    run = Run(owner=user, rig=rig, method=original.options.method)
    if len(phases := _phases_for(rig, original)) > 2:
        raise InputError(f"{original} showed several holograms in turn. Measure on a run that shows one.")
    return _from_frame(run, original, phases, OWN_FEEDBACK, parameters)


def _require_same_optics(rig: Rig, original: Run) -> None:
    require_ready(rig)
    then, now = Bench.model_validate(original.bench), rig.bench
    if (then.optics, then.geometry) != (now.optics, now.geometry):
        remedy = "Make a new phase" if original.phases else "Solve it again"
        raise InputError(f"The frame of {original} was made for other optics than {rig} has. {remedy}.")


def _phases_for(rig: Rig, original: Run) -> dict[str, str]:
    """The hashes of the original's phase and frame, if the rig can show them."""
    require_ready(rig)
    if original.report is None:
        raise InputError(
            f"{original} is not done, so it has no capture to start from. Solve it again instead."
        )
    _require_same_optics(rig, original)
    phases = dict(
        original.files.filter(name__regex=r"^(phase|slm)(-[0-9]+)?\.png$").values_list("name", "sha256")
    )
    if len(phases) < 2 or not all(map(storage.is_intact, phases.values())):
        raise InputError(f"The stored frame of {original} is damaged. Ask an operator to restore it.")
    return phases


def _from_frame(
    run: Run, original: Run, phases: dict[str, str], procedure: Procedure, parameters: dict[str, Any]
) -> Run:
    run.design_version, run.seed = original.design_version, original.seed
    [run] = accept([run], procedure.name, parameters)
    files.name_files(run, phases)
    Repeat.objects.create(run=run, original=original)
    return run


def _same(old: str | None, new: str) -> bool:
    """The same levels may have been written as two different files."""
    with suppress(storage.DamagedFile):
        return old == new or bool(old and np.array_equal(rounds.get_levels(old), rounds.get_levels(new)))
    return False


def against_original(user: User, run: Run) -> dict[str, Any] | None:
    """What differed from the run that this one repeats, if the person may see that."""
    original = recorded_runs(user).filter(repeats__run=run).first()
    if original is None:
        return None
    old, new = (dict(each.files.values_list("name", "sha256")) for each in (original, run))
    return {
        "original": original.pk,
        "resumed": any(RESUMED in notes for notes in run.rounds.values_list("notes", flat=True)),
        "differences": [
            {"what": label, "original": before, "repeat": after}
            for label, (before, after) in run_table.differences([original, run])
        ],
        "same_phase": _same(old.get("phase.png"), new["phase.png"]) if "phase.png" in new else None,
        "same_frame": _same(old.get("slm.png"), new["slm.png"]) if "slm.png" in new else None,
        "agreement": json.loads(storage.get(new[AGREEMENT_FILE])) if AGREEMENT_FILE in new else None,
    }
