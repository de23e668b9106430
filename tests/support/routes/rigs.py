from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from hardware.messages import SOCKET_PATH
from labsite.rigs.models import Rig
from tests.support.walk import NOBODY, OPERATOR, SIGNED_IN, Route


def furnish(world):
    world.closed_rig = Rig.objects.create(name="Being built")
    world.retired_rig = Rig.objects.create(
        name="Old bench",
        former_names=[{"name": "Reflective liquid-crystal demonstration bench", "last_run": 0}],
        description=world.rig.description,
        operators_only=False,
        retired_at=timezone.now(),
    )
    world.open_rig = Rig.objects.create(name="Stopped", operators_only=False, emergency_stop="raised")


def makers_table(world):
    return {"kind": "table", "file": SimpleUploadedFile("maker.lut", b"214")}


ROUTES = {
    "GET /rigs": SIGNED_IN,
    "GET /rigs/new": OPERATOR,
    "GET /rigs/{rig.pk}": SIGNED_IN,
    "GET /rigs/{closed_rig.pk}": OPERATOR,
    "GET /rigs/{open_rig.pk}": SIGNED_IN,
    "GET /rigs/{retired_rig.pk}": SIGNED_IN,
    "GET /rigs/{open_rig.pk}/settings": OPERATOR,
    "GET /rigs/{rig.pk}/console": SIGNED_IN,
    "GET /api/v1/rigs": SIGNED_IN,
    "GET /api/v1/rigs/{rig.pk}": SIGNED_IN,
    "GET /api/v1/rigs/{closed_rig.pk}": OPERATOR,
    "POST /api/v1/rigs": Route(OPERATOR, json={"name": "New bench"}),
    "POST /api/v1/rigs/realistic": OPERATOR,
    "DELETE /api/v1/rigs/realistic": OPERATOR,
    "PATCH /api/v1/rigs/{rig.pk}": Route(OPERATOR, json={"operators_only": False, "attended": True}),
    "PATCH /api/v1/rigs/{retired_rig.pk}": Route(OPERATOR, json={"name": "Revived", "retired": False}),
    "POST /api/v1/rigs/{open_rig.pk}/token": OPERATOR,
    "DELETE /api/v1/rigs/{open_rig.pk}/token": OPERATOR,
    "GET /api/v1/rigs/{rig.pk}/calibration-versions": SIGNED_IN,
    "GET /api/v1/rigs/{rig.pk}/calibration-versions/{calibration.pk}/file": SIGNED_IN,
    "POST /api/v1/rigs/{rig.pk}/calibration-previews": Route(OPERATOR, form=makers_table),
    "POST /api/v1/rigs/{rig.pk}/calibration-versions": Route(OPERATOR, form=makers_table),
    "PATCH /api/v1/rigs/{rig.pk}/calibration-versions/{calibration.pk}": Route(
        OPERATOR, json={"withdrawn": True}
    ),
    "POST /api/v1/rigs/{rig.pk}/stop": SIGNED_IN,
    "POST /api/v1/rigs/{open_rig.pk}/clear-stop": Route(OPERATOR, json={"emergency_stop": "raised"}),
    "WS /ws/rigs/{rig.pk}/console": SIGNED_IN,
    "WS /ws/rigs/{closed_rig.pk}/console": OPERATOR,
    "WS /ws/rigs/{rig.pk}/hold": SIGNED_IN,
    "WS /ws/rigs/{closed_rig.pk}/hold": OPERATOR,
    f"WS {SOCKET_PATH}": NOBODY,
}
