"""Several runs as one table, for a page, a chart, the API and a spreadsheet."""

from collections.abc import Collection, Sequence
from typing import Any

from django.http import Http404

from hologen.analysis.figures import FIGURES, SOURCES
from hologen.analysis.warnings import comparison_warnings, warnings_of
from labsite.accounts.models import User
from labsite.core.spreadsheets import csv_text
from labsite.reports import facts
from labsite.reports.access import whole_runs
from labsite.reports.key_figures import is_saturated
from labsite.reports.models import Sweep
from labsite.runs.models import Run


def chosen_runs(user: User, ids: Collection[int]) -> list[Run]:
    """The oldest first, or a 404 if the person may not see them all."""
    runs = list(
        whole_runs(user).filter(pk__in=ids).prefetch_related("calibrations", "cited_weights").order_by("pk")
    )
    if len(runs) < len(set(ids)):
        raise Http404
    return runs


def runs_of(sweep: Sweep) -> list[Run]:
    return list(whole_runs(sweep.owner).filter(sweep_point__sweep=sweep).order_by("pk"))


def remaining_runs(sweep: Sweep) -> list[Run]:
    """A 404 if all of them were deleted."""
    if runs := runs_of(sweep):
        return runs
    raise Http404


def row_of(run: Run) -> dict[str, Any]:
    point, hologram = getattr(run, "sweep_point", None), facts.hologram_of(run)
    return {
        "id": run.pk,
        "design": facts.name_of(run),
        "state": run.state,
        "simulated": run.simulated,
        "saturated": is_saturated(run),
        "method": facts.method_of(run),
        "seed": run.seed,
        "spacing_um": point and point.spacing_um,
        "solve_s": hologram.get("seconds"),
        "figures": {
            source: {metric.key: run.report and run.report[source].get(metric.key) for metric in FIGURES}
            for source in SOURCES
        },
        "warnings": warnings_of(run.result, run.report),
    }


def table_of(runs: Sequence[Run]) -> dict[str, Any]:
    reports = {run.pk: run.report for run in runs if run.report}
    return {"runs": list(map(row_of, runs)), "warnings": comparison_warnings(reports)}


def labels(rows: Sequence[dict[str, Any]]) -> list[str]:
    """Each run's number, with whatever tells it from the others."""
    styles = {"design": "{:.24}", "method": "{}", "seed": "seed {}", "spacing_um": "{:,g} µm"}
    if all(row["spacing_um"] for row in rows):
        del styles["design"]  # Such designs are named for their spacing.
    differing = [key for key in styles if len({row[key] for row in rows}) > 1]
    flags = ("saturated",) if all(row["simulated"] for row in rows) else ("simulated", "saturated")
    names = []
    for row in rows:
        # These come before the rest, which a chart may cut short.
        parts = [flag for flag in flags if row[flag]]
        parts += [styles[key].format(row[key]) for key in differing if row[key] is not None]
        names.append(f"Run {row['id']} ({', '.join(parts)})" if parts else f"Run {row['id']}")
    return names


def _facts(runs: Sequence[Run]) -> list[tuple[str, list[str]]]:
    """All that the runs depended on, with a text for each run."""
    each = [dict(facts.provenance(run)) | _calibrations(run) for run in runs]
    labels = dict.fromkeys(label for one in each for label in one if label not in ("Solving", "Calibrations"))
    return [(label, [one.get(label, "–") for one in each]) for label in labels]


def differences(runs: Sequence[Run]) -> list[tuple[str, list[str]]]:
    """Of all that the runs depended on, what was not the same for each."""
    return [(label, texts) for label, texts in _facts(runs) if len(set(texts)) > 1]


def grouped_facts(runs: Sequence[Run]) -> dict[str, list[tuple[str, Any]]]:
    """Those that are the `same` for all, and for each that `differs`, its texts with their runs' ids."""
    grouped: dict[str, list[tuple[str, Any]]] = {"same": [], "differs": []}
    for label, texts in _facts(runs):
        ids: dict[str, list[int]] = {}
        for run, text in zip(runs, texts, strict=True):
            ids.setdefault(text, []).append(run.pk)
        if len(ids) > 1:
            grouped["differs"].append((label, list(ids.items())))
        else:
            grouped["same"].append((label, texts[0]))
    return grouped


def _calibrations(run: Run) -> dict[str, str]:
    return {
        f"Calibration: {each.title}": f"Version {each.version} ({each.source}, {each.sha256[:8]})"
        for each in run.calibrations.all()
    }


def as_csv(runs: Sequence[Run]) -> str:
    table = table_of(runs)
    for row in (rows := table["runs"]):
        figures, warnings = row.pop("figures"), row.pop("warnings")
        del row["saturated"]  # Its warning says so.
        row |= {f"{source}_{key}": value for source in figures for key, value in figures[source].items()}
        row["warnings"] = " ".join(warnings + table["warnings"])
    return csv_text([list(rows[0]), *(list(row.values()) for row in rows)])
