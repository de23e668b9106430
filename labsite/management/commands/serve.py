from argparse import ArgumentParser
from typing import Any

import uvicorn
from django.core.management import BaseCommand

from labsite.server import configure


class Command(BaseCommand):
    help = "Serve pages, the API and sockets alone. Celery and the rigs run in processes of their own."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        uvicorn.Server(configure("labsite.asgi:application", host, port)).run()
