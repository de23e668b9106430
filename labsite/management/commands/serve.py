from argparse import ArgumentParser
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core import checks
from django.core.management import BaseCommand, CommandError
from django.db import connection


class Command(BaseCommand):
    help = "Start one web process of a production lab, without workers or rigs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--host", default="127.0.0.1", help="the address to listen on (default: 127.0.0.1)"
        )
        parser.add_argument("--port", type=int, default=8000, help="the port to listen on (default: 8000)")

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        import uvicorn

        from labsite.asgi import application
        from labsite.serving import server
        from labsite.serving.startup import open_lab

        if host not in settings.LOOPBACK or urlsplit(settings.SITE_URL).hostname not in settings.LOOPBACK:
            self.require_safe_settings()
        open_lab(port)
        connection.close()
        server.freeze_heap()
        uvicorn.Server(server.configure(application, host=host, port=port)).run()

    def require_safe_settings(self) -> None:
        if not settings.SITE_URL.startswith("https:"):
            raise CommandError(
                "Other computers may reach the lab through HTTPS only. "
                "Put a proxy in front of it, and set HOLOLAB_URL to the proxy's https:// address."
            )
        self.check(include_deployment_checks=True, fail_level=checks.WARNING)
