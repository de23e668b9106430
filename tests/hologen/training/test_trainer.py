import hashlib
import math
import os
import socket
import subprocess
import sys

import numpy as np
import pytest
import torch

from hologen.errors import InputError
from hologen.learned.paper.recipe import PaperRecipe
from hologen.training.recipe import Recipe
from hologen.training.trainer import CHECKPOINT, WEIGHTS, train
from hologen.training.weights import load_weights
from tests.support.processes.ports import free_port


class Line(Recipe):
    """Fit the slope of y = 3x."""

    def task(self, device):
        return LineTask(device)


class LineTask:
    replayable = True

    def __init__(self, device):
        self.model = torch.nn.Linear(1, 1, bias=False, device=device)

    def batch(self, draw):
        return (torch.tensor(draw.samples + np.random.default_rng(draw.seed).random()).float()[:, None],)

    def loss(self, batch):
        return (self.model(batch[0]) - 3 * batch[0]).square().mean()

    def validate(self):
        return {"loss": (self.model.weight.item() - 3) ** 2}


LINE = Line(samples=20, epochs=3, batch=4, learning_rate=0.1, cosine_decay=True, clip_norm=1)
on_each_device = pytest.mark.parametrize("device", ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"])


def slope(folder):
    return load_weights(folder / WEIGHTS, Line).state["weight"].item()


@on_each_device
def test_a_training_finds_the_answer_and_its_weights_say_how(tmp_path, device):
    recipe, seen = LINE.model_copy(update={"epochs": 30}), []
    history = train(recipe, tmp_path, device=device, progress=lambda step, _: seen.append(step))
    weights = load_weights(tmp_path / WEIGHTS, Line)
    assert slope(tmp_path) == pytest.approx(3, abs=0.02)
    assert (weights.recipe, weights.history) == (recipe, history)
    assert weights.sha256 == hashlib.sha256((tmp_path / WEIGHTS).read_bytes()).hexdigest()
    assert (seen, [point.step for point in history.points]) == (list(range(1, 151)), list(range(5, 151, 5)))


def test_the_seed_alone_decides_the_weights(tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        train(LINE.model_copy(update={"seed": seed}), tmp_path / name, device="cpu")
    assert slope(tmp_path / "a") == slope(tmp_path / "b") != slope(tmp_path / "c")


@on_each_device
def test_a_training_stopped_in_mid_epoch_resumes_to_the_same_weights(tmp_path, device):
    train(LINE, tmp_path / "whole", device="cpu")
    assert train(LINE, tmp_path / "parts", device="cpu", time_limit_s=0).steps == 1
    assert train(LINE, tmp_path / "parts", device=device, resume=True, time_limit_s=0).steps == 2
    assert train(LINE, tmp_path / "parts", device=device, resume=True).steps == 15
    assert slope(tmp_path / "parts") == pytest.approx(slope(tmp_path / "whole"), abs=1e-5)


def test_the_learning_rate_follows_a_cosine_only_where_asked():
    assert LINE.learning_rate_at(5) == pytest.approx(0.1 * (1 + math.cos(math.pi / 3)) / 2)
    assert LINE.model_copy(update={"cosine_decay": False}).learning_rate_at(5) == 0.1


def test_an_earlier_training_is_never_written_over_or_resumed_under_another_recipe(tmp_path):
    with pytest.raises(InputError, match="no checkpoint"):
        train(LINE, tmp_path, resume=True)
    train(LINE, tmp_path)
    with pytest.raises(InputError, match="already holds a training"):
        train(LINE, tmp_path)
    with pytest.raises(InputError, match="trained with seed = 0"):
        train(LINE.model_copy(update={"seed": 1}), tmp_path, resume=True)
    assert train(LINE.model_copy(update={"epochs": 4}), tmp_path, resume=True).steps == 20


def test_a_damaged_checkpoint_is_refused(tmp_path):
    (tmp_path / CHECKPOINT).write_text("not a checkpoint")
    with pytest.raises(InputError, match="damaged"):
        train(LINE, tmp_path, resume=True)


def test_a_diverged_training_saves_nothing(tmp_path):
    with pytest.raises(InputError, match="diverged"):
        train(LINE.model_copy(update={"learning_rate": 1e30}), tmp_path)
    assert not list(tmp_path.iterdir())


def test_weights_of_another_network_are_refused(tmp_path):
    train(PaperRecipe(samples=1, epochs=1, batch=1, learning_rate=1, width=2, validation_samples=1), tmp_path)
    for name in (WEIGHTS, CHECKPOINT):
        with pytest.raises(InputError, match="does not hold weights for this network"):
            load_weights(tmp_path / name, Line)


def test_two_processes_under_torchrun_learn_what_one_does(tmp_path):
    settings = {"samples": 16, "epochs": 2, "width": 4, "validation_samples": 4}
    torchrun = [
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={free_port()}",
    ]
    command = ["hologen", "train", "paper", "--device=cpu", f"--output={tmp_path / 'two'}"]
    subprocess.run(
        [sys.executable, "-m", *torchrun, "-m", *command, *(f"--set={k}={v}" for k, v in settings.items())],
        env=os.environ | {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1), "OMP_NUM_THREADS": "1"},
        check=True,
        timeout=300,
    )
    two = load_weights(tmp_path / "two" / WEIGHTS, PaperRecipe)
    one = train(two.recipe, tmp_path / "one", device="cpu")
    assert two.history.points[-1].device == "2 × CPU"
    assert two.history.points[-1].training_loss == pytest.approx(one.points[-1].training_loss, abs=1e-4)
    state = load_weights(tmp_path / "one" / WEIGHTS, PaperRecipe).state
    # Four steps move a weight by about 4e-4.
    torch.testing.assert_close(two.state, state, atol=2e-5, rtol=0)
