from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import uvicorn
from django.core.management import BaseCommand

from labsite.accounts.models import Role, User
from labsite.accounts.tokens import issue_link
from labsite.database import migrate


class Command(BaseCommand):
    help = "Serve the site, the job workers and a simulated rig on loopback."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument(
            "--rig", type=Path, help="the simulated rig's file (default: the reference bench)"
        )

    def handle(self, *args: Any, port: int, **options: Any) -> None:
        migrate()
        user = User.objects.filter(role=Role.OPERATOR).first()
        user = user or User.objects.create_user("operator@localhost", Role.OPERATOR)
        config = uvicorn.Config("labsite.asgi:application", port=port, lifespan="off", log_config=None)
        config.load()
        listener = config.bind_socket()
        listener.listen()
        print(f"Sign in at http://127.0.0.1:{port}{issue_link(user)}", flush=True)
        uvicorn.Server(config).run([listener])
