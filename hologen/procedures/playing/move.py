"""A design's spots, carried through its key frames from the hologram that a capture of it shows."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise

import numpy as np
from pydantic import Field

import hologen
from hologen.errors import InputError
from hologen.hologram import Hologram, Progress
from hologen.procedures.bench import exposure, reach
from hologen.procedures.bench.frames import Crop
from hologen.procedures.bench.prediction import Prediction
from hologen.procedures.bench.properties import Settle
from hologen.procedures.own_phase.summary import fullness
from hologen.procedures.planning import (
    asked_of_solver,
    capture_at,
    first_exposure_ms,
    solve_for_rig,
    target_of,
)
from hologen.procedures.playing import schedule, traps
from hologen.procedures.procedure import Corrected, Extent, Job, Result, Round, Taken
from hologen.reach import in_spot_widths
from hologen.target import MAX_SPOTS, Spots, Target

_MOST_HANDOVER_FRAMES = 150
_MARGIN_PX = 24
_IRREGULAR = 0.76  # the efficiency at which a layout with no regularity can be held


class MoveParameters(schedule.PictureParameters):
    dwell_ms: schedule.Dwell = Field(schedule.USUAL_DWELL_MS, title="Dwell time of each frame (ms)")
    occupied: list[bool] | None = Field(
        None,
        max_length=MAX_SPOTS,
        title="Occupied traps",
        description="Give true or false for each spot, as in [true, false]. "
        "Traps with false fade out. If you give no list, all traps are kept.",
    )
    z_um: float | None = Field(
        None,
        title="Depth of the camera (µm)",
        description="If this is empty, the camera is at the depth where most of the traps begin.",
    )


def _kept(job: Job) -> np.ndarray:
    occupied = job.parameters.occupied
    return np.ones(len(target_of(job).spots), bool) if occupied is None else np.array(occupied, bool)


def _depth_um(job: Job) -> float:
    depths_um, counts = np.unique(target_of(job).spots.z_um[_kept(job)], return_counts=True)
    return float(depths_um[counts.argmax()]) if job.parameters.z_um is None else job.parameters.z_um


def _legs(job: Job) -> list[tuple[Spots, np.ndarray, np.ndarray]]:
    """From each key frame to the next: the kept traps, and their places in spot widths at both ends."""
    kept = _kept(job)
    keys = [key.spots[kept] for key in target_of(job).key_frames]
    return [
        (a, in_spot_widths(a, job.setup.optics), in_spot_widths(b, job.setup.optics))
        for a, b in pairwise(keys)
    ]


def _moving_frames(job: Job) -> int:
    """Hand-overs come on top of these, and depend on the hologram."""
    from hologen.solvers import paths

    return 1 + sum(paths.smooth_steps(before, after, spots.power) for spots, before, after in _legs(job))


def check(job: Job) -> None:
    from hologen.solvers import paths

    target, kept, setup = target_of(job), _kept(job), job.setup
    if target.key_frame_count < 2:
        raise InputError("Nothing moves in this design. Give its spots a second key frame in the editor.")
    if target.has_areas or target.has_discs or target.spots.charge.any():
        raise InputError(
            "A move can carry only plain spots. "
            "Remove the vortices, discs, pictures, shapes and dark regions."
        )
    if (count := len(target.spots)) > paths.MOST_SPOTS:
        raise InputError(f"The design has {count:,} spots, and a move may have at most {paths.MOST_SPOTS:,}.")
    if len(kept) != count or not kept.any():
        raise InputError(
            f"“Occupied traps” needs true or false for each of the {count:,} spots, and at least one must "
            f"be true. It has {len(kept):,} values, of which {kept.sum():,} are true."
        )
    stage_um = setup.mapping.stage_um(z_um := _depth_um(job))
    if abs(stage_um - setup.bench.within_travel(stage_um)) > setup.optics.depth_of_focus_um:
        raise InputError(f"The camera's stage does not reach z = {z_um:g} µm.")
    schedule.check(job, _moving_frames(job), job.parameters.dwell_ms)
    # Empty traps are gone after the first key frame, so a kept one may take the place of one.
    first, *later = target.key_frames
    reach.check(first, setup)
    for number, (key, (_, before, after)) in enumerate(zip(later, _legs(job), strict=True), 2):
        try:
            paths.check_apart(before, after, np.flatnonzero(kept) + 1)
            reach.check(_only(key, kept), setup)
        except InputError as error:
            among = "" if kept.all() else ", with only the occupied traps"
            raise InputError(f"Key frame {number}{among}: {error}") from error


def step(job: Job, taken: Taken | None) -> Round | Result:
    setup, given_ms = job.setup, job.parameters.exposure_ms
    if not taken:
        hologram = _with_light_to_spare(solve_for_rig(replace(job, target=target_of(job).key_frames[0])), job)
        showing = _showing(job, hologram.levels, given_ms or first_exposure_ms(job, hologram), 0)
        return replace(showing, hologram=hologram)
    if taken.playback:
        return traps.result(job, taken, _kept(job), _depth_um(job))
    assert taken.levels is not None
    (frame,), retries = taken.frames, taken.notes["retries"]
    better_ms = exposure.better_ms(setup, frame.capture.exposure_ms, fullness(job, frame))
    if better_ms and not given_ms and retries < exposure.RETRIES:
        return _showing(job, taken.levels, better_ms, retries + 1)

    levels, along = zip(*_frames(job, taken.levels), strict=True)
    keys = [key.spots for key in target_of(job).key_frames]
    pixels = np.array([setup.mapping.to_pixels(key.x_um, key.y_um, _depth_um(job)) for key in keys])
    window = Crop.round(pixels, _MARGIN_PX + setup.bench.window_px, setup.bench.camera)
    dwell_ms, settle = job.parameters.dwell_ms, setup.get(Settle)
    # A trap is dimmest half way through the SLM's change, and that takes about a seventh of its settle time.
    delay_ms = settle.settle_ms / 7 if settle and settle.settle_ms else dwell_ms / 4
    capture = frame.capture.model_copy(update={"window": window})
    notes = {"along": np.round(along, 6).tolist()}
    return schedule.played(job, Corrected(levels, setup), dwell_ms, capture, delay_ms, notes)


def _with_light_to_spare(hologram: Hologram, job: Job) -> Hologram:
    """A regular array is brighter than the layouts on the way can be, so it begins as dim as they are."""
    from hologen.solvers.tracking import dimmed

    kept = hologram.powers[_kept(job)].sum()
    return (
        replace(hologram, levels=dimmed(hologram.levels, _IRREGULAR / kept))
        if kept > _IRREGULAR
        else hologram
    )


def _showing(job: Job, levels: np.ndarray, exposure_ms: float, retries: int) -> Round:
    """It lets the rig go, since the frames on the way take long to solve."""
    capture = capture_at(job.setup, job.setup.mapping.stage_um(_depth_um(job)), exposure_ms)
    label = "Exposing again" if retries else "Showing the first key frame"
    return Round(label, [job.setup.shown(levels)], [capture], {"retries": retries}, last=True)


def _frames(job: Job, start: np.ndarray) -> Iterator[tuple[np.ndarray, float]]:
    """Each frame's levels, and how far it has come: 1.5 is half way from key frame 2 to key frame 3."""
    setup, kept = job.setup, _kept(job)
    first, *later = target_of(job).key_frames
    first, *later = (
        asked_of_solver(replace(job, target=key)) for key in [first, *(_only(k, kept) for k in later)]
    )
    sequence = partial(hologen.Sequence, optics=setup.optics, in_order=True, seed=job.seed, beam=setup.beam)
    dwell_ms, count = job.parameters.dwell_ms, 1
    yield start, 0
    for leg, last in enumerate(later):
        occupied = None if leg else kept
        frames = sequence(first, last, start=start, occupied=occupied)
        schedule.check(job, count := count + len(frames) - 1, dwell_ms)
        before = traps.places_um(first.spots[frames.kept])
        way = traps.places_um(last.spots) - before
        for frame in islice(frames.held_by(partial(_through_twin, job)) if setup.twin else frames, 1, None):
            if job.progress:
                job.progress(Progress(frame.passes, frame.efficiency or 0, frame.uniformity or 0))
            come = np.vdot(traps.places_um(frame.spots)[: len(before)] - before, way)
            yield (start := frame.levels), leg + float(come / max(np.vdot(way, way), 1e-12))
        first = last


