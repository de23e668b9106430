"""All that a run consists of, as hashes. No key of this lab enters, so a manifest holds in any other."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet

from labsite.runs.models import Run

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


def stored_files(run: Run) -> dict[str, str]:
    """The hash of each stored file that a run names, by a name that says what it is."""
    named = {f"files/{file.name}": file.sha256 for file in run.files.all()}
    named |= {f"calibrations/{each.kind}.json": each.sha256 for each in run.calibrations.all()}
    for visit in run.rounds.all():
        folder = f"rounds/{visit.number}"
        named |= {f"{folder}/slm-{index}.png": sha256 for index, sha256 in enumerate(visit.patterns)}
        if visit.hologram:
            named[f"{folder}/phase.png"] = visit.hologram["sha256"]
        for frame in visit.frames.all():
            named[f"{folder}/frame-{frame.index}.tif"] = frame.sha256
            if frame.preview_sha256:
                named[f"{folder}/preview-{frame.index}.png"] = frame.preview_sha256
    return named


def record_of(run: Run) -> str:
    """What the database holds of a run's data, as text that is the same on every database."""
    record: dict[str, Any] = {name: getattr(run, name) for name in FACTS}
    record["unix_times_s"] = [at and int(at.timestamp()) for at in (run.created_at, run.finished_at)]
    record["rounds"] = [
        {name: getattr(visit, name) for name in ("label", "captures", "notes", "hologram", "figures")}
        | {"frames": [{"plane": frame.plane, **frame.readback} for frame in visit.frames.all()]}
        for visit in run.rounds.all()
    ]
    # PostgreSQL gives 1e22 back as an integer and -0.0 as 0.0.
    alike = json.loads(json.dumps(record), parse_int=float, parse_float=lambda text: float(text) + 0.0)
    return json.dumps(alike, sort_keys=True, separators=(",", ":"))


def run_manifest(run: Run) -> str:
    hashes = stored_files(run) | {"record.json": digest(record_of(run))}
    if run.design_version:
        hashes["target.json"] = digest(run.design_version.target_json)
    return "".join(f"{hashes[name]}  {name}\n" for name in sorted(hashes))


def collection_manifest(seals: Iterable[str]) -> str:
    """`seals` are the hashes of its runs' manifests."""
    return "".join(f"{sha256}  runs/{number}.sha256\n" for number, sha256 in enumerate(sorted(seals), 1))
