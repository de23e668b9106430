"""Charts as SVG that needs no script and no style sheet. In a page, its text takes the page's colour."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle

from django.utils.html import escape
from django.utils.safestring import SafeString

from hologen.analysis.window import rounded_down

WIDTH = 400
# Those of static/site/charts.js
COLOURS = ("#1f9e6a", "#d9822b", "#4a8fe0", "#b266c9", "#8a9490", "#d1495b")
_SHAPES = ("m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "m-6 0l6-6 6 6-6 6z", "m-4-4h8v8h-8z", "m-6 4l6-10 6 10z")
_LINE, _ROW, _PLOT_HEIGHT, _LETTER_WIDTH = 18, 36, 180, 6.6
_MOST_LETTERS, _MOST_MARKERS = 56, 40

Points = Sequence[tuple[float, float]]


@dataclass(frozen=True)
class Chart:
    title: str
    simulated: bool
    shapes: str
    height: float

    def inline(self) -> str:
        """Whoever shows it gives its title, and says that it is simulated."""
        return self._svg(self.shapes, self.height, 'class="drawn"')

    def file(self) -> str:
        """Dark on white, with its title."""
        title = f"{self.title} (simulated rig)" if self.simulated else self.title
        height, heading = self.height + 2 * _LINE, _text(8, _LINE, title, 'font-weight="600" font-size="14"')
        shapes = f'<rect width="100%" height="100%" fill="#fff"/>{heading}'
        shapes += f'<g transform="translate(0 {1.5 * _LINE})">{self.shapes}</g>'
        return self._svg(shapes, height, f'width="{WIDTH}" height="{height}" color="#171c1a"')

    def _svg(self, shapes: str, height: float, attributes: str) -> str:
        return SafeString(
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" {attributes} role="img" '
            f'aria-label="{_plain(self.title)}" font-family="system-ui, sans-serif" font-size="12" '
            f'fill="currentColor">{shapes}</svg>'
        )


@dataclass(frozen=True)
class _Axis:
    ticks: list[float]
    start: float
    end: float

    @classmethod
    def over(cls, values: Sequence[float], start: float, end: float) -> "_Axis":
        """From a round number below the values to one above them."""
        low, high = min(values), max(values)
        step = rounded_down(max((high - low) / 2, abs(high) / 2000) or 1)
        first, last = int(low // step), -int(-high // step)
        return cls([k * step for k in range(first, max(last, first + 1) + 1)], start, end)

    def at(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + share * (self.end - self.start), 1)


def _plain(words: str) -> str:
    """XML allows no control characters."""
    return escape("".join(filter(str.isprintable, words)))


def _text(x: float, y: float, words: str, attributes: str = "") -> str:
    words = words if len(words) <= _MOST_LETTERS else f"{words[: _MOST_LETTERS - 1]}…"
    return f'<text x="{x}" y="{y}" {attributes}>{_plain(words)}</text>'


def _tick(x: float, y: float, value: float, anchor: str = "middle") -> str:
    return _text(x, y, f"{value:,g}".replace("-", "−"), f'text-anchor="{anchor}"')


def _rule(x1: float, y1: float, x2: float, y2: float) -> str:
    return f'<path d="M{x1} {y1}L{x2} {y2}" stroke="currentColor" stroke-opacity="0.2"/>'


def _marker(x: float, y: float, series: int) -> str:
    """Series differ in shape too, for a print in grey."""
    shape, colour = _SHAPES[series % len(_SHAPES)], COLOURS[series % len(COLOURS)]
    fill = "none" if series else colour
    return f'<path d="M{x} {y}{shape}" fill="{fill}" stroke="{colour}" stroke-width="1.5"/>'


def _legend(names: Iterable[tuple[int, str]]) -> tuple[str, float]:
    """Its shapes and its height. Each name comes with the number of its series."""
    shapes, x, y = [], 8.0, _LINE
    for series, name in names:
        width = 30 + _LETTER_WIDTH * min(len(name), _MOST_LETTERS)
        if x > 8 and x + width > WIDTH:
            x, y = 8, y + _LINE
        shapes.append(_marker(x + 6, y - 4, series) + _text(x + 18, y, name))
        x += round(width)
    return "".join(shapes), y + 10


def dot_chart(
    title: str,
    simulated: bool,
    rows: Sequence[str],
    series: Mapping[str, Sequence[float | None]],
    words: Callable[[float], str],
) -> Chart:
    """A row for each name, with a marker of each series. `words` writes the first series' values.

    A series with no values is left out, but keeps its marker from the others, so that all charts agree.
    """
    shown = [(k, name) for k, name in enumerate(series) if any(v is not None for v in series[name])]
    legend, top = _legend(shown)
    axis = _Axis.over([v for values in series.values() for v in values if v is not None], 20, WIDTH - 80)
    bottom, shapes = top + _ROW * len(rows), [legend]
    for row, (name, *values) in enumerate(zip(rows, *series.values(), strict=True)):
        y = top + _ROW * row + 25
        shapes += [_text(8, y - 12, name), _rule(axis.start, y, axis.end, y)]
        shapes += [_marker(axis.at(v), y, k) for k, v in enumerate(values) if v is not None]
        first = "–" if (value := values[shown[0][0]]) is None else words(value)
        shapes.append(_text(WIDTH - 8, y + 4, first, 'text-anchor="end" font-weight="600"'))
    for tick in axis.ticks:
        x = axis.at(tick)
        shapes += [_rule(x, bottom, x, bottom + 6), _tick(x, bottom + _LINE, tick)]
    return Chart(title, simulated, "".join(shapes), bottom + _LINE + 6)


def line_chart(
    title: str, simulated: bool, x_label: str, y_label: str, series: Mapping[str, Points]
) -> Chart:
    legend, top = _legend(enumerate(series))
    top, bottom = top + _LINE + 6, top + _LINE + 6 + _PLOT_HEIGHT
    xs, ys = zip(*(point for points in series.values() for point in points), strict=True)
    across, up = _Axis.over(xs, 64, WIDTH - 24), _Axis.over(ys, bottom, top)
    shapes = [legend, _text(8, top - 12, y_label), *_lines(series, across, up)]
    for tick in up.ticks:
        y = up.at(tick)
        shapes += [_rule(across.start, y, across.end, y), _tick(across.start - 10, y + 4, tick, "end")]
    shapes += [_tick(across.at(tick), bottom + _LINE, tick) for tick in across.ticks]
    shapes.append(_text((across.start + across.end) / 2, bottom + 2 * _LINE, x_label, 'text-anchor="middle"'))
    return Chart(title, simulated, "".join(shapes), bottom + 2 * _LINE + 8)


def _lines(series: Mapping[str, Points], across: _Axis, up: _Axis) -> Iterator[str]:
    for k, (points, colour) in enumerate(zip(series.values(), cycle(COLOURS), strict=False)):
        places = [(across.at(x), up.at(y)) for x, y in sorted(points)]
        # Several values at one place, as of several seeds, are no curve.
        if joined := len(dict(points)) == len(points):
            path = " ".join(f"{x},{y}" for x, y in places)
            yield f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>'
        if len(places) <= _MOST_MARKERS or not joined:
            yield from (_marker(x, y, k) for x, y in places)
