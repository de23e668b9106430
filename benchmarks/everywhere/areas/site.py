"""Starting, and what every request pays on top of its answer."""

import time

from django.conf import settings

from benchmarks.everywhere.features import Feature, command
from benchmarks.everywhere.timing import HELP_S, START_S
from tests.support.lab import embedded_lab


def start(world):
    began = time.perf_counter()
    with embedded_lab(settings.DATA, rig_file=None):
        return time.perf_counter() - began


FEATURES = [
    command("hololab --help", HELP_S),
    Feature("http", "GET /api/v1/me, over loopback", lambda world: world.person.api("me"), needs="lab"),
    Feature("cli", "hololab lab, to its link", start, START_S, needs="idle"),
]
