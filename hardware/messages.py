"""The rig protocol: everything that passes between a rig's worker and the site.

The worker opens `SOCKET_PATH` with `Authorization: Bearer TOKEN` and says `Hello`. The site answers with a
`Heartbeat`, or with `Refused` and a close. From then on the site sends a `Heartbeat` and the rig a `Status`
every `HEARTBEAT_S`. A `Heartbeat` says that the site could stop the rig, so it fails to come while the site's
database stalls. The rig then begins no capture, and after `SILENCE_S` it ends whatever it is doing.

`Urgent` messages travel whole and first. All others travel in order as `Piece`s, which the peer confirms with
`Receipt`s. Each end sends one at least every `HEARTBEAT_S`, and hangs up after `SILENCE_S` of nothing.

A `Command` ends in exactly one `Done` or `Failed` with its id. Commands run in the order sent. One that is
sent ahead names in `after` the one before it, and fails with nothing moved unless that ended in `Done`.
A live view goes on until `Stop`, the next command or the rig's limit on time open.
"""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from hardware.framing import Bytes, Levels, Pixels, pack, unpack
from hologen.errors import FieldError

PROTOCOL = 3
SOCKET_PATH = "/ws/rig"
HEARTBEAT_S = 1.0
SILENCE_S = 10.0
SLOWEST_BYTES_PER_S = 200_000  # what is left of a link of 2 Mbit/s
MAX_MESSAGE_BYTES = 128 * 2**20
MAX_CAPTURES = 2000
MAX_AVERAGE = 256
MAX_SEQUENCE_FRAMES = 10_000
MAX_SEQUENCE_BYTES = 2**31  # of its patterns, and again of its pictures at the sensor's whole size
MAX_DWELL_MS = 600_000
MAX_SLM_SIDE = 8192
MAX_SENSOR_SIDE = 16_384


class ProtocolError(ValueError):
    """Bytes that are no message of this version of the protocol."""


Name = Annotated[str, Field(max_length=200)]
Sentence = Annotated[str, Field(max_length=2000)]


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class RigOptics(Value):
    """The nominal optics, with the fields of `hologen.Optics`."""

    width: int = Field(gt=0, le=MAX_SLM_SIDE)
    height: int = Field(gt=0, le=MAX_SLM_SIDE)
    pitch_um: PositiveFloat
    wavelength_nm: PositiveFloat
    focal_length_mm: PositiveFloat
    # Of the medium round the spots. An index of 1 is not sent, so a site of any version takes the handshake.
    refractive_index: float = Field(default=1, ge=1, le=4, exclude_if=lambda index: index == 1)


class Geometry(Value):
    magnification: PositiveFloat = 1  # from the focal region to the sensor
    pupil_mm: PositiveFloat | None = None  # diameter of a round pupil, as it falls on the SLM
    target_offset_um: tuple[float, float, float] = (0, 0, 0)  # moves every target off the zero order


class Sensor(Value):
    """Frames hold the camera's own counts: `bit_depth` bits, at the bottom or the top of 16."""

    width: int = Field(gt=0, le=MAX_SENSOR_SIDE)
    height: int = Field(gt=0, le=MAX_SENSOR_SIDE)
    pixel_um: PositiveFloat
    bit_depth: int = Field(ge=8, le=16)


class Description(Value):
    """What a rig says of itself."""

    simulated: bool
    optics: RigOptics
    geometry: Geometry
    camera: Sensor
    travel_um: tuple[float, float]
    exposure_ms: tuple[PositiveFloat, PositiveFloat]
    settle_ms: NonNegativeFloat  # the SLM's, where a capture names none
    move_timeout_s: PositiveFloat
    max_open_s: PositiveFloat
    shutter: Literal["none", "commanded", "self_closing"]  # only the last may run unattended
    drivers: dict[Literal["slm", "stage", "camera", "shutter"], Name]
    invert: bool = Field(default=False, exclude_if=lambda invert: not invert)  # the SLM gets 255 - level


class Window(Value):
    """A crop, in camera pixels."""

    left: int = Field(ge=0, le=MAX_SENSOR_SIDE)
    top: int = Field(ge=0, le=MAX_SENSOR_SIDE)
    width: int = Field(gt=0, le=MAX_SENSOR_SIDE)
    height: int = Field(gt=0, le=MAX_SENSOR_SIDE)

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.top + self.height), slice(self.left, self.left + self.width)


