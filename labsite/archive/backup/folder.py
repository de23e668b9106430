"""The folder that holds a backup."""

import hashlib
import os
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

INDEX = "backup.json"
DATABASE = "database.jsonl"
FILES = "files"
SECRET = "secret-key"


class Index(BaseModel):
    """It is written last, so a folder without one is of a backup that never ended."""

    software_version: str
    made_at: datetime
    migrations: list[tuple[str, str]]
    database_sha256: str


def write(path: Path, pieces: Iterable[bytes]) -> str:
    """Gives the hash of what was written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    digest = hashlib.sha256()
    with path.open("wb") as file:
        for piece in pieces:
            file.write(piece)
            digest.update(piece)
        file.flush()
        os.fsync(file.fileno())
    return digest.hexdigest()
