"""Usually 5 notes on a run, and 3 runs in a sweep."""

from benchmarks.everywhere.features import request
from labsite.reports.models import Note, Repeat


def grow(world):
    notes = (Note(run=world.run, author=person, text="Sharp") for person in world.people[: 5 * world.scale])
    Note.objects.bulk_create(notes)
    for run_id in world.full_runs[: 3 * world.scale]:
        world.sweep.points.create(run_id=run_id)
    world.repeat = Repeat.objects.create(run_id=world.full_runs[-1], original=world.run)
    world.compared = "&".join(f"run={run_id}" for run_id in world.full_runs[:3])


FEATURES = [
    request("GET /runs/compare?{compared}"),
    request("GET /api/v1/comparison?{compared}"),
    request("GET /api/v1/runs/{repeat.run_id}/repeat"),
]
UNTIMED = ["GET /api/v1/runs/{run.pk}/repeat"]
