"""Deleting takes two steps: into the bin, and out of the lab when its owner empties that."""

from django.db import models, transaction
from django.db.models import QuerySet
from django.utils import timezone

from hologen.errors import InputError
from labsite.accounts import audit
from labsite.accounts.models import User
from labsite.accounts.telling import tell
from labsite.archive import catalogue, releasing, sharing
from labsite.archive.manifests import stored_files, with_parts
from labsite.archive.models import Collection, Entry
from labsite.rigs.models import Rig
from labsite.runs.models import Run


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
def discard(user: User | None, run: Run) -> None:
    """No user means that its retention time is over."""
    run = Run.objects.select_for_update(no_key=True).get(pk=run.pk)
    if not run.design_version_id:
        raise InputError(f"{run} is a calibration, which stays with its rig.")
    if not run.finished:
        raise InputError(f"{run} is not finished. Cancel it first.")
    for kind, kept in keepers().items():
        if Run.objects.filter(pk=run.pk, pk__in=kept).exists():
            raise InputError(f"{run} cannot be deleted: its {kind} forbids that.")
    _mark(user, run, "binned", binned=True)
    if user and user != run.owner:
        tell([run.owner], f"{user} moved your run {run.pk} to the bin", url="/bin")


@transaction.atomic
def restore(user: User, run: Run) -> None:
    for row in Run.objects.select_for_update(no_key=True).filter(pk=run.pk).exclude(binned_at=None):
        _mark(user, row, "restored", binned=False)


def _mark(user: User | None, run: Run, action: str, *, binned: bool) -> None:
    Run.objects.filter(pk=run.pk).update(binned_at=timezone.now() if binned else None)
    catalogue.enter(run)
    audit.record(user, action, run)


@transaction.atomic
def set_binned(user: User, collection: Collection, binned: bool) -> None:
    """Its runs stay where they are."""
    collection = sharing.lock_unsealed(collection)
    collection.binned_at = timezone.now() if binned else None
    collection.save(update_fields=["binned_at"])
    sharing.pass_on(collection)
    audit.record(user, "binned" if binned else "restored", collection)


def empty(user: User) -> None:
    for collection in binned_collections(user):
        audit.record(user, "deleted", collection)
        binned_collections(user).filter(pk=collection.pk).delete()
    for run_id in binned_entries(user).values_list("pk", flat=True):
        delete(user, run_id)


@transaction.atomic
def delete(user: User | None, run_id: int) -> None:
    """For good, unless it has left the bin meanwhile."""
    run = with_parts(Run.objects.select_for_update(of=["self"])).filter(pk=run_id).first()
    if run is None or run.binned_at is None:
        return
    releasing.release(stored_files(run).values())
    audit.record(user, "deleted", run)
    run.delete()
    for stand_in in Rig.everywhere.filter(pk=run.rig_id, runs=None).exclude(foreign_name=""):
        releasing.release(stand_in.calibrations.values_list("sha256", flat=True))
        stand_in.delete()
