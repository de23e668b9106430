"""Sealing, which cannot be undone."""

from collections.abc import Iterable

from django.db import transaction

from hologen.errors import InputError
from labsite.accounts import audit
from labsite.accounts.models import User
from labsite.archive.manifests import batches, collection_manifest, digest, locked, run_manifest
from labsite.archive.models import Collection, Seal
from labsite.runs.access import visible_runs
from labsite.runs.models import Right, Run


def seal_run(user: User, run: Run) -> Seal:
    seal_runs(user, [run.pk])
    return Seal.objects.get(run=run)


@transaction.atomic
def seal_runs(user: User, run_ids: Iterable[int]) -> dict[int, str]:
    """Gives the hash of each run's seal, be it new or not."""
    hashes: dict[int, str] = {}
    for batch in batches(run_ids):
        runs = list(locked(batch))
        # Read after the lock, as whoever held it may have been sealing.
        hashes |= Seal.objects.filter(run__in=batch).values_list("run", "sha256")
        unsealed = [run for run in runs if run.pk not in hashes]
        seals = Seal.objects.bulk_create(_seal(user, _manifest(run), run=run) for run in unsealed)
        hashes |= {run.pk: seal.sha256 for run, seal in zip(unsealed, seals, strict=True)}
        audit.record_each(user, "sealed", unsealed)
    return hashes


@transaction.atomic
def seal_collection(user: User, collection: Collection) -> Seal:
    """Seals each of its runs too."""
    collection = Collection.objects.select_for_update(no_key=True).get(pk=collection.pk)
    if hasattr(collection, "seal"):
        return collection.seal
    runs = collection.runs.filter(binned_at=None).only("pk").order_by("pk")
    if collection.binned_at or not runs:
        raise InputError(f"“{collection}” has no runs to seal.")
    if foreign := runs.filter(seal=None).exclude(pk__in=visible_runs(user, Right.MANAGE)).first():
        raise InputError(f"{foreign} is not yours to seal. Ask its owner to seal it, or take it out.")
    collection.runs.set(runs)
    hashes = seal_runs(user, (run.pk for run in runs))
    seal = _seal(user, collection_manifest(hashes.values()), collection=collection)
    seal.save()
    audit.record(user, "sealed", collection, seal.sha256)
    return seal


def _manifest(run: Run) -> str:
    if not run.finished:
        raise InputError(f"{run} is not finished. Seal it once it has ended.")
    if run.binned_at:
        raise InputError(f"{run} is in the bin. Restore it first.")
    return run_manifest(run)


def _seal(user: User, manifest: str, **subject: Run | Collection) -> Seal:
    return Seal(manifest=manifest, sha256=digest(manifest), by=user, **subject)
