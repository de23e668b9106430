"""The orders of the lists. A column's name sorts it upwards, and with a minus sign downwards."""

from typing import Any, Literal

from django.db.models import Case, F, Func, OuterRef, QuerySet, Subquery, TextField, Value, When
from django.db.models.fields.json import KT
from django.db.models.functions import Coalesce, Lower, NullIf

from labsite.archive.models import Collection, Entry
from labsite.runs.models import Run

Order = Literal[
    "newest", "oldest", "highest", "lowest",
    "name", "-name", "method", "-method", "owner", "-owner", "rig", "-rig", "date", "-date", "size", "-size",
]  # fmt: skip
LABELS: dict[Order, str] = {
    "newest": "Newest first",
    "oldest": "Oldest first",
    "highest": "Highest figure first",
    "lowest": "Lowest figure first",
    "name": "Name, A to Z",
    "-name": "Name, Z to A",
    "method": "Method, A to Z",
    "-method": "Method, Z to A",
    "owner": "Person, A to Z",
    "-owner": "Person, Z to A",
    "rig": "Rig, A to Z",
    "-rig": "Rig, Z to A",
    "-date": "Latest date first",
    "date": "Earliest date first",
    "-size": "Largest first",
    "size": "Smallest first",
}


def _first_text(*choices: Any) -> Func:
    texts = (NullIf(choice, Value(""), output_field=TextField()) for choice in choices)
    return Lower(Coalesce(*texts))


_AUTHOR = Subquery(Run.objects.filter(pk=OuterRef("pk")).values(author=KT("origin__author")))
_OF_BOTH = {"name": Lower("name"), "date": F("created_at")}
_OF_RUNS = _OF_BOTH | {
    "method": Lower("method"),
    "owner": _first_text(Case(When(imported=True, then=_AUTHOR)), "owner__name", "owner__email"),
    "rig": _first_text("rig__foreign_name", "rig__name"),
    "size": F("stored_bytes"),
}
_OF_COLLECTIONS = _OF_BOTH | {"owner": _first_text("owner__name", "owner__email"), "runs": F("run_count")}


def of_runs(entries: QuerySet[Entry], order: Order) -> QuerySet[Entry]:
    """The highest and the lowest are those of the alias `figure`."""
    if order in ("highest", "lowest"):
        direction = F("figure").desc if order == "highest" else F("figure").asc
        return entries.order_by(direction(nulls_last=True), "-pk")
    return entries.order_by("pk") if order == "oldest" else _by_column(entries, _OF_RUNS, order)


def of_collections(collections: QuerySet[Collection], order: str, seen: QuerySet[Entry]) -> QuerySet:
    """Each gets its `run_count`, which is how many of `seen` it holds."""
    held = seen.filter(run__collections=OuterRef("pk")).order_by().values(count=Func("pk", function="COUNT"))
    return _by_column(collections.annotate(run_count=Subquery(held)), _OF_COLLECTIONS, order)


def _by_column(rows: QuerySet, columns: dict[str, Any], order: str) -> QuerySet:
    if (column := columns.get(order.removeprefix("-"))) is None:
        return rows.order_by("-pk")
    return rows.order_by(column.desc() if order.startswith("-") else column.asc(), "-pk")
