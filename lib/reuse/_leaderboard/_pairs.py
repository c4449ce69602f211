"""Which candidate beats which: the test of every pair, with bounds that spare most of the work."""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..._base import Floats, binomial, progress_line, with_progress
from ...bounds import log_p_value

Verdicts: TypeAlias = NDArray[np.bool_]
_BLOCK = 2**15  # differences that stay in the processor's cache
_NEWTON_STEPS = 12


def sign_tests(right: Verdicts, loose: float, strict: float) -> tuple[Verdicts, Verdicts]:
    """Who is beaten by anyone at the `loose` log-level, and does i beat j at the `strict` one?"""
    ones = right.astype(float)
    wins = ones.sum(axis=1)[:, None] - ones @ ones.T
    log_p = np.empty_like(wins)
    for i in with_progress(range(len(wins)), "candidates compared"):
        log_p[i] = binomial.log_tail(wins[i], wins[i] + wins[:, i], 0.5)
    return (log_p <= loose).any(axis=0), log_p <= strict


def mean_tests(
    table: Floats, floor: float, loose: float, strict: float
) -> tuple[Verdicts, Verdicts]:
    """The same by `log_p_value`, which is called only where the bounds on it leave a doubt.

    A sum of exponentials is log-concave, so it is below its mean with probability 1/e or more
    (Grünbaum's inequality). A candidate that is behind therefore has ln p >= -1.
    """
    (k, n), totals = table.shape, table.sum(axis=1)
    pairs = np.argwhere(totals[:, None] > totals if loose < -1 else ~np.eye(k, dtype=bool))
    lower, upper, step = np.zeros((k, k)), np.zeros((k, k)), max(1, _BLOCK // n)
    with progress_line(len(pairs), "pairs compared") as advance:
        for start in range(0, len(pairs), step):
            i, j = pairs[start : start + step].T
            differences = table[i] - table[j]
            # Rounding can leave a pooled difference a hair below the floor.
            lows = differences.min(axis=1, initial=floor, keepdims=True)
            lower[i, j], upper[i, j] = log_p_bounds(differences / -lows)
            advance(len(i))

    beaten = (upper <= loose).any(axis=0)
    doubtful = np.argwhere(((lower <= strict) & (upper > strict)) | ((lower <= loose) & ~beaten))
    for i, j in with_progress(doubtful, "close pairs tested"):
        differences = table[i] - table[j]
        upper[i, j] = log_p_value(differences, 0, low=differences.min(initial=floor))
    return np.asarray((upper <= loose).any(axis=0)), upper <= strict


def log_p_bounds(values: Floats) -> tuple[Floats, Floats]:
    """Limits on ``log_p_value(row, 0, low=-1)`` for each row, about ln 4 apart.

    p is P(Σ aᵢEᵢ ≤ 0), where the aᵢ are the row and the phantom -1. For any s in (0, 1), tilting
    gives p = g(0) / (s Π(1 + s·aᵢ)), where g is the density of Σ rᵢEᵢ, and the rates r are each
    aᵢ/(1 + s·aᵢ) and one 1/s. That density is log-concave, so it is at most 1/σ everywhere, and
    at least 1/(4σ) close to its mean. So only the lower limit needs s to bring that mean to 0.
    """
    s = np.full(len(values), 0.5)
    for steps_left in reversed(range(_NEWTON_STEPS)):
        rates = values / (1 + s[:, None] * values)
        mean = rates.sum(axis=1) + 1 / s - 1 / (1 - s)
        sigma = np.sqrt(np.vecdot(rates, rates) + 1 / s**2 + 1 / (1 - s) ** 2)
        centred = np.abs(mean) <= 0.02 * sigma
        if centred.all() or not steps_left:
            break
        s += mean / (sigma * (sigma + np.abs(mean)))  # Newton's step, damped to stay in (0, 1)
    upper = -np.log1p(s[:, None] * values).sum(axis=1) - np.log(s * (1 - s) * sigma)
    return np.where(centred, upper - math.log(4), -np.inf), upper
