"""Which teams need an instructor, and why."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from labsite.accounts.clock import time_words
from labsite.courses.work.progress import PartProgress, Progress
from labsite.runs.models import State
from labsite.runs.scheduling.forecast import Place

FAILED_ATTEMPTS = 3
IDLE = timedelta(minutes=15)


@dataclass(frozen=True)
class Stuck:
    summary: str
    reason: str
    needs_attempts: bool = False


def why_stuck(progress: Progress, place: Place | None, class_start: datetime | None) -> Stuck | None:
    """`place` is that of the team's run in the queue. `class_start` is given while the class has a rig."""
    if progress.submission or progress.work.overdue:
        return None
    latest = progress.latest
    if latest and not latest.run.finished:
        return Stuck("Run cannot start", place.reason) if place and not place.starts_at else None
    if latest and latest.run.state == State.FAILED:
        return Stuck("Run failed", latest.run.error)
    if latest and (stuck := _at_part(progress.parts[latest.part - 1], progress.work.allowed_attempts)):
        return stuck
    if class_start is None or all(part.solved for part in progress.parts):
        return None
    since = max(class_start, (latest and latest.run.finished_at) or class_start)
    if timezone.now() - since > IDLE:
        return Stuck("No recent run", f"The team has made no run since {time_words(since)}.")
    return None


def _at_part(part: PartProgress, allowed_attempts: int | None) -> Stuck | None:
    judged = [each for each in part.tries if each.verdicts]
    if part.solved:
        return None
    failing = [each for each in judged[0].verdicts if not (each.passed or each.waits)] if judged else []
    last = "".join(f" The last one fails “{each.criterion}”. {each.found}." for each in failing[:1])
    if allowed_attempts and part.used >= allowed_attempts:
        return Stuck("No attempts left", f"Every attempt at part {part.number} is used.{last}", True)
    if len(judged) >= FAILED_ATTEMPTS:
        return Stuck(f"Failed {len(judged)} times", f"No attempt at part {part.number} has passed.{last}")
    return None
