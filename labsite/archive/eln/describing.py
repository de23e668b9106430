"""Rows as the JSON files that `records` reads. They hold no key of this lab, so they are the same in any."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db.models import Model, QuerySet
from pydantic import BaseModel

from labsite.archive.eln import records
from labsite.archive.models import Collection, Terms, terms_of
from labsite.reports import facts
from labsite.reports.models import Repeat
from labsite.runs.models import Run


def notes_of(run: Run) -> list[dict[str, Any]]:
    notes = list(run.notes.select_related("author"))
    places: dict[int | None, int] = {note.pk: place for place, note in enumerate(notes)}
    return [
        _copied(
            note,
            records.NoteRecord,
            author=note.written_by,
            revises=places.get(note.revises_id),
        )
        for note in notes
    ]


def terms_record(terms: Terms) -> dict[str, Any] | None:
    return _copied(terms, records.TermsRecord) if terms.licence or terms.creators else None


def run_record(run: Run) -> dict[str, Any]:
    origin = facts.origin_of(run)
    if hasattr(run, "seal") and not origin["sealed_at"]:  # It was imported, and sealed only here.
        origin = origin | {"sealed_at": run.seal.at}
    return _copied(
        run,
        records.RunRecord,
        name=facts.name_of(run),
        origin=origin,
        design_version=run.design_version and run.design_version.number,
        rig=run.rig.name_at(run.pk),
        calibrations=[_copied(row, records.CalibrationRecord) for row in run.calibrations.all()],
        rounds=[
            _copied(
                visit,
                records.RoundRecord,
                frames=[_copied(frame, records.FrameRecord) for frame in visit.frames.all()],
            )
            for visit in run.rounds.all()
        ],
        files=[_copied(file, records.FileRecord) for file in run.files.all()],
        notes=notes_of(run),
        tags=sorted(tag.name for tag in run.tags.all()),
        terms=terms_record(terms_of(run)),
    )


def contents(
    run_ids: Sequence[int], designs: int, collections: QuerySet[Collection], terms: Terms | None
) -> dict[str, Any]:
    """`terms` take the place of each collection's own."""
    numbers = {pk: number for number, pk in enumerate(run_ids, 1)}
    described = []
    for collection in collections.select_related("seal", "terms").order_by("pk"):
        members = list(collection.runs.values_list("pk", flat=True))
        here = sorted(numbers[pk] for pk in members if pk in numbers)
        sealed = hasattr(collection, "seal") and len(here) == len(members)
        chosen = terms_record(terms or terms_of(collection))
        described.append(
            _copied(collection, records.CollectionRecord, runs=here, sealed=sealed, terms=chosen)
        )
    repeats = Repeat.objects.filter(run__in=run_ids).values_list("run", "original")
    return {
        "format": 1,
        "runs": len(run_ids),
        "designs": designs,
        "collections": described,
        "repeats": {numbers[run]: numbers[original] for run, original in repeats if original in numbers},
    }


def as_json(data: dict[str, Any]) -> bytes:
    # PostgreSQL keeps neither the order of keys nor the sign of a zero.
    alike = json.loads(
        json.dumps(data, default=datetime.isoformat), parse_float=lambda text: float(text) + 0.0
    )
    return json.dumps(alike, sort_keys=True, indent=1, ensure_ascii=False).encode()


def _copied(row: Model, record: type[BaseModel], **given: Any) -> dict[str, Any]:
    return {name: given[name] if name in given else getattr(row, name) for name in record.model_fields}
