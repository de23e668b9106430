"""Whose turn it is at a rig."""

from contextlib import suppress
from datetime import timedelta
from itertools import chain

from django.db.models import Q, QuerySet
from django.db.models.functions import Now

from hologen.procedures import Bench
from labsite.bookings.holding import arrive
from labsite.rigs.access import visible_rigs
from labsite.rigs.models import Rig
from labsite.runs import shares
from labsite.runs.cutting import cut_short
from labsite.runs.models import Run, State
from labsite.runs.states import Superseded, move
from labsite.runs.timetable import Timetable

# A rig's socket is kept from its heartbeats for no longer than it takes to fail this many runs.
REFUSALS_AT_ONCE = 10
BULKY = ("bench", "parameters", "result", "report")


def holder_of(rig: Rig) -> Run | None:
    return rig.runs.filter(holds_rig_until__isnull=False).first()


def in_turn(runs: QuerySet[Run]) -> QuerySet[Run]:
    """Runs that have begun, then the share that has been due longest, in its owner's order."""
    ordered = runs.alias(unstarted=Q(started_at=None)).order_by("unstarted", shares.due("rig"), shares.RANK)
    return ordered.select_related("prepared_for").defer(*BULKY)


def ready(timetable: Timetable) -> QuerySet[Run]:
    return in_turn(timetable.rig.runs.filter(state=State.WAITING))


def others_wait(timetable: Timetable, user_id: int) -> bool:
    """Whether someone else's run would start now if the rig were free."""
    others = ready(timetable).exclude(owner=user_id)
    return any(not timetable.wait_of(run, timetable.now) for run in others)


def objection(run: Run, timetable: Timetable) -> str | None:
    """What has changed since the run was accepted that forbids it now."""
    rig = timetable.rig
    permitted = visible_rigs(run.owner).filter(pk=rig.pk).exists()
    if not permitted or not (run.design_version_id or run.owner.is_operator):
        return f"Permission to use {rig} ended before the run's turn came."
    then, now = Bench.model_validate(run.bench), rig.bench
    if (then.digest, then.geometry) != (now.digest, now.geometry):
        return f"The optics of {rig} changed after the run was accepted. Run it again."
    overstays = run.booking_id and not timetable.own(run.owner_id, timetable.now)
    if overstays and others_wait(timetable, run.owner_id):
        return "The booking ended, and other people's runs were waiting."
    return timetable.bar(run.owner)


def claim_next(timetable: Timetable) -> Run | None:
    """Start the run that holds the rig between its rounds, or else the next. The rig's row is locked."""
    rig, holder = timetable.rig, holder_of(timetable.rig)
    if rig.obstacle or (rig.console_held and not holder):
        return None
    waiting, refusals = ready(timetable), 0
    # The next run is nearly always among the first few, so the rest are seldom fetched.
    for run in waiting.filter(pk=holder.pk) if holder else chain(waiting[:5], waiting[5:]):
        if timetable.wait_of(run, timetable.now):
            continue
        run.refresh_from_db(fields=BULKY)
        with suppress(Superseded):
            if not (problem := objection(run, timetable)):
                start(run, timetable)
                return run
            cut_short(run, problem)
        if (refusals := refusals + 1) == REFUSALS_AT_ONCE:
            break
    return None


def start(run: Run, timetable: Timetable) -> None:
    booking = timetable.own(run.owner_id, timetable.now)
    first = {} if run.started_at else {"started_at": timetable.now, "booking": booking}
    until = run.holds_rig_until or Now() + timedelta(seconds=run.longest_s)
    move(run, State.CAPTURING, claimed=True, holds_rig_until=until, **first)
    shares.charge(run, "rig", timetable.now)
    if booking:
        arrive(booking)
