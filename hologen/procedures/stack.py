"""A target's planes on the camera: solving for a rig, the captures, and what they measure."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

import hologen
from hologen.errors import InputError
from hologen.procedures import exposure
from hologen.procedures.calibrations import Settle
from hologen.procedures.captures import Capture, Frame
from hologen.procedures.measuring import develop, read_spots, zero_order_mask
from hologen.procedures.procedure import Job
from hologen.procedures.setup import Setup
from hologen.procedures.zero_order import zero_order
from hologen.target import Spots, Target

if TYPE_CHECKING:
    from hologen.hologram import Hologram


@dataclass(frozen=True)
class Stack:
    full: float  # see `exposure.fullness`
    sums: np.ndarray  # (K,) counts in each spot, NaN for those that cannot be measured


def target_of(job: Job) -> Target:
    if job.target is None:
        raise InputError("This procedure needs a design.")
    return job.target


def solve_for_rig(job: Job, weights: np.ndarray | float = 1, **options: Any) -> "Hologram":
    """Solve with the measured beam, and with more asked of the spots that the pixel envelope dims."""
    target, setup = target_of(job), job.setup
    spots = target.spots
    asked = target.with_powers(spots.power * weights / setup.envelope(spots.x_um, spots.y_um))
    return hologen.solve(
        asked, setup.optics, job.method, job.seed, beam=setup.beam, progress=job.progress, **options
    )


def first_exposure_ms(job: Job, hologram: "Hologram") -> float:
    spots = target_of(job).spots
    if not len(spots):
        return exposure.expected_ms(job.setup, 1e-4)
    shares = hologram.powers * job.setup.envelope(spots.x_um, spots.y_um)
    return exposure.expected_ms(job.setup, float(shares.max()))


def capture_at(setup: Setup, stage_um: float, exposure_ms: float, **fields: Any) -> Capture:
    """A capture within the rig's limits that waits as long as the SLM was measured to need."""
    settle = setup.get(Settle)
    fields.setdefault("settle_ms", max(settle.settle_ms, setup.bench.settle_ms) if settle else None)
    bench = setup.bench
    return Capture(
        z_um=bench.within_travel(stage_um), exposure_ms=bench.within_exposure(exposure_ms), **fields
    )


def plane_captures(job: Job, exposure_ms: float) -> list[Capture]:
    """One for each plane, in the order of the stage's travel."""
    setup, average = job.setup, job.parameters.average
    captures = (
        capture_at(setup, setup.mapping.stage_um(plane.z_um), exposure_ms, average=average, plane=index)
        for index, plane in enumerate(target_of(job).planes)
    )
    return sorted(captures, key=lambda capture: capture.z_um)


def measurable(spots: Spots, setup: Setup) -> np.ndarray:
    """True for each spot that is clear of the zero order's region."""
    clear = np.ones(len(spots), bool)
    for z_um in np.unique(spots.z_um).tolist():
        clear &= (spots.z_um != z_um) | ~zero_order(setup.bench, z_um).contains(spots.x_um, spots.y_um)
    return clear


def sharing_windows(spots: Spots, setup: Setup) -> np.ndarray:
    """True for each spot whose window takes in the peak of another, so that its sum reads too high."""
    from scipy.spatial import KDTree

    bench = setup.bench
    near_um = (bench.window_px / 2 + bench.spot_px) * bench.pixel_um
    sharp_um = 2 * setup.optics.depth_of_focus_um
    places = np.column_stack((spots.x_um / near_um, spots.y_um / near_um, spots.z_um / sharp_um))
    return KDTree(places).query(places, k=[2], p=np.inf)[0][:, 0] < 1


def measure(job: Job, frames: Sequence[Frame]) -> Stack:
    """Read the frames that show whole planes."""
    target, setup = target_of(job), job.setup
    spots = target.spots
    sums, full = np.full(len(spots), np.nan), 0.0
    for frame in frames:
        if frame.capture.plane is None:
            continue
        image, z_um = develop(frame, setup), target.planes[frame.capture.plane].z_um
        here = spots.plane == frame.capture.plane
        pixels = setup.mapping.to_pixels(spots.x_um[here], spots.y_um[here], z_um)
        sums[here] = read_spots(image, pixels, setup.bench.window_px).sums
        full = max(full, exposure.fullness([(image, ~zero_order_mask(image, setup, z_um))]))
    return Stack(full, np.where(measurable(spots, setup), sums, np.nan))
