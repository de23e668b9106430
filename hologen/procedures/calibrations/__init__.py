"""What has been measured of a rig: one type for each kind, each kept as one JSON file."""

from typing import Annotated

from pydantic import Field, RootModel

from hologen.errors import checked
from hologen.procedures.calibrations.base import Calibration
from hologen.procedures.calibrations.camera import CameraMapping, Depths
from hologen.procedures.calibrations.correction import Correction
from hologen.procedures.calibrations.dark import Dark
from hologen.procedures.calibrations.levels import Levels
from hologen.procedures.calibrations.settle import Settle
from hologen.procedures.calibrations.wavefront import Wavefront

__all__ = [
    "Calibration",
    "CameraMapping",
    "Correction",
    "Dark",
    "Depths",
    "Levels",
    "Settle",
    "Wavefront",
    "read_calibration",
]

_AnyKind = CameraMapping | Correction | Dark | Depths | Levels | Settle | Wavefront


class _File(RootModel[Annotated[_AnyKind, Field(discriminator="kind")]]):
    pass


def read_calibration(data: bytes) -> Calibration:
    """Read what `Calibration.to_bytes` wrote."""
    return checked(_File, data).root