class Capture(Value):
    pattern: NonNegativeInt  # index into the list's patterns
    z_um: float  # stage position
    exposure_ms: PositiveFloat
    window: Window | None = None
    average: int = Field(default=1, ge=1, le=MAX_AVERAGE)
    dark: bool = False  # the shutter stays closed
    settle_ms: float | None = Field(default=None, ge=0, le=10_000)  # from showing a new pattern to exposing


class Heartbeat(Value):
    """The site's pulse. Sent at once when a stop is raised or cleared.

    A stop has an id, so that a late message can neither clear a newer stop nor revive a cleared one. The rig
    latches `emergency_stop`, and lets go only when `cleared_stop` names the stop that it holds. The site
    latches any `Status.emergency_stop` that is not its `cleared_stop`.
    """

    type: Literal["heartbeat"] = "heartbeat"
    emergency_stop: Name | None = None
    cleared_stop: Name | None = None


class Refused(Value):
    type: Literal["refused"] = "refused"
    reason: Sentence


class CaptureList(Value):
    """Answered by one `Frame` for each capture, in order. Patterns go to the SLM exactly as sent."""

    type: Literal["captures"] = "captures"
    id: Name
    patterns: tuple[Levels, ...]
    captures: tuple[Capture, ...] = Field(min_length=1, max_length=MAX_CAPTURES)
    after: Name | None = None

    @model_validator(mode="after")
    def _patterns_exist(self) -> Self:
        if max(capture.pattern for capture in self.captures) >= len(self.patterns):
            raise ValueError(f"a capture names a pattern past the {len(self.patterns)} sent")
        return self


class Load(Value):
    """Patterns for the next `Play`. With `after` they follow those of that `Load`.

    Any other command, a failure or a `Stop` makes the rig forget them.
    """

    type: Literal["load"] = "load"
    id: Name
    patterns: tuple[Levels, ...] = Field(min_length=1)
    after: Name | None = None


class Play(Value):
    """Show the loaded patterns in turn, with the shutter open. Answered by `Played` and its `Frame`s."""

    type: Literal["play"] = "play"
    id: Name
    after: Name  # the last `Load`
    dwell_ms: tuple[Annotated[float, Field(gt=0, le=MAX_DWELL_MS)], ...] = Field(
        min_length=1, max_length=MAX_SEQUENCE_FRAMES
    )
    z_um: float
    exposure_ms: PositiveFloat
    window: Window | None = None
    pictured: tuple[NonNegativeInt, ...] = Field(min_length=1, max_length=MAX_CAPTURES)  # patterns, rising
    delay_ms: float = Field(default=0, ge=0, le=MAX_DWELL_MS)  # from showing a pattern to exposing

    @model_validator(mode="after")
    def _pictures_are_in_order(self) -> Self:
        if list(self.pictured) != sorted(set(self.pictured)) or self.pictured[-1] >= len(self.dwell_ms):
            raise ValueError(f"pictured must name some of the {len(self.dwell_ms)} patterns, in rising order")
        return self


class Live(Value):
    """Answered by a stream of `LiveFrame`. What is left out stays as the last live view had it."""

    type: Literal["live"] = "live"
    id: Name
    exposure_ms: PositiveFloat
    pattern: Levels | None = None
    z_um: float | None = None
    window: Window | None = None  # None is the whole sensor


class Jog(Value):
    """Move the stage to a position. A live view ends first: to keep it, send `Live` with `z_um`."""

    type: Literal["jog"] = "jog"
    id: Name
    z_um: float


class Stop(Value):
    """End the command in hand and those waiting: a live view with `Done`, the others with `Failed`.

    It overtakes commands, so the site drops those that have not left whole. They get no answer.
    """

    type: Literal["stop"] = "stop"


class Hello(Value):
    type: Literal["hello"] = "hello"
    protocol: int = PROTOCOL
    software: Name
    description: Description


