"""Calibrations from an SLM's maker or from other programs, checked for sense."""

from dataclasses import replace

import numpy as np

from hologen.errors import InputError
from hologen.files.arrays import NPY_SIGNATURE
from hologen.files.corrections import BeamHolds, normalised_beam, parse_beam, parse_correction, wrapping_level
from hologen.files.hdf5.slmsuite import parse_slmsuite
from hologen.files.lookup_tables import FORMS, parse_lookup_table
from hologen.files.readings import Column, Reading
from hologen.procedures.bench.properties import Beam, Calibration, Correction, FittedTwin, Levels, Wavefront
from hologen.procedures.bench.setup import Setup

# How far noise may take a measured table against its trend.
_NOISE_TURNS = 0.05


def read_table(data: bytes, setup: Setup) -> Reading[Levels]:
    read = parse_lookup_table(data)
    greys, turns = read.value.greys, read.value.turns
    if turns is None and greys.size == 1:
        if not 16 <= greys.item() <= 512:
            raise InputError(f"2π at grey level {greys.item():g} is not plausible. {FORMS}")
        levels = Levels.from_response(np.array([0, 255]), np.array([0, 255 / greys.item()]))
    elif greys.min() < 0 or greys.max() > 255:
        raise InputError(
            f"The table's values run from {greys.min():g} to {greys.max():g}, but grey levels run from 0 to "
            "255. If these are levels of 10 bits, divide them by 4. A table of voltages belongs in the "
            "SLM's own controller."
        )
    else:
        levels = _from_greys(greys) if turns is None else _from_response(greys, turns)
    if setup.bench.invert:
        levels = _for_inverting_worker(levels)
    return Reading(setup.stamp(levels.model_copy(update={"uploaded": True})), read.columns, read.notes)


def _falls(levels: Levels) -> bool:
    return bool(np.sign(np.diff(levels.table)).sum() < 0)


def _for_inverting_worker(levels: Levels) -> Levels:
    """A file has the SLM's own grey levels, and seldom the sign of their phase, which `invert` gives."""
    falling = levels.table if _falls(levels) else levels.table[::-1]
    return Levels(table=[255 - grey for grey in falling])


def _setback(values: np.ndarray) -> np.ndarray:
    """How far each value lies below the highest before it."""
    return np.maximum.accumulate(values) - values


def _from_response(greys: np.ndarray, turns: np.ndarray) -> Levels:
    greys, turns = np.sort(greys), turns[greys.argsort(kind="stable")]
    if len(greys) < 2 or np.ptp(greys) < 16:
        raise InputError(f"The grey levels must span 16 or more. {FORMS}")
    if (np.diff(greys) == 0).any():
        raise InputError(f"Grey level {greys[np.diff(greys).argmin()]:g} is listed twice.")
    # A phase that never leaves one turn may have been wrapped into it.
    candidates = [turns, np.unwrap(turns, period=1)] if np.ptp(turns) <= 1 and len(turns) >= 8 else [turns]
    setbacks = [_setback(each if each[-1] >= each[0] else -each) for each in candidates]
    turns, setback = min(zip(candidates, setbacks, strict=True), key=lambda pair: pair[1].max())
    if setback.max() > _NOISE_TURNS:
        raise InputError(
            f"The phase turns back at grey level {greys[(setback > _NOISE_TURNS).argmax()]:g}. An SLM's "
            "phase only rises or only falls. Is this a sweep of intensity?"
        )
    stroke = abs(turns[-1] - turns[0])
    if not 0.25 <= stroke <= 8:
        raise InputError(
            f"The phase spans {2 * stroke:.3g}π, but an SLM's phase spans between 0.5π and 16π. Check its "
            "unit."
        )
    if stroke < 0.95 and np.ptp(greys) < 240:
        raise InputError(
            f"Grey levels {greys[0]:g} to {greys[-1]:g} give only {2 * stroke:.2f}π. The table must either "
            "reach 2π or cover the levels from 0 to 255."
        )
    return Levels.from_response(greys, turns)


