from labsite.reports.sweeps import Axes, start_sweep
from labsite.runs.submit import Options
from tests.support.walk import OWNER, SIGNED_IN, TEAM, Route

AXES = {"methods": ["gs"], "seeds": [0]}


def furnish(world):
    world.sweep = start_sweep(world.owner, world.rig, world.design.latest, Axes(**AXES), Options())
    world.other_run = world.sweep.points.first().run


ROUTES = {
    "GET /runs": SIGNED_IN,
    "GET /runs/{run.pk}": TEAM,
    "POST /runs/{run.pk}/again": OWNER,
    "POST /runs/{run.pk}/notes": Route(OWNER, form={"text": "Sharp"}),
    "GET /runs/{run.pk}/report.html": TEAM,
    "GET /runs/{run.pk}/target.json": TEAM,
    "GET /runs/{run.pk}/sweep": OWNER,
    "GET /runs/compare?run={run.pk}&run={other_run.pk}": TEAM,
    "GET /runs/sweeps/{sweep.pk}": OWNER,
    "POST /runs/sweeps/{sweep.pk}/cancel": OWNER,
    "GET /api/v1/runs/{run.pk}/report": TEAM,
    "POST /api/v1/sweeps": Route(
        TEAM, json=lambda world: {"design": world.design.pk, "rig": world.rig.pk, **AXES}
    ),
    "GET /api/v1/sweeps/{sweep.pk}": OWNER,
}
