"""What the frames of uploaded phases show. Each frame is read once, and none is kept."""

from dataclasses import replace

import numpy as np

from hologen import metrics
from hologen.procedures import capture
from hologen.procedures.bench import exposure
from hologen.procedures.bench.frames import Frame
from hologen.procedures.bench.measuring import develop, zero_order_mask
from hologen.procedures.bench.stack import window_sums
from hologen.procedures.procedure import RESUMED, Job, Taken
from hologen.procedures.summary import Curve, Summary, figures


def fullness(job: Job, frame: Frame) -> float:
    """The brightest pixel outside the zero order, over full scale."""
    image, z_um = develop(frame, job.setup), job.setup.mapping.depth_um(frame.capture.z_um)
    return exposure.fullness([(image, ~zero_order_mask(image, job.setup, z_um))])


def summarise(job: Job, taken: Taken) -> Summary:
    count, target = len(job.phases), job.target
    full = np.zeros(count)
    sums = np.full((count, len(target.spots) if target and count > 1 else 0), np.nan)
    for index, frame in enumerate(taken.frames):
        phase = frame.capture.pattern
        full[phase] = max(full[phase], fullness(job, frame))
        if target and sums.size:
            plane = taken.notes["planes"][index // count]
            of_plane = replace(frame, capture=frame.capture.model_copy(update={"plane": plane}))
            sums[phase] = np.fmax(sums[phase], window_sums(target.spots, job.setup, [of_plane]))
    if count == 1 and target:
        return capture.summarise(job, taken, full[0])
    rows = figures(
        phases=("Phases", count, ""),
        exposure_ms=("Exposure", taken.frames[0].exposure_ms, "ms"),
        brightest_percent=("Brightest pixel", 100 * full.max(), "% of full scale"),
    )
    summary = Summary(figures=rows, warnings=_warnings(full))
    if count > 1:
        summary += Summary(curves=(_curve("Brightest pixel", "% of full scale", 100 * full),))
    for first in taken.notes.get(RESUMED, ()):
        summary += Summary(
            findings=(f"The run was interrupted, and resumed later with frame {first} (counted from 0).",)
        )
    if count > 1 and target:
        summary += Summary(findings=("The pictures and figures of the report are those of the last phase.",))
        summary += _of_spots(sums, target.spots.power)
    return summary


def _warnings(full: np.ndarray) -> tuple[str, ...]:
    warnings = []
    if (saturated := np.flatnonzero(full == 1)).size:
        which = f" This happened with {saturated.size:,} of the phases, first with phase {saturated[0]}."
        warnings.append(
            "Some pixels are saturated, so the brightest light is not measured. Use a shorter exposure, "
            "or less laser power." + which * (full.size > 1)
        )
    if full.max() < 0.05:
        warnings.append("The frames are almost dark. Check the exposure, the laser and the shutter.")
    return tuple(warnings)


def _of_spots(sums: np.ndarray, asked: np.ndarray) -> Summary:
    """Over the spots that could be measured in every phase, so that the phases are compared alike."""
    if not (known := np.isfinite(sums).all(axis=0)).any():
        return Summary()
    light = sums[:, known].clip(0)
    uniformity = np.array([metrics.uniformity(row / asked[known]) for row in light])
    caption = (
        f"This uses the counts round each of the {known.sum():,} spots that could be measured in every phase."
    )
    return Summary(
        curves=(
            _curve("Uniformity", "Uniformity", uniformity, caption),
            _curve("Light in the spots", "counts", light.sum(axis=1), caption),
        )
    )


def _curve(name: str, unit: str, values: np.ndarray, caption: str = "") -> Curve:
    return Curve(
        title=f"{name}, phase by phase",
        x_label="Phase, counted from 0",
        y_label=unit,
        x=list(range(len(values))),
        series={name: values.round(4).tolist()},
        caption=caption,
    )
