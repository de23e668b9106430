"""Holding a run's measured figures against an assignment's criteria."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from labsite.courses.figures import FIGURES
from labsite.courses.spec import Criterion, Part


@dataclass(frozen=True)
class Verdict:
    criterion: str
    points: float
    passed: bool
    found: str


def wording(criterion: Criterion) -> str:
    figure = FIGURES[criterion.figure]
    goal = f"your answer to question {criterion.question}"
    if criterion.value is not None:
        goal = figure.text(criterion.value)
    test = criterion.test.replace("_", " ").replace("near", f"within {criterion.within_percent:g}% of")
    planes = f" in {criterion.planes} plane{'s' * (criterion.planes > 1)}" if criterion.planes else ""
    return criterion.label or f"{figure.title} {test} {goal}{planes}"


def judge(part: Part, figures: Mapping[str, Any], predictions: Mapping[str, float]) -> list[Verdict]:
    """`predictions` are by question number, as they stood when the run was asked for."""
    return [_verdict(criterion, figures, predictions) for criterion in part.criteria]


def _verdict(criterion: Criterion, figures: Mapping[str, Any], predictions: Mapping[str, float]) -> Verdict:
    name, text = criterion.figure, FIGURES[criterion.figure].text
    goal = predictions.get(str(criterion.question), criterion.value)
    values = [each[name] for each in (figures["by_plane"] if criterion.planes else [figures]) if name in each]
    met = sum(_meets(criterion, value, goal) for value in values) if goal is not None else 0
    if not values:
        found = "This run does not measure it"
    elif criterion.planes:
        found = f"Met in {met} of {len(values)}, from {text(min(values))} to {text(max(values))}"
    else:
        found = f"Measured {text(values[0])}"
    if criterion.question:
        found += "; no prediction" if goal is None else f"; predicted {text(goal)}"
    return Verdict(wording(criterion), criterion.points, met >= (criterion.planes or 1), found)


def _meets(criterion: Criterion, value: float, goal: float) -> bool:
    if criterion.test == "near":
        return abs(value - goal) <= abs(goal) * criterion.within_percent / 100
    return value >= goal if criterion.test == "at_least" else value <= goal
