"""The rig file: one TOML file that gives a bench's optics, devices and limits."""

import os
import sys
import tomllib
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    ValidationError,
    model_validator,
)

from hardware.errors import RigFileError
from hardware.faults import Faults
from hardware.messages import HEARTBEAT_S, SILENCE_S, Description, Geometry, RigOptics, Sensor, Value, explain
from hologen.files.text import decode
from hologen.optics import Optics

BENCHES = Path(__file__).with_name("benches")
REFERENCE = BENCHES / "reference.toml"
REALISTIC = BENCHES / "realistic.toml"
SMALL = BENCHES / "small.toml"
MAX_RIG_FILE_BYTES = 16_000


def _rising(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError("give the lower limit first")
    return pair


def _solvable(optics: RigOptics) -> RigOptics:
    """The engine's limits catch a wrong unit, such as a wavelength in µm."""
    Optics.model_validate(optics.model_dump())
    return optics


class DeviceTable(Value):
    """Keys beyond those named here are the driver's own."""

    model_config = ConfigDict(extra="allow")
    driver: str

    @property
    def options(self) -> dict[str, Any]:
        return self.model_extra or {}


class SlmTable(DeviceTable):
    settle_ms: NonNegativeFloat = 100
    invert: bool = False  # the phase falls as the grey level rises
    two_pi_level: PositiveFloat = 256  # roughly; for the power limit and the worker's own patterns


class StageTable(DeviceTable):
    travel_um: Annotated[tuple[float, float], AfterValidator(_rising)]
    focus_um: float = 0  # the stage's own reading near the focus; every other position counts from there
    reverse: bool = False  # the stage counts towards the lens
    focus_error_um: NonNegativeFloat = 500  # how far from `focus_um` the true focus may be
    tolerance_um: PositiveFloat = 1
    settle_ms: NonNegativeFloat = 50
    timeout_s: PositiveFloat = 30
    can_halt: bool = True  # False if a move that has begun always goes on to its end
    step_um: PositiveFloat | None = None  # the longest move of such a stage

    @property
    def longest_step_um(self) -> float:
        low, high = self.travel_um
        return self.step_um or max(min(500, (high - low) / 50), 4 * self.tolerance_um)


class CameraTable(DeviceTable):
    pixel_um: PositiveFloat
    exposure_ms: Annotated[tuple[PositiveFloat, PositiveFloat], AfterValidator(_rising)]
    limit_mw: PositiveFloat | None = None  # in any one spot


class ShutterTable(DeviceTable):
    closes_by_itself: bool = False
    max_open_s: PositiveFloat = 300
    rest_s: NonNegativeFloat = 10  # closed, after `max_open_s` of light
    settle_ms: NonNegativeFloat = 20
    silence_s: float = Field(
        default=SILENCE_S, ge=2 * HEARTBEAT_S, le=SILENCE_S
    )  # of the site, or of the worker


class Laser(Value):
    power_mw: PositiveFloat
    attenuation_od: NonNegativeFloat
    zero_order: float = Field(default=0.1, ge=0, le=1)  # the most that the SLM leaves unmodulated
    beam_diameter_mm: PositiveFloat | None = None  # at 1/e², on the SLM; None fills it evenly

    @property
    def at_camera_mw(self) -> float:
        return self.power_mw * 10**-self.attenuation_od


class RigFile(Value):
    optics: Annotated[RigOptics, AfterValidator(_solvable)]
    geometry: Geometry = Geometry()
    slm: SlmTable
    stage: StageTable
    camera: CameraTable
    shutter: ShutterTable
    laser: Laser | None = None
    simulator: Faults = Faults()

    @property
    def devices(self) -> dict[str, DeviceTable]:
        return {"slm": self.slm, "stage": self.stage, "camera": self.camera, "shutter": self.shutter}

    @property
    def simulated(self) -> bool:
        return self.camera.driver == "simulated"

    @property
    def can_harm_camera(self) -> bool:
        """Whether the whole beam in one spot is past the camera's limit."""
        return bool(self.laser and self.camera.limit_mw and self.laser.at_camera_mw > self.camera.limit_mw)

    @model_validator(mode="after")
    def _states_what_safety_needs(self) -> Self:
        drivers = {table.driver for table in self.devices.values()} - {"none"}
        if "simulated" in drivers and len(drivers) > 1:
            raise ValueError(
                'a rig is simulated or real as a whole. For a missing device, use driver = "none"'
            )
        if not self.simulated or self.laser or self.camera.limit_mw:
            if self.laser is None:
                raise ValueError("a real rig needs a [laser] table with power_mw and attenuation_od")
            if self.camera.limit_mw is None:
                raise ValueError(
                    "a real rig needs limit_mw in [camera], which is the highest safe power of one focused "
                    "spot"
                )
        if self.stage.driver == "none" and self.stage.travel_um != (0, 0):
            raise ValueError('a stage with driver = "none" needs travel_um = [0, 0]')
        if self.shutter.driver == "none" and self.shutter.closes_by_itself:
            raise ValueError('a shutter with driver = "none" cannot close by itself')
        return self

    def describe(self, width: int, height: int, bit_depth: int) -> Description:
        """Return what the site is told, given what the camera says of its sensor."""
        shutter = "self_closing" if self.shutter.closes_by_itself else "commanded"
        return Description.model_validate(
            {
                "simulated": self.simulated,
                "optics": self.optics,
                "geometry": self.geometry,
                "camera": Sensor(
                    width=width, height=height, pixel_um=self.camera.pixel_um, bit_depth=bit_depth
                ),
                "travel_um": self.stage.travel_um,
                "exposure_ms": self.camera.exposure_ms,
                "settle_ms": self.slm.settle_ms,
                "invert": self.slm.invert,
                "move_timeout_s": self.stage.timeout_s,
                "max_open_s": self.shutter.max_open_s,
                "shutter": "none" if self.shutter.driver == "none" else shutter,
                "drivers": {kind: table.driver for kind, table in self.devices.items()},
            }
        )


def read_rig_file(path: Path) -> RigFile:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_RIG_FILE_BYTES + 1)
    except OSError as error:
        raise RigFileError(f"Cannot read {path}: {error.strerror}.") from error
    if len(data) > MAX_RIG_FILE_BYTES:
        raise RigFileError(f"{path} is too long. A rig file may have at most {MAX_RIG_FILE_BYTES:,} bytes.")
    try:
        return RigFile.model_validate(tomllib.loads(decode(data).text))
    except ValidationError as error:
        raise RigFileError(f"{path}: {explain(error)}.") from error
    except (ValueError, RecursionError) as error:
        raise RigFileError(f"{path} is not a TOML file: {error}.") from error


def enter_rig_folder(path: Path) -> RigFile:
    """Read the file, and make the paths and modules that it names count from its folder."""
    rig = read_rig_file(path)
    os.chdir(path.resolve().parent)
    sys.path.append(str(Path.cwd()))
    return rig
