from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command


class Command(BaseCommand):
    help = "Fill an empty lab from a backup, whichever database it came from, and verify it."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        from labsite.archive.backup.restoring import restore

        try:
            index = restore(folder)
        except OSError as error:
            raise CommandError(
                f"The restore did not finish: {error}. Fix that, and start it again."
            ) from error
        self.stdout.write(f"Restored the lab as it was on {index.made_at:%Y-%m-%d at %H:%M %Z}.")
        self.stdout.write(f"To use it, start the lab with HOLOLAB_DATA={settings.DATA}")
        call_command("verify", stdout=self.stdout, stderr=self.stderr)
