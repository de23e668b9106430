from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError


class Command(BaseCommand):
    help = "Copy the database, the stored files and the secret key to a new folder. The lab may be running."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        from labsite.archive.backup.saving import back_up

        try:
            count, damaged = back_up(folder)
        except OSError as error:
            raise CommandError(
                f"The backup in {folder} is not finished, and cannot be used: {error}"
            ) from error
        self.stdout.write(f"Backed up the database and {count - len(damaged):,} intact files to {folder}.")
        if damaged:
            paths = "\n".join(damaged)
            raise CommandError(
                f"These files are lost or damaged in the lab. `hololab verify` names their runs.\n{paths}"
            )
