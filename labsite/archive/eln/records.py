"""The two kinds of JSON file from which another lab rebuilds its rows. Reading one trusts nothing in it.

What a seal covers is kept as it was written. Today's models only say whether the lab can read it: the
defaults that they would fill in, and the fields that they would drop, would change its hash.
"""

import json
from datetime import UTC, datetime
from functools import partial
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, AwareDatetime, BaseModel, Field, model_validator

from hologen.analysis.figures import SOURCES
from hologen.analysis.record import Report
from hologen.procedures import Bench, Capture, all_procedures
from hologen.procedures.bench.playback import Playback
from hologen.procedures.summary import Summary
from labsite.archive import terms
from labsite.archive.models import MOST_COLLECTIONS
from labsite.rigs.models import Calibration
from labsite.runs.models import has_nul

MOST_RUNS = 1000
# Every release has written these, so pages take them for granted.
FIGURES = {"efficiency", "uniformity", "spread", "crosstalk", "crosstalk_matrix", "psnr_db", "ssim", "planes"}

Item = TypeVar("Item")
Many = Annotated[list[Item], Field(fail_fast=True)]
Json = dict[str, Any]
Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
Count = Annotated[int, Field(ge=0, lt=2**30)]
Word = Annotated[str, Field(max_length=32)]
Line = Annotated[str, Field(max_length=500)]
Time = Annotated[
    AwareDatetime, Field(ge=datetime(2000, 1, 1, tzinfo=UTC), le=datetime(3000, 1, 1, tzinfo=UTC))
]
# A download's type follows from its name, so none of these may be one that a browser runs.
FileName = Annotated[
    str,
    Field(
        max_length=100,
        pattern=r"^([a-z0-9-]+\.(png|tif|csv|u16\.gz|f32\.gz)|repeat\.json|weights\.safetensors)$",
    ),
]


def _read_by(model: type[BaseModel], data: Json) -> Json:
    """Strictly, or a number might be kept as text."""
    model.model_validate_json(json.dumps(data), strict=True)
    return data


def as_written(model: type[BaseModel]) -> AfterValidator:
    return AfterValidator(partial(_read_by, model))


class Storable(BaseModel):
    @model_validator(mode="after")
    def fits_every_database(self) -> Self:
        if has_nul(self.model_dump()):
            raise ValueError("A text has a NUL character")
        return self


class Origin(BaseModel):
    """What the archive says of where the run was made."""

    lab: Line
    id: int = Field(ge=0, lt=2**53)
    author: Line
    sealed_at: Time | None


class Readback(BaseModel, extra="forbid"):
    z_um: float
    exposure_ms: float


class FrameRecord(BaseModel):
    sha256: Hash
    readback: Annotated[Json, as_written(Readback)]
    plane: Count | None
    preview_sha256: Hash | Literal[""]


class HologramRecord(BaseModel):
    method: Word
    passes: int
    seconds: float
    sha256: Hash
    later_sha256: Many[Hash] = []


class RoundRecord(BaseModel):
    label: str = Field(max_length=200)
    patterns: Many[Hash]
    uncorrected: bool = False
    captures: Many[Annotated[Json, as_written(Capture)]]
    playback: Annotated[Json, as_written(Playback)] | None = None
    notes: Json
    hologram: Annotated[Json, as_written(HologramRecord)] | None
    figures: dict[str, int | float]
    began_at: Time | None
    ended_at: Time | None
    frames: Many[FrameRecord]

    @model_validator(mode="after")
    def is_consistent(self) -> Self:
        if len(self.frames) > len(self.captures):
            raise ValueError("There are more frames than captures")
        if not all(0 <= Capture(**capture).pattern < len(self.patterns) for capture in self.captures):
            raise ValueError("A capture shows a pattern that the round does not have")
        return self


class CalibrationRecord(BaseModel):
    kind: Word
    version: Count
    source: Calibration.Source
    bench_digest: str = Field(max_length=64)
    sha256: Hash
    created_at: Time


