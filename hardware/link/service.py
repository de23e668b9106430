"""The life of `hololab-rig run`: hold the devices, serve the site, and step aside for alignment."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from pathlib import Path

from hardware.control.engine import Engine, running
from hardware.control.worker import Worker
from hardware.errors import DeviceError, StoppedError, reason_of
from hardware.link.client import Link, Site
from hardware.messages import Description, Status
from hardware.rigfile import RigFile
from hardware.safety.state import State

log = logging.getLogger(__name__)

_FIRST_REOPEN_S, _LONGEST_REOPEN_S = 0.5, 30.0


class Service:
    def __init__(self, path: Path, rig: RigFile, state: State, site: Site) -> None:
        self._path, self._rig, self._state = path, rig, state
        self._worker = Worker(self._enforce_allowed)
        self._link = Link(site, self._worker, state, self._status)
        self._engine: Engine | None = None
        self._description: Description | None = None
        self._reopen_s = _FIRST_REOPEN_S
        self._is_ending = False
        self._error: Exception | None = None

    def end(self) -> None:
        """Safe in a signal handler and from any thread."""
        self._is_ending = True

    def run(self) -> None:
        """Serve until `end`. A device that fails at the start is an error; later, it is opened again."""
        alignment = self._state.alignment
        while not self._is_ending:
            if alignment.read():
                log.info(
                    "The rig is in alignment mode. To end it, run “hololab-rig align %s” and press “End "
                    "alignment”.",
                    self._path,
                )
                self._refuse_while(lambda: bool(alignment.read()), StoppedError(self._state.ALIGNING))
                continue
            try:
                self._serve()
            except Exception as error:
                if self._description is None:
                    raise
                self._recover_from(error)
        if self._error:
            raise self._error

    def _serve(self) -> None:
        # The site may hold a stop that this PC has not heard of, and Micro-Manager homes some stages.
        may_move = not self._state.emergency_stop.read() and self._rig.stage.driver != "micromanager"
        with self._state.holding_devices(), running(self._path, self._rig, may_move=may_move) as engine:
            if self._description is None:
                self._description = engine.description
                threading.Thread(target=self._keep_link, args=[engine.description], daemon=True).start()
            elif engine.description != self._description:
                raise DeviceError(
                    "The camera is not the one that the worker started with. Restart the worker."
                )
            self._engine, self._worker.fault = engine, None
            try:
                while not self._is_ending and not self._state.alignment.read():
                    self._worker.serve_next(engine)
            finally:
                self._engine = None

    def _recover_from(self, error: Exception) -> None:
        is_new = reason_of(error) != self._worker.fault
        self._worker.fault = reason_of(error)
        self._reopen_s = _FIRST_REOPEN_S if is_new else min(2 * self._reopen_s, _LONGEST_REOPEN_S)
        log.warning("%s Opening the devices again in %g s.", self._worker.fault, self._reopen_s)
        reopen_at = time.monotonic() + self._reopen_s
        self._refuse_while(lambda: time.monotonic() < reopen_at, DeviceError(self._worker.fault))

    def _refuse_while(self, holds: Callable[[], bool], error: DeviceError | StoppedError) -> None:
        while holds() and not self._is_ending:
            self._worker.refuse_next(error)

    def _keep_link(self, description: Description) -> None:
        try:
            asyncio.run(self._link.keep(description))
        except Exception as error:
            self._error = error
            self.end()

    def _enforce_allowed(self) -> None:
        if self._is_ending:
            raise StoppedError("The rig's worker is shutting down.")
        self._state.enforce_remote_allowed()

    def _status(self) -> Status:
        engine = self._engine
        return Status(
            emergency_stop=self._state.emergency_stop.read(),
            aligning=bool(self._state.alignment.read()),
            fault=self._worker.fault,
            shutter_open=engine is not None and engine.gate.is_open,
            z_um=engine.z_um if engine else None,
        )
