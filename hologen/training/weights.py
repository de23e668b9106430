"""Weights as safetensors, with the recipe and the course of the training inside."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from pydantic import BaseModel
from safetensors import SafetensorError, safe_open

from hologen.errors import InputError, Model, checked
from hologen.files.disk import about, read_bytes, write_whole
from hologen.training.recipe import Recipe

if TYPE_CHECKING:
    from torch import Tensor, nn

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
    path: Path

    def put_into(self, model: nn.Module) -> None:
        """Tensors that the network does not have are passed over: files of version 0.1.0 have some."""
        state = {}
        for name, wanted in model.state_dict().items():
            tensor = state[name] = self.state.get(name, wanted.new_zeros(0))
            if tensor.shape != wanted.shape or tensor.dtype != wanted.dtype:
                raise InputError(
                    f"The weights in {self.path} do not fit this network. They differ in the tensor {name}."
                )
            if not tensor.isfinite().all():
                raise InputError(f"The weights in {self.path} are not all finite.")
        model.load_state_dict(state)


def save_weights(path: Path, model: nn.Module, recipe: Recipe, history: History) -> None:
    from safetensors.torch import save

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
    return Weights(state, recipe, history, sha256, path)


def recipe_in(path: Path, kind: type[Model]) -> Model:
    """Only the header is read, and torch is not needed."""
    try:
        with safe_open(path, "np") as file:
            return checked(kind, (file.metadata() or {}).get("recipe", "{}"))
    except (OSError, SafetensorError, InputError) as error:
        with about(path):
            read_bytes(path)  # for its plainer words on a file that is missing or empty
        raise InputError(f"{path} does not hold weights from `hologen train`: {error}") from error
