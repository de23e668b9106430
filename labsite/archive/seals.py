"""Sealing, which cannot be undone."""

from django.db import transaction

from hologen.errors import InputError
from labsite.accounts import audit
from labsite.accounts.models import User
from labsite.archive.manifests import collection_manifest, digest, run_manifest, with_parts
from labsite.archive.models import Collection, Seal
from labsite.runs.access import visible_runs
from labsite.runs.models import Right, Run


@transaction.atomic
def seal_run(user: User, run: Run) -> Seal:
    # The lock keeps it from going to the bin meanwhile.
    run = with_parts(Run.objects.select_for_update(of=["self"], no_key=True)).get(pk=run.pk)
    if hasattr(run, "seal"):
        return run.seal
    if not run.finished:
        raise InputError(f"{run} is not finished. Seal it once it has ended.")
    if run.binned_at:
        raise InputError(f"{run} is in the bin. Restore it first.")
    return _seal(user, run, run_manifest(run))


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
    return _seal(user, collection, collection_manifest(seal_run(user, run).sha256 for run in runs))


def _seal(user: User, subject: Run | Collection, manifest: str) -> Seal:
    key = {"run" if isinstance(subject, Run) else "collection": subject}
    seal = Seal.objects.create(manifest=manifest, sha256=digest(manifest), by=user, **key)
    audit.record(user, "sealed", subject, seal.sha256)
    return seal
