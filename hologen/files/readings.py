"""What a reader made of a file, to be shown before it is used."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T", covariant=True)

MOST_COLUMNS_LISTED = 50


@dataclass(frozen=True)
class Column:
    """A column of a table, or a variable of a MATLAB file. `used_as` is None for one that is left out."""

    heading: str
    used_as: str | None


@dataclass(frozen=True)
class Reading(Generic[T]):
    """`rows` says where in a spot list each row of an array stood, or each spot and then each disc."""

    value: T
    columns: Sequence[Column] = ()
    notes: Sequence[str] = ()
    rows: Sequence[int] = ()

    def in_words(self) -> list[str]:
        used = "; ".join(f'"{each.heading}" as {each.used_as}' for each in self.columns if each.used_as)
        left_out = ", ".join(f'"{each.heading}"' for each in self.columns if not each.used_as)
        return [*[f"Read {used}."] * bool(used), *[f"Left out {left_out}."] * bool(left_out), *self.notes]


def listed_columns(labels: Sequence[str], uses: Mapping[int, str]) -> list[Column]:
    """Every column in use, by its index, and the first of the others."""
    return [
        Column(label[:40] or f"Column {index + 1}", uses.get(index))
        for index, label in enumerate(labels)
        if index in uses or index < MOST_COLUMNS_LISTED
    ]
