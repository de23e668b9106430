"""Taking in phases, in as many requests as the sender likes, until a run takes them over."""

from collections.abc import Sequence

from django.core.files import File
from django.db import transaction

from hologen.errors import InputError
from labsite.accounts.models import User
from labsite.core.database import locked_row
from labsite.rigs.access import Unavailable, require_in_service
from labsite.rigs.models import Rig
from labsite.runs import rounds
from labsite.runs.lifecycle import hooks
from labsite.runs.lifecycle.submit import require_room
from labsite.runs.models import Upload
from labsite.runs.phases.reading import open_phases

MOST_PHASES = 10_000


def begin(user: User, rig: Rig, files: Sequence[File]) -> Upload:
    require_in_service(rig)
    if not rig.description:
        raise Unavailable(f"{rig} has never been online, so the size of its SLM is not known.")
    upload = Upload(owner=user, rig=rig)
    hashes, size = _store(upload, files)
    with transaction.atomic():
        hooks.uploading(user, size)
        upload.phases, upload.reserved_bytes = hashes, size
        upload.save()
    return upload


def extend(upload: Upload, files: Sequence[File], first: int) -> Upload:
    """`first` keeps a request that was lost, or sent twice, from shifting the phases after it."""
    _require_next(upload, first)
    hashes, size = _store(upload, files)
    with transaction.atomic():
        hooks.uploading(upload.owner, size)
        try:
            upload = locked_row(Upload, upload.pk)
        except Upload.DoesNotExist:
            raise Unavailable(f"{upload} has just been used or deleted. Start a new upload.") from None
        _require_next(upload, first)
        upload.phases += hashes
        upload.reserved_bytes += size
        upload.save()
    return upload


def _require_next(upload: Upload, first: int) -> None:
    if first != (count := len(upload.phases)):
        raise Unavailable(f"{upload} has {count:,} phases so far. Send first={count}, not {first}.")


def _store(upload: Upload, files: Sequence[File]) -> tuple[list[str], int]:
    """The hashes of the files' phases, and the bytes that they count for."""
    optics = upload.rig.bench.optics
    room, count, opened = MOST_PHASES - len(upload.phases), 0, []
    for file in files:
        opened.append(open_phases(file, file.name or "The file", optics, room - count))
        if (count := count + opened[-1].count) > room:
            raise InputError(f"That is more than the {MOST_PHASES:,} phases that a batch may have. Split it.")
    size = count * optics.width * optics.height
    with transaction.atomic():
        require_room(upload.owner, 0, size)
        hooks.uploading(upload.owner, size)
    hashes: list[str] = []
    try:
        for each in opened:
            hashes.extend(map(rounds.put_levels, each.phases))
    finally:
        hooks.uploaded(hashes)
    return hashes, size
