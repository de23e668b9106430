"""The editor's simulated preview. Each open editor has one slot in the cache, which holds its newest edit."""

import base64
import hashlib
import logging
import time
import uuid
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from django.core.cache import cache

import hologen
from hologen.errors import InputError
from hologen.optics import Optics
from hologen.target import Target

logger = logging.getLogger(__name__)

KEEP_S = 600
ANSWER_WAIT_S = 60
POLL_S = 0.005
SOLVE_BUDGET_S = 5.0
ROUGH_PASSES = 8
PICTURE_SIZE = 200
MAX_SPOTS = 20_000


@dataclass(frozen=True)
class Edit:
    target_json: str
    optics: Optics
    method: str
    seed: int


@dataclass(frozen=True)
class Solved:
    digest: str  # of the edit
    cut_short: bool
    levels: np.ndarray
    facts: dict[str, Any]


class Superseded(Exception):
    """A newer edit has taken the slot."""


def offer(slot: str, target: Target, optics: Optics, method: str, seed: int) -> str:
    """Puts an edit in the slot, in place of any earlier one. Returns its ticket."""
    if (count := sum(len(plane.spots) for plane in target.planes)) > MAX_SPOTS:
        raise InputError(
            f"A preview takes up to {MAX_SPOTS:,} spots, and this has {count:,}. Run it instead."
        )
    ticket = uuid.uuid4().hex
    cache.set(f"{slot}:edit", Edit(target.model_dump_json(), optics, method, seed), KEEP_S)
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
    return {"state": "busy", "detail": "The preview's worker is busy. Your next edit tries again."}


def make(slot: str, ticket: str, plane: int, rough: bool, give_way: Callable[[], None]) -> None:
    """The worker's half. It stops between passes once the slot holds a newer edit."""

    def carry_on(_progress: object = None) -> None:
        give_way()
        if cache.get(f"{slot}:ticket") != ticket:
            raise Superseded

    try:
        carry_on()
        result = _preview(slot, cache.get(f"{slot}:edit"), plane, rough, carry_on)
    except Superseded:
        return
    except InputError as error:
        result = {"state": "refused", "detail": str(error)}
    except Exception as error:
        logger.exception("A preview failed")
        result = {
            "state": "refused",
            "detail": f"The preview failed ({type(error).__name__}). The design is kept.",
        }
    cache.set(f"{slot}:answer", (ticket, result), KEEP_S)


def phase_png(slot: str) -> bytes:
    from hologen.analysis.pictures import encode_png

    if (solved := cache.get(f"{slot}:solved")) is None:
        raise InputError("This preview has expired. Edit the design to make a new one.")
    return encode_png(solved.levels)


def _preview(slot: str, edit: Edit, plane: int, rough: bool, carry_on: Callable[..., None]) -> dict[str, Any]:
    """A rough one leaves out what is slow: the crosstalk, and most passes over pictures and dark regions."""
    # Importing this loads torch, which only a worker needs.
    from hologen.analysis.ideal import ideal_figures, plane_pictures

    target = Target.model_validate_json(edit.target_json)
    digest = hashlib.sha256(repr(edit).encode()).hexdigest()
    passes = ROUGH_PASSES if rough and target.has_areas else None
    # Finishing a rough preview of spots, or looking at another plane, needs no new hologram.
    solved = cache.get(f"{slot}:solved")
    if solved is None or solved.digest != digest or (solved.cut_short and not rough):
        options: dict[str, Any] = {"passes": passes, "time_budget_s": SOLVE_BUDGET_S, "progress": carry_on}
        hologram = hologen.solve(target, edit.optics, edit.method, edit.seed, **options)
        facts = {name: getattr(hologram, name) for name in ("method", "passes", "efficiency", "uniformity")}
        facts["out_of_time"] = hologram.seconds >= SOLVE_BUDGET_S
        solved = Solved(digest, passes is not None, hologram.levels, facts)
    if not rough and "crosstalk" not in solved.facts:
        carry_on()
        solved.facts["crosstalk"] = ideal_figures(target, edit.optics, solved.levels, images=False).crosstalk
    cache.set(f"{slot}:solved", solved, KEEP_S)
    carry_on()
    planes = [min(plane, len(target.planes) - 1)]
    (picture,) = plane_pictures(target, edit.optics, solved.levels, PICTURE_SIZE, planes)
    return solved.facts | {
        "state": "done" if "crosstalk" in solved.facts else "rough",
        "png": base64.b64encode(picture.png()).decode(),
        "window": asdict(picture.window),
    }
