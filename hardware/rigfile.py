"""The rig file: one TOML file that gives a bench's optics, devices and limits."""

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
from hardware.messages import Description, Geometry, RigOptics, Sensor, Value, explain
from hardware.simulator.faults import Faults

BENCHES = Path(__file__).with_name("benches")
REFERENCE = BENCHES / "reference.toml"
SMALL = BENCHES / "small.toml"


def _rising(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError("give the lower limit first")
    return pair


class DeviceTable(Value):
    """Keys beyond those named here are the driver's own."""

    model_config = ConfigDict(extra="allow")
    driver: str

    @property
    def options(self) -> dict[str, Any]:
        return self.model_extra or {}


class SlmTable(DeviceTable):
    settle_ms: NonNegativeFloat = 100


class StageTable(DeviceTable):
    travel_um: Annotated[tuple[float, float], AfterValidator(_rising)]
    focus_um: float = 0  # the stage's own reading near the focus; every other position counts from there
    reverse: bool = False  # the stage counts towards the lens
    tolerance_um: PositiveFloat = 1
    settle_ms: NonNegativeFloat = 50
    timeout_s: PositiveFloat = 30


class CameraTable(DeviceTable):
    pixel_um: PositiveFloat
    exposure_ms: Annotated[tuple[PositiveFloat, PositiveFloat], AfterValidator(_rising)]
    limit_mw: PositiveFloat | None = None  # in any one spot


class ShutterTable(DeviceTable):
    closes_by_itself: bool = False
    max_open_s: PositiveFloat = 300
    rest_s: NonNegativeFloat = 10  # closed, after `max_open_s` of light
    settle_ms: NonNegativeFloat = 20


class Laser(Value):
    power_mw: PositiveFloat
    attenuation_od: NonNegativeFloat
    zero_order: float = Field(0.1, ge=0, le=1)  # the most that the SLM leaves unmodulated

    @property
    def at_camera_mw(self) -> float:
        return self.power_mw * 10**-self.attenuation_od


class RigFile(Value):
    optics: RigOptics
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
        """Whether the pictures are computed. One stand-in for SLM, stage or camera makes them no record."""
        return any(table.driver == "simulated" for table in (self.slm, self.stage, self.camera))

    @model_validator(mode="after")
    def _states_what_safety_needs(self) -> Self:
        drivers = {table.driver for table in self.devices.values()}
        if not drivers <= {"simulated", "none"} or self.laser or self.camera.limit_mw:
            if self.laser is None:
                raise ValueError("a real rig needs a [laser] table with power_mw and attenuation_od")
            if self.camera.limit_mw is None:
                raise ValueError("a real rig needs limit_mw, the most that one spot may carry, in [camera]")
        if self.shutter.driver == "simulated" and not self.simulated:
            raise ValueError('a simulated shutter stops no light: name a real one, or driver = "none"')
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
                "move_timeout_s": self.stage.timeout_s,
                "max_open_s": self.shutter.max_open_s,
                "shutter": "none" if self.shutter.driver == "none" else shutter,
                "drivers": {kind: table.driver for kind, table in self.devices.items()},
            }
        )


def read_rig_file(path: Path) -> RigFile:
    try:
        return RigFile.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise RigFileError(f"Cannot read {path}: {error.strerror}.") from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise RigFileError(f"{path} is not a TOML file: {error}.") from error
    except ValidationError as error:
        raise RigFileError(f"{path}: {explain(error)}.") from error
