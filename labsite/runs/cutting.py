"""Ending a run that has lost its right to the rig, with its finished rounds kept."""

from django.db import transaction

from labsite.runs.files import name_file
from labsite.runs.models import Run, State
from labsite.runs.states import move


@transaction.atomic
def cut_short(run: Run, reason: str) -> None:
    """The public files go back to the last finished round, so that phase and planes belong together."""
    finished = list(run.rounds.exclude(ended_at=None))
    if finished:
        reason += f" The run was stopped, and its finished rounds ({len(finished)}) are kept."
    elif run.started_at:
        reason += " The run was stopped, and its frames so far are kept."
    move(run, State.FAILED, error=reason)
    solved = next((row for row in reversed(finished) if row.hologram), None)
    if solved and solved.hologram:
        name_file(run, "phase.png", solved.hologram["sha256"])
        name_file(run, "slm.png", solved.patterns[0])
        for frame in finished[-1].frames.exclude(plane=None):
            name_file(run, f"plane-{frame.plane}.tif", frame.sha256)
