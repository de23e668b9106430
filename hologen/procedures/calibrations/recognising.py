"""Finding a known constellation in a frame, however the camera is turned, mirrored and placed."""

import numpy as np

from hologen.procedures.bench.description import Bench
from hologen.procedures.bench.measuring import blurred
from hologen.procedures.procedure import ProcedureError

_BRIGHTEST = 6
_SCALES = (0.5, 2)  # over what the rig file implies


def smoothed(counts: np.ndarray, bench: Bench) -> np.ndarray:
    """Blurred until an aberrated spot has one peak."""
    return blurred(counts, 1.3 * max(1, bench.spot_px)).clip(0)


def recognise(counts: np.ndarray, places_um: np.ndarray, bench: Bench) -> np.ndarray:
    """Return the 2 × 3 matrix from the places to the pixels, good to a spot's width or two.

    Any two bright peaks, taken for any two places, fix a turn, a scale and a shift. The guess that puts the
    most light on all of the places wins. Points are complex numbers here, so a mirror is a conjugate.
    """
    import cv2

    smooth = smoothed(counts, bench)
    side = 2 * bench.window_px + 1
    rows, columns = np.nonzero((smooth == cv2.dilate(smooth, np.ones((side, side)))) & (smooth > 0))
    order = np.argsort(-smooth[rows, columns])
    peaks = (columns + 1j * rows)[order]
    if len(peaks) < _BRIGHTEST:
        raise _not_found()
    # Capped at a typical spot, so that the zero order cannot outvote the others.
    typical = smooth[rows, columns][order[: len(places_um)]][min(len(order), len(places_um)) // 2]
    votes = np.pad(np.minimum(cv2.dilate(smooth, np.ones((3, 3))) / typical, 1), 1)

    first, second = (peaks[index][:, None] for index in np.triu_indices(_BRIGHTEST, 1))
    one, other = np.nonzero(~np.eye(len(places_um), dtype=bool))
    best_score, best = 0.0, np.empty(0)
    for places in (places_um @ (1, 1j), places_um @ (1, -1j)):
        factor = (second - first) / (places[other] - places[one])
        origin = first - factor * places[one]
        likely = (abs(factor) * bench.pixel_um > _SCALES[0]) & (abs(factor) * bench.pixel_um < _SCALES[1])
        guesses = factor[likely, None] * places + origin[likely, None]
        row, column = (
            (np.rint(part).astype(int) + 1).clip(0, size - 1)
            for part, size in zip((guesses.imag, guesses.real), votes.shape, strict=True)
        )
        scores = votes[row, column].mean(axis=1)
        if scores.max(initial=0) > best_score:
            best_score, best = scores.max(), guesses[scores.argmax()]
    if best_score < 0.6:
        raise _not_found()

    distances = abs(best[:, None] - peaks[: 2 * len(places_um)])
    found = distances.min(axis=1) < bench.window_px
    matched = peaks[distances.argmin(axis=1)][found]
    if found.mean() < 0.6 or len(set(matched.tolist())) < found.sum():
        raise _not_found()
    design = np.column_stack((places_um[found], np.ones(found.sum())))
    return np.linalg.lstsq(design, np.column_stack((matched.real, matched.imag)))[0].T


def _not_found() -> ProcedureError:
    return ProcedureError(
        "The camera sees light, but not the spots that the SLM should make. Check that the SLM is on, that "
        "the light is polarised along its axis, and that the optics in the rig file are right. If the "
        "focus lies outside the searched range, give a stage position near the focus, or search further on "
        "each side."
    )
