"""`tick` takes up what a crash, a restart or a lost message left behind. It is safe to run twice at once."""

from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db.models.functions import Now

from labsite.rigs.models import still
from labsite.runs.models import FINAL, Run, State
from labsite.runs.states import JOBS, Superseded, end, enqueue, move, renew

MAX_CRASHES = 3
INTERRUPTED = "The link to the rig was lost during the capture. The frames so far are kept; run it again."


def tick() -> None:
    for run in Run.objects.filter(holds_rig_until__lt=Now()):
        end(
            run, State.FAILED, f"The run kept the rig for longer than the {run.longest_s:,.0f} s it declared."
        )
    for run in Run.objects.exclude(state__in=FINAL).filter(lease_until__lt=Now()).select_related("rig"):
        with suppress(Superseded):
            recover(run)


def recover(run: Run) -> None:
    if run.state == State.CAPTURING:
        # Hardware never moves again unasked.
        move(run, State.FAILED, error=INTERRUPTED)
    elif run.state not in JOBS:
        grace = timedelta(seconds=2 * settings.LEASE_S)
        if not still(run.rig.seen_at and run.rig.seen_at + grace):
            problem = f"{run.rig} went offline while the run waited for it."
            move(run, State.FAILED, error=f"{problem} Run it again when the rig is back.")
        renew(run)
    elif not run.claimed:
        renew(run)
        enqueue(run)
    elif run.crashes + 1 < MAX_CRASHES:
        move(run, State(run.state), crashes=run.crashes + 1)
    else:
        problem = f"The worker died {MAX_CRASHES} times while {run.state} this run."
        move(run, State.FAILED, error=f"{problem} The design may need more memory than the lab has.")
