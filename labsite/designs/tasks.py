import time
from typing import Any

from celery import Task, shared_task
from celery.signals import task_postrun, task_prerun

from labsite.designs import previews

# The embedded lab's workers share one process and its cores, so a preview pauses while a run is solved or
# analysed there. It waits only this long, so that a long solve does not freeze every editor.
GIVE_WAY_S = 3.0
_urgent_until: dict[str, float] = {}


@task_prerun.connect
def note_start(task_id: str, task: Task, **_: Any) -> None:
    if (task.request.delivery_info or {}).get("routing_key") in ("solve", "analyse"):
        _urgent_until[task_id] = time.monotonic() + GIVE_WAY_S


@task_postrun.connect
def note_end(task_id: str, **_: Any) -> None:
    _urgent_until.pop(task_id, None)


def give_way() -> None:
    while time.monotonic() < max(list(_urgent_until.values()), default=0):
        time.sleep(0.01)


@shared_task
def preview(slot: str, ticket: str, plane: int, rough: bool = False) -> None:
    previews.make(slot, ticket, plane, rough, give_way)
