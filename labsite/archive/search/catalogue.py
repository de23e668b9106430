"""Keeps each run's `Entry` in step with the run."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import partial

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from hologen.analysis.figures import standing
from labsite.archive.models import COLUMNS, Entry, Tag
from labsite.archive.seals.manifests import Rows, batches, downloads, locked, rows_of, stored_files
from labsite.core import storage
from labsite.reports import facts
from labsite.reports.models import Note
from labsite.runs.models import Run

RUNNING = "running"
FOLLOWING = [field.name for field in Entry._meta.fields if not field.primary_key]
# An export adds a run's target, two records, its manifest and its report to the stored files.
MADE_FILES = 5
# That is ample for the records, and again for each plane that the report pictures.
MADE_BYTES = 2**20


def enter(run_ids: Iterable[int]) -> None:
    """Make or remake the entries of runs, whose files must be stored by now."""
    for batch in batches(run_ids):
        with transaction.atomic():
            runs = locked(batch).select_related("design_version__design").prefetch_related("tags", "notes")
            entries = [
                entry_of(
                    run,
                    rows_of(run),
                    words_of(run, run.tags.all(), run.notes.all()),
                    size_of,
                    run.kept,
                    room_of=partial(size_of, of=storage.stored_size),
                )
                for run in runs.annotate(kept=F("entry__kept_since"))
            ]
            Entry.objects.bulk_create(
                entries, update_conflicts=True, unique_fields=["run"], update_fields=FOLLOWING
            )


def unlisted(runs: QuerySet[Run]) -> QuerySet[Run, int]:
    """The ids of those that an earlier version of the lab entered in part, or not at all."""
    partial_entry = Q(entry__export_files=None) | Q(entry__download_bytes=None)
    return runs.filter(partial_entry, operators_only=False).values_list("pk", flat=True)


def reword(*runs: Run) -> None:
    """After a change of their tags or notes."""
    for batch in batches((run.pk for run in runs), 500):
        texts = defaultdict(list)
        for rows, text in ((Tag.objects, "name"), (Note.objects, "text")):
            for run_id, words in rows.filter(run__in=batch).values_list("run", text).iterator():
                texts[run_id].append(_joined([words]))
        entries = list(Entry.objects.filter(pk__in=batch).only("name"))
        for entry in entries:
            entry.words = _joined([entry.name, *texts[entry.pk]])
        Entry.objects.bulk_update(entries, ["words"])


def grow(run: Run, more_bytes: int) -> None:
    Entry.objects.filter(run=run).update(stored_bytes=F("stored_bytes") + more_bytes)


def follow(*runs: Run) -> None:
    """When they are accepted, and when they end. A rig's own runs are not catalogued."""
    enter(run.pk for run in runs if not run.operators_only)


def entry_of(
    run: Run,
    rows: Rows,
    words: str,
    size_of: Callable[[str], int],
    kept_since: datetime | None = None,
    room_of: Callable[[str], int] | None = None,
) -> Entry:
    """It asks the database nothing, so the run need not be saved yet. `room_of` is a file's size packed."""
    named = stored_files(run, rows) if run.finished else {}
    sizes = {sha256: size_of(sha256) for sha256 in set(named.values())}
    target_bytes = len(run.design_version.target_json.encode()) if run.design_version else 0
    made_bytes = target_bytes + MADE_BYTES * (1 + len((run.report or {}).get("planes", ())))
    methods = [
        run.method,
        *(visit.hologram.get("method", run.method) for visit, _ in rows.rounds if visit.hologram),
    ]
    figures = {key: value for key, value in standing(run.report).items() if value is not None}
    return Entry(
        run_id=run.pk,
        owner_id=run.owner_id,
        rig_id=run.rig_id,
        name=facts.name_of(run).replace("\0", ""),
        created_at=run.created_at,
        kept_since=(kept_since or timezone.now()) if run.finished else None,
        state=run.state if run.finished else RUNNING,
        method=methods[-1],
        simulated=run.simulated,
        imported=run.imported,
        binned=run.binned_at is not None,
        stored_bytes=room_taken(run, rows, room_of or size_of) if run.finished else run.reserved_bytes,
        words=words,
        export_files=len(named) + MADE_FILES,
        export_bytes=sum(sizes[sha256] for sha256 in named.values()) + made_bytes,
        download_bytes=target_bytes + sum(sizes.get(sha256, 0) for sha256 in downloads(rows.files).values()),
        more_figures={key: value for key, value in figures.items() if key not in COLUMNS},
        **{key: figures.get(key) for key in COLUMNS},
    )


def room_taken(run: Run, rows: Rows, size_of: Callable[[str], int]) -> int:
    """By a finished run's own files. Its calibrations are the rig's."""
    named = stored_files(run, rows).items()
    return sum(map(size_of, {sha256 for name, sha256 in named if not name.startswith("calibrations/")}))


def words_of(run: Run, tags: Iterable[Tag], notes: Iterable[Note]) -> str:
    return _joined([facts.name_of(run), *(tag.name for tag in tags), *(note.text for note in notes)])


def _joined(texts: list[str]) -> str:
    return " ".join(dict.fromkeys(" ".join(texts).replace("\0", "").casefold().split()))


def size_of(sha256: str, of: Callable[[str], int] = storage.size) -> int:
    """A lost file is for `verify` to name: the run must still end."""
    try:
        return of(sha256)
    except OSError:
        return 0
