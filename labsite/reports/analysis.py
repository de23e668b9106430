"""The last step of a run of a design."""

from typing import Any

from hologen.analysis.agreement import Captured
from hologen.analysis.report import analyse
from labsite.reports.repeating import agreement_files
from labsite.runs import rounds
from labsite.runs.models import Run


def report_on(run: Run) -> tuple[dict[str, Any], dict[str, bytes]]:
    """The report, and the files that go with it."""
    assert run.target is not None
    levels = rounds.get_levels(run.files.get(name="phase.png").sha256)
    captured = Captured(rounds.last_frames(run), rounds.calibration_of(run))
    analysis = analyse(run.target, levels, captured.setup, captured.frames)
    return analysis.report.model_dump(mode="json"), analysis.files | agreement_files(run, captured)
