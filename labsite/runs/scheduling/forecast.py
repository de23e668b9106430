"""Each waiting run's place, why it waits and when it should start: the queue's rules, played forward."""

import heapq
import time
from bisect import insort
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache

from django.utils import timezone

from labsite.rigs.models import Rig
from labsite.runs.models import UNFINISHED, Run, State
from labsite.runs.scheduling import fairness
from labsite.runs.scheduling.durations import expected
from labsite.runs.scheduling.queue import in_turn
from labsite.runs.scheduling.timetable import Timetable


@dataclass(frozen=True)
class Place:
    place: int
    reason: str
    starts_at: datetime | None

    @property
    def estimate(self) -> str:
        """From now, so that it is the same on every clock."""
        if self.starts_at is None:
            return "not known"
        minutes = (self.starts_at - timezone.now()).total_seconds() / 60
        if minutes > 48 * 60:
            return f"in about {minutes / (24 * 60):.0f} days"
        if minutes > 90:
            return f"in about {minutes / 60:.0f} hours"
        return "within a minute" if minutes < 1 else f"in about {minutes:.0f} min"

    @property
    def distant(self) -> bool:
        """So far off that a reader wants the time of day."""
        return bool(self.starts_at and self.starts_at > timezone.now() + timedelta(minutes=10))

    def __str__(self) -> str:
        return f"Place {self.place} in the queue. {self.reason} Expected start: {self.estimate}."


def play(
    runs: Sequence[Run], timetable: Timetable, at: datetime, due: dict[int | None, datetime]
) -> Iterator[tuple[Run, datetime | None]]:
    """The runs as they would start from `at` on, if no others came. Those with no date come last."""
    lines: dict[int | None, list[int]] = defaultdict(list)
    # (when it may next start, its index in `runs`), which is a heap as it stands.
    asleep, undated = [(at, index) for index in range(len(runs))], []
    while lines or asleep:
        at = at if lines else max(at, asleep[0][0])
        while asleep and asleep[0][0] <= at:
            index = heapq.heappop(asleep)[1]
            insort(lines[runs[index].fair_share_id], index)
        share = min(lines, key=lambda key: (not runs[lines[key][0]].started_at, due[key], lines[key][0]))
        run = runs[index := lines[share].pop(0)]
        if not lines[share]:
            del lines[share]
        if (wait := timetable.wait_of(run, at)) is None:
            yield run, at
            began, at = at, at + expected(run, timetable.rig)
            due[share] = fairness.due_after(began, at)
        elif wait.until:
            heapq.heappush(asleep, (wait.until, index))
        else:
            undated.append((run, None))
    yield from undated


def reason_of(run: Run, timetable: Timetable, hindrance: str | None, ahead: int) -> str:
    if wait := timetable.wait_of(run, timetable.now):
        return wait.reason
    if hindrance:
        return hindrance
    if run.state != State.WAITING:
        return "Its hologram is not solved yet."
    return "People take turns, and other runs come first." if ahead else "It is next."


def forecast(rig: Rig) -> dict[int, Place]:
    """By run id, in order."""
    timetable = Timetable(rig)
    unfinished = rig.runs.filter(state__in=UNFINISHED, result__isnull=True)
    runs = list(in_turn(unfinished).annotate(due=fairness.due("rig")))
    due, free_at = {run.fair_share_id: run.due for run in runs}, timetable.now
    for run in runs:
        if run.holds_rig_until and run.started_at:
            free_at = max(free_at, run.started_at + expected(run, rig))
            due[run.fair_share_id] = fairness.due_after(run.started_at, free_at)
    waiting = [
        run for run in runs if not run.started_at or (run.state == State.WAITING and not run.holds_rig_until)
    ]
    places, obstacle = {}, rig.obstacle
    hindrance = obstacle or (f"Someone is using {rig} at its live console." if rig.console_held else None)
    for ahead, (next_run, at) in enumerate(play(waiting, timetable, free_at, due)):
        dated = not obstacle or (next_run.prepared_for and not next_run.prepared_for.begun)
        reason = reason_of(next_run, timetable, hindrance, ahead)
        places[next_run.pk] = Place(ahead + 1, reason, at if dated else None)
    return places


@lru_cache(maxsize=16)
def forecast_in(rig_id: int, second: int) -> dict[int, Place]:
    """All who watch a rig's runs through this process share one forecast a second."""
    return forecast(Rig.objects.get(pk=rig_id))


def place_of(run: Run) -> Place | None:
    if run.finished or (run.started_at and (run.state != State.WAITING or run.holds_rig_until)):
        return None
    return forecast_in(run.rig_id, int(time.monotonic())).get(run.pk) or forecast(run.rig).get(run.pk)
