"""The editor's simulated preview. Each open editor has one slot in the cache, which holds its newest edit."""

import base64
import hashlib
import logging
import time
import uuid
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from django.core.cache import caches
from django.utils.connection import ConnectionProxy

import hologen
from hologen import metrics
from hologen.errors import InputError
from hologen.hologram import Hologram
from hologen.optics import Optics
from hologen.procedures import Bench, Job, Setup
from hologen.procedures.bench.prediction import Prediction
from hologen.procedures.bench.properties import FittedTwin
from hologen.procedures.planning import solve_for_rig
from hologen.target import Target
from labsite.rigs import calibrations
from labsite.rigs.models import Rig

logger = logging.getLogger(__name__)
cache: Any = ConnectionProxy(caches, "previews")

KEEP_S = 600
ANSWER_WAIT_S = 60
POLL_S = 0.005
SOLVE_BUDGET_S = 5.0
TWIN_BUDGET_S = 45
ROUGH_PASSES = 8
PICTURE_SIZE = 200
MAX_SPOTS = 20_000
# Up to here the crosstalk takes about as long as the editor needs to ask for it, so it is begun unasked.
EAGER_SPOTS = 300


@dataclass(frozen=True)
class RigTwin:
    """The calibrations that a run would use now."""

    bench: Bench
    hashes: tuple[str, ...]
    version: int

    @classmethod
    def of(cls, rig: Rig) -> Self:
        rows = calibrations.current(rig)
        for row in rows:
            if isinstance(calibrations.content(row.sha256), FittedTwin):
                return cls(rig.bench, tuple(each.sha256 for each in rows), row.version)
        raise InputError(f"{rig} has no twin. Preview with ideal optics, or ask an operator to measure one.")

    @property
    def setup(self) -> Setup:
        return calibrations.stored_setup(self.bench, self.hashes)


@dataclass(frozen=True)
class Edit:
    target_json: str
    optics: Optics
    method: str
    seed: int
    twin: RigTwin | None
    frames: int

    @cached_property
    def target(self) -> Target:
        return Target.model_validate_json(self.target_json)

    def prediction(self, frames: tuple[np.ndarray, ...]) -> Prediction | None:
        return Prediction(self.target, frames, self.twin.setup) if self.twin else None


@dataclass(frozen=True)
class Solved:
    digest: str  # of the edit
    twin: RigTwin | None
    cut_short: bool
    frames: tuple[np.ndarray, ...]
    powers: np.ndarray
    facts: dict[str, Any]


class Superseded(Exception):
    """A newer edit has taken the slot."""


def offer(
    slot: str,
    target: Target,
    optics: Optics,
    method: str,
    seed: int,
    twin: RigTwin | None = None,
    frames: int = 1,
) -> str:
    """Puts an edit in the slot, in place of any earlier one. Returns its ticket."""
    if (count := sum(len(plane.spots) for plane in target.planes)) > MAX_SPOTS:
        raise InputError(
            f"A preview takes up to {MAX_SPOTS:,} spots, and this has {count:,}. Run it instead."
        )
    ticket = uuid.uuid4().hex
    cache.set(f"{slot}:edit", Edit(target.model_dump_json(), optics, method, seed, twin, frames), KEEP_S)
    cache.set(f"{slot}:ticket", ticket, KEEP_S)
    return ticket


def answer(slot: str, ticket: str) -> dict[str, Any]:
    """Waits for the worker. The `state` is done, rough, refused, superseded or busy."""
    deadline = time.monotonic() + ANSWER_WAIT_S
    while time.monotonic() < deadline:
        answered, result = cache.get(f"{slot}:answer", (None, None))
        if answered == ticket:
            return result
        if cache.get(f"{slot}:ticket") != ticket:
            return {"state": "superseded"}
        time.sleep(POLL_S)
    return {
        "state": "busy",
        "detail": "The lab is too busy for a preview. It will try again after your next edit.",
    }


def make(slot: str, ticket: str, plane: int, rough: bool, give_way: Callable[[], None]) -> None:
    """The worker's half. It stops between passes once the slot holds a newer edit.

    A rough preview leaves out what is slow: the crosstalk, the figures of pictures and shapes, and most
    passes over those and over dark regions.
    Through a twin the solve is too dear to make twice, so it is never cut short.
    """

    def carry_on(_progress: object = None) -> None:
        give_way()
        if cache.get(f"{slot}:ticket") != ticket:
            raise Superseded

    def reply(state: str, **facts: Any) -> None:
        cache.set(f"{slot}:answer", (ticket, {"state": state, **facts}), KEEP_S)

    try:
        carry_on()
        edit = cache.get(f"{slot}:edit")
        solved = _solved(slot, edit, plane, rough, carry_on)
        if "crosstalk" in solved.facts:
            return reply("done", **solved.facts)
        if rough:
            reply("rough", **solved.facts)
            if solved.cut_short or len(solved.powers) > EAGER_SPOTS:
                return
        carry_on()
        _complete(slot, edit, solved)
        if not rough:
            reply("done", **solved.facts)
    except Superseded:
        pass
    except InputError as error:
        reply("refused", detail=str(error))
    except Exception:
        logger.exception("A preview failed")
        reply(
            "refused",
            detail="The preview failed because of an error in the lab's software. Your design is kept.",
        )


