"""Backing up a lab that goes on working."""

from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.utils import timezone

import hologen
from labsite.archive.backup import tables
from labsite.archive.backup.folder import DATABASE, FILES, INDEX, SECRET, Index, write
from labsite.archive.seals.manifests import named_hashes
from labsite.core import storage


def back_up(folder: Path) -> tuple[int, list[str]]:
    """Gives the number of stored files, and the paths of those that were lost or damaged in the lab.

    The database goes first. A file is stored before its row is, and stays for a day after it, so each that
    the snapshot names is still there.
    """
    if not tables.applied_migrations():
        raise CommandError(
            f"There is no lab in {settings.DATA}. Set HOLOLAB_DATA and DATABASE_URL to your lab's values."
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
        write(folder / SECRET, [(settings.DATA / SECRET).read_bytes()])
        (folder / SECRET).chmod(0o600)
    storage.sync_folders(*folder.glob(f"{FILES}/??"), *folder.glob(FILES), folder)
    write(folder / INDEX, [index.model_dump_json(indent=1).encode()])
    storage.sync_folders(folder, folder.parent)
    return len(hashes), damaged


def _copy(sha256: str, folder: Path) -> bool:
    """A damaged file is copied too, as most of it may be right and there may be no better copy."""
    path = storage.path_of(sha256)
    with suppress(storage.DamagedFile):  # Unpacked, so that each file of a backup stands by itself.
        return write(folder / path, storage.chunks(sha256)) == sha256
    try:
        file = default_storage.open(path)
    except OSError:
        return False
    with file:
        write(folder / path, file.chunks(storage.CHUNK_BYTES))
    return False
