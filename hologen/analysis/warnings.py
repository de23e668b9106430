"""What a person should know before trusting a run.

Stored results and reports are sealed, so this is worked out from them whenever they are read.
"""

from collections.abc import Iterator, Mapping
from typing import Any

# Below this uniformity, the brightest spot has over 1.5 times the dimmest's share of the power asked for.
POOR_UNIFORMITY = 0.8
# Frames that beat a black image's PSNR by less than this hardly resemble the target.
_LEAST_LIKENESS_DB = 0.5
# Full speckle has an overlap of π / 4.
POOR_OVERLAP = 0.9

Stored = Mapping[str, Any]


def warnings_of(result: Stored | None, report: Stored | None) -> list[str]:
    """Plain sentences, from a run's `Summary` and `Report` as JSON. Either may be missing."""
    warnings = list((result or {}).get("warnings", ()))
    # Where a person's own measurement sets the powers, the camera is meant to see uneven spots.
    if report and not any(figure.get("key") == "spots_given" for figure in (result or {}).get("figures", ())):
        warnings += _of_evenness(report)
    return [*warnings, *(_of_frames(report) if report else ())]


def comparison_warnings(reports: Mapping[int, Stored]) -> list[str]:
    """Why the reports of these runs, by number, should not be set side by side."""
    older = [str(run) for run, report in reports.items() if report.get("version", 1) == 1]
    warning = (
        f"These runs' measured figures cannot be compared: in older reports (run {', '.join(older)}), "
        "a spot's power also holds other spots' light. Replay those runs, or run their designs again."
    )
    warnings = [warning] if 0 < len(older) < len(reports) else []
    before = [str(run) for run, report in reports.items() if report.get("version", 1) < 3]
    if before and any(report["measured"].get("areas") for report in reports.values()):
        warnings.append(
            f"In older reports (run {', '.join(before)}), a picture's PSNR and SSIM take in the light around "
            "it, and the efficiency leaves the picture out. Replay those runs to compare these figures."
        )
    return warnings


def _of_evenness(report: Stored) -> Iterator[str]:
    predicted, measured = report["predicted"]["uniformity"], report["measured"]["uniformity"]
    spots, seen = (
        report["spots"] + report.get("discs", 0),
        report["spots_measured"] + report.get("discs_measured", 0),
    )
    # Feedback makes the predicted spots uneven on purpose, so that the real ones are even.
    proved_even = seen == spots and measured is not None and measured >= POOR_UNIFORMITY
    noun = "discs" if report.get("discs", 0) > report["spots"] else "spots"
    if predicted is not None and predicted < POOR_UNIFORMITY and not proved_even:
        yield (
            f"The hologram's {noun} are uneven: the predicted uniformity is {predicted:.2f} of 1. "
            f"Try another method or seed, or leave more room between the {noun}."
        )
    elif measured is not None and measured < POOR_UNIFORMITY:
        advice = (
            "Try camera feedback, or calibrate the rig again."
            if report.get("version", 1) > 1
            else "In this older report, that figure also holds other spots' light. Run the design again."
        )
        yield f"The camera sees uneven {noun}: the measured uniformity is {measured:.2f} of 1. {advice}"


def unlike_its_design(report: Stored) -> bool:
    psnr_db, black_db = (report["measured"].get(name) for name in ("psnr_db", "black_psnr_db"))
    return psnr_db is not None and black_db is not None and psnr_db < black_db + _LEAST_LIKENESS_DB


def _of_frames(report: Stored) -> Iterator[str]:
    spots, seen = report["spots"], report["spots_measured"]
    if unlike_its_design(report):
        yield (
            "The frames are hardly more like the design than a black image is. "
            "Check the laser, the shutter, the focus and the camera mapping."
        )
    if (areas := report["measured"].get("areas")) and (
        poor := sum(area["overlap"] is not None and area["overlap"] < POOR_OVERLAP for area in areas)
    ):
        yield (
            f"Pictures and shapes that the camera sees speckled or distorted: {poor:,} of {len(areas):,}. "
            "If the prediction is poor too, try several holograms in turn. If not, calibrate the twin."
        )
    if (discs_seen := report.get("discs_measured", 0)) < (discs := report.get("discs", 0)):
        yield (
            f"Measured figures cover {discs_seen:,} of {discs:,} discs. The others are saturated, too faint, "
            "at the camera's edge or on the zero order."
        )
    if seen < spots:
        yield (
            f"Measured figures cover {seen:,} of {spots:,} spots. The others are saturated, too faint, "
            "at the camera's edge, or cannot be told apart from the zero order or from other spots' light."
        )
