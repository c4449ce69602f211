"""Leakage bounded by counting: an algorithm with N possible outputs leaks at most ln N."""

import math

import numpy as np
import scipy
from numpy.typing import ArrayLike

from .._base import Broadcast, Floats, check, plain, tables

_ROUND_UP = 1 + 1e-13  # covers the rounding error of a sum of binomial coefficients
_LARGEST_PEAK = 1e11  # the terms that matter number about 20 times its square root


@tables.broadcasts_by_label
def counting_leakage(questions: ArrayLike, yeses: ArrayLike) -> Broadcast:
    """Bound the leakage of yes/no answers, few of them yes, by ln Σ C(questions, j), j ≤ yeses.

    The queries may be chosen adaptively. Both caps must be fixed in advance and hold
    whatever the data: the number of yeses that happened to occur will not do.

    Parameters
    ----------
    questions : int or array
        The most queries that will be answered.
    yeses : int or array
        The most answers that may be yes. This or half the number of queries must be at most 10^11.

    Returns
    -------
    float or array
        The bound in nats, rounded up.

    Examples
    --------
    >>> import lib
    >>> round(lib.counting_leakage(1000, 10), 2)  # 693.15 with no cap on yeses
    53.94
    """
    return plain(_log_transcripts(check.whole("yeses", yeses), check.whole("questions", questions)))


@tables.broadcasts_by_label
def ladder_leakage(questions: ArrayLike, rises: ArrayLike, levels: ArrayLike) -> Broadcast:
    """Bound the leakage of a leaderboard that shows only new best scores, on a grid.

    A transcript says which j submissions set a new best and which j levels they reached, so there
    are at most Σ C(questions, j) C(levels, j) of them, over j ≤ rises. All three caps must be
    fixed in advance.

    Parameters
    ----------
    questions : int or array
        The most submissions that will be scored.
    rises : int or array
        The most times that the displayed score may rise. Up to 10^11 is always accepted.
    levels : int or array
        The number of scores that it can rise to, not counting the one it starts at.

    Returns
    -------
    float or array
        The bound in nats, rounded up.

    Examples
    --------
    >>> import lib
    >>> round(lib.ladder_leakage(1000, rises=10, levels=100), 2)
    84.41
    """
    pools = check.whole("questions", questions), check.whole("levels", levels, least=1)
    return plain(_log_transcripts(check.whole("rises", rises), *pools))


def threshold_leakage(bins: ArrayLike) -> Broadcast:
    """Bound the leakage of a learner that picks a threshold, by ln(bins + 1).

    Parameters
    ----------
    bins : int or array
        The number of ordered bins, with edges fixed before the data are seen. The rule predicts
        1 from some bin upwards, or never.

    Returns
    -------
    float or array
        The bound in nats. A deterministic learner that can return every rule attains it.

    Examples
    --------
    >>> import lib
    >>> round(lib.threshold_leakage(16), 4)  # ln 17
    2.8332
    """
    return plain(np.log1p(check.whole("bins", bins, least=1)))


@tables.broadcasts_by_label
def stump_leakage(features: ArrayLike, bins: ArrayLike) -> Broadcast:
    """Bound the leakage of a learner that picks a stump, by ln(2 features (bins − 1) + 2).

    A stump cuts one feature between two bins and predicts 1 on one side, or else is constant.

    Parameters
    ----------
    features : int or array
        The number of features.
    bins : int or array
        The number of ordered bins for each, with edges fixed before the data are seen.

    Returns
    -------
    float or array
        The bound in nats. A deterministic learner that can return every stump attains it.

    Examples
    --------
    >>> import lib
    >>> round(lib.stump_leakage(features=30, bins=16), 4)  # ln 902
    6.8046
    """
    cuts = check.whole("features", features, least=1) * (check.whole("bins", bins, least=1) - 1)
    return plain(np.log(2 * cuts + 2))


@np.vectorize(otypes=[float])
def _log_transcripts(most: float, *pools: float) -> float:
    """ln of the number of ways to choose j from each of one or two pools, over j ≤ most."""
    most = min(most, *pools)
    if most == 0:
        return 0.0
    mode = pools[0] / 2 if len(pools) == 1 else 1 / (1 / pools[0] + 1 / pools[1])
    peak = math.floor(min(most, mode))
    if peak > _LARGEST_PEAK:
        raise ValueError("too many queries to count: use questions * ln 2 for yes/no answers")
    reach = 10 * math.isqrt(peak) + 100  # further from the peak, terms have fallen by e^-50
    j = np.arange(max(0, peak - reach), min(most, peak + reach) + 1, dtype=float)
    return float(scipy.special.logsumexp(sum(_log_choose(n, j) for n in pools))) * _ROUND_UP


def _log_choose(n: float, j: Floats) -> Floats:
    """ln C(n, j) by Stirling's series, since log-factorials of a billion cancel badly."""
    result, inner = np.zeros_like(j), (j > 0) & (j < n)
    if inner.any():
        few = np.minimum(j, n - j)[inner]
        entropy = few * np.log(n / few) - (n - few) * np.log1p(-few / n)
        spread = np.log(2 * np.pi * few * (1 - few / n)) / 2
        result[inner] = entropy - spread + _stirling(n) - _stirling(few) - _stirling(n - few)
    return result


def _stirling(n: Floats | float) -> Floats:
    """What ln n! exceeds Stirling's approximation by."""
    small, x = np.minimum(n, 20), 1 / n
    direct = scipy.special.gammaln(small + 1) + small - (small + 0.5) * np.log(small)
    series = x * np.polyval([-1 / 1680, 1 / 1260, -1 / 360, 1 / 12], x * x)
    return np.where(n < 20, direct - np.log(2 * np.pi) / 2, series)
