"""The search behind every calibration and confidence limit."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from .check import Floats


def smallest_safe(
    is_safe: Callable[[Floats], ArrayLike], shape: tuple[int, ...] = (), digits: int = 52
) -> Floats:
    """The least x >= 0 that passes a monotone test, rounded up to `digits` binary digits.

    Non-negative floats are ordered like their bits, so bisecting the bits needs no bracket and
    always ends. The result has passed the test, or is infinite because nothing did.
    """
    low, high = np.full(shape, -1, np.int64), np.full(shape, np.inf).view(np.int64)
    for _ in range(11 + digits):
        middle = np.asarray(high - ((high - low) >> 1))
        safe = is_safe(middle.view(np.float64))
        low, high = np.where(safe, low, middle), np.where(safe, middle, high)
    return np.where(is_safe(np.zeros(shape)), 0.0, high.view(np.float64))
