"""Designs to start from, drawn for the reference bench."""

from pathlib import Path

import numpy as np

from hologen.files import read_target
from hologen.target import Target

# Keeps the middle of each example off the zero order.
CENTRE_UM = (60, 60, 0)


def _target(name: str, x_um: np.ndarray, y_um: np.ndarray, z_um: np.ndarray) -> Target:
    rows = np.column_stack([axis.ravel() for axis in np.broadcast_arrays(x_um, y_um, z_um)])
    return Target.from_rows((rows + CENTRE_UM).round(), name)


def _lattice() -> Target:
    x, y, z = np.mgrid[-2:3, -2:3, -1:2]
    return _target("Cubic lattice", 300 * x, 300 * y, 15_000 * z)


def _rings() -> Target:
    z, turn = np.meshgrid(np.arange(-2, 3), np.arange(16) * np.pi / 8)
    radius_um = 550 + 150 * z
    return _target("Cone of rings", radius_um * np.cos(turn), radius_um * np.sin(turn), 10_000 * z)


def _helix() -> Target:
    z, side = np.meshgrid(np.arange(-5, 6), (-700, 700))
    return _target("Double helix", side * np.cos(z * np.pi / 5), side * np.sin(z * np.pi / 5), 4000 * z)


EXAMPLES = {
    "letters": read_target(Path(__file__).with_name("letters.json")),
    "lattice": _lattice(),
    "rings": _rings(),
    "helix": _helix(),
}
