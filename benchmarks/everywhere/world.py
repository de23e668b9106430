"""The lab that is measured: that of the route tables, on the full-size bench, grown by every area."""

import copy
import pickle
import shutil
import tempfile
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from django.conf import settings
from django.db import connection, transaction
from django.test import Client

from hologen.target import Target
from labsite.accounts.auth.tokens import issue_token
from labsite.core.database import migrate
from tests.support.people import signed_in
from tests.support.walk import furnished_world, keep_online

# An area may use what those before it have added to the world.
AREAS = ("accounts", "rigs", "designs", "bookings", "runs", "reports", "courses", "archive", "transfer")
AREAS += ("weights", "manual", "site", "engine")
SPOTS, PLANES = 100, 5


class World(SimpleNamespace):
    """Has what the route tables name, `scale` (1 or 10), `target` and `target_path`."""

    def keys(self, who, kind):
        """The headers with which the person of that name is let in."""
        if who == "visitor":
            return {}
        if who not in self.headers:
            user = getattr(self, who)
            self.headers[who] = {
                "session": {"cookie": f"sessionid={signed_in(user).session.session_key}"},
                "token": {"authorization": f"Bearer {issue_token(user, 'Benchmark')}"},
            }
        return self.headers[who][kind]

    def new_path(self):
        return Path(tempfile.mkdtemp(dir=self.scratch), "new")


def area(name):
    return import_module(f"benchmarks.everywhere.areas.{name}")


def copies(row, changes):
    """Store a copy of a row for each dictionary of changed fields."""
    made = []
    for fields in changes:
        made.append(twin := copy.copy(row))
        twin.pk, twin._state.adding = None, True
        for name, value in fields.items():
            setattr(twin, name, value)
    return type(row)._base_manager.bulk_create(made)


def scattered(count, seed=0):
    """Spots at distinct points of a 40 µm grid, clear of the zero order."""
    grid = [(x, y) for x in range(-820, 821, 40) for y in range(-820, 821, 40) if max(abs(x), abs(y)) > 100]
    places = np.random.default_rng(seed).permutation(grid)[:count].tolist()
    rows = [(x, y, 5000 * (number % PLANES - PLANES // 2)) for number, (x, y) in enumerate(places)]
    return Target.from_rows(rows, f"{count} spots")


def grown(scale):
    from hardware.rigfile import REFERENCE
    from hardware.simulator.bench import SimulatedBench
    from labsite.rigs import control
    from labsite.serving import embedded
    from tests.support.rigs import HandRig

    target = scattered(SPOTS * scale)

    @dataclass
    class SizedRig(HandRig):
        def submit(self, user, **options):
            keep_online(self.rig)
            return super().submit(user, target, method="network", **options)

    hand = SizedRig(embedded.simulated_rig(), SimulatedBench.from_file(REFERENCE))
    control.issue_token(hand.rig)
    hand.connect()
    world = World(**vars(furnished_world(hand)), scale=scale, target=target)
    del world.hand_rig
    with transaction.atomic():
        for module in map(area, AREAS):
            if hasattr(module, "grow"):
                module.grow(world)
    return world


def world_of(scale, keep):
    kept = keep and keep / str(scale)
    if reused := kept and (kept / "world.pickle").exists():
        # This process has its secret key by now, and the servers must read the same.
        shutil.copytree(kept, settings.DATA, dirs_exist_ok=True, ignore=shutil.ignore_patterns("secret-key"))
    migrate()
    world = pickle.loads((kept / "world.pickle").read_bytes()) if reused else grown(scale)
    if kept and not reused:
        connection.close()
        shutil.copytree(settings.DATA, kept, dirs_exist_ok=True)
        (kept / "world.pickle").write_bytes(pickle.dumps(world))
    keep_online(world.rig)
    world.client, world.headers, world.covered, world.pages = Client(), {}, set(), {}
    world.scratch = tempfile.mkdtemp(dir=settings.DATA)
    world.target_path = Path(world.scratch, "target.json")
    world.target_path.write_text(world.target.model_dump_json())
    return world
