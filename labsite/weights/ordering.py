"""Accepting a training. All that can be known to be wrong is refused here, before anything is queued."""

from typing import Literal

from django.db import transaction
from pydantic import BaseModel, ConfigDict, Field

from hologen.errors import InputError, checked
from hologen.training.loading import PARTS
from hologen.training.recipe import Recipe
from hologen.training.weights import recipe_in
from labsite.accounts.models import User
from labsite.core import storage
from labsite.rigs import calibrations
from labsite.rigs.access import Unavailable, get_rig
from labsite.runs.files import weights_on_disk
from labsite.weights import versions, working
from labsite.weights.access import get_ready
from labsite.weights.models import UNFINISHED, Training, Weights, WeightsState

MOST_UNFINISHED = 2
MOST_STEPS = 50_000
# Each gives the curves a point.
EPOCHS = 20
# Of the rate at which the shipped weights were trained, so that fine-tuning keeps what they know.
FINE_TUNING_RATE = 0.3
# A checkpoint has the weights and Adam's two moments.
COPIES = 4


class TrainingOrder(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    name: str = Field(description="A name that you have used before gets its next version")
    rig: int
    network: str | None = Field(None, description=f"{', '.join(PARTS)}. By default, the same as `start`")
    start: Literal["shipped", "untrained"] | int = Field("shipped", description="Or the id of other weights")
    steps: int = Field(2000, ge=1, le=MOST_STEPS, description=f"Rounded down to a multiple of {EPOCHS}")
    learning_rate: float | None = Field(None, gt=0, le=1, description="Chosen for the network if left out")
    seed: int = Field(0, ge=0, lt=2**32)


def start_training(user: User, order: TrainingOrder) -> Weights:
    name, rig = versions.tidy(order.name), get_rig(user, order.rig)
    twin = next((each for each in calibrations.current(rig, skip_damaged=False) if each.kind == "twin"), None)
    if twin is None:
        raise Unavailable(f"{rig} has no twin to train for. Ask an operator to calibrate one.")
    parent = get_ready(user, order.start) if isinstance(order.start, int) else None
    network = _network(order, parent)
    data = (
        storage.get(parent.sha256, "The file to start from")
        if parent
        else PARTS[network].shipped.read_bytes()
    )
    recipe = _recipe(order, network, data)
    with transaction.atomic():
        weights = versions.add(
            user,
            name,
            COPIES * len(data),
            network=network,
            state=WeightsState.WAITING,
            twin=twin,
            simulated=calibrations.is_simulated(twin),
            parent=parent,
            recipe=recipe.model_dump(mode="json"),
            steps=recipe.steps,
        )
        if user.weights.filter(state__in=UNFINISHED).count() > MOST_UNFINISHED:
            raise Unavailable(
                f"You already have {MOST_UNFINISHED} unfinished trainings, which is the limit. "
                "Wait until one ends, or stop one."
            )
        if order.start != "untrained":
            weights.start_sha256 = storage.put(data)
            weights.save(update_fields=["start_sha256"])
        Training.objects.create(weights=weights)
        working.enqueue()
    return weights


def _network(order: TrainingOrder, parent: Weights | None) -> str:
    if parent and order.network not in (None, parent.network):
        raise InputError(f"“{parent}” is for the method {parent.part.method}. Choose that one.")
    if (network := parent.network if parent else order.network or next(iter(PARTS))) not in PARTS:
        raise InputError(f"There is no network {network[:40]!r}. Choose from {', '.join(PARTS)}.")
    return network


def _recipe(order: TrainingOrder, network: str, start: bytes) -> Recipe:
    """The size of the network is that of the start. What a step costs is the lab's to say."""
    preset = PARTS[network].recipe
    with weights_on_disk(start) as path:
        sizes = recipe_in(path, type(preset)).model_dump(include=set(preset.sizes))
    epochs = min(order.steps, EPOCHS)
    usual_rate = preset.learning_rate * (1 if order.start == "untrained" else FINE_TUNING_RATE)
    course = {
        "samples": order.steps // epochs * preset.batch,
        "epochs": epochs,
        "learning_rate": order.learning_rate or usual_rate,
        "seed": order.seed,
    }
    return checked(type(preset), preset.model_dump() | sizes | course)
