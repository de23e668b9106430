"""A fine z scan through one spot, beside the plain capture of every plane."""

from dataclasses import replace

from pydantic import Field, PositiveFloat

from hologen.procedures import capture
from hologen.procedures.planning import fullness
from hologen.procedures.procedure import Job, Procedure, Result, Round, Taken
from hologen.procedures.scan.planning import path, scan_captures
from hologen.procedures.scan.widths import summarise


class ScanParameters(capture.CaptureParameters):
    spot: int | None = Field(
        None,
        ge=1,
        title="Spot",
        description="Its number in the design. If this is empty, the first spot that can be "
        "measured is scanned.",
    )
    range_um: PositiveFloat | None = Field(
        None,
        le=1e6,
        title="Range on each side (µm)",
        description="If this is empty, the range is three depths of focus.",
    )
    steps: int = Field(31, ge=5, le=201, title="Steps")


def _step(job: Job, taken: Taken | None) -> Round | Result:
    if not taken:
        first = capture.first_round(job)
        scan = scan_captures(job, first.captures[0].exposure_ms)
        return replace(first, label="Scanning", captures=[*first.captures, *scan])
    full = fullness(job, taken.frames)
    if again := capture.expose_again(job, taken, full):
        return again
    scan_frames = [frame for frame in taken.frames if frame.capture.plane is None]
    return Result(summarise(job, scan_frames) + capture.summarise(job, taken, full))


SCAN = Procedure(
    "scan",
    "Z scan",
    "Captures the design, then steps finely through one spot for its x–z and y–z views and its widths.",
    ScanParameters,
    _step,
    lambda job: capture.extent(job, more_frames=job.parameters.steps),
    needs=("camera",),
    takes_target=True,
    report=True,
    check=path,
)
