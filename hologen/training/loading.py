"""The trained networks that `solve` uses, from the shipped file or from one that the caller gives."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from hologen.errors import InputError
from hologen.training.recipe import SolverRecipe
from hologen.training.weights import load_weights, recipe_in

if TYPE_CHECKING:
    import torch


@dataclass(frozen=True)
class Part:
    """A learned part of a method. Each has a recipe and a weights file of its own."""

    method: str
    title: str
    package: str  # It holds weights.safetensors, and recipe.py with the `PRESETS`.
    preset: str  # the one that made the shipped weights

    @property
    def recipe(self) -> SolverRecipe:
        recipe: SolverRecipe = resolve_name(f"{self.package}.recipe:PRESETS")[self.preset]
        return recipe

    @property
    def shipped(self) -> Path:
        return Path(resolve_name(self.package).__file__).with_name("weights.safetensors")


# By the `network` of their recipes.
PARTS = {
    "lab": Part("network", "network, for spots", "hologen.learned.network", "network"),
    "paper-rigs": Part("paper", "paper", "hologen.learned.paper.rigs", "paper-rigs"),
}


class _Named(BaseModel):
    network: str


def part_in(path: Path) -> Part:
    """The part whose weights a file holds."""
    if (name := recipe_in(path, _Named).network) not in PARTS:
        presets = " or ".join(f"`hologen train {part.preset}`" for part in PARTS.values())
        raise InputError(f"{path} does not hold weights that a method can use. Make them with {presets}.")
    return PARTS[name]


def checked_part(path: Path) -> tuple[str, str]:
    """The key in `PARTS` and the SHA-256 of a file, once its tensors are seen to fit. This loads torch."""
    weights = load_weights(path, type(part_in(path).recipe))
    weights.put_into(weights.recipe.model())
    return recipe_in(path, _Named).network, weights.sha256


def check_weights(path: Path, method: str) -> None:
    methods = dict.fromkeys(part.method for part in PARTS.values())
    if method not in methods:
        raise InputError(
            f"The method {method} has no weights. Leave them out, or choose {' or '.join(methods)}."
        )
    if (owner := part_in(path).method) != method:
        raise InputError(
            f"{path} holds weights for the method {owner}, but you asked for the method {method}."
        )


def trained(
    kind: type[SolverRecipe], given: Path | None, shipped: Path, device: torch.device
) -> tuple[Any, str]:
    """The network and the SHA-256 of its file, which is `given` if that holds this part."""
    path = given if given and isinstance(part_in(given).recipe, kind) else shipped
    return _load(kind, path.resolve(), path.stat().st_mtime_ns, device)


@lru_cache(maxsize=8)
def _load(kind: type[SolverRecipe], path: Path, changed_ns: int, device: torch.device) -> tuple[Any, str]:
    weights = load_weights(path, kind)
    model = weights.recipe.model()
    weights.put_into(model)
    return model.to(device).eval().requires_grad_(False), weights.sha256
