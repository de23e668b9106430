"""Backing up a lab that goes on working."""

import shutil
from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.utils import timezone

import hologen
from labsite import storage
from labsite.archive.backup import tables
from labsite.archive.backup.folder import DATABASE, FILES, INDEX, SECRET, Index, write
from labsite.archive.releasing import named_hashes


def back_up(folder: Path) -> tuple[int, list[str]]:
    """Gives the number of stored files, and the paths of those that were lost or damaged in the lab.

    The database goes first. A file is stored before its row is, and stays for a day after it, so each that
    the snapshot names is still there.
    """
    if not tables.applied_migrations():
        raise CommandError(
            f"There is no lab in {settings.DATA}. Set HOLOLAB_DATA and DATABASE_URL as for it."
        )
    if folder.exists() and any(folder.iterdir()):
        raise CommandError(f"{folder} is not empty. Name a new folder for each backup.")
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    with tables.snapshot():
        migrations = tables.applied_migrations()
        index = Index(
            software_version=hologen.__version__,
            made_at=timezone.now(),
            migrations=migrations,
            database_sha256=write(folder / DATABASE, tables.dump(migrations)),
        )
        hashes = sorted(set(named_hashes()))
    damaged = [storage.path_of(sha256) for sha256 in hashes if not _copy(sha256, folder / FILES)]
    if (settings.DATA / SECRET).exists():
        shutil.copy(settings.DATA / SECRET, folder)
    write(folder / INDEX, [index.model_dump_json(indent=1).encode()])
    return len(hashes), damaged


def _copy(sha256: str, folder: Path) -> bool:
    path = storage.path_of(sha256)
    return default_storage.exists(path) and write(folder / path, storage.chunks(sha256)) == sha256
