"""Results in a form that a page can draw without knowing where they came from."""

from typing import Literal, Self

import numpy as np
from pydantic import Field, PositiveInt

from hologen.procedures.value import Value

FILM_FILE = "film.png"

# The first release stored figures without keys. Its wording is in sealed runs, so this never changes.
_KEYS_OF_STORED_LABELS = {
    "Exposure": "exposure_ms",
    "Brightest pixel": "brightest_percent",
    "Spread before feedback": "spread_before_percent",
    "Spread after feedback": "spread_after_percent",
    "Uniformity before feedback": "uniformity_before",
    "Uniformity after feedback": "uniformity_after",
    "Spot scanned": "spot",
    "Width in x (FWHM)": "width_x_um",
    "Width in y (FWHM)": "width_y_um",
    "Length in z (FWHM)": "length_z_um",
    "Focus, from its plane": "focus_offset_um",
}


class Figure(Value):
    """Programs find a figure by its `key`; the label may be reworded. Text stands for what is no number."""

    label: str
    value: float | str
    unit: str = ""
    key: str = Field(default_factory=lambda figure: _KEYS_OF_STORED_LABELS.get(figure.get("label"), ""))


class Curve(Value):
    """Named series over one x axis."""

    title: str
    x_label: str
    y_label: str
    x: list[float]
    series: dict[str, list[float]]
    caption: str = ""
    logarithmic: bool = False  # the y axis


class Map(Value):
    """`values[row][column]` at `y[row]` and `x[column]`. Rows run down."""

    title: str
    unit: str
    x_label: str
    y_label: str
    x: list[float]
    y: list[float]
    values: list[list[float]]
    caption: str = ""
    # A picture has square pixels and a scale bar. Its colours begin at zero, or have zero in their middle.
    picture: Literal["light", "signed"] | None = None

    @classmethod
    def of(cls, title: str, unit: str, values: np.ndarray, **axes: np.ndarray) -> Self:
        """The two keywords are the x and y axes, named with their units: `x_um=..., z_um=...`."""
        (x_label, x), (y_label, y) = ((_label(name), axis.tolist()) for name, axis in axes.items())
        rounded = np.round(values.astype(float), 4).tolist()
        return cls(title=title, unit=unit, x_label=x_label, y_label=y_label, x=x, y=y, values=rounded)

    def as_picture(self, picture: Literal["light", "signed"], caption: str = "") -> Self:
        return self.model_copy(update={"picture": picture, "caption": caption})


class Film(Value):
    """Camera frames in time. They are the tiles of the run's `FILM_FILE`, row by row."""

    caption: str
    columns: int = Field(gt=0)
    tile_px: tuple[PositiveInt, PositiveInt]  # width and height
    width_um: float = Field(gt=0)
    top_counts: float  # of the brightest colour
    time_ms: list[float] = Field(min_length=1)
    frames: list[int]  # the frame of the sequence that each shows, counted from 1
    traps: dict[str, list[float | None]] = {}  # power in percent of the first, where it could be measured
    # The x, y and radius of the zero order's region in a tile, if it is in view
    zero_order_px: tuple[float, float, float] | None = Field(default=None, exclude_if=lambda ring: not ring)


class Summary(Value):
    figures: tuple[Figure, ...] = ()
    curves: tuple[Curve, ...] = ()
    maps: tuple[Map, ...] = ()
    warnings: tuple[str, ...] = ()
    findings: tuple[str, ...] = ()  # what the figures mean, in plain sentences
    films: tuple[Film, ...] = Field(default=(), max_length=1, exclude_if=lambda films: not films)

    def __add__(self, other: "Summary") -> "Summary":
        return Summary(**{name: part + getattr(other, name) for name, part in self})

    def number(self, key: str) -> float | None:
        """A figure's value. None if there is no such figure, or if it is text, such as "unresolved"."""
        value = next((figure.value for figure in self.figures if figure.key == key), None)
        return None if isinstance(value, str) else value


def figures(**rows: tuple[str, float | str, str]) -> tuple[Figure, ...]:
    """Make figures from `key=(label, value, unit)`, with numbers cut to four digits."""
    return tuple(
        Figure(
            key=key, label=label, value=value if isinstance(value, str) else float(f"{value:.4g}"), unit=unit
        )
        for key, (label, value, unit) in rows.items()
    )


def _label(name: str) -> str:
    quantity, unit = name.rsplit("_", 1)
    return f"{quantity} ({unit.replace('um', 'µm')})"
