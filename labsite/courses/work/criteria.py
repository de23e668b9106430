"""Holding a run's measured figures against an assignment's criteria."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from hologen.analysis.figures.coursework import ANSWER, key_of
from labsite.courses.spec import FIGURES, Criterion, Part


@dataclass(frozen=True)
class Verdict:
    """One that `waits` has met its own goal, in a part whose points come only when all goals are met."""

    criterion: str
    points: float
    passed: bool
    found: str
    waits: bool = False


def wording(criterion: Criterion) -> str:
    if criterion.figure == ANSWER:
        return criterion.label or f"Your answer to question {criterion.question} is right"
    figure = FIGURES[criterion.figure]
    goal = f"your answer to question {criterion.question}"
    if criterion.value is not None:
        goal = _text(criterion.value, figure.unit)
    margin = _text(criterion.within, figure.unit) if criterion.within else f"{criterion.within_percent:g}%"
    test = criterion.test.replace("_", " ").replace("near", f"within {margin} of")
    planes = f" in {criterion.planes} plane{'s' * (criterion.planes > 1)}" if criterion.planes else ""
    return criterion.label or f"{_naming_spot(figure.label, criterion)} {test} {goal}{planes}"


def judge(part: Part, figures: Mapping[str, Any], predictions: Mapping[str, float]) -> list[Verdict]:
    """`predictions` are by question number, as they stood when the run was asked for."""
    verdicts = [
        _of_answer(each, predictions) if each.figure == ANSWER else _of_figure(each, figures, predictions)
        for each in part.criteria
    ]
    if part.all_or_nothing and not all(each.passed for each in verdicts):
        return [replace(each, passed=False, waits=each.passed) for each in verdicts]
    return verdicts


def _text(value: float, unit: str = "") -> str:
    number = f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return f"{number} {unit}".strip().replace("-", "−")


def _naming_spot(words: str, criterion: Criterion) -> str:
    return words.format(spot=f"spot {criterion.spot}" if criterion.spot else "the first spot")


def _of_answer(criterion: Criterion, predictions: Mapping[str, float]) -> Verdict:
    assert criterion.value is not None
    answer = predictions.get(str(criterion.question))
    passed = answer is not None and _meets(criterion, answer, criterion.value)
    found = "Not answered before the run" if answer is None else f"Answered {_text(answer)}"
    return Verdict(wording(criterion), criterion.points, passed, found)


def _of_figure(criterion: Criterion, figures: Mapping[str, Any], predictions: Mapping[str, float]) -> Verdict:
    figure, key = FIGURES[criterion.figure], key_of(criterion.figure, criterion.spot or 1)
    goal, text = predictions.get(str(criterion.question), criterion.value), partial(_text, unit=figure.unit)
    values = [each[key] for each in (figures["by_plane"] if criterion.planes else [figures]) if key in each]
    if saturated := figures.get("saturated") and (figure.of_power or not values):
        values = []
    met = sum(_meets(criterion, value, goal) for value in values) if goal is not None else 0
    if saturated:
        found = "Not measured: the camera was saturated, so the run needs a shorter exposure"
    elif not values:
        found = f"Not measured: it needs {_naming_spot(figure.needs, criterion)}"
    elif criterion.planes:
        found = f"Met in {met} of {len(values)} planes, from {text(min(values))} to {text(max(values))}"
    else:
        found = f"Measured {text(values[0])}"
    if criterion.question:
        found += "; no prediction" if goal is None else f"; predicted {text(goal)}"
    return Verdict(wording(criterion), criterion.points, met >= (criterion.planes or 1), found)


def _meets(criterion: Criterion, value: float, goal: float) -> bool:
    if criterion.test == "near":
        return abs(value - goal) <= (criterion.within or abs(goal) * criterion.within_percent / 100)
    return value >= goal if criterion.test == "at_least" else value <= goal


def flaw(criterion: Criterion) -> str:
    """Why no run could ever pass it, if none could."""
    figure, value = FIGURES[criterion.figure], criterion.value
    if criterion.test == "near" and value == 0 and not criterion.within and criterion.figure != ANSWER:
        return "A percentage of the value 0 leaves no margin. Give the margin in the figure's own unit."
    if criterion.test != "at_most" and value is not None and value > figure.most:
        return f"{figure.name} is never above {figure.most:g}, so it cannot reach {value:g}."
    return ""
