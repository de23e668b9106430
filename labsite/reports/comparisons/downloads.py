"""A comparison as one HTML file that needs no lab, and its charts as SVG files."""

from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.db.models import prefetch_related_objects
from django.http import HttpResponse
from django.template.loader import render_to_string

from hologen.analysis.figures import FIGURES
from hologen.analysis.record import Report
from hologen.errors import InputError
from labsite.core.downloads import attachment
from labsite.reports import printable
from labsite.reports.comparisons import run_table
from labsite.reports.comparisons.overview import chart_of, charts_of, overview
from labsite.reports.models import Sweep
from labsite.runs.models import Run

MOST_PLANES, PICTURE_PX = 5, 240


def _saved_as(runs: Sequence[Run], sweep: Sweep | None, ending: str) -> str:
    stem = f"sweep-{sweep.pk}" if sweep else "comparison"
    return f"{stem}{'-simulated' * any(run.simulated for run in runs)}{ending}"


def comparison_file(runs: Sequence[Run], sweep: Sweep | None = None) -> HttpResponse:
    prefetch_related_objects(runs, "files", "calibrations", "cited_weights")
    seen = overview(runs)
    context = seen | {
        "sweep": sweep,
        "lab": settings.SITE_URL,
        "styles": printable.styles(),
        "charts": charts_of(seen),
        "facts": run_table.grouped_facts(runs),
        "stacks": [_stack(run, label) for run, label in zip(runs, seen["labels"], strict=True) if run.report],
        "spreadsheet": printable.data_address(run_table.as_csv(runs).encode(), "text/csv"),
        **printable.colour_bar(),
    }
    text = render_to_string("reports/comparison_file.html", context)
    return attachment(text, _saved_as(runs, sweep, ".html"), "text/html")


def _stack(run: Run, label: str) -> dict[str, Any]:
    """The run's captured planes, or some of them that lie evenly apart."""
    from hologen.analysis.display.stills import still_pictures

    report, read = Report.model_validate(run.report), printable.reader_of(run)
    planes = [
        (
            plane,
            printable.data_address(still_pictures(plane, report.window, read, PICTURE_PX, ["captured"])[0]),
        )
        for plane in report.planes[:: -(-len(report.planes) // MOST_PLANES) or 1]
    ]
    return {"run": run, "label": label, "planes": planes, **printable.scale_bar(report.window)}


def chart_file(runs: Sequence[Run], key: str, sweep: Sweep | None = None) -> HttpResponse:
    figures = {figure.key: figure for figure in FIGURES}
    if key not in figures:
        raise InputError(f"There is no figure {key[:40]!r}. The figures are {', '.join(figures)}.")
    chart = chart_of(run_table.table_of(runs)["runs"], figures[key])
    if chart is None:
        raise InputError(f"None of these runs has the figure “{figures[key].label}”, so it has no chart.")
    return attachment(chart.file(), _saved_as(runs, sweep, f"-{key}.svg"), "image/svg+xml")
