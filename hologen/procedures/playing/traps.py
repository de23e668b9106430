"""Each trap's power through a move.

Neighbours interfere with a trap, by phases that change on the way. The counts round it may swing by a third
while its depth stays the same. Each picture is therefore read with the model of its own frame.
"""

from dataclasses import replace

import numpy as np

from hologen.procedures.bench.frames import Frame
from hologen.procedures.bench.measuring import develop
from hologen.procedures.bench.photometry import measure_spots
from hologen.procedures.bench.prediction import Prediction
from hologen.procedures.planning import target_of
from hologen.procedures.playing.film import Filming
from hologen.procedures.playing.timing import picture_times_ms, result_of, table
from hologen.procedures.procedure import Job, Result, Taken
from hologen.procedures.summary import Summary, figures
from hologen.target import Plane, Spots, Target

MOST_DRAWN = 200
_DIMMED_PERCENT = 90


def places_um(spots: Spots) -> np.ndarray:
    return np.column_stack((spots.x_um, spots.y_um, spots.z_um))


def spanning(z_um: np.ndarray) -> Target:
    """An empty target, which tells a `Prediction` at which depths it must hold."""
    return Target(planes=tuple(Plane(z_um=each) for each in sorted({float(z_um.min()), float(z_um.max())})))


def result(job: Job, taken: Taken, kept: np.ndarray, z_um: float) -> Result:
    setup, spots = job.setup, target_of(job).spots
    keys = np.array([places_um(key.spots) for key in target_of(job).key_frames])
    depths = spanning(np.append(keys[..., 2], z_um))
    filming, counts = Filming(setup, z_um, len(taken.frames)), np.full((len(taken.frames), len(kept)), np.nan)
    for index, frame in enumerate(taken.frames):
        filming.add(frame, develop(frame, setup))
        along = taken.notes["along"][frame.capture.pattern]
        leg = min(int(along), len(keys) - 2)
        x_um, y_um, depth_um = (keys[leg] + (along - leg) * (keys[leg + 1] - keys[leg]))[kept].T
        model = Prediction(depths, taken.phases[frame.capture.pattern], setup)
        counts[index, kept] = _powers(
            replace(spots[kept], x_um=x_um, y_um=y_um, z_um=depth_um), model, frame, z_um
        )
    first = np.where(counts[0] > 0, counts[0], np.nan)
    percent = 100 * counts / first
    lowest = np.fmin.reduce(percent)
    followed = np.flatnonzero(kept & np.isfinite(lowest))
    drawn = np.sort(followed[np.argsort(lowest[followed])[:MOST_DRAWN]])
    played = result_of(taken, filming, {f"Trap {k + 1}": percent[:, k] for k in drawn})
    columns = {f"trap_{k + 1}_percent": percent[:, k].round(2) for k in np.flatnonzero(kept)}
    powers = table(
        setup.bench,
        time_ms=picture_times_ms(taken, filming.patterns),
        frame=np.add(filming.patterns, 1),
        **columns,
    )
    summary = _summary(percent[:, kept], np.flatnonzero(kept) + 1, filming.patterns) + played.summary
    return replace(played, summary=summary, files=played.files | {"traps.csv": powers})


def _powers(spots: Spots, model: Prediction, frame: Frame, z_um: float) -> np.ndarray:
    """NaN stands for a trap that is out of focus, saturated, too dim, or too near other light."""
    sharp = abs(spots.z_um - z_um) <= model.setup.optics.depth_of_focus_um / 2
    seen = replace(spots, z_um=np.where(sharp, z_um, spots.z_um), plane=np.where(sharp, 0, 1))
    of_plane = replace(frame, capture=frame.capture.model_copy(update={"plane": 0}))
    return measure_spots(seen, model, [of_plane], model.powers(spots)).counts


def _summary(percent: np.ndarray, numbers: np.ndarray, patterns: list[int]) -> Summary:
    """`percent` has a row for each picture, and a column for each kept trap."""
    warnings, rows = [], figures(kept_traps=("Occupied traps", len(numbers), ""))
    if np.isfinite(percent).any():
        picture, trap = np.unravel_index(np.nanargmin(percent), percent.shape)
        lowest = percent[picture, trap]
        rows += figures(lowest_power_percent=("Dimmest trap", lowest, "% of its power at the start"))
        if dimmed := (percent < _DIMMED_PERCENT).any(axis=0).sum():
            warnings.append(
                f"{dimmed:,} of the traps fell below {_DIMMED_PERCENT}% of their power at the start. "
                f"The lowest was trap {numbers[trap]:,}, with {lowest:.0f}% in frame "
                f"{patterns[picture] + 1:,}."
            )
    if unknown := np.isnan(percent).any(axis=0).sum():
        warnings.append(
            f"{unknown:,} of the traps could not be measured in some pictures. That happens if a "
            "trap is out of the camera's plane, saturated, too dim, or near another trap or the zero "
            "order."
        )
    if patterns[0]:
        warnings.append(
            "The camera missed the first frame, so the traps were not measured at the very start of the move."
        )
    finding = "The run's method solved the first key frame. The method “wgs” solved the frames after it."
    return Summary(figures=rows, warnings=tuple(warnings), findings=(finding,))
