"""Ending a run before its time: on request, at an emergency stop, with its rig, or for want of a right."""

import uuid
from collections import defaultdict
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from hologen.errors import InputError
from labsite.accounts import audit
from labsite.accounts.access import require_operator
from labsite.accounts.models import User
from labsite.accounts.notifications import tell
from labsite.rigs.control import change
from labsite.rigs.events import nudge
from labsite.rigs.models import Rig
from labsite.rigs.stop_notices import tell_of_stops
from labsite.runs.access import may
from labsite.runs.lifecycle import hooks
from labsite.runs.lifecycle.states import cancel, end, move
from labsite.runs.models import UNFINISHED, Right, Run, State

# The rig hears of a stop when its transaction commits, so a long queue is left for `tick` to end.
ENDED_WITH_THE_STOP = 3


def cut_short(run: Run, reason: str) -> None:
    if finished := run.rounds.exclude(ended_at=None).count():
        reason += f" The run was stopped, and its finished rounds ({finished}) are kept."
    elif run.started_at:
        reason += " The run was stopped, and its frames so far are kept."
    move(run, State.FAILED, error=reason)


@transaction.atomic
def cancel_as(user: User, run: Run) -> None:
    """Its owner learns, and the audit log records, that an operator has stepped in."""
    if may(user, Right.MANAGE, run):
        cancel(run)
    elif cancel(run, "An operator cancelled the run."):
        audit.record(user, "cancelled", run, f"On {run.rig}")
        hooks.overruled(run)


def end_stopped(runs: QuerySet[Run], most: int | None = None) -> None:
    """Clearing an emergency stop must set nothing in motion, so only runs for a later booking are spared."""
    runs = runs.filter(state__in=UNFINISHED, result__isnull=True).exclude(prepared_for__start__gt=Now())
    for run in runs.select_related("rig").order_by(F("holds_rig_until").asc(nulls_last=True), "pk")[:most]:
        end(
            run,
            State.FAILED,
            f"The emergency stop of {run.rig} ended this run. Run it again when the stop is cleared.",
        )


@transaction.atomic
def raise_stop(user: User | None, rig: Rig, stop_id: str = "") -> None:
    """Latch the emergency stop. Whoever may see a rig may stop it; `user` is None for a stop at the bench."""
    if rig.practice and user:
        require_operator(user, "stop the practice rig, which has no laser and serves every course")
    stop_id = stop_id or uuid.uuid4().hex
    if Rig.objects.filter(pk=rig.pk, emergency_stop="").update(emergency_stop=stop_id, stopped_by=user):
        change(rig, console_until=None, stopped_at=Now(), stop_untold=True)
        audit.record(user, "raised the emergency stop of", rig)
        end_stopped(rig.runs.all(), ENDED_WITH_THE_STOP)


@transaction.atomic
def clear_stop(user: User, rig: Rig, stop_id: str) -> None:
    """Clear the stop that the operator saw, and never a newer one."""
    require_operator(user, "clear an emergency stop")
    tell_of_stops()  # Once it is cleared, the row no longer says who pressed it.
    latched = Rig.objects.filter(pk=rig.pk, emergency_stop=stop_id).exclude(emergency_stop="")
    if not latched.update(
        emergency_stop="", cleared_stop=stop_id, stopped_by=None, stopped_at=None, stop_untold=False
    ):
        raise InputError(
            "The emergency stop has changed since you opened this page. Reload it, and check the bench."
        )
    end_stopped(rig.runs.all())
    audit.record(user, "cleared the emergency stop of", rig)
    nudge(rig.pk)


def end_retired(runs: QuerySet[Run], by: User | None = None) -> list[str]:
    """Cancel those of a retired rig, and tell their owners. One that is being analysed may finish."""
    runs = runs.filter(rig__retired_at__isnull=False, state__in=UNFINISHED).exclude(state=State.ANALYSING)
    ended, done = defaultdict(list), []
    for run in runs.select_related("rig", "owner").order_by("pk"):
        key, reason = (run.rig, run.owner), f"The run was cancelled, because {run.rig} was retired."
        with transaction.atomic():
            if end(run, State.CANCELLED, f"{reason} The design and any frames captured so far are kept."):
                hooks.overruled(run)
                ended[key].append(run)
    for (rig, owner), own in ended.items():
        one = len(own) == 1
        which = f"run {own[0].pk}" if one else f"{len(own)} unfinished runs"
        done.append(f"Cancels {which} of {owner}.")
        body = f"Your {which} on it {'was' if one else 'were'} cancelled. You can run again on another rig."
        tell({owner} - {by}, f"{rig} has been retired", body, own[0].get_absolute_url() if one else "/runs")
    return done


def on_retiring(rig: Rig, by: User, **kwargs: Any) -> list[str]:
    return end_retired(rig.runs.all(), by)


def on_anonymising(user: User, **kwargs: Any) -> None:
    for run in user.runs.filter(state__in=UNFINISHED):
        end(run, State.CANCELLED, "The run was cancelled, because its owner has left.")
