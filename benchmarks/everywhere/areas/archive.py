"""Usually 10 collections, one of them with 25 runs, and a tag on each old run."""

from benchmarks.everywhere.features import JOB, command, request
from benchmarks.everywhere.world import copies
from labsite.archive import collecting
from labsite.archive.models import Tag
from labsite.archive.seals import sealing


def grow(world):
    copies(world.collection, ({"name": f"Figure {number}"} for number in range(10 * world.scale)))
    collecting.change_runs(world.owner, world.collection, add=world.old_runs[::5][: 25 * world.scale])
    Tag.objects.bulk_create(Tag(run_id=run_id, name=f"tag {run_id % 20}") for run_id in world.old_runs)
    world.sealed_run = world.old_runs[::5][-1]
    world.sealed = collecting.make_collection(world.owner, name="Published")
    world.sealed.runs.add(world.sealed_run)
    sealing.seal_collection(world.owner, world.sealed)


FEATURES = [
    request("GET /runs?q=spots&tag=tag+5&above=0.5"),
    request("GET /api/v1/search?q=spots&tag=tag+5&above=0.5"),
    request("GET /runs?q=%22five+spots%22+%23tag&order=owner"),
    request("GET /collections?order=-runs"),
    request(
        "POST /api/v1/tags",
        json=lambda world: {"runs": world.old_runs[::5][:48], "add": ["fig 3"], "remove": ["tag 5"]},
        note="a page of them",
    ),
    request("GET /api/v1/runs/{sealed_run}/seal"),
    request("GET /api/v1/collections/{sealed.pk}/seal"),
    request(
        "POST /api/v1/bin/runs",
        json=lambda world: {"runs": world.old_runs[::5][-49:-1]},
        note="a page of them",
    ),
    command("hololab backup {new}", JOB),
    command("hololab verify", JOB),
]
# They are timed above, on what is sealed.
UNTIMED = ["GET /api/v1/runs/{run.pk}/seal", "GET /api/v1/collections/{collection.pk}/seal"]
JOBS = [
    "GET /shared/{collection_link.token}/all.zip",
    "GET /shared/{collection_link.token}/{run.pk}.zip",
]
