"""/ws/rigs/ID/console: everyone who may see the rig watches, and the one who holds it steers."""

import time
import uuid
from typing import Any

import numpy as np

from hardware import messages
from hologen.errors import InputError, checked
from hologen.procedures.held import KEPT_FRAME
from hologen.procedures.planning import capture_at
from labsite.console import holding
from labsite.console.commands import MAX_COMMAND_BYTES, Command, View, live_command, title_of
from labsite.console.holder import BRIEF_BYTES, HolderSocket
from labsite.console.recording import Recording, Shot
from labsite.core.database import in_thread
from labsite.core.sockets import Message, Rate, as_text
from labsite.core.storage import DamagedFile
from labsite.rigs.access import get_rig
from labsite.rigs.events import viewers_of
from labsite.rigs.models import Rig
from labsite.runs.lifecycle.leases import explain
from labsite.runs.scheduling.queue import holder_of
from labsite.runs.scheduling.timetable import Timetable

# Frames on their way to one viewer. Past this, only the newest is kept until the viewer catches up.
IN_FLIGHT = 3
COMMANDS_PER_S = 20
UNKEPT = "Control of the rig ended before the frame was taken."


class ConsoleSocket(HolderSocket):
    # What the holder's views have set so far.
    live: messages.Live | None = None
    pattern: np.ndarray
    title: str
    stage_um: float | None = None

    def __init__(self, scope: Any, send: Any) -> None:
        super().__init__(scope, send)
        self.status: dict[str, Any] = {}
        self.in_flight = 0
        self.newest: list[Message] = []
        self.commands = Rate(COMMANDS_PER_S)
        self.keeping: dict[str, tuple[Recording, Shot, str]] = {}  # by the id of the rig's command

    def look(self) -> dict[str, Any]:
        user = self.person()
        rig = get_rig(user, self.rig_id)
        timetable, running = Timetable(rig), holder_of(rig) is not None
        holds = rig.console_held and rig.console_key == self.key
        if holds and self.renew(user, timetable):
            return self.look()
        if not holds:
            self.give_up_keeping()
        for recording, *_ in self.keeping.values():
            recording.renew()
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

    async def websocket_connect(self, message: Message) -> None:
        await in_thread(self.rig)
        await self.join(viewers_of(self.rig_id))
        await self.accept()
        await self.dispatch({"type": "review"})  # On the clock of the person, who is known only now.

    async def review(self) -> None:
        status = await in_thread(self.look)
        await self.inquire(self.keeping)
        if status != self.status:
            self.status = status
            if not status["holder"]:
                self.newest = []
            max_bytes = MAX_COMMAND_BYTES if status["holding"] else BRIEF_BYTES
            await self.emit(as_text(status) | {"max_bytes": max_bytes})

    async def receive(self, data: bytes) -> None:
        try:
            command = (checked(Command, data) if len(data) <= BRIEF_BYTES else await self.read(data)).root
            if command.type == "seen":
                self.in_flight = max(self.in_flight - 1, 0)
                await self.forward()
                return
            if not self.commands.admits():
                raise InputError(f"The console takes at most {COMMANDS_PER_S} commands a second.")
            self.commanded_at = time.monotonic()
            if isinstance(command, View):
                await self.steer(command)
            elif command.type == "take":
                self.live = self.stage_um = None
                await in_thread(self.take)
            elif command.type == "keep":
                await self.keep()
            else:
                await in_thread(holding.release, self.rig_id, self.key)
        except (InputError, DamagedFile) as error:
            await self.emit(as_text({"type": "refused", "detail": str(error)}))

    async def read(self, data: bytes) -> Command:
        await in_thread(self.held_rig)
        return await in_thread(checked, Command, data)

    def held_rig(self) -> Rig:
        rig = self.rig()
        if not rig.obeys_console(self.key):
            raise InputError(rig.obstacle or "You are watching. Take control before you change anything.")
        return rig

    async def steer(self, view: View) -> None:
        live = await in_thread(lambda: live_command(view, self.held_rig(), first=self.live is None))
        if live.pattern is not None:
            self.pattern, self.title = live.pattern, title_of(view)
        await self.watch(live)

    async def watch(self, live: messages.Live) -> None:
        self.live = live
        await self.tell_rig("rig.live", live, shows=self.title)

    async def keep(self) -> None:
        """Take one whole raw frame of what the view shows, and go on with the view."""
        rig, live = await in_thread(self.held_rig), self.live
        if live is None or (stage_um := self.stage_um if live.z_um is None else live.z_um) is None:
            raise InputError("There is no live view to keep a frame of. Start the view first.")
        if self.keeping:
            raise InputError("The last frame is still being kept. Wait a moment.")
        recording = await in_thread(lambda: Recording(self.person(), rig, KEPT_FRAME))
        shot = Shot(self.pattern, True, capture_at(recording.setup, stage_um, live.exposure_ms))
        self.keeping[command_id := uuid.uuid4().hex] = recording, shot, self.title
        await self.ask_for(command_id, shot.levels, shot.capture)
        await self.watch(live.model_copy(update={"id": uuid.uuid4().hex}))

    async def capture_answer(self, event: Message) -> None:
        answer = messages.decode_from_rig(event["data"])
        assert isinstance(answer, messages.Frame | messages.Failed)
        if kept := self.keeping.pop(answer.id, None):
            await self.emit(as_text(await in_thread(store, answer, *kept)))

    def give_up_keeping(self) -> None:
        while self.keeping:
            self.keeping.popitem()[1][0].fail(UNKEPT)

    async def live_frame(self, event: Message) -> None:
        self.newest, self.stage_um = event["messages"], event["z_um"]
        await self.forward()

    async def forward(self) -> None:
        if self.newest and self.in_flight < IN_FLIGHT:
            frame, self.newest = self.newest, []
            self.in_flight += 1
            await self.emit(*frame)

    async def live_end(self, event: Message) -> None:
        if self.live and event["id"] == self.live.id:
            self.live = None
            detail = event.get("reason", "The live view has ended.")
            await self.emit(as_text({"type": "ended", "detail": detail}))

    async def leave(self) -> None:
        await super().leave()
        await in_thread(self.give_up_keeping)


def store(answer: messages.Frame | messages.Failed, recording: Recording, shot: Shot, title: str) -> Message:
    """End a kept frame's run, and give what the holder is told."""
    try:
        if isinstance(answer, messages.Failed):
            raise InputError(answer.reason)
        recording.add(shot, recording.store(shot, answer))
    except Exception as error:
        recording.fail(reason := explain(error, recording.run))
        return {"type": "refused", "detail": f"The frame was not kept. {reason}"}
    recording.finish(f"The SLM showed this: {title}.")
    return {"type": "kept", "run": recording.run.pk}
