"""Targets from files of any supported kind."""

import re
from pathlib import Path, PurePath

import numpy as np

from hologen.errors import InputError, checked
from hologen.files.arrays import npy_reading
from hologen.files.disk import about, read_bytes, within_limits
from hologen.files.images import IMAGE_SUFFIXES, check_unpacked, is_picture, read_pages
from hologen.files.matlab import mat_reading
from hologen.files.readings import Reading
from hologen.files.spot_lists import parse_spot_list
from hologen.files.stacks import StackScale, stack_target
from hologen.files.text import decode
from hologen.target import MAX_AREAS, MAX_NAME_LENGTH, Target

_DEFAULT_SCALE = StackScale()
_ARRAY_READERS = {".npy": npy_reading, ".mat": mat_reading}
# An opening brace, after any byte order mark and white space of any encoding.
_JSON = re.compile(rb"[\xef\xbb\xbf\xfe\xff\0\s]*\{")
_NUMBERED_PART = re.compile(r"\b([Ss]pots?|Disc) ([1-9]\d*)(?: and (\d+))?\b")


def read_target(path: str | Path, scale: StackScale = _DEFAULT_SCALE, *, in_order: bool = False) -> Target:
    """Read a target file, a spot list, a picture stack, or a folder with one picture for each plane.

    A list's spots are gathered by rising depth, or with `in_order` stay as its rows are.
    """
    return explain_target(path, scale, in_order=in_order).value


def parse_target(data: bytes, filename: str, scale: StackScale = _DEFAULT_SCALE) -> Target:
    """Read an upload. `filename` gives the kind of file, and the name of a target that has none inside."""
    return explain_upload(data, filename, scale).value


def explain_target(
    path: str | Path, scale: StackScale = _DEFAULT_SCALE, *, in_order: bool = False
) -> Reading[Target]:
    """`read_target`, with the columns that were used and left out."""
    path = Path(path)
    with about(path):
        return _read_folder(path, scale) if path.is_dir() else _parse(read_bytes(path), path, scale, in_order)


def explain_upload(data: bytes, filename: str, scale: StackScale = _DEFAULT_SCALE) -> Reading[Target]:
    """`parse_target`, with the columns that were used and left out."""
    with about(filename[-MAX_NAME_LENGTH:]):
        return _parse(within_limits(data), PurePath(filename), scale)


def is_target_file(data: bytes, filename: str | PurePath) -> bool:
    return PurePath(filename).suffix.lower() == ".json" or bool(_JSON.match(data))


def _parse(data: bytes, path: PurePath, scale: StackScale, in_order: bool = False) -> Reading[Target]:
    suffix, name = path.suffix.lower(), target_name(path.stem)
    if suffix in IMAGE_SUFFIXES or is_picture(data):
        return stack_target(read_pages(data, scale.limits()), name, scale)
    if is_target_file(data, path):
        return Reading(checked(Target, decode(data).text))
    read = _ARRAY_READERS.get(suffix, parse_spot_list)(data)
    if read.value.ndim == 2:
        target = Target.from_rows(read.value, name, in_order=in_order)
        return Reading(target, read.columns, read.notes, _rows_of_parts(read, in_order))
    count, height, width = read.value.shape
    scale.limits().check_count(count)
    scale.limits().check_sizes([(width, height, read.value.itemsize)] * count)
    return stack_target(Reading(list(read.value), read.columns, read.notes), name, scale)


def _rows_of_parts(read: Reading[np.ndarray], in_order: bool) -> list[int]:
    """The file's row of each spot and then each disc, in the target's order."""
    table = read.value
    order = np.lexsort((table[:, 2] * (not in_order), table[:, 6:].any(axis=1)))
    return (np.array(read.rows)[order] if read.rows else order + 1).tolist()


def by_rows(message: str, read: Reading[Target]) -> str:
    """A message that names spots and discs by their rows in the file, and not by their numbers."""

    def named(match: re.Match[str]) -> str:
        noun = match[1].lower()
        before = len(read.value.spots) if noun.startswith("disc") else 0
        places = [before + int(number) - 1 for number in match.groups()[1:] if number]
        if max(places) >= len(read.rows):
            return match[0]
        rows = [str(read.rows[place]) for place in places]
        article = "The" if match[1].istitle() else "the"
        return f"{article} {noun} in {'rows' if match[3] else 'row'} {' and '.join(rows)}"

    return _NUMBERED_PART.sub(named, message)


def _read_folder(folder: Path, scale: StackScale) -> Reading[Target]:
    paths = [
        path for path in folder.iterdir() if path.suffix.lower() in IMAGE_SUFFIXES and path.name[0] != "."
    ]
    if not 0 < len(paths) <= MAX_AREAS:
        raise InputError(f"The folder holds {len(paths):,} pictures. A stack must have 1 to {MAX_AREAS:,}.")
    pages: list[np.ndarray] = []
    # By number, so that plane-10 follows plane-9.
    for path in sorted(paths, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), path.name.lower())):
        with about(path.name):
            pages += read_pages(read_bytes(path), scale.limits(pages=1)).value
        check_unpacked(sum(page.nbytes for page in pages))
    return stack_target(Reading(pages), target_name(folder.resolve().name), scale)


def target_name(stem: str) -> str:
    return "".join(filter(str.isprintable, stem))[:MAX_NAME_LENGTH]
