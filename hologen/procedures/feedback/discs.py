"""Feedback for discs: compare each one's pixels with their prediction, and ask more of the dim ones."""

from collections.abc import Sequence

import numpy as np

from hologen import metrics
from hologen.procedures.bench import regions
from hologen.procedures.bench.frames import Frame
from hologen.procedures.bench.measuring import develop, zero_order_mask
from hologen.procedures.bench.photometry import Expected, noise_variance
from hologen.procedures.bench.prediction import Prediction
from hologen.procedures.feedback.spots import LARGEST_STEP
from hologen.procedures.planning import target_of
from hologen.procedures.procedure import Job, Notes, ProcedureError
from hologen.procedures.summary import Curve, Summary, figures
from hologen.target import Target

_MOST_NOISE = 0.04  # of a disc's light, if it is to be measured


def can_steer(job: Job) -> bool:
    return len(target_of(job).discs) > 1


def measure(
    job: Job, phases: Sequence[np.ndarray], frames: Sequence[Frame], notes: Notes
) -> tuple[dict[str, float], Notes, Target]:
    """This round's figures, the notes, and the target with the powers to ask of the discs next.

    There are no figures if the first round could not measure two discs.
    """
    target, is_first = target_of(job), not notes["measured"]
    if not (can_steer(job) if is_first else "discs_judged" in notes):
        return {}, notes, target
    model, discs, order = Prediction(target, phases, job.setup), target.discs, 2 if target.two_photon else 1
    gains, noise = _gains(target, model, frames)
    # Rounds can be compared only on the same discs.
    judged = (noise < _MOST_NOISE) & np.array(notes.get("discs_judged", True))
    if judged.sum() < 2:
        if is_first:
            return {}, notes, target
        raise ProcedureError("The discs have gone dark. Check the laser and the shutter.")
    gains = np.where(judged, gains / np.median(gains[judged]), 1) ** order
    relative = (gains * model.disc_light(discs)[order - 1] / discs.power)[judged]
    chance = order * float(np.sqrt(np.mean(noise[judged] ** 2)))
    if is_first:
        notes = notes | {"discs_judged": judged.tolist(), "discs_chance": chance * np.sqrt(2 / judged.sum())}
    asked = target.with_powers(discs.power / gains.clip(1 / LARGEST_STEP, LARGEST_STEP), "discs")
    return {"disc_spread": metrics.spread(relative, chance if job.setup.twin else 0)}, notes, asked


def _gains(target: Target, model: Prediction, frames: Sequence[Frame]) -> tuple[np.ndarray, np.ndarray]:
    """Each disc's counts for a unit of predicted light, and their relative noise. It is infinite if unseen.

    The prediction holds the disc's speckle and its neighbours' light as the pixels do, so both drop out.
    """
    setup, discs = model.setup, target.discs
    gains, noise = np.ones(len(discs)), np.full(len(discs), np.inf)
    for frame in frames:
        if not len(own := np.flatnonzero(discs.plane == frame.capture.plane)):
            continue
        image, z_um = develop(frame, setup), float(discs.z_um[own[0]])
        unusable = image.saturated | zero_order_mask(image, setup, z_um)
        pixels = [regions.disc_pixels(disc, z_um, setup) for disc in target.planes[discs.plane[own[0]]].discs]
        expected = Expected(model, z_um, image, np.vstack(pixels))
        for k, these in zip(own, pixels, strict=True):
            columns, rows = these.T
            counts = image.counts[rows, columns].sum(dtype=float)
            if counts > 0 and not unusable[rows, columns].any():
                gains[k] = counts / max(expected.at(these).sum(dtype=float), 1e-30)
                variance = noise_variance(np.array(counts), np.array(len(these)), setup)
                noise[k] = np.sqrt(variance / frame.capture.average) / counts
    return gains, noise


def summarise(job: Job, measured: list[dict[str, float]], kept: int) -> Summary:
    before, after = measured[0], measured[kept]
    if "disc_spread" not in before:
        warning = (
            "Feedback did not even out the discs, because the camera can measure fewer than two of them."
        )
        return Summary(warnings=(warning,) if can_steer(job) else ())
    curve = Curve(
        title=f"Spread of the discs' {'two-photon signals' if target_of(job).two_photon else 'powers'}",
        x_label="round",
        y_label="spread (%)",
        x=list(range(len(measured))),
        series={"spread": [100 * each["disc_spread"] for each in measured]},
    )
    rows = figures(
        disc_spread_before_percent=("Spread of the discs before feedback", 100 * before["disc_spread"], "%"),
        disc_spread_after_percent=("Spread of the discs after feedback", 100 * after["disc_spread"], "%"),
    )
    return Summary(figures=rows, curves=(curve,))
