"""How even spots are. `relative` is the power in each spot divided by the power asked for."""

import numpy as np


def uniformity(relative: np.ndarray) -> float:
    """1 − (max − min) / (max + min); 0 when every spot is dark."""
    brightest, dimmest = float(relative.max()), float(relative.min())
    return 2 * dimmest / (brightest + dimmest) if brightest + dimmest > 0 else 0.0


def spread(relative: np.ndarray) -> float:
    """The standard deviation over the mean."""
    mean = float(relative.mean())
    return float(relative.std()) / mean if mean else 0.0
