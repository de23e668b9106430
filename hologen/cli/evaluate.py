"""Remake the paper's Table 1 and Figures 4 to 6."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from hologen.cli import options
from hologen.errors import InputError
from hologen.extras import require
from hologen.files import read_optics
from hologen.optics import Optics

MAX_VOLUMES = 100


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "-o",
        "--output",
        type=options.output_folder,
        default="evaluation",
        metavar="FOLDER",
        help="the folder for the table and the figures (default: %(default)s)",
    )
    add(
        "--weights",
        type=Path,
        metavar="FILE",
        help="weights of the paper's network, from `hologen train paper` (default: the included ones)",
    )
    add(
        "--volumes",
        type=int,
        default=10,
        metavar="N",
        help="how many random volumes to average over (default: %(default)s)",
    )
    add("--optics", type=Path, metavar="FILE", help="an optics file, to use in place of the reference bench")


def run(arguments: Namespace) -> None:
    if not 1 <= arguments.volumes <= MAX_VOLUMES:
        raise InputError(f"--volumes must be between 1 and {MAX_VOLUMES}.")
    optics = read_optics(arguments.optics) if arguments.optics else Optics()
    require("matplotlib", "Drawing the figures")

    from hologen.evaluation.results import evaluate
    from hologen.learned.paper.model import SHIPPED

    print(evaluate(arguments.output, arguments.weights or SHIPPED, optics, arguments.volumes))
    print(f"Wrote the table and the figures into {arguments.output}.")
