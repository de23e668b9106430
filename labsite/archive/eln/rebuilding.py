"""Rows from checked records. They belong to whoever imports them, and point to nothing else in this lab."""

from hologen.errors import InputError
from hologen.target import Target
from labsite.accounts.models import User
from labsite.archive import collecting, seals
from labsite.archive.eln.records import CollectionRecord, NoteRecord, RoundRecord, RunRecord
from labsite.archive.models import Collection, Tag
from labsite.designs.models import Design, DesignVersion
from labsite.designs.versions import summary
from labsite.reports.models import Note
from labsite.rigs.models import Calibration
from labsite.rigs.stand_ins import stand_in
from labsite.runs.models import Frame, Run, RunFile

REBUILT = {"name", "design_version", "rig", "calibrations", "rounds", "files", "notes", "tags"}


def add_design(user: User, record: RunRecord, target: Target, target_json: str) -> DesignVersion:
    """The target file is kept byte for byte, as a seal has its hash."""
    design = Design.objects.create(owner=user, name=record.name, version_number=record.design_version)
    return design.versions.create(
        number=record.design_version,
        author=user,
        target_json=target_json,
        summary=summary(target),
        note="Imported",
    )


def add_run(user: User, record: RunRecord, version_id: int) -> Run:
    """It is not in the catalogue yet."""
    rig = stand_in(record.rig, record.simulated, record.bench)
    fields = record.model_dump(exclude=REBUILT)
    fields["origin"]["sealed_at"] = record.origin.sealed_at and record.origin.sealed_at.isoformat()
    run = Run(owner=user, rig=rig, design_version_id=version_id, imported=True, reserved_bytes=0, **fields)
    Run.objects.bulk_create([run])
    pinned = (Calibration(rig=rig, **row.model_dump()) for row in record.calibrations)
    run.calibrations.add(*Calibration.objects.bulk_create(pinned))
    for number, visit in enumerate(record.rounds):
        _add_round(run, number, visit)
    RunFile.objects.bulk_create(RunFile(run=run, **file.model_dump()) for file in record.files)
    Tag.objects.bulk_create(Tag(run=run, name=name) for name in record.tags)
    _add_notes(run, record.notes)
    return run


def _add_round(run: Run, number: int, record: RoundRecord) -> None:
    visit = run.rounds.create(number=number, **record.model_dump(exclude={"frames"}))
    Frame.objects.bulk_create(
        Frame(round=visit, index=index, **frame.model_dump()) for index, frame in enumerate(record.frames)
    )


def _add_notes(run: Run, records: list[NoteRecord]) -> None:
    notes = Note.objects.bulk_create(
        Note(
            run=run,
            author=run.owner,
            foreign_author=each.author or "Unknown",
            text=each.text,
            created_at=each.created_at,
        )
        for each in records
    )
    for note, each in zip(notes, records, strict=True):
        note.revises = None if each.revises is None else notes[each.revises]
    Note.objects.bulk_update([note for note in notes if note.revises], ["revises"])


def seal_again(user: User, manifests: dict[int, str | None]) -> None:
    """`manifests` has the hash of each old seal, by the new run's id.

    The new seal has that hash, and today's date: this lab cannot vouch for an earlier one.
    """
    for pk, sha256 in seals.seal_runs(user, list(manifests)).items():
        if sha256 != manifests[pk]:
            number = Run.objects.get(pk=pk).origin["id"]
            raise InputError(f"Run {number} was sealed, and is no longer as its manifest says.")


def add_collection(user: User, record: CollectionRecord, run_ids: dict[int, int]) -> Collection:
    collection = collecting.make_collection(user, **record.model_dump(exclude={"runs", "sealed"}))
    collection.runs.set(run_ids[number] for number in record.runs)
    if record.sealed:
        seals.seal_collection(user, collection)
    return collection
