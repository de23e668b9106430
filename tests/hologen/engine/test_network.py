"""The weights of `network` for spots. With weights of zero it solves as well as `wgs`, so only these tell."""

import hashlib
import json

import numpy as np
import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

import hologen
from hologen import InputError, Optics
from hologen.learned.network.method import SHIPPED
from hologen.random_targets import specimen
from tests.support.optics.physics import brute_figures

OPTICS = Optics(width=320, height=200, focal_length_mm=15)
CLOUD = specimen("cloud", 25, OPTICS, 0, planes=1)


def changed(folder, tensors=lambda state: state, **recipe):
    with safe_open(SHIPPED, "pt") as file:
        notes = file.metadata()
    notes["recipe"] = json.dumps(json.loads(notes["recipe"]) | recipe)
    save_file(tensors(load_file(SHIPPED)), path := folder / "weights.safetensors", notes)
    return path


def test_the_shipped_weights_win_more_light_than_weights_of_zero(tmp_path):
    zeroed = changed(tmp_path, lambda state: {name: 0 * tensor for name, tensor in state.items()})

    def efficiency(target, weights):
        levels = hologen.solve(target, OPTICS, passes=2, weights=weights).levels
        return brute_figures(levels, target.spots, OPTICS)[0]

    targets = [specimen("cloud", 25, OPTICS, seed, planes=1) for seed in range(12)]
    assert np.mean([efficiency(target, None) - efficiency(target, zeroed) for target in targets]) > 0.002


def test_a_file_of_the_first_release_solves_and_is_named(tmp_path):
    """It holds a U-Net too, and its recipe has that one's width."""
    path = changed(tmp_path, lambda state: state | {"starter.unet.head.bias": torch.ones(3)}, width=8)
    hologram = hologen.solve(CLOUD, OPTICS, weights=path)
    assert hologram.weights_sha256 == hashlib.sha256(path.read_bytes()).hexdigest()
    assert np.array_equal(hologram.levels, hologen.solve(CLOUD, OPTICS).levels)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"hidden": 5}, "do not fit this network"),
        ({"hidden": 10**6}, "must be at most 256"),
        ({"network": "other"}, "does not hold weights that a method can use"),
        ({"tensors": lambda state: {name: each / 0 for name, each in state.items()}}, "not all finite"),
    ],
)
def test_a_faulty_file_is_refused(tmp_path, change, words):
    with pytest.raises(InputError, match=words):
        hologen.solve(CLOUD, OPTICS, weights=changed(tmp_path, **change))
