"""A report as it is stored, sealed and exported. A model here may only gain fields that have defaults."""

import numpy as np
from pydantic import BaseModel, Field

from hologen.analysis.window import Grid, Region
from hologen.procedures.bench.zero_order import ZeroOrder

ROWS = ("target", "simulated", "captured")

Matrix = list[list[float | None]]


class Likeness(BaseModel):
    """Mostly dark images flatter both scores, so each comes with what a black image gets."""

    psnr_db: float | None = None
    ssim: float | None = None
    black_psnr_db: float | None = None
    black_ssim: float | None = None


class PlaneScores(Likeness):
    contrast: float | None
    dark_ratio: float | None


class AreaScores(BaseModel):
    """Of a picture or a shape. `index` counts a plane's pictures, and then its shapes."""

    plane: int
    index: int
    noun: str = Field(max_length=40)
    efficiency: float | None = None
    psnr_db: float | None = None
    black_psnr_db: float | None = None
    overlap: float | None = None
    ripple: float | None = None


class ImageScores(Likeness):
    """What one source's images give. It is not stored as such."""

    scale: float = 0
    planes: list[PlaneScores] = []
    areas: list[AreaScores] = []
    ghost: float | None = None


class Figures(Likeness, extra="allow"):
    """What every release has stored, and any later figure under its key. None stands for what is undefined.

    `planes` and the matrix follow `window.pictured_planes`.
    """

    __pydantic_extra__: dict[str, float | None] = Field(init=False)
    efficiency: float | None = None
    uniformity: float | None = None
    spread: float | None = None
    crosstalk: float | None = None
    crosstalk_matrix: Matrix = []
    planes: list[PlaneScores] = []
    areas: list[AreaScores] = []  # those of the pictured planes


class Layer(BaseModel):
    """A gzipped file of little-endian uint16, shaped (3, rows, columns) in the order of `ROWS`."""

    file: str
    columns: int
    rows: int
    to_pixels: list[list[float]]
    split_bytes: bool = False  # All low bytes come first and then all high ones, which packs better.

    @property
    def grid(self) -> Grid:
        return Grid(np.array(self.to_pixels), self.columns, self.rows)


class Layers(BaseModel):
    """(value − zero) / unit is intensity, with 1 at the target's brightest pixel. Captured values are raw."""

    zeros: list[float]
    units: list[float]
    overview: Layer
    pixels: Layer
    dots: str  # a gzipped file of little-endian float32, as `dots.find_dots` gives them


class PicturedPlane(BaseModel):
    index: int
    z_um: float
    spots: int
    dot_share: float
    brightening: float  # a picture is far dimmer than a spot, and is shown brighter by this factor
    zero_order: ZeroOrder
    layers: Layers


class Report(BaseModel):
    # In version 1, a measured power holds other spots' light, and an uneven beam lowers the efficiency.
    # Before version 3, a picture's PSNR and SSIM take in the light round it, and it adds no efficiency.
    # Before version 4, a ghost is searched only in the window.
    version: int = 1
    name: str
    simulated: bool
    ideal: Figures
    predicted: Figures
    measured: Figures
    twin: bool = False  # The rig's twin made the prediction.
    spot_noise: float | None = None  # the camera's, as far as it was taken out of the measured spread
    spots: int
    spots_measured: int
    discs: int = 0
    discs_measured: int = 0
    position_error_um: float | None
    window: Region
    plane_count: int
    planes: list[PicturedPlane]


class PlaneAgreement(BaseModel):
    index: int
    z_um: float
    correlation: float | None  # Pearson's, of the pixels outside the zero order
    light_ratio: float | None  # counts per ms in the lit pixels, later over earlier


class Agreement(BaseModel):
    planes: list[PlaneAgreement]
    spot_change: float | None  # root mean square of the relative change of each spot's share of the light
