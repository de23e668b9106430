"""Turn a spot list or a picture stack into a target file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from hologen.cli import options
from hologen.files.disk import write_whole


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("target", type=Path, metavar="TARGET", help=options.TARGET_HELP)
    parser.add_argument("-o", "--output", type=options.output_file(".json"), required=True, metavar="FILE")
    options.add_stack_arguments(parser)


def run(arguments: Namespace) -> None:
    target = options.target_from(arguments)
    write_whole(arguments.output, target.model_dump_json(indent=1).encode() + b"\n")
    pictures = sum(len(plane.pictures) for plane in target.planes)
    planes, spots = len(target.planes), len(target.spots)
    print(f"Wrote {arguments.output}. Planes: {planes:,}, spots: {spots:,}, pictures: {pictures}.")
