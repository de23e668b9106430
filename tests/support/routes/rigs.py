from hardware.messages import SOCKET_PATH
from labsite.rigs.models import Rig
from tests.support.walk import NOBODY, OPERATOR, SIGNED_IN, Route


def furnish(world):
    world.closed_rig = Rig.objects.create(name="Being built")


ROUTES = {
    "GET /rigs": SIGNED_IN,
    "GET /rigs/new": OPERATOR,
    "GET /rigs/{rig.pk}": SIGNED_IN,
    "GET /rigs/{closed_rig.pk}": OPERATOR,
    **{
        f"POST /rigs/{{rig.pk}}/act?{action}": Route(OPERATOR, form={"action": action})
        for action in ("new-token", "revoke-token", "open", "restrict", "attend", "leave", "clear-stop")
    },
    "POST /rigs/{rig.pk}/act?stop": Route(SIGNED_IN, form={"action": "stop"}),
    "GET /rigs/{rig.pk}/console": SIGNED_IN,
    "GET /api/v1/rigs": SIGNED_IN,
    "GET /api/v1/rigs/{rig.pk}": SIGNED_IN,
    "GET /api/v1/rigs/{closed_rig.pk}": OPERATOR,
    "POST /api/v1/rigs/{rig.pk}/stop": SIGNED_IN,
    "POST /api/v1/rigs/{rig.pk}/clear-stop": Route(OPERATOR, json={"emergency_stop": ""}),
    "WS /ws/rigs/{rig.pk}/console": SIGNED_IN,
    "WS /ws/rigs/{closed_rig.pk}/console": OPERATOR,
    f"WS {SOCKET_PATH}": NOBODY,
}
