"""All who watch one run through this process. They share one subscription and one look at the database."""

import asyncio
import logging
from contextlib import suppress
from typing import Any, ClassVar

from labsite.accounts.auth.sockets import PersonSocket, in_doubt
from labsite.core import storage
from labsite.core.database import in_thread
from labsite.core.sockets import Listener, Message, as_bytes, as_text
from labsite.runs.access import viewers
from labsite.runs.live.events import describe, group_of
from labsite.runs.models import FINAL, Frame, Run, State
from labsite.runs.scheduling.forecast import place_of

logger = logging.getLogger(__name__)

# A watcher who falls further behind is dismissed, and starts again from a snapshot.
MAX_BACKLOG = 5000

Outbox = asyncio.Queue[Message]
Preview = tuple[int, float, bytes]  # plane, stage position in µm, PNG


def planes(previews: list[Preview], state: str) -> list[Message]:
    """They carry the present state, so as not to take it back, unless that is final: those come last."""
    facts = {"type": "plane", "state": State.CAPTURING if state in FINAL else state}
    return [
        message
        for plane, stage_um, picture in previews
        for message in (as_text(facts | {"plane": plane, "stage_um": stage_um}), as_bytes(picture))
    ]


class Audience(Listener):
    review_s = 3.5
    of_run: ClassVar[dict[int, "Audience"]] = {}

    def __init__(self, run_id: int) -> None:
        self.run_id = run_id
        self.members: dict[PersonSocket, Outbox] = {}
        self.greeted: set[PersonSocket] = set()
        self.arrivals = asyncio.Queue[Message]()
        self.turn = self.looked_at_turn = -1
        self.content: dict[str, Any] = {}
        self.previews: dict[int, Preview] = {}
        self.last_frame = 0
        self.task = asyncio.create_task(self.follow())

    @classmethod
    def enter(cls, run_id: int, watcher: PersonSocket, outbox: Outbox, turn: int) -> "Audience":
        """The watcher's snapshot is of `turn`, which it has seen in the database, or of a later one."""
        audience = cls.of_run[run_id] = cls.of_run.get(run_id) or cls(run_id)
        audience.members[watcher] = outbox
        audience.arrivals.put_nowait({"type": "arrival", "watcher": watcher, "turn": turn})
        return audience

    async def leave(self, watcher: PersonSocket) -> None:
        del self.members[watcher]
        self.greeted.discard(watcher)
        if not self.members and self.of_run.get(self.run_id) is self:
            del self.of_run[self.run_id]
            self.task.cancel()
            await asyncio.wait([self.task])

    async def follow(self) -> None:
        try:
            await self.listen(self.arrivals.get)
        except Exception:
            logger.exception("Its watchers are dismissed", extra={"run": self.run_id})
            if self.members:
                del self.of_run[self.run_id]
            for watcher in self.members:
                self.dismiss(watcher)

    def dismiss(self, watcher: PersonSocket) -> None:
        self.greeted.discard(watcher)
        self.members[watcher].put_nowait({"type": "dismissed"})

    def tell(self, *messages: Message) -> None:
        for watcher in list(self.greeted):
            if self.members[watcher].qsize() > MAX_BACKLOG:
                self.dismiss(watcher)
            else:
                self.post(watcher, *messages)

    def post(self, watcher: PersonSocket, *messages: Message) -> None:
        if outbox := self.members.get(watcher):
            for message in messages:
                outbox.put_nowait(message)

    async def arrival(self, event: Message) -> None:
        if not self.group:
            await self.join(group_of(self.run_id))
        if event["turn"] > self.looked_at_turn:
            await self.refresh()
        snapshot, state = as_text({"type": "snapshot", **self.content}), self.content["state"]
        so_far = planes(list(self.previews.values()), state)
        if (watcher := event["watcher"]) in self.members:
            self.post(watcher, *([*so_far, snapshot] if state in FINAL else [snapshot, *so_far]))
            self.greeted.add(watcher)

    async def review(self) -> None:
        for watcher in await in_thread(in_doubt, list(self.members), viewers(self.run_id)):
            self.post(watcher, {"type": "review"})
        if self.content.get("state") not in FINAL:
            await self.refresh()

    def look(self) -> tuple[int, dict[str, Any]]:
        run = Run.objects.defer("bench", "report", "result").get(pk=self.run_id)
        content = self.content if run.turn == self.turn else describe(run)
        place = place_of(run)
        # Only a distant start is sent, and to the minute: a near one would change at every look.
        start = place.starts_at if place and place.distant else None
        starts_at = start and start.isoformat(timespec="minutes")
        return run.turn, content | {"waiting_for": str(place or ""), "starts_at": starts_at}

    async def refresh(self) -> None:
        turn, content = await in_thread(self.look)
        self.looked_at_turn = turn
        await self.catch_up()
        self.change(turn, content)

    def change(self, turn: int, content: dict[str, Any]) -> None:
        if content != self.content:
            self.tell(as_text({"type": "state", **content}))
        self.turn, self.content = turn, content

    def missed_previews(self) -> list[Preview]:
        """Of the newest frame of each plane."""
        frames = Frame.objects.filter(round__run=self.run_id, pk__gt=self.last_frame)
        newest = {}
        for frame in frames.exclude(preview_sha256="").order_by("pk"):
            newest[frame.plane or 0], self.last_frame = frame, frame.pk
        previews = []
        for plane, row in newest.items():
            with suppress(storage.DamagedFile):
                previews.append((plane, row.readback["z_um"], storage.get(row.preview_sha256)))
        return previews

    async def catch_up(self) -> None:
        self.show(await in_thread(self.missed_previews))

    def show(self, previews: list[Preview]) -> None:
        self.previews |= {preview[0]: preview for preview in previews}
        self.tell(*planes(previews, self.content.get("state", "")))

    async def run_state(self, event: Message) -> None:
        if event["turn"] > self.turn:
            if event["content"]["state"] in FINAL:
                await self.catch_up()
            self.change(event["turn"], event["content"])

    async def run_progress(self, event: Message) -> None:
        if event["turn"] >= self.turn:
            self.tell(as_text({"type": "progress", **event["content"]}))

    async def run_preview(self, event: Message) -> None:
        if event["after"] == self.last_frame:
            self.last_frame = event["frame"]
            self.show([event["preview"]])
        elif event["frame"] > self.last_frame:
            await self.catch_up()
