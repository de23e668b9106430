"""What a parameter scan is asked for, and its steps."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, PositiveFloat, model_validator

import hologen.reach
from hologen.errors import InputError
from hologen.procedures.bench import reach
from hologen.procedures.planning import target_of
from hologen.procedures.procedure import Job
from hologen.procedures.value import Value
from hologen.target import Spots, Target

MOST_STEPS = 2000
MOST_DESIGNS = 100
MOST_DESIGN_BYTES = 4 * 2**20  # They are kept in the run's own row.
LAST_TERM = 66
LARGEST_RAD = 100
OFFSETS = ("x_um", "y_um", "z_um")


class ParameterScanParameters(Value):
    vary: Literal["zernike_rad", "x_um", "y_um", "z_um", "power", "exposure_ms", "design"]
    values: list[float] | None = Field(None, min_length=2, max_length=MOST_STEPS, fail_fast=True)
    terms: list[Annotated[int, Field(ge=2, le=LAST_TERM)]] | None = Field(
        None, min_length=1, max_length=LAST_TERM, description="Noll's indices. Each is scanned by itself."
    )
    designs: list[Target] | None = Field(None, min_length=2, max_length=MOST_DESIGNS, fail_fast=True)
    spot: int | None = Field(
        None, ge=1, description="Only this spot changes. If this is empty, the whole pupil changes."
    )
    plane: int | None = Field(
        None, ge=1, description="The plane to capture. If this is empty, it is the first."
    )
    average: int = Field(1, ge=1, le=64)
    exposure_ms: PositiveFloat | None = Field(None, description="Automatic if empty.")

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        needed = {"design": {"designs"}, "zernike_rad": {"values", "terms"}}.get(self.vary, {"values"})
        unwanted = {"values", "terms", "designs"} - needed
        unwanted |= {"design": {"spot"}, "exposure_ms": {"exposure_ms"}}.get(self.vary, set())
        given = {name for name, value in self if value is not None}
        if missing := needed - given:
            raise ValueError(f"A scan of {self.vary} needs {' and '.join(sorted(missing))}")
        if extra := unwanted & given:
            raise ValueError(f"A scan of {self.vary} takes no {min(extra)}. Leave that out")
        if self.spot and self.plane:
            raise ValueError("A spot is captured in its own plane. Leave the plane out")
        if self.terms and len(set(self.terms)) < len(self.terms):
            raise ValueError("A Zernike term is listed twice")
        if (steps := len(self.values or ()) * len(self.terms or [0])) > MOST_STEPS:
            raise ValueError(
                f"This scan would have {steps:,} steps, and a scan may have at most {MOST_STEPS:,}"
            )
        designs_within_limit(design.model_dump_json() for design in self.designs or ())
        return self


def designs_within_limit(files: Iterable[str]) -> list[str]:
    """It takes no further target file once they are too large together."""
    taken, size = [], 0
    for text in files:
        if (size := size + len(text)) > MOST_DESIGN_BYTES:
            raise InputError(f"The designs of a scan may have at most {MOST_DESIGN_BYTES >> 20} MB together.")
        taken.append(text)
    return taken


@dataclass(frozen=True)
class Step:
    target: Target
    z_um: float  # of the plane that is captured
    spots: Spots  # that are measured, where the design has them
    value: float
    term: int = 0

    @cached_property
    def brightest_share(self) -> float:
        powers = self.target.spots.power
        return float(self.spots.power.max() / powers.sum()) if len(self.spots) else 0


def steps_of(job: Job) -> list[Step]:
    """In the order of the frames: all values of the first term, then all of the next."""
    parameters = job.parameters
    if parameters.designs:
        return [Step(each, *_watched(job, each), k) for k, each in enumerate(parameters.designs, 1)]
    target = target_of(job)
    z_um, spots = _watched(job, target)
    return [Step(target, z_um, spots, v, term) for term in parameters.terms or [0] for v in parameters.values]


def _watched(job: Job, target: Target) -> tuple[float, Spots]:
    spots, number, plane = target.spots, job.parameters.spot, job.parameters.plane or 1
    if number and number > len(spots):
        raise InputError(f"There is no spot {number} to scan. The design has {len(spots)}.")
    if number:
        return float(spots.z_um[number - 1]), spots[number - 1 : number]
    if plane > len(target.planes):
        raise InputError(f"There is no plane {plane} to capture. The design has {len(target.planes)}.")
    return target.planes[plane - 1].z_um, spots[spots.plane == plane - 1]


def offset_um(job: Job, value: float) -> list[float]:
    """By how much a step moves its spots, in x, y and z."""
    return [value * (job.parameters.vary == axis) for axis in OFFSETS]


def check(job: Job) -> None:
    parameters, setup = job.parameters, job.setup
    if parameters.designs and job.target:
        raise InputError("A scan of designs shows only those of its list. Leave the other design out.")
    if parameters.exposure_ms:
        _require_within("The exposure", [parameters.exposure_ms], *setup.bench.exposure_ms, " ms")
    for number, design in enumerate(parameters.designs or (), 1):
        try:
            reach.check(design, setup)
            _watched(job, design)
        except InputError as error:
            raise InputError(f"Design {number}: {error}") from None
    if parameters.designs:
        return
    target, values = target_of(job), parameters.values
    spots = _watched(job, target)[1]
    if parameters.spot and parameters.vary != "exposure_ms" and (target.has_areas or target.has_discs):
        raise InputError("One spot can be changed by itself only in a design that has nothing but spots.")
    if parameters.vary == "exposure_ms":
        _require_within("An exposure", values, *setup.bench.exposure_ms, " ms")
    elif parameters.vary == "zernike_rad":
        _require_within("A coefficient", values, -LARGEST_RAD, LARGEST_RAD, " rad")
    elif parameters.vary == "power":
        most = target.spots.power.sum() / spots.power[0] if parameters.spot else 1
        _require_within("A factor on the power", values, 0, most, "")
    else:
        rows = np.column_stack((spots.x_um, spots.y_um, spots.z_um))
        for value in (min(values), max(values)):
            try:
                _check_offset(job, Target.from_rows(rows) if parameters.spot else target, value)
            except InputError as error:
                raise InputError(f"At an offset of {value:g} µm: {error}") from None


def _check_offset(job: Job, target: Target, value: float) -> None:
    moved, setup = target.shifted(*offset_um(job, value)), job.setup
    if job.parameters.vary == "z_um":  # The camera stays, so its stage sets no limit.
        on_rig = moved.shifted(*setup.bench.geometry.target_offset_um)
        hologen.reach.check(on_rig, setup.optics, setup.bench.pupil_radius_um)
    else:
        reach.check(moved, setup)


def _require_within(what: str, values: list[float], low: float, high: float, unit: str) -> None:
    for value in (min(values), max(values)):
        if not low <= value <= high:
            raise InputError(f"{what} is {value:g}{unit}. It must be between {low:g} and {high:g}{unit}.")
