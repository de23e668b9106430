"""Make the phase hologram for a target."""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from tqdm import tqdm

import hologen
from hologen import reach
from hologen.cli import options
from hologen.errors import InputError
from hologen.files import read_phase, write_phase
from hologen.files.disk import write_whole
from hologen.files.slm import PHASE_SUFFIXES
from hologen.files.targets import by_rows
from hologen.hologram import MAX_FRAMES, Hologram, Progress
from hologen.optics import Optics
from hologen.target import Target

if TYPE_CHECKING:
    from hologen.procedures.bench.setup import Setup

USUAL_UNIFORMITY = {"network": 0.99, "wgs": 0.99}
_MOST_AREAS_LISTED = 8
_POOR_DB = 30


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("target", type=Path, metavar="TARGET", help=options.TARGET_HELP)
    add(
        "-o",
        "--output",
        type=options.output_file(*PHASE_SUFFIXES),
        required=True,
        metavar="FILE",
        help="the file for the hologram, as .png, .bmp or .npy",
    )
    add(
        "--method",
        choices=hologen.METHODS,
        default="network",
        help="the algorithm for spots (default: network)",
    )
    options.add_bench_arguments(parser)
    add(
        "--frames",
        type=int,
        default=1,
        metavar="N",
        help="compute this many holograms to be shown in turn, and number their files (default: 1)",
    )
    add(
        "--start",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="continue from this earlier hologram; with --frames, give it once for each frame",
    )
    add(
        "--no-checkerboard",
        dest="checkerboard",
        action="store_false",
        help="keep a picture's phase smooth, for an SLM whose pixels blur into each other",
    )
    add(
        "--uniformity",
        type=options.positive,
        metavar="U",
        help="stop when the spots reach this uniformity, which is at most 1",
    )
    add("--time-budget", type=options.positive, metavar="SECONDS", help="stop after this long")
    add(
        "--passes",
        type=int,
        metavar="N",
        help="the number of iterations: more take longer and give a higher efficiency",
    )
    add(
        "--weights",
        type=Path,
        metavar="FILE",
        help="weights from `hologen train`, for the method network or paper (default: the included ones)",
    )
    add(
        "--planes",
        type=options.output_file(".png"),
        metavar="FILE",
        help="also write a PNG picture of the simulated light in the planes",
    )
    options.add_shift_argument(parser)
    options.add_stack_arguments(parser)
    options.add_slm_arguments(parser)


def run(arguments: Namespace) -> None:
    from hologen.cli import devices  # It loads the procedures, which --help does not need.

    outputs = _numbered(arguments.output, arguments.frames)
    options.keep_apart(
        [*outputs, arguments.planes],
        [arguments.target, arguments.beam, arguments.depth_map, *devices.files(arguments)],
    )
    optics, beam = options.bench_from(arguments)
    if setup := devices.setup_from(arguments, optics, beam):
        optics, beam = setup.optics, setup.beam
    reading = options.reading_from(arguments, optics)
    target = options.shifted(options.announced(arguments.target, reading), arguments)
    start = [read_phase(path, optics) for path in arguments.start]
    with tqdm(desc="Solving", unit=" passes", disable=None, leave=False) as bar:

        def show(progress: Progress) -> None:
            bar.set_postfix(efficiency=progress.efficiency, uniformity=progress.uniformity, refresh=False)
            bar.update(progress.passes - bar.n)

        try:
            hologram = _solve(arguments, target, optics, beam, setup, start, show)
        except InputError as error:
            raise InputError(by_rows(str(error), reading)) from error
    if arguments.planes:
        from hologen.analysis.display.pooling import contact_sheet
        from hologen.analysis.ideal import plane_pictures

        write_whole(
            arguments.planes, contact_sheet(plane_pictures(target, optics, hologram.frames, beam=beam))
        )
    for path, levels in zip(outputs, hologram.frames, strict=True):
        write_phase(path, devices.frame_for(setup, levels) if setup else levels)
    figures = devices.twins_figures(setup, target, hologram) if setup and setup.twin else _figures(hologram)
    print(_table(hologram, figures))
    if not arguments.twin:
        _print_areas(target, hologram, setup)
    if crowded := reach.crowded(target, optics):
        first = by_rows(crowded[0].message, reading)
        print(f"Warning: {first} Number of spots that are too near another: {len(crowded):,}.")
    if setup and devices.covers_zero_order(setup, target):
        print("Warning: The zero order of a real SLM will fall on the target. Move it aside with --shift-um.")
    wanted = arguments.uniformity or USUAL_UNIFORMITY.get(arguments.method, 0)
    if figures.get("uniformity", 1) < wanted:
        which = "was asked for" if arguments.uniformity else f"{arguments.method} usually reaches"
        print(f"The uniformity falls short of the {wanted:g} that {which}.")
    print(f"Wrote {' and '.join(str(path) for path in (*outputs, arguments.planes) if path)}.")


