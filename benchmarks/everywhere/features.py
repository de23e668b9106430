"""The kinds of feature that an area can list."""

import shlex
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass

from asgiref.sync import async_to_sync
from django.db import transaction

from benchmarks.everywhere.timing import ANSWER_S
from tests.support.lab import ROOT
from tests.support.walk import socket_to

# Only what solves a hologram, drives a rig, or streams or checks stored frames in bulk has no goal.
JOB = None


@dataclass(frozen=True)
class Feature:
    """`act(world)` is timed. If only a part of it counts, it returns that part's seconds as a float.

    --quick leaves out whatever `needs` more than this process:
    "time" alone; a "server" at `world.lab.url`, in which nothing else happens; a "lab", whose workers and
    simulated rig run too; or an "idle" data folder. `world.person` is the owner, over HTTP.
    """

    through: str
    name: str
    act: Callable
    goal_s: float | None = ANSWER_S
    needs: str = ""


def request(line, who="owner", *, json=None, form=None, note="", goal_s=ANSWER_S):
    """A line such as "GET /runs/{run.pk}", answered in this process and then undone.

    A body is a value, or a function of the world. Without a note, it replaces the route table's same line.
    """

    def act(world):
        method, path = line.format(**vars(world)).split()
        options = {"headers": world.keys(who, "token" if path.startswith("/api/") else "session")}
        if json is not None:
            options["content_type"] = "application/json"
        if (body := form if json is None else json) is not None:
            options["data"] = body(world) if callable(body) else body
        world.client.cookies.clear()
        with transaction.atomic():
            response = getattr(world.client, method.lower())(path, **options)
            for _ in response:
                pass
            transaction.set_rollback(True)
        assert response.status_code < 400, f"{response.status_code} {response.getvalue()[:150]}"
        world.covered.add(f"{method} /{response.resolver_match.route}")
        shown = method == "GET" and response.status_code == 200 and "Content-Disposition" not in response
        if shown and b"<main" in getattr(response, "content", b""):
            world.pages[name] = path, who

    name = f"{line}, {note}" if note else line
    return Feature("http" if " /api/" in line else "page", name, act, goal_s)


def socket(line, who="owner"):
    """From the handshake to the first message."""

    async def first_message(path, headers):
        opened = await socket_to(path, headers)
        answers = [(await opened.receive_output(60))["type"] for _ in range(2)]
        await opened.send_input({"type": "websocket.disconnect", "code": 1000})
        await opened.wait(60)
        assert answers == ["websocket.accept", "websocket.send"], answers

    def act(world):
        path = line.format(**vars(world)).split()[1]
        async_to_sync(first_message)(path, world.keys(who, "token"))
        world.covered.add(f"WS {path}")

    return Feature("socket", line, act)


def command(line, goal_s=ANSWER_S):
    """A line that starts with hololab, hologen or hololab-rig. `{new}` is a path that is not taken yet."""

    def act(world):
        program, *arguments = shlex.split(line.format(**vars(world), new=world.new_path()))
        module = {"hololab": "labsite", "hologen": "hologen", "hololab-rig": "hardware"}[program]
        done = subprocess.run([sys.executable, "-m", module, *arguments], cwd=ROOT, capture_output=True)
        assert done.returncode == 0, done.stderr[-150:]

    return Feature("cli", line, act, goal_s, needs="time")
