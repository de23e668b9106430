"""What the camera reads with no light."""

from typing import Literal

from hologen.procedures.bench.description import Bench
from hologen.procedures.bench.properties.base import Calibration
from hologen.procedures.summary import Summary, figures


class Dark(Calibration):
    """Counts are the converter's own, whichever end of 16 bits they arrive at."""

    title = "Dark frames"

    kind: Literal["dark"] = "dark"
    left_aligned: bool
    black_counts: float
    counts_per_ms: float
    noise_counts: float
    hot_pixels: tuple[tuple[int, int], ...]  # column, row

    def summary(self, bench: Bench) -> Summary:
        camera = bench.camera
        warnings: tuple[str, ...] = ()
        if self.black_counts < 2 * self.noise_counts:
            warnings = (
                "Dark pixels are clipped at zero, so faint spots are measured wrongly. Raise the "
                "camera's black level.",
            )
        return Summary(
            figures=figures(
                black_counts=("Black level", self.black_counts, "counts"),
                noise_counts=("Read noise", self.noise_counts, "counts"),
                dark_counts_per_s=("Dark signal", self.counts_per_ms * 1e3, "counts/s"),
                hot_pixels=("Hot pixels", len(self.hot_pixels), ""),
                saturates_at=(
                    "Saturates at",
                    str(camera.full_scale << (16 - camera.bit_depth) * self.left_aligned),
                    "",
                ),
            ),
            warnings=warnings,
        )
