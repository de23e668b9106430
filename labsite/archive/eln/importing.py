"""An import, whole or not at all: check and draft everything, store the files, then insert the rows."""

import pickle
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, Any

from django.conf import settings
from django.core.files import File
from django.db import transaction
from django.db.models import Q
from pydantic import BaseModel, Field

from hologen.errors import InputError
from hologen.target import Target
from labsite.accounts.models import User
from labsite.archive.eln import layout, rebuilding
from labsite.archive.eln.inspecting import inspect
from labsite.archive.eln.records import MOST_RUNS, CollectionRecord, Contents, RunRecord
from labsite.archive.eln.unpacking import MB, Unpacked
from labsite.archive.models import Seal
from labsite.archive.retention import garbage_collection, quotas
from labsite.archive.seals import time_stamps
from labsite.core import storage
from labsite.core.database import locked_row
from labsite.core.downloads import release_connection
from labsite.reports.models import Repeat
from labsite.rigs.access import Unavailable

RECORD_BYTES_AT_ONCE = 2 * MB


class Imported(BaseModel):
    """The ids of what an archive became. `designs` are those that came without a run."""

    runs: list[int]
    collections: list[int]
    designs: list[int]
    already: list[int] = Field(description="Sealed runs that you had already, which were not added again")


@dataclass
class Spool:
    """Unsaved rows wait on the disk, as an archive may hold more of them than fit in memory."""

    file: IO[bytes]

    def put(self, rows: Any) -> int:
        place = self.file.tell()
        pickle.dump(rows, self.file)
        return place

    def get(self, place: int) -> Any:
        self.file.seek(place)
        return pickle.load(self.file)


@dataclass(frozen=True)
class SpooledRun:
    place: int
    design_place: int | None
    seal: str | None
    record_bytes: int
    all_bytes: int


@dataclass
class Plan:
    """`files` has the path of each file to store, by its hash. `designs` are places in the spool."""

    contents: Contents
    spool: Spool
    runs: list[SpooledRun] = field(default_factory=list)
    designs: list[int] = field(default_factory=list)
    design_bytes: int = 0
    files: dict[str, str] = field(default_factory=dict)
    stored_sizes: dict[str, int] = field(default_factory=dict)  # by hash, once the files are stored


def import_archive(user: User, file: IO[bytes]) -> Imported:
    if file.seek(0, 2) > settings.LARGEST_IMPORT_BYTES:
        raise InputError(f"An archive may have at most {settings.LARGEST_IMPORT_BYTES // MB:,} MB.")
    release_connection()
    archive = Unpacked(file)
    records_bytes = sum(archive.size(path) for path in archive.hashes if path.endswith(".json"))
    _require_disk(shutil.disk_usage(tempfile.gettempdir()).free, records_bytes)
    with tempfile.TemporaryFile() as spool:
        plan = _plan(user, archive, Spool(spool))
        with transaction.atomic():
            size = _require_quota(user, plan, _owned(user, plan))
        _require_disk(storage.free_bytes(), size)
        try:
            # Those of runs that the person has already are stored too, which heals any that is damaged.
            for sha256, path in plan.files.items():
                with archive.open(path) as entry:
                    storage.put_file(File(entry), sha256)
                plan.stored_sizes[sha256] = storage.stored_size(sha256)
            imported = _save(user, plan)
        except Exception:
            garbage_collection.release(plan.files)
            raise
    stamps = [path for path in archive.hashes if path.endswith(".tsr")]
    time_stamps.adopt(
        (
            archive.read(path)
            for path in stamps[: 2 * MOST_RUNS]
            if archive.size(path) <= time_stamps.LARGEST_REPLY
        ),
        Seal.objects.filter(
            Q(run__in=imported.runs + imported.already) | Q(collection__in=imported.collections)
        ),
    )
    return imported


def _require_disk(free_bytes: float, size: int) -> None:
    if size > free_bytes:
        raise Unavailable(f"The lab's disk has no room for {size // MB:,} MB. Ask an operator to make some.")


def _require_quota(user: User, plan: Plan, owned: dict[str, int]) -> int:
    if size := plan.design_bytes + sum(run.all_bytes for run in plan.runs if run.seal not in owned):
        quotas.require_quota(user, size)
    return size


