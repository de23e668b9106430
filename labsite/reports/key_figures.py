"""The few figures of a run that come first, and whether its measured ones can be believed."""

from collections.abc import Iterator

from pydantic import BaseModel

from hologen.analysis.figures import FIGURES, OVERLAP, POSITION_ERROR, UNIFORMITY
from hologen.analysis.warnings import Stored
from hologen.procedures import Summary
from hologen.procedures.summary import Figure
from labsite.runs.models import Run

MOST_FIGURES = 4
SCAN_SIZES = ("width_x_um", "width_y_um", "length_z_um")
# The keys of the figures that come first, of a procedure and then of a report.
_OF_PROCEDURES = (
    *SCAN_SIZES,
    "focus_offset_um",
    "spread_given_percent",
    "lowest_power_percent",
    "late_frames",
    "frames_per_s",
)
_OF_SPOTS = ("uniformity", "signal_spread", "efficiency", "crosstalk", POSITION_ERROR.key, "ghost")
_OF_AREAS = ("ripple", "psnr_db", "uniformity", "efficiency", OVERLAP.key)


class KeyFigure(BaseModel):
    label: str
    text: str
    note: str = ""


def summary_of(run: Run) -> Summary:
    """Only the figures of the run's result: its curves and maps take long to check."""
    return Summary.model_validate({"figures": (run.result or {}).get("figures", ())})


def counts_of(report: Stored) -> tuple[int, int]:
    """How many spots and discs were measured, and how many there are."""
    seen = report["spots_measured"] + report.get("discs_measured", 0)
    return seen, report["spots"] + report.get("discs", 0)


def mostly_measured(report: Stored) -> bool:
    seen, count = counts_of(report)
    return 2 * seen >= count


def is_saturated(run: Run) -> bool:
    """Saturated pixels are all equally bright, so they make any picture look smooth.

    A report has a uniformity only if no spot or disc is saturated. The pixels then lie elsewhere.
    """
    if not run.report or summary_of(run).number("brightest_percent") != 100:
        return False
    return bool(run.report["measured"].get("areas")) or run.report["measured"]["uniformity"] is None


def worst_overlap(figures: Stored) -> float | None:
    overlaps = (area.get("overlap") for area in figures.get("areas", ()))
    return min((overlap for overlap in overlaps if overlap is not None), default=None)


def key_figures_for(report: Stored) -> tuple[str, ...]:
    """The keys of the figures that matter most for this kind of design."""
    if report["measured"].get("areas"):
        return _OF_AREAS
    # One spot is always as bright as itself.
    return tuple(key for key in _OF_SPOTS if key != UNIFORMITY.key or counts_of(report)[1] > 1)


def key_figures(run: Run) -> list[KeyFigure]:
    summary = summary_of(run)
    chosen = [each for key in _OF_PROCEDURES for each in summary.figures if each.key == key]
    if summary.number("length_z_um") is None:  # The focus lies midway between the spot's two ends.
        chosen = [each for each in chosen if each.key != "focus_offset_um"]
    others = [] if run.report else [each for each in summary.figures if each not in chosen]
    of_report = _of_report(run.report, is_saturated(run)) if run.report else ()
    return [*map(_of_procedure, chosen + others), *of_report][:MOST_FIGURES]


def _of_report(report: Stored, saturated: bool) -> Iterator[KeyFigure]:
    declared = {figure.key: figure for figure in (*FIGURES, POSITION_ERROR, OVERLAP)}
    more = {POSITION_ERROR.key: report[POSITION_ERROR.key], OVERLAP.key: worst_overlap(report["measured"])}
    for figure in map(declared.__getitem__, key_figures_for(report)):
        values = report[figure.source] | more
        if values.get(figure.key) is not None and not (saturated and figure.source == "measured"):
            yield KeyFigure(label=figure.label, text=figure.text(values), note=_note(figure.key, report))


def _of_procedure(figure: Figure) -> KeyFigure:
    if isinstance(figure.value, str):
        return KeyFigure(label=figure.label, text="–", note=f"{figure.value} {figure.unit}".strip())
    number = f"{figure.value:,g}".replace("-", "−")
    if figure.unit.startswith("%"):  # The rest of "% of full scale" goes on below the number.
        return KeyFigure(label=figure.label, text=f"{number}%", note=figure.unit[1:].strip())
    return KeyFigure(label=figure.label, text=f"{number} {figure.unit}".strip())


def _note(key: str, report: Stored) -> str:
    notes = {
        "uniformity": "measured; 1 is perfect",
        "efficiency": "of the light, predicted",
        "crosstalk": "measured, worst two planes",
        OVERLAP.key: "measured; 1 is perfect",
        POSITION_ERROR.key: "measured, r.m.s.",
    }
    if key == "psnr_db" and (black_db := report["measured"].get("black_psnr_db")) is not None:
        return f"measured; a black image would score {black_db:.1f} dB"
    if key == "ghost":
        return "measured, whole frame" if report.get("version", 1) > 3 else "measured, only near the design"
    return notes.get(key, "measured")
