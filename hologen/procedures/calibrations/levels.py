"""Grey level to phase, by phase-shifting interferometry.

A few large blocks of the SLM step through the grey levels together, while the rest shows fixed noise. Every
pixel of the camera then follows a sine of the blocks' phase. Pixel crosstalk touches only their edges.
"""

import numpy as np
from pydantic import Field

from hologen.procedures.bench import exposure
from hologen.procedures.bench.frames import Crop
from hologen.procedures.bench.measuring import Image, develop, read_spots
from hologen.procedures.bench.properties import Levels
from hologen.procedures.bench.setup import Setup
from hologen.procedures.calibrations import constellation, rounds
from hologen.procedures.planning import capture_at
from hologen.procedures.procedure import Job, Notes, Procedure, ProcedureError, Result, Round, Taken
from hologen.procedures.value import Value

_SMALLEST_BLOCK_PX = 16
_FEWEST_BLOCKS, _MOST_BLOCKS = 6, 14  # along a side
# The share of the blocks that step. They add as much to the zero order's amplitude, so it is small.
_STEPPING = 0.12
# Along a side. The noise spreads its light over as many spot widths, which keeps the camera safe.
_NOISE_CELLS = 64
# The crop holds this many lobes of a block's light on each side. Further out, the light is the edges'.
_LOBES = 1
_FAINTEST_SWING = 0.05
_REFINEMENTS = 3
# In spot widths. Near the axis the gratings are coarse, and crosstalk hardly changes their efficiency.
_TESTED_WITHIN = 25
_TOLERANCE = 0.02


class LevelsParameters(Value):
    steps: int = Field(17, ge=9, le=65, title="Grey levels to measure")


def _greys(job: Job) -> np.ndarray:
    return np.rint(np.linspace(0, 255, job.parameters.steps)).astype(np.uint8)


def _order(job: Job) -> np.ndarray:
    """Shuffled, so that a slow drift does not pass for a response."""
    return np.random.default_rng(0).permutation(job.parameters.steps)


def _blocks(setup: Setup) -> np.ndarray:
    """How many there are, across and down."""
    sides = np.array([setup.optics.width, setup.optics.height])
    return (sides // _SMALLEST_BLOCK_PX).clip(_FEWEST_BLOCKS, _MOST_BLOCKS)


def _step(job: Job, taken: Taken | None) -> Round | Result:
    setup = job.setup.basic
    if not taken:
        return _stepping(job, {"exposure_ms": exposure.expected_ms(setup, 4 * _STEPPING**2)})
    notes, images = taken.notes, [develop(frame, setup) for frame in taken.frames]
    if "found" in notes:
        return _tested(setup, notes, images)
    if again := rounds.retry(setup, notes, exposure.fullness((image, True) for image in images)):
        return _stepping(job, again)
    # Interference cannot tell a rising phase from a falling one, and the camera mapping rests on the choice.
    direction = np.sign(setup.response_rad[-1] - setup.response_rad[0])
    found = Levels.from_response(_greys(job), direction * _turns([images[n] for n in _order(job).argsort()]))
    return _testing(
        setup,
        notes | {"found": found.model_dump(mode="json"), "exposure_ms": constellation.exposure_ms(setup)},
    )


def _stepping(job: Job, notes: Notes) -> Round:
    setup = job.setup.basic
    rng = np.random.default_rng(0)

    def spread(cells: np.ndarray) -> np.ndarray:
        height, width = setup.optics.height, setup.optics.width
        return cells[np.arange(height) * len(cells) // height][:, np.arange(width) * cells.shape[1] // width]

    across, down = _blocks(setup)
    steps = spread(rng.permutation(across * down).reshape(down, across) < _STEPPING * across * down)
    rest = spread(rng.integers(256, size=(_NOISE_CELLS, _NOISE_CELLS), dtype=np.uint8))
    patterns = [np.where(steps, grey, rest) for grey in _greys(job)[_order(job)]]
    corners_um = (
        np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]]) * _LOBES * _blocks(setup) * setup.optics.spot_um
    )
    crop = constellation.crop_round(setup, corners_um)
    return _round("Stepping through the grey levels", setup, patterns, crop, notes)


