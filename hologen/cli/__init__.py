"""The `hologen` command. Only the chosen subcommand is imported, and it loads torch only once it runs."""

import argparse
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

BAD_INPUT, INTERRUPTED = 2, 130
COMMANDS = {
    "solve": "Make the phase hologram for a target.",
    "convert": "Turn a spot list, pictures or a mask of cells into a target file.",
    "sequence": "Make the holograms that move spots from one target to another.",
    "train": "Train a network.",
    "evaluate": "Remake the paper's Table 1 and Figures 4 to 6.",
    "benchmark": "Measure the engine's speed and quality, and compare it with slmsuite.",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(BAD_INPUT, f"{self.prog}: {message}. See {self.prog} --help.\n")


def main(argv: Sequence[str] | None = None) -> int:
    parser = _Parser(
        prog="hologen",
        description="Compute phase holograms for spots and pictures in many planes. "
        "For the options of a command, run: hologen COMMAND --help",
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, purpose in COMMANDS.items():
        commands.add_parser(name, help=purpose, add_help=False)
    chosen, words = parser.parse_known_args(argv)
    # A file's own words are printed, and a Windows console may lack their letters.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # The picture decoders would add lines of their own to the one message about a damaged file.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    logging.getLogger("tifffile").disabled = True

    from hologen.errors import InputError

    try:
        _run(chosen.command, words)
    except (InputError, OSError) as error:
        named = isinstance(error, OSError) and error.filename and f"{error.filename}: {error.strerror}."
        print(f"hologen: {named or error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("hologen: Interrupted.", file=sys.stderr)
        return INTERRUPTED
    return 0


def _run(name: str, words: list[str]) -> None:
    if name == "benchmark":
        import_module("hologen.benchmark").main(words)
        return
    command = import_module(f"hologen.cli.{name}")
    parser = _Parser(prog=f"hologen {name}", description=command.__doc__)
    command.add_arguments(parser)
    command.run(parser.parse_args(words))
