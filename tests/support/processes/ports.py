"""Ports for the servers that tests start.

A port that the system chose is anyone's again until the server listens, and during each restart. So these lie
below the ones that systems hand out, and each parallel worker has its own share.
"""

import os
import random
import socket
from contextlib import suppress
from itertools import cycle, islice

PORTS = range(20_000, 32_000)


def share_of(env):
    worker = int(env.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    return PORTS[worker :: int(env.get("PYTEST_XDIST_WORKER_COUNT", 1))]


SHARE = share_of(os.environ)
# Shuffled, so that two test runs on one machine do not go in step.
TURNS = cycle(random.SystemRandom().sample(SHARE, len(SHARE)))


def free_port():
    for port in islice(TURNS, len(SHARE)):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError(f"No port from {PORTS.start} to {PORTS.stop} is free")