def _testing(setup: Setup, notes: Notes) -> Round:
    """The same spots through the table in use and the new one, and back, which cancels a drift."""
    places_um = constellation.in_focal_plane(setup, 0, _TESTED_WITHIN)
    levels = constellation.phase_of(constellation.superpose(setup.optics, places_um))
    patterns = [each.shown(levels) for each in (setup, setup.including(Levels(**notes["found"])))]
    crop = constellation.crop_round(setup, places_um)
    return _round("Testing the new table", setup, patterns + patterns[::-1], crop, notes)


def _round(label: str, setup: Setup, patterns: list[np.ndarray], crop: Crop, notes: Notes) -> Round:
    stage_um = setup.mapping.stage_um(0)
    captures = [
        capture_at(setup, stage_um, notes["exposure_ms"], pattern=n, window=crop)
        for n in range(len(patterns))
    ]
    return Round(label, patterns, captures, notes)


def _tested(setup: Setup, notes: Notes, images: list[Image]) -> Round | Result:
    pixels = constellation.on_camera(setup, constellation.in_focal_plane(setup, 0, _TESTED_WITHIN))
    if again := rounds.retry(setup, notes, rounds.fullness_at(images, pixels, setup.bench.window_px)):
        return _testing(setup, again)
    sums = [np.nansum(read_spots(image, pixels, setup.bench.window_px).sums) for image in images]
    gain = float((sums[1] + sums[2]) / (sums[0] + sums[3]))
    trial = rounds.Trial("Light in the test spots", 100, 100 * gain, gain > 1 - _TOLERANCE, "%")
    return rounds.finish(setup, Levels(**notes["found"]), trial)


def _turns(images: list[Image]) -> np.ndarray:
    """Each frame's phase, rising, however the laser's power drifts.

    A frame's sum is the power, times a sine of the phase where light that is not modulated interferes.
    """
    light = np.array([image.counts.ravel() for image in images], float)
    sums = powers = light.sum(axis=1)
    for _ in range(_REFINEMENTS):
        angles = _angles(light / powers[:, None])
        waves = np.column_stack((np.ones(len(sums)), np.cos(angles), np.sin(angles)))
        powers = sums / (waves @ np.linalg.lstsq(waves, sums / sums.mean())[0])
    return angles / (2 * np.pi) * np.sign(angles[-1] - angles[0])


def _angles(light: np.ndarray) -> np.ndarray:
    """The phases, or their negatives, behind frames (frames, pixels) whose sums are about 1."""
    mean = light.mean(axis=0)
    swings = (light - mean) / np.sqrt(mean.clip(mean.mean()))
    strengths, components = np.linalg.eigh(swings @ swings.T)
    # The two strongest components mix the cosine and the sine, so the frames lie on an ellipse.
    x, y = components[:, -2:].T
    xx, xy, yy, *linear = np.linalg.lstsq(np.column_stack((x**2, 2 * x * y, y**2, x, y)), np.ones(len(x)))[0]
    form = np.array([[xx, xy], [xy, yy]])
    stands_out = strengths[-2] > 3 * strengths[-3] and strengths[-1] / len(x) > _FAINTEST_SWING**2
    if not stands_out or np.linalg.eigvalsh(form).min() <= 0:
        raise ProcedureError(
            "The grey level hardly changes the light. Check that the light is polarised along the SLM's "
            "axis, and that the camera has not moved since its mapping was measured."
        )
    on_circle = (components[:, -2:] + np.linalg.solve(form, linear) / 2) @ np.linalg.cholesky(form)
    return np.unwrap(np.angle(on_circle @ (1, 1j)))


LEVELS = Procedure(
    "levels",
    Levels.title,
    "Measures the phase that each grey level gives, and makes the look-up table.",
    LevelsParameters,
    _step,
    lambda job: rounds.extent(2, job.parameters.steps),
    needs=("camera",),
    operators_only=True,
    calibration_order=40,
)
