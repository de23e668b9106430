"""A run's named files."""

import mimetypes
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404

from hologen.errors import InputError
from labsite.core import storage
from labsite.core.downloads import Download, download
from labsite.runs.models import Round, Run, RunFile

WEIGHTS_FILE = "weights.safetensors"


def name_files(run: Run, hashes: dict[str, str]) -> None:
    rows = [RunFile(run=run, name=name, sha256=sha256) for name, sha256 in hashes.items()]
    RunFile.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["run", "name"], update_fields=["sha256"]
    )


def in_turn(stem: str, turn: int) -> str:
    """Of holograms that are shown in turn, the first has phase.png, and the second phase-2.png."""
    return f"{stem}-{turn + 1}" if turn else stem


def phases_of(hologram: dict[str, Any]) -> list[str]:
    """The hash of each frame of a round's hologram."""
    return [hologram["sha256"], *hologram.get("later_sha256", ())]


def name_hologram(run: Run, row: Round) -> None:
    hashes: dict[str, str] = {}
    for turn, sha256 in enumerate(phases_of(row.hologram) if row.hologram else ()):
        hashes |= {f"{in_turn('phase', turn)}.png": sha256, f"{in_turn('slm', turn)}.png": row.patterns[turn]}
    name_files(run, hashes)


def plane_names(row: Round) -> dict[int, str]:
    """The file's name for each capture that shows a plane, by the capture's place."""
    names = {}
    shown: dict[int, list[int]] = defaultdict(list)
    for index, capture in enumerate(row.captures):
        if (plane := capture["plane"]) is not None:
            if (pattern := capture["pattern"]) not in shown[plane]:
                shown[plane].append(pattern)
            names[index] = f"{in_turn(f'plane-{plane}', shown[plane].index(pattern))}.tif"
    return names


def name_last_finished_round(run: Run) -> None:
    """For a run that ends early, so that its phase and its planes belong together."""
    finished = list(run.rounds.exclude(ended_at=None)) if run.started_at else []
    if solved := [row for row in finished if row.hologram]:
        name_hologram(run, solved[-1])
        frames, names = finished[-1].frames.exclude(plane=None), plane_names(finished[-1])
        name_files(run, {names[frame.index]: frame.sha256 for frame in frames})


def title_of(run: Run, name: str) -> str:
    return f"The file {name} of run {run.pk}"


def own_weights(run: Run) -> str | None:
    """The SHA-256 of the weights that it was given in place of the shipped ones."""
    return run.files.filter(name=WEIGHTS_FILE).values_list("sha256", flat=True).first()


@contextmanager
def weights_on_disk(data: bytes) -> Iterator[Path]:
    """The engine takes a path, and a storage need not have one. No refusal names that path."""
    with TemporaryDirectory() as folder:
        (path := Path(folder, WEIGHTS_FILE)).write_bytes(data)
        try:
            yield path
        except InputError as error:
            error.args = (str(error).replace(str(path), WEIGHTS_FILE),)
            raise


def read(run: Run, name: str) -> bytes:
    return storage.get(get_object_or_404(run.files, name=name).sha256, title_of(run, name))


def saved_as(run: Run, name: str) -> str:
    return f"run-{run.pk}-{'simulated-' if run.simulated else ''}{name}"


def attachment(run: Run, name: str) -> Download:
    if not name.isprintable():  # PostgreSQL cannot even compare a NUL.
        raise Http404
    return stored_attachment(run, name, get_object_or_404(run.files, name=name).sha256)


def stored_attachment(run: Run, name: str, sha256: str) -> Download:
    """The file is checked first, as a download that has begun can only break off."""
    storage.check(sha256, title := title_of(run, name))
    kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
    response = download(storage.chunks(sha256, title), saved_as(run, name), kind)
    response["Content-Length"] = storage.size(sha256)
    response["Cache-Control"] = "private, max-age=3600" if run.finished else "no-store"
    return response
