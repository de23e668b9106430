"""Results in a form that a page can draw without knowing where they came from."""

from typing import Self

import numpy as np

from hologen.procedures.value import Value


class Figure(Value):
    label: str
    value: float | str
    unit: str = ""


class Curve(Value):
    """Named series over one x axis."""

    title: str
    x_label: str
    y_label: str
    x: list[float]
    series: dict[str, list[float]]


class Map(Value):
    """`values[row][column]` at `y[row]` and `x[column]`. Rows run down."""

    title: str
    unit: str
    x_label: str
    y_label: str
    x: list[float]
    y: list[float]
    values: list[list[float]]

    @classmethod
    def of(cls, title: str, unit: str, values: np.ndarray, **axes: np.ndarray) -> Self:
        """The two keywords are the x and y axes, named with their units: `x_um=..., z_um=...`."""
        (x_label, x), (y_label, y) = ((_label(name), axis.tolist()) for name, axis in axes.items())
        rounded = np.round(values.astype(float), 4).tolist()
        return cls(title=title, unit=unit, x_label=x_label, y_label=y_label, x=x, y=y, values=rounded)


class Summary(Value):
    figures: tuple[Figure, ...] = ()
    curves: tuple[Curve, ...] = ()
    maps: tuple[Map, ...] = ()
    warnings: tuple[str, ...] = ()

    def __add__(self, other: "Summary") -> "Summary":
        return Summary(**{name: part + getattr(other, name) for name, part in self})


def figures(*rows: tuple[str, float | str, str]) -> tuple[Figure, ...]:
    """Make figures from rows of label, value and unit, with numbers cut to four digits."""
    return tuple(
        Figure(label=label, value=value if isinstance(value, str) else float(f"{value:.4g}"), unit=unit)
        for label, value, unit in rows
    )


def _label(name: str) -> str:
    quantity, unit = name.rsplit("_", 1)
    return f"{quantity} ({unit.replace('um', 'µm')})"
