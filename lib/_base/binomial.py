"""Binomial tails and confidence limits, in logs. Callers check the arguments."""

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ._search import smallest_safe
from .check import Floats

_SMALLEST_DIRECT = 1e-200  # below this the incomplete beta function nears underflow
_FRACTION_STEPS = 8  # so far out, each step gains two digits or more
_MARGIN = 1e-9  # nats taken off a level, to cover the rounding error of the tail


def log_pmf(k: ArrayLike, n: ArrayLike, p: ArrayLike) -> Floats:
    """ln P(K = k) for K ~ Binomial(n, p)."""
    k, n, p = (np.asarray(value, dtype=float) for value in (k, n, p))
    ways = (
        scipy.special.gammaln(n + 1)
        - scipy.special.gammaln(k + 1)
        - scipy.special.gammaln(n - k + 1)
    )
    return np.asarray(ways + scipy.special.xlogy(k, p) + scipy.special.xlog1py(n - k, -p))


def log_tail(k: ArrayLike, n: ArrayLike, p: ArrayLike) -> Floats:
    """ln P(K >= k) for K ~ Binomial(n, p), finite however small the probability is."""
    k, n, p = np.broadcast_arrays(*(np.asarray(value, dtype=float) for value in (k, n, p)))
    tail = scipy.special.betainc(np.maximum(k, 1), np.maximum(n - k + 1, 1), p)
    tail = np.fmin(tail, 1.0)  # it can be NaN past 10^16 trials, and 1 is the safe side
    tail = np.where(k <= 0, 1.0, np.where(k > n, 0.0, tail))
    with np.errstate(divide="ignore"):
        result = np.array(np.log(tail))
    deep = (tail < _SMALLEST_DIRECT) & (k <= n) & (p > 0)
    if deep.any():
        result[deep] = _log_deep_tail(k[deep], n[deep], p[deep])
    return result


def _log_deep_tail(k: Floats, n: Floats, p: Floats) -> Floats:
    """The first term times the incomplete beta function's continued fraction, rounded up."""
    with np.errstate(all="ignore"):  # n may be beyond even the log of its factorial
        fraction = np.ones_like(p)
        for m in range(_FRACTION_STEPS, 0, -1):
            even = m / (k + 2 * m - 1) * np.maximum(n - k + 1 - m, 0) / (k + 2 * m) * p
            odd = (k + m - 1) / (k + 2 * m - 2) * (n + m) / (k + 2 * m - 1) * p
            fraction = 1 - odd / (1 + even / fraction)
        first = log_pmf(k, n, p)
        rounding = 1e-15 * (scipy.special.gammaln(n + 2) - first)
        estimate = first + np.log1p(-p) - np.log(fraction) + rounding
    return np.asarray(np.fmin(estimate, 0.0))


def lower_limit(k: ArrayLike, n: ArrayLike, log_level: ArrayLike) -> Floats:
    """The p at which P(K >= k) equals the level, rounded down: Clopper and Pearson's limit."""
    k, n, log_level = np.broadcast_arrays(k, n, log_level)
    first_believable = smallest_safe(
        lambda p: log_tail(k, n, np.minimum(p, 1)) > log_level - _MARGIN, k.shape
    )
    return np.asarray(np.nextafter(np.minimum(first_believable, 1), 0))


def upper_limit(k: ArrayLike, n: ArrayLike, log_level: ArrayLike) -> Floats:
    """The p at which P(K <= k) equals the level, rounded up."""
    mirrored = lower_limit(np.subtract(n, k), n, log_level)
    return np.asarray(np.minimum(1.0, np.nextafter(1 - mirrored, 2)))
