"""What a run tells its watchers. The database is the truth; events only save them from asking."""

from typing import Any

from labsite.core.channel_layer import broadcast
from labsite.runs.models import Frame, Run


def group_of(run_id: int) -> str:
    return f"run.{run_id}"


def describe(run: Run) -> dict[str, Any]:
    never_ran = run.finished and not run.started_at
    rounds = [] if never_ran else list(run.rounds.values("label", "figures"))
    return {
        "state": run.state,
        "error": run.error,
        "simulated": run.simulated,
        "label": rounds[-1]["label"] if rounds else "",
        "rounds": [row["figures"] for row in rounds if row["figures"]],
        "waiting_for": "",  # The audience adds the run's place, which costs too much to find within a move.
        "starts_at": None,
    }


def announce_state(run: Run) -> None:
    broadcast(group_of(run.pk), {"type": "run.state", "turn": run.turn, "content": describe(run)})


def announce_progress(run: Run, **figures: object) -> None:
    content = {"state": run.state, **figures}
    broadcast(group_of(run.pk), {"type": "run.progress", "turn": run.turn, "content": content})


def announce_preview(run: Run, frame: Frame, picture: bytes, after: int) -> None:
    """`after` is the frame of the preview before. A watcher who has that one needs no query."""
    preview = (frame.plane, frame.readback["z_um"], picture)
    broadcast(
        group_of(run.pk), {"type": "run.preview", "frame": frame.pk, "after": after, "preview": preview}
    )
