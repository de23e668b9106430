"""Time every feature through every interface, in a lab of the usual size and in one ten times as large.

    python -m benchmarks.everywhere                                   # all of it
    python -m benchmarks.everywhere --quick --keep labs --area runs   # one area's pages and calls, in seconds

Each file in areas/ makes its part of the lab grow and lists its features.
"""

import argparse
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.everywhere import report
from benchmarks.everywhere.apart import in_a_lab
from benchmarks.everywhere.timing import INTERFACES, SCALES


def options_given():
    parser = argparse.ArgumentParser("python -m benchmarks.everywhere", description=__doc__.splitlines()[0])
    add = parser.add_argument
    areas = sorted(file.stem for file in Path(__file__).with_name("areas").glob("*.py"))
    add("--area", nargs="+", choices=areas, default=areas)
    add("--through", nargs="+", choices=INTERFACES, default=INTERFACES)
    add("--match", default="", metavar="TEXT", help="only the features with this in their names")
    add("--quick", action="store_true", help="only what runs in this process, judged by CPU time")
    add("--keep", type=Path, metavar="FOLDER", help="keep the two labs here, and use them again if they are")
    add("--all", action="store_true", help="also list the features that meet their goals")
    add("--explain", action="store_true", help="print each feature's queries and profile in the large lab")
    options = parser.parse_args()
    options.whole = (options.area, options.through, options.match) == (areas, INTERFACES, "")
    return options


def main():
    options = options_given()
    # Settings are read once, so each lab gets a process of its own.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        usual, large = (pool.submit(in_a_lab, scale, options).result() for scale in SCALES)
    report.show(usual, large, options)


if __name__ == "__main__":
    main()
