"""Corrections and beams: pictures, arrays or tables with one value for each pixel of the SLM."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Literal

import numpy as np

from hologen.errors import InputError
from hologen.files.arrays import NPY_SIGNATURE, parse_npy
from hologen.files.disk import within_limits
from hologen.files.hdf5.reader import SIGNATURE as HDF5_SIGNATURE
from hologen.files.hdf5.slmsuite import parse_slmsuite
from hologen.files.images import PageLimits, is_picture, parse_pages, read_pages
from hologen.files.readings import Reading
from hologen.files.tables.numbers import are_indices, read_numbers
from hologen.files.tables.reader import Kind, read_table
from hologen.optics import MAX_SLM_SIDE, Optics

BeamHolds = Literal["amplitude", "intensity"]


def _is_header(labels: Sequence[str]) -> bool:
    """Santec's files start with "Y/X,0,1,2"."""
    return len(labels) > 2 and not labels[0].isdigit() and are_indices(labels[1:])


_CORRECTION = Kind("correction", _is_header, max_rows=2 * MAX_SLM_SIDE, max_row_length=25 * MAX_SLM_SIDE)


def parse_correction(data: bytes, width: int, height: int) -> Reading[np.ndarray]:
    """Return (height, width) of the file's own numbers, in as many bits as it has."""
    return _parse_pixels(data, width, height, "correction")


def wrapping_level(levels: np.ndarray) -> int | None:
    """The grey level at which a smooth correction starts again from 0, if it clearly does."""
    image = levels.astype(np.float32)
    values, counts = np.unique(image, return_counts=True)
    span = float(values[-1] - values[0])
    if len(values) < 16:
        return None
    if counts.max() > 0.05 * image.size:  # The edge of a plain surround, as of a round pupil, is no wrap.
        image[image == values[counts.argmax()]] = np.nan
    heights = []
    for steps in (np.diff(image), np.diff(image.T)):
        jumps = abs(steps[:, 1:-1]) > span / 2
        heights.append(abs(steps[:, 1:-1][jumps] - (steps[:, :-2][jumps] + steps[:, 2:][jumps]) / 2))
    found = np.concatenate(heights)
    if len(found := found[np.isfinite(found)]) < 8:
        return None
    height, slack = float(np.median(found)), 2 + 0.02 * span
    is_clear = height > span - slack and np.mean(abs(found - height) <= slack) > 0.5
    return round(height if height > span + 1 + slack / 2 else span + 1) if is_clear else None


def parse_beam(data: bytes, optics: Optics, holds: BeamHolds | None = None) -> Reading[np.ndarray]:
    """Return the amplitude, with a peak of 1. Unless told, a .npy holds that, and others hold intensity."""
    if data.startswith(HDF5_SIGNATURE):
        amplitude = parse_slmsuite(data, optics).value.amplitude
        if amplitude is None or holds == "intensity":
            raise InputError(f"This file of slmsuite holds no {holds or 'beam'}.")
        read, holds = Reading(amplitude), "amplitude"
    else:
        read = _parse_pixels(data, optics.width, optics.height, "beam")
        holds = holds or ("amplitude" if data.startswith(NPY_SIGNATURE) else "intensity")
    values = read.value.astype(float)
    note = f"Its values, from {values.min():.4g} to {values.max():.4g}, are read as the beam's {holds}."
    beam = normalised_beam(values)
    return Reading(
        (beam if holds == "amplitude" else np.sqrt(beam)).astype(np.float32), notes=[*read.notes, note]
    )


def normalised_beam(values: np.ndarray) -> np.ndarray:
    if values.min() < 0 or not values.any():
        raise InputError("A beam must have some light, and no negative values.")
    return values / values.max()


def _parse_pixels(data: bytes, width: int, height: int, name: str) -> Reading[np.ndarray]:
    if within_limits(data).startswith(NPY_SIGNATURE):
        read = Reading(parse_npy(data))
    elif not is_picture(data):
        read = _parse_table(data, width, height, name)
    elif name == "beam":  # a camera's JPEG will do for a beam, but not for a phase
        read = Reading(read_pages(data, PageLimits(MAX_SLM_SIDE, 1)).value[0])
    else:
        read = Reading(parse_pages(data, MAX_SLM_SIDE, 1)[0])
    _check_size(read.value.shape[::-1], width, height, name)
    if read.value.dtype.kind not in "biuf" or not np.isfinite(read.value).all():
        raise InputError("It holds values that are not finite real numbers.")
    return read


def _parse_table(data: bytes, width: int, height: int, kind: str) -> Reading[np.ndarray]:
    table = read_table(data, replace(_CORRECTION, name=kind))
    if not table.delimiter:
        raise InputError(f"A {kind} must be a PNG, BMP or TIFF picture, a .npy array, or a table of numbers.")
    rows: list[np.ndarray] = []
    lengths = []
    for row, cells in table.rows():
        lengths.append(len(cells))
        if lengths[-1] != lengths[0]:
            raise InputError(f"Row {row} has {lengths[-1]:,} cells, but the first has {lengths[0]:,}.")
        if len(rows) <= height and len(cells) <= width + 1:
            names = [str(column + 1) for column in range(len(cells))]
            rows.append(np.array(read_numbers(cells, [row], names, table.delimiter)))
    across = lengths[0] if lengths else 0
    top = int(len(lengths) == height + 1 and bool(rows) and _counts(rows[0][-width:]))
    left = int(across == width + 1 and _counts(np.array([row[0] for row in islice(rows, top, None)])))
    _check_size((across - left, len(lengths) - top), width, height, kind)
    indices = [("first row", top or table.labels), ("first column", left)]
    notes = [f"The {name} holds indices, and is left out." for name, is_index in indices if is_index]
    return Reading(np.array(rows)[top:, left:], notes=[*table.notes, *notes])


def _counts(values: np.ndarray) -> bool:
    return are_indices([f"{value:g}" for value in values])


def _check_size(size: tuple[int, ...], width: int, height: int, name: str) -> None:
    if size != (width, height):
        raise InputError(
            f"A {name} must have the SLM's {width} × {height} pixels, and is never resized. "
            f"This one is {' × '.join(map(str, size)) or 'one number'}."
        )
