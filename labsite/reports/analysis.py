"""The last step of a run of a design."""

from typing import Any

from hologen.analysis.report import analyse
from labsite.runs import rounds
from labsite.runs.models import Run


def report_on(run: Run) -> tuple[dict[str, Any], dict[str, bytes]]:
    """The report, and the files that go with it."""
    assert run.target is not None
    levels = rounds.get_levels(run.files.get(name="phase.png").sha256)
    analysis = analyse(run.target, levels, rounds.calibration_of(run), rounds.last_frames(run))
    return analysis.report.model_dump(mode="json"), analysis.files