def _plan(user: User, archive: Unpacked, spool: Spool) -> Plan:
    plan = Plan(archive.parse(layout.CONTENTS, Contents), spool)
    folders, sizes = defaultdict(list), {}
    for path, sha256 in archive.hashes.items():
        folders[path.partition("/")[0] + "/"].append(path)
        sizes[sha256] = archive.size(path)
    designs: dict[tuple[str, int, str], int] = {}
    for folder in map(layout.run_folder, range(1, plan.contents.runs + 1)):
        record, path = archive.parse(folder + layout.RECORD, RunRecord), folder + layout.TARGET
        target, version, design_place, all_bytes = None, None, None, 0
        if record.design_version is not None:
            target, all_bytes = archive.parse(path, Target), archive.size(path)
            # The target file is kept byte for byte, as a seal has its hash.
            text = archive.read(path).decode()
            version = rebuilding.draft_design(user, record.name, record.design_version, target, text)
            if (key := (record.name, record.design_version, archive.hashes[path])) not in designs:
                designs[key] = spool.put(version)
            design_place = designs[key]
        files = inspect(archive, folder, folders[folder], record, target)
        plan.files |= files
        seal = archive.hashes.get(folder + layout.MANIFEST) if record.origin.sealed_at else None
        place = spool.put(rebuilding.draft_run(user, record, version, seal, sizes.__getitem__))
        record_bytes = archive.size(folder + layout.RECORD)
        all_bytes += record_bytes + sum(map(archive.size, files.values()))
        plan.runs.append(SpooledRun(place, design_place, seal, record_bytes, all_bytes))
    for path in map(layout.design_file, range(1, plan.contents.designs + 1)):
        target = archive.parse(path, Target)
        plan.designs.append(
            spool.put(rebuilding.draft_design(user, target.name, 1, target, target.model_dump_json()))
        )
        plan.design_bytes += archive.size(path)
    return plan


def _owned(user: User, plan: Plan) -> dict[str, int]:
    """The person's runs that have the seal of one in the archive. A copy could never be deleted."""
    seals = Seal.objects.filter(run__owner=user, sha256__in=[run.seal for run in plan.runs if run.seal])
    return dict(seals.order_by("-run").values_list("sha256", "run"))


@transaction.atomic
def _save(user: User, plan: Plan) -> Imported:
    locked_row(User, user.pk)  # A person's imports take turns.
    owned = _owned(user, plan)
    _require_quota(user, plan, owned)
    ids = {number: owned[run.seal] for number, run in enumerate(plan.runs, 1) if run.seal in owned}
    already, new = list(ids.values()), dict(_save_runs(user, plan, owned))
    ids |= new
    repeats = plan.contents.repeats.items()
    Repeat.objects.bulk_create(Repeat(run_id=new[a], original_id=ids[b]) for a, b in repeats if a in new)
    collections = []
    for record in plan.contents.collections:
        members = {ids[number] for number in record.runs}
        if not (already and _has_collection(user, record, members)):
            collections.append(rebuilding.add_collection(user, record, members).pk)
    designs = [rebuilding.save_design(plan.spool.get(place)).design_id for place in plan.designs]
    if already and not (new or collections or designs):
        more = f" and {len(already) - 1:,} more" if already[1:] else ""
        raise InputError(f"You have this already, with the same seal: see run {already[0]}{more}.")
    return Imported(runs=list(new.values()), collections=collections, designs=designs, already=already)


def _save_runs(user: User, plan: Plan, owned: dict[str, int]) -> Iterator[tuple[int, int]]:
    """As many at a time as fit in memory. Gives each one's number in the archive, and its id."""
    new = [(number, run) for number, run in enumerate(plan.runs, 1) if run.seal not in owned]
    versions: dict[int | None, int | None] = {None: None}
    drafts, size = {}, 0
    for number, run in new:
        if run.design_place is not None and run.design_place not in versions:
            versions[run.design_place] = rebuilding.save_design(plan.spool.get(run.design_place)).pk
        drafts[number] = plan.spool.get(run.place)
        drafts[number].run.design_version_id = versions[run.design_place]
        size += run.record_bytes
        if size > RECORD_BYTES_AT_ONCE or number == new[-1][0]:
            rebuilding.save_runs(user, list(drafts.values()), plan.stored_sizes)
            yield from ((each, draft.run.pk) for each, draft in drafts.items())
            drafts, size = {}, 0


def _has_collection(user: User, record: CollectionRecord, members: set[int]) -> bool:
    alike = user.collections.filter(
        name=record.name, created_at=record.created_at, binned_at=None, seal__isnull=not record.sealed
    )
    return any(set(each.runs.values_list("pk", flat=True)) == members for each in alike)
