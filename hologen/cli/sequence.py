"""Make the holograms that move spots smoothly from one target to another."""

import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tqdm import tqdm

import hologen
from hologen.cli import options
from hologen.errors import InputError
from hologen.files import explain_target, read_phase, write_phase
from hologen.files.slm import PHASE_SUFFIXES


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("first", type=Path, metavar="FROM", help="where the spots begin, as a target file or a spot list")
    add("last", type=Path, metavar="TO", help="where they end, with one place for each spot that moves")
    add(
        "-o",
        "--output",
        type=options.output_folder,
        required=True,
        metavar="FOLDER",
        help="a new or empty folder for the holograms",
    )
    add(
        "--format",
        choices=[suffix[1:] for suffix in PHASE_SUFFIXES],
        default="png",
        help="the type of the files (default: %(default)s)",
    )
    add(
        "--frames",
        type=int,
        metavar="N",
        help="the number of holograms (default: enough that no spot dims by more than 10%%)",
    )
    add(
        "--in-order",
        action="store_true",
        help="move the first spot to the first place, and so on (default: spots move as little as possible)",
    )
    add(
        "--start",
        type=Path,
        metavar="PHASE",
        help="begin with this hologram of FROM, which you are already showing",
    )
    add(
        "--empty",
        type=int,
        nargs="+",
        default=[],
        metavar="N",
        help="fade out the spots of FROM with these numbers before the move (the first spot is 1)",
    )
    options.add_bench_arguments(parser)


def _occupied(count: int, empty: list[int]) -> list[bool] | None:
    if missing := [number for number in empty if not 1 <= number <= count]:
        raise InputError(f"--empty names spot {missing[0]}, and the spots are numbered from 1 to {count:,}.")
    return [number not in empty for number in range(1, count + 1)] if empty else None


def run(arguments: Namespace) -> None:
    folder = arguments.output
    if folder.exists() and any(folder.iterdir()):
        raise InputError(
            f"{folder} is not empty, and its files could be mistaken for frames. Name a new folder."
        )
    optics, beam = options.bench_from(arguments)
    first, last = (
        options.announced(path, explain_target(path, in_order=True))
        for path in (arguments.first, arguments.last)
    )
    sequence = hologen.Sequence(
        first,
        last,
        optics,
        frames=arguments.frames,
        in_order=arguments.in_order,
        seed=arguments.seed,
        beam=beam,
        start=arguments.start and read_phase(arguments.start, optics),
        occupied=_occupied(len(first.spots), arguments.empty),
    )
    needed = len(sequence) * optics.width * optics.height
    if needed > shutil.disk_usage(options.nearest_existing(folder)).free:
        raise InputError(
            f"The {len(sequence):,} frames need {needed / 1e9:.1f} GB, and the disk does not "
            "have that much free space."
        )
    folder.mkdir(parents=True, exist_ok=True)
    efficiencies, uniformities = [], []
    for number, hologram in enumerate(tqdm(sequence, unit=" frames", disable=None, leave=False)):
        write_phase(folder / f"frame-{number:05}.{arguments.format}", hologram.levels)
        efficiencies.append(hologram.efficiency)
        uniformities.append(hologram.uniformity)
    print(f"method     {hologram.method}")
    for name, values in (("efficiency", efficiencies), ("uniformity", uniformities)):
        print(f"{name} {min(values):.4f} to {max(values):.4f}")
    print(f"Wrote {len(sequence):,} frames into {folder}.")
