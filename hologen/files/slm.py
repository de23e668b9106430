"""Files that describe the SLM and what is on it: optics, beams and phases."""

import io
import re
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np

from hologen.errors import FieldError, InputError, checked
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
        try:
            return checked(Optics, _parse_toml(text) if path.suffix.lower() == ".toml" else text)
        except InputError as error:
            raise InputError(f"{error} {_hint(error, text)}".strip()) from error


def explain_optics(path: str | Path) -> Reading[Optics]:
    optics = read_optics(path)
    medium = f", in a medium of index {optics.refractive_index:g}" * (optics.refractive_index != 1)
    notes = [
        f"The SLM has {optics.width} × {optics.height} pixels of {optics.pitch_um:g} µm, the wavelength is "
        f"{optics.wavelength_nm:g} nm, and the focal length is {optics.focal_length_mm:g} mm{medium}."
    ]
    notes += [
        f"It has no {name}, so the reference bench's {value:g} is used."
        for name, value in optics.model_dump().items()
        if name not in optics.model_fields_set
    ]
    return Reading(optics, notes=notes)


def _parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not TOML: {error}.") from error


def _hint(error: InputError, text: str) -> str:
    names = list(Optics.model_fields)
    if isinstance(error, FieldError) and error.path and error.path[0] not in names:
        near = get_close_matches(str(error.path[0]).lower(), names, 1)
        return f"Did you mean {near[0]}?" if near else f"The fields are {', '.join(names)}."
    has_comma = re.search(r'(?m)^[^#\n]*[=:] *"?\d+,\d', text)
    return "A number may have no comma. Write 12.5 for 12,5, and 1064 for 1,064." if has_comma else ""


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
