"""Uploaded phases, played in turn. The exposure is chosen as for a batch of them."""

import math
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from hologen.errors import InputError
from hologen.procedures.bench.frames import Crop
from hologen.procedures.bench.measuring import develop
from hologen.procedures.bench.playback import MOST_PATTERNS
from hologen.procedures.own_phase import OWN_PHASE, OwnPhaseParameters
from hologen.procedures.playing import schedule
from hologen.procedures.playing.film import Filming
from hologen.procedures.playing.timing import result_of
from hologen.procedures.procedure import Extent, Job, Result, Round, Taken


class SequenceParameters(schedule.PictureParameters):
    dwell_ms: schedule.Dwell | Annotated[list[schedule.Dwell], Field(max_length=MOST_PATTERNS)] = Field(
        schedule.USUAL_DWELL_MS,
        title="Dwell time (ms)",
        description="How long each phase is shown. Give one time for all phases, or one for each.",
    )
    z_um: float = Field(0, title="Depth of the camera (µm)")
    corrected: bool = Field(
        False,
        title="Already corrected",
        description="If so, the phases go to the SLM without the rig's corrections.",
    )
    window: Crop | None = Field(None, title="Part of the sensor")


def _as_batch(job: Job) -> Job:
    shared = job.parameters.model_dump(include={"exposure_ms", "z_um", "corrected", "window"})
    return replace(job, parameters=OwnPhaseParameters(**shared))


def check(job: Job) -> None:
    if len(job.phases) < 2:
        raise InputError("A sequence needs two phases or more.")
    schedule.check(job, len(job.phases), job.parameters.dwell_ms)
    assert OWN_PHASE.check
    OWN_PHASE.check(_as_batch(job))


def step(job: Job, taken: Taken | None) -> Round | Result:
    if taken and taken.playback:
        filming = Filming(job.setup, job.parameters.z_um, len(taken.frames))
        for frame in taken.frames:
            filming.add(frame, develop(frame, job.setup))
        return result_of(taken, filming)
    batch = OWN_PHASE.step(_as_batch(job), taken)
    assert isinstance(batch, Round)
    if not batch.last:
        return batch
    # As late as can be, when the SLM has come nearest to the phase.
    return schedule.played(job, batch.patterns, job.parameters.dwell_ms, batch.captures[0], math.inf, {})


def extent(job: Job) -> Extent:
    batch, count = OWN_PHASE.extent(_as_batch(job)), len(job.phases)
    unpictured = count - schedule.most_pictures(job, count)
    return replace(
        batch,
        frames=batch.frames - unpictured,
        usual_frames=batch.usual_frames - unpictured,
        playing_s=sum(schedule.dwell_times_ms(count, job.parameters.dwell_ms)) / 1e3,
    )
