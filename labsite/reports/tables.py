"""A report's figures as the cells of tables."""

import csv
import io
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

from django.utils.safestring import SafeString

from hologen.analysis.figures import (
    CONTRAST,
    FIGURES,
    KEEP_DARK,
    OVERLAP,
    POSITION_ERROR,
    PSNR,
    RIPPLE,
    SOURCES,
    SOURCES_WITH_TWIN,
    SSIM,
    Figure,
)

MOST_ROWS = 500
SPOT_COLUMNS = {
    "spot": ".0f",
    "plane": ".0f",
    "x_um": "z.1f",
    "y_um": "z.1f",
    "power": ".4g",
    "predicted_power": "#.4g",
    "measured_power": "#.4g",
    "error_x_um": "z.2f",
    "error_y_um": "z.2f",
}
DISC_COLUMNS = {
    "disc": ".0f",
    "plane": ".0f",
    "x_um": "z.1f",
    "y_um": "z.1f",
    "diameter_um": ".1f",
    "power": ".4g",
    "predicted_power": "#.4g",
    "measured_power": "#.4g",
    "predicted_signal": ".3f",
    "measured_signal": ".3f",
}


def rows_of(table: bytes, columns: dict[str, str]) -> list[str]:
    """The first rows of spots.csv or discs.csv as HTML. They hold only numbers, so nothing needs escaping.

    A template is slower with 500 rows than all of a report's pictures.
    """
    rows: list[str] = []
    for row in islice(csv.DictReader(io.StringIO(table.decode())), MOST_ROWS):
        cells = {
            name: format(float(row[name]), style) if row[name] else "–" for name, style in columns.items()
        }
        if row["saturated"] == "1":
            cells["measured_power"] += " (saturated)"
        rows.append(SafeString(f"<tr><td>{'</td><td>'.join(cells.values())}</td></tr>"))
    return rows


def cell(figure: Figure, values: dict[str, Any]) -> tuple[str, str]:
    """The figure, and what a black image scores if there is such a thing."""
    has_black = values.get(f"black_{figure.key}") is not None
    return figure.text(values), figure.text(values, "black_") if has_black else ""


def _by_source(figures: list[Figure], values: Sequence[dict[str, Any]]) -> list[tuple[str, str]]:
    """A row of HTML for each of `SOURCES`, with the measured one first. It holds only numbers."""
    rows: list[tuple[str, str]] = []
    for source, each in zip(SOURCES, values, strict=True):
        texts = (cell(figure, each) for figure in figures)
        cells = (
            f"{text}<br><small>a black image: {black}</small>" if black else text for text, black in texts
        )
        rows.append((source, SafeString("".join(f'<td class="number">{text}</td>' for text in cells))))
    return rows[::-1]


def disc_rows(report: dict[str, Any], read: Callable[[str], bytes]) -> list[str]:
    """`read` gives the bytes of one of the run's files."""
    return rows_of(read("discs.csv"), DISC_COLUMNS) if report.get("discs") else []


def tables(report: dict[str, Any]) -> dict[str, Any]:
    """For the whole run, for each pictured plane, and for each picture and shape in those."""
    of_the_run = [
        (figure, [cell(figure, report[source]) for source in SOURCES])
        for figure in FIGURES
        if (report["spots"] and not figure.of_some)
        or any(report[source].get(figure.key) is not None for source in SOURCES)
    ]
    areas = list(zip(*(report[source].get("areas", ()) for source in SOURCES), strict=False))
    of_an_area = [PSNR, *[RIPPLE] * any(area[0]["ripple"] is not None for area in areas), OVERLAP]
    if report[POSITION_ERROR.key] is not None:
        of_the_run.append((POSITION_ERROR, [cell(POSITION_ERROR, values) for values in ({}, {}, report)]))
    has_dark = any(plane[KEEP_DARK.key] is not None for plane in report["ideal"]["planes"])
    of_a_plane = [PSNR, SSIM, CONTRAST] + [KEEP_DARK] * has_dark
    return {
        "sources": SOURCES_WITH_TWIN if report.get("twin") else SOURCES,
        "figures": of_the_run,
        "area_metrics": of_an_area,
        "area_figures": [(area[1], _by_source(of_an_area, area)) for area in areas],
        "plane_metrics": of_a_plane,
        "plane_figures": [
            (plane, _by_source(of_a_plane, [report[source]["planes"][k] for source in SOURCES]))
            for k, plane in enumerate(report["planes"])
        ],
    }
