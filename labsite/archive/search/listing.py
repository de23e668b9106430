"""Entries as the rows of a list. What a row shows is fetched for one page, and takes no part in a search."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple

from django.db.models import Case, Exists, OuterRef, QuerySet, Subquery, When

from hologen.analysis.figures import FIGURES
from labsite.accounts.models import User
from labsite.archive.models import COLUMNS, Entry, Seal, Tag
from labsite.rigs.models import Rig
from labsite.runs.models import Run

COPIED = ["pk", "name", "owner_id", "created_at", "state", "method", "simulated", "imported"]
COPIED += ["stored_bytes", "download_bytes"]
# A search that finds fewer needs no second scan to be counted.
FIRST = 500


class Row(NamedTuple):
    pk: int
    name: str
    owner_id: int
    author: str
    rig: str
    created_at: datetime
    state: str
    method: str
    simulated: bool
    imported: bool
    sealed: bool
    tags: list[str]
    figures: dict[str, float | None]
    stored_bytes: int
    download_bytes: int | None


@dataclass(frozen=True)
class Listing:
    """Ordered entries, for a paginator to count and slice."""

    entries: QuerySet[Entry]

    @cached_property
    def _ids(self) -> QuerySet[Entry, int]:
        return self.entries.values_list("pk", flat=True)

    @cached_property
    def _first(self) -> list[int]:
        return list(self._ids[:FIRST])

    @cached_property
    def _count(self) -> int:
        return len(self._first) if len(self._first) < FIRST else self.entries.count()

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, page: slice) -> list[Row]:
        """A database reads its way to a page, so it starts from the nearer end."""
        start, stop, _ = page.indices(len(self))
        if stop <= FIRST:
            return _rows(self._first[page])
        if start > len(self) - stop:
            return _rows(list(self._ids.reverse()[len(self) - stop : len(self) - start])[::-1])
        return _rows(list(self._ids[start:stop]))


def table(ids: list[int]) -> Iterator[list[Any]]:
    """A heading, then a row for each of those runs."""
    facts = ["state", "simulated", "imported", "method", "sealed"]
    figures = [f"{figure.source}_{figure.key}" for figure in FIGURES]
    yield ["id", "name", "owner", "rig", "created_at", *facts, "tags", *figures]
    facts_of = attrgetter(*facts)
    for row in _rows(ids):
        named = (row.pk, row.name, row.author, row.rig, row.created_at.isoformat())
        yield [*named, *facts_of(row), ", ".join(row.tags), *row.figures.values()]


def _rows(ids: list[int]) -> list[Row]:
    chosen = Entry.objects.filter(pk__in=ids)
    # A run's origin lies behind its report, so only that of an imported one is read.
    origin = Case(When(imported=True, then=Subquery(Run.objects.filter(pk=OuterRef("pk")).values("origin"))))
    sealed = Exists(Seal.objects.filter(run=OuterRef("pk")))
    entries = chosen.values(*COPIED, *COLUMNS, "more_figures", "rig_id", origin=origin, sealed=sealed)
    people = _names(User.objects.only("name", "email"), {entry["owner_id"] for entry in entries})
    rigs = _names(Rig.everywhere.only("name", "foreign_name"), {entry["rig_id"] for entry in entries})
    tags = defaultdict(list)
    for run_id, name in sorted(Tag.objects.filter(run__in=ids).order_by().values_list("run", "name")):
        tags[run_id].append(name)
    rows = {
        entry["pk"]: Row(
            **{name: entry[name] for name in COPIED},
            author=(entry["origin"] or {}).get("author") or people[entry["owner_id"]],
            rig=rigs[entry["rig_id"]],
            sealed=entry["sealed"],
            tags=tags[entry["pk"]],
            figures={each.key: entry["more_figures"].get(each.key) for each in FIGURES}
            | {key: entry[key] for key in COLUMNS},
        )
        for entry in entries
    }
    return [rows[pk] for pk in ids if pk in rows]


def _names(rows: QuerySet, ids: set[int]) -> dict[int, str]:
    return {row.pk: str(row) for row in rows.filter(pk__in=ids)}
