"""Sealing, which cannot be undone. Files are checked first, outside the transaction, as that takes long."""

from collections.abc import Iterable

from django.db import transaction

from hologen.errors import InputError
from labsite.accounts import audit
from labsite.accounts.models import User
from labsite.archive.models import Collection, Seal
from labsite.archive.seals.manifests import (
    batches,
    check_files,
    collection_manifest,
    digest,
    locked,
    run_manifest,
    with_parts,
)
from labsite.core.confirmations import Confirm, unasked
from labsite.core.database import locked_row
from labsite.runs.access import visible_runs
from labsite.runs.models import Right, Run


def seal_run(user: User, run: Run, confirm: Confirm = unasked) -> Seal:
    if not Seal.objects.filter(run=run).exists():
        _check_runs([run.pk])
        confirm([f"Seals run {run.pk}. Nobody can delete it afterwards."])
        _fix_runs(user, [run.pk])
    return Seal.objects.get(run=run)


def seal_collection(user: User, collection: Collection, confirm: Confirm = unasked) -> Seal:
    """Seals each of its runs too."""
    if seal := Seal.objects.filter(collection=collection).first():
        return seal
    run_ids = _sealable(user, collection)
    _check_runs(run_ids)
    unsealed = collection.runs.filter(seal=None).order_by("pk").values_list("pk", "entry__name")
    confirm(
        [
            f"Seals “{collection}”. Nobody can rename or delete it afterwards, add runs or take any out.",
            *(f"Seals run {pk} ({name}), which nobody can then delete." for pk, name in unsealed),
        ]
    )
    with transaction.atomic():
        seal = fix_collection(user, collection)
        if _sealable(user, collection) != run_ids:
            raise InputError(
                f"The runs in “{collection}” have just been changed. Check them, and seal it again."
            )
    return seal


@transaction.atomic
def fix_collection(user: User, collection: Collection) -> Seal:
    """The caller has checked the files."""
    collection = locked_row(Collection, collection.pk)
    if hasattr(collection, "seal"):
        return collection.seal
    hashes = _fix_runs(user, _sealable(user, collection))
    seal = new_seal(user, collection_manifest(hashes.values()), collection=collection)
    seal.save()
    audit.record(user, "sealed", collection, seal.sha256)
    return seal


def new_seal(user: User, manifest: str, **subject: Run | Collection) -> Seal:
    return Seal(manifest=manifest, sha256=digest(manifest), by=user, **subject)


def _sealable(user: User, collection: Collection) -> list[int]:
    """The ids of all its runs, or a refusal: a seal never leaves one out."""
    runs = collection.runs.only("pk").order_by("pk")
    if collection.binned_at or not runs:
        raise InputError(f"“{collection}” has no runs to seal.")
    if binned := runs.exclude(binned_at=None).first():
        raise InputError(f"{binned} is in the bin. Restore it, or take it out on the collection's page.")
    if foreign := runs.filter(seal=None).exclude(pk__in=visible_runs(user, Right.MANAGE)).first():
        raise InputError(f"{foreign} is not yours to seal. Ask its owner to seal it, or take it out.")
    return [run.pk for run in runs]


def _check_runs(run_ids: Iterable[int]) -> None:
    intact: set[str] = set()
    for batch in batches(run_ids):
        for run in with_parts(Run.objects.filter(pk__in=batch)).defer(
            "report", "design_version__target_json"
        ):
            _require_final(run)
            check_files(run, intact)


@transaction.atomic
def _fix_runs(user: User, run_ids: Iterable[int]) -> dict[int, str]:
    """Gives the hash of each run's seal, be it new or not."""
    hashes: dict[int, str] = {}
    for batch in batches(run_ids):
        runs = list(locked(batch).filter(seal=None))
        # Read after the lock, as whoever held it may have been sealing.
        hashes |= Seal.objects.filter(run__in=batch).values_list("run", "sha256")
        unsealed = [_require_final(run) for run in runs if run.pk not in hashes]
        seals = Seal.objects.bulk_create(new_seal(user, run_manifest(run), run=run) for run in unsealed)
        hashes |= {run.pk: seal.sha256 for run, seal in zip(unsealed, seals, strict=True)}
        audit.record_each(user, "sealed", unsealed)
    return hashes


def _require_final(run: Run) -> Run:
    if not run.finished:
        raise InputError(f"{run} is not finished. Seal it once it has ended.")
    if run.binned_at:
        raise InputError(f"{run} is in the bin. Restore it first.")
    return run
