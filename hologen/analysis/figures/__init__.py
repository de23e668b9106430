"""Each figure of a report, declared once. Pages, search, comparisons and marking all read this list."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from hologen.analysis.record import Figures, ImageScores, Matrix
from hologen.metrics import spread, uniformity

SOURCES = {
    "ideal": "What the hologram would give on a perfect bench. The hologram makes up for the real rig's "
    "uneven beam and pixel envelope, so the ideal spots can be less even than the measured ones.",
    "predicted": "What the camera should see, computed from the rig's calibrated beam and pixel envelope.",
    "measured": "What the camera saw. The marked region around the zero order is left out.",
}
SOURCES_WITH_TWIN = {
    "ideal": "What the hologram would give on a perfect bench. The hologram makes up for the real rig's "
    "faults, so the ideal spots are less even than the measured ones.",
    "predicted": "What the camera should see, computed by the twin, which is a fitted model of the rig.",
    "measured": SOURCES["measured"] + " The camera's shot noise is taken out of the spread.",
}


@dataclass(frozen=True)
class Light:
    """What one of the `SOURCES` knows of a run's light."""

    relative: np.ndarray  # power over the power asked for, of the spots and discs whose power is known
    shares: np.ndarray | None = None  # of all the light, in each spot, disc and area
    crosstalk: Matrix = field(default_factory=list)
    scores: ImageScores = field(default_factory=ImageScores)
    noise: float = 0  # the spread that the noise of the readings would give by itself
    signals: np.ndarray = field(default_factory=lambda: np.zeros(0))  # as `relative`, of two-photon signals


@dataclass(frozen=True)
class Figure:
    """Stored reports and criteria hold the `key`, so it never changes. One in "%" is kept as a fraction."""

    key: str
    label: str
    unit: str = ""
    format: str = ".4g"
    explanation: str = ""
    compute: Callable[[Light], float | None] = lambda light: None
    source: str = "measured"  # the one whose value stands for a run
    needs: str = "light where the design asks for it"
    most: float = math.inf
    of_power: bool = False  # Clipped pixels would make it up, since they are all equally bright.
    by_plane: bool = False  # It needs only its spots, so a criterion can ask it of each plane.
    by_spot: bool = False  # `{spot}` in its words stands for a spot's name.
    scanned: bool = False
    of_some: bool = False  # Only some kinds of design have it, and a table leaves it out for the others.
    better: Literal["higher", "lower"] | None = None  # A comparison then marks the best run.

    @property
    def name(self) -> str:
        return self.label.format(spot="a spot")

    def of(self, light: Light) -> float | None:
        value = self.compute(light) if len(light.relative) or not self.by_plane else None
        return float(value) if value is not None and math.isfinite(value) else None

    def text(self, figures: Mapping[str, Any], prefix: str = "") -> str:
        value = figures.get(prefix + self.key)
        unit = self.unit.replace("%", "")  # The format writes that one.
        return "–" if value is None else f"{value:{self.format}} {unit}".strip().replace("-", "−")


def worst_crosstalk(matrix: Matrix) -> float | None:
    others = (share for i, row in enumerate(matrix) for j, share in enumerate(row) if i != j)
    return max((share for share in others if share is not None), default=None)


CLEAR = "clear of the zero order and of other spots"
# A report gives each of these for each source.
FIGURES = [
    Figure(
        "efficiency", "Efficiency", "%", ".1%",
        "The share of the light that lands in the spots, discs, pictures and shapes. "
        "A camera alone cannot measure it.",
        lambda light: min(light.shares.sum(), 1) if light.shares is not None and len(light.shares) else None,
        source="predicted", better="higher",
    ),
    UNIFORMITY := Figure(
        "uniformity", "Uniformity", "", ".3f",
        "How well the spots or discs have the powers that you asked for. It is 1 − (max − min) / (max + min) "
        "of each one's power divided by the power asked for, so 1 is perfect.",
        lambda light: uniformity(light.relative),
        needs=f"two spots that are {CLEAR}", most=1, of_power=True, by_plane=True, better="higher",
    ),
    Figure(
        "spread", "Spread", "%", ".2%",
        "The relative standard deviation of each spot's or disc's power divided by the power asked for.",
        lambda light: spread(light.relative, light.noise),
        needs=UNIFORMITY.needs, of_power=True, by_plane=True, better="lower",
    ),
    Figure(
        "crosstalk", "Crosstalk", "%", ".2%",
        "How much of a plane's spots is seen at the same places in another plane. "
        "It is given for the worst pair of planes.",
        lambda light: worst_crosstalk(light.crosstalk), needs="measured spots in two planes", of_power=True,
        better="lower",
    ),
    Figure(
        "ghost", "Brightest ghost", "%", ".1%",
        "The brightest point in the camera's frame that is away from every spot and disc, "
        "as a share of the brightest point inside one.",
        lambda light: light.scores.ghost, needs="spots or discs, and no picture or shape", of_power=True,
        of_some=True, better="lower",
    ),
    RIPPLE := Figure(
        "ripple", "Ripple", "%", ".2%",
        "The relative standard deviation of the intensity inside a flat-top, or along a line or a ring. "
        "A run with several gives the worst.",
        lambda light: max((a.ripple for a in light.scores.areas if a.ripple is not None), default=None),
        needs="a flat-top, a line or a ring", of_power=True, of_some=True, better="lower",
    ),
    Figure(
        "signal_spread", "Two-photon spread", "%", ".2%",
        "The relative standard deviation of each disc's two-photon signal divided by the one asked for.",
        lambda light: spread(light.signals) if len(light.signals) > 1 else None,
        needs="two discs that are clear of the zero order", of_power=True, of_some=True, better="lower",
    ),
    PSNR := Figure(
        "psnr_db", "PSNR", "dB", ".1f",
        "The target's peak divided by the root-mean-square error. Any mostly dark image scores high, "
        "so compare it with the score of a black image.",
        lambda light: light.scores.psnr_db, better="higher",
    ),
    SSIM := Figure(
        "ssim", "SSIM", "", ".4f",
        "How like the target the image is in brightness and structure, up to 1. A black one can score high.",
        lambda light: light.scores.ssim, most=1, better="higher",
    ),
]  # fmt: skip
POSITION_ERROR = Figure(
    "position_error_um", "Position error", "µm", ".2f",
    "The root-mean-square distance from the centre of each spot's light to where it was drawn.",
    needs=f"a spot that is {CLEAR}",
)  # fmt: skip
CONTRAST = Figure(
    "contrast", "Contrast", "", ",.0f",
    "The mean intensity where the target is bright, divided by the mean where it is dark.",
)  # fmt: skip
KEEP_DARK = Figure(
    "dark_ratio", "Keep-dark", "", ".3f",
    "The mean intensity in the keep-dark regions, divided by that of the rest of the background.",
)  # fmt: skip
OVERLAP = Figure(
    "overlap", "Overlap", "", ".4f",
    "How well the amplitude matches, up to 1. The phase does not count, since a camera cannot see it.",
)  # fmt: skip


def figures_of(light: Light) -> Figures:
    values = light.scores.model_dump(exclude={"scale"}) | {figure.key: figure.of(light) for figure in FIGURES}
    return Figures(**values, crosstalk_matrix=light.crosstalk)


def standing(report: Mapping[str, Any] | None) -> dict[str, float | None]:
    """The values that stand for a run, by key. A report lacks the figures that are newer than it is."""
    return {figure.key: report[figure.source].get(figure.key) if report else None for figure in FIGURES}
