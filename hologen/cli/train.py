"""Train a network. For several GPUs: torchrun --nproc-per-node N -m hologen train ..."""

from __future__ import annotations

import math
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from hologen.cli import options
from hologen.errors import checked
from hologen.extras import require
from hologen.files.disk import about, read_bytes
from hologen.learned.network import recipe as network
from hologen.learned.paper import recipe as paper
from hologen.learned.paper.rigs import recipe as rigs
from hologen.training.recipe import Recipe

if TYPE_CHECKING:
    from hologen.training.weights import History

PRESETS: dict[str, Recipe] = {**network.PRESETS, **paper.PRESETS, **rigs.PRESETS}
CURVES = "curves.png"
REDRAW_S = 60


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "preset",
        nargs="?",
        choices=PRESETS,
        default="network",
        help="which network to train, and with which settings (default: %(default)s)",
    )
    add(
        "-o",
        "--output",
        type=options.output_folder,
        metavar="FOLDER",
        help="the folder for the weights, the checkpoint and the curves (default: training-PRESET)",
    )
    add("--seed", type=int, metavar="N", help="fixes the random first weights and the random training data")
    add("--epochs", type=int, metavar="N", help="the number of epochs (default: that of the preset)")
    add(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="change another setting of the preset, as in --set learning_rate=0.001",
    )
    add("--start", type=Path, metavar="FILE", help="fine-tune these weights")
    add(
        "--twin",
        type=Path,
        metavar="FILE",
        help="train for one rig, from the twin.safetensors that you downloaded for it",
    )
    add("--device", choices=("cpu", "cuda"), help="where to train (default: cuda if there is a GPU)")
    add("--resume", action="store_true", help="continue from the checkpoint in the folder, on any device")
    add(
        "--time-limit",
        type=options.positive,
        default=math.inf,
        metavar="SECONDS",
        help="save and stop after this long",
    )


def run(arguments: Namespace) -> None:
    require("matplotlib", "Drawing the training curves")
    preset = PRESETS[arguments.preset]
    changes = dict(setting.partition("=")[::2] for setting in arguments.set)
    changes |= {name: value for name in ("seed", "epochs") if (value := getattr(arguments, name)) is not None}
    recipe = checked(type(preset), preset.model_dump() | changes)
    folder = arguments.output or Path(f"training-{arguments.preset}")

    from hologen.propagation.twin.model import Twin
    from hologen.propagation.twin.storage import TwinFile
    from hologen.training.trainer import WEIGHTS, train

    twin = None
    if arguments.twin:
        with about(arguments.twin):
            twin = Twin(TwinFile.from_bytes(read_bytes(arguments.twin))).requires_grad_(False)
    watcher = _Watcher(recipe, folder)
    try:
        history = train(
            recipe,
            folder,
            device=arguments.device,
            resume=arguments.resume,
            start=arguments.start,
            twin=twin,
            time_limit_s=arguments.time_limit,
            progress=watcher.show,
        )
    finally:
        watcher.close()
    if watcher.bar is not None:
        rest = " Add --resume to go on." if history.steps < recipe.steps else ""
        print(f"Wrote {folder / WEIGHTS} after {history.steps:,} of {recipe.steps:,} steps.{rest}")


class _Watcher:
    """A bar of steps, a line for each epoch, and the curves. It is silent until its first step."""

    def __init__(self, recipe: Recipe, folder: Path) -> None:
        self.recipe, self.folder = recipe, folder
        self.bar: tqdm | None = None
        self._drawn = time.monotonic()

    def show(self, step: int, history: History) -> None:
        if self.bar is None:
            self.bar = tqdm(
                total=self.recipe.steps, initial=step - 1, unit=" steps", disable=None, leave=False
            )
        self.bar.update()
        self._history = history
        if step == history.steps:
            point = history.points[-1]
            figures = ", ".join(f"{name} {value:.4f}" for name, value in point.validation.items())
            epoch = f"Epoch {step / self.recipe.steps_per_epoch:.4g} ({point.seconds:,.0f} s)"
            with tqdm.external_write_mode():
                print(f"{epoch}: training loss {point.training_loss:.4f}; validation {figures}", flush=True)
            if time.monotonic() > self._drawn + REDRAW_S:
                self._draw()

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
            if self._history.points:
                self._draw()

    def _draw(self) -> None:
        from hologen.training.curves import draw_curves

        draw_curves(self.recipe, self._history).savefig(self.folder / CURVES)
        self._drawn = time.monotonic()
