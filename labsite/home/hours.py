"""A length of time that the database works out alone. On SQLite, Django's calls Python for each row."""

from typing import Any

from django.db.models import FloatField, Func


class Hours(Func):
    """From its second argument to its first, to the millisecond."""

    arity = 2
    arg_joiner = " - "
    template = "CAST(EXTRACT(EPOCH FROM %(expressions)s) AS double precision) / 3600"
    output_field = FloatField()

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        template = "round((julianday(%(expressions)s)) * 86400, 3) / 3600"
        return self.as_sql(compiler, connection, template=template, arg_joiner=") - julianday(")
