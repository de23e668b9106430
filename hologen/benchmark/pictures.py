"""A photograph beside slmsuite's MRAF, flat-tops, and three pictures behind one another."""

import importlib.util
import logging
import math
import time
import warnings
from collections.abc import Sequence

import cv2
import numpy as np
from matplotlib.cbook import get_sample_data

from hologen.benchmark.trials import OPTICS, Trials, median_s, print_head, print_row
from hologen.planes import judge_area
from hologen.shapes import FlatTop
from hologen.solving import solve
from hologen.target import Area, Picture, Plane, Target

SIDE = 256
MRAF_PASSES, MRAF_FACTOR = 30, 0.5
FRAMES, DEPTHS_UM = 4, (-10_000, 0, 10_000)


def _photograph() -> np.ndarray:
    """The portrait that comes with matplotlib. The solver was not tuned on it."""
    data = np.fromfile(get_sample_data("grace_hopper.jpg", asfileobj=False), np.uint8)
    grey = np.asarray(cv2.imdecode(data, cv2.IMREAD_GRAYSCALE))
    return cv2.resize(grey[: grey.shape[1]], (SIDE, SIDE), interpolation=cv2.INTER_AREA)


def _drawn(rng: np.random.Generator) -> dict[str, np.ndarray]:
    frequency = np.hypot(*np.meshgrid(np.fft.fftfreq(SIDE), np.fft.fftfreq(SIDE))) + 1 / SIDE
    clouds = np.fft.ifft2(np.fft.fft2(rng.normal(size=(SIDE, SIDE))) / frequency**1.5).real
    shapes = np.full((SIDE, SIDE), 20, np.uint8)
    for column, row, radius, grey in rng.integers((0, 0, 5, 40), (SIDE, SIDE, 50, 256), (25, 4)).tolist():
        cv2.circle(shapes, (column, row), radius, (grey,), -1, cv2.LINE_AA)
    return {"clouds": clouds - clouds.min(), "discs": shapes}


def _mraf(picture: Picture) -> tuple[np.ndarray, float]:
    """slmsuite's levels and seconds, from a lens, on its default grid, with all round the picture free."""
    logging.disable(logging.INFO)
    with warnings.catch_warnings(action="ignore"):  # that cupy is missing
        from slmsuite.holography.algorithms import Hologram

    began, shape = time.perf_counter(), (OPTICS.height, OPTICS.width)
    y_um, x_um = ((np.arange(n) - n // 2) * OPTICS.field_um / n for n in Hologram.get_padded_shape(shape))
    inside = np.outer(abs(y_um) < picture.height_um / 2, abs(x_um) < picture.width_um / 2)
    across, down = (
        math.pi * size_um * axis_um**2 / (OPTICS.lambda_f_um2 * np.ptp(axis_um))
        for size_um, axis_um in zip((picture.width_um, picture.height_um), OPTICS.axes_um(), strict=True)
    )
    amplitude = np.where(inside, np.sqrt(picture.intensity(x_um, y_um)), np.nan)
    hologram = Hologram(amplitude, phase=across + down[:, None], slm_shape=shape)
    with warnings.catch_warnings(action="ignore"):  # from its probe of numpy
        hologram.optimize("GS", maxiter=MRAF_PASSES, mraf_factor=MRAF_FACTOR, verbose=False)
    levels = np.round(hologram.get_phase() * (256 / (2 * np.pi))).astype(np.int16).astype(np.uint8)
    return levels, time.perf_counter() - began


def _print(
    name: str, maker: str, seconds: float, frames: Sequence[np.ndarray], area: Area, z_um: float
) -> None:
    figures, share = judge_area(frames, area, z_um, OPTICS)
    assert figures is not None
    quality = f"{figures.psnr_db:.1f} dB" if figures.ripple is None else f"ripple {figures.ripple:.2%}"
    print_row([name, maker, f"{seconds:.3g} s", quality, f"{share:.3f}"])


def _alone(name: str, plane: Plane) -> float:
    """Print the row of a plane's one area, and return the median seconds."""
    target = Target(planes=(plane,))
    hologram, seconds = solve(target, OPTICS), median_s(lambda: solve(target, OPTICS), 5)
    _print(
        name, f"{hologram.passes} of {hologram.method}", seconds, hologram.frames, plane.areas[0], plane.z_um
    )
    return seconds


def run(trials: Trials) -> None:
    photograph = Picture.from_pixels(_photograph())
    print_head("Target", "Passes", "Time", "Quality inside it", "Share of the light")
    ours_s, theirs_s = _alone("Photograph", Plane(z_um=0, pictures=(photograph,))), None
    if importlib.util.find_spec("slmsuite"):
        levels, theirs_s = _mraf(photograph)
        _print("Photograph", f"{MRAF_PASSES} of slmsuite's MRAF", theirs_s, [levels], photograph, 0)
    corner = photograph.model_copy(update={"x_um": -1200.0, "y_um": 1600.0})
    _alone("Photograph in a corner, at 10 mm", Plane(z_um=10_000, pictures=(corner,)))
    for side_um in (100, 1500):
        flat_top = FlatTop(x_um=900, y_um=-300, width_um=side_um, height_um=side_um)
        _alone(f"Flat-top of {side_um:,} µm", Plane(z_um=0, shapes=(flat_top,)))

    drawn = _drawn(np.random.default_rng(trials.seed))
    pictures = {"photograph": photograph} | {
        name: Picture.from_pixels(pixels) for name, pixels in drawn.items()
    }
    planes = tuple(
        Plane(z_um=z, pictures=(each,)) for z, each in zip(DEPTHS_UM, pictures.values(), strict=True)
    )
    stack = solve(Target(planes=planes), OPTICS, frames=FRAMES)
    for name, plane in zip(pictures, planes, strict=True):
        made = f"{stack.passes} of {stack.method}, {FRAMES} frames"
        _print(f"Three 10 mm apart: {name}", made, stack.seconds, stack.frames, plane.areas[0], plane.z_um)
    if theirs_s:
        print(f"\nThe photograph takes 1/{theirs_s / ours_s:.0f} of the time of slmsuite's MRAF.")
    else:
        print("\nFor slmsuite's MRAF beside the photograph: pip install slmsuite==0.5.0")
