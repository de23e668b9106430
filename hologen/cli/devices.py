"""Making a phase ready for a real SLM. It is solved as the lab solves it for a rig."""

import base64
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from hologen import metrics
from hologen.cli import options
from hologen.errors import InputError
from hologen.files import Reading
from hologen.files.disk import about, read_bytes
from hologen.hologram import Hologram
from hologen.optics import Optics
from hologen.procedures.bench.description import Bench, Camera
from hologen.procedures.bench.properties import Beam, Calibration, FittedTwin
from hologen.procedures.bench.setup import Setup
from hologen.procedures.bench.zero_order import zero_order
from hologen.procedures.calibrations import vendor
from hologen.target import Target


def files(arguments: Namespace) -> list[Path]:
    return [path for path in (arguments.table, arguments.correction, arguments.twin) if path]


def setup_from(arguments: Namespace, optics: Optics, beam: np.ndarray | None) -> Setup | None:
    """None if no option names a real SLM."""
    if arguments.two_pi_level not in (None, 256) and not arguments.correction:
        raise InputError(
            "--two-pi-level only says how to read --correction. "
            "If the SLM itself reaches 2π at another grey level, give its look-up table with --table."
        )
    if arguments.twin:
        return _with_twin(arguments)
    if not (files(arguments) or arguments.invert):
        return None
    setup = Setup(_bench(optics, arguments.invert))
    if beam is not None:
        setup = setup.including(Beam.from_amplitude(beam))
    correction = partial(vendor.read_correction, two_pi_level=arguments.two_pi_level)
    return _with(_with(setup, arguments.table, vendor.read_table), arguments.correction, correction)


def frame_for(setup: Setup, levels: np.ndarray) -> np.ndarray:
    """The grey levels that the SLM itself gets."""
    return 255 - setup.shown(levels) if setup.bench.invert else setup.shown(levels)


def covers_zero_order(setup: Setup, target: Target) -> bool:
    """Whether the axis passes through a picture or a shape, in a plane where the zero order is bright."""
    return any(
        abs(area.x_um) < area.width_um / 2
        and abs(area.y_um) < area.height_um / 2
        and zero_order(setup.bench, plane.z_um).radius_um
        for plane in target.planes
        for area in plane.areas
    )


def levels_behind(setup: Setup, frame: np.ndarray) -> np.ndarray:
    return setup.levels_behind(255 - frame if setup.bench.invert else frame)


def twins_figures(setup: Setup, target: Target, hologram: Hologram) -> dict[str, float]:
    """The plain model's would be wrong, since the phase makes up for what that lacks."""
    if not (setup.twin and len(spots := target.spots)):
        return {}
    shares = sum(
        setup.twin.spot_powers(setup.shown(levels), spots).cpu().numpy() for levels in hologram.frames
    )
    return {
        "uniformity": metrics.uniformity(shares / spots.power),
        "spread": metrics.spread(shares / spots.power),
    }


def _bench(optics: Optics, invert: bool) -> Bench:
    """Solving needs no camera and no stage."""
    camera = Camera(width=1, height=1, pixel_um=1, bit_depth=8)
    return Bench(
        simulated=False, optics=optics, camera=camera, travel_um=(0, 0), exposure_ms=(1, 1), invert=invert
    )


def _with(setup: Setup, path: Path | None, read: Callable[[bytes, Setup], Reading]) -> Setup:
    if not path:
        return setup
    with about(path):
        calibration: Calibration = options.announced(path, read(read_bytes(path), setup))
    return setup.including(calibration)


def _with_twin(arguments: Namespace) -> Setup:
    if arguments.table or arguments.correction or arguments.beam or arguments.optics:
        raise InputError(
            "A twin has its rig's optics, beam, look-up table and correction. "
            "Leave out --optics, --beam, --table and --correction."
        )
    with about(arguments.twin):
        # The file has the model, and not the record of its fit.
        twin = FittedTwin.model_construct(safetensors=base64.b64encode(read_bytes(arguments.twin)).decode())  # type: ignore[call-arg]
        return Setup(_bench(twin.file.layout.optics, arguments.invert)).including(twin)
