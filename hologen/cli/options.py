"""Options that several subcommands share."""

import math
import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path

import numpy as np

from hologen.errors import InputError
from hologen.files import StackScale, read_beam, read_optics, read_target
from hologen.optics import Optics
from hologen.target import Target

TARGET_HELP = (
    "a target file (.json), a spot list (.csv, .tsv, .txt, .npy, .mat), or pictures (.png, .tif, a folder)"
)


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ArgumentTypeError(f"{text} is not above 0 and finite")
    return float(text)


def output_file(*suffixes: str) -> Callable[[str], Path]:
    """An argument's type that finds out, before any work is done, whether the file can be written."""

    def file(text: str) -> Path:
        path = Path(text)
        if path.suffix.lower() not in suffixes:
            raise ArgumentTypeError(f"{path} does not end in {' or '.join(suffixes)}")
        if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
            raise ArgumentTypeError(f"{path.parent} is not a folder that can be written to")
        if path.is_dir():
            raise ArgumentTypeError(f"{path} is a folder")
        return path

    return file


def output_folder(text: str) -> Path:
    """The same for a folder, which need not exist yet."""
    nearest = nearest_existing(Path(text))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise ArgumentTypeError(f"{nearest} is not a folder that can be written to")
    return Path(text)


def nearest_existing(path: Path) -> Path:
    return next(place for place in (path, *path.resolve().parents) if place.exists())


def keep_apart(outputs: list[Path | None], inputs: list[Path | None]) -> None:
    """Refuse to write over a file that the same command reads or writes."""
    taken = [path.resolve() for path in inputs if path]
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise InputError(f"{path} is named twice, and would be written over. Choose another name.")
        taken.append(path.resolve())


def add_stack_arguments(parser: ArgumentParser) -> None:
    group, default = parser.add_argument_group("picture stacks"), StackScale()
    for option, value, meaning in (
        ("--spacing-um", default.spacing_um, "from one plane to the next"),
        ("--pixel-um", default.pixel_um, "the size of a picture's pixel"),
    ):
        group.add_argument(option, type=positive, default=value, metavar="UM", help=f"{meaning} ({value:g})")


def target_from(arguments: Namespace) -> Target:
    return read_target(arguments.target, StackScale(arguments.spacing_um, arguments.pixel_um))


def add_bench_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="the same seed gives the same phase (0)"
    )
    parser.add_argument("--optics", type=Path, metavar="FILE", help=".json or .toml (the reference bench)")
    parser.add_argument(
        "--beam",
        type=Path,
        metavar="FILE",
        help="the light on the SLM: a picture of its intensity, or its amplitude as .npy",
    )


def bench_from(arguments: Namespace) -> tuple[Optics, np.ndarray | None]:
    optics = read_optics(arguments.optics) if arguments.optics else Optics()
    return optics, read_beam(arguments.beam, optics) if arguments.beam else None
