import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import connection


class Command(BaseCommand):
    help = "Run the simulated practice bench and realistic bench of a production lab."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--rig", type=Path, help="a rig file for the practice bench (default: the reference bench)"
        )

    def handle(self, *args: Any, rig: Path | None, **options: Any) -> None:
        from labsite.serving.simulation import OnDemand
        from labsite.serving.startup import open_lab, sole_lab

        with sole_lab():
            open_lab()
            connection.close()
            rigs = OnDemand(rig, settings.SITE_URL)
            rigs.start()
            try:
                while rigs.is_alive() and not rigs.has_given_up():
                    time.sleep(1)
            except KeyboardInterrupt:
                return
            finally:
                rigs.end()
        raise CommandError("A simulated rig did not start. Its own message is above.")
