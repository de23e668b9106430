"""Whether a finished run worked, how well, and what to try next.

Reports are sealed, so this is worked out whenever one is read. docs/reports.md lists the thresholds.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from hologen.analysis.warnings import POOR_OVERLAP, POOR_UNIFORMITY, Stored, unlike_its_design, warnings_of
from hologen.procedures import Summary
from hologen.procedures.capture import CAPTURE
from hologen.procedures.planning import NOT_REFINED
from labsite.reports.key_figures import (
    SCAN_SIZES,
    KeyFigure,
    counts_of,
    is_saturated,
    key_figures,
    mostly_measured,
    summary_of,
    worst_overlap,
)
from labsite.runs.models import Run, State

GOOD_UNIFORMITY, GOOD_OVERLAP, GOOD_RIPPLE = 0.95, 0.99, 0.05
MUCH_CROSSTALK, BRIGHT_GHOST = 0.1, 0.25
LOST_TRAP_PERCENT = 50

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
# Only its criteria judge an attempt at an assignment, which may well ask for uneven spots.
_OF_ATTEMPTS = {
    "grade": "ungraded",
    "headline": "What the camera measured",
    "advice": "",
    "feedback_helps": False,
}
_CALIBRATE = "ask an operator to calibrate the rig again"
_MEASURE_BETTER = "Use the automatic exposure, and keep the design away from the zero order."
_KEEP_IN_VIEW = "Keep the design in the camera's view, and away from the zero order."


class RunVerdict(BaseModel):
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


def verdict_of(run: Run) -> RunVerdict:
    """Of a run that has ended."""
    if run.state != State.DONE:
        grade: Grade = "failed" if run.state == State.FAILED else "cancelled"
        return RunVerdict(
            grade=grade, headline=HEADLINES[grade], simulated=run.simulated, findings=[run.error]
        )
    summary, warnings = summary_of(run), warnings_of(run.result, run.report)
    found = [*_of_report(run, run.report, summary)] if run.report else [*_of_playing(summary)]
    ranks = list(HEADLINES)
    worst_first = sorted(found, key=lambda finding: ranks.index(finding.grade))
    grade = worst_first[0].grade if found else "ungraded"
    grade = "fair" if grade == "good" and warnings else grade
    advice = next((finding.advice for finding in worst_first if finding.advice), "")
    if not advice and grade == "good" and not run.group_id:  # An assignment has criteria of its own.
        advice = "Nothing needs to change."
    verdict = RunVerdict(
        grade=grade,
        headline=HEADLINES[grade],
        simulated=run.simulated,
        findings=[finding.words for finding in found if finding.words],
        warnings=warnings,
        advice=advice,
        feedback_helps=any(finding.feedback_helps for finding in found),
        figures=key_figures(run),
    )
    return verdict.model_copy(update=_OF_ATTEMPTS) if is_attempt(run) else verdict


def is_attempt(run: Run) -> bool:
    return hasattr(run, "attempt")


def _of_report(run: Run, report: Stored, summary: Summary) -> Iterator[Finding]:
    measured = report["measured"]
    if (phases := summary.number("phases") or 1) > 1:
        yield Finding("ungraded", f"Only the last of the {phases:,.0f} phases is judged here.")
    if is_saturated(run):
        words = "The camera was saturated, so the light could not be measured."
        yield Finding("ungraded", words, "Use the automatic exposure or a shorter one, or dim the laser.")
        return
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
    yield from _left_out(run, report, summary)
    yield from _of_dark_regions(measured)
    if (crosstalk := measured.get("crosstalk") or 0) >= MUCH_CROSSTALK:
        words = f"Up to {crosstalk:.0%} of a plane's light appears at the same places in another plane."
        yield Finding("fair", words, "Move the planes further apart.")
    if (ghost := measured.get("ghost") or 0) >= BRIGHT_GHOST:
        words = f"A stray point of light reaches {ghost:.0%} of the brightest one in the design."
        yield Finding("fair", words, "Make the pattern less regular, or move the planes further apart.")
    yield from _of_feedback(summary)


def _left_out(run: Run, report: Stored, summary: Summary) -> Iterator[Finding]:
    """What was asked for and not measured, although other things were."""
    if report["measured"]["uniformity"] is not None and not mostly_measured(report):
        advice = "Average more frames, leave more room between the spots, or move them off the zero order."
        yield Finding("ungraded", "Most of the design could not be measured.", advice)
    overlaps = [area.get("overlap") for area in report["measured"].get("areas", ())]
    if 0 < (unseen := overlaps.count(None)) < len(overlaps):
        words = f"The camera could not measure {unseen:,} of the {len(overlaps):,} pictures and shapes."
        yield Finding("ungraded", words, _KEEP_IN_VIEW)
    if report.get("version", 1) < 3 and run.target and run.target.has_areas:
        words = "This older report has no figures for the design's pictures."
        yield Finding("ungraded", words, "Run the design again to get them.")
    sizes = [each.value for each in summary.figures if each.key in SCAN_SIZES]
    # An unresolved width is smaller than the camera can tell, which is a measurement too.
    if any(isinstance(size, str) and not size.startswith("unresolved") for size in sizes):
        advice = "Scan a longer range in z." if "longer than the scan" in sizes else ""
        yield Finding("ungraded", "The scan could not measure the size of its spot.", advice)


def _of_dark_regions(measured: Stored) -> Iterator[Finding]:
    ratios = [plane["dark_ratio"] for plane in measured.get("planes", ()) if plane["dark_ratio"] is not None]
    if ratios and max(ratios) >= 1:
        words = "The keep-dark regions of a plane are no darker than the rest of its background."
        yield Finding("fair", words, "Make these regions smaller, or move them away from the light.")


def _takes_feedback(run: Run) -> bool:
    return run.procedure == CAPTURE.name and run.method not in NOT_REFINED


def _of_one(report: Stored) -> Finding:
    """A spot that stayed dark counts as measured, but it has no position."""
    if (error_um := report["position_error_um"]) is not None:
        return Finding("good", f"The camera sees the spot {error_um:.2f} µm from where you drew it.")
    if report.get("discs_measured"):
        return Finding("good", "The camera sees the disc where you drew it.")
    noun = "spot" if report["spots"] else "disc"
    return Finding("ungraded", f"The camera could not measure the {noun}.", _MEASURE_BETTER)


def _of_evenness(run: Run, report: Stored) -> Finding:
    seen, count = counts_of(report)
    nouns = " and ".join(kind for kind in ("spots", "discs") if report.get(kind))
    if count == 1:
        return _of_one(report)
    if (uniformity := report["measured"]["uniformity"]) is None:
        return Finding("ungraded", f"The camera could not measure how even the {nouns} are.", _MEASURE_BETTER)
    which = f"{seen:,} {nouns}" if seen == count else f"{seen:,} {nouns} that could be measured"
    words = f"The {which} have the powers of the design to within ±{1 - uniformity:.1%}."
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


def _smooth(figures: Stored) -> bool:
    return (worst_overlap(figures) or 0) >= GOOD_OVERLAP and (figures.get("ripple") or 0) <= GOOD_RIPPLE


def _of_areas(run: Run, report: Stored) -> Finding:
    measured = report["measured"]
    overlap, ripple = worst_overlap(measured), measured.get("ripple")
    areas = [area for area in measured["areas"] if area.get("overlap") is not None] or measured["areas"]
    one = len(areas) == 1
    what = f"the {areas[0]['noun']}" if one else f"the {len(areas):,} pictures and shapes"
    if overlap is None:
        return Finding("ungraded", f"The camera could not measure {what}.", _KEEP_IN_VIEW)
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
    if (lowest := summary.number("lowest_power_percent")) is None:
        unseen = "The camera could not measure the traps."
        unjudged = "The lab has no design to compare the light with, so look at the film."
        yield Finding("ungraded", unjudged if summary.number("kept_traps") is None else unseen)
    else:
        words = f"At its worst moment, the dimmest trap had {lowest:.0f}% of its power at the start."
        advice = "Look for that trap in the chart below, and keep its path away from other light."
        yield Finding("poor", words, advice) if lowest < LOST_TRAP_PERCENT else Finding("good", words)
