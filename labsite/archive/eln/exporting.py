"""What goes into an archive. One run at a time is in memory, and none of its frames whole."""

import hashlib
import json
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass

from django.db.models import F, QuerySet
from django.utils.text import slugify

from labsite import storage
from labsite.accounts.models import User
from labsite.archive import manifests
from labsite.archive.access import runs_in, visible_collections
from labsite.archive.eln import describing, layout
from labsite.archive.eln.crate import Crate, Node, file_node
from labsite.archive.eln.zipping import Entry, zipped
from labsite.archive.models import Collection
from labsite.designs.models import DesignVersion
from labsite.reports import facts
from labsite.reports.printable import printable
from labsite.rigs.access import Unavailable
from labsite.runs.access import visible_runs
from labsite.runs.models import FINAL, Run


@dataclass(frozen=True)
class Export:
    name: str
    run_ids: Sequence[int]
    description: str = ""
    collections: Sequence[Collection] = ()
    design_version_ids: Sequence[int] = ()

    def pieces(self) -> Iterator[bytes]:
        return zipped(slugify(self.name)[:60] or "hololab", self._entries())

    def _entries(self) -> Iterator[Entry]:
        crate = Crate()
        for number, pk in enumerate(self.run_ids, 1):
            yield from _run_entries(crate, layout.run_folder(number), pk)
        for number, pk in enumerate(self.design_version_ids, 1):
            target = DesignVersion.objects.get(pk=pk).target_json.encode()
            crate.add_part((yield from _made(layout.design_file(number), target)))
        contents = describing.contents(self.run_ids, len(self.design_version_ids), self.collections)
        crate.add_part((yield from _made(layout.CONTENTS, describing.as_json(contents))))
        metadata = json.JSONEncoder(indent=1).iterencode(crate.metadata(self.name, self.description))
        yield layout.METADATA, map(str.encode, metadata)


def of_run(run: Run) -> Export:
    if not run.finished:
        raise Unavailable(f"{run} is not finished. Export it once it has ended.")
    return Export(facts.name_of(run), [run.pk])


def of_collection(user: User, collection: Collection) -> Export:
    run_ids = _ids(_finished(runs_in(user, collection)))
    return Export(collection.name, run_ids, collection.description, [collection])


def of_all_work(user: User) -> Export:
    """A person's finished runs and collections, and the designs that none of those runs has as they are."""
    runs = _finished(visible_runs(user).filter(owner=user))
    newest = DesignVersion.objects.filter(
        design__owner=user, design__trashed=False, number=F("design__version_number")
    )
    return Export(
        "All my work",
        _ids(runs),
        collections=list(visible_collections(user).filter(owner=user).order_by("pk")),
        design_version_ids=_ids(newest.exclude(pk__in=runs.values("design_version"))),
    )


def _finished(runs: QuerySet[Run]) -> QuerySet[Run]:
    return runs.filter(state__in=FINAL, design_version__isnull=False)


def _ids(rows: QuerySet) -> list[int]:
    return list(rows.order_by("pk").values_list("pk", flat=True))


def _run_entries(crate: Crate, folder: str, pk: int) -> Iterator[Entry]:
    run = manifests.with_parts(Run.objects.all()).get(pk=pk)
    assert run.design_version is not None
    record = describing.run_record(run)
    texts = {
        layout.TARGET: run.design_version.target_json,
        "record.json": manifests.record_of(run),
        layout.MANIFEST: manifests.run_manifest(run),
    }
    if run.report:
        texts["report.html"] = printable(run, as_made=True)
    files = [(yield from _made(folder + layout.RECORD, describing.as_json(record)))]
    for name, text in texts.items():
        files.append((yield from _made(folder + name, text.encode())))
    # These are the hashes on record, so a file that has rotted here is refused wherever it is imported.
    for name, sha256 in manifests.stored_files(run).items():
        files.append(file_node(folder + name, sha256, storage.size(sha256)))
        yield folder + name, storage.chunks(sha256)
    crate.add_run(folder, record, files, run.imported)


def _made(path: str, data: bytes) -> Generator[Entry, None, Node]:
    yield path, [data]
    return file_node(path, hashlib.sha256(data).hexdigest(), len(data))
