"""Giving a rig to the run whose turn it is, unless something forbids that run by now."""

from contextlib import suppress
from datetime import timedelta
from itertools import islice

from django.db import transaction
from django.db.models.functions import Now

from hologen.procedures import Bench
from labsite.bookings.holding import arrive
from labsite.core.failures import DATABASE_LOST
from labsite.rigs.access import visible_rigs
from labsite.runs.lifecycle.ending import cut_short
from labsite.runs.lifecycle.leases import explain
from labsite.runs.lifecycle.states import Superseded, move
from labsite.runs.models import Run, State
from labsite.runs.scheduling import fairness
from labsite.runs.scheduling.queue import others_wait, startable
from labsite.runs.scheduling.timetable import Timetable

# A rig's socket is kept from its heartbeats for no longer than it takes to fail this many runs.
REFUSALS_AT_ONCE = 10


def objection(run: Run, timetable: Timetable) -> str | None:
    """What has changed since the run was accepted that forbids it now."""
    rig = timetable.rig
    permitted = visible_rigs(run.owner).filter(pk=rig.pk).exists()
    if not permitted or (run.operators_only and not run.owner.is_operator):
        return f"Permission to use {rig} ended before the run's turn came."
    then, now = Bench.model_validate(run.bench), rig.bench
    if (then.digest, then.geometry) != (now.digest, now.geometry):
        return f"The optics of {rig} changed after the run was accepted. Run it again."
    overstays = run.booking_id and not timetable.own(run.owner_id, timetable.now)
    if overstays and others_wait(timetable, run.owner_id):
        return "The booking ended, and other people's runs were waiting."
    return timetable.bar(run.owner, stored=True)


def claim_next(timetable: Timetable, holder: Run | None) -> Run | None:
    """Start the run that holds the rig between its rounds, or else the next. The rig's row is locked."""
    rig = timetable.rig
    if rig.obstacle or (rig.console_held and not holder):
        return None
    waiting = rig.runs.filter(state=State.WAITING).select_related("owner", "design_version")
    candidates = [holder] if holder else startable(rig.runs.all(), timetable)
    for candidate in islice(candidates, REFUSALS_AT_ONCE):
        with suppress(Run.DoesNotExist, Superseded):
            run = waiting.get(pk=candidate.pk)
            try:
                with transaction.atomic():
                    if not (problem := objection(run, timetable)):
                        start(run, timetable)
                        return run
            except (Superseded, *DATABASE_LOST):
                raise
            except Exception as error:
                run = waiting.get(pk=candidate.pk)
                problem = explain(error, run)
            cut_short(run, problem)
    return None


def start(run: Run, timetable: Timetable) -> None:
    booking = timetable.own(run.owner_id, timetable.now)
    first = {} if run.started_at else {"started_at": timetable.now, "booking": booking}
    until = run.holds_rig_until or Now() + timedelta(seconds=run.longest_s)
    move(run, State.CAPTURING, claimed=True, holds_rig_until=until, **first)
    fairness.charge(run, "rig", timetable.now)
    if booking:
        arrive(booking)
