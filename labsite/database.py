"""Reaching the database from commands and from sockets."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

from channels.db import database_sync_to_async
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

P = ParamSpec("P")
R = TypeVar("R")


def migrate() -> None:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", verbosity=0)


async def in_thread(function: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
    """Call blocking code on a pool of threads: on Channels' single one, a slow call stalls every socket."""
    return await database_sync_to_async(function, thread_sensitive=False)(*args, **kwargs)
