"""Files that describe the SLM and what is on it: optics, beams and phases."""

import io
import tomllib
from pathlib import Path

import numpy as np

from hologen.errors import InputError, checked
from hologen.files.arrays import parse_npy
from hologen.files.corrections import BeamHolds, parse_beam
from hologen.files.disk import about, read_bytes, write_whole
from hologen.files.images import parse_pages
from hologen.files.readings import Reading
from hologen.files.text import decode
from hologen.optics import MAX_SLM_SIDE, Optics

PHASE_SUFFIXES = (".png", ".bmp", ".npy")
MAX_OPTICS_BYTES = 8 * 2**10  # tomllib's memory grows with the square of a key's length


def read_optics(path: str | Path) -> Optics:
    """Read the fields of `Optics` from JSON or TOML. Those left out are the reference bench's."""
    path = Path(path)
    with about(path):
        text = decode(read_bytes(path, MAX_OPTICS_BYTES)).text
        if path.suffix.lower() != ".toml":
            return checked(Optics, text)
        try:
            fields = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"This is not TOML: {error}.") from error
        return checked(Optics, fields)


def read_phase(path: str | Path, optics: Optics) -> np.ndarray:
    """Return 8-bit levels. Whole numbers in the file are levels, and floats are radians."""
    with about(path):
        phase = _read_array(Path(path), optics)
        if phase.dtype.kind == "f":
            return ((phase.astype(float) % (2 * np.pi) * (128 / np.pi)).round() % 256).astype(np.uint8)
        if phase.min() < 0 or phase.max() > 255:
            raise InputError(
                f"Its levels run from {phase.min()} to {phase.max()}. A phase must have levels from 0 to 255."
            )
        return phase.astype(np.uint8)


def read_beam(path: str | Path, optics: Optics, holds: BeamHolds | None = None) -> np.ndarray:
    """Return the beam's amplitude. Unless told, a .npy holds that, and a picture or a table intensity."""
    return explain_beam(path, optics, holds).value


def explain_beam(path: str | Path, optics: Optics, holds: BeamHolds | None = None) -> Reading[np.ndarray]:
    with about(path):
        return parse_beam(read_bytes(Path(path)), optics, holds)


def write_phase(path: str | Path, levels: np.ndarray) -> None:
    """Write 8-bit levels as a greyscale PNG or BMP, or as a .npy of uint8."""
    from PIL import Image

    path, data = Path(path), io.BytesIO()
    suffix = path.suffix.lower()
    if suffix not in PHASE_SUFFIXES:
        raise InputError(f"{path}: a phase can only be written as {', '.join(PHASE_SUFFIXES)}.")
    if suffix == ".npy":
        np.save(data, levels)
    else:
        # A hologram is close to noise, so harder compression only takes longer.
        Image.fromarray(levels).save(data, suffix[1:], compress_level=1)
    write_whole(path, data.getvalue())


def _read_array(path: Path, optics: Optics) -> np.ndarray:
    data = read_bytes(path)
    if path.suffix.lower() == ".npy":
        array = parse_npy(data)
    else:
        (array,) = parse_pages(data, MAX_SLM_SIDE, 1)
    if array.shape != (optics.height, optics.width):
        size = " × ".join(map(str, reversed(array.shape))) or "1"
        raise InputError(f"It has {size} pixels, but the SLM has {optics.width} × {optics.height}.")
    if array.dtype.kind not in "biuf" or not np.isfinite(array).all():
        raise InputError("It holds values that are not finite real numbers.")
    return array
