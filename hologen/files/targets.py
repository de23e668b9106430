"""Targets from files of any supported kind."""

import re
from pathlib import Path, PurePath

from hologen.errors import InputError, checked
from hologen.files.arrays import mat_rows, npy_rows
from hologen.files.disk import about, as_text, read_bytes, within_limits
from hologen.files.images import IMAGE_SUFFIXES, parse_pages
from hologen.files.stacks import StackScale, stack_target
from hologen.files.tables import parse_table
from hologen.target import MAX_AREAS, MAX_NAME_LENGTH, MAX_PICTURE_SIDE, Target

_DEFAULT_SCALE = StackScale()


def read_target(path: str | Path, scale: StackScale = _DEFAULT_SCALE, *, in_order: bool = False) -> Target:
    """Read a target file, a spot list, a picture stack, or a folder with one picture for each plane.

    A list's spots are gathered by rising depth, or with `in_order` stay as its rows are.
    """
    path = Path(path)
    with about(path):
        return _read_folder(path, scale) if path.is_dir() else _parse(read_bytes(path), path, scale, in_order)


def parse_target(data: bytes, filename: str, scale: StackScale = _DEFAULT_SCALE) -> Target:
    """Read an upload. `filename` gives the kind of file, and the name of a target that has none inside."""
    with about(filename[-MAX_NAME_LENGTH:]):
        return _parse(within_limits(data), PurePath(filename), scale)


def _parse(data: bytes, path: PurePath, scale: StackScale, in_order: bool = False) -> Target:
    suffix, name = path.suffix.lower(), _name(path.stem)
    if suffix in IMAGE_SUFFIXES:
        return stack_target(parse_pages(data, MAX_PICTURE_SIDE, MAX_AREAS), name, scale)
    if suffix in (".npy", ".mat"):
        return Target.from_rows(
            npy_rows(data) if suffix == ".npy" else mat_rows(data), name, in_order=in_order
        )
    text = as_text(data)
    if suffix == ".json" or text.lstrip().startswith("{"):
        return checked(Target, text)
    return Target.from_rows(parse_table(text), name, in_order=in_order)


def _read_folder(folder: Path, scale: StackScale) -> Target:
    paths = [
        path for path in folder.iterdir() if path.suffix.lower() in IMAGE_SUFFIXES and path.name[0] != "."
    ]
    if not 0 < len(paths) <= MAX_AREAS:
        raise InputError(f"The folder holds {len(paths):,} pictures. A stack has 1 to {MAX_AREAS}.")
    pages = []
    # By number, so that plane-10 follows plane-9.
    for path in sorted(paths, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), path.name.lower())):
        with about(path.name):
            pages += parse_pages(read_bytes(path), MAX_PICTURE_SIDE, 1)
    return stack_target(pages, _name(folder.resolve().name), scale)


def _name(stem: str) -> str:
    return "".join(filter(str.isprintable, stem))[:MAX_NAME_LENGTH]
