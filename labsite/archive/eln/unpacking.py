"""Opening someone's ZIP within limits, and checking every file against its RO-Crate. Nothing is extracted."""

import hashlib
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any
from urllib.parse import unquote

from django.core.files import File
from pydantic import BaseModel, Field

from hologen.errors import InputError, Model, checked
from labsite.archive.eln.layout import CONTENTS, METADATA

MB = 2**20
MOST_ENTRIES = 100_000
LARGEST_INDEX = 16 * MB
LARGEST_ENTRY = 256 * MB
LARGEST_JSON = 64 * MB
EXPANSION = 100
# What macOS puts beside the folder when it zips it
BY_FINDER = ("__MACOSX", ".DS_Store")
# What `zipfile` raises for bytes that are not as it expects
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError, OverflowError)


class _Node(BaseModel):
    id: str = Field(alias="@id")
    sha256: str | None = None
    size: str | int | None = Field(None, alias="contentSize")


class _Graph(BaseModel):
    nodes: list[_Node] = Field(alias="@graph", max_length=2 * MOST_ENTRIES, fail_fast=True)


class _Sipped(File):
    """`zipfile` reads the index in one call, and makes an object of each entry before we can count."""

    def read(self, size: int = -1) -> bytes:
        if size > LARGEST_INDEX:
            raise InputError(f"The archive's list of entries has more than {LARGEST_INDEX // MB} MB.")
        assert self.file is not None
        return self.file.read(size)


@contextmanager
def _damage_named(words: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except DAMAGE as error:
        raise InputError(f"{words} ({str(error)[:100]}).") from error


class Unpacked:
    """`hashes` has each file that the RO-Crate lists, by its path in the folder. Others are ignored."""

    def __init__(self, file: IO[bytes]) -> None:
        size = file.seek(0, os.SEEK_END)
        with _damage_named("This is not an .eln or ZIP file, or it is cut short"):
            self.zip = zipfile.ZipFile(_Sipped(file, "archive"))
        self.entries = _entries_within_limits(self.zip.infolist(), size)
        if METADATA not in self.entries:
            raise InputError(f"The archive has no {METADATA} in its folder, so it is not an .eln file.")
        if CONTENTS not in self.entries:
            raise InputError(
                f"The archive has no {CONTENTS}. Only a file that a Hololab exported can be imported."
            )
        self.hashes: dict[str, str] = {}
        for node in checked_file(METADATA, _Graph, self._read(METADATA)).nodes:
            if node.sha256 is not None:
                self._verify(unquote(node.id).removeprefix("./"), node)

    def _verify(self, path: str, node: _Node) -> None:
        if path not in self.entries or path in self.hashes:
            raise InputError(
                f"The archive's metadata lists {path[:100]!r}, which is missing or listed twice."
            )
        with _damage_named(f"{path} is damaged"), self.open(path) as file:
            self.hashes[path] = hashlib.file_digest(file, "sha256").hexdigest()
        if (self.hashes[path], str(self.size(path))) != (node.sha256, str(node.size)):
            raise InputError(f"{path} is damaged: its SHA-256 or its size is not as the archive lists it.")

    def size(self, path: str) -> int:
        return self.entries[path].file_size

    def open(self, path: str) -> Any:
        return self.zip.open(self.entries[path])

    def _read(self, path: str, largest: int = LARGEST_JSON) -> bytes:
        if self.size(path) > largest:
            raise InputError(f"{path} has more than {largest // MB} MB.")
        with _damage_named(f"{path} is damaged"), self.open(path) as file:
            # In steps, as an entry may unpack to more than it declares.
            return b"".join(iter(lambda: file.read(MB), b""))

    def read(self, path: str, largest: int = LARGEST_JSON) -> bytes:
        if path not in self.hashes:
            raise InputError(f"The archive has no {path}, or its metadata gives no hash of it.")
        return self._read(path, largest)

    def parse(self, path: str, model: type[Model]) -> Model:
        return checked_file(path, model, self.read(path))


def checked_file(path: str, model: type[Model], data: bytes) -> Model:
    try:
        return checked(model, data)
    except InputError as error:
        raise InputError(f"{path} cannot be read. {error}") from None


def _entries_within_limits(infos: list[zipfile.ZipInfo], size: int) -> dict[str, zipfile.ZipInfo]:
    if len(infos) > MOST_ENTRIES:
        raise InputError(f"The archive has {len(infos):,} entries. It may have at most {MOST_ENTRIES:,}.")
    unpacked, allowed = sum(info.file_size for info in infos), max(EXPANSION * size, LARGEST_ENTRY)
    if unpacked > allowed:
        raise InputError(
            f"The archive unpacks to {unpacked // MB:,} MB. "
            f"For safety, a file of this size may unpack to at most {allowed // MB:,} MB."
        )
    entries, roots = {}, set()
    for info in infos:
        name = info.filename[:100]
        root, _, path = info.filename.partition("/")
        if root in BY_FINDER:
            continue
        roots.add(root)
        if not root or "\\" in info.filename or ".." in info.filename.split("/"):
            raise InputError(f"The entry {name!r} leads out of the archive's folder.")
        if info.flag_bits & 1 or info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"The entry {name!r} is encrypted, or packed by another method than Deflate.")
        if info.file_size > LARGEST_ENTRY:
            raise InputError(f"The entry {name!r} has more than {LARGEST_ENTRY // MB} MB.")
        if path in entries:
            raise InputError(f"The archive has {name!r} twice.")
        if path and not info.is_dir():
            entries[path] = info
    if len(roots) != 1:
        raise InputError("An .eln file holds one folder, and nothing beside it.")
    return entries
