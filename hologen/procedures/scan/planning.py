"""Which spot a z scan goes through, and its captures."""

from dataclasses import replace

import numpy as np

from hologen.errors import InputError
from hologen.procedures.bench.frames import Capture, Crop
from hologen.procedures.bench.stack import measurable, sharing_windows
from hologen.procedures.planning import capture_at, target_of
from hologen.procedures.procedure import Job

_DEPTHS_OF_FOCUS = 3
_HALF_SAMPLES = 32


def _range_um(job: Job) -> float:
    return job.parameters.range_um or _DEPTHS_OF_FOCUS * job.setup.optics.depth_of_focus_um


def spot_number(job: Job) -> int:
    """Of the spot to scan, from 1. Unless one was chosen, a plain spot that stands alone is preferred."""
    spots, chosen = target_of(job).spots, job.parameters.spot
    if (chosen or 1) > len(spots):
        raise InputError(f"There is no spot {chosen or 1} to scan. The design has {len(spots)}.")
    # The zero order may have faded in a spot's own plane, and come into focus during the scan.
    focus_um = -job.setup.bench.geometry.target_offset_um[2]
    nearest_um = np.clip(focus_um, spots.z_um - _range_um(job), spots.z_um + _range_um(job))
    clear = measurable(spots, job.setup) & measurable(replace(spots, z_um=nearest_um), job.setup)
    if not clear.any():
        raise InputError("Every spot lies on the zero order, which outshines it. Move one aside to scan it.")
    best = int(np.lexsort((spots.charge != 0, sharing_windows(spots, job.setup), ~clear))[0]) + 1
    if chosen and not clear[chosen - 1]:
        raise InputError(
            f"Spot {chosen} lies on the zero order, which outshines it. Scan another, such as spot {best}."
        )
    return chosen or best


def path(job: Job) -> tuple[float, float, np.ndarray]:
    """The spot's x and y, and the depths to visit."""
    spots, number, range_um = target_of(job).spots, spot_number(job), _range_um(job)
    z_um = spots.z_um[number - 1] + np.linspace(-range_um, range_um, job.parameters.steps)
    stage_um, (near_um, far_um) = job.setup.mapping.stage_um(z_um), job.setup.bench.travel_um
    if stage_um.min() < near_um or stage_um.max() > far_um:
        raise InputError(
            f"A scan of ±{range_um:,.0f} µm round spot {number} goes beyond the stage's travel. Choose a "
            "smaller range."
        )
    return spots.x_um[number - 1], spots.y_um[number - 1], z_um


def lateral_offsets_um(job: Job) -> np.ndarray:
    """Lateral samples that span the spot at its most blurred."""
    optics, z_um = job.setup.optics, path(job)[2]
    blur_um = max(optics.width, optics.height) * optics.pitch_um * np.ptp(z_um) / 2 / optics.focal_length_um
    half_um = min(blur_um / 2, 12 * max(optics.spot_um)) + 3 * max(optics.spot_um)
    return np.linspace(-half_um, half_um, 2 * _HALF_SAMPLES + 1)


def scan_captures(job: Job, exposure_ms: float) -> list[Capture]:
    setup, (x_um, y_um, depths_um) = job.setup, path(job)
    corners_um = lateral_offsets_um(job)[[0, -1]]
    captures = []
    for z_um in depths_um.tolist():
        corners = setup.mapping.to_pixels(x_um + corners_um, y_um + corners_um[:, None], z_um)
        window = Crop.round(corners, 2, setup.bench.camera)
        stage_um = setup.mapping.stage_um(z_um)
        captures.append(
            capture_at(setup, stage_um, exposure_ms, window=window, average=job.parameters.average)
        )
    return captures
