"""Bytes stored under their SHA-256, in any Django storage."""

import hashlib
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage
from django.dispatch import Signal

CHUNK_BYTES = 2**20
DRAFTS = "drafts"
# A draft this old was left by a writer that was killed.
ABANDONED_S = 3600

# Send it with `sha256` before looking whether a file is stored, so that it is not deleted behind you.
wanted = Signal()


class WholeFileStorage(FileSystemStorage):
    """A file takes its name only once it is whole, so a crash leaves no half file under a hash."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for draft in Path(self.location, DRAFTS).glob("*.part"):
            with suppress(OSError):
                if draft.stat().st_mtime < time.time() - ABANDONED_S:
                    draft.unlink()

    def _save(self, name: str, content: File) -> str:
        draft = Path(self.path(f"{DRAFTS}/{uuid.uuid4().hex}.part"))
        try:
            super()._save(f"{DRAFTS}/{draft.name}", content)  # type: ignore[misc]
            Path(self.path(name)).parent.mkdir(exist_ok=True)
            draft.replace(self.path(name))
        finally:
            draft.unlink(missing_ok=True)
        return name

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name


def path_of(sha256: str) -> str:
    return f"{sha256[:2]}/{sha256}"


def put(data: bytes) -> str:
    sha256 = hashlib.sha256(data).hexdigest()
    put_file(ContentFile(data), sha256)
    return sha256


def put_file(file: File, sha256: str) -> None:
    """The caller has checked the hash."""
    wanted.send(None, sha256=sha256)
    if not default_storage.exists(path_of(sha256)):
        default_storage.save(path_of(sha256), file)


def size(sha256: str) -> int:
    return default_storage.size(path_of(sha256))


def chunks(sha256: str) -> Iterator[bytes]:
    with default_storage.open(path_of(sha256)) as file:
        yield from file.chunks(CHUNK_BYTES)


def get(sha256: str) -> bytes:
    with default_storage.open(path_of(sha256)) as file:
        return file.read()


def is_intact(sha256: str) -> bool:
    try:
        with default_storage.open(path_of(sha256)) as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == sha256
    except OSError:
        return False
