from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import connection

from labsite.rigs.practice import practice_rig
from labsite.simulation import REFERENCE_BENCH, SimulatedWorker


class Command(BaseCommand):
    help = "Run the simulated rig on which courses do their homework. The lab command does this by itself."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--rig", type=Path, default=REFERENCE_BENCH, help="the simulated rig's file")

    def handle(self, *args: Any, rig: Path, **options: Any) -> None:
        worker = SimulatedWorker(practice_rig(), rig, settings.SITE_URL)
        connection.close()
        try:
            worker.join()
        except KeyboardInterrupt:
            return worker.end()
        raise CommandError("The simulated rig has stopped. Its own message is above.")
