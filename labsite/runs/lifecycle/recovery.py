"""`tick` takes up what a crash, a restart or a lost message left behind. It is safe to run twice at once."""

import math
import time
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.core.cache import cache
from django.db import transaction
from django.db.models import F, Q
from django.db.models.functions import Now

from labsite.bookings import clock
from labsite.bookings.models import STANDING
from labsite.bookings.models import State as BookingState
from labsite.core.failures import isolated
from labsite.rigs.events import offer
from labsite.rigs.stop_notices import tell_of_stops
from labsite.runs.lifecycle.ending import end_retired, end_stopped
from labsite.runs.lifecycle.leases import DISK_FULL
from labsite.runs.lifecycle.states import Superseded, end, enqueue, move, unclaimed
from labsite.runs.models import UNFINISHED, Run, State
from labsite.runs.scheduling.fairness import not_started

MAX_CRASHES = 3
SHORTEST_STALL = timedelta(seconds=0.5)
# Long enough for a restart of the site or of the rig's PC.
OFFLINE_LEASES = 20
INTERRUPTED = "The link to the rig was lost during the capture. The frames so far are kept; run it again."

# Rigs whose link ended because SQLite had no room, and so none to record that. Its lab is one process.
dropped_for_room: set[int] = set()


def interruption(rig_id: int) -> str:
    return DISK_FULL if rig_id in dropped_for_room else INTERRUPTED


def tick() -> None:
    recovering = (allow_for_stall, end_overdue, recover_lapsed, resend_tasks)
    for step in (*recovering, tell_of_stops, end_all_stopped, end_all_retired, end_stranded):
        with isolated(step.__name__):
            step()
    clock.tick()


def allow_for_stall() -> None:
    """While the database takes no writes, nobody can renew a lease. That time counts against no run."""
    began = time.monotonic()
    under_way = Run.objects.filter(Q(claimed=True) | Q(holds_rig_until__isnull=False), state__in=UNFINISHED)
    if not under_way.exists():
        return
    with transaction.atomic():  # On SQLite, this waits for the write lock.
        if (stall := timedelta(seconds=time.monotonic() - began)) > SHORTEST_STALL:
            under_way.update(
                lease_until=F("lease_until") + stall, holds_rig_until=F("holds_rig_until") + stall
            )


def end_overdue() -> None:
    for run in Run.objects.filter(holds_rig_until__lt=Now()):
        problem = f"The run kept the rig for longer than its limit of {run.longest_s:,.0f} s."
        end_isolated(run, State.FAILED, problem)


def recover_lapsed() -> None:
    working = (State.SOLVING, State.CAPTURING, State.ANALYSING)
    for run in Run.objects.filter(state__in=working, claimed=True, lease_until__lt=Now()):
        with isolated("Recovery", run.pk), suppress(Superseded):
            recover(run)


def end_all_stopped() -> None:
    end_stopped(Run.objects.exclude(rig__emergency_stop=""))


def end_all_retired() -> None:
    """A run may have been accepted just as its rig was retired, or may want it for another round."""
    end_retired(Run.objects.all())


def end_isolated(run: Run, state: State, error: str) -> None:
    with isolated("Ending the run", run.pk):
        end(run, state, error)


def recover(run: Run) -> None:
    if run.state == State.CAPTURING:
        # Hardware never moves again unasked.
        move(run, State.FAILED, error=interruption(run.rig_id))
    elif run.crashes + 1 < MAX_CRASHES:
        move(run, State(run.state), crashes=run.crashes + 1)
    else:
        problem = f"The lab's software crashed {MAX_CRASHES} times while {run.state} this run."
        move(run, State.FAILED, error=f"{problem} The design may need more memory than the lab has.")


def resend_tasks() -> None:
    """Runs have waited a whole lease for a worker: their tasks are lost, or the workers are busy."""
    for job in ("solve", "analyse", "fit"):
        overdue = unclaimed(job).filter(lease_until__lt=Now())
        for run in overdue.exclude(holds_rig_until=None):
            # The rig does not stand idle meanwhile. The run gets it back first.
            overdue.filter(pk=run.pk).update(holds_rig_until=None)
            offer(run.rig_id)
        if overdue.exists() and cache.add(f"summoned.{job}", True, math.ceil(settings.LEASE_S)):
            enqueue(job, drain=True)


def end_stranded() -> None:
    gone = Q(rig__seen_at__lt=Now() - timedelta(seconds=OFFLINE_LEASES * settings.LEASE_S))
    waiting = Run.objects.filter(gone, state=State.WAITING, lease_until__lt=Now())
    for run in waiting.exclude(prepared_for__end__gt=Now()):
        problem = f"{run.rig} went offline while the run waited for it."
        end_isolated(run, State.FAILED, f"{problem} Run it again when the rig is back.")
    prepared = Run.objects.filter(prepared_for__isnull=False)
    unconfirmed = not_started(prepared).exclude(prepared_for__state=BookingState.CONFIRMED)
    for run in unconfirmed.exclude(prepared_for__state__in=STANDING, prepared_for__end__gt=Now()):
        problem = "The run was prepared for a booking that was cancelled, or was never approved."
        end_isolated(run, State.CANCELLED, f"{problem} The design is kept.")
