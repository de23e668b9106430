"""The state machine of a run. Each move is one conditional UPDATE, timed by the database's clock."""

import logging
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Expression, F, Q, QuerySet
from django.db.models.functions import Now

from hologen.errors import InputError
from hologen.procedures import all_procedures
from labsite.celery import app
from labsite.rigs.events import nudge, offer
from labsite.runs.lifecycle import hooks
from labsite.runs.live.events import announce_state
from labsite.runs.models import FINAL, UNFINISHED, Run, State
from labsite.runs.rounds import delete_transient_patterns
from labsite.runs.scheduling.fairness import Stage

logger = logging.getLogger(__name__)

# The states that wait for a Celery worker, and the task that takes each up.
JOBS: dict[str, Stage] = {State.QUEUED: "solve", State.SOLVING: "solve", State.ANALYSING: "analyse"}
# Redis serves low numbers first. Behind a long backlog of reports, every tick would expire unrun.
AFTER_TICKS = 6
CANCELLED, KEPT = "The run was cancelled.", "The design and any frames captured so far are kept."


class Superseded(Exception):
    """The run has moved on without this worker: it was cancelled, or its lease ran out."""


def new_lease() -> Expression:
    return Now() + timedelta(seconds=settings.LEASE_S)


def job_of(run: Run) -> str:
    """A step of minutes has workers of its own, so that it holds up no solve, report or tick."""
    return "fit" if run.state == State.ANALYSING and run.declared and run.declared.slow else JOBS[run.state]


def unclaimed(job: str) -> QuerySet[Run]:
    if job == "solve":
        return Run.objects.filter(state__in=(State.QUEUED, State.SOLVING), claimed=False)
    slow = Q(procedure__in=[name for name, procedure in all_procedures().items() if procedure.slow])
    return Run.objects.filter(slow if job == "fit" else ~slow, state=State.ANALYSING, claimed=False)


def enqueue(job: str, drain: bool = False) -> None:
    """Safe to lose, since `tick` sends another, and safe to repeat, since only one worker can claim a run."""
    task = f"labsite.runs.tasks.{job}"
    transaction.on_commit(lambda: app.send_task(task, [drain], priority=AFTER_TICKS), robust=True)


def move(run: Run, state: State, *, claimed: bool = False, **fields: Any) -> None:
    """Move the run on from the turn at which the caller saw it, or raise `Superseded`."""
    if state in FINAL:
        fields |= {"finished_at": Now(), "holds_rig_until": None}
    with transaction.atomic():
        rows = Run.objects.filter(pk=run.pk, turn=run.turn).exclude(state__in=FINAL)
        if not rows.update(
            state=state, claimed=claimed, turn=F("turn") + 1, lease_until=new_lease(), **fields
        ):
            raise Superseded
        before, held = run.state, run.holds_rig_until
        run.refresh_from_db(fields=["state", "claimed", "turn", "lease_until", *fields])
        if state == State.DONE:
            hooks.done(run)
        elif state in FINAL:
            hooks.failed_or_cancelled(run)
        if state in FINAL and run.operators_only:
            transaction.on_commit(delete_transient_patterns, robust=True)
        if state != before:
            logger.info("Now %s. %s", state, fields.get("error", ""), extra={"run": run.pk})
            announce_state(run)
        if state in JOBS and not claimed:
            enqueue(job_of(run))
        if state == State.WAITING or (held and not run.holds_rig_until and before != State.CAPTURING):
            offer(run.rig_id)
        elif state in FINAL and before == State.CAPTURING:
            nudge(run.rig_id)


def renew(run: Run, **fields: Any) -> bool:
    return bool(Run.objects.filter(pk=run.pk, turn=run.turn).update(lease_until=new_lease(), **fields))


def end(run: Run, state: State, error: str) -> bool:
    """End the run from wherever it is now. False if it had already ended."""
    with transaction.atomic():
        current = Run.objects.select_for_update(no_key=True).get(pk=run.pk)
        if running := not current.finished:
            move(current, state, error=error)
    run.refresh_from_db()
    return running


def cancel(run: Run, reason: str = CANCELLED) -> bool:
    """False if it was cancelled already."""
    kept = "Nothing has changed." if run.operators_only else KEPT
    done_now = end(run, State.CANCELLED, f"{reason} {kept}")
    if run.state != State.CANCELLED:
        raise InputError(f"Run {run.pk} has already ended ({run.state}), so it cannot be cancelled.")
    return done_now


@transaction.atomic
def cancel_unstarted(runs: QuerySet[Run]) -> None:
    """As `cancel`, in one move for all of people's runs that have never had a rig. So no rig is told."""
    unstarted = runs.filter(state__in=UNFINISHED, started_at=None, operators_only=False).order_by("pk")
    ids = list(unstarted.select_for_update(no_key=True, of=["self"]).values_list("pk", flat=True))
    rows, error = Run.objects.filter(pk__in=ids), f"{CANCELLED} {KEPT}"
    rows.update(state=State.CANCELLED, claimed=False, turn=F("turn") + 1, finished_at=Now(), error=error)
    if cancelled := list(rows.defer("bench")):
        hooks.failed_or_cancelled(*cancelled)
    for run in cancelled:
        logger.info("Now %s. %s", run.state, error, extra={"run": run.pk})
        announce_state(run)
