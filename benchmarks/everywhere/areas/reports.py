"""Usually 5 notes on a run, and 3 runs in a sweep."""

from benchmarks.everywhere.areas.runs import run_copies
from benchmarks.everywhere.features import request
from labsite.reports.models import Note, Repeat, Sweep


def grow(world):
    notes = (Note(run=world.run, author=person, text="Sharp") for person in world.people[: 5 * world.scale])
    Note.objects.bulk_create(notes)
    for run_id in world.full_runs[: 3 * world.scale]:
        world.sweep.points.create(run_id=run_id)
    world.queued_sweep = Sweep.objects.create(owner=world.owner, design_version=world.sweep.design_version)
    for run in run_copies(world.other_run, 3 * world.scale * [{}]):
        world.queued_sweep.points.create(run=run)
    world.repeat = Repeat.objects.create(run_id=world.full_runs[-1], original=world.run)
    world.compared = "&".join(f"run={run_id}" for run_id in world.full_runs[:3])


def sweep(world):
    return {"design": world.design.pk, "rig": world.rig.pk, "seeds": list(range(3 * world.scale))}


FEATURES = [
    request("POST /api/v1/sweeps", json=sweep, note="usually of 3 runs"),
    request("POST /api/v1/sweeps/{queued_sweep.pk}/cancel"),
    request("GET /runs/compare?{compared}"),
    request("GET /api/v1/comparison?{compared}"),
    request("GET /api/v1/comparison.html?{compared}"),
    request("GET /api/v1/comparison.svg?{compared}"),
    request("GET /api/v1/runs/{repeat.run_id}/repeat"),
]
UNTIMED = ["GET /api/v1/runs/{run.pk}/repeat"]
