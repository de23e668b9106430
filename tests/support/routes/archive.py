from labsite.archive import collecting, grants, tagging
from labsite.archive.retention import bin
from labsite.archive.seals import sealing
from labsite.runs.lifecycle.states import cancel
from tests.support.walk import ANYONE, OPERATOR, OWNER, SIGNED_IN, TEAM, Route

AUTHORS = "Schwarzenberg-Krishnamurthy, Maximiliane; Quantenoptiklabor; 0000-0002-1825-0097\nAda Lovelace"


def furnish(world):
    owner = world.owner
    world.collection = owner.collections.create(name="Figure 2")
    world.binned_collection = owner.collections.create(name="Drafts")
    bin.set_binned(owner, [world.binned_collection.pk], True)
    collecting.change_runs(owner, world.collection, add=[world.run.pk])
    tagging.set_tags(owner, world.run, ["photostimulation of the visual cortex", "fig-3"])
    grants.set_terms(owner, world.collection, lambda _: {"licence": "cc-by-nc-4.0", "creators": AUTHORS})
    world.run.links.create(by=world.outsider)  # It does not work, as they may not manage the run.
    world.run_share = grants.share(owner, world.run, world.teammate, "see")
    world.collection_share = grants.share(owner, world.collection, world.teammate, "see")
    world.run_link = grants.make_link(owner, world.run)
    world.collection_link = grants.make_link(owner, world.collection)
    world.binned_run = world.hand_rig.submit(owner)
    cancel(world.binned_run)
    bin.discard(owner, world.binned_run)
    cancel(cancelled := world.hand_rig.submit(owner))
    sealed = owner.collections.create(name="Figure 1")
    sealed.runs.add(cancelled)
    sealing.seal_collection(owner, sealed)
    world.sealed_link = grants.make_link(owner, sealed)


def the_run(world):
    return {"runs": [world.run.pk]}


def the_collection(world):
    return {"collections": [world.collection.pk]}


def alike(kind):
    path = f"/api/v1/{kind}s/{{{kind}.pk}}"
    return {
        f"GET /{kind}s/{{{kind}.pk}}/sharing": OWNER,
        f"GET {path}/shares": OWNER,
        f"POST {path}/shares": Route(OWNER, json={"email": "outsider@example.org"}),
        f"DELETE {path}/shares/{{{kind}_share.pk}}": OWNER,
        f"GET {path}/links": OWNER,
        f"POST {path}/links": OWNER,
        f"DELETE {path}/links/{{{kind}_link.pk}}": OWNER,
        f"GET {path}/terms": TEAM,
        f"PATCH {path}/terms": Route(OWNER, json={"licence": "cc0-1.0"}),
        f"GET {path}/seal": TEAM,
        f"POST {path}/seal": OWNER,
    }


ROUTES = {
    "GET /runs": SIGNED_IN,
    "GET /runs?view=gallery": SIGNED_IN,
    "GET /runs/{run.pk}/thumbnail.png": TEAM,
    "GET /collections": SIGNED_IN,
    "GET /collections/{collection.pk}": TEAM,
    "GET /bin": SIGNED_IN,
    "GET /storage": SIGNED_IN,
    "GET /rigs/{rig.pk}/quality": SIGNED_IN,
    "GET /shared/{run_link.token}": ANYONE,
    "GET /shared/{collection_link.token}/{run.pk}": ANYONE,
    "GET /shared/{collection_link.token}": ANYONE,
    "GET /shared/{sealed_link.token}": ANYONE,
    "GET /shared/{collection_link.token}/all.zip": ANYONE,
    "GET /shared/{collection_link.token}/{run.pk}.zip": ANYONE,
    "GET /shared/{collection_link.token}/{run.pk}.png": ANYONE,
    "GET /shared/{run_link.token}/{run.pk}/phase.png": ANYONE,
    "GET /shared/{sealed_link.token}/manifest.sha256": ANYONE,
    "GET /shared/{sealed_link.token}/runs/1.sha256": ANYONE,
    "GET /shared/{sealed_link.token}/sealed.zip": ANYONE,
    "GET /api/v1/shared/{run_link.token}": ANYONE,
    "GET /api/v1/search": SIGNED_IN,
    "GET /api/v1/search.csv": SIGNED_IN,
    "GET /api/v1/search/ids": SIGNED_IN,
    "POST /api/v1/tags": Route(OWNER, json=lambda world: the_run(world) | {"add": ["sharp"]}),
    "POST /api/v1/bin/collections": Route(OWNER, json=the_collection),
    "POST /api/v1/bin/restore": Route(SIGNED_IN, json=lambda world: {"runs": [world.binned_run.pk]}),
    "GET /api/v1/runs/{run.pk}/tags": TEAM,
    "PUT /api/v1/runs/{run.pk}/tags": Route(OWNER, json={"tags": ["sharp"]}),
    "PATCH /api/v1/runs/{run.pk}/tags": Route(OWNER, json={"tags": ["sharp"]}),
    "GET /api/v1/rigs/{rig.pk}/quality": SIGNED_IN,
    "GET /api/v1/bin/runs": SIGNED_IN,
    "POST /api/v1/bin/runs": Route(OWNER, json=the_run),
    "POST /api/v1/bin/runs/{binned_run.pk}/restore": OWNER,
    "GET /api/v1/bin/collections": SIGNED_IN,
    "POST /api/v1/bin/collections/{binned_collection.pk}/restore": OWNER,
    "DELETE /api/v1/bin": SIGNED_IN,
    "POST /api/v1/bin/delete": Route(SIGNED_IN, json=lambda world: {"runs": [world.binned_run.pk]}),
    "GET /api/v1/collections": SIGNED_IN,
    "POST /api/v1/collections": Route(SIGNED_IN, json={"name": "Figure 3"}),
    "GET /api/v1/collections/{collection.pk}": TEAM,
    "PUT /api/v1/collections/{collection.pk}": Route(OWNER, json={"name": "Figure 3"}),
    "PATCH /api/v1/collections/{collection.pk}": Route(OWNER, json={"name": "Figure 3"}),
    "DELETE /api/v1/collections/{collection.pk}": OWNER,
    "POST /api/v1/collections/{collection.pk}/runs": Route(OWNER, json=the_run),
    "POST /api/v1/collections/{collection.pk}/remove": Route(OWNER, json=the_run),
    "GET /api/v1/storage": SIGNED_IN,
    "GET /api/v1/storage/policy": SIGNED_IN,
    "PUT /api/v1/storage/policy": Route(OPERATOR, json={"quota_mb": 100}),
    "PATCH /api/v1/storage/policy": Route(OPERATOR, json={"quota_mb": 100}),
    "GET /api/v1/storage/people": OPERATOR,
    "PUT /api/v1/storage/people": Route(OPERATOR, json={"email": "owner@example.org", "quota_mb": 100}),
    **alike("run"),
    **alike("collection"),
}
