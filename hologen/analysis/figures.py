"""The figures that a report gives three times: ideal, predicted and measured."""

from typing import Any

import numpy as np

from hologen.analysis.crosstalk import worst_crosstalk
from hologen.analysis.images import ImageScores
from hologen.analysis.record import Figures, Matrix
from hologen.metrics import spread, uniformity


def figures_of(
    relative: np.ndarray, efficiency: float | None, matrix: Matrix, scores: ImageScores | None
) -> Figures:
    """`relative` is each spot's power over the power asked for, and NaN where it is not known."""
    known = relative[np.isfinite(relative)]
    evenness: dict[str, Any] = (
        {"uniformity": uniformity(known), "spread": spread(known)} if len(known) else {}
    )
    likeness = scores.model_dump(exclude={"scale"}) if scores else {}
    return Figures(
        efficiency=efficiency,
        crosstalk=worst_crosstalk(matrix),
        crosstalk_matrix=matrix,
        **evenness,
        **likeness,
    )
