"""An import, whole or not at all: check everything, store the files, then add all rows in one transaction."""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO

from django.conf import settings
from django.core.files import File
from django.db import transaction

from hologen.errors import InputError
from hologen.target import Target
from labsite import storage
from labsite.accounts.models import User
from labsite.archive import catalogue, quotas, releasing
from labsite.archive.eln import layout, rebuilding
from labsite.archive.eln.inspecting import inspect
from labsite.archive.eln.records import Contents, RunRecord
from labsite.archive.eln.unpacking import MB, Unpacked
from labsite.designs.versions import create_design
from labsite.reports.models import Repeat
from labsite.rigs.access import Unavailable

RECORD_BYTES_AT_ONCE = 2 * MB


@dataclass
class Imported:
    """The ids of what an archive became. `designs` are those that came without a run."""

    runs: list[int] = field(default_factory=list)
    collections: list[int] = field(default_factory=list)
    designs: list[int] = field(default_factory=list)


def import_archive(user: User, file: IO[bytes]) -> Imported:
    if file.seek(0, 2) > settings.LARGEST_IMPORT_BYTES:
        raise InputError(f"An archive may have {settings.LARGEST_IMPORT_BYTES // MB:,} MB.")
    archive = Unpacked(file)
    contents = archive.parse(layout.CONTENTS, Contents)
    wanted, size = _check(archive, contents)
    with transaction.atomic():
        quotas.require_quota(user, size)
    if size > shutil.disk_usage(settings.DATA).free:
        raise Unavailable(f"The lab's disk has no room for {size // MB:,} MB. Ask an operator to make some.")
    try:
        for sha256, path in wanted.items():
            with archive.open(path) as entry:
                storage.put_file(File(entry), sha256)
        with transaction.atomic():
            quotas.require_quota(user, size)
            return _add_rows(user, archive, contents)
    except Exception:
        releasing.release(wanted)
        raise


def _check(archive: Unpacked, contents: Contents) -> tuple[dict[str, str], int]:
    """The path of each file to store, by its hash, and the bytes that the import needs."""
    folders = defaultdict(list)
    for path in archive.hashes:
        folders[path.partition("/")[0] + "/"].append(path)
    wanted: dict[str, str] = {}
    # These go into the database.
    size = sum(archive.size(path) for path in archive.hashes if path.endswith(".json"))
    for folder in map(layout.run_folder, range(1, contents.runs + 1)):
        record = archive.parse(folder + layout.RECORD, RunRecord)
        target = archive.parse(folder + layout.TARGET, Target)
        files = inspect(archive, folder, folders[folder], record, target)
        wanted |= files
        size += sum(map(archive.size, files.values()))
    return wanted, size


def _add_rows(user: User, archive: Unpacked, contents: Contents) -> Imported:
    imported = Imported()
    manifests: dict[int, str | None] = {}
    for records in _records(user, archive, contents.runs):
        for run in rebuilding.add_runs(user, records):
            imported.runs.append(run.pk)
            if run.origin["sealed_at"]:
                manifests[run.pk] = archive.hashes.get(
                    layout.run_folder(len(imported.runs)) + layout.MANIFEST
                )
    runs = dict(enumerate(imported.runs, 1))
    catalogue.enter(imported.runs)
    rebuilding.seal_again(user, manifests)
    Repeat.objects.bulk_create(
        Repeat(run_id=runs[a], original_id=runs[b]) for a, b in contents.repeats.items()
    )
    imported.collections = [rebuilding.add_collection(user, each, runs).pk for each in contents.collections]
    for path in map(layout.design_file, range(1, contents.designs + 1)):
        imported.designs.append(create_design(user, archive.parse(path, Target)).pk)
    return imported


def _records(user: User, archive: Unpacked, count: int) -> Iterator[list[tuple[RunRecord, int]]]:
    """Read again, as many at a time as fit in memory, each with the id of its design's new version."""
    versions: dict[tuple[str, int, str], int] = {}
    records, size = [], 0
    for number in range(1, count + 1):
        folder = layout.run_folder(number)
        record, path = archive.parse(folder + layout.RECORD, RunRecord), folder + layout.TARGET
        if (key := (record.name, record.design_version, archive.hashes[path])) not in versions:
            target, text = archive.parse(path, Target), archive.read(path).decode()
            versions[key] = rebuilding.add_design(user, record, target, text).pk
        records.append((record, versions[key]))
        size += archive.size(folder + layout.RECORD)
        if size > RECORD_BYTES_AT_ONCE or number == count:
            yield records
            records, size = [], 0
