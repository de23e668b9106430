"""The training loop, with its checkpoints."""

import io
import math
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import torch

from hologen.errors import InputError
from hologen.files.disk import write_whole
from hologen.training.processes import Processes, joined
from hologen.training.recipe import Draw, Recipe, SolverRecipe, Task
from hologen.training.stepper import Stepper
from hologen.training.weights import History, Point, load_weights, save_weights

if TYPE_CHECKING:
    from hologen.propagation.twin.model import Twin

CHECKPOINT, WEIGHTS = "checkpoint.pt", "weights.safetensors"


def train(
    recipe: Recipe,
    folder: Path,
    *,
    device: str | None = None,
    resume: bool = False,
    start: Path | None = None,
    twin: "Twin | None" = None,
    time_limit_s: float = math.inf,
    progress: Callable[[int, History], None] = lambda step, history: None,
) -> History:
    """Train, writing a checkpoint and the weights into `folder` after each epoch and at the time limit.

    `start` is a weights file to fine-tune. With a `twin`, a method's network is trained for that rig.
    Under `torchrun`, the processes share each batch, and only the first writes and reports progress.
    """
    deadline = time.monotonic() + time_limit_s
    checkpoint = _read_checkpoint(folder, recipe, resume)
    first = load_weights(start, type(recipe)) if start and not resume else None
    with joined(device) as processes, torch.backends.cudnn.flags(enabled=True, benchmark=True):
        if recipe.batch % processes.count:
            raise InputError(
                f"{processes.count} processes cannot share a batch of {recipe.batch} evenly. "
                f"Use --set batch=N with a multiple of {processes.count}."
            )
        folder.mkdir(parents=True, exist_ok=True)
        torch.manual_seed(recipe.seed)
        task = _task(recipe, twin, processes.device)
        if first:
            first.put_into(task.model)
        stepper, history = Stepper(task, processes, recipe.clip_norm), History()
        if checkpoint:
            if checkpoint["model"].keys() != task.model.state_dict().keys():
                raise InputError(
                    f"{folder} holds the training of a network with other parts. "
                    f"Start a new one from its weights, with --start {folder / WEIGHTS}."
                )
            task.model.load_state_dict(checkpoint["model"])
            stepper.restore(checkpoint["moments"])
            history = History.model_validate_json(checkpoint["history"])
        started = time.monotonic() - history.seconds
        total = torch.zeros((), device=processes.device)
        for step, draw in _draws(recipe, history.steps, processes):
            total += stepper.step(task.batch(draw), recipe.learning_rate_at(step - 1))
            late = processes.any(time.monotonic() >= deadline)
            if late or step % recipe.steps_per_epoch == 0:
                processes.average([total])
                point = Point(
                    step=step,
                    training_loss=total.item() / (step - history.steps),
                    validation=_validate(task),
                    seconds=time.monotonic() - started,
                    device=processes.description,
                )
                if not math.isfinite(point.training_loss + point.validation["loss"]):
                    raise InputError(f"The training diverged before step {step:,}. Lower the learning rate.")
                history.points.append(point)
                total.zero_()
                if processes.rank == 0:
                    _save(folder, recipe, task, stepper, history)
            if processes.rank == 0:
                progress(step, history)
            if late:
                break
    return history


def _task(recipe: Recipe, twin: "Twin | None", device: torch.device) -> Task:
    if twin is None:
        return recipe.task(device)
    if not isinstance(recipe, SolverRecipe):
        raise InputError("This recipe has a bench of its own, so it cannot be trained for a twin.")
    return recipe.task_for(twin, device)


def _draws(recipe: Recipe, done: int, processes: Processes) -> Iterator[tuple[int, Draw]]:
    """Yield the steps after the first `done`, counted from 1. Where a run was resumed changes none."""
    per_epoch = recipe.steps_per_epoch
    for epoch in range(done // per_epoch, recipe.epochs):
        order = np.random.default_rng([recipe.seed, epoch]).permutation(recipe.samples)
        shares = order[: per_epoch * recipe.batch].reshape(per_epoch, processes.count, -1)[:, processes.rank]
        for step in range(max(done, epoch * per_epoch), (epoch + 1) * per_epoch):
            yield (
                step + 1,
                Draw(shares[step % per_epoch], step / per_epoch, (recipe.seed, step, processes.rank)),
            )


@torch.no_grad()
def _validate(task: Task) -> dict[str, float]:
    task.model.eval()
    figures = task.validate()
    task.model.train()
    return figures


def _save(folder: Path, recipe: Recipe, task: Task, stepper: Stepper, history: History) -> None:
    checkpoint = {
        "recipe": recipe.model_dump(mode="json"),
        "history": history.model_dump_json(),
        "model": task.model.state_dict(),
        "moments": stepper.moments,
    }
    data = io.BytesIO()
    torch.save(checkpoint, data)
    write_whole(folder / CHECKPOINT, data.getvalue())
    save_weights(folder / WEIGHTS, task.model, recipe, history)


def _read_checkpoint(folder: Path, recipe: Recipe, resume: bool) -> dict | None:
    path = folder / CHECKPOINT
    if not resume:
        if path.exists() or (folder / WEIGHTS).exists():
            raise InputError(f"{folder} already holds a training. Resume it, or name another folder.")
        return None
    if not path.exists():
        raise InputError(f"{folder} holds no checkpoint to resume.")
    try:
        checkpoint = torch.load(path, map_location="cpu")
        before, history = dict(checkpoint["recipe"]), History.model_validate_json(checkpoint["history"])
    except Exception as error:  # torch has no one error for a damaged file
        raise InputError(f"{path} is damaged, or is not a checkpoint.") from error
    now = recipe.model_dump(mode="json")
    changes = [f"{key} = {before.get(key)}" for key in now if key != "epochs" and before.get(key) != now[key]]
    if changes:
        raise InputError(f"{folder} was trained with {', '.join(changes)}. Only the epochs may change.")
    if history.steps >= recipe.steps:
        raise InputError(f"{folder} has already had {history.steps:,} steps. Raise the epochs to go on.")
    return checkpoint
