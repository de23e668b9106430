"""A report as one HTML file that needs no script, no network and no lab."""

import base64
from collections.abc import Callable
from datetime import UTC
from pathlib import Path
from typing import Any

import numpy as np
from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.safestring import SafeString

from hologen.analysis.record import Report
from hologen.analysis.window import Region
from hologen.procedures.summary import Curve, Summary
from labsite.core import storage
from labsite.reports import facts
from labsite.reports.charts import Chart, line_chart
from labsite.reports.tables import SPOT_COLUMNS, disc_rows, rows_of, tables
from labsite.runs.models import Run

STYLESHEETS = ("site/site.css", "report/report.css", "report/printable.css")


def printable(
    run: Run, *, as_made: bool = False, notes: bool = True, parts: dict[str, Any] | None = None
) -> str:
    """`as_made` leaves out all that depends on the lab that holds the run now, such as its time zone.

    Pass `parts_of(run)` if you have them already.
    """
    context = {
        "run": run,
        "origin": facts.origin_of(run),
        "as_made": as_made,
        "with_notes": notes,
        "styles": styles(),
        **(parts or parts_of(run)),
    }
    with timezone.override(UTC if as_made else timezone.get_current_timezone()):
        return render_to_string("reports/printable.html", context)


def styles() -> str:
    return "".join(Path(str(finders.find(name))).read_text("utf-8") for name in STYLESHEETS)


def reader_of(run: Run) -> Callable[[str], bytes]:
    """Gives the bytes of each of the run's files by its name."""
    hashes = {file.name: file.sha256 for file in run.files.all()}
    return lambda name: storage.get(hashes[name])


def parts_of(run: Run) -> dict[str, Any]:
    """What a run depended on, its downloads, and the pictures and tables of its report if it has one."""
    parts = {"provenance": facts.provenance(run), "downloads": facts.downloads(run)}
    if run.report is None:
        return parts
    report, summary = Report.model_validate(run.report), Summary.model_validate(run.result)
    return parts | drawn(report, summary, reader_of(run))


def drawn(report: Report, summary: Summary, read: Callable[[str], bytes]) -> dict[str, Any]:
    """The pictures and tables. `read` gives the bytes of one of the run's files."""
    from hologen.analysis.display.pooling import coloured_png
    from hologen.analysis.display.stills import still_pictures

    labels = ("Target", "Simulated", facts.captured_label(report))
    figures = report.model_dump(mode="json")
    colours, stills = facts.colours(), [still_pictures(plane, report.window, read) for plane in report.planes]
    planes = [
        (plane, [(label, data_address(png)) for label, png in zip(labels, pngs, strict=True)])
        for plane, pngs in zip(report.planes, stills, strict=True)
    ]
    return {
        "report": figures,
        "summary": summary,
        "planes": planes,
        "stills": stills,
        **scale_bar(report.window),
        **colour_bar(),
        "crosstalk": [
            (plane, [_heat(share, colours) for share in row])
            for plane, row in zip(report.planes, report.measured.crosstalk_matrix, strict=True)
        ],
        "curves": [(curve, _chart(curve, report.simulated)) for curve in summary.curves],
        "maps": [
            (each, data_address(coloured_png(each.values / np.max(each.values).clip(1e-12))))
            for each in summary.maps
        ],
        "spots": rows_of(read("spots.csv"), SPOT_COLUMNS),
        "discs": disc_rows(figures, read),
        **tables(figures),
    }


def scale_bar(window: Region) -> dict[str, float]:
    bar_um = window.scale_bar_um
    return {"bar_um": bar_um, "bar_percent": 100 * bar_um / window.width_um}


def colour_bar() -> dict[str, Any]:
    from hologen.analysis.display.pooling import coloured_png
    from hologen.analysis.display.stills import TOP

    picture = data_address(coloured_png(np.linspace(0, 1, 256)[None]))
    return {"colour_bar": picture, "ticks": [TOP * share for share in (0.25, 0.5, 0.75, 1)]}


def data_address(data: bytes, kind: str = "image/png") -> str:
    return SafeString(f"data:{kind};base64,{base64.b64encode(data).decode()}")


def _chart(curve: Curve, simulated: bool) -> Chart:
    series = {name: list(zip(curve.x, values, strict=True)) for name, values in curve.series.items()}
    return line_chart(curve.title, simulated, curve.x_label, curve.y_label, series)


def _heat(share: float | None, colours: list[list[int]]) -> dict[str, Any] | None:
    """A cell of the heat map, whose colours span four decades."""
    if share is None:
        return None
    level = round(255 * np.clip(1 + np.log10(max(share, 1e-4)) / 4, 0, 1))
    return {
        "text": f"{100 * share:.2g}%" if 1e-4 <= share < 0.1 else f"{share:.0%}",
        "colour": bytes(colours[level]).hex(),
        "bright": level > 140,
    }
