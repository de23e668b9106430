"""The tables in routes/ say whom each URL, API call and socket lets in. This reads them and furnishes a lab.

A table is a module with `ROUTES`, from "METHOD /path/{thing.pk}" to a set of people or a `Route`, and perhaps
`furnish(world)`, which adds the things that its paths name. The method of a socket is WS.
"""

from dataclasses import dataclass
from datetime import timedelta
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from asgiref.testing import ApplicationCommunicator
from django.urls import URLResolver
from django.utils import timezone

from labsite import asgi
from labsite.accounts.models import Group, User

NOBODY = frozenset()
OWNER = frozenset({"owner"})
OPERATOR = frozenset({"operator"})
TEAM = OWNER | {"teammate"}
SIGNED_IN = TEAM | OPERATOR | {"outsider"}
ANYONE = SIGNED_IN | {"visitor"}


@dataclass(frozen=True)
class Route:
    """A body is a value, or a function of the world that gives one."""

    admits: frozenset
    json: Any = None
    form: Any = None


def tables():
    files = sorted((Path(__file__).parent / "routes").glob("*.py"))
    return [import_module(f"tests.support.routes.{file.stem}") for file in files]


def every_route(patterns, prefix=""):
    for pattern in patterns:
        route = URLResolver._join_route(prefix, str(pattern.pattern))
        if isinstance(pattern, URLResolver):
            yield from every_route(pattern.url_patterns, route)
        else:
            yield route


def keep_online(rig):
    """No worker sends heartbeats here, and a loaded machine takes longer than a rig may be silent."""
    rig.seen_at = timezone.now() + timedelta(hours=1)
    rig.save(update_fields=["seen_at"])


def furnished_world(hand_rig):
    keep_online(hand_rig.rig)
    people = {
        name: User.objects.create_user(f"{name}@example.org", "operator" if name in OPERATOR else "member")
        for name in sorted(SIGNED_IN)
    }
    world = SimpleNamespace(**people, hand_rig=hand_rig, rig=hand_rig.rig)
    world.group = Group.objects.create(name="Tweezers", shares_work=True)
    world.group.members.add(world.owner, world.teammate)
    world.run = hand_rig.finish(hand_rig.submit(world.owner))
    world.design = world.run.design_version.design
    for table in tables():
        if hasattr(table, "furnish"):
            keep_online(world.rig)
            table.furnish(world)
    keep_online(world.rig)
    return world


def rows(world):
    """Method, path and route of every row."""
    for table in tables():
        for key, route in table.ROUTES.items():
            method, path = key.format(**vars(world)).split()
            yield method, path, route if isinstance(route, Route) else Route(route)


async def socket_to(path, headers):
    """A socket of the site in this process, opened as one of its own pages would."""
    headers = {"host": "testserver", "origin": "http://testserver", **headers}
    encoded = [(name.encode(), value.encode()) for name, value in headers.items()]
    scope = {"type": "websocket", "path": path, "headers": encoded, "query_string": b""}
    socket = ApplicationCommunicator(asgi.application, scope)
    await socket.send_input({"type": "websocket.connect"})
    return socket
