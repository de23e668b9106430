"""Whose turn it is at a rig."""

from contextlib import suppress
from datetime import timedelta

from django.db.models.functions import Now

from hologen.procedures import Bench
from labsite.rigs.access import visible_rigs
from labsite.rigs.models import Rig
from labsite.runs.models import Run, State
from labsite.runs.states import Superseded, move


def holder_of(rig: Rig) -> Run | None:
    return rig.runs.filter(holds_rig_until__isnull=False).first()


def objection(run: Run, rig: Rig) -> str | None:
    """What has changed since the run was accepted that forbids it now."""
    permitted = visible_rigs(run.owner).filter(pk=rig.pk).exists()
    if not permitted or not (run.design_version_id or run.owner.is_operator):
        return f"Permission to use {rig} ended before the run's turn came."
    then, now = Bench.model_validate(run.bench), rig.bench
    if (then.digest, then.geometry) != (now.digest, now.geometry):
        return f"The optics of {rig} changed after the run was accepted. Run it again."
    return None


def claim_next(rig: Rig) -> Run | None:
    """Start the run that holds the rig between its rounds, or else the oldest. The rig's row is locked."""
    if rig.obstacle or rig.console_held:
        return None
    waiting = rig.runs.filter(state=State.WAITING).order_by("pk")
    holder = holder_of(rig)
    for run in (waiting.filter(pk=holder.pk) if holder else waiting)[:10]:
        with suppress(Superseded):
            if problem := objection(run, rig):
                move(run, State.FAILED, error=problem)
            else:
                until = run.holds_rig_until or Now() + timedelta(seconds=run.longest_s)
                move(run, State.CAPTURING, claimed=True, holds_rig_until=until)
                return run
    return None
