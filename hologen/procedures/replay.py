"""Replay: show the frame that an earlier run showed, and capture its planes again."""

from pydantic import Field, PositiveFloat

from hologen.errors import InputError
from hologen.procedures.capture import InTurnParameters, extent, summarise
from hologen.procedures.planning import fullness, plane_captures
from hologen.procedures.procedure import Job, Procedure, Result, Round, Taken


class ReplayParameters(InTurnParameters):
    exposure_ms: PositiveFloat = Field(
        title="Exposure (ms)", description="The exposure that the earlier run used."
    )


def _step(job: Job, taken: Taken | None) -> Round | Result:
    if taken:
        return Result(summarise(job, taken, fullness(job, taken.frames)))
    if job.stored_frame is None:
        raise InputError("A replay needs the frame that an earlier run showed.")
    stored = (job.stored_frame, *job.later_frames)
    if len(stored) != job.parameters.frames:
        raise InputError(f"“Holograms in turn” must be {len(stored)}, as in the earlier run.")
    # The frames hold the corrections of their day, and must not get today's on top of them.
    patterns = [job.setup.shown(frame, corrected=True) for frame in stored]
    captures = plane_captures(job, job.parameters.exposure_ms, len(patterns))
    return Round("Replaying", patterns, captures, {}, last=True)


REPLAY = Procedure(
    "replay",
    "Replay",
    "Shows an earlier run's hologram unchanged, and takes a frame of each plane with that run's exposure.",
    ReplayParameters,
    _step,
    extent,
    takes_target=True,
    takes_frame=True,
    report=True,
)
