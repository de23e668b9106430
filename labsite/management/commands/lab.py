import asyncio
import os
import signal
import socket
import sys
import threading
import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import uvicorn
from django.conf import settings
from django.core.management import BaseCommand, CommandError

from labsite import embedded
from labsite.accounts import people
from labsite.accounts.models import Role, User
from labsite.accounts.tokens import issue_link
from labsite.asgi import application
from labsite.celery import app
from labsite.database import in_thread, migrate
from labsite.rigs.models import Rig
from labsite.runs.warming import warm_up
from labsite.server import configure
from labsite.simulation import REFERENCE_BENCH, SimulatedWorker

FIRST_OPERATOR = "operator@localhost"


class Server(uvicorn.Server):
    workers: list[SimulatedWorker]

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """The rigs leave first, so that they do not take the end for a lost link."""
        await asyncio.gather(*(asyncio.to_thread(worker.end) for worker in self.workers))
        await super().shutdown(sockets)


class Command(BaseCommand):
    help = "Serve the site, the job workers and a simulated rig on loopback."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--rig", type=Path, default=REFERENCE_BENCH, help="the simulated rig's file")

    def handle(self, *args: Any, port: int, rig: Path, **options: Any) -> None:
        try:
            listener = socket.create_server(("127.0.0.1", port))
        except (OSError, OverflowError) as error:
            raise CommandError(
                f"Cannot listen on port {port} ({error}). Choose another with --port."
            ) from error
        self.port = listener.getsockname()[1]
        settings.PORT_FILE.write_text(str(self.port))
        migrate()
        row = embedded.simulated_rig()
        self.ready = asyncio.Event()
        self.server = Server(configure(self.once_ready, "127.0.0.1", self.port))
        # Uvicorn raises the signal again once it has shut down, which must not end in a traceback.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: setattr(self.server, "should_exit", True))
        self.rig_file, self.url = rig, f"http://127.0.0.1:{self.port}"
        self.server.workers = [SimulatedWorker(row, rig, self.url)]
        with listener:
            asyncio.run(self.serve(listener, row))
        # A solo worker cannot be interrupted, and torch aborts if Python ends under it.
        sys.stdout.flush()
        os._exit(0)

    async def once_ready(self, scope: Any, receive: Any, send: Any) -> None:
        """The first answer that anyone gets already shows the rig online and calibrated."""
        if scope["type"] == "http":
            await self.ready.wait()
        await application(scope, receive, send)

    async def serve(self, listener: socket.socket, rig: Rig) -> None:
        serving = asyncio.create_task(self.server.serve([listener]))
        try:
            await in_thread(self.prepare, rig)
        except Exception:
            self.server.should_exit = True
            raise
        finally:
            self.ready.set()
            await serving

    def prepare(self, rig: Rig) -> None:
        app.loader.import_default_modules()
        while not rig.online:
            if self.server.should_exit:
                return
            if not self.server.workers[0].is_alive():
                raise CommandError("The simulated rig did not start. Its own message is above.")
            time.sleep(0.05)
            rig.refresh_from_db()
        warm_up()
        embedded.start_workers()
        threading.Thread(target=self.await_practice_rig, daemon=True).start()
        operator = User.objects.filter(role=Role.OPERATOR, is_active=True).order_by("pk").first()
        if operator is None:
            operator = User.objects.filter(email=FIRST_OPERATOR).first()
            operator = operator or User.objects.create_user(FIRST_OPERATOR, Role.OPERATOR)
            people.update(None, operator, Role.OPERATOR, active=True)
        print(f"Hololab is running, with a simulated rig. This link signs {operator.email} in, once:")
        print(f"{self.url}{issue_link(operator)}", flush=True)

    def await_practice_rig(self) -> None:
        """A lab with no course is spared a second worker."""
        while not (row := Rig.objects.filter(practice=True).first()):
            time.sleep(0.5)
        self.server.workers.append(SimulatedWorker(row, self.rig_file, self.url))
