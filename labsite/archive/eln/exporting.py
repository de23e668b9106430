"""What goes into an archive. A batch of runs at a time is in memory, and none of their frames whole."""

import hashlib
import json
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field

from django.db.models import F, QuerySet
from django.utils.text import slugify

from labsite import storage
from labsite.accounts.models import User
from labsite.archive import manifests
from labsite.archive.access import runs_in
from labsite.archive.eln import describing, layout
from labsite.archive.eln.crate import Crate, Node, file_node
from labsite.archive.eln.zipping import Entry, zipped
from labsite.archive.models import Collection
from labsite.designs.models import DesignVersion
from labsite.reports import facts
from labsite.reports.printable import printable
from labsite.rigs.access import Unavailable
from labsite.runs.models import FINAL, Run

# Each comes with its target, which may have megabytes.
RUNS_AT_ONCE = 20


@dataclass(frozen=True)
class Export:
    name: str
    runs: QuerySet[Run]
    collections: QuerySet[Collection] = field(default_factory=Collection.objects.none)
    versions: QuerySet[DesignVersion] = field(default_factory=DesignVersion.objects.none)
    description: str = ""

    def pieces(self) -> Iterator[bytes]:
        entries = self._entries(_ids(self.runs), _ids(self.versions))
        return zipped(slugify(self.name)[:40] or "hololab", entries)

    def _entries(self, run_ids: list[int], version_ids: list[int]) -> Iterator[Entry]:
        crate = Crate()
        for number, run in enumerate(_loaded(run_ids), 1):
            yield from _run_entries(crate, layout.run_folder(number), run)
        for number, pk in enumerate(version_ids, 1):
            target = DesignVersion.objects.get(pk=pk).target_json.encode()
            crate.add_part((yield from _made(layout.design_file(number), target)))
        contents = describing.contents(run_ids, len(version_ids), self.collections)
        crate.add_part((yield from _made(layout.CONTENTS, describing.as_json(contents))))
        metadata = crate.metadata(self.name, self.description)
        yield (
            layout.METADATA,
            map(str.encode, json.JSONEncoder(ensure_ascii=False, indent=1).iterencode(metadata)),
        )


def of_run(run: Run) -> Export:
    if not run.finished:
        raise Unavailable(f"{run} is not finished. Export it once it has ended.")
    return Export(facts.name_of(run), Run.objects.filter(pk=run.pk))


def of_collection(user: User, collection: Collection) -> Export:
    runs, itself = _finished(runs_in(user, collection)), Collection.objects.filter(pk=collection.pk)
    return Export(collection.name, runs, itself, description=collection.description)


def of_all_work(user: User) -> Export:
    """A person's finished runs and collections, and the designs that none of those runs has as they are."""
    runs = _finished(user.runs.filter(binned_at=None))
    newest = DesignVersion.objects.filter(
        design__owner=user, design__trashed=False, number=F("design__version_number")
    )
    never_run = newest.exclude(pk__in=runs.values("design_version"))
    return Export("All my work", runs, user.collections.filter(binned_at=None), never_run)


def _finished(runs: QuerySet[Run]) -> QuerySet[Run]:
    return runs.filter(state__in=FINAL, design_version__isnull=False)


def _ids(rows: QuerySet) -> list[int]:
    return list(rows.order_by("pk").values_list("pk", flat=True))


def _loaded(run_ids: list[int]) -> Iterator[Run]:
    runs = Run.objects.select_related("seal", "owner", "rig").prefetch_related("tags")
    for batch in manifests.batches(run_ids, RUNS_AT_ONCE):
        # One that was deleted meanwhile breaks off the download, as the others' numbers would be wrong.
        yield from map(manifests.with_parts(runs).in_bulk(batch).__getitem__, batch)


def _run_entries(crate: Crate, folder: str, run: Run) -> Iterator[Entry]:
    assert run.design_version is not None
    record = describing.run_record(run)
    texts = {
        layout.TARGET: run.design_version.target_json,
        "record.json": manifests.record_of(run),
        layout.MANIFEST: run.seal.manifest if hasattr(run, "seal") else manifests.run_manifest(run),
    }
    if run.report:
        texts["report.html"] = printable(run, as_made=True)
    files = [(yield from _made(folder + layout.RECORD, describing.as_json(record)))]
    for name, text in texts.items():
        files.append((yield from _made(folder + name, text.encode())))
    # These are the hashes on record, so what has changed or rotted here is refused wherever it is imported.
    for name, sha256 in manifests.stored_files(run).items():
        files.append(file_node(folder + name, sha256, storage.size(sha256)))
        yield folder + name, storage.chunks(sha256)
    crate.add_run(folder, record, files, run.imported)


def _made(path: str, data: bytes) -> Generator[Entry, None, Node]:
    yield path, [data]
    return file_node(path, hashlib.sha256(data).hexdigest(), len(data))
