"""/ws/rigs/ID/console: everyone who may see the rig watches, and the one who holds it steers."""

import time
import uuid
from typing import Any

from hardware import messages
from hologen.errors import InputError, checked
from labsite.accounts.sockets import PersonSocket
from labsite.console import holding
from labsite.console.commands import MAX_COMMAND_BYTES, Command, View, live_command
from labsite.database import in_thread
from labsite.rigs.access import get_rig
from labsite.rigs.events import group_of, viewers_of
from labsite.rigs.models import Rig
from labsite.runs.queue import holder_of
from labsite.runs.timetable import Timetable

# Frames on their way to one viewer. Past this, only the newest is kept until the viewer catches up.
IN_FLIGHT = 3
IDLE_S = 600
COMMANDS_PER_S = 20


class ConsoleSocket(PersonSocket):
    review_s = 1.0

    def __init__(self, scope: Any, send: Any) -> None:
        super().__init__(scope, send)
        self.rig_id: int = scope["url_route"]["kwargs"]["rig_id"]
        self.key = uuid.uuid4().hex
        self.status: dict[str, Any] = {}
        self.live_id = ""
        self.in_flight = 0
        self.newest: bytes | None = None
        self.commanded_at = [0.0]
        self.held_since = 0.0

    def rig(self) -> Rig:
        return get_rig(self.person(), self.rig_id)

    def look(self) -> dict[str, Any]:
        user, now = self.person(), time.monotonic()
        rig = get_rig(user, self.rig_id)
        timetable, running = Timetable(rig), holder_of(rig) is not None
        holds = rig.console_held and rig.console_key == self.key
        if not holds:
            self.held_since = now
        elif now - self.commanded_at[-1] > IDLE_S or holding.must_let_go(
            user, timetable, now - self.held_since
        ):
            holding.release(rig.pk, self.key)
            return self.look()
        else:
            holding.keep(rig.pk, self.key)
        return {
            "type": "status",
            "holding": holds and not running,
            "next": holds and running,
            "holder": str(rig.console_holder) if rig.console_held and not running else None,
            "running": running,
            "booked": holding.has_booked(user, timetable),
            "barred": timetable.bar(user),
            "obstacle": rig.obstacle,
            "simulated": rig.simulated,
        }

    async def connect(self) -> None:
        await in_thread(self.rig)
        await self.join(viewers_of(self.rig_id))
        await self.accept()
        await self.review()

    async def review(self) -> None:
        status = await in_thread(self.look)
        if status != self.status:
            self.status = status
            await self.send_json(status)

    async def receive(self, data: bytes) -> None:
        try:
            if len(data) > MAX_COMMAND_BYTES:
                raise InputError(f"A command may have {MAX_COMMAND_BYTES >> 20} MB, its image included.")
            command = checked(Command, data).root
            if command.type == "seen":
                self.in_flight = max(self.in_flight - 1, 0)
                await self.forward()
                return
            self.count_command()
            if isinstance(command, View):
                await self.steer(command)
            elif command.type == "take":
                self.live_id = ""
                await in_thread(lambda: holding.take(self.person(), self.rig().pk, self.key))
            else:
                await in_thread(holding.release, self.rig_id, self.key)
        except InputError as error:
            await self.send_json({"type": "refused", "detail": str(error)})

    def count_command(self) -> None:
        now = time.monotonic()
        if len(self.commanded_at) == COMMANDS_PER_S and now - self.commanded_at[0] < 1:
            raise InputError(f"The console takes {COMMANDS_PER_S} commands a second.")
        self.commanded_at = [*self.commanded_at, now][-COMMANDS_PER_S:]

    def prepare(self, view: View) -> messages.Live:
        rig = self.rig()
        if not rig.obeys_console(self.key):
            raise InputError(rig.obstacle or "You are watching. Take control before you change anything.")
        return live_command(view, rig, first=not self.live_id)

    async def steer(self, view: View) -> None:
        live = await in_thread(self.prepare, view)
        self.live_id = live.id
        event = {"type": "rig.live", "key": self.key, "data": messages.encode(live)}
        await self.layer.group_send(group_of(self.rig_id), event)

    async def live_frame(self, event: dict[str, Any]) -> None:
        self.newest = event["data"]
        await self.forward()

    async def forward(self) -> None:
        if self.newest is None or self.in_flight >= IN_FLIGHT:
            return
        frame, self.newest = messages.decode_from_rig(self.newest), None
        assert isinstance(frame, messages.LiveFrame)
        self.in_flight += 1
        await self.send_json(frame.model_dump(exclude={"id", "jpeg"}) | {"type": "frame"})
        await self.send_bytes(frame.jpeg.tobytes())

    async def live_end(self, event: dict[str, Any]) -> None:
        if event["id"] == self.live_id:
            self.live_id = ""
            await self.send_json({"type": "ended", "detail": event.get("reason", "The live view has ended.")})

    async def leave(self) -> None:
        await in_thread(holding.release, self.rig_id, self.key)
