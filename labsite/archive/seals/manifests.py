"""All that a run consists of, as hashes. No key of this lab enters, so a manifest holds in any other."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Model, Q, QuerySet

from labsite.core import storage
from labsite.reports.facts import AGREEMENT_FILE
from labsite.rigs.models import Calibration
from labsite.runs.files import in_turn, phases_of, title_of
from labsite.runs.models import Frame, Round, Run, RunFile
from labsite.weights.models import UNFINISHED, Weights, WeightsState

BATCH = 100
# Seals are made of these, so the list never changes.
FACTS = [
    "procedure",
    "parameters",
    "method",
    "seed",
    "simulated",
    "bench",
    "software_version",
    "state",
    "error",
    "result",
    "report",
]


class Rows(NamedTuple):
    """What belongs to a run. The functions here take it for one that is not saved yet."""

    files: list[RunFile]
    calibrations: list[Calibration]
    rounds: list[tuple[Round, list[Frame]]]


def rows_of(run: Run) -> Rows:
    rounds = [(visit, list(visit.frames.all())) for visit in run.rounds.all()]
    return Rows(list(run.files.all()), list(run.calibrations.all()), rounds)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def with_parts(runs: QuerySet[Run]) -> QuerySet[Run]:
    """Loads all that the functions here read."""
    return runs.select_related("design_version").prefetch_related("files", "calibrations", "rounds__frames")


def batches(run_ids: Iterable[int], size: int = BATCH) -> list[list[int]]:
    """As many runs as are loaded at once, in the order in which everyone locks them."""
    ids = sorted(run_ids)
    return [ids[start : start + size] for start in range(0, len(ids), size)]


def locked(run_ids: list[int]) -> QuerySet[Run]:
    """With their parts. Until the transaction ends, nobody else seals, bins, restores or deletes them."""
    runs = Run.objects.select_for_update(of=["self"], no_key=True)
    return with_parts(runs.filter(pk__in=run_ids).order_by("pk"))


def stored_files(run: Run, rows: Rows | None = None) -> dict[str, str]:
    """The hash of each stored file that a run names, by a name that says what it is."""
    files, calibrations, rounds = rows or rows_of(run)
    named = {f"files/{file.name}": file.sha256 for file in files}
    named |= {f"calibrations/{each.kind}.json": each.sha256 for each in calibrations}
    named |= {f"phases/phase-{index}.png": sha256 for index, sha256 in enumerate(run.phases)}
    uploaded = set(run.phases)
    for visit, frames in rounds:
        folder = f"rounds/{visit.number}"
        stem = "uncorrected" if visit.uncorrected else "slm"
        named |= {
            f"{folder}/{stem}-{index}.png": sha256
            for index, sha256 in enumerate(visit.patterns)
            if not (visit.transient or sha256 in uploaded)
        }
        for turn, sha256 in enumerate(phases_of(visit.hologram) if visit.hologram else ()):
            named[f"{folder}/{in_turn('phase', turn)}.png"] = sha256
        for frame in frames:
            named[f"{folder}/frame-{frame.index}.tif"] = frame.sha256
            if frame.preview_sha256:
                named[f"{folder}/preview-{frame.index}.png"] = frame.preview_sha256
    return named


def downloads(files: Iterable[RunFile]) -> dict[str, str]:
    """The hashes of those that are for people. The others are read by a run's page."""
    return {
        file.name: file.sha256
        for file in files
        if not (file.name.endswith(".gz") or file.name == AGREEMENT_FILE)
    }


def named_hashes() -> Iterator[str]:
    """The hash of every stored file that the lab needs, some of them more than once."""
    for model in (Calibration, RunFile, Frame):
        yield from model.objects.order_by().values_list("sha256", flat=True).iterator()
    previews = Frame.objects.exclude(preview_sha256="").order_by()
    yield from previews.values_list("preview_sha256", flat=True).iterator()
    rounds = Round.objects.filter(Q(transient=False) if _has_column(Round, "transient") else Q()).order_by()
    for patterns, hologram in rounds.values_list("patterns", "hologram").iterator():
        yield from patterns
        if hologram:
            yield from phases_of(hologram)
    if _has_column(Run, "phases"):
        for phases in Run.objects.exclude(phases=[]).order_by().values_list("phases", flat=True).iterator():
            yield from phases
    if Weights._meta.db_table in connection.introspection.table_names():
        yield from Weights.objects.filter(state=WeightsState.READY).values_list("sha256", flat=True)
        starts = Weights.objects.filter(state__in=UNFINISHED).exclude(start_sha256="")
        yield from starts.values_list("start_sha256", flat=True)


def _has_column(model: type[Model], name: str) -> bool:
    """A lab is backed up before an upgrade migrates it, so its tables may be those of an earlier release."""
    with connection.cursor() as cursor:
        columns = connection.introspection.get_table_description(cursor, model._meta.db_table)
    return any(column.name == name for column in columns)


def check_files(run: Run, intact: set[str] | None = None) -> None:
    """Raises `DamagedFile`. `intact` gathers hashes, so that a file of many runs is read once."""
    intact = set() if intact is None else intact
    for name, sha256 in stored_files(run).items():
        if sha256 not in intact:
            storage.check(sha256, title_of(run, name.removeprefix("files/")))
            intact.add(sha256)


def record_of(run: Run, rows: Rows | None = None) -> str:
    """What the database holds of a run's data, as text that is the same on every database."""
    record: dict[str, Any] = {name: getattr(run, name) for name in FACTS}
    record["unix_times_s"] = [at and int(at.timestamp()) for at in (run.created_at, run.finished_at)]
    record["rounds"] = [
        {name: getattr(visit, name) for name in ("label", "captures", "notes", "hologram", "figures")}
        | {"frames": [{"plane": frame.plane, **frame.readback} for frame in frames]}
        # No file's name says which of the uploaded phases a round showed.
        | ({"patterns": visit.patterns, "uncorrected": visit.uncorrected} if run.phases else {})
        | ({"playback": visit.playback} if visit.playback else {})
        for visit, frames in (rows or rows_of(run)).rounds
    ]
    # PostgreSQL gives 1e22 back as an integer and -0.0 as 0.0.
    alike = json.loads(json.dumps(record), parse_int=float, parse_float=lambda text: float(text) + 0.0)
    return json.dumps(alike, sort_keys=True, separators=(",", ":"))


def sealed_texts(run: Run, rows: Rows | None = None) -> dict[str, str]:
    """What a manifest names beside the stored files."""
    target = {"target.json": run.design_version.target_json} if run.design_version else {}
    return target | {"record.json": record_of(run, rows)}


def run_manifest(run: Run, rows: Rows | None = None) -> str:
    hashes = stored_files(run, rows) | {name: digest(text) for name, text in sealed_texts(run, rows).items()}
    return "".join(f"{hashes[name]}  {name}\n" for name in sorted(hashes))


def collection_manifest(seals: Iterable[str]) -> str:
    """`seals` are the hashes of its runs' manifests."""
    return "".join(f"{sha256}  runs/{number}.sha256\n" for number, sha256 in enumerate(sorted(seals), 1))
