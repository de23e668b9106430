"""The phases in an uploaded file, one at a time. Nothing is resized, scaled or converted."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import IO

import numpy as np
from PIL import BmpImagePlugin, ImageFile, ImageSequence, PngImagePlugin, TiffImagePlugin

from hologen.errors import InputError
from hologen.files.arrays import NPY_SIGNATURE
from hologen.optics import Optics

_PICTURES: dict[bytes, type[ImageFile.ImageFile]] = {
    b"\x89P": PngImagePlugin.PngImageFile,
    b"BM": BmpImagePlugin.BmpImageFile,
    b"II": TiffImagePlugin.TiffImageFile,
    b"MM": TiffImagePlugin.TiffImageFile,
}


@dataclass(frozen=True)
class PhaseFile:
    count: int
    phases: Iterator[np.ndarray]


def open_phases(file: IO[bytes], name: str, optics: Optics, most: int) -> PhaseFile:
    """A .npy of one phase or a stack of them, or a PNG, BMP or TIFF. Only its header is read at once.

    Counting may stop once it is past the `most` phases that are wanted.
    """

    def named(phases: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
        with _about(name):
            yield from phases

    with _about(name):
        start = file.read(len(NPY_SIGNATURE))
        file.seek(0)
        if start != NPY_SIGNATURE and start[:2] not in _PICTURES:
            raise InputError("This is not a .npy of uint8, or an 8-bit grey PNG, BMP or TIFF.")
        if start == NPY_SIGNATURE:
            opened = _array(file, optics)
        else:
            opened = _picture(_PICTURES[start[:2]](file), optics, most)
    return PhaseFile(opened.count, named(opened.phases))


@contextmanager
def _about(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{name[:100]}: {error}") from error
    except Exception as error:  # The decoders have no one error for a damaged file.
        raise InputError(f"{name[:100]}: The file is damaged or cut short.") from error


def _require_size(width: int, height: int, optics: Optics) -> None:
    if (width, height) != (optics.width, optics.height):
        turned = " Transpose it: an array has the shape (rows, columns)."
        raise InputError(
            f"The phase has {width} × {height} pixels, and the SLM has {optics.width} × {optics.height}. "
            f"A phase is never resized.{turned * ((height, width) == (optics.width, optics.height))}"
        )


def _array(file: IO[bytes], optics: Optics) -> PhaseFile:
    major, _ = np.lib.format.read_magic(file)
    header = np.lib.format.read_array_header_1_0 if major == 1 else np.lib.format.read_array_header_2_0
    shape, by_columns, dtype = header(file)
    if dtype != np.uint8:
        raise InputError(
            f"The phase is {dtype.name}, and must be uint8, whose 256 levels span 2π. From radians: "
            "(np.round(phase * 128 / np.pi) % 256).astype(np.uint8)."
        )
    if len(shape) not in (2, 3) or min(shape) < 1:
        raise InputError(
            f"The array has the shape {shape}. A phase has ({optics.height}, {optics.width}), and a batch "
            f"(phases, {optics.height}, {optics.width})."
        )
    _require_size(shape[-1], shape[-2], optics)
    count, first = math.prod(shape[:-2]), file.tell()
    if by_columns and count > 1:
        raise InputError("The stack is in Fortran order. Save np.ascontiguousarray of it.")
    if file.seek(0, io.SEEK_END) - first < math.prod(shape):
        raise EOFError
    file.seek(first)
    pieces = (np.frombuffer(file.read(optics.width * optics.height), np.uint8) for _ in range(count))
    return PhaseFile(count, (each.reshape(shape[-2:], order="F" if by_columns else "C") for each in pieces))


def _picture(image: ImageFile.ImageFile, optics: Optics, most: int) -> PhaseFile:
    def page(number: int) -> np.ndarray:
        image.seek(number)
        _require_size(*image.size, optics)
        if image.mode != "L":
            raise InputError(
                "The picture has colours, a palette or more than 8 bits. Save the phase as 8-bit grey."
            )
        return np.asarray(image)

    _require_size(*image.size, optics)
    if image.format == "TIFF":  # To count all of its pages takes time as the square of their number.
        count = sum(1 for _ in islice(ImageSequence.Iterator(image), most + 1))
    else:
        count = getattr(image, "n_frames", 1)
    return PhaseFile(count, map(page, range(count)))
