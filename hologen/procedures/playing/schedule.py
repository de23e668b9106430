"""When each pattern is shown and pictured, and whether a rig can do that."""

import math
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveFloat

from hologen.errors import InputError
from hologen.procedures.bench.description import Bench
from hologen.procedures.bench.frames import Capture
from hologen.procedures.bench.playback import MOST_BYTES, MOST_PATTERNS, MOST_PICTURES, Playback
from hologen.procedures.procedure import Job, Notes, Round
from hologen.procedures.value import Value

Dwell = Annotated[float, Field(ge=0.1, le=600_000)]
USUAL_DWELL_MS = 16.667  # one refresh of a screen at 60 Hz
_USUAL_PICTURES = 250


class PictureParameters(Value):
    exposure_ms: PositiveFloat | None = Field(None, title="Exposure (ms)", description="Automatic if empty.")
    picture_every: int | None = Field(
        None,
        ge=1,
        le=MOST_PATTERNS,
        title="Take a picture of every n-th frame",
        description=f"If empty, there are at most {_USUAL_PICTURES} pictures.",
    )
    picture_delay_ms: float | None = Field(
        None,
        ge=0,
        le=600_000,
        title="Delay of each picture (ms)",
        description="The time from showing a frame to taking its picture. Automatic if empty.",
    )


def most_patterns(bench: Bench) -> int:
    return min(MOST_PATTERNS, MOST_BYTES // (bench.optics.width * bench.optics.height))


def _most_pictures(bench: Bench) -> int:
    return max(2, min(MOST_PICTURES, MOST_BYTES // (2 * bench.camera.width * bench.camera.height)))


def most_pictures(job: Job, count: int) -> int:
    """Of a sequence of up to `count` frames."""
    every = job.parameters.picture_every
    return min(count // every + 2 if every else _USUAL_PICTURES, count, _most_pictures(job.setup.bench))


def _pictured(job: Job, count: int) -> list[int]:
    every = job.parameters.picture_every or math.ceil((count - 1) / (most_pictures(job, count) - 1))
    return [*range(0, count - 1, every), count - 1]


def dwell_times_ms(count: int, dwell_ms: float | list[float]) -> list[float]:
    """From one for all frames, or one for each."""
    given = dwell_ms if isinstance(dwell_ms, list) else [dwell_ms]
    if len(given) not in (1, count):
        raise InputError(
            f"There are {len(given):,} dwell times for {count:,} phases. Give one for all of them, or one "
            "for each."
        )
    return given * (count // len(given))


def check(job: Job, count: int, dwell: float | list[float]) -> None:
    bench, parameters = job.setup.bench, job.parameters
    if count > most_patterns(bench):
        raise InputError(
            f"The sequence has {count:,} frames, but this rig plays at most {most_patterns(bench):,}."
        )
    dwell_ms = dwell_times_ms(count, dwell)
    if (playing_s := sum(dwell_ms) / 1e3) > bench.max_open_s:
        raise InputError(
            f"The {count:,} frames take {playing_s:,.4g} s, but this rig's shutter may be open for only "
            f"{bench.max_open_s:g} s. Shorten the dwell time."
        )
    if (pictures := len(_pictured(job, count))) > _most_pictures(bench):
        raise InputError(
            f"You asked for {pictures:,} pictures, but this camera takes at most "
            f"{_most_pictures(bench):,} in a sequence. Raise “Take a picture of every n-th frame”, or "
            "leave it empty."
        )
    if (parameters.picture_delay_ms or 0) >= min(dwell_ms):
        raise InputError(
            f"A picture {parameters.picture_delay_ms:g} ms after its frame would show a later frame. The "
            f"delay must be shorter than the dwell time of {min(dwell_ms):g} ms."
        )
    bench.check_exposure(parameters.exposure_ms)


def played(
    job: Job,
    patterns: Sequence[np.ndarray],
    dwell: float | list[float],
    capture: Capture,
    usual_delay_ms: float,
    notes: Notes,
) -> Round:
    """Each picture is like `capture`. An automatic exposure and delay end within the frame that they show."""
    dwell_ms = dwell_times_ms(len(patterns), dwell)
    parameters, shortest_ms = job.parameters, min(dwell_ms)
    exposure_ms = parameters.exposure_ms or min(capture.exposure_ms, shortest_ms / 2)
    exposure_ms, delay_ms = job.setup.bench.within_exposure(exposure_ms), parameters.picture_delay_ms
    if delay_ms is None:
        delay_ms = max(0, min(usual_delay_ms, 0.75 * shortest_ms - exposure_ms))
    alike = {"exposure_ms": exposure_ms, "settle_ms": delay_ms, "plane": None, "average": 1}
    captures = [capture.model_copy(update=alike | {"pattern": k}) for k in _pictured(job, len(patterns))]
    label, playback = f"Playing {len(patterns):,} frames", Playback(dwell_ms=tuple(dwell_ms))
    return Round(label, patterns, captures, notes | {"pictures": len(captures)}, last=True, playback=playback)
