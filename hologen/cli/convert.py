"""Turn a spot list, pictures or a mask of cells into a target file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from hologen.cli import options
from hologen.errors import InputError
from hologen.files import MaskScale, StackScale, explain_mask, read_optics
from hologen.files.disk import about, read_bytes, write_whole
from hologen.target import Target


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("target", type=Path, metavar="TARGET", help=options.TARGET_HELP)
    parser.add_argument(
        "-o",
        "--output",
        type=options.output_file(".json"),
        required=True,
        metavar="FILE",
        help="the target file to write, as .json",
    )
    parser.add_argument(
        "--two-photon",
        action="store_true",
        help="take each disc's power as its two-photon signal, instead of its light",
    )
    parser.add_argument(
        "--optics",
        type=Path,
        metavar="FILE",
        help="the optics, whose aperture sets the blur of a scene from --depth-map",
    )
    options.add_shift_argument(parser)
    options.add_stack_arguments(parser)
    # No size would be right for a mask that does not state its own.
    parser.set_defaults(pixel_um=None, spacing_um=None)
    group = parser.add_argument_group(
        "masks", "A mask of cells needs --pixel-um. A stack of masks also needs --spacing-um."
    )
    group.add_argument(
        "--mask",
        choices=("discs", "spots"),
        help="read TARGET as a mask, and make each of its regions a disc or a spot",
    )
    group.add_argument(
        "--diameter-um",
        type=options.positive,
        metavar="UM",
        help="give every disc this diameter (default: each disc has the area of its region)",
    )


def run(arguments: Namespace) -> None:
    target = options.shifted(_from_mask(arguments) if arguments.mask else _from_file(arguments), arguments)
    if arguments.two_photon:
        target = target.model_copy(update={"two_photon": True})
    write_whole(arguments.output, target.model_dump_json(indent=1).encode() + b"\n")
    counts = {
        kind: sum(len(getattr(plane, kind)) for plane in target.planes)
        for kind in ("spots", "pictures", "discs", "shapes")
    }
    listed = (
        f"{kind}: {count:,}" for kind, count in counts.items() if count or kind in ("spots", "pictures")
    )
    print(f"Wrote {arguments.output}. Planes: {len(target.planes):,}, {', '.join(listed)}.")


def _from_file(arguments: Namespace) -> Target:
    if arguments.diameter_um:
        raise InputError(
            "--diameter-um is for a mask. Add --mask discs, or give a table a column of diameters."
        )
    arguments.pixel_um = arguments.pixel_um or StackScale.pixel_um
    arguments.spacing_um = arguments.spacing_um or StackScale.spacing_um
    optics = read_optics(arguments.optics) if arguments.optics else None
    return options.announced(arguments.target, options.reading_from(arguments, optics))


def _from_mask(arguments: Namespace) -> Target:
    if not arguments.pixel_um:
        raise InputError("A mask needs --pixel-um: the size of one of its pixels in the sample.")
    scale = MaskScale(
        arguments.pixel_um, arguments.spacing_um, arguments.mask == "spots", arguments.diameter_um
    )
    with about(arguments.target):
        data = read_bytes(arguments.target)
    return options.announced(arguments.target, explain_mask(data, arguments.target.name, scale))
