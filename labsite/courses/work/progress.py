"""Where a team stands with an assignment. Any number of teams take the same few queries."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from labsite.courses.models import Assignment, Attempt, Submission, Team, Work
from labsite.courses.spec import Part
from labsite.courses.work.criteria import Verdict, judge, wording
from labsite.runs.models import Run

SHOWN_OF_A_RUN = (
    "rig design_version operators_only state error simulated method seed started_at finished_at binned_at"
)


@dataclass(frozen=True)
class Tried:
    """An attempt whose run is still there."""

    run: Run
    part: int
    counts: bool
    verdicts: list[Verdict]

    @property
    def points(self) -> float:
        return sum(verdict.points for verdict in self.verdicts if verdict.passed)

    @property
    def passed(self) -> bool:
        return self.run.state == "done" and all(verdict.passed for verdict in self.verdicts)

    @property
    def submittable(self) -> bool:
        return self.counts and self.run.state == "done"


@dataclass(frozen=True)
class PartProgress:
    number: int
    part: Part
    tries: list[Tried]  # newest first
    used: int

    @property
    def best(self) -> Tried | None:
        return max((each for each in self.tries if each.submittable), key=lambda t: t.points, default=None)

    @property
    def solved(self) -> bool:
        return any(each.passed for each in self.tries)

    @property
    def goals(self) -> list[tuple[str, float]]:
        return [(wording(criterion), criterion.points) for criterion in self.part.criteria]


@dataclass(frozen=True)
class Progress:
    work: Work
    attempts: list[Attempt]

    @cached_property
    def parts(self) -> list[PartProgress]:
        found = []
        for number, part in enumerate(self.work.assignment.spec.parts, 1):
            attempts = [each for each in self.attempts if each.part == number]
            tries = [tried(each, part) for each in reversed(attempts) if each.run and not each.run.binned_at]
            found.append(PartProgress(number, part, tries, sum(each.still_counts for each in attempts)))
        return found

    @cached_property
    def latest(self) -> Tried | None:
        """The run that is under way, or else the newest."""
        tries = [each for part in self.parts for each in part.tries]
        active = [each for each in tries if not each.run.finished]
        return (
            min(active, key=lambda t: t.run.pk)
            if active
            else max(tries, key=lambda t: t.run.pk, default=None)
        )

    @property
    def points(self) -> float:
        return sum(part.best.points for part in self.parts if part.best)

    @property
    def started(self) -> bool:
        """An extension alone is no start."""
        return bool(self.attempts or self.work.answers)

    @property
    def submission(self) -> Submission | None:
        return getattr(self.work, "submission", None)


def tried(attempt: Attempt, part: Part) -> Tried:
    assert attempt.run is not None
    verdicts = judge(part, attempt.figures, attempt.predictions) if attempt.figures else []
    return Tried(attempt.run, attempt.part, attempt.still_counts, verdicts)


def progress_of(assignment: Assignment, teams: Sequence[Team]) -> list[Progress]:
    begun = Work.objects.filter(assignment=assignment, team__in=teams).select_related("submission")
    works = {work.team_id: work for work in begun.defer("submission__answers")}
    found = [Progress(works.get(team.pk) or Work(), []) for team in teams]
    for progress, team in zip(found, teams, strict=True):
        progress.work.assignment, progress.work.team = assignment, team
    by_work = {progress.work.pk: progress for progress in found}
    attempts = Attempt.objects.filter(work__in=works.values()).select_related("run")
    of_run = (f"run__{name}" for name in SHOWN_OF_A_RUN.split())
    for attempt in attempts.only("work", "part", "predictions", "counts", "figures", *of_run):
        attempt.work = by_work[attempt.work_id].work
        by_work[attempt.work_id].attempts.append(attempt)
    return found
