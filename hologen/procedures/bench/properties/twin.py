"""The rig's twin as a calibration: its file, and how well it explains frames that it never saw."""

import base64
from functools import cached_property
from typing import Literal, Self

import numpy as np
from pydantic import Field

from hologen.procedures.bench.description import Bench
from hologen.procedures.bench.mapping import Mapping
from hologen.procedures.bench.properties.base import Calibration
from hologen.procedures.bench.properties.levels import Levels
from hologen.procedures.bench.properties.wavefront import without_shifts
from hologen.procedures.summary import Curve, Map, Summary, figures
from hologen.procedures.value import Value
from hologen.propagation.twin.observations import Comparison, Noise
from hologen.propagation.twin.storage import TwinFile

_MAP_SIDE = 128
# Above this residual, in units of the noise, the page says that the twin misses something.
_WELL_EXPLAINED = 2
_USAGE = """\
import numpy as np
from PIL import Image
from hologen.propagation.twin.model import Twin

twin = Twin.load("FILE")  # a torch.nn.Module
greys = np.array(Image.open("slm.png"))  # a frame as the SLM gets it, such as that of a run
frame = twin(greys, z_um=0)  # the camera's frame, in counts per ms above the dark level
frame.max().backward()  # gradients for twin.parameters(), and for greys if that is a float tensor"""


class Unseen(Value):
    """The twin against frames that its fit never saw."""

    residual: float  # r.m.s., in units of the camera's noise
    unexplained: float  # the share of the speckle's variance that is neither predicted nor noise
    maps: tuple[Map, ...] = Field((), repr=False)

    @classmethod
    def of(cls, found: list[Comparison], maps: tuple[Map, ...]) -> Self:
        residual = np.sqrt(np.mean([each.residual**2 for each in found]))
        return cls(residual=residual, unexplained=np.mean([each.unexplained for each in found]), maps=maps)

    def summary(self) -> Summary:
        rows = figures(
            residual_noise=("Residual on unseen frames", self.residual, "× the shot noise"),
            unexplained_percent=("Unexplained", 100 * self.unexplained, "% of the speckle's variance"),
        )
        frame, prediction, difference = self.maps
        maps = (
            frame.as_picture("light", "A part of the camera's frame of a random hologram."),
            prediction.as_picture("light", "The same part, computed from the hologram, on the same scale."),
            difference.as_picture("signed", "Noise alone gives a fine grain, mostly between −2 and 2."),
        )
        finding = (
            "The twin was tested on frames that were not used for the fit. After allowing for the "
            f"laser's pointing and power in each frame, it leaves {100 * self.unexplained:.2g}% of the "
            f"pattern unexplained. Its error is {self.residual:.1f} times the camera's shot noise. For a "
            "perfect model, that factor would be 1."
        )
        return Summary(figures=rows, maps=maps, findings=(finding,))


class FittedTwin(Calibration):
    """It takes raw grey levels, so it stays right when the calibrations that it began from change."""

    title = "Twin"
    voided_by = ("camera",)
    aged_by = ("beam", "correction", "levels", "wavefront", "depths")
    usage = _USAGE

    kind: Literal["twin"] = "twin"
    safetensors: str = Field(repr=False)  # base64
    noise: Noise
    losses: tuple[float, ...] = Field(repr=False)
    unseen: Unseen

    def download(self) -> tuple[str, bytes]:
        return "twin.safetensors", base64.b64decode(self.safetensors)

    @cached_property
    def file(self) -> TwinFile:
        return TwinFile.from_bytes(self.download()[1])

    @property
    def mapping(self) -> Mapping:
        return Mapping(self.file.arrays["affine"], self.file.arrays["focus"])

    @property
    def levels(self) -> Levels:
        return Levels.from_response(np.arange(256), self.file.response_rad / (2 * np.pi))

    def beam(self) -> np.ndarray:
        return self.file.at_pixels(self.file.arrays["amplitude"]).clip(0)

    def aberration_rad(self) -> np.ndarray:
        return self.file.at_pixels(self.file.arrays["wavefront_rad"])

    def summary(self, bench: Bench) -> Summary:
        arrays, optics = self.file.arrays, bench.optics
        step = -(-max(optics.width, optics.height) // _MAP_SIDE)
        x_mm, y_mm = (axis_um[::step] / 1e3 for axis_um in optics.axes_um())
        beam, phase, *glass = (
            self.file.at_pixels(nodes)[::step, ::step]
            for nodes in (arrays["amplitude"].clip(0), arrays["wavefront_rad"], *arrays["cover_glass"])
        )
        phase = without_shifts(phase, beam, *np.meshgrid(x_mm, y_mm))
        reflected, light = np.hypot(*glass) ** 2, beam**2
        offsets_px, weights = self.file.crosstalk_kernels()
        width_x, width_y = np.sqrt(abs(weights @ offsets_px**2))
        rows = figures(
            aberration_rad=("Aberration, r.m.s.", np.sqrt(np.average(phase**2, weights=beam)), "rad"),
            crosstalk_x_px=("Crosstalk along x, r.m.s. width", width_x, "px"),
            crosstalk_y_px=("Crosstalk along y, r.m.s. width", width_y, "px"),
            unmodulated_percent=(
                "Light that is not modulated",
                100 * reflected.sum() / (light + reflected).sum(),
                "%",
            ),
            electrons_per_count=("Camera gain", 1 / self.noise.counts_per_electron, "electrons/count"),
        )
        turns = (self.file.response_rad - self.file.response_rad[0]) / (2 * np.pi)
        curves = (
            Curve(
                title="Response",
                caption="The phase that the SLM gives for each grey level.",
                x_label="grey level",
                y_label="phase (turns)",
                x=list(range(256)),
                series=_rounded(phase=turns),
            ),
            Curve(
                title="Crosstalk",
                caption="How far a pixel's phase spreads. A perfect pixel gives 1 within ±0.5, and 0 beyond.",
                x_label="distance from a pixel's centre (px)",
                y_label="share of its phase",
                x=offsets_px.tolist(),
                series=_rounded(x=weights[0] * 2, y=weights[1] * 2),
            ),
            Curve(
                title="Loss of the fit",
                caption="Each step learns from one frame, and some frames are harder than others.",
                x_label="step",
                y_label="residual (× the shot noise)",
                x=list(range(1, len(self.losses) + 1)),
                series={"loss": list(self.losses)},
                logarithmic=True,
            ),
        )
        maps = (
            Map.of(
                "Beam", "intensity, relative to the peak", light / light.max(), x_mm=x_mm, y_mm=y_mm
            ).as_picture("light", "The light on the SLM. Any fringes and dust show here."),
            Map.of("Wavefront", "rad", phase, x_mm=x_mm, y_mm=y_mm).as_picture(
                "signed", "The aberration that every hologram cancels, without tilt and defocus."
            ),
        )
        missed = (
            f"The twin leaves {100 * self.unseen.unexplained:.2g}% of the speckle unexplained, so its "
            "predictions are less exact. The usual causes are a lens whose aberration changes over the "
            "field, flicker, vibration, stray light, and a camera that sees the whole first order. "
            "Use camera feedback for even spots."
        )
        warnings = (missed,) if self.unseen.residual > _WELL_EXPLAINED else ()
        return self.unseen.summary() + Summary(figures=rows, curves=curves, maps=maps, warnings=warnings)


def _rounded(**series: np.ndarray) -> dict[str, list[float]]:
    return {name: values.astype(float).round(5).tolist() for name, values in series.items()}
