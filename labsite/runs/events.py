"""What a run tells its watchers. The database is the truth; events only save them from asking."""

from typing import Any

from labsite.layers import broadcast
from labsite.runs.models import Run


def group_of(run_id: int) -> str:
    return f"run.{run_id}"


def describe(run: Run) -> dict[str, Any]:
    rounds = [figures for figures in run.rounds.values_list("figures", flat=True) if figures]
    return {"state": run.state, "error": run.error, "simulated": run.simulated, "rounds": rounds}


def announce_state(run: Run) -> None:
    broadcast(group_of(run.pk), {"type": "run.state", "turn": run.turn, "content": describe(run)})


def announce_progress(run: Run, **figures: float) -> None:
    content = {"state": run.state, **figures}
    broadcast(group_of(run.pk), {"type": "run.progress", "turn": run.turn, "content": content})


def announce_preview(run: Run) -> None:
    broadcast(group_of(run.pk), {"type": "run.preview"})
