"""What is captured under the console's control, kept as a run that grows with each frame. Blocking code."""

from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from django.db import transaction
from django.utils import timezone

from hardware.messages import Frame
from hologen import procedures
from hologen.errors import InputError
from hologen.procedures import Capture, Procedure, held
from hologen.procedures.bench.exposure import fullness
from hologen.procedures.bench.measuring import develop, zero_order_mask
from labsite.accounts.models import User
from labsite.core import storage
from labsite.core.storage.packing import plain_png
from labsite.rigs.access import Unavailable
from labsite.rigs.models import Rig
from labsite.runs import rounds
from labsite.runs.files import name_files
from labsite.runs.lifecycle import hooks, submit
from labsite.runs.lifecycle.states import Superseded, move, renew
from labsite.runs.models import Round, Run, State
from labsite.runs.scheduling import fairness
from labsite.runs.scheduling.timetable import Timetable

MOST_CAPTURES = 20_000
MOST_ROUNDS = 1000  # An import takes no more.
# A round's row is written again with each of its frames, so it is kept short.
CAPTURES_PER_ROUND = 100
RESERVED_AT_ONCE = 20


@dataclass(frozen=True)
class Shot:
    """One phase, as its owner gave it, and the picture to take of it."""

    levels: np.ndarray
    corrected: bool
    capture: Capture


class Stored(NamedTuple):
    phase_sha256: str
    frame_sha256: str
    readback: dict[str, float]
    fullness: float


class Recording:
    """The console's lease keeps the rig, so the run itself never holds it."""

    @transaction.atomic
    def __init__(self, user: User, rig: Rig, procedure: Procedure) -> None:
        (self.run,) = submit.accept([Run(owner=user, rig=rig)], procedure.name, {})
        timetable = Timetable(rig)
        self.began_at, booking = timetable.now, timetable.own(user.pk, timetable.now)
        move(self.run, State.CAPTURING, claimed=True, started_at=self.began_at, booking=booking)
        self.setup = rounds.calibration_of(self.run)
        self.capture_bytes, self.reserved = self.run.reserved_bytes, 1
        self.round: Round | None = None
        self.fullness: list[float] = []
        self.last_files: dict[str, str] = {}
        self.has_ended = False  # on someone else's word, as far as storing a frame has shown

    def make_room(self, under_way: int) -> None:
        """For one more capture, behind so many that are not stored yet. An `InputError` refuses it."""
        captures = len(self.fullness) + under_way
        if captures >= MOST_CAPTURES or (self.round and self.round.number + under_way + 1 >= MOST_ROUNDS):
            raise InputError(
                f"One hold may take at most {MOST_CAPTURES:,} captures, in {MOST_ROUNDS:,} rounds. "
                "Let go, and hold the rig again."
            )
        if captures >= self.reserved:
            try:
                self._reserve(RESERVED_AT_ONCE)
            except Unavailable:
                self._reserve(1)

    def _reserve(self, captures: int) -> None:
        submit.reserve_more(self.run, captures * self.capture_bytes)
        self.reserved += captures

    def store(self, shot: Shot, frame: Frame) -> Stored:
        """Write the files. Several calls may run at once."""
        camera, pixels = self.setup.bench.camera, frame.pixels
        if pixels.shape != (camera.height, camera.width):
            raise InputError(f"The rig sent a frame that is not {camera.width} × {camera.height}.")
        readback = {"z_um": frame.z_um, "exposure_ms": frame.exposure_ms}
        image = develop(procedures.Frame(shot.capture, pixels, **readback), self.setup)
        zero_order = zero_order_mask(image, self.setup, self.setup.mapping.depth_um(shot.capture.z_um))
        return Stored(
            # Deflating would cost as much as all the rest, and a hologram hardly shrinks.
            storage.put(plain_png(shot.levels)),
            rounds.put_pixels(pixels, readback | {"simulated": self.run.simulated}),
            readback,
            fullness([(image, ~zero_order)]),
        )

    @transaction.atomic
    def add(self, shot: Shot, stored: Stored) -> None:
        """In the order of the captures. A frame that was given out just before a stop is kept as well."""
        run = Run.objects.select_for_update(no_key=True).filter(pk=self.run.pk).first()
        self.has_ended = run is None or run.finished
        if run is None or (run.finished and hasattr(run, "seal")):
            return
        row = self._round_for(run, shot)
        capture = shot.capture.model_copy(update={"pattern": len(row.patterns)})
        row.patterns.append(stored.phase_sha256)
        row.captures.append(capture.model_dump(mode="json"))
        row.ended_at = timezone.now()
        row.save()
        row.frames.create(index=capture.pattern, sha256=stored.frame_sha256, readback=stored.readback)
        if run.finished:
            hooks.failed_or_cancelled(run)
        self.round = row
        self.last_files = {
            "slm.png" if shot.corrected else "phase.png": stored.phase_sha256,
            "frame.tif": stored.frame_sha256,
        }
        self.fullness.append(stored.fullness)

    def _round_for(self, run: Run, shot: Shot) -> Round:
        last = self.round
        if last and len(last.captures) < CAPTURES_PER_ROUND and last.uncorrected != shot.corrected:
            return last
        return Round(
            run=run,
            number=last.number + 1 if last else 0,
            label=run.title,
            patterns=[],
            captures=[],
            notes={},
            uncorrected=not shot.corrected,
            began_at=timezone.now(),
        )

    def renew(self) -> str | None:
        """Why the run has ended, if someone else has ended it."""
        if renew(self.run):
            return None
        return (
            Run.objects.filter(pk=self.run.pk).values_list("error", flat=True).first()
            or "The run was deleted."
        )

    def finish(self, *findings: str) -> None:
        if not self.fullness:
            return self._end(State.CANCELLED, error="Nothing was captured.")
        with suppress(Superseded), transaction.atomic():
            name_files(self.run, self.last_files)
            move(self.run, State.DONE, result=held.summarise(self.fullness, findings).model_dump(mode="json"))
        self._charge()

    def fail(self, reason: str) -> None:
        self._end(State.FAILED, error=f"{reason} The frames so far are kept." if self.fullness else reason)

    def _end(self, state: State, error: str) -> None:
        with suppress(Superseded):
            move(self.run, state, error=error)
        self._charge()

    def _charge(self) -> None:
        fairness.charge(self.run, "rig", self.began_at)
