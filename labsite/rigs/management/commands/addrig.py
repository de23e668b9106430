from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from labsite.accounts import audit
from labsite.database import migrate
from labsite.rigs.control import issue_token
from labsite.rigs.forms import RigForm


class Command(BaseCommand):
    help = "Add a rig and print its token, as the last line."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--simulated", action="store_true", help="open it to all while it is simulated")

    def handle(self, *args: Any, name: str, simulated: bool, **options: Any) -> None:
        migrate()
        form = RigForm({"name": name})
        if not form.is_valid():
            raise CommandError(" ".join(map(str, form.errors["name"])), returncode=2)
        form.instance.simulated, form.instance.operators_only = simulated, not simulated
        audit.record(None, "added", form.save())
        self.stdout.write(issue_token(form.instance))
