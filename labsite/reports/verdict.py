"""Whether a finished run worked, how well, and what to try next.

Reports are sealed, so this is worked out whenever one is read. docs/reports.md lists the thresholds.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from hologen.analysis.figures import FIGURES, OVERLAP, POSITION_ERROR
from hologen.analysis.warnings import POOR_OVERLAP, POOR_UNIFORMITY, Stored, unlike_its_design, warnings_of
from hologen.procedures import Summary
from hologen.procedures.capture import CAPTURE
from hologen.procedures.planning import NOT_REFINED
from hologen.procedures.summary import Figure
from labsite.runs.models import Run, State

GOOD_UNIFORMITY, GOOD_OVERLAP, GOOD_RIPPLE = 0.95, 0.99, 0.05
MUCH_CROSSTALK, BRIGHT_GHOST = 0.1, 0.25
MOST_FIGURES = 4

Grade = Literal["failed", "cancelled", "poor", "ungraded", "fair", "good"]
# From the worst to the best. A run gets the worst grade of its findings.
HEADLINES: dict[Grade, str] = {
    "failed": "The run failed.",
    "cancelled": "The run did not finish.",
    "poor": "The run finished, but its result is poor.",
    "ungraded": "The run finished.",
    "fair": "It worked, but it could be better.",
    "good": "It worked well.",
}
_CALIBRATE = "ask an operator to calibrate the rig again"
# The keys of the figures that come first, of a procedure and then of a report.
_OF_PROCEDURES = (
    "width_x_um",
    "width_y_um",
    "length_z_um",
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


class Verdict(BaseModel):
    grade: Grade
    headline: str
    simulated: bool
    findings: list[str] = []
    warnings: list[str] = []
    advice: str = Field("", description="What to try next")
    feedback_helps: bool = Field(False, description="Solving again with camera feedback is worth a try")
    figures: list[KeyFigure] = []


class Finding(NamedTuple):
    grade: Grade
    words: str
    advice: str = ""
    feedback_helps: bool = False


def verdict_of(run: Run) -> Verdict:
    """Of a run that has ended."""
    if run.state != State.DONE:
        grade: Grade = "failed" if run.state == State.FAILED else "cancelled"
        return Verdict(grade=grade, headline=HEADLINES[grade], simulated=run.simulated, findings=[run.error])
    summary = Summary.model_validate({"figures": (run.result or {}).get("figures", ())})
    warnings = warnings_of(run.result, run.report)
    found = [*_of_report(run, run.report, summary)] if run.report else [*_of_playing(summary)]
    ranks = list(HEADLINES)
    worst_first = sorted(found, key=lambda finding: ranks.index(finding.grade))
    grade = worst_first[0].grade if found else "ungraded"
    grade = "fair" if grade == "good" and warnings else grade
    advice = next((finding.advice for finding in worst_first if finding.advice), "")
    if not advice and grade == "good" and not run.group_id:  # An assignment has criteria of its own.
        advice = "Nothing needs to change."
    return Verdict(
        grade=grade,
        headline=HEADLINES[grade],
        simulated=run.simulated,
        findings=[finding.words for finding in found if finding.words],
        warnings=warnings,
        advice=advice,
        feedback_helps=any(finding.feedback_helps for finding in found),
        figures=[*_key_figures(run.report, summary)][:MOST_FIGURES],
    )


def _of_report(run: Run, report: Stored, summary: Summary) -> Iterator[Finding]:
    measured = report["measured"]
    if unlike_its_design(report):
        yield Finding("poor", "")  # Its warning says what to check.
        return
    if given := summary.number("spots_given"):
        words = f"The hologram was corrected by your measurement of {given:,.0f} spots."
        yield Finding("ungraded", words, "Measure again with this hologram, to see how even it has become.")
        return
    if report["spots"] or report.get("discs"):
        yield _of_evenness(run, report)
    if measured.get("areas"):
        yield _of_areas(run, report)
    if (crosstalk := measured.get("crosstalk") or 0) >= MUCH_CROSSTALK:
        words = f"Up to {crosstalk:.0%} of a plane's light appears at the same places in another plane."
        yield Finding("fair", words, "Move the planes further apart.")
    if (ghost := measured.get("ghost") or 0) >= BRIGHT_GHOST:
        words = f"A stray point of light reaches {ghost:.0%} of the brightest one that you asked for."
        yield Finding("fair", words, "Make the pattern less regular, or move the planes further apart.")
    yield from _of_feedback(summary)


def _takes_feedback(run: Run) -> bool:
    return run.procedure == CAPTURE.name and run.method not in NOT_REFINED


def _of_evenness(run: Run, report: Stored) -> Finding:
    spots, discs = report["spots"], report.get("discs", 0)
    seen = report["spots_measured"] + report.get("discs_measured", 0)
    kinds = [kind for kind, count in (("spot", spots), ("disc", discs)) if count]
    nouns = " and ".join(f"{kind}s" for kind in kinds)
    if spots + discs == seen == 1:
        return Finding("good", f"The camera sees the {kinds[0]} where you drew it.")
    if (uniformity := report["measured"]["uniformity"]) is None:
        advice = "Use the automatic exposure, and keep the design away from the zero order."
        return Finding("ungraded", f"The camera could not measure how even the {nouns} are.", advice)
    which = f"{seen:,} {nouns}" if seen == spots + discs else f"{seen:,} {nouns} that could be measured"
    words = f"The {which} follow the powers that you asked for to within ±{1 - uniformity:.1%}."
    if uniformity >= GOOD_UNIFORMITY:
        return Finding("good", words)
    grade: Grade = "fair" if uniformity >= POOR_UNIFORMITY else "poor"
    if run.procedure == "feedback":
        return Finding(grade, words, f"Try more rounds of feedback, average more frames, or {_CALIBRATE}.")
    if (report["predicted"]["uniformity"] or 0) < GOOD_UNIFORMITY:
        advice = "The hologram itself is uneven. Compare other methods or seeds."
        return Finding(grade, words, advice)
    if _takes_feedback(run):
        return Finding(grade, words, "The hologram is even, but the rig is not. Try camera feedback.", True)
    return Finding(grade, words, f"The hologram is even, but the rig is not. Try again, or {_CALIBRATE}.")


def _worst_overlap(figures: Stored) -> float | None:
    overlaps = (area.get("overlap") for area in figures.get("areas", ()))
    return min((overlap for overlap in overlaps if overlap is not None), default=None)


def _smooth(figures: Stored) -> bool:
    return (_worst_overlap(figures) or 0) >= GOOD_OVERLAP and (figures.get("ripple") or 0) <= GOOD_RIPPLE


def _of_areas(run: Run, report: Stored) -> Finding:
    measured = report["measured"]
    areas, overlap, ripple = measured["areas"], _worst_overlap(measured), measured.get("ripple")
    one = len(areas) == 1
    what = f"the {areas[0]['noun']}" if one else f"the {len(areas):,} pictures and shapes"
    if overlap is None:
        advice = "Keep the design in the camera's view, and away from the zero order."
        return Finding("ungraded", f"The camera could not measure {what}.", advice)
    words = f"The overlap of {what} with your design is {'' if one else 'at least '}{overlap:.4f} of 1"
    words += "." if ripple is None else f", and the ripple is {'' if one else 'at most '}{ripple:.1%}."
    if _smooth(measured):
        return Finding("good", words)
    grade: Grade = "fair" if overlap >= POOR_OVERLAP else "poor"
    if not _smooth(report["predicted"]):
        advice = "The hologram itself is speckled. Try several holograms in turn, or a smaller design."
        return Finding(grade, words, advice)
    if not report.get("twin"):
        return Finding(grade, words, "The rig distorts the light. Ask an operator to calibrate its twin.")
    if _takes_feedback(run):
        return Finding(grade, words, "The rig distorts the light. Try camera feedback.", True)
    return Finding(grade, words, f"Average more frames, or {_CALIBRATE}.")


def _of_feedback(summary: Summary) -> Iterator[Finding]:
    if summary.number("round_kept") == 0:
        yield Finding("good", "Feedback found no better hologram than its first, and kept that one.")
        return
    names = {"spread": "spots' spread", "error": "error of the light", "disc_spread": "discs' spread"}
    for key, name in names.items():
        before, after = (summary.number(f"{key}_{when}_percent") for when in ("before", "after"))
        if before is not None and after is not None:
            yield Finding("good", f"Feedback took the {name} from {before:.2f}% to {after:.2f}%.")


def _of_playing(summary: Summary) -> Iterator[Finding]:
    frames, late = summary.number("frames"), summary.number("late_frames")
    if frames is None or late is None:
        return
    if late:
        yield Finding("fair", f"The rig played all {frames:,.0f} frames.", "Try a longer dwell time.")
    else:
        yield Finding("good", f"The rig played all {frames:,.0f} frames, and none was late.")
    if (lowest := summary.number("lowest_power_percent")) is not None:
        yield Finding("good", f"No kept trap was seen below {lowest:.0f}% of its first power.")
    elif summary.number("kept_traps"):
        yield Finding("ungraded", "The camera could not measure the traps.")


def key_figures_for(report: Stored) -> tuple[str, ...]:
    """The keys of the figures that matter most for this kind of design."""
    return _OF_AREAS if report["measured"].get("areas") else _OF_SPOTS


def _key_figures(report: Stored | None, summary: Summary) -> Iterator[KeyFigure]:
    chosen = [each for key in _OF_PROCEDURES for each in summary.figures if each.key == key]
    others = [] if report else [each for each in summary.figures if each not in chosen]
    yield from map(_of_procedure, chosen + others)
    if report:
        declared = {figure.key: figure for figure in (*FIGURES, POSITION_ERROR, OVERLAP)}
        more = {
            POSITION_ERROR.key: report[POSITION_ERROR.key],
            OVERLAP.key: _worst_overlap(report["measured"]),
        }
        for figure in map(declared.__getitem__, key_figures_for(report)):
            if (values := report[figure.source] | more).get(figure.key) is not None:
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
        return f"measured; a black image has {black_db:.1f} dB"
    return notes.get(key, "measured")
