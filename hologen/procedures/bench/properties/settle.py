"""How long the SLM takes to reach a new frame."""

from typing import Literal

from pydantic import NonNegativeFloat

from hologen.procedures.bench.description import Bench
from hologen.procedures.bench.properties.base import Calibration
from hologen.procedures.summary import Curve, Summary, figures


class Settle(Calibration):
    title = "Settle time"

    kind: Literal["settle"] = "settle"
    settle_ms: NonNegativeFloat
    delays_ms: tuple[float, ...]
    powers: tuple[float, ...]  # in the spots after each delay, over the settled power

    def summary(self, bench: Bench) -> Summary:
        curve = Curve(
            title="Light in the new spots",
            x_label="time since the change (ms)",
            y_label="relative to the final power",
            x=list(self.delays_ms),
            series={"power": list(self.powers)},
        )
        rows = figures(
            settle_ms=("Settle time", self.settle_ms, "ms"),
            rig_file_settle_ms=("In the rig file", bench.settle_ms, "ms"),
        )
        return Summary(figures=rows, curves=(curve,))