def phase_png(slot: str, frame: int = 0) -> bytes:
    """Through a twin it is the frame for the SLM, since the phase is of no use without the corrections."""
    from hologen.analysis.display.pooling import encode_png

    if (solved := cache.get(f"{slot}:solved")) is None:
        raise InputError("This preview has expired. Edit the design to make a new one.")
    if frame >= len(solved.frames):
        raise InputError(f"This preview's holograms are numbered from 0 to {len(solved.frames) - 1}.")
    levels = solved.frames[frame]
    return encode_png(solved.twin.setup.shown(levels) if solved.twin else levels)


def _solve(edit: Edit, passes: int | None, carry_on: Callable[..., None]) -> tuple[Hologram, bool]:
    """The hologram, and whether its time ran out."""
    if not edit.twin:
        options: dict[str, Any] = {"passes": passes, "time_budget_s": SOLVE_BUDGET_S, "progress": carry_on}
        hologram = hologen.solve(
            edit.target, edit.optics, edit.method, edit.seed, frames=edit.frames, **options
        )
        return hologram, hologram.seconds >= SOLVE_BUDGET_S
    deadline = time.monotonic() + TWIN_BUDGET_S

    def in_time(_progress: object) -> None:
        carry_on()
        if time.monotonic() > deadline:
            raise InputError(
                f"With the twin, this takes over {TWIN_BUDGET_S} s. Untick “Use twin”, or run the design."
            )

    job = Job(edit.twin.setup, None, edit.target, edit.method, edit.seed, in_time)
    return solve_for_rig(job, frames=edit.frames), False


def _solved(slot: str, edit: Edit, plane: int, rough: bool, carry_on: Callable[..., None]) -> Solved:
    """The edit's hologram and a plane's picture. Whatever the slot holds of them is not made again."""
    # Importing this loads torch, which only a worker needs.
    from hologen.analysis.ideal import plane_pictures

    digest = hashlib.sha256(repr(edit).encode()).hexdigest()
    solved, prediction = cache.get(f"{slot}:solved"), None
    if solved is None or solved.digest != digest or (solved.cut_short and not rough):
        passes = ROUGH_PASSES if rough and edit.target.has_areas and not edit.twin else None
        hologram, out_of_time = _solve(edit, passes, carry_on)
        spots, prediction = edit.target.spots, edit.prediction(hologram.frames)
        powers = prediction.powers(spots) if prediction else hologram.powers
        facts: dict[str, Any] = {
            "method": hologram.method,
            "twin_version": edit.twin.version if edit.twin else None,
            "passes": hologram.passes,
            "out_of_time": out_of_time,
            "frames": len(hologram.frames),
            "efficiency": None,
            "uniformity": None,
        }
        if not prediction:
            facts.update(efficiency=hologram.efficiency, uniformity=hologram.uniformity)
        elif len(spots) and not edit.target.has_discs:
            evenness = metrics.uniformity(powers / spots.power)
            facts.update(efficiency=min(1.0, float(powers.sum())), uniformity=evenness)
        if _has_lit_areas(edit.target):
            facts["efficiency"] = None  # The light in them is not known yet.
        solved = Solved(digest, edit.twin, passes is not None, hologram.frames, powers, facts)
    if solved.facts.get("plane") != (plane := min(plane, len(edit.target.planes) - 1)):
        prediction = prediction or edit.prediction(solved.frames)
        (picture,) = plane_pictures(
            edit.target, edit.optics, solved.frames, PICTURE_SIZE, [plane], prediction=prediction
        )
        png = base64.b64encode(picture.png()).decode()
        solved.facts.update(plane=plane, png=png, window=asdict(picture.window))
        cache.set(f"{slot}:solved", solved, KEEP_S)
    return solved


def _has_lit_areas(target: Target) -> bool:
    return any(plane.areas for plane in target.planes)


def _complete(slot: str, edit: Edit, solved: Solved) -> None:
    """Adds the slow figures. Of several pictures or shapes it gives the worst."""
    from hologen.analysis.figures import Light, figures_of
    from hologen.analysis.ideal import crosstalk, ideal_figures

    target, optics = edit.target, edit.optics
    if _has_lit_areas(target) and not edit.twin:
        figures = ideal_figures(target, optics, solved.frames, powers=solved.powers)
        even = [area.ripple for area in figures.areas if area.ripple is not None]
        others = [area.psnr_db for area in figures.areas if area.ripple is None and area.psnr_db is not None]
        solved.facts.update(
            efficiency=figures.efficiency, ripple=max(even, default=None), psnr_db=min(others, default=None)
        )
    else:
        matrix = crosstalk(target, optics, solved.frames, solved.powers, edit.prediction(solved.frames))
        figures = figures_of(Light(solved.powers / target.spots.power, crosstalk=matrix))
    solved.facts["crosstalk"] = figures.crosstalk
    cache.set(f"{slot}:solved", solved, KEEP_S)
