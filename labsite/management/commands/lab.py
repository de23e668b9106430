import gc
import os
import socket
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError


class Command(BaseCommand):
    help = "Start a whole lab on this computer: the site, its workers and a simulated rig."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="the port of the site (default: 8000)")
        parser.add_argument(
            "--rig", type=Path, help="a rig file for the simulated rig (default: the reference bench)"
        )

    def handle(self, *args: Any, port: int, rig: Path | None, **options: Any) -> None:
        gc.disable()  # Until the server has settled: loading makes many objects and little garbage.
        from labsite.serving.embedded import simulated_rig
        from labsite.serving.simulation import SimulatedWorker
        from labsite.serving.startup import open_lab, sole_lab

        with sole_lab(), listen(port) as listener:
            port = listener.getsockname()[1]
            open_lab(port)
            url = f"http://127.0.0.1:{port}"
            # The rig's process starts first, so that it loads while this one does.
            worker = SimulatedWorker(simulated_rig(), rig, url)
            from labsite.serving.lab import LabServer

            LabServer(url, worker, rig).run([listener])
        # A solo worker cannot be interrupted, and torch aborts if Python ends under it.
        sys.stdout.flush()
        os._exit(0)


def listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on port {port} ({error}). Choose another with --port.") from error
    # asyncio sets this only on sockets of its own making. Without it, an answer waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener
