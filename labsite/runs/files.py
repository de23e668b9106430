"""A run's named files."""

from django.shortcuts import get_object_or_404

from labsite import storage
from labsite.runs.models import Run, RunFile


def name_file(run: Run, name: str, sha256: str) -> None:
    RunFile.objects.update_or_create(run=run, name=name, defaults={"sha256": sha256})


def store(run: Run, name: str, data: bytes) -> None:
    name_file(run, name, storage.put(data))


def read(run: Run, name: str) -> bytes:
    return storage.get(get_object_or_404(run.files, name=name).sha256)