class FileRecord(BaseModel):
    name: FileName
    sha256: Hash


class NoteRecord(BaseModel):
    author: Line
    text: str = Field(max_length=10_000)
    created_at: Time
    revises: Count | None = Field(description="The place in the list of the note's first wording")


class TermsRecord(BaseModel):
    licence: Word
    creators: str = Field(max_length=10_000)

    @model_validator(mode="after")
    def can_be_read(self) -> Self:
        terms.check(self.licence, self.creators)
        return self


class RunRecord(Storable):
    """run.json. Rounds and frames are numbered by their places."""

    name: str
    origin: Origin
    design_version: Count | None
    rig: Line
    procedure: Word
    parameters: Json
    method: Word
    seed: int = Field(ge=0, lt=2**32)
    phases: Many[Hash] = []
    longest_s: float
    simulated: bool
    bench: Annotated[Json, as_written(Bench)]
    software_version: str = Field(max_length=64)
    state: Literal["done", "failed", "cancelled"]
    error: str
    result: Annotated[Json, as_written(Summary)] | None
    report: Annotated[Json, as_written(Report)] | None
    created_at: Time
    started_at: Time | None
    finished_at: Time
    calibrations: Many[CalibrationRecord]
    rounds: Many[RoundRecord] = Field(max_length=1000)
    files: Many[FileRecord]
    notes: Many[NoteRecord] = Field(max_length=10_000)
    tags: Many[Annotated[str, Field(min_length=1, max_length=50)]] = Field(max_length=1000)
    terms: TermsRecord | None = None

    @model_validator(mode="after")
    def is_consistent(self) -> Self:
        done, designed, reported = (
            self.state == "done",
            self.design_version is not None,
            self.report is not None,
        )
        # Of a procedure that this lab does not have, the record is all that there is to go by.
        if procedure := all_procedures().get(self.procedure):
            fits = procedure.takes_target == designed or not (designed or procedure.needs_target)
            if procedure.operators_only or not fits or procedure.takes_phases != bool(self.phases):
                raise ValueError(f"This lab's procedure {self.procedure!r} makes no such run")
            _read_by(procedure.parameters, self.parameters)
        expected = done and designed and (procedure.report if procedure else reported)
        if reported != expected or (done and self.result is None):
            raise ValueError("A run has a report if it is done, and only then")
        if self.report and any(FIGURES - self.report[source].keys() for source in SOURCES):
            raise ValueError("The report lacks some of its figures")
        if {self.bench["simulated"], (self.report or self.bench)["simulated"]} != {self.simulated}:
            raise ValueError("The run, its rig and its report disagree on whether the rig was simulated")
        for names in ([file.name for file in self.files], [row.kind for row in self.calibrations], self.tags):
            if len(set(names)) < len(names):
                raise ValueError("A file, a calibration or a tag is listed twice")
        if any(note.revises is not None and note.revises >= k for k, note in enumerate(self.notes)):
            raise ValueError("A note revises one that does not come before it")
        return self


class CollectionRecord(BaseModel):
    name: str = Field(min_length=1, max_length=200)
    description: str = Field(max_length=10_000)
    created_at: Time
    sealed: bool
    runs: set[int] = Field(fail_fast=True)
    terms: TermsRecord | None = None


class Contents(Storable):
    """hololab.json. Runs and designs are numbered from 1, as their folders and files are."""

    format: Literal[1]
    runs: int = Field(ge=0, le=MOST_RUNS)
    designs: int = Field(ge=0, le=MOST_RUNS, description="Those that no run here has as they are now")
    collections: Many[CollectionRecord] = Field(max_length=MOST_COLLECTIONS)
    repeats: dict[int, int] = Field(description="From a run to the one that it repeats")

    @model_validator(mode="after")
    def is_consistent(self) -> Self:
        named = {*self.repeats, *self.repeats.values()}.union(*(each.runs for each in self.collections))
        if not named <= set(range(1, self.runs + 1)):
            raise ValueError("A collection or a repeat names a run that is not in the archive")
        return self
