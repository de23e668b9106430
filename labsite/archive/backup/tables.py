"""Every table of every app as lines of JSON that either database can load.

The models are those of the migrations that the database had, not today's. A backup thus loads in any later
version, which then migrates it, and no model's own code or signal runs on the way.
"""

import base64
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date, time, timedelta
from itertools import groupby, islice
from typing import Any

from django.core.management import CommandError
from django.core.management.color import no_style
from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import Field, JSONField, Model, TextField
from django.db.models.functions import Cast
from django.utils.duration import duration_iso_string

Migrations = list[tuple[str, str]]
BATCH = 200
# Neither makes a writer wait, as `atomic` would on SQLite.
BEGIN = {"sqlite": "BEGIN DEFERRED", "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"}


@contextmanager
def snapshot() -> Iterator[None]:
    """All that is read in the block is of one moment."""
    with connection.cursor() as cursor:
        cursor.execute(BEGIN[connection.vendor])
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def applied_migrations() -> Migrations:
    loader = MigrationLoader(connection)
    return sorted(loader.applied_migrations.keys() & loader.graph.nodes.keys())


def dump(migrations: Migrations) -> Iterator[bytes]:
    encode = json.JSONEncoder(default=_as_text).encode
    for table, model in _models(migrations).items():
        fields = _fields(model)
        # Most of a lab's bytes are JSON already, and go out as the database has them.
        texts = [name for name, field in fields.items() if isinstance(field, JSONField)]
        plain = [name for name in fields if name not in texts]
        rows = model._base_manager.order_by("pk").values_list(
            *plain, *(Cast(name, TextField()) for name in texts)
        )
        for row in rows.iterator(BATCH):
            start = encode([table, dict(zip(plain, row, strict=False))]).removesuffix("}]")
            rest = (
                f', "{name}": {text or "null"}' for name, text in zip(texts, row[len(plain) :], strict=True)
            )
            yield f"{start}{''.join(rest)}}}]\n".encode()


def migrate_to(migrations: Migrations) -> None:
    executor = MigrationExecutor(connection)
    graph, applied = executor.loader.graph, set(applied_migrations())
    if unknown := set(migrations) - graph.nodes.keys():
        raise CommandError(
            f"A newer Hololab made this backup: it has the migration {'.'.join(min(unknown))}. "
            "Upgrade Hololab first."
        )
    if applied - set(migrations):
        raise CommandError(
            "An earlier Hololab made this backup. Restore it into a database that has no tables yet."
        )
    everything = executor.migration_plan(graph.leaf_nodes(), clean_start=True)
    wanted = set(migrations) - applied
    executor.migrate(migrations, [step for step in everything if (step[0].app_label, step[0].name) in wanted])


@transaction.atomic
def load(migrations: Migrations, lines: Iterable[bytes]) -> None:
    """Foreign keys are checked at the commit, so the order of the tables does not matter."""
    models, operations = _models(migrations), connection.ops
    operations.execute_sql_flush(operations.sql_flush(no_style(), list(models)))
    with connection.cursor() as cursor:
        for table, rows in groupby(map(json.loads, lines), key=lambda line: line[0]):
            fields = _fields(models[table])
            columns = ", ".join(operations.quote_name(str(field.column)) for field in fields.values())
            slots = ", ".join(["%s"] * len(fields))
            insert = f"INSERT INTO {operations.quote_name(table)} ({columns}) VALUES ({slots})"
            while batch := [_values(fields, row) for _, row in islice(rows, BATCH)]:
                try:
                    cursor.executemany(insert, batch)
                except DatabaseError as error:
                    raise CommandError(f"This database cannot hold a row of {table}: {error}") from error
        for statement in operations.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)


def _models(migrations: Migrations) -> dict[str, type[Model]]:
    models = MigrationLoader(None).project_state(migrations).apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in models if model._meta.managed and not model._meta.proxy}


def _fields(model: type[Model]) -> dict[str, Field]:
    return {field.attname: field for field in model._meta.local_concrete_fields if not field.generated}


def _as_text(value: object) -> str:
    """As each field's `to_python` reads it. Django's own encoder would drop microseconds."""
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return duration_iso_string(value)
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _values(fields: dict[str, Field], row: dict[str, Any]) -> list[Any]:
    return [
        None
        if row[name] is None and field.null
        else field.get_db_prep_value(field.to_python(row[name]), connection)
        for name, field in fields.items()
    ]
