"""Class time: the class's booking, and what each team is doing now."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter

from django.db.models import Q, QuerySet

from labsite.bookings.changes.making import book
from labsite.bookings.models import Booking
from labsite.courses.courses import require_not_archived
from labsite.courses.models import Assignment, Attempt, Course, Enrolment, Role, Team, by_team_name
from labsite.courses.work.progress import Progress, progress_of
from labsite.courses.work.stuck import Stuck, why_stuck
from labsite.courses.work.submitters import Names, names_of, yet_to_submit
from labsite.rigs.models import Rig
from labsite.runs.models import Frame, Run
from labsite.runs.scheduling.forecast import Place, forecast


@dataclass(frozen=True)
class Picture:
    """What a page needs of a frame."""

    pk: int
    run_id: int
    simulated: bool
    plane: int | None


@dataclass(frozen=True)
class Tile:
    progress: Progress
    names: Names
    frames: list[Picture]  # of the newest run that has any: the newest of each plane
    place: Place | None
    stuck: Stuck | None

    @property
    def team(self) -> Team:
        return self.progress.work.team

    @property
    def newest_frame(self) -> Picture | None:
        return self.frames[-1] if self.frames else None

    @property
    def state(self) -> str:
        latest = self.progress.latest
        return "submitted" if self.progress.submission else latest.run.state if latest else "not started"

    @property
    def stage(self) -> str:
        """How the board counts the team."""
        if self.progress.submission:
            return "submitted"
        if self.progress.work.overdue:
            return "missing"
        return "stuck" if self.stuck else "working" if self.progress.started else "not started"


def book_class(me: Enrolment, rig: Rig, start: datetime, end: datetime) -> Booking:
    """Everyone in the course may then use the rig, under the instructor's laser training."""
    require_not_archived(me.course)
    return book(me.user, rig, start, end, me.course.name, me.course.everyone, supervised=True)


def class_times(course: Course) -> QuerySet[Booking]:
    return Booking.objects.standing().unfinished().filter(group=course.everyone_id).select_related("rig")


def student_teams(assignment: Assignment) -> QuerySet[Team]:
    """Those that have submitted, and those with a student who has not."""
    submitted = assignment.works.exclude(submission=None).values("team")
    manned = yet_to_submit(assignment).filter(role=Role.STUDENT).values("team")
    return assignment.course.teams.filter(Q(pk__in=manned) | Q(pk__in=submitted)).order_by(*by_team_name())


def team_at_the_rig(assignment: Assignment) -> Team | None:
    """The team whose turn began last."""
    started = Attempt.objects.filter(work__assignment=assignment, run__started_at__isnull=False)
    return Team.objects.filter(pk__in=started.order_by("-run__started_at").values("work__team")[:1]).first()


def frames_of(runs: Sequence[Run]) -> dict[int, list[Picture]]:
    """By run id: the newest frame of each plane that has a picture."""
    frames = Frame.objects.filter(round__run__in=runs).exclude(preview_sha256="").order_by("pk")
    by_run: dict[int, dict[int | None, Picture]] = defaultdict(dict)
    for row in frames.values_list("pk", "round__run", "round__run__simulated", "plane"):
        picture = Picture(*row)
        by_run[picture.run_id][picture.plane] = picture
    return {run_id: sorted(planes.values(), key=attrgetter("pk")) for run_id, planes in by_run.items()}


def tiles(assignment: Assignment, teams: Iterable[Team]) -> list[Tile]:
    teams = list(teams)
    progress = progress_of(assignment, teams)
    runs = [[each.run for part in team.parts for each in part.tries] for team in progress]
    places: dict[int, Place] = {}
    for rig in Rig.objects.filter(pk__in={run.rig_id for own in runs for run in own if not run.finished}):
        places |= forecast(rig)
    # The run that started last may have no frame yet, so the one before it is fetched too.
    started = [
        sorted((run for run in own if run.started_at), key=attrgetter("started_at"))[-2:] for own in runs
    ]
    by_run = frames_of([run for own in started for run in own])
    class_start = min((each.start for each in class_times(assignment.course) if each.under_way), default=None)
    found = []
    for team, names, own in zip(progress, names_of(assignment, teams), started, strict=True):
        shown = next((by_run[run.pk] for run in reversed(own) if run.pk in by_run), [])
        place = places.get(team.latest.run.pk) if team.latest else None
        found.append(Tile(team, names, shown, place, why_stuck(team, place, class_start)))
    return found
