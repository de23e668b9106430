"""What a comparison shows, on its page and in its file: its verdict, its table and its charts."""

from collections.abc import Iterable, Sequence
from typing import Any

from hologen.analysis.figures import FIGURES, SOURCES, Figure
from hologen.analysis.warnings import unlike_its_design
from labsite.reports.charts import Chart, dot_chart, line_chart
from labsite.reports.comparisons import run_table
from labsite.reports.key_figures import MOST_FIGURES, key_figures_for, mostly_measured
from labsite.reports.tables import cell
from labsite.runs.models import Run

Row = dict[str, Any]


def overview(runs: Sequence[Run]) -> dict[str, Any]:
    rows, warnings = run_table.table_of(runs).values()
    figures = [figure for figure in FIGURES if _values(rows, figure)]
    keys = dict.fromkeys(key for run in runs if run.report for key in key_figures_for(run.report))
    main = [figure for key in keys for figure in figures if figure.key == key][:MOST_FIGURES]
    figures = main + [figure for figure in figures if figure not in main]
    # Figures that differ in meaning, or that are still to come, have no best.
    ranked = not warnings and all(run.finished for run in runs)
    rivals = [k for k, run in enumerate(runs) if _can_be_ranked(run, rows[k])]
    contest = {figure.key: _values(rows, figure, rivals if ranked else ()) for figure in figures}
    best = {figure.key: _best(contest[figure.key], figure) for figure in figures}
    labels = run_table.labels(rows)
    return {
        "runs": runs,
        "table": rows,
        "labels": labels,
        "warnings": warnings,
        "simulated": any(run.simulated for run in runs),
        "all_simulated": all(run.simulated for run in runs),
        "ended": sum(run.finished for run in runs),
        "findings": [_finding(contest[figure.key], labels, figure) for figure in main if best[figure.key]],
        "rivals": len(rivals),
        "unranked": [run.pk for k, run in enumerate(runs) if run.finished and k not in rivals],
        "metrics": figures,
        "main_count": len(main),
        "rows": [
            (run, row, [_cell(run, figure, k in best[figure.key]) for figure in figures])
            for k, (run, row) in enumerate(zip(runs, rows, strict=True))
        ],
    }


def _can_be_ranked(run: Run, row: Row) -> bool:
    """A run must not win by figures that the camera hardly measured."""
    if not run.report or row["saturated"]:
        return False
    return mostly_measured(run.report) and not unlike_its_design(run.report)


def _cell(run: Run, figure: Figure, best: bool) -> tuple[str, str, str, bool]:
    return figure.label, *cell(figure, (run.report or {}).get(figure.source, {})), best


def _values(rows: Sequence[Row], figure: Figure, among: Iterable[int] | None = None) -> dict[int, float]:
    """By the row's index, for those that have the figure."""
    indices = range(len(rows)) if among is None else among
    values = {k: rows[k]["figures"][figure.source][figure.key] for k in indices}
    return {k: value for k, value in values.items() if value is not None}


def _text(figure: Figure, value: float) -> str:
    return figure.text({figure.key: value})


def _best(values: dict[int, float], figure: Figure) -> list[int]:
    """Those whose value is printed as the best one is. There are none if all are level."""
    if figure.better is None or not values:
        return []
    top = _text(figure, (max if figure.better == "higher" else min)(values.values()))
    best = [k for k, value in values.items() if _text(figure, value) == top]
    return best if len(best) < len(values) else []


def _finding(values: dict[int, float], labels: Sequence[str], figure: Figure) -> dict[str, str]:
    first, *others = _best(values, figure)
    worst = (min if figure.better == "higher" else max)(values.values())
    return {
        "label": f"{'highest' if figure.better == 'higher' else 'lowest'} {_in_text(figure)}",
        "run": labels[first],
        "ties": f"{len(others)} more" if others else "",
        "text": _text(figure, values[first]),
        "note": f"{figure.source}; the worst has {_text(figure, worst)}",
    }


def _in_text(figure: Figure) -> str:
    return figure.label if figure.label.isupper() else figure.label.lower().removeprefix("brightest ")


def chart_of(rows: Sequence[Row], figure: Figure) -> Chart | None:
    """Over the plane spacing if that was swept, and otherwise run by run. None if no run has the figure."""
    if not (values := _values(rows, figure)):
        return None
    scale, simulated = 100 if figure.unit == "%" else 1, any(row["simulated"] for row in rows)
    title = f"{figure.label} in {figure.unit}" if figure.unit else figure.label
    spacings_um = {row["spacing_um"] for row in rows}
    if len(spacings_um) > 1 and None not in spacings_um:
        lines: dict[str, list[tuple[float, float]]] = {}
        for k, value in values.items():
            name = rows[k]["method"] + " (saturated)" * rows[k]["saturated"]
            lines.setdefault(name, []).append((rows[k]["spacing_um"], scale * value))
        return line_chart(title, simulated, "Plane spacing (µm)", figure.source.capitalize(), lines)
    series = {}
    for source in reversed(SOURCES):
        of_source = [row["figures"][source][figure.key] for row in rows]
        series[source.capitalize()] = [None if value is None else scale * value for value in of_source]
    return dot_chart(title, simulated, run_table.labels(rows), series, lambda v: _text(figure, v / scale))


def charts_of(seen: dict[str, Any]) -> list[tuple[Figure, Chart | None]]:
    """`seen` is an `overview`."""
    return [(figure, chart_of(seen["table"], figure)) for figure in seen["metrics"]]
