"""/ws/runs/ID: subscribe, then a snapshot, then events, so that a reload or a reconnect misses nothing."""

from typing import Any

from labsite import storage
from labsite.accounts.sockets import PersonSocket
from labsite.database import in_thread
from labsite.runs.access import get_run
from labsite.runs.events import describe, group_of
from labsite.runs.forecast import place_of
from labsite.runs.models import FINAL, Frame, State


class RunWatcher(PersonSocket):
    # Events do the work. With hundreds of watchers the reviews are what loads the server.
    review_s = 3.5
    turn = -1
    content: dict[str, Any] | None = None
    last_frame = reviewed_frame = 0

    @property
    def run_id(self) -> int:
        return self.scope["url_route"]["kwargs"]["run_id"]

    def look(self) -> tuple[int, dict[str, Any]]:
        run = get_run(self.person(), self.run_id)
        content = self.content if self.content and run.turn == self.turn else describe(run)
        return run.turn, content | {"waiting_for": str(place_of(run) or "")}

    def new_previews(self) -> list[tuple[int, float, bytes]]:
        """Plane, stage position and picture of the newest frame of each plane that has not been sent."""
        frames = Frame.objects.filter(round__run=self.run_id, pk__gt=self.last_frame).exclude(
            preview_sha256=""
        )
        newest = {}
        for frame in frames.order_by("pk"):
            newest[frame.plane or 0], self.last_frame = frame, frame.pk
        return [
            (plane, frame.readback["z_um"], storage.get(frame.preview_sha256))
            for plane, frame in newest.items()
        ]

    async def connect(self) -> None:
        await self.join(group_of(self.run_id))
        turn, content = await in_thread(self.look)
        await self.accept()
        await self.tell("snapshot", turn, content)
        await self.catch_up()

    async def review(self) -> None:
        turn, content = await in_thread(self.look)
        if content != self.content:
            await self.tell("state", turn, content)
        if content["state"] == State.CAPTURING and self.last_frame == self.reviewed_frame:
            await self.catch_up()
        self.reviewed_frame = self.last_frame

    async def tell(self, kind: str, turn: int, content: dict[str, Any]) -> None:
        if content["state"] in FINAL:
            await self.catch_up()
        self.turn, self.content = turn, content
        await self.send_json({"type": kind, **content})

    async def run_state(self, event: dict[str, Any]) -> None:
        if event["turn"] > self.turn:
            await self.tell("state", event["turn"], event["content"])

    async def run_progress(self, event: dict[str, Any]) -> None:
        if event["turn"] >= self.turn:
            await self.send_json({"type": "progress", **event["content"]})

    async def run_preview(self, event: dict[str, Any]) -> None:
        if event["after"] == self.last_frame:
            self.last_frame = event["frame"]
            await self.show(*event["preview"])
        elif event["frame"] > self.last_frame:
            await self.catch_up()

    async def catch_up(self) -> None:
        for preview in await in_thread(self.new_previews):
            await self.show(*preview)

    async def show(self, plane: int, stage_um: float, picture: bytes) -> None:
        # The planes that a late watcher catches up on must not take the state back.
        state = self.content["state"] if self.content else State.CAPTURING
        await self.send_json({"type": "plane", "state": state, "plane": plane, "stage_um": stage_um})
        await self.send_bytes(picture)
