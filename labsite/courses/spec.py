"""What an assignment asks for: its parts, their criteria and its questions. Numbers count from 1."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, field_validator, model_validator

import hologen
from hologen.analysis.figures.coursework import ANSWER, NAMED_SPOTS, markable
from hologen.target import Plane, Target
from labsite.accounts.schemas import Line

MOST_QUESTIONS = 30
FIGURES = markable()
# PostgreSQL cannot store a NUL.
Words = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[^\x00]*$")]
Id = Annotated[int, Field(ge=1, lt=2**63)]
Points = Annotated[float, Field(ge=0, le=1000)]


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Criterion(Value):
    figure: str = Field(description=", ".join(FIGURES))
    test: Literal["at_least", "at_most", "near"] = "at_least"
    value: float | None = None
    question: int | None = Field(None, ge=1, description="Its answer is the goal, in place of a value")
    within_percent: float = Field(2, gt=0, le=100)
    within: float | None = Field(None, gt=0, description="In the figure's unit, in place of the percentage")
    spot: int | None = Field(None, ge=1, le=NAMED_SPOTS, description="Its number; the first if left out")
    planes: int | None = Field(None, ge=1, le=1000, description="So many planes must each meet the goal")
    points: Points = 1
    label: Line = Field("", description="Students read this in place of the goal, which stays hidden")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (figure := FIGURES.get(self.figure)) is None:
            raise ValueError(f"There is no figure {self.figure[:40]!r}. Choose from {', '.join(FIGURES)}")
        if self.figure == ANSWER:
            if self.value is None or self.question is None:
                raise ValueError("To check an answer, give the number of its question and the right value")
        elif (self.value is None) == (self.question is None):
            raise ValueError("Give either a value or the number of a question, but not both")
        if self.planes and not figure.by_plane:
            raise ValueError(f"{figure.name} is not measured plane by plane")
        if self.spot and not figure.by_spot:
            raise ValueError(f"{figure.name} is not measured spot by spot")
        return self


class Solution(Value):
    target: Target | None = Field(None, description="The starter design if left out")
    method: str = "network"
    feedback: int = Field(0, ge=0)


class Part(Value):
    """One design, of which one run is submitted."""

    title: Line = Field(min_length=1)
    starter: Target = Target(planes=(Plane(z_um=0),))
    may_change: Literal["anything", "depths", "nothing"] = "anything"
    methods: tuple[str, ...] = Field(tuple(hologen.METHODS), min_length=1, max_length=len(hologen.METHODS))
    own_phase: bool = Field(False, description="Students upload a phase, and use none of the methods")
    feedback: int = Field(0, ge=0, le=30, description="The most rounds of camera feedback")
    criteria: tuple[Criterion, ...] = Field((), max_length=20)
    all_or_nothing: bool = Field(False, description="A run earns points only if it meets every criterion")
    solution: Solution | None = None

    @field_validator("methods")
    @classmethod
    def _known(cls, methods: tuple[str, ...]) -> tuple[str, ...]:
        if not set(methods) <= set(hologen.METHODS):
            raise ValueError(f"Choose from {', '.join(hologen.METHODS)}")
        return tuple(method for method in hologen.METHODS if method in methods)

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.own_phase and (self.scans or self.feedback):
            raise ValueError(
                "An uploaded phase is shown as it is, so this part can have no feedback rounds and no "
                "criterion on the focus"
            )
        if self.scans and self.feedback:
            raise ValueError(
                "A criterion on the focus needs a z scan, so this part can have no feedback rounds"
            )
        return self

    @property
    def scans(self) -> bool:
        return any(FIGURES[criterion.figure].scanned for criterion in self.criteria)

    @property
    def predictions(self) -> list[int]:
        return sorted({criterion.question for criterion in self.criteria if criterion.question})

    @property
    def points(self) -> float:
        return sum(criterion.points for criterion in self.criteria)


class Question(Value):
    prompt: Words = Field(min_length=1, max_length=2000, description="Markdown")
    kind: Literal["text", "number"] = "text"
    points: Points = Field(0, description="For the marker to give")
    solution: Words = Field("", max_length=4000)


class Spec(Value):
    parts: tuple[Part, ...] = Field(min_length=1, max_length=10)
    questions: tuple[Question, ...] = Field((), max_length=MOST_QUESTIONS)

    @model_validator(mode="after")
    def _predictions_exist(self) -> Self:
        numeric = {number for number, asked in enumerate(self.questions, 1) if asked.kind == "number"}
        for part in self.parts:
            if missing := set(part.predictions) - numeric:
                raise ValueError(f"“{part.title}” uses question {min(missing)}, which must ask for a number")
        return self

    @property
    def points(self) -> float:
        return round(sum(each.points for each in self.parts) + sum(each.points for each in self.questions), 2)

    def unmarked(self, question_points: Mapping[str, float]) -> list[int]:
        """The numbers of the questions that are worth points, and have been given none, not even 0."""
        questions = enumerate(self.questions, 1)
        return [number for number, asked in questions if asked.points and str(number) not in question_points]
