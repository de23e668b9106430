"""Checking all that is stored against its hashes."""

from collections.abc import Iterator

from django.conf import settings
from django.core.files.storage import default_storage

from labsite.archive.models import Seal, TimeStamp
from labsite.archive.seals import time_stamps
from labsite.archive.seals.manifests import (
    collection_manifest,
    digest,
    named_hashes,
    run_manifest,
    stored_files,
    with_parts,
)
from labsite.core import storage
from labsite.rigs.models import Calibration
from labsite.runs.models import Run


def problems() -> Iterator[str]:
    """One sentence for each thing that is wrong. It changes nothing, and the lab may be running."""
    yield from _file_problems()
    for run in with_parts(Run.objects.exclude(seal=None).select_related("seal")).iterator(100):
        yield from _seal_problems(str(run), run.seal, run_manifest(run))
    for seal in Seal.objects.exclude(collection=None).select_related("collection"):
        assert seal.collection is not None
        hashes = seal.collection.runs.values_list("seal__sha256", flat=True)
        now = collection_manifest(sha256 or "unsealed" for sha256 in hashes)
        yield from _seal_problems(f"Collection {seal.collection_id}", seal, now)
    yield from _time_stamp_problems()


def _file_problems() -> Iterator[str]:
    uses: dict[str, list[str]] = {
        sha256: [] for sha256 in set(named_hashes()) if not storage.is_intact(sha256)
    }
    if not uses:
        return
    for run in with_parts(Run.objects.defer("report", "result").order_by("pk")).iterator(100):
        for name, sha256 in stored_files(run).items():
            if sha256 in uses and not name.startswith("calibrations/"):
                uses[sha256].append(f"{name} of run {run.pk}")
    for calibration in Calibration.objects.select_related("rig"):
        if calibration.sha256 in uses:
            uses[calibration.sha256].append(f"calibration {calibration} of {calibration.rig}")
    for sha256, names in sorted(uses.items()):
        path = storage.path_of(sha256)
        yield f"{path} is {'damaged' if default_storage.exists(path) else 'missing'}: {', '.join(names)}."


def _time_stamp_problems() -> Iterator[str]:
    stamps = TimeStamp.objects.select_related("seal").order_by("pk")
    if not settings.TIME_STAMP_ROOTS and stamps.exists():
        yield "The time stamps cannot be checked. Set HOLOLAB_TIME_STAMP_ROOTS to your lab's value."
        return
    for stamp in stamps.iterator(100):
        seal = stamp.seal
        subject = f"Run {seal.run_id}" if seal.run_id else f"Collection {seal.collection_id}"
        try:
            signed = time_stamps.read(bytes(stamp.reply), seal)
        except time_stamps.StampError as error:
            yield f"{subject} has a time stamp that is not valid. {error}"
        else:
            if (signed.at, signed.authority) != (stamp.at, stamp.authority):
                yield f"{subject} shows another time or authority than its time stamp has."


def _seal_problems(subject: str, seal: Seal, manifest: str) -> Iterator[str]:
    if digest(seal.manifest) != seal.sha256:
        yield f"{subject} has a damaged seal."
    elif changed := set(manifest.splitlines()) ^ set(seal.manifest.splitlines()):
        names = sorted({line.partition("  ")[2] for line in changed})
        yield f"{subject} differs from its seal in {', '.join(names)}."