def _through_twin(job: Job, frame: Hologram) -> np.ndarray:
    """The spots' powers, without the pixel envelope, as the solver counts them."""
    spots = frame.spots
    depths = traps.spanning(spots.z_um)
    return Prediction(depths, frame.levels, job.setup).powers(spots) / job.setup.envelope(
        spots.x_um, spots.y_um
    )


def _only(target: Target, kept: np.ndarray) -> Target:
    marks = iter(kept.tolist())
    planes = [
        plane.model_copy(update={"spots": tuple(spot for spot in plane.spots if next(marks))})
        for plane in target.planes
    ]
    return Target(planes=tuple(plane for plane in planes if plane.spots))


def extent(job: Job) -> Extent:
    usual, handovers = _moving_frames(job), _MOST_HANDOVER_FRAMES * (target_of(job).key_frame_count - 1)
    count = min(2 * usual + handovers, schedule.most_patterns(job.setup.bench))
    retries = 0 if job.parameters.exposure_ms else exposure.RETRIES
    return Extent(
        2 + retries,
        1 + retries + schedule.most_pictures(job, count),
        patterns=count + 2 + retries,
        spare_rounds=retries,
        usual_frames=1 + schedule.most_pictures(job, usual),
        playing_s=count * job.parameters.dwell_ms / 1e3,
    )