def _from_greys(greys: np.ndarray) -> Levels:
    span = np.ptp(greys)
    if len(greys) < 16 or span < 32:
        raise InputError(f"The table needs 16 or more entries that span 32 or more grey levels. {FORMS}")
    if (greys[0], greys[-1]) == (0, 255) and len(greys) < 256 and not np.ptp(np.diff(greys)):
        raise InputError(f"These are the grey levels of a sweep, without their phases. {FORMS}")
    # Phase is a circle, so a table may jump back once, anywhere.
    circles = (np.roll(way, -1 - np.diff(way, append=way[0]).argmin()) for way in (greys, -greys))
    rising = min(circles, key=lambda way: _setback(way).max())
    if _setback(rising).max() > _NOISE_TURNS * span:
        raise InputError(
            "The grey levels rise and fall. In a table for equal steps of phase, they only rise or only "
            f"fall. Is this a sweep of intensity? {FORMS}"
        )
    if (jump := np.diff(rising).max()) > span / 4:
        raise InputError(f"The grey level jumps by {jump:.0f} in one step of phase. Is a value mistyped?")
    return Levels(table=np.rint(greys[np.arange(256) * len(greys) // 256]).astype(int).tolist())


def _direction(setup: Setup) -> int:
    """1 if the SLM's own grey level rises with a hologram's phase, and -1 if it falls."""
    levels = setup.get(Levels)
    table_falls = levels is not None and _falls(levels)
    return 1 if table_falls == setup.bench.invert else -1


def read_correction(data: bytes, setup: Setup, two_pi_level: float | None = None) -> Reading[Correction]:
    """A phase to add to every frame: grey levels with 2π at `two_pi_level`, or radians in a .npy.

    If no level is given, it is the one at which the file wraps, or else 256.
    """
    read = parse_correction(data, setup.optics.width, setup.optics.height)
    is_radians = data.startswith(NPY_SIGNATURE) and read.value.dtype.kind == "f"
    turns, note = _radians(read.value) if is_radians else _greys(read.value, two_pi_level, _direction(setup))
    return Reading(setup.stamp(Correction.from_turns(turns)), notes=[*read.notes, note])


def _radians(phase: np.ndarray) -> tuple[np.ndarray, str]:
    if np.ptp(phase) > 16 and not (phase % 1).any():
        raise InputError(
            "Floats in a .npy are radians, but these are whole numbers. Save grey levels as integers."
        )
    span = f"Its values run from {phase.min():.4g} to {phase.max():.4g}"
    return phase.astype(float) / (2 * np.pi), f"{span}, and are read as radians to add to every hologram."


def _greys(image: np.ndarray, two_pi_level: float | None, direction: int) -> tuple[np.ndarray, str]:
    if image.min() < 0 or (image % 1).any():
        raise InputError(
            "A picture or a table holds grey levels: whole numbers from 0. Save radians as a .npy."
        )
    wrap = wrapping_level(image)
    two_pi_level = two_pi_level or (wrap if wrap and abs(wrap - 256) > 2 else 256)
    most = 512 if image.dtype == np.uint8 else 2**16
    if not 16 <= two_pi_level <= most:
        raise InputError(f"This file's grey level for 2π must be from 16 to {most}, not {two_pi_level:g}.")
    if image.max() > max(256, 2 ** np.ceil(np.log2(two_pi_level))):
        raise InputError(
            f"Its levels reach {image.max():g}, far past the {two_pi_level:g} given for 2π. Give the grey "
            "level of 2π in this file, such as 1024 for 10 bits."
        )
    if wrap and abs(wrap / two_pi_level - max(1, round(wrap / two_pi_level))) > 0.03:
        raise InputError(
            f"Its levels wrap round at {wrap}, which does not fit the {two_pi_level:g} given for 2π. Give "
            f"{wrap} as the grey level of 2π in this file."
        )
    note = f"Its levels run from {image.min():g} to {image.max():g}, and {two_pi_level:g} is read as 2π."
    falls = " This SLM's phase falls as its grey level rises, so the phase added is their negative."
    return image.astype(float) * direction / two_pi_level, note + falls * (direction < 0)


def read_beam(data: bytes, setup: Setup, holds: BeamHolds | None = None) -> Reading[Beam]:
    read = parse_beam(data, setup.optics, holds)
    return Reading(setup.stamp(Beam.from_amplitude(read.value)), notes=read.notes)


def read_slmsuite(data: bytes, setup: Setup) -> Reading[list[Calibration]]:
    """All that the file has of a correction, a beam and a look-up table."""
    read, direction = parse_slmsuite(data, setup.optics), _direction(setup)
    file, made = read.value, dict[str, Calibration]()
    if file.correction_rad is not None:
        made["Wavefront: phase"] = Correction.from_turns(direction * file.correction_rad / (2 * np.pi))
    if file.amplitude is not None:
        made["Wavefront: amplitude"] = Beam.from_amplitude(normalised_beam(file.amplitude))
    if file.response is not None:
        greys, turns = file.response
        levels = _from_response(255 - greys if setup.bench.invert else greys, direction * turns)
        made["Gamma"] = levels.model_copy(update={"uploaded": True})
    used = [Column(part, calibration.title.lower()) for part, calibration in made.items()]
    return Reading([setup.stamp(each) for each in made.values()], [*used, *read.columns], read.notes)


def with_consequences(read: Reading[list[Calibration]], setup: Setup) -> Reading[list[Calibration]]:
    """Add notes on how the upload stands beside what has been measured. Nothing is ever applied twice."""
    after = Setup(setup.bench, [*setup.calibrations.values(), *read.value])
    notes = [
        f"“{each.title}” was measured without this file, and will no longer be used."
        for kind, each in setup.calibrations.items()
        if kind not in after.calibrations
    ]
    if after.get(FittedTwin):
        notes.append(
            "The twin has its own beam, wavefront and response. This file has no effect until the twin is "
            "withdrawn."
        )
    elif after.get(Wavefront) and any(isinstance(each, Beam) for each in read.value):
        notes.append(
            "This beam replaces the one that the wavefront calibration measured. The measured wavefront "
            "stays in use."
        )
    return replace(read, notes=[*read.notes, *notes])
