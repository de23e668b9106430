"""The figures that a criterion can name. Each comes from the camera's frames."""

import csv
import io
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from hologen import metrics
from labsite.runs import files
from labsite.runs.models import Run


@dataclass(frozen=True)
class Figure:
    title: str
    unit: str = ""
    by_plane: bool = False
    scanned: bool = False

    def text(self, value: float) -> str:
        number = f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
        return f"{number} {self.unit}".strip().replace("-", "−")


FIGURES = {
    "uniformity": Figure("Uniformity", by_plane=True),
    "spread_percent": Figure("Spread", "%", by_plane=True),
    "crosstalk_percent": Figure("Crosstalk", "%"),
    "psnr_db": Figure("PSNR", "dB"),
    "ssim": Figure("SSIM"),
    "position_error_um": Figure("Position error", "µm"),
    "spots": Figure("Number of spots", by_plane=True),
    "planes": Figure("Number of planes with spots"),
    "power_ratio": Figure("Brightest spot over dimmest", by_plane=True),
    "spacing_um": Figure("Spacing of the closest spots", "µm", by_plane=True),
    "plane_spacing_um": Figure("Spacing of the closest planes", "µm"),
    "widest_plane_spacing_um": Figure("Spacing of the farthest neighbouring planes", "µm"),
    "radius_um": Figure("Distance of the first spot from the axis", "µm"),
    "period_px": Figure("Period of the first spot's grating", "pixels"),
    "focus_z_um": Figure("Depth of the first spot's focus", "µm", scanned=True),
    "focus_length_um": Figure("Length of the first spot's focus", "µm", scanned=True),
}


def measure(run: Run) -> dict[str, Any]:
    """A done run's figures by name, and as `by_plane` those of each plane. Undefined ones are left out."""
    assert run.report is not None
    rows = csv.DictReader(io.StringIO(files.read(run, "spots.csv").decode()))
    seen = [
        {name: float(cell) for name, cell in row.items() if cell} for row in rows if row["measured_counts"]
    ]
    spots, by_depth = _lit(seen), defaultdict(list)
    for spot in seen:
        by_depth[spot["z_um"]].append(spot)
    by_plane, measured = [_of_spots(plane) for plane in by_depth.values()], run.report["measured"]
    several, lit_depths_um = len(spots) > 1, sorted({spot["z_um"] for spot in spots})
    figures = _of_spots(seen) | {
        "uniformity": measured["uniformity"] if several else None,
        "spread_percent": _percent(measured["spread"]) if several else None,
        "crosstalk_percent": _percent(measured["crosstalk"]),
        "psnr_db": measured["psnr_db"],
        "ssim": measured["ssim"],
        "position_error_um": run.report["position_error_um"],
        "planes": len(lit_depths_um),
        "spacing_um": min((plane["spacing_um"] for plane in by_plane if "spacing_um" in plane), default=None),
        "plane_spacing_um": min(np.diff(lit_depths_um).tolist(), default=None),
        "widest_plane_spacing_um": max(np.diff(lit_depths_um).tolist(), default=None),
        "by_plane": by_plane,
    }
    if spots and spots[0]["spot"] == 1:
        figures |= _of_first_spot(run, spots[0])
    return {name: value for name, value in figures.items() if value is not None}


def _percent(share: float | None) -> float | None:
    return None if share is None else 100 * share


def _centre_um(spot: dict[str, float]) -> tuple[float, float]:
    return spot["x_um"] + spot["error_x_um"], spot["y_um"] + spot["error_y_um"]


def _lit(spots: list[dict[str, float]]) -> list[dict[str, float]]:
    return [spot for spot in spots if spot["measured_counts"] > 0 and "error_x_um" in spot]


def _of_spots(spots: list[dict[str, float]]) -> dict[str, Any]:
    """A lone spot is not called uniform, and one that stayed dark counts against the others."""
    from scipy.spatial import KDTree  # It would slow the start of every command.

    if len(lit := _lit(spots)) < 2:
        return {"spots": len(lit)}
    counts, asked = np.array([(max(spot["measured_counts"], 0), spot["power"]) for spot in spots]).T
    centres_um = [_centre_um(spot) for spot in lit]
    ratio = {"power_ratio": float(counts.max() / counts.min())} if counts.all() else {}
    return ratio | {
        "spots": len(lit),
        "uniformity": metrics.uniformity(counts / asked),
        "spread_percent": 100 * metrics.spread(counts / asked),
        "spacing_um": float(KDTree(centres_um).query(centres_um, k=[2])[0].min()),
    }


def _of_first_spot(run: Run, spot: dict[str, float]) -> dict[str, float | None]:
    optics, radius_um = run.optics, float(np.hypot(*_centre_um(spot)))
    field_um = optics.wavelength_nm * optics.focal_length_mm / optics.pitch_um
    figures = {"radius_um": radius_um, "period_px": field_um / radius_um if radius_um else None}
    scan = {row["label"]: row["value"] for row in (run.result or {}).get("figures", ())}
    # A scan that missed the focus gives words for its length.
    if scan.get("Spot scanned") == 1 and not isinstance(length_um := scan["Length in z (FWHM)"], str):
        figures |= {"focus_z_um": spot["z_um"] + scan["Focus, from its plane"], "focus_length_um": length_um}
    return figures
