"""Each figure's name, format and meaning, for every page that shows it."""

from dataclasses import dataclass
from typing import Any

SOURCES = {
    "ideal": "The phase on a perfect bench. A run offsets its rig's beam and pixel envelope, which that "
    "bench lacks, so the ideal spots can be less even than the measured ones.",
    "predicted": "The phase with the rig's calibrated beam and pixel envelope, on the camera's pixels.",
    "measured": "From the camera's frames, leaving out the marked region round the zero order.",
}


@dataclass(frozen=True)
class Metric:
    key: str
    title: str
    style: str
    meaning: str

    @property
    def source(self) -> str:
        """Which of its three values stands for a run. A camera alone cannot measure efficiency."""
        return "predicted" if self.key == "efficiency" else "measured"

    def text(self, figures: dict[str, Any], prefix: str = "") -> str:
        value = figures.get(prefix + self.key)
        return "–" if value is None else self.style.format(value).replace("-", "−")

    def cell(self, figures: dict[str, Any]) -> tuple[str, str]:
        """The figure, and what a black image scores if there is such a thing."""
        has_black = figures.get(f"black_{self.key}") is not None
        return self.text(figures), self.text(figures, "black_") if has_black else ""


EFFICIENCY = Metric(
    "efficiency",
    "Efficiency",
    "{:.1%}",
    "The share of the light that lands in the spots, which a camera alone cannot measure.",
)
UNIFORMITY = Metric(
    "uniformity",
    "Uniformity",
    "{:.3f}",
    "1 − (max − min) / (max + min) of each spot's power over the power asked for; 1 is perfect.",
)
SPREAD = Metric("spread", "Spread", "{:.2%}", "The standard deviation of those ratios over their mean.")
CROSSTALK = Metric(
    "crosstalk",
    "Crosstalk",
    "{:.2%}",
    "The light in one plane at the places of another's spots, over the light in those spots, "
    "for the worst pair of planes.",
)
PSNR = Metric(
    "psnr_db",
    "PSNR",
    "{:.1f} dB",
    "The target's peak over the root-mean-square error; a mostly dark image flatters it, "
    "so read it against what a black one scores.",
)
SSIM = Metric(
    "ssim",
    "SSIM",
    "{:.4f}",
    "Likeness to the target in brightness and structure, up to 1; a black image scores high too.",
)
CONTRAST = Metric(
    "contrast",
    "Contrast",
    "{:,.0f}",
    "The mean intensity where the target has over half of the plane's peak, over the mean where it is dark.",
)
DARK_RATIO = Metric(
    "dark_ratio",
    "Keep-dark",
    "{:.3f}",
    "The mean intensity in the keep-dark regions, over that of the rest of the background.",
)
OF_A_RUN = (EFFICIENCY, UNIFORMITY, SPREAD, CROSSTALK, PSNR, SSIM)


def tables(report: dict[str, Any]) -> dict[str, Any]:
    """A report's figures as text, for the whole run and for each pictured plane."""
    of_a_plane = [PSNR, SSIM, CONTRAST]
    if any(plane["dark_ratio"] is not None for plane in report["ideal"]["planes"]):
        of_a_plane.append(DARK_RATIO)
    return {
        "sources": SOURCES,
        "figures": [(metric, [metric.cell(report[source]) for source in SOURCES]) for metric in OF_A_RUN],
        "plane_metrics": of_a_plane,
        "plane_figures": [
            (plane, [metric.cell(report[source]["planes"][k]) for metric in of_a_plane for source in SOURCES])
            for k, plane in enumerate(report["planes"])
        ],
    }
