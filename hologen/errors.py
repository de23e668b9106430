"""Bad input, reported in the lab's words."""

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

Model = TypeVar("Model", bound=BaseModel)

_NUMBERED = {"planes": "plane", "spots": "spot", "pictures": "picture", "dark": "dark region"}


class InputError(ValueError):
    """A target, a file or an option that cannot be used. The message says why."""


def checked(model: type[Model], data: Any) -> Model:
    """Validate plain data, or JSON as text or bytes, and name the first fault."""
    try:
        if isinstance(data, str | bytes):
            return model.model_validate_json(data)
        return model.model_validate(data)
    except ValidationError as error:
        first = error.errors(include_url=False)[0]
        reason = first["msg"].removeprefix("Value error, ").rstrip(".")
        place = _place(first["loc"])
        message = f"{place}: {reason[0].lower()}{reason[1:]}." if place else f"{reason}."
        raise InputError(message) from None


def _place(location: tuple[int | str, ...]) -> str:
    """Turn ("planes", 0, "spots", 2, "x_um") into "Plane 1, spot 3, x_um"."""
    words: list[str] = []
    for step in location:
        if isinstance(step, int) and words:
            noun = _NUMBERED.get(words[-1], words[-1])
            words[-1] = f"{noun.capitalize() if len(words) == 1 else noun} {step + 1}"
        else:
            words.append(str(step)[:40])
    return ", ".join(words)
