"""Bytes stored under their SHA-256, in any Django storage."""

import hashlib
import uuid
from collections.abc import Iterator
from pathlib import Path

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage
from django.dispatch import Signal

CHUNK_BYTES = 2**20

# Send it with `sha256` before looking whether a file is stored, so that it is not deleted behind you.
wanted = Signal()


class WholeFileStorage(FileSystemStorage):
    """A file takes its name only once it is whole, so a crash leaves no half file under a hash."""

    def _save(self, name: str, content: File) -> str:
        draft = super()._save(f"{name}.{uuid.uuid4().hex}.part", content)  # type: ignore[misc]
        Path(self.path(draft)).replace(self.path(name))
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