def _solve(
    arguments: Namespace,
    target: Target,
    optics: Optics,
    beam: np.ndarray | None,
    setup: "Setup | None",
    start: list[np.ndarray],
    show: Callable[[Progress], None],
) -> Hologram:
    method, seed, weights = arguments.method, arguments.seed, arguments.weights
    how = {name: getattr(arguments, name) for name in ("frames", "uniformity", "passes")}
    how["time_budget_s"] = arguments.time_budget
    if setup:
        from hologen.cli import devices
        from hologen.procedures.planning import solve_for_rig
        from hologen.procedures.procedure import Job

        job = Job(setup, None, target, method, seed, show, weights=weights)
        return solve_for_rig(job, start=[devices.levels_behind(setup, frame) for frame in start], **how)
    how["checkerboard"] = arguments.checkerboard
    return hologen.solve(
        target, optics, method, seed, beam=beam, start=start, weights=weights, progress=show, **how
    )


def _numbered(path: Path, frames: int) -> list[Path]:
    if not 1 <= frames <= MAX_FRAMES:
        raise InputError(f"--frames must be between 1 and {MAX_FRAMES}, not {frames:,}.")
    numbers = (f"{frame + 1:0{len(str(frames))}}" for frame in range(frames))
    return [path] if frames == 1 else [path.with_stem(f"{path.stem}-{number}") for number in numbers]


def _print_areas(target: Target, hologram: Hologram, setup: "Setup | None") -> None:
    from hologen.planes import judge_area

    areas = [(index, plane.z_um, area) for index, plane in enumerate(target.planes) for area in plane.areas]
    least_db, envelope = math.inf, setup.envelope if setup else None
    for index, z_um, area in areas[:_MOST_AREAS_LISTED]:
        figures, share = judge_area(hologram.frames, area, z_um, hologram.optics, hologram.beam, envelope)
        if figures:
            least_db = min(least_db, figures.psnr_db)
            ripple = "" if figures.ripple is None else f", ripple {figures.ripple:.1%}"
            print(
                f"Plane {index + 1}, {area.noun}: {figures.psnr_db:.1f} dB{ripple}, {share:.3g} of the light"
            )
    if len(hologram.frames) == 1 and len({z_um for _, z_um, _ in areas}) > 1 and least_db < _POOR_DB:
        print("One hologram cannot make pictures behind one another. Try --frames 4.")


def _figures(hologram: Hologram) -> dict[str, float]:
    names = ("efficiency", "uniformity", "spread")
    return {name: value for name in names if (value := getattr(hologram, name)) is not None}


def _table(hologram: Hologram, figures: dict[str, float]) -> str:
    lines = {"method": hologram.method, "passes": hologram.passes, "time": f"{hologram.seconds:.3f} s"}
    if hologram.path:
        lines["path"] = ", ".join(hologram.path)
    lines |= {name: f"{value:.4f}" for name, value in figures.items()}
    return "\n".join(f"{name:<11}{value}" for name, value in lines.items())
