"""How the `fit` worker trains: a turn of a minute at a time, so that twins and other trainings get theirs.

A turn ends with a checkpoint in the database, from which any worker goes on.
"""

import logging
import math
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Now

from hologen.errors import InputError, checked
from hologen.procedures.bench.properties import FittedTwin
from hologen.training.weights import History
from labsite.accounts.notifications import tell
from labsite.celery import app
from labsite.core import storage
from labsite.core.failures import DATABASE_LOST
from labsite.core.priority import give_way
from labsite.rigs import calibrations
from labsite.runs.lifecycle import hooks
from labsite.runs.lifecycle.states import Superseded, unclaimed
from labsite.weights.models import Training, Weights, WeightsState

logger = logging.getLogger(__name__)

TURN_S = 60
LONGEST_TRAINING_S = 3600
LEASE = timedelta(minutes=3)
TELL_EVERY_S = 1
MOST_CRASHES = 3


def enqueue() -> None:
    """Safe to lose, since `resend` sends another, and safe to repeat, since only one worker gets a turn."""
    transaction.on_commit(lambda: app.send_task("labsite.weights.tasks.train"), robust=True)


def resend() -> None:
    if Training.objects.filter(due__lte=Now()).exists():
        enqueue()


def minutes_left(weights: Weights) -> int | None:
    """Of work, at the pace so far. None until there is a pace."""
    history = History.model_validate({"points": weights.history})
    if weights.finished or not history.steps:
        return None
    pace_s = history.seconds / history.steps
    whole_s = min(pace_s * weights.steps, LONGEST_TRAINING_S)
    return max(1, math.ceil((whole_s - pace_s * weights.steps_done) / 60))


def take_turn() -> None:
    """Of the training that has waited longest. A twin that waits for this worker goes first."""
    waiting = Training.objects.filter(due__lte=Now()).select_related("weights__owner", "weights__twin")
    if unclaimed("fit").exists() or not (training := waiting.order_by("due").first()):
        return
    with suppress(Superseded):
        died = int(training.weights.state == WeightsState.TRAINING)
        _keep(training, {"turn": F("turn") + 1, "crashes": F("crashes") + died}, state=WeightsState.TRAINING)
        training.turn += 1
        try:
            if training.crashes + died >= MOST_CRASHES:
                raise InputError(
                    f"The training process died {MOST_CRASHES} times. The lab may have too little memory."
                )
            with TemporaryDirectory() as folder:
                _train(training, Path(folder))
        except (Superseded, *DATABASE_LOST):
            raise
        except (InputError, storage.DamagedFile) as error:
            _end(training, WeightsState.FAILED, error=str(error), stored_bytes=0)
        except Exception:
            logger.exception("Training weights %s failed", training.pk)
            problem = "An error in the lab's software ended the training. An operator can find it in the log."
            _end(training, WeightsState.FAILED, error=problem, stored_bytes=0)
    resend()


@transaction.atomic
def _keep(training: Training, own: dict[str, Any] | None = None, **fields: Any) -> None:
    """Renew the lease and change the weights' row, unless it was deleted or another worker has it."""
    mine = Training.objects.filter(pk=training.pk, turn=training.turn)
    if not mine.update(**{"due": Now() + LEASE} | (own or {})):
        raise Superseded
    Weights.objects.filter(pk=training.pk).update(**fields)


@transaction.atomic
def _end(training: Training, state: WeightsState, **fields: Any) -> None:
    _keep(training, state=state, **fields)
    Training.objects.filter(pk=training.pk).delete()
    weights, how = training.weights, "is done" if state == WeightsState.READY else "has failed"
    hooks.uploaded([weights.start_sha256] if weights.start_sha256 else [])
    tell([weights.owner], f"The training of “{weights}” {how}", url=weights.get_absolute_url())


def _train(training: Training, folder: Path) -> None:
    from hologen.propagation.twin.model import Twin
    from hologen.training.trainer import CHECKPOINT, WEIGHTS, train

    weights, start = training.weights, None
    assert weights.twin
    fitted = calibrations.content(weights.twin.sha256)
    assert isinstance(fitted, FittedTwin)
    if training.checkpoint:
        (folder / CHECKPOINT).write_bytes(training.checkpoint)
    elif weights.start_sha256:
        start = folder / "start.safetensors"
        start.write_bytes(storage.get(weights.start_sha256, "The file to start from"))
    history = train(
        checked(type(weights.part.recipe), weights.recipe),
        folder,
        resume=bool(training.checkpoint),
        start=start,
        twin=Twin(fitted.file).requires_grad_(False),
        time_limit_s=TURN_S,
        progress=_follow(training),
    )
    done = _progress(history.steps, history)
    if history.steps < weights.steps and history.seconds < LONGEST_TRAINING_S:
        pause = {"checkpoint": (folder / CHECKPOINT).read_bytes(), "due": Now()}
        _keep(training, pause, state=WeightsState.WAITING, **done)
    else:
        data = (folder / WEIGHTS).read_bytes()
        _end(training, WeightsState.READY, sha256=storage.put(data), stored_bytes=len(data), **done)


def _follow(training: Training) -> Callable[[int, History], None]:
    told = -math.inf

    def on_step(step: int, history: History) -> None:
        nonlocal told
        give_way()
        if time.monotonic() - told >= TELL_EVERY_S:
            told = time.monotonic()
            _keep(training, **_progress(step, history))

    return on_step


def _progress(step: int, history: History) -> dict[str, Any]:
    return {"steps_done": step, "history": history.model_dump(mode="json")["points"]}
