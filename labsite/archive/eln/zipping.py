"""A ZIP that is handed on while it is written."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from zipstream import ZIP_DEFLATED, ZipStream

from labsite.core import storage
from labsite.core.downloads import in_turns
from labsite.runs.files import title_of
from labsite.runs.models import Run

PACKED = (".png", ".gz")
# A usual run fits. Every download under way may hold this much.
HELD_BYTES = 16 * 2**20


class Member(NamedTuple):
    path: str
    data: bytes | Iterator[bytes]
    size: int
    sha256: str


def made(path: str, data: bytes) -> Member:
    return Member(path, data, len(data), hashlib.sha256(data).hexdigest())


def stored(run: Run, folder: str, hashes: dict[str, str]) -> list[Member]:
    """Raises `DamagedFile` before any of the files is handed on.

    Unpacking is most of an export's work, so what was read for that check is kept while there is room.
    """
    sizes: dict[str, int] = {}
    held: dict[str, bytes] = {}
    room = HELD_BYTES
    for name, sha256 in hashes.items():
        if sha256 in sizes:
            continue
        pieces, sizes[sha256] = [], 0
        for piece in storage.chunks(sha256, title_of(run, name.removeprefix("files/"))):
            sizes[sha256] += len(piece)
            pieces += [piece] if sizes[sha256] <= room else []
        if sizes[sha256] <= room:
            held[sha256], room = b"".join(pieces), room - sizes[sha256]
    return [
        Member(folder + name, held.get(sha256) or storage.chunks(sha256), sizes[sha256], sha256)
        for name, sha256 in hashes.items()
    ]


def zipped(root: str, members: Iterable[Member]) -> Iterator[bytes]:
    def pieces() -> Iterator[bytes]:
        # Readers that do not seek cannot find the end of a member unless it is deflated.
        archive = ZipStream(compress_type=ZIP_DEFLATED)
        for path, data, size, _ in members:
            # Camera noise gains nothing from a slower level.
            archive.add(data, f"{root}/{path}", size=size, compress_level=0 if path.endswith(PACKED) else 1)
            yield from archive.all_files()
        yield from archive.footer()

    return in_turns(pieces())
