"""Options that several subcommands share."""

import math
import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np

from hologen.errors import InputError
from hologen.files import Reading, StackScale, explain_beam, explain_target
from hologen.files.disk import about, read_bytes
from hologen.files.rgbd import SceneScale, explain_rgbd
from hologen.files.slm import explain_optics
from hologen.optics import Optics
from hologen.target import MAX_PICTURE_SIDE, Target

TARGET_HELP = (
    "a target file (.json), a spot list (.csv, .tsv, .txt, .xlsx, .npy, .mat), or pictures (.png, .jpg, "
    ".tif, a folder)"
)

T = TypeVar("T")


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ArgumentTypeError(f"{text} must be a finite number above 0")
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
        ("--spacing-um", default.spacing_um, "the distance from one plane to the next"),
        ("--pixel-um", default.pixel_um, "the size of a picture's pixel"),
    ):
        group.add_argument(
            option, type=positive, default=value, metavar="UM", help=f"{meaning} (default: {value:g})"
        )
    group.add_argument(
        "--shrink-to",
        type=int,
        metavar="PIXELS",
        help="shrink larger pictures until their longer side has this many pixels (at most "
        f"{MAX_PICTURE_SIDE})",
    )
    group, scene = parser.add_argument_group("a picture with a depth map"), SceneScale()
    group.add_argument(
        "--depth-map",
        type=Path,
        metavar="FILE",
        help="the depth of each pixel, as a picture whose darkest parts are nearest to the lens",
    )
    group.add_argument(
        "--scene-depth-um",
        type=positive,
        default=scene.depth_um,
        metavar="UM",
        help="the distance from the first plane to the last (default: %(default)g)",
    )
    group.add_argument(
        "--scene-planes",
        type=int,
        default=scene.planes,
        metavar="N",
        help="the number of planes (default: %(default)s)",
    )


def add_shift_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--shift-um",
        type=float,
        nargs=3,
        metavar=("X", "Y", "Z"),
        help="move the whole target, for example away from the zero order on the axis",
    )


def shifted(target: Target, arguments: Namespace) -> Target:
    with about("--shift-um"):
        return target.shifted(*arguments.shift_um) if arguments.shift_um else target


def reading_from(arguments: Namespace, optics: Optics | None = None) -> Reading[Target]:
    """`optics` gives a scene's blur."""
    if arguments.depth_map:
        return _scene_from(arguments, optics)
    scale = StackScale(arguments.spacing_um, arguments.pixel_um, arguments.shrink_to)
    return explain_target(arguments.target, scale)


def _scene_from(arguments: Namespace, optics: Optics | None) -> Reading[Target]:
    def contents(path: Path) -> tuple[bytes, str]:
        with about(path):
            return read_bytes(path), path.name

    scale = SceneScale(
        arguments.scene_depth_um, arguments.scene_planes, arguments.pixel_um, arguments.shrink_to
    )
    return explain_rgbd(*contents(arguments.target), *contents(arguments.depth_map), scale, optics)


def announced(path: Path, reading: Reading[T]) -> T:
    """Say how a file was read, before any work is done with it."""
    for sentence in reading.in_words():
        print(f"{path.name}: {sentence}", flush=True)
    return reading.value


def add_bench_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--seed",
        type=int,
        default=0,
        metavar="N",
        help="fixes the random start: the same seed gives the same phase (default: 0)",
    )
    parser.add_argument(
        "--optics",
        type=Path,
        metavar="FILE",
        help="your SLM, laser and lens, as .json or .toml (default: the reference bench, with 1920 × 1080 "
        "pixels of 8 µm, 532 nm and f = 88 mm)",
    )
    parser.add_argument(
        "--beam",
        type=Path,
        metavar="FILE",
        help="the light that falls on the SLM, as a picture, a table, a .npy or slmsuite's .h5 (default: "
        "even light)",
    )
    parser.add_argument(
        "--beam-holds",
        choices=("amplitude", "intensity"),
        help="what the numbers in the beam's file mean (default: amplitude in a .npy, and intensity in a "
        "picture or a table)",
    )


def add_slm_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("a real SLM").add_argument
    add(
        "--table",
        "--lut",
        type=Path,
        metavar="FILE",
        help="the SLM's look-up table, which gives the grey level for each phase",
    )
    add(
        "--correction",
        type=Path,
        metavar="FILE",
        help="a phase to add to the hologram, such as the maker's flatness map",
    )
    add(
        "--two-pi-level",
        type=positive,
        metavar="N",
        help="the grey level that means 2π in the file of --correction (default: the level at which "
        "the file wraps round, or else 256)",
    )
    add(
        "--twin",
        type=Path,
        metavar="FILE",
        help="a twin that you downloaded from a lab, which contains the rig's optics, beam, look-up "
        "table and correction",
    )
    add("--invert", action="store_true", help="for an SLM whose phase falls as its grey level rises")


def bench_from(arguments: Namespace) -> tuple[Optics, np.ndarray | None]:
    optics = announced(arguments.optics, explain_optics(arguments.optics)) if arguments.optics else Optics()
    if not arguments.beam:
        return optics, None
    return optics, announced(arguments.beam, explain_beam(arguments.beam, optics, arguments.beam_holds))
