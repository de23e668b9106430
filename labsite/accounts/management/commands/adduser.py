from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError

from labsite.accounts.models import Role, User
from labsite.accounts.tokens import issue_link, issue_token
from labsite.database import migrate


class Command(BaseCommand):
    help = "Add a person and print a one-time sign-in link. For a known address, print a new link."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--role", choices=Role.values, help="member, unless the person already has one")
        parser.add_argument(
            "--token", action="store_true", help="also print a new API token, as the last line"
        )

    def handle(self, *args: Any, email: str, role: str | None, token: bool, **options: Any) -> None:
        migrate()
        user = User.objects.filter(email=email.strip().lower()).first()
        if user is None:
            try:
                user = User.objects.create_user(email, role or Role.MEMBER)
            except ValidationError as error:
                raise CommandError(f"{email}: {' '.join(error.messages)}", returncode=2) from error
        elif role:
            user.role = role
            user.save(update_fields=["role"])
        self.stdout.write(f"{user.email} ({user.role}) signs in at {settings.SITE_URL}{issue_link(user)}")
        if token:
            self.stdout.write(issue_token(user, "From the command line"))
