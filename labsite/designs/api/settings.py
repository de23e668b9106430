"""What belongs to a design but not to its target: the options of its runs, and its backdrop."""

from typing import Annotated

from django.http import HttpRequest
from ninja import Router, Schema
from pydantic import Field, FiniteFloat

from hologen.quantities import Position, Size
from hologen.target import MAX_SPOTS
from labsite.accounts.access import person
from labsite.designs.access import design_for
from labsite.designs.backdrops import BackdropImage
from labsite.designs.models import Design, DesignSettings

router = Router(tags=["designs"])

Count = Annotated[int, Field(ge=0, lt=2**32)]


class Backdrop(BackdropImage):
    pixel_um: Size = Field(description="Of the original")
    x_um: Position = Field(description="Of its centre")
    y_um: Position


class EditorOptions(Schema):
    """As the editor's form holds them. They are checked when a run is asked for."""

    method: str = Field("network", pattern=r"^[\w+-]{1,64}$")
    weights: str | None = Field(None, pattern=r"^[0-9a-f]{0,64}$", description="Their id or SHA-256")
    seed: Count = 0
    feedback: Count | None = None
    frames: Count | None = None
    averages: Count | None = None
    exposure_ms: FiniteFloat | None = None
    scan: bool | None = None
    spot: Count | None = None
    steps: Count | None = None
    range_um: FiniteFloat | None = None
    dwell_ms: FiniteFloat | None = None
    empty: list[FiniteFloat] | None = Field(
        None, max_length=MAX_SPOTS, description="Spots that a move fades out"
    )


class Settings(Schema):
    options: EditorOptions | None = None
    backdrop: Backdrop | None = None


def settings_of(design: Design) -> Settings:
    stored = DesignSettings.objects.filter(design=design).values("options", "backdrop").first()
    return Settings.model_validate(stored or {})


@router.get("designs/{int:design_id}/settings", response=Settings)
def get_settings(request: HttpRequest, design_id: int) -> Settings:
    """The options with which the editor runs a design, and the image that it shows behind it."""
    return settings_of(design_for(person(request), design_id))


@router.patch("designs/{int:design_id}/settings", response={204: None})
def change_settings(request: HttpRequest, design_id: int, changes: Settings) -> None:
    """A part that is left out stays as it is, and null removes it."""
    design = design_for(person(request), design_id, "edit")
    given = changes.model_dump(mode="json", include=changes.model_fields_set)
    DesignSettings.objects.update_or_create(design=design, defaults=given)
