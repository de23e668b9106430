"""Measure the engine's speed and quality on the reference bench, with targets that it was not tuned on."""

import argparse
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

PARTS = {
    "slmsuite": "wgs and network compared with slmsuite (needs the extra 'slmsuite', 8 GB of memory and some "
    "minutes)",
    "layouts": "the slowest of 500 layouts of up to 1,000 spots",
    "moves": "frames a second for moves of 200 spots",
    "learning": "what the learned passes of network gain, compared with more passes of wgs",
    "crosstalk": "how dark gs, wgs and network keep the planes",
    "sizes": "time and memory from 1 to 10,000 spots",
    "pictures": "a photograph beside slmsuite's MRAF, flat-tops, and three planes from four frames",
    "discs": "200 discs at free depths, also at NA 1.0 in water",
    "apertures": "100 spots at free depths at NA 1.0 in water",
}


def main(argv: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog="hologen benchmark", description=__doc__)
    explained = "; ".join(f"{name}: {text}" for name, text in PARTS.items())
    parser.add_argument("part", nargs="?", choices=PARTS, default="slmsuite", help=explained)
    parser.add_argument(
        "--seed",
        type=int,
        default=0,
        choices=range(1000),
        metavar="N",
        help="chooses other random targets (default: 0)",
    )
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="save the targets and their phases in this folder"
    )
    arguments = parser.parse_args(argv)

    from hologen.benchmark.trials import Trials, machine

    print(machine())
    import_module(f"hologen.benchmark.{arguments.part}").run(Trials(arguments.seed, arguments.keep))
