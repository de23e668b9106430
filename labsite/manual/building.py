"""Builds the manual into the data folder, once for each state of its sources."""

import hashlib
import json
import logging
import shutil
import sqlite3
import subprocess
import sys
import time
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path

from django.conf import settings
from filelock import FileLock

from labsite.manual.search import write_index
from labsite.manual.sources import contents, lay_out, source_files

PACKAGE = Path(__file__).parent
WARNINGS, CONTENTS = "warnings.txt", "contents.json"
LONGEST_BUILD_S, RETRY_S = 300, 60

log = logging.getLogger(__name__)
_retry_at: dict[Path, float] = {}


class NotBuilt(Exception):
    """The log has the reason."""


def built_manual() -> Path:
    """Its folder. Whoever asks first builds it, and other threads and processes wait for that."""
    files = [*source_files(settings.ASSETS), *sorted(PACKAGE.rglob("*.py")), *sorted(PACKAGE.rglob("*.html"))]
    stamps = tuple((file, (stat := file.stat()).st_mtime_ns, stat.st_size) for file in files)
    folder = settings.DATA / "manual" / _digest(stamps)
    if not folder.exists():
        try:
            folder.parent.mkdir(exist_ok=True)
            with FileLock(folder.parent / "lock"):
                if not folder.exists():
                    _try_to_build(folder)
        except (OSError, sqlite3.Error, subprocess.SubprocessError) as error:
            log.error("The manual could not be built in %s. %s", folder.parent, error)
            raise NotBuilt from error
    return folder


def _try_to_build(folder: Path) -> None:
    """Anyone may ask for the manual, so a build that fails is not repeated for each request."""
    if time.monotonic() < _retry_at.get(folder, 0):
        raise NotBuilt
    try:
        _build(folder)
    except Exception:
        _retry_at[folder] = time.monotonic() + RETRY_S
        raise


@lru_cache(maxsize=1)
def _digest(stamps: tuple[tuple[Path, int, int], ...]) -> str:
    """Of the contents, so that the web processes of one version share a build."""
    digest = hashlib.sha256(f"{version('sphinx')} {version('myst-parser')}".encode())
    for file, _, size in stamps:
        digest.update(f"{file.parts[-2:]} {size}".encode() + file.read_bytes())
    return digest.hexdigest()[:16]


def _build(folder: Path) -> None:
    """The folder appears whole or not at all. Earlier builds go, with what a killed one has left."""
    for earlier in filter(Path.is_dir, folder.parent.iterdir()):
        shutil.rmtree(earlier)
    draft = folder.with_name("draft")
    lay_out(settings.ASSETS, draft / "source")
    sphinx = [sys.executable, "-P", "-m", "sphinx", "--quiet", "--no-color", "--builder", "dirhtml"]
    places = ["--conf-dir", str(PACKAGE / "sphinx"), "--doctree-dir", "trees", "source", "site"]
    ended = subprocess.run(
        [*sphinx, *places], cwd=draft, stdin=subprocess.DEVNULL, capture_output=True, timeout=LONGEST_BUILD_S
    )
    if ended.returncode:
        raise subprocess.SubprocessError(f"Sphinx says:\n{ended.stderr.decode(errors='replace')}")
    (draft / "site" / WARNINGS).write_bytes(ended.stderr)
    menu = list(contents((draft / "source/index.md").read_text("utf-8")))
    (draft / "site" / CONTENTS).write_text(json.dumps(menu), "utf-8")
    write_index(draft / "site")
    (draft / "site").rename(folder)
    shutil.rmtree(draft)
