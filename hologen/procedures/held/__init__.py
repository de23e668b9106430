"""Runs in which a person chose each capture while they held the rig. The lab only records them."""

from collections.abc import Sequence

from hologen.procedures.procedure import Extent, Job, Procedure, ProcedureError, Result, Round, Taken
from hologen.procedures.summary import Curve, Figure, Summary, figures
from hologen.procedures.value import Value


class NoParameters(Value):
    pass


def _step(job: Job, taken: Taken | None) -> Round | Result:
    raise ProcedureError(
        "A run of this kind cannot be queued. Its captures are chosen by the person who holds the rig."
    )


def _recorded(name: str, title: str, description: str) -> Procedure:
    return Procedure(
        name,
        title,
        description,
        NoParameters,
        _step,
        lambda job: Extent(1, 1),
        recorded=True,
        all_rounds_are_data=True,
    )


HOLD = _recorded("hold", "Own loop", "The phases that a script showed on a held rig, and their frames.")
KEPT_FRAME = _recorded("kept-frame", "Kept frame", "One raw frame from the live console.")


def summarise(fullness: Sequence[float], findings: Sequence[str] = ()) -> Summary:
    """`fullness` is each frame's brightest pixel outside the zero order, over full scale."""
    saturated = sum(full >= 1 for full in fullness)
    rows = (
        Figure(key="captures", label="Captures", value=len(fullness)),
        *figures(brightest_percent=("Brightest pixel", 100 * max(fullness), "% of full scale")),
    )
    curve = Curve(
        title="Brightest pixel of each frame",
        x_label="frame, counted from 0",
        y_label="% of full scale",
        x=list(range(len(fullness))),
        series={"brightest pixel": [round(100 * full, 2) for full in fullness]},
    )
    return Summary(
        figures=rows,
        curves=(curve,) if len(fullness) > 1 else (),
        warnings=(f"Pixels are saturated in {saturated:,} of {len(fullness):,} frames.",)
        if saturated
        else (),
        findings=tuple(findings),
    )
