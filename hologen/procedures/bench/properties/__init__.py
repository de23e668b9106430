"""What has been measured of a rig: one type for each kind, each kept as one JSON file."""

from typing import Annotated, get_args

from pydantic import Field, RootModel

from hologen.errors import checked
from hologen.procedures.bench.properties.base import Calibration
from hologen.procedures.bench.properties.beam import Beam
from hologen.procedures.bench.properties.camera import CameraMapping, Depths
from hologen.procedures.bench.properties.correction import Correction
from hologen.procedures.bench.properties.dark import Dark
from hologen.procedures.bench.properties.levels import Levels
from hologen.procedures.bench.properties.settle import Settle
from hologen.procedures.bench.properties.twin import FittedTwin
from hologen.procedures.bench.properties.wavefront import Wavefront

__all__ = [
    "TITLES",
    "Beam",
    "Calibration",
    "CameraMapping",
    "Correction",
    "Dark",
    "Depths",
    "FittedTwin",
    "Levels",
    "Settle",
    "Wavefront",
    "read_calibration",
]

_AnyKind = Beam | CameraMapping | Correction | Dark | Depths | FittedTwin | Levels | Settle | Wavefront
TITLES: dict[str, str] = {each.model_fields["kind"].default: each.title for each in get_args(_AnyKind)}


class _File(RootModel[Annotated[_AnyKind, Field(discriminator="kind")]]):
    pass


def read_calibration(data: bytes) -> Calibration:
    """Read what `Calibration.to_bytes` wrote."""
    return checked(_File, data).root
