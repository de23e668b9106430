"""Several exposures as one frame."""

from collections.abc import Callable

import numpy as np


def averaged(read: Callable[[], np.ndarray], count: int, bit_depth: int) -> np.ndarray:
    """Return one frame as it is, or the float32 mean of several. A pixel that ever saturated stays so."""
    first = read()
    if count == 1:
        return first
    total, brightest = first.astype(np.float32), first
    for _ in range(count - 1):
        frame = read()
        total += frame
        brightest = np.maximum(brightest, frame)
    top = 2**bit_depth - 1
    return np.where((brightest == top) | (brightest >= top << 16 - bit_depth), brightest, total / count)
