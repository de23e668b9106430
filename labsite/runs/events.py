"""What a run tells its watchers. The database is the truth; events only save them from asking."""

from typing import Any

from labsite.layers import broadcast
from labsite.rigs.models import Rig
from labsite.runs.models import Run, State


def group_of(run_id: int) -> str:
    return f"run.{run_id}"


def describe(run: Run) -> dict[str, Any]:
    rounds = list(run.rounds.values("label", "figures"))
    return {
        "state": run.state,
        "error": run.error,
        "simulated": run.simulated,
        "label": rounds[-1]["label"] if rounds else "",
        "rounds": [row["figures"] for row in rounds if row["figures"]],
        "waiting_for": waiting_for(run),
    }


def waiting_for(run: Run) -> str:
    if run.state != State.WAITING:
        return ""
    rig = Rig.objects.get(pk=run.rig_id)
    return rig.obstacle or (f"Someone is using {rig} at its live console." if rig.console_held else "")


def announce_state(run: Run) -> None:
    broadcast(group_of(run.pk), {"type": "run.state", "turn": run.turn, "content": describe(run)})


def announce_progress(run: Run, **figures: float) -> None:
    content = {"state": run.state, **figures}
    broadcast(group_of(run.pk), {"type": "run.progress", "turn": run.turn, "content": content})


def announce_preview(run: Run) -> None:
    broadcast(group_of(run.pk), {"type": "run.preview"})
