"""The `hololab` command, which is Django's `manage.py`."""

from django.core.management import execute_from_command_line


def main() -> None:
    execute_from_command_line()
