"""Keeps each run's `Entry` in step with the run."""

from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from labsite import storage
from labsite.archive.manifests import stored_files, with_parts
from labsite.archive.models import Entry
from labsite.reports import facts
from labsite.reports.metrics import OF_A_RUN
from labsite.runs.models import Run

RUNNING = "running"


@transaction.atomic
def enter(run: Run) -> None:
    """Make or remake the entry of a run of a design, whose files must be stored by now."""
    if not run.design_version_id:
        return
    run = with_parts(Run.objects.select_for_update(of=["self"], no_key=True)).get(pk=run.pk)
    fields = {
        "owner_id": run.owner_id,
        "rig_id": run.rig_id,
        "name": facts.name_of(run).replace("\0", ""),
        "created_at": run.created_at,
        "kept_since": timezone.now() if run.finished else None,
        "state": run.state if run.finished else RUNNING,
        "method": facts.method_of(run),
        "simulated": run.simulated,
        "imported": run.imported,
        "binned": run.binned_at is not None,
        "stored_bytes": _size(run) if run.finished else run.reserved_bytes,
        "words": _words(run),
    }
    figures = {metric.key: run.report and run.report[metric.source][metric.key] for metric in OF_A_RUN}
    Entry.objects.update_or_create(run=run, defaults=fields | figures)


def reword(run: Run) -> None:
    """After a change of its tags or notes."""
    Entry.objects.filter(run=run).update(words=_words(Run.objects.get(pk=run.pk)))


def enter_missing(most: int) -> None:
    """Runs from before the lab had a catalogue."""
    unlisted = Run.objects.filter(design_version__isnull=False, entry=None).only("design_version")
    for run in unlisted[:most]:
        enter(run)


def on_saved(instance: Run, created: bool, raw: bool, **kwargs: Any) -> None:
    if created and not raw:
        enter(instance)


def on_ended(run: Run, **kwargs: Any) -> None:
    enter(run)


def on_noted(instance: Any, raw: bool, **kwargs: Any) -> None:
    if not raw:
        reword(instance.run)


def _words(run: Run) -> str:
    texts = [
        facts.name_of(run),
        *run.tags.values_list("name", flat=True),
        *run.notes.values_list("text", flat=True),
    ]
    return " ".join(dict.fromkeys(" ".join(texts).replace("\0", "").casefold().split()))


def _size(run: Run) -> int:
    """Calibrations are the rig's. A lost file is for `verify` to name: the run must still end."""
    own = {sha256 for name, sha256 in stored_files(run).items() if not name.startswith("calibrations/")}
    return sum(
        default_storage.size(path) for path in map(storage.path_of, own) if default_storage.exists(path)
    )
