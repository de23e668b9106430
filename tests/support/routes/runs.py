from labsite.runs.submit import calibrate
from tests.support.walk import OPERATOR, OWNER, SIGNED_IN, TEAM, Route


def furnish(world):
    world.calibration = world.rig.calibrations.first()
    world.calibration_run = calibrate(world.operator, world.rig, world.calibration.kind, {})


def procedure(world):
    return {"procedure": world.calibration.kind}


ROUTES = {
    "GET /rigs/{rig.pk}/calibrations": SIGNED_IN,
    "POST /rigs/{rig.pk}/calibrations": OPERATOR,
    "GET /rigs/{rig.pk}/calibrations/{calibration.pk}": SIGNED_IN,
    "POST /rigs/{rig.pk}/calibrations/{calibration.pk}": Route(OPERATOR, form={"withdraw": ""}),
    "POST /rigs/{rig.pk}/calibrate": Route(OPERATOR, form=procedure),
    "GET /calibrations/{calibration_run.pk}": OPERATOR,
    "POST /api/v1/rigs/{rig.pk}/calibrations": Route(OPERATOR, json=procedure),
    "POST /api/v1/runs": Route(TEAM, json=lambda world: {"design": world.design.pk, "rig": world.rig.pk}),
    "GET /api/v1/runs/{run.pk}": TEAM,
    "POST /api/v1/runs/{run.pk}/cancel": OWNER,
    "GET /api/v1/runs/{run.pk}/files/phase.png": TEAM,
    "WS /ws/runs/{run.pk}": TEAM,
}
