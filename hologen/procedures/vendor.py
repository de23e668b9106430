"""The look-up tables and correction images that come with an SLM."""

import base64
import re

import numpy as np

from hologen.errors import InputError
from hologen.files.disk import as_text, within_limits
from hologen.optics import MAX_SLM_SIDE
from hologen.procedures.calibrations import Correction, Levels
from hologen.procedures.setup import Setup

MAX_TABLE_BYTES = 200_000
_FORMS = (
    "A look-up table is the grey level of 2π alone, or grey levels for even steps of phase (with or without "
    "an index before each), or columns headed “grey” and “phase”, in radians."
)


def read_table(data: bytes, setup: Setup) -> Levels:
    if len(data) > MAX_TABLE_BYTES:
        raise InputError(f"The file is larger than {MAX_TABLE_BYTES // 1000} kB. {_FORMS}")
    heading, rows = _numbers(as_text(data))
    if rows.size == 1:
        if not 16 <= rows.item() <= 512:
            raise InputError(f"2π at grey level {rows.item():g} is not plausible. {_FORMS}")
        levels = Levels.from_response(np.array([0, 255]), np.array([0, 255 / rows.item()]))
    elif rows.shape[1] == 2 and (grey := re.search("gr[ae]y", heading)) and "phase" in heading:
        greys, phases_rad = rows.T if grey.start() < heading.index("phase") else rows.T[::-1]
        levels = _from_response(greys, phases_rad / (2 * np.pi))
    else:
        levels = _from_greys(rows[:, -1])
    return setup.stamp(levels.model_copy(update={"uploaded": True}))


def _numbers(text: str) -> tuple[str, np.ndarray]:
    """The last line before the numbers, in lower case, and the numbers."""
    heading = ""
    rows: list[list[float]] = []
    for number, line in enumerate(text.splitlines(), 1):
        cells = re.findall(r"[^\s,;]+", line)
        try:
            row = [float(cell) for cell in cells]
        except ValueError:
            if rows:
                raise InputError(f"Line {number} is not a row of numbers. {_FORMS}") from None
            heading = line.lower()
            continue
        if row and (not np.isfinite(row).all() or (rows and len(row) != len(rows[0]))):
            raise InputError(f"Line {number} has a missing or extra number. {_FORMS}")
        if row:
            rows.append(row)
    if not rows or (len(rows) > 1 and len(rows[0]) > 2):
        raise InputError(f"The file holds no table of one or two columns. {_FORMS}")
    return heading, np.array(rows) if len(rows) > 1 else np.array(rows).T


def _from_response(greys: np.ndarray, turns: np.ndarray) -> Levels:
    if greys[0] != 0 or greys[-1] != 255 or (np.diff(greys) <= 0).any():
        raise InputError("The grey levels must rise from 0 to 255.")
    if not 0.25 <= abs(turns[-1] - turns[0]) <= 8:
        raise InputError(f"The phase spans {abs(turns[-1] - turns[0]) * 2 * np.pi:.3g}. Give it in radians.")
    return Levels.from_response(greys, turns)


def _from_greys(greys: np.ndarray) -> Levels:
    if greys.min() < 0 or greys.max() > 255:
        raise InputError(
            f"The table's values run from {greys.min():g} to {greys.max():g}, and grey levels from 0 to 255. "
            "A table of voltages belongs in the SLM's own controller."
        )
    if len(greys) < 16 or np.ptp(greys) < 16:
        raise InputError(f"The table needs 16 or more entries that span 16 or more grey levels. {_FORMS}")
    return Levels(table=np.rint(greys[np.arange(256) * len(greys) // 256]).astype(int).tolist())


def read_correction(data: bytes, setup: Setup, two_pi_level: float = 256) -> Correction:
    """Read an 8-bit image whose phase is added to every frame. `two_pi_level` is its grey level for 2π."""
    import cv2

    from hologen.files.images import parse_pages

    if not 16 <= two_pi_level <= 512:
        raise InputError(f"The image's grey level for 2π must be from 16 to 512, not {two_pi_level:g}.")
    (image,) = parse_pages(within_limits(data), MAX_SLM_SIDE, 1)
    image = setup.shown(image, corrected=True)
    levels = np.rint(image * (256 / two_pi_level)).astype(int).astype(np.uint8)
    png = base64.b64encode(cv2.imencode(".png", levels)[1].tobytes()).decode()
    return setup.stamp(Correction(png=png, uploaded=True))
