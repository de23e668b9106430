"""Ending a run that has lost its right to the rig, with its finished rounds kept."""

from labsite.runs.models import Run, State
from labsite.runs.states import move


def cut_short(run: Run, reason: str) -> None:
    if finished := run.rounds.exclude(ended_at=None).count():
        reason += f" The run was stopped, and its finished rounds ({finished}) are kept."
    elif run.started_at:
        reason += " The run was stopped, and its frames so far are kept."
    move(run, State.FAILED, error=reason)
