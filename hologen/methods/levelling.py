"""The passes that win uniformity.

Weights are corrected by Anderson's method on the thin pupil. What that gets wrong is measured by a pass on
the whole pupil and added to its answers, so each whole pass cuts the error some fifteen times (defect
correction, as in multigrid). Where the thin pupil misleads, the whole pupil takes over.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from hologen.fourier import FourierLayer
from hologen.methods.search import Search

# The default goal is 0.998, with room for 8 bits.
# Past a thousand spots the two extremes take ever more passes, so it eases.
DEFAULT_ERROR, EASED_ERROR, EASED_FROM_SPOTS = 0.0018, 0.005, 1000
MOST_PASSES = 100
PATIENCE = 12
MOST_THIN_PASSES = 8


class _Corrector:
    """Proposes weights, and learns from its last few steps how the spots answer them."""

    MEMORY = 8

    def __init__(self, amplitudes: np.ndarray, phases: np.ndarray | None) -> None:
        self._amplitudes, self._phases = amplitudes, phases
        self._steps: deque[np.ndarray] = deque(maxlen=self.MEMORY)
        self._answers: deque[np.ndarray] = deque(maxlen=self.MEMORY)

    def shortfall(self, got: np.ndarray) -> np.ndarray:
        """What each spot lacks, as a complex share of what it should get. With free phases it points along
        the light that the spot has, so a faint spot can be cleared of a ghost as well as be fed."""
        size = np.abs(got)
        direction = got / np.maximum(size, 1e-30) if self._phases is None else self._phases
        return direction - got / (self._amplitudes * max(size @ self._amplitudes, 1e-30))

    def learn(self, step: np.ndarray, answer: np.ndarray) -> None:
        self._steps.append(step)
        self._answers.append(answer)

    def step(self, shortfall: np.ndarray) -> np.ndarray:
        known = np.zeros_like(shortfall)
        if self._steps:
            answers = np.array(self._answers)
            products = (answers.conj() @ answers.T).real
            products[np.diag_indices(len(answers))] *= 1 + 1e-6
            mix = np.linalg.lstsq(products, -(answers.conj() @ shortfall).real, rcond=1e-12)[0]
            known, shortfall = mix @ np.array(self._steps), shortfall + mix @ answers
        step = known + shortfall * self._amplitudes
        # Near a singular layout, such as two spots, a full step would overshoot by far.
        return step * min(1.0, 0.3 / max(float(np.linalg.norm(step)), 1e-30))


@dataclass(frozen=True)
class Levelled:
    field: Tensor  # (2, H, W), whose angle is the hologram
    efficiency: float
    error: float  # 1 − uniformity


def level(search: Search, weights: Tensor, phases: Tensor | None = None) -> Levelled:
    """Even out the spots. With `phases` (unit complex numbers), they also get those.

    A wanted uniformity is always confirmed on the whole pupil. The default is not, once the rate at which
    the error falls leaves no doubt: that saves the last product.
    """
    by_default = min(DEFAULT_ERROR * max(1, len(search.spots) / EASED_FROM_SPOTS), EASED_ERROR)
    allowed = 1 - search.uniformity if search.uniformity else by_default
    corrector = _Corrector(search.amplitudes, None if phases is None else _array(phases))
    now = _array(weights / weights.norm())
    layer = search.layer
    thin = None if search.thin_layer is layer else search.thin_layer
    if thin:
        now, on_thin, _ = _settle(search, thin, corrector, now, None, 0.02)
    best, least_error, stalled = None, np.inf, 0
    previous: tuple[np.ndarray, np.ndarray, float] | None = None
    for _ in range(MOST_PASSES):
        field, got = layer.round_trip(search.tensor(now))
        error, shortfall = 1 - search.report(got), corrector.shortfall(_array(got))
        efficiency = float(got.norm()) ** 2
        if phases is not None:
            error = max(error, 0.1 * float(np.abs(shortfall).max()))
        stalled = 0 if error < 0.9 * least_error else stalled + 1
        if error < least_error:
            best, least_error = Levelled(field, efficiency, error), error
        if error <= allowed or search.watch.late or stalled == PATIENCE:
            break
        rate = error / previous[2] if previous else None
        if rate and rate > 0.5:
            thin = None
        if previous and not thin:
            corrector.learn(now - previous[0], shortfall - previous[1])
        previous = now, shortfall, error
        if thin:
            goal = max(0.03 * error, 0.2 * allowed)
            now, on_thin, left = _settle(search, thin, corrector, now, (on_thin, _array(got)), goal)
            if search.uniformity is None and rate and max(2 * rate * error, goal, left) <= allowed:
                return Levelled(layer.to_slm(search.tensor(now)), efficiency, allowed)
        else:
            now = now + corrector.step(shortfall)
    assert best is not None
    return best


def _settle(
    search: Search,
    thin: FourierLayer,
    corrector: _Corrector,
    weights: np.ndarray,
    known: tuple[np.ndarray, np.ndarray] | None,
    goal: float,
) -> tuple[np.ndarray, np.ndarray, float]:
    """Level on the thin pupil, and return the weights, what the spots get there, and the error that is left.

    `known` is what they get from the first weights, on the thin pupil and on the whole one.
    """

    def on_thin(weights: np.ndarray) -> np.ndarray:
        _, got = thin.round_trip(search.tensor(weights))
        search.report(got + search.tensor(defect))
        return _array(got)

    defect = known[1] - known[0] if known else np.zeros_like(weights)
    got = known[0] if known else on_thin(weights)
    shortfall = corrector.shortfall(got + defect)
    for _ in range(MOST_THIN_PASSES):
        if 2 * np.abs(shortfall).max() <= goal or search.watch.late:
            break
        step, before = corrector.step(shortfall), shortfall
        weights = weights + step
        got = on_thin(weights)
        shortfall = corrector.shortfall(got + defect)
        corrector.learn(step, shortfall - before)
    return weights, got, 2 * float(np.abs(shortfall).max())


def _array(values: Tensor) -> np.ndarray:
    return values.cpu().numpy().astype(complex)
