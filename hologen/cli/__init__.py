"""The `hologen` command. Each subcommand loads torch only once it runs."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from hologen.cli import convert, evaluate, sequence, solve, train
from hologen.errors import InputError

BAD_INPUT, INTERRUPTED = 2, 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(BAD_INPUT, f"{self.prog}: {message}. See {self.prog} --help.\n")


def main(argv: Sequence[str] | None = None) -> int:
    parser = _Parser(prog="hologen", description="Phase holograms for spots and pictures in many planes.")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for command in (solve, convert, sequence, train, evaluate):
        name = command.__name__.rpartition(".")[2]
        subparser = commands.add_parser(name, help=command.__doc__, description=command.__doc__)
        subparser.set_defaults(run=command.run)
        command.add_arguments(subparser)
    commands.add_parser("benchmark", help="Time the methods beside slmsuite.", add_help=False)
    arguments, others = parser.parse_known_args(argv)
    # The picture decoders would add lines of their own to the one message about a damaged file.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    logging.getLogger("tifffile").disabled = True
    try:
        if arguments.command == "benchmark":
            from hologen import benchmark

            benchmark.main(others)
        elif others:
            parser.error(f"unrecognized arguments: {' '.join(others)}")
        else:
            arguments.run(arguments)
    except (InputError, OSError) as error:
        named = isinstance(error, OSError) and error.filename and f"{error.filename}: {error.strerror}."
        print(f"hologen: {named or error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("hologen: Interrupted.", file=sys.stderr)
        return INTERRUPTED
    return 0
