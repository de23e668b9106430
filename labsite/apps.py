import sqlite3
from typing import Any

from django.apps import AppConfig
from django.db.backends.signals import connection_created


class SiteConfig(AppConfig):
    name = "labsite"

    def ready(self) -> None:
        # The apps' shared tasks go to whichever Celery application has been made.
        from labsite import celery  # noqa: F401

        connection_created.connect(allow_large_batches)
        connection_created.connect(switch_jit_off)


def allow_large_batches(connection: Any, **kwargs: Any) -> None:
    """Django assumes that SQLite takes 999 values a statement, and would split a class's notices in three."""
    if connection.vendor == "sqlite":
        connection.features.max_query_params = connection.connection.getlimit(
            sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER
        )


def switch_jit_off(connection: Any, **kwargs: Any) -> None:
    """In a large lab, PostgreSQL would spend ten times as long on compiling a search as on running it."""
    if connection.vendor == "postgresql":
        connection.connection.execute("SET jit = off")
