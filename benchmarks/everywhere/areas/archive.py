"""Usually 10 collections, one of them with 25 runs, and a tag on each old run."""

from benchmarks.everywhere.features import command, request
from benchmarks.everywhere.world import copies
from labsite.archive import collecting
from labsite.archive.models import Tag


def grow(world):
    copies(world.collection, ({"name": f"Figure {number}"} for number in range(10 * world.scale)))
    collecting.change_runs(world.owner, world.collection, add=world.old_runs[::5][: 25 * world.scale])
    Tag.objects.bulk_create(Tag(run_id=run_id, name=f"tag {run_id % 20}") for run_id in world.old_runs)


FEATURES = [
    request("GET /runs?q=spots&tag=tag+5&above=0.5"),
    request("GET /api/v1/search?q=spots&tag=tag+5&above=0.5"),
    command("hololab backup {new}"),
    command("hololab verify"),
]
JOBS = ["GET /api/v1/search.csv"]
