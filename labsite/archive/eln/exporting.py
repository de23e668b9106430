"""What goes into an archive. A batch of runs at a time is in memory, and none of their frames whole."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.db.models import F, QuerySet
from django.utils.text import slugify

from labsite.accounts.models import User
from labsite.accounts.notifications import tell
from labsite.archive.access import runs_in
from labsite.archive.eln import describing, layout
from labsite.archive.eln.crate import Crate, file_node
from labsite.archive.eln.entries import entry_of
from labsite.archive.eln.zipping import Member, made, stored, zipped
from labsite.archive.models import Collection, Terms, TimeStamp, terms_of
from labsite.archive.seals import manifests
from labsite.archive.terms import NAMELESS, public_name
from labsite.core.storage import DamagedFile
from labsite.designs.models import DesignVersion
from labsite.reports import facts
from labsite.reports.printable import parts_of, printable
from labsite.rigs.access import Unavailable
from labsite.runs.access import visible_runs
from labsite.runs.models import FINAL, Right, Run

# Each comes with its target, which may have megabytes.
RUNS_AT_ONCE = 20


@dataclass(frozen=True)
class Export:
    """A `public` one has no notes or tags. `terms` hold for the whole, and `beside` are further files."""

    name: str
    runs: QuerySet[Run]
    collections: QuerySet[Collection] = field(default_factory=Collection.objects.none)
    versions: QuerySet[DesignVersion] = field(default_factory=DesignVersion.objects.none)
    description: str = ""
    terms: Terms | None = None
    public: bool = False
    beside: dict[str, bytes] = field(default_factory=dict)

    def pieces(self, user: User) -> Iterator[bytes]:
        members = self._members(user, _ids(self.runs), _ids(self.versions))
        return zipped(slugify(self.name)[:40] or "hololab", members)

    def _members(self, user: User, run_ids: list[int], version_ids: list[int]) -> Iterator[Member]:
        """What is damaged, or deleted meanwhile, is left out and named. The rest is a whole archive."""
        crate, left_out = Crate(), []
        exported: list[int] = []
        for pk, run in _loaded(run_ids):
            try:
                members = _run_members(crate, layout.run_folder(len(exported) + 1), run, self)
            except Run.DoesNotExist:
                left_out.append(f"Run {pk} is left out. It was deleted during the export.")
            except DamagedFile as error:
                left_out.append(f"Run {pk} is left out. {error}")
            else:
                exported.append(pk)
                yield from members
        for number, pk in enumerate(version_ids, 1):
            target = DesignVersion.objects.get(pk=pk).target_json.encode()
            yield _part(crate, layout.design_file(number), target)
        contents = describing.contents(exported, len(version_ids), self.collections, self.terms)
        yield _part(crate, layout.CONTENTS, describing.as_json(contents))
        stamps = TimeStamp.objects.filter(seal__collection__in=self.collections.values("pk"))
        for number, stamp in enumerate(stamps.order_by("seal__collection"), 1):
            yield _part(crate, layout.collection_time_stamp(number), bytes(stamp.reply))
        yield from (_part(crate, path, data) for path, data in self.beside.items())
        if left_out:
            yield _part(crate, layout.LEFT_OUT, "".join(f"{line}\n" for line in left_out).encode())
            subject = f"Your export lacks {len(left_out):,} of its {len(run_ids):,} runs"
            tell([user], subject, f"{left_out[0]} The file {layout.LEFT_OUT} in the archive names each.")
        metadata = crate.metadata(self.name, self.description, self.terms or Terms())
        yield made(layout.METADATA, json.dumps(metadata, ensure_ascii=False, indent=1).encode())


def of_run(run: Run) -> Export:
    if not run.finished:
        raise Unavailable(f"{run} is not finished. Export it once it has ended.")
    manifests.check_files(run)
    return Export(facts.name_of(run), Run.objects.filter(pk=run.pk), terms=terms_of(run))


def of_collection(user: User, collection: Collection) -> Export:
    runs, itself = _finished(runs_in(user, collection)), Collection.objects.filter(pk=collection.pk)
    terms = terms_of(collection)
    if terms.licence and runs.exclude(pk__in=visible_runs(collection.owner, Right.MANAGE)).exists():
        terms = Terms(creators=terms.creators)  # Nobody licenses another's work.
    return Export(collection.name, runs, itself, description=collection.description, terms=terms)


def of_all_work(user: User) -> Export:
    """A person's finished runs and collections, and the designs that none of those runs has as they are."""
    runs = _finished(user.runs.filter(binned_at=None))
    newest = DesignVersion.objects.filter(
        design__owner=user, design__trashed=False, number=F("design__version_number")
    )
    never_run = newest.exclude(pk__in=runs.exclude(design_version=None).values("design_version"))
    return Export("All my work", runs, user.collections.filter(binned_at=None), never_run)


def _finished(runs: QuerySet[Run]) -> QuerySet[Run]:
    return runs.filter(state__in=FINAL, operators_only=False)


def _ids(rows: QuerySet) -> list[int]:
    return list(rows.order_by("pk").values_list("pk", flat=True))


def _loaded(run_ids: list[int]) -> Iterator[tuple[int, Run | None]]:
    runs = Run.objects.select_related("seal__time_stamp", "owner", "rig", "terms").prefetch_related("tags")
    for batch in manifests.batches(run_ids, RUNS_AT_ONCE):
        found = manifests.with_parts(runs).in_bulk(batch)
        yield from ((pk, found.get(pk)) for pk in batch)


def _run_members(crate: Crate, folder: str, run: Run | None, export: Export) -> list[Member]:
    record = run and describing.run_record(run)
    # If it is still there after its rows were read, none of them had gone.
    if not (run and record and Run.objects.filter(pk=run.pk).exists()):
        raise Run.DoesNotExist
    kept, parts, public = stored(run, folder, manifests.stored_files(run)), parts_of(run), export.public
    if public:
        record |= {"notes": [], "tags": [], "terms": export.terms and describing.terms_record(export.terms)}
        if public_name(facts.author_of(run)) == NAMELESS:
            record["origin"] = record["origin"] | {"author": NAMELESS}
            parts["provenance"] = facts.without_author(parts["provenance"])
    texts = manifests.sealed_texts(run)
    texts[layout.MANIFEST] = run.seal.manifest if hasattr(run, "seal") else manifests.run_manifest(run)
    if run.report:
        texts[layout.REPORT] = printable(run, as_made=True, notes=not public, parts=parts)
    files = {layout.RECORD: describing.as_json(record)} | {
        name: text.encode() for name, text in texts.items()
    }
    if hasattr(run, "seal") and hasattr(run.seal, "time_stamp"):
        files[layout.TIME_STAMP] = bytes(run.seal.time_stamp.reply)
    entry = entry_of(run, folder, record, parts)
    members = [made(folder + name, data) for name, data in files.items()] + entry.pictures + kept
    vouched = not (public or run.imported or run.owner.anonymised)
    crate.add_run(folder, record, entry, members, run.owner.email if vouched else "")
    return members


def _part(crate: Crate, path: str, data: bytes) -> Member:
    crate.add_part(file_node(member := made(path, data)))
    return member
