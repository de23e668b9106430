"""Bad input, reported in the lab's words."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

Model = TypeVar("Model", bound=BaseModel)

# The largest target has 1,200,000 values in 200,000 objects.
MAX_JSON_VALUES, MAX_JSON_OBJECTS = 1_500_000, 400_000
# pydantic lists all faults or none, at a kilobyte each.
_MOST_LISTED = 20_000
_NUMBERED = {
    "planes": "plane",
    "spots": "spot",
    "pictures": "picture",
    "dark": "dark region",
    "discs": "disc",
    "shapes": "shape",
    "moves": "move",
    "parts": "part",
    "questions": "question",
    "criteria": "criterion",
    "tags": "tag",
    "guests": "guest",
    "runs": "run",
    "seeds": "seed",
    "methods": "method",
    "files": "file",
}
# For each of pydantic's kinds of fault, what is said after the field's name. The first that matches is taken.
_COMPLAINTS = {
    "missing.*|union_tag_not_found": "is missing",
    "extra_forbidden|unexpected_.*": "is not a known field",
    "greater_than": "must be more than {gt}",
    "greater_than_equal": "must be at least {ge}",
    "less_than": "must be less than {lt}",
    "less_than_equal": "must be at most {le}",
    "multiple_of": "must be a multiple of {multiple_of}",
    "finite_number": "must be a finite number",
    "int_.*": "must be a whole number",
    "(float|decimal)_.*": "must be a number",
    "bool_.*": "must be true or false",
    "(string|bytes)_too_short": "needs at least {min_length} characters",
    "(string|bytes)_too_long": "may have at most {max_length} characters",
    "string_pattern_mismatch": "has characters, or a form, that are not allowed",
    "(string|bytes)_.*": "must be text",
    "too_short": "needs at least {min_length} entries",
    "too_long": "may have at most {max_length} entries",
    "(list|tuple|set|frozen_set|iterable)_type": "must be a list",
    "(dict|mapping|model|model_attributes|dataclass)_type": "must be an object with named fields",
    "literal_error|enum": "must be {expected}",
    "union_tag_invalid": "must be of one of the kinds {expected_tags}",
    "timezone_aware": "needs a time zone, as in 2027-03-01T09:00+01:00",
    "datetime_.*": "must be a date and a time, such as 2027-03-01T09:00+01:00",
    "date_.*": "must be a date, such as 2027-03-01",
    "time_(type|parsing)": "must be a time of day, such as 09:00",
    "zoneinfo_str": "must be a time zone, such as Europe/Berlin",
    "uuid_.*": "must be a UUID",
    "url_.*": "must be a web address, such as https://example.org",
    "json_invalid": "is not valid JSON: {error}",
}
# pydantic puts the member of a union that it tried into a fault's place.
_TYPE_NAME = re.compile(r"int|float|str|bool|constrained-\w+|.*\[.*\]")


class InputError(ValueError):
    """A target, a file or an option that cannot be used. The message says why."""


class FieldError(InputError):
    """One field's value cannot be used. A page puts the field's label in the place of `subject`.

    The complaint is the rest of a sentence, such as "must be at most 20", or a whole one after ": ".
    """

    def __init__(self, field: str | Sequence[int | str], complaint: str) -> None:
        super().__init__(field, complaint)
        self.path = tuple(field.split(".") if isinstance(field, str) else field)
        self.complaint = complaint.rstrip(".")

    @classmethod
    def of(cls, fault: Mapping[str, Any], skipped: int = 0) -> "FieldError":
        """From one of pydantic's faults, without the first steps of its place."""
        path = [step for step in fault["loc"][skipped:] if not _TYPE_NAME.fullmatch(str(step))]
        return cls(path, _complaint(fault))

    @property
    def subject(self) -> str:
        """Such as "Plane 1, spot 3, x_um" for ("planes", 0, "spots", 2, "x_um")."""
        words: list[str] = []
        for step in self.path:
            if isinstance(step, int) and words:
                noun = _NUMBERED.get(words[-1], f"{words[-1]}, entry")
                words[-1] = f"{noun.capitalize() if len(words) == 1 and ',' not in noun else noun} {step + 1}"
            else:
                words.append(str(step)[:40])
        return ", ".join(words)

    def naming(self, subject: str) -> str:
        """The message, with the field called as its reader knows it."""
        if not self.complaint.startswith(": "):
            return f"{subject or 'It'} {self.complaint}."
        sentence = self.complaint[2:]
        return f"{subject}: {sentence[:1].lower()}{sentence[1:]}." if subject else f"{sentence}."

    def __str__(self) -> str:
        return self.naming(self.subject)


def check_json_size(text: str | bytes) -> None:
    """Counting is far cheaper than building millions of values only to refuse them."""
    marks: Any = ",[{" if isinstance(text, str) else b",[{"
    commas, lists, objects = map(text.count, marks)
    if commas + lists + objects > MAX_JSON_VALUES or objects > MAX_JSON_OBJECTS:
        raise InputError(
            f"JSON may hold at most {MAX_JSON_VALUES:,} values and {MAX_JSON_OBJECTS:,} objects."
        )


def checked(model: type[Model], data: Any) -> Model:
    """Validate plain data, or JSON as text or bytes, and name the first fault."""
    try:
        if isinstance(data, str | bytes):
            check_json_size(data)
            return model.model_validate_json(data)
        return model.model_validate(data)
    except ValidationError as error:
        if error.error_count() > _MOST_LISTED:
            raise InputError(f"It has {error.error_count():,} unknown or faulty fields.") from None
        raise FieldError.of(error.errors(include_url=False)[0]) from None


def _complaint(fault: Mapping[str, Any]) -> str:
    words = next((words for kind, words in _COMPLAINTS.items() if re.fullmatch(kind, fault["type"])), None)
    if words is None:
        return f": {fault['msg'].removeprefix('Value error, ')}"
    limits = fault.get("ctx", {})
    if limits.get("min_length") == 1:
        return "may not be empty"
    return words.format_map(
        {key: f"{limit:,.15g}" if isinstance(limit, int | float) else limit for key, limit in limits.items()}
    )
