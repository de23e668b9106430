"""A ZIP that is handed on while it is written."""

import time
import zipfile
from collections.abc import Iterable, Iterator

from labsite.storage import CHUNK_BYTES

PACKED = (".png", ".gz")
# A path and its bytes, in pieces
Entry = tuple[str, Iterable[bytes]]


class _Outbox(bytearray):
    """It cannot seek, so `zipfile` puts each entry's sizes after its data."""

    def write(self, data: bytes) -> int:
        self.extend(data)
        return len(data)

    def flush(self) -> None:
        pass

    def take(self) -> bytes:
        data = bytes(self)
        self.clear()
        return data


def zipped(root: str, entries: Iterable[Entry]) -> Iterator[bytes]:
    outbox, now = _Outbox(), time.gmtime()[:6]
    with zipfile.ZipFile(outbox, "w") as archive:  # type: ignore[call-overload]
        for path, pieces in entries:
            info = zipfile.ZipInfo(f"{root}/{path}", now)
            if not path.endswith(PACKED):
                info.compress_type = zipfile.ZIP_DEFLATED
                # Camera noise gains nothing from a slower level.
                info._compresslevel = 1  # type: ignore[attr-defined]
            info.external_attr = 0o100644 << 16
            with archive.open(info, "w") as file:
                for piece in pieces:
                    file.write(piece)
                    if len(outbox) >= CHUNK_BYTES:
                        yield outbox.take()
    yield outbox.take()
