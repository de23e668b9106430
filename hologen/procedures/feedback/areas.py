"""Feedback's figures for pictures and shapes. `twin.correcting` finds what to change."""

from collections.abc import Sequence

from hologen.procedures.bench.frames import Frame
from hologen.procedures.bench.properties import FittedTwin
from hologen.procedures.feedback.likeness import measure_areas
from hologen.procedures.planning import target_of
from hologen.procedures.procedure import Job, Notes, ProcedureError
from hologen.procedures.summary import Curve, Summary, figures


def _has_areas(job: Job) -> bool:
    return any(plane.areas for plane in target_of(job).planes)


def can_steer(job: Job) -> bool:
    return _has_areas(job) and job.setup.get(FittedTwin) is not None


def _were_measured(notes: Notes) -> bool:
    return "error_chance" in notes


def measure(job: Job, frames: Sequence[Frame], notes: Notes) -> tuple[dict[str, float], Notes]:
    """This round's figures, or none if the first round could not measure them, and the notes."""
    if not (_were_measured(notes) if notes["measured"] else can_steer(job)):
        return {}, notes
    if found := measure_areas(target_of(job), job.setup, frames):
        return {"error": found.error, "psnr_db": found.psnr_db}, notes | {"error_chance": found.chance}
    if _were_measured(notes):
        raise ProcedureError("The pictures and shapes have gone dark. Check the laser and the shutter.")
    return {}, notes


def summarise(job: Job, measured: list[dict[str, float]], kept: int) -> Summary:
    before, after = measured[0], measured[kept]
    if "error" not in before:
        why = "the camera cannot measure them" if can_steer(job) else "this rig has no twin"
        warning = f"Feedback did not correct the pictures and shapes, because {why}."
        return Summary(warnings=(warning,) if _has_areas(job) else ())
    curve = Curve(
        title="Error of the pictures and shapes",
        x_label="round",
        y_label="r.m.s. error (%)",
        x=list(range(len(measured))),
        series={"error": [100 * each["error"] for each in measured]},
    )
    rows = figures(
        error_before_percent=("Error before feedback", 100 * before["error"], "%"),
        error_after_percent=("Error after feedback", 100 * after["error"], "%"),
        psnr_before_db=("PSNR before feedback", before["psnr_db"], "dB"),
        psnr_after_db=("PSNR after feedback", after["psnr_db"], "dB"),
    )
    finding = (
        "The error is the r.m.s. difference from the design inside the pictures and shapes. For a "
        "flat-top it is the ripple. The camera's noise is subtracted. Ripple that is finer than a camera "
        "pixel is not counted."
    )
    return Summary(figures=rows, curves=(curve,), findings=(finding,))
