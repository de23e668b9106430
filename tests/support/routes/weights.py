from labsite.weights.versions import upload
from tests.support.walk import OWNER, SIGNED_IN, TEAM, Route
from tests.support.weights import as_form, weights_file


def furnish(world):
    world.weights = upload(
        world.owner, "Fine-tuned for the multiphoton photostimulation microscope", weights_file()
    )


ROUTES = {
    "GET /weights": SIGNED_IN,
    "GET /weights/{weights.pk}": TEAM,
    "GET /api/v1/weights": SIGNED_IN,
    "POST /api/v1/weights": Route(SIGNED_IN, form=lambda world: as_form(weights_file())),
    "POST /api/v1/trainings": Route(SIGNED_IN, json=lambda world: {"name": "Mine", "rig": world.rig.pk}),
    "GET /api/v1/weights/{weights.pk}": TEAM,
    "GET /api/v1/weights/{weights.pk}/file": TEAM,
    "DELETE /api/v1/weights/{weights.pk}": OWNER,
}
