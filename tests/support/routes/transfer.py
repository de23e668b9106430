from labsite.archive.models import Collection, Terms
from tests.support.walk import OWNER, SIGNED_IN, TEAM


def furnish(world):
    world.exported = Collection.objects.create(owner=world.owner, name="To export")
    world.published = Collection.objects.create(owner=world.owner, name="To publish")
    world.published.runs.add(world.run)
    Terms.objects.create(collection=world.published, licence="cc0-1.0", creators="Lovelace, Ada")


ROUTES = {
    "GET /runs/import": SIGNED_IN,
    "GET /runs/export": SIGNED_IN,
    "GET /collections/{exported.pk}/export": OWNER,
    "GET /collections/{published.pk}/publish": OWNER,
    "GET /api/v1/collections/{published.pk}/deposit?licence=cc0-1.0&creators=Ada": OWNER,
    "GET /api/v1/collections/{published.pk}/deposit.zip?licence=cc0-1.0&creators=Ada": OWNER,
    "GET /api/v1/export/parts": SIGNED_IN,
    "GET /api/v1/collections/{exported.pk}/export/parts": OWNER,
    "POST /api/v1/archives": SIGNED_IN,
    "GET /api/v1/export.eln": SIGNED_IN,
    "GET /api/v1/runs/{run.pk}/export.eln": TEAM,
    "GET /api/v1/runs/{run.pk}/stack.ome.tif": TEAM,
    "GET /api/v1/collections/{exported.pk}/export.eln": OWNER,
}
