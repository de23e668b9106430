"""How a run is asked for: by a procedure's name, or by the short options of the commonest ones."""

from typing import Annotated, Any, Self

from pydantic import Field

from hologen.errors import InputError
from hologen.procedures.capture import CAPTURE
from hologen.procedures.feedback import FEEDBACK
from hologen.procedures.own_feedback import OWN_FEEDBACK
from hologen.procedures.own_phase import OWN_PHASE
from hologen.procedures.replay import REPLAY
from hologen.procedures.scan import SCAN
from hologen.procedures.value import Value


class Options(Value):
    """The procedures check the ranges of their own parameters."""

    method: str = Field(
        "network", description="The algorithm. For uploaded phases, give your own name for what made them"
    )
    seed: int = Field(0, ge=0, lt=2**32)
    procedure: str | None = Field(
        None, description="The kind of run. If it is left out, the options below, such as feedback, choose it"
    )
    parameters: dict[str, Any] = Field({}, description="The parameters of that procedure")
    feedback: int = Field(0, ge=0, description="Rounds of camera feedback")
    averages: int | None = Field(None, description="Frames to average; the procedure chooses if left out")
    exposure_ms: float | None = Field(None, description="The camera's exposure in ms; automatic if left out")
    scan: dict[str, float] | None = Field(
        None,
        description="Asks for a fine z scan. "
        "Give any of spot, range_um and steps, or an empty object for the defaults",
    )
    frames: int | None = Field(
        None, description="The number of holograms that are shown in turn; one if left out"
    )
    corrected: bool | None = Field(
        None, description="If true, uploaded phases go to the SLM without the rig's corrections"
    )
    z_um: list[float] | float | None = Field(
        None, description="The depths at which to capture uploaded phases that have no design"
    )
    window: dict[str, int] | None = Field(
        None,
        description="The part of the sensor to keep, for uploaded phases with no design: left, "
        "top, width and height",
    )

    weights: (
        Annotated[int, Field(ge=1, lt=2**63)] | Annotated[str, Field(pattern="^[0-9a-f]{64}$")] | None
    ) = Field(None, description="The id or SHA-256 of weights for the method; the shipped ones if left out")

    def chosen(self, uploaded: bool = False) -> tuple[str, dict[str, Any]]:
        """The procedure's name and its parameters."""
        plain = OWN_PHASE.name if uploaded else CAPTURE.name
        name, short = plain, {"average": self.averages, "exposure_ms": self.exposure_ms}
        of_uploads = _given({"corrected": self.corrected, "z_um": self.z_um, "window": self.window})
        if of_uploads and not uploaded:
            raise InputError(f"The option {min(of_uploads)} is for uploaded phases. Leave it out.")
        if uploaded and (self.feedback or self.scan is not None or self.frames):
            raise InputError(
                "An uploaded phase is shown as it is, so it cannot have feedback, a z scan or several "
                "holograms in turn."
            )
        short |= of_uploads | {"frames": None if self.frames == 1 else self.frames}
        if self.feedback and self.scan is not None:
            raise InputError("A run has either camera feedback or a z scan. Ask for one of them.")
        if self.feedback:
            name, short = FEEDBACK.name, short | {"rounds": self.feedback}
        elif self.scan is not None:
            name, short = SCAN.name, short | self.scan
        if not (self.procedure or self.parameters):
            return name, _given(short)
        if not self.procedure or name != plain or _given(short):
            raise InputError(
                "Give either procedure and parameters, or short options such as feedback, but not both."
            )
        return self.procedure, self.parameters

    @classmethod
    def of(cls, name: str, parameters: dict[str, Any], **solver: Any) -> Self:
        """What would solve such a run again, in short options where those can say it."""
        if name == OWN_PHASE.name:  # The lab's own methods can only capture its design.
            name = CAPTURE.name
        if name not in (CAPTURE.name, FEEDBACK.name, SCAN.name, REPLAY.name, OWN_FEEDBACK.name):
            return cls(procedure=name, parameters=parameters, **solver)
        rest = _given(parameters)
        return cls(
            feedback=rest.pop("rounds", 0),
            averages=rest.pop("average", None),
            exposure_ms=rest.pop("exposure_ms", None),
            frames=rest.pop("frames", None),
            scan=rest if name == SCAN.name else None,
            **solver,
        )


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