class Status(Value):
    """The rig's pulse. Sent at once when `emergency_stop`, `aligning` or `fault` changes."""

    type: Literal["status"] = "status"
    emergency_stop: Name | None = None
    aligning: bool = False  # someone at the bench has it, and every command fails
    fault: Sentence | None = None  # why a device last failed, until a command succeeds
    shutter_open: bool = False
    z_um: float | None = None


class Frame(Value):
    """Raw uint16 counts, or the float32 mean of several in which a pixel that ever saturated stays so."""

    type: Literal["frame"] = "frame"
    id: Name
    index: NonNegativeInt
    pixels: Pixels
    z_um: float  # as read back
    exposure_ms: PositiveFloat  # as read back


class Played(Value):
    """Time stamps, from the first pattern. `pictured` lacks those for which the camera was too slow."""

    type: Literal["played"] = "played"
    id: Name
    shown_ms: tuple[NonNegativeFloat, ...] = Field(max_length=MAX_SEQUENCE_FRAMES)
    pictured: tuple[NonNegativeInt, ...] = Field(max_length=MAX_CAPTURES)  # the pattern of each `Frame`
    taken_ms: tuple[NonNegativeFloat, ...] = Field(max_length=MAX_CAPTURES)  # when its exposure began


class LiveFrame(Value):
    type: Literal["live_frame"] = "live_frame"
    id: Name
    jpeg: Bytes  # grey, linear up to full scale, pooled by maximum
    window: Window  # the part of the sensor that it shows
    histogram: tuple[NonNegativeInt, ...] = Field(max_length=256)  # equal bins up to full scale
    peak: NonNegativeFloat  # fraction of full scale; 1 is saturated
    z_um: float
    exposure_ms: PositiveFloat


class Done(Value):
    type: Literal["done"] = "done"
    id: Name


class Failed(Value):
    """`limit`: the rig refused. `device`: something broke. `stopped`: it was interrupted or locked out."""

    type: Literal["failed"] = "failed"
    id: Name
    cause: Literal["limit", "device", "stopped"]
    reason: Sentence


class Piece(Value):
    """Part of an encoded message. A `first` one drops any message that was left unfinished."""

    type: Literal["piece"] = "piece"
    data: Bytes
    first: bool
    last: bool


class Receipt(Value):
    type: Literal["receipt"] = "receipt"
    received: NonNegativeInt  # bytes of data in all pieces so far


Command = CaptureList | Load | Play | Live | Jog
Urgent = Heartbeat | Refused | Stop | Hello | Status
FromSite = Heartbeat | Refused | Stop | Command | Piece | Receipt
FromRig = Hello | Status | Frame | Played | LiveFrame | Done | Failed | Piece | Receipt

_FROM_SITE: TypeAdapter[FromSite] = TypeAdapter(Annotated[FromSite, Field(discriminator="type")])
_FROM_RIG: TypeAdapter[FromRig] = TypeAdapter(Annotated[FromRig, Field(discriminator="type")])


def encode(message: FromSite | FromRig) -> bytes:
    return pack(message)


def decode_from_site(data: bytes) -> FromSite:
    return _decode(_FROM_SITE, data)


def decode_from_rig(data: bytes) -> FromRig:
    """Raise `ProtocolError` for anything else; for a `Hello` of another version it gives the upgrade step."""
    return _decode(_FROM_RIG, data)


def _decode(adapter: TypeAdapter, data: bytes) -> Any:
    try:
        header, arrays = unpack(data)
    except ValueError as error:
        raise ProtocolError(f"This is not a message of the rig protocol: {error}.") from error
    if (protocol := header.get("protocol", PROTOCOL)) != PROTOCOL:
        raise ProtocolError(
            f"The rig speaks protocol {protocol!r:.20} and the site speaks {PROTOCOL}. On the rig PC, get "
            "the site's version of Hololab, run `pip install --upgrade ./engine`, and start the worker "
            "again."
        )
    try:
        return adapter.validate_python(header, context=arrays)
    except ValidationError as error:
        raise ProtocolError(f"Malformed message: {explain(error):.1000}") from error


def explain(error: ValidationError) -> str:
    """Return each problem with its place, on one line."""
    problems = map(FieldError.of, error.errors())
    return "; ".join(problem.naming(".".join(map(str, problem.path))).rstrip(".") for problem in problems)
