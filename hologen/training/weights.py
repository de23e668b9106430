"""Weights as safetensors, with the recipe and the course of the training inside."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from hologen.errors import InputError, checked
from hologen.files.disk import about, read_bytes, write_whole
from hologen.training.recipe import Recipe

R = TypeVar("R", bound=Recipe)


class Point(BaseModel):
    """The state of a training at the end of an epoch, or where it was stopped."""

    step: int
    seconds: float
    device: str
    training_loss: float
    validation: dict[str, float]


class History(BaseModel):
    points: list[Point] = []

    @property
    def steps(self) -> int:
        return self.points[-1].step if self.points else 0

    @property
    def seconds(self) -> float:
        return self.points[-1].seconds if self.points else 0


@dataclass(frozen=True)
class Weights(Generic[R]):
    state: dict[str, Tensor]
    recipe: R
    history: History
    sha256: str


def save_weights(path: Path, model: nn.Module, recipe: Recipe, history: History) -> None:
    state = {name: tensor.cpu().contiguous() for name, tensor in model.state_dict().items()}
    write_whole(path, save(state, {"recipe": recipe.model_dump_json(), "history": history.model_dump_json()}))


def load_weights(path: Path, kind: type[R]) -> Weights[R]:
    """Read a weights file onto the CPU. `kind` is the class of recipe that it must hold."""
    with about(path):
        sha256 = hashlib.sha256(read_bytes(path)).hexdigest()
    try:
        with safe_open(path, "pt") as file:
            notes, state = file.metadata() or {}, {name: file.get_tensor(name) for name in file.offset_keys()}
        recipe, history = checked(kind, notes.get("recipe", "")), checked(History, notes.get("history", ""))
    except (SafetensorError, InputError) as error:
        raise InputError(f"{path} does not hold weights for this network: {error}") from error
    return Weights(state, recipe, history, sha256)
