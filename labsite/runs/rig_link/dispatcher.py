"""What the site says to one connected rig. Blocking code: each method gives the messages to send."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import transaction
from django.db.models.functions import Now
from django.utils import timezone

from hardware.messages import (
    Done,
    Failed,
    Frame,
    FromSite,
    Heartbeat,
    Hello,
    Played,
    ProtocolError,
    Status,
    Stop,
)
from labsite.bookings.holding import arrive
from labsite.core.channel_layer import broadcast
from labsite.rigs.connection import Connection
from labsite.rigs.control import change
from labsite.rigs.events import viewers_of
from labsite.runs.lifecycle.ending import cut_short, raise_stop
from labsite.runs.lifecycle.leases import explain
from labsite.runs.lifecycle.recovery import dropped_for_room, interruption
from labsite.runs.lifecycle.starting import claim_next
from labsite.runs.lifecycle.states import Superseded, end, move, renew
from labsite.runs.models import Run, State
from labsite.runs.rig_link.play_transfer import PlayTransfer, transfer_of
from labsite.runs.rig_link.round_transfer import RoundTransfer
from labsite.runs.scheduling.queue import holder_of
from labsite.runs.scheduling.timetable import Timetable

CAUSES = {
    "limit": "The rig refused the capture.",
    "device": "A device failed.",
    "stopped": "The rig stopped.",
}


class Dispatcher:
    def __init__(self, token_digest: str, hello: Hello, epoch: int) -> None:
        self.connection = Connection.open(token_digest, hello, epoch)
        self.visit: RoundTransfer | None = None
        self.console_key = ""  # Of the console whose live view is running.
        for run in Run.objects.filter(rig=self.connection.rig_id, state=State.CAPTURING):
            end(run, State.FAILED, interruption(run.rig_id))
        dropped_for_room.discard(self.connection.rig_id)

    @transaction.atomic
    def record(self, status: Status) -> None:
        """A rig counts as online from its first status, so that no run starts before its locks are known."""
        rig, fault = self.connection.rig(), status.fault or ""
        self.connection.rows.update(connected=True, seen_at=Now(), aligning=status.aligning, fault=fault)
        if status.emergency_stop and status.emergency_stop != rig.cleared_stop:
            raise_stop(None, rig, status.emergency_stop)

    def review(self, heard: bool) -> list[FromSite]:
        """Send a heartbeat, stop whatever has lost its right to the rig, and start the next run."""
        with transaction.atomic():
            rig = self.connection.rig()
            if heard:
                self.connection.rows.update(seen_at=Now())
                rig.seen_at = timezone.now()
            stops = {"emergency_stop": rig.emergency_stop or None, "cleared_stop": rig.cleared_stop or None}
            replies: list[FromSite] = [Heartbeat.model_validate(stops)]
            timetable = Timetable(rig)
            replies += self.review_visit(timetable) + self.review_console(timetable)
            run = None if self.visit else claim_next(timetable, self.rightful_holder(timetable))
        if run:
            with self.guarded(run, replies):
                self.visit = transfer_of(run)
                replies += self.visit.lists_due()
        return replies

    def rightful_holder(self, timetable: Timetable) -> Run | None:
        """A barred run between two rounds only lets go. Its next step may yet turn out to be its result."""
        if (holder := holder_of(timetable.rig)) and timetable.bar(holder.owner):
            Run.objects.filter(pk=holder.pk).update(holds_rig_until=None)
            return None
        return holder

    def review_visit(self, timetable: Timetable) -> list[FromSite]:
        rig = timetable.rig
        if self.visit is None:
            return []
        if rig.obstacle or not renew(self.visit.run):
            return self.abandon(rig.obstacle or "")
        if bar := timetable.bar(self.visit.run.owner, stored=True):
            cut_short(self.visit.run, bar)
            self.visit = None
            return [Stop()]
        return []

    def review_console(self, timetable: Timetable) -> list[FromSite]:
        rig = timetable.rig
        holder = rig.console_holder if rig.console_held else None
        if holder and timetable.bar(holder):
            change(rig, console_until=None)
            broadcast(viewers_of(rig.pk), {"type": "review"})
        elif holder and (booking := timetable.own(holder.pk, timetable.now)):
            arrive(booking)  # They may have taken the console before it began.
        if self.console_key and not rig.obeys_console(self.console_key):
            self.console_key = ""
            return [Stop()]
        return []

    def hear(self, message: Frame | Played | Done | Failed) -> list[FromSite]:
        replies: list[FromSite] = []
        if self.visit is None or not self.visit.owns(message.id):
            return replies
        with self.guarded(self.visit.run, replies):
            if isinstance(message, Frame):
                self.visit.keep(message)
            elif isinstance(message, Played):
                if not isinstance(self.visit, PlayTransfer):
                    raise ProtocolError("The rig sent time stamps, though nothing was played.")
                self.visit.stamp(message)
            elif isinstance(message, Failed):
                self.abandon(f"{CAUSES[message.cause]} {message.reason}")
            elif self.visit.finish_list():
                self.visit = None
            if self.visit:
                replies += self.visit.lists_due()
        return replies

    @transaction.atomic
    def admit_console(self, key: str) -> bool:
        rig = self.connection.rig()
        if self.visit or holder_of(rig) or not rig.obeys_console(key):
            return False
        if rig.console_holder is None or Timetable(rig).bar(rig.console_holder):
            return False
        self.console_key = key
        return True

    @contextmanager
    def guarded(self, run: Run, replies: list[FromSite]) -> Iterator[None]:
        """Whatever goes wrong with one run ends that run, and leaves the rig to the others."""
        try:
            yield
        except Exception as error:
            if not isinstance(error, Superseded):
                end(
                    run, State.FAILED, str(error) if isinstance(error, ProtocolError) else explain(error, run)
                )
            self.visit = None
            replies.append(Stop())

    def abandon(self, error: str) -> list[FromSite]:
        """Fail the run in hand, unless it has ended already."""
        if self.visit:
            with suppress(Superseded):
                move(self.visit.run, State.FAILED, error=error)
        self.visit = None
        return [Stop()]

    def close(self) -> None:
        self.connection.close()
        self.abandon(interruption(self.connection.rig_id))
