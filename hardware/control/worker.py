"""Takes commands from any thread, carries them out in order, and answers each exactly once."""

import logging
import math
import queue
import time
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np

from hardware.control import commands
from hardware.control.engine import POLL_S, Engine, Permit
from hardware.control.playing import play
from hardware.errors import DisplayError, LimitError, RigError, StoppedError, reason_of
from hardware.messages import HEARTBEAT_S, CaptureList, Command, Done, Failed, FromRig, Jog, Live, Load, Play
from hardware.safety.limits import enforce_load

log = logging.getLogger(__name__)

MAX_WAITING = 32
_ASK_SHUTTER_S = 1.0  # while idle; each question is a round trip on a serial line
_LATE_S = 2 * HEARTBEAT_S

# Gives a future if the message takes time to leave. Cancelling that takes the message back.
Reply = Callable[[FromRig], Future | None]


@dataclass(frozen=True)
class Order:
    command: Command
    reply: Reply
    stops: int  # how many times the worker had been stopped when this came
    vetting: Future[None] | None = None


class Worker:
    def __init__(self, allowed: Permit) -> None:
        """`allowed` raises while the rig is locked against whoever gives the commands."""
        self._allowed = allowed
        self._waiting: queue.SimpleQueue[Order] = queue.SimpleQueue()
        self._stops = 0
        self._ask_shutter_at = 0.0
        self._last_stop: str | None = None
        self._live_pattern: np.ndarray | None = None
        self._heartbeat_at = self._silence_s = math.inf  # At the bench, no site need be heard.
        self._is_parked = False  # The light is off and nothing moves, so the site may take its time.
        self._engine: Engine | None = None  # the last one served; for its limits only
        self._vetter = ThreadPoolExecutor(1, "limits")
        self._last_done: str | None = None  # the id of the last command, if it ended well
        self._leaving: Future | None = None  # the newest frame
        self._loaded: list[np.ndarray] = []
        self.fault: str | None = None

    def note_heartbeat(self, silence_s: float) -> None:
        """The site could stop the rig just now. Light and motion end `silence_s` after the last call."""
        self._heartbeat_at, self._silence_s = time.monotonic(), silence_s

    @property
    def unheard_s(self) -> float:
        return time.monotonic() - self._heartbeat_at

    def submit(self, command: Command, reply: Reply) -> None:
        if self._waiting.qsize() >= MAX_WAITING:
            raise LimitError(
                f"The rig cannot take another command, because {MAX_WAITING} commands are waiting already."
            )
        stops, engine, vetting = self._stops, self._engine, None
        if isinstance(command, CaptureList) and engine and engine.rig.can_harm_camera:
            # The power limit takes about as long as a capture, so it is worked out beside the list before.
            vetting = self._vetter.submit(commands.vet, engine, command, partial(self._enforce_wanted, stops))
        self._waiting.put(Order(command, reply, stops, vetting))

    def stop(self, reason: str | None = None) -> None:
        """End every command so far. With no reason it was asked for, and a live view ends well."""
        self._last_stop = reason
        self._stops += 1
        self._loaded = []

    def refuse_next(self, error: RigError) -> None:
        """Fail the next command, if one comes soon. For while the devices are not open."""
        if order := self._next():
            self._last_done, self._loaded = None, []
            order.reply(failure(order.command, error))

    def serve_next(self, engine: Engine) -> None:
        """Carry out the next command, if one comes soon. Raise if the devices must be opened anew."""
        self._engine, order = engine, self._next()
        if order is None:
            return self._idle(engine)
        engine.permit = lambda: self._permit(order)
        try:
            try:
                if isinstance(order.command, CaptureList | Load | Play):
                    engine.darken()
                    self._park(engine)
                engine.watch()
                self._carry_out(engine, order)
            except Exception:
                engine.rest()
                engine.gate.tripped = None
                raise
        except Exception as error:
            self._last_done = None
            self._fail(order, error)
            if isinstance(error, DisplayError):
                raise
        else:
            self.fault, self._last_done = None, order.command.id
            if self._waiting.empty():
                _conclude(order, Done(id=order.command.id))
            else:
                order.reply(Done(id=order.command.id))

    def _idle(self, engine: Engine) -> None:
        engine.permit = lambda: None
        try:
            engine.rest()
            if time.monotonic() >= self._ask_shutter_at:
                self._ask_shutter_at = time.monotonic() + _ASK_SHUTTER_S
                engine.gate.shut()
        except Exception as error:
            if not engine.gate.is_open:
                raise
            # The devices stay open: with the shutter stuck, only the SLM's pattern protects the camera.
            self.fault, engine.gate.tripped = reason_of(error), None
        else:
            engine.watch()

    def _carry_out(self, engine: Engine, order: Order) -> None:
        command, loaded, self._loaded = order.command, self._loaded, []
        if isinstance(command, CaptureList | Load | Play) and command.after not in (None, self._last_done):
            raise StoppedError("The command was left out, because the one before it failed or was stopped.")
        match command:
            case CaptureList():
                self._answer(engine, order, commands.capture(engine, command, order.vetting))
                if (
                    self._waiting.empty()
                ):  # Else the shutter is closed, and the next pattern is about to come.
                    engine.rest()
            case Load():
                engine.rest()
                loaded = loaded if command.after else []
                enforce_load(engine.description, len(loaded), command.patterns)
                self._loaded = [*loaded, *command.patterns]
            case Play():
                self._answer(engine, order, play(engine, command, loaded))
            case Jog():
                commands.jog(engine, command)
            case Live():
                levels = next(
                    p for p in (command.pattern, self._live_pattern, engine.spreading) if p is not None
                )
                for view in commands.live(engine, command, levels):
                    self._live_pattern, self.fault = levels, None
                    sending = order.reply(view)
                    try:
                        _see_off(engine, sending)
                    finally:
                        if sending:
                            sending.cancel()
                    if not self._waiting.empty():
                        engine.watch()  # a stop that came first must not leave the shutter open for the next
                        return

    def _answer(self, engine: Engine, order: Order, answers: Generator[FromRig, None, None]) -> None:
        """Each frame leaves while the next is taken. A stop takes back those that have not left."""
        own: deque[Future | None] = deque(maxlen=2)
        try:
            with closing(answers):
                for answer in answers:
                    earlier, self._leaving = self._leaving, order.reply(answer)
                    own.append(self._leaving)
                    self._park(engine, earlier)
        except StoppedError:
            for sending in filter(None, reversed(own)):
                sending.cancel()
            raise

    def _park(self, engine: Engine, sending: Future | None = None) -> None:
        """Between two captures, wait out a slow link or a stalled site."""
        self._is_parked = True
        try:
            _see_off(engine, sending)
            while self.unheard_s > _LATE_S:
                engine.pause(POLL_S)
        finally:
            self._is_parked = False

    def _fail(self, order: Order, error: Exception) -> None:
        if isinstance(error, _AskedToStop) and isinstance(order.command, Live):
            return _conclude(order, Done(id=order.command.id))
        failed = failure(order.command, error)
        log.warning("%s", failed.reason, exc_info=None if isinstance(error, RigError) else error)
        if failed.cause == "device":
            self.fault = failed.reason
        _conclude(order, failed)

    def _permit(self, order: Order) -> None:
        self._enforce_wanted(order.stops)
        if self.unheard_s > self._silence_s and not self._is_parked:
            raise StoppedError(f"The site did not answer for {self._silence_s:g} s.")

    def _enforce_wanted(self, stops: int) -> None:
        self._allowed()
        if stops != self._stops:
            raise (
                StoppedError(self._last_stop) if self._last_stop else _AskedToStop("The command was stopped.")
            )

    def _next(self) -> Order | None:
        try:
            return self._waiting.get(timeout=POLL_S)
        except queue.Empty:
            return None


class _AskedToStop(StoppedError):
    pass


def _see_off(engine: Engine, sending: Future | None) -> None:
    """Wait until a frame has left, so that a slow link slows the camera and no queue grows."""
    while sending and not (sending.done() or wait([sending], POLL_S).done):
        engine.watch()


def _conclude(order: Order, outcome: Done | Failed) -> None:
    """The worker may be about to exit, so the outcome gets a moment to leave."""
    if (sending := order.reply(outcome)) and not sending.done():
        wait([sending], HEARTBEAT_S)


def failure(command: Command, error: Exception) -> Failed:
    cause = error.cause if isinstance(error, RigError) else "device"
    return Failed(id=command.id, cause=cause, reason=reason_of(error))
