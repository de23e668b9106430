"""A report as it is stored. Reading one loads no torch."""

from pydantic import BaseModel

from hologen.analysis.figures import Figures
from hologen.analysis.layers import Layers
from hologen.analysis.window import Window
from hologen.procedures.zero_order import ZeroOrder


class PicturedPlane(BaseModel):
    index: int
    z_um: float
    spots: int
    dot_share: float
    brightening: float  # a picture is far dimmer than a spot, and is shown brighter by this factor
    zero_order: ZeroOrder
    layers: Layers


class Report(BaseModel):
    name: str
    simulated: bool
    ideal: Figures
    predicted: Figures
    measured: Figures
    spots: int
    spots_measured: int
    position_error_um: float | None
    window: Window
    plane_count: int
    planes: list[PicturedPlane]
