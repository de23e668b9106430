from hologen.procedures.options import Options
from labsite.reports.comparisons.sweeps import Axes, start_sweep
from tests.support.walk import OWNER, TEAM, Route

AXES = {"methods": ["gs"], "seeds": [0]}


def furnish(world):
    world.sweep = start_sweep(world.owner, world.rig, world.design.latest, Axes(**AXES), Options())
    world.other_run = world.sweep.points.first().run
    world.sweep.points.create(run=world.run)


ROUTES = {
    "GET /runs/{run.pk}": TEAM,
    "GET /runs/{other_run.pk}": TEAM,
    "GET /runs/{run.pk}/report.html": TEAM,
    "GET /runs/{run.pk}/target.json": TEAM,
    "GET /runs/{run.pk}/sweep": TEAM,
    "GET /runs/compare?run={run.pk}&run={other_run.pk}": TEAM,
    "GET /runs/sweeps/{sweep.pk}": OWNER,
    "GET /api/v1/runs/{run.pk}/report": TEAM,
    "GET /api/v1/runs/{run.pk}/verdict": TEAM,
    "GET /api/v1/runs/{run.pk}/notes": TEAM,
    "POST /api/v1/runs/{run.pk}/notes": Route(OWNER, json={"text": "Sharp"}),
    "POST /api/v1/runs/{run.pk}/replay": Route(TEAM, json={}),
    "POST /api/v1/runs/{run.pk}/solve-again": Route(TEAM, json={}),
    "POST /api/v1/runs/{run.pk}/feedback": Route(
        TEAM, json=lambda world: {"measured": [1] * len(world.run.target.spots)}
    ),
    "GET /api/v1/runs/{run.pk}/repeat": TEAM,
    "POST /api/v1/sweeps": Route(
        TEAM, json=lambda world: {"design": world.design.pk, "rig": world.rig.pk, **AXES}
    ),
    "POST /api/v1/runs/{run.pk}/sweep": Route(TEAM, json=AXES),
    "GET /api/v1/sweeps/{sweep.pk}": OWNER,
    "POST /api/v1/sweeps/{sweep.pk}/cancel": OWNER,
    "GET /api/v1/comparison?run={run.pk}&run={other_run.pk}": TEAM,
    "GET /api/v1/comparison.html?run={run.pk}&run={other_run.pk}": TEAM,
    "GET /api/v1/comparison.svg?run={run.pk}&run={other_run.pk}&figure=efficiency": TEAM,
    "GET /api/v1/sweeps/{sweep.pk}/comparison.html": OWNER,
    "GET /api/v1/sweeps/{sweep.pk}/comparison.svg?figure=efficiency": OWNER,
    "GET /api/v1/runs/{run.pk}/report.html": TEAM,
    "GET /api/v1/runs/{run.pk}/target.json": TEAM,
}
