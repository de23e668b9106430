"""Rows from checked records. They belong to whoever imports them, and point to nothing else in this lab.

Drafting does the work and needs no database. Saving only inserts, since SQLite has one writer at a time.
"""

from collections.abc import Callable
from dataclasses import dataclass

from hologen.errors import InputError
from hologen.target import Target
from labsite.accounts import audit
from labsite.accounts.models import User
from labsite.archive import collecting
from labsite.archive.eln.records import CollectionRecord, RunRecord
from labsite.archive.models import Collection, Entry, Seal, Tag, Terms
from labsite.archive.seals import sealing
from labsite.archive.seals.manifests import Rows, digest, run_manifest
from labsite.archive.search import catalogue
from labsite.designs.models import Design, DesignVersion
from labsite.designs.versions import UNTITLED, summary
from labsite.reports.models import Note
from labsite.rigs.foreign_rigs import foreign_rig
from labsite.rigs.models import Calibration
from labsite.runs.models import Frame, Round, Run, RunFile

REBUILT = {"name", "design_version", "rig", "calibrations", "rounds", "files", "notes", "tags", "terms"}
Pin = Run.calibrations.through


@dataclass
class RunDraft:
    """Unsaved rows, without their design. Only a sealed run has a manifest."""

    run: Run
    rig_name: str
    rows: Rows
    notes: list[Note]
    revisions: list[tuple[Note, Note]]
    tags: list[Tag]
    entry: Entry
    manifest: str
    terms: Terms | None


def draft_design(user: User, name: str, number: int, target: Target, target_json: str) -> DesignVersion:
    name = name.replace("\0", "").strip() or UNTITLED
    return DesignVersion(
        design=Design(owner_id=user.pk, name=name, version_number=number),
        number=number,
        author_id=user.pk,
        target_json=target_json,
        summary=summary(target),
        note="Imported",
    )


def draft_run(
    user: User,
    record: RunRecord,
    version: DesignVersion | None,
    seal: str | None,
    size_of: Callable[[str], int],
) -> RunDraft:
    """`seal` is the hash of the archive's manifest of the run."""
    fields = record.model_dump(exclude=REBUILT)
    fields["origin"]["sealed_at"] = record.origin.sealed_at and record.origin.sealed_at.isoformat()
    run = Run(owner_id=user.pk, design_version=version, imported=True, reserved_bytes=0, **fields)
    rows = _rows(run, record)
    manifest = run_manifest(run, rows) if record.origin.sealed_at else ""
    if manifest and digest(manifest) != seal:
        raise InputError(
            f"Run {record.origin.id} has been changed since it was sealed: it differs from its manifest."
        )
    notes = [
        Note(
            run=run,
            author_id=user.pk,
            foreign_author=each.author or "Unknown",
            text=each.text,
            created_at=each.created_at,
        )
        for each in record.notes
    ]
    revisions = [
        (notes[k], notes[each.revises]) for k, each in enumerate(record.notes) if each.revises is not None
    ]
    tags = [Tag(run=run, name=name) for name in sorted(record.tags)]
    entry = catalogue.entry_of(run, rows, catalogue.words_of(run, tags, notes), size_of)
    run.design_version = None
    terms = Terms(run=run, **dict(record.terms)) if record.terms else None
    return RunDraft(run, record.rig, rows, notes, revisions, tags, entry, manifest, terms)


def _rows(run: Run, record: RunRecord) -> Rows:
    rounds = []
    for number, each in enumerate(record.rounds):
        visit = Round(run=run, number=number, **each.model_dump(exclude={"frames"}))
        rounds.append(
            (visit, [Frame(round=visit, index=k, **dict(row)) for k, row in enumerate(each.frames)])
        )
    files = [RunFile(run=run, **dict(file)) for file in record.files]
    return Rows(files, [Calibration(**dict(row)) for row in record.calibrations], rounds)


def save_design(version: DesignVersion) -> DesignVersion:
    version.design.save()
    version.save()
    return version


def save_runs(user: User, drafts: list[RunDraft], stored_sizes: dict[str, int]) -> None:
    """Each run has been given its design."""
    for draft in drafts:
        rig = draft.run.rig = draft.entry.rig = foreign_rig(
            draft.rig_name, draft.run.simulated, draft.run.bench
        )
        for calibration in draft.rows.calibrations:
            calibration.rig = rig
    runs = Run.objects.bulk_create(draft.run for draft in drafts)
    for draft in drafts:
        draft.entry.run = draft.run
        draft.entry.stored_bytes = catalogue.room_taken(draft.run, draft.rows, stored_sizes.__getitem__)
    Entry.objects.bulk_create(draft.entry for draft in drafts)
    pins = [(draft.run, row) for draft in drafts for row in draft.rows.calibrations]
    Calibration.objects.bulk_create(row for _, row in pins)
    Pin.objects.bulk_create(Pin(run_id=run.pk, calibration_id=row.pk) for run, row in pins)
    rounds = [each for draft in drafts for each in draft.rows.rounds]
    Round.objects.bulk_create(visit for visit, _ in rounds)
    Frame.objects.bulk_create(frame for _, frames in rounds for frame in frames)
    RunFile.objects.bulk_create(file for draft in drafts for file in draft.rows.files)
    Tag.objects.bulk_create(tag for draft in drafts for tag in draft.tags)
    Terms.objects.bulk_create(draft.terms for draft in drafts if draft.terms)
    Note.objects.bulk_create(note for draft in drafts for note in draft.notes)
    revisions = [each for draft in drafts for each in draft.revisions]
    for note, revised in revisions:
        note.revises = revised
    Note.objects.bulk_update([note for note, _ in revisions], ["revises"])
    audit.record_each(user, "imported", runs, lambda run: f"Run {run.origin['id']} of {run.origin['lab']}")
    # A new seal has the old hash, and today's date: this lab cannot vouch for an earlier one.
    sealed = [draft for draft in drafts if draft.manifest]
    Seal.objects.bulk_create(sealing.new_seal(user, draft.manifest, run=draft.run) for draft in sealed)
    audit.record_each(user, "sealed", [draft.run for draft in sealed])


def add_collection(user: User, record: CollectionRecord, run_ids: set[int]) -> Collection:
    collection = collecting.make_collection(user, **record.model_dump(exclude={"runs", "sealed", "terms"}))
    if record.terms:
        Terms.objects.create(collection=collection, **dict(record.terms))
    collection.runs.set(run_ids)
    if record.sealed:
        sealing.fix_collection(user, collection)
    return collection
