from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError


class Command(BaseCommand):
    help = "Add a person, or restore their access, and print a link that signs them in once."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        from labsite.accounts.roles import Role

        parser.add_argument("email", help="the address with which the person signs in")
        parser.add_argument(
            "--role",
            choices=Role.values,
            help="default: member for a new person, while a known person keeps their role",
        )
        parser.add_argument(
            "--token", action="store_true", help="also print a new API token, as the last line"
        )
        parser.add_argument(
            "--reset-two-factor",
            action="store_true",
            help="turn off two-factor sign-in, for someone who has lost their phone and recovery codes",
        )

    def handle(self, *args: Any, email: str, role: str | None, token: bool, **options: Any) -> None:
        from hologen.errors import InputError
        from labsite.accounts.auth.tokens import issue_link, issue_token
        from labsite.accounts.directory import people
        from labsite.accounts.models import User
        from labsite.accounts.roles import Role

        user = User.objects.filter(email=email.strip().lower()).first()
        try:
            user = user or people.add(None, email, role or Role.MEMBER)
            if user.awaits_approval:
                people.approve_address(None, user, role)
            people.update(None, user, role, active=True)
            secret = issue_token(user, "From the command line") if token else None
        except InputError as error:
            raise CommandError(error, returncode=2) from error
        if options["reset_two_factor"]:
            people.reset_two_factor(None, user)
        self.stdout.write(f"{user.email} ({user.role}) signs in at {settings.SITE_URL}{issue_link(user)}")
        if secret:
            self.stdout.write(secret)
