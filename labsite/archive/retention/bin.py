"""Deleting takes two steps: into the bin, and out of the lab when its owner empties that."""

from collections.abc import Iterable

from django.db import models, transaction
from django.db.models import QuerySet
from django.dispatch import Signal
from django.utils import timezone

from hologen.errors import InputError
from labsite.accounts import audit
from labsite.accounts.models import User
from labsite.accounts.notifications import tell
from labsite.archive import grants
from labsite.archive.models import Collection, Entry
from labsite.archive.retention import garbage_collection
from labsite.archive.seals.manifests import batches, locked, stored_files
from labsite.core.confirmations import Confirm
from labsite.rigs.models import Calibration, Rig
from labsite.runs.models import Run

WHY_KEPT = {"seal": "it is sealed", "submitted run": "it was submitted as coursework"}

# Sent with `runs`, inside the transaction and before they are deleted for good.
deleting = Signal()


def binned_entries(user: User) -> QuerySet[Entry]:
    return Entry.objects.filter(owner=user, binned=True).order_by("-pk")


def binned_collections(user: User) -> QuerySet[Collection]:
    return user.collections.exclude(binned_at=None).order_by("-pk")


def keepers() -> dict[str, QuerySet]:
    """For each kind of thing that forbids deleting a run, such as a seal, the ids of those runs."""
    return {
        str(key.field.model._meta.verbose_name): key.field.model._base_manager.exclude(
            **{key.field.name: None}
        ).values(key.field.name)
        for key in Run._meta.get_fields(include_hidden=True)
        if isinstance(key, models.ManyToOneRel) and key.on_delete is models.PROTECT
    }


@transaction.atomic
def discard(user: User | None, *chosen: Run) -> None:
    """All of them, or none. No user means that their retention time is over."""
    rows = Run.objects.filter(pk__in=[run.pk for run in chosen]).order_by("pk")
    runs = list(
        rows.select_for_update(no_key=True).only("owner", "design_version", "operators_only", "state")
    )
    for run in runs:
        if run.operators_only:
            raise InputError(f"{run} is a calibration. It belongs to its rig, and cannot be deleted.")
        if not run.finished:
            raise InputError(f"{run} is not finished. Cancel it first.")
    for kind, kept in keepers().items():
        if kept_run := rows.filter(pk__in=kept).only("pk").first():
            reason = WHY_KEPT.get(kind, f"a {kind} needs it")
            raise InputError(f"{kept_run} cannot be deleted, because {reason}.")
    _mark(user, runs, binned=True)
    if user:
        owners = User.objects.filter(pk__in={run.owner_id for run in runs} - {user.pk})
        tell(owners, (user, " moved some of your work to the bin"), url="/bin")


@transaction.atomic
def restore(user: User, run_ids: Iterable[int]) -> None:
    binned = Run.objects.select_for_update(no_key=True).exclude(binned_at=None).only("pk").order_by("pk")
    for batch in batches(run_ids, 5000):
        _mark(user, list(binned.filter(pk__in=batch)), binned=False)


def _mark(user: User | None, runs: list[Run], *, binned: bool) -> None:
    now, ids = timezone.now(), [run.pk for run in runs]
    Run.objects.filter(pk__in=ids).update(binned_at=now if binned else None)
    Entry.objects.filter(pk__in=ids).update(binned=binned, kept_since=now)
    audit.record_each(user, "binned" if binned else "restored", runs)


@transaction.atomic
def set_binned(user: User, collection_ids: Iterable[int], binned: bool) -> None:
    """All of the collections, or none. Their runs stay where they are."""
    rows = Collection.objects.filter(pk__in=list(collection_ids)).order_by("pk")
    collections = list(rows.select_for_update(no_key=True))
    if sealed := rows.exclude(seal=None).first():
        raise InputError(f"“{sealed}” is sealed, so it cannot be deleted.")
    rows.update(binned_at=timezone.now() if binned else None)
    for shared in rows.exclude(shares=None):
        grants.pass_on(shared)
    audit.record_each(user, "binned" if binned else "restored", collections)


def empty(user: User, confirm: Confirm, run_ids: Iterable[int], collection_ids: Iterable[int]) -> None:
    """Delete those of them that are in the person's bin. Whatever else has come into it stays."""
    run_ids, collection_ids = set(run_ids), set(collection_ids)
    runs = {pk: name for pk, name in binned_entries(user).values_list("pk", "name") if pk in run_ids}
    collections = binned_collections(user).filter(pk__in=collection_ids)
    confirm(
        [
            *(f"Deletes the collection “{each}”, but not its runs." for each in collections),
            *(f"Deletes run {pk} ({name}), with its files and notes." for pk, name in runs.items()),
        ]
    )
    with transaction.atomic():
        audit.record_each(user, "deleted", collections.select_for_update())
        collections.delete()
    for batch in batches(runs):
        delete(user, batch)


def contents(user: User) -> dict[str, list[int]]:
    kinds = {"runs": binned_entries(user), "collections": binned_collections(user)}
    return {kind: list(rows.values_list("pk", flat=True)) for kind, rows in kinds.items()}


@transaction.atomic
def delete(user: User | None, run_ids: list[int]) -> None:
    """For good, but for those that have left the bin meanwhile."""
    runs = list(locked(run_ids).exclude(binned_at=None))
    garbage_collection.release(sha256 for run in runs for sha256 in stored_files(run).values())
    audit.record_each(user, "deleted", runs)
    deleting.send(Run, runs=runs)
    Run.objects.filter(pk__in=[run.pk for run in runs]).delete()
    foreign = Rig.everywhere.filter(pk__in={run.rig_id for run in runs}, runs=None).exclude(foreign_name="")
    garbage_collection.release(Calibration.objects.filter(rig__in=foreign).values_list("sha256", flat=True))
    foreign.delete()
