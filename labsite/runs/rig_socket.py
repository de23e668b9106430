"""The socket that a rig's worker dials."""

import time

from channels.layers import get_channel_layer
from django.db import OperationalError

from hardware import messages
from hardware.messages import Done, Failed, Frame, FromSite, Hello, LiveFrame, ProtocolError, Status
from labsite.accounts.tokens import digest
from labsite.database import in_thread
from labsite.rigs.connection import Replaced
from labsite.rigs.events import group_of, viewers_of
from labsite.rigs.models import Rig
from labsite.runs.dispatcher import Dispatcher
from labsite.runs.leases import lacks_room
from labsite.runs.recovery import dropped_for_room
from labsite.sockets import FORBIDDEN, Closed, Message, Socket, as_bytes, as_text


class RigSocket(Socket):
    review_s = messages.HEARTBEAT_S
    max_bytes = messages.MAX_MESSAGE_BYTES
    dispatcher: Dispatcher | None = None
    status: Status | None = None
    heard_at = reviewed_at = 0.0

    async def websocket_connect(self, message: Message) -> None:
        if not await in_thread(Rig.objects.filter(token_digest=digest(self.bearer)).exists):
            raise Closed(FORBIDDEN)
        self.heard_at = time.monotonic()
        await self.accept()

    async def dispatch(self, message: Message) -> None:
        try:
            await super().dispatch(message)
        except (ProtocolError, Replaced) as error:
            await self.tell([messages.Refused(reason=str(error))])
            raise Closed from error
        except OperationalError as error:
            if self.dispatcher and lacks_room(error):
                dropped_for_room.add(self.dispatcher.connection.rig_id)
            raise

    async def tell(self, replies: list[FromSite]) -> None:
        await self.emit(*(as_bytes(messages.encode(reply)) for reply in replies))

    async def receive(self, data: bytes) -> None:
        self.heard_at = time.monotonic()
        match messages.decode_from_rig(data), self.dispatcher:
            case Hello() as hello, None:
                self.dispatcher = await in_thread(Dispatcher, digest(self.bearer), hello)
                await self.join(group_of(self.dispatcher.connection.rig_id))
                await self.review()
            case Status() as status, Dispatcher() as dispatcher:
                await self.note(status, dispatcher)
            case LiveFrame() as frame, Dispatcher():
                facts = as_text(frame.model_dump(exclude={"id", "jpeg"}) | {"type": "frame"})
                await self.show({"type": "live.frame", "messages": [facts, as_bytes(frame.jpeg.tobytes())]})
            case Frame() | Done() | Failed() as message, Dispatcher() as dispatcher:
                if dispatcher.visit:
                    await self.tell(await in_thread(dispatcher.hear, message))
                    if dispatcher.visit is None:
                        await self.review()
                else:
                    await self.show({"type": "live.end", **message.model_dump(include={"id", "reason"})})
            case _:
                raise ProtocolError("A worker says hello once, and before anything else.")

    async def note(self, status: Status, dispatcher: Dispatcher) -> None:
        locks = status.model_copy(update={"shutter_open": False, "z_um": None})
        if locks != self.status:
            self.status = locks
            await in_thread(dispatcher.connection.record, status)
            await self.review()

    async def show(self, event: Message) -> None:
        if self.dispatcher:
            await get_channel_layer().group_send(viewers_of(self.dispatcher.connection.rig_id), event)

    async def review(self) -> None:
        now = time.monotonic()
        if now - self.heard_at > messages.SILENCE_S:
            raise Closed
        heard, self.reviewed_at = self.heard_at > self.reviewed_at, now
        if self.dispatcher:
            await self.tell(await in_thread(self.dispatcher.review, heard))

    async def rig_nudge(self, event: Message) -> None:
        await self.review()

    async def rig_offer(self, event: Message) -> None:
        if self.dispatcher and not self.dispatcher.visit:
            await self.review()

    async def rig_live(self, event: Message) -> None:
        """A console's command, which goes out only if that console still holds the rig."""
        assert self.dispatcher
        if await in_thread(self.dispatcher.admit_console, event["key"]):
            await self.emit(as_bytes(event["data"]))

    async def leave(self) -> None:
        if self.dispatcher:
            await in_thread(self.dispatcher.close)
