"""Rows from checked records. They belong to whoever imports them, and point to nothing else in this lab."""

from hologen.errors import InputError
from hologen.target import Target
from labsite.accounts import audit
from labsite.accounts.models import User
from labsite.archive import collecting, seals
from labsite.archive.eln.records import CollectionRecord, RunRecord
from labsite.archive.models import Collection, Tag
from labsite.designs.models import Design, DesignVersion
from labsite.designs.versions import summary
from labsite.reports.models import Note
from labsite.rigs.models import Calibration
from labsite.rigs.stand_ins import stand_in
from labsite.runs.models import Frame, Round, Run, RunFile

REBUILT = {"name", "design_version", "rig", "calibrations", "rounds", "files", "notes", "tags"}
Pin = Run.calibrations.through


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


def add_runs(user: User, records: list[tuple[RunRecord, int]]) -> list[Run]:
    """Each record comes with its design version's id. They are not in the catalogue yet."""
    runs = Run.objects.bulk_create([_run(user, *each) for each in records])
    pairs = [(run, record) for run, (record, _) in zip(runs, records, strict=True)]
    pins = [(run, Calibration(rig=run.rig, **dict(row))) for run, each in pairs for row in each.calibrations]
    Calibration.objects.bulk_create(calibration for _, calibration in pins)
    Pin.objects.bulk_create(Pin(run=run, calibration=calibration) for run, calibration in pins)
    _add_rounds(pairs)
    RunFile.objects.bulk_create(RunFile(run=run, **dict(file)) for run, each in pairs for file in each.files)
    Tag.objects.bulk_create(Tag(run=run, name=name) for run, each in pairs for name in each.tags)
    _add_notes(pairs)
    audit.record_each(user, "imported", runs, lambda run: f"Run {run.origin['id']} of {run.origin['lab']}")
    return runs


def _run(user: User, record: RunRecord, version_id: int) -> Run:
    rig = stand_in(record.rig, record.simulated, record.bench)
    fields = record.model_dump(exclude=REBUILT)
    fields["origin"]["sealed_at"] = record.origin.sealed_at and record.origin.sealed_at.isoformat()
    return Run(owner=user, rig=rig, design_version_id=version_id, imported=True, reserved_bytes=0, **fields)


def _add_rounds(pairs: list[tuple[Run, RunRecord]]) -> None:
    visits = [
        (Round(run=run, number=number, **visit.model_dump(exclude={"frames"})), visit.frames)
        for run, record in pairs
        for number, visit in enumerate(record.rounds)
    ]
    Round.objects.bulk_create(visit for visit, _ in visits)
    Frame.objects.bulk_create(
        Frame(round=visit, index=index, **dict(frame))
        for visit, frames in visits
        for index, frame in enumerate(frames)
    )


def _add_notes(pairs: list[tuple[Run, RunRecord]]) -> None:
    notes: list[Note] = []
    revisions = []
    for run, record in pairs:
        first = len(notes)
        for each in record.notes:
            fields = {"foreign_author": each.author or "Unknown", "text": each.text}
            notes.append(Note(run=run, author=run.owner, created_at=each.created_at, **fields))
            if each.revises is not None:
                revisions.append((notes[-1], notes[first + each.revises]))
    Note.objects.bulk_create(notes)
    for note, revised in revisions:
        note.revises = revised
    Note.objects.bulk_update([note for note, _ in revisions], ["revises"])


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
