"""Gaffke's test of a mean, and the interval that inverts it."""

import math

import numpy as np
from numpy.typing import ArrayLike

from .._base import Floats, binomial, check
from ._exponential_sum import log_chance_not_positive

_FINITE = "[-1e300, 1e300]"  # so that every difference is finite too
_CLOSE = 1e-7  # an end is found to within about this many standard errors


def log_p_value(values: ArrayLike, bar: float, *, low: float) -> float:
    """ln p for the claim that the true mean of `values` is above `bar`: Gaffke's test.

    Add one phantom record equal to `low`, and give each record an independent Exp(1) weight. Then p
    is the chance that the weighted mean is at most `bar`. If the values are an i.i.d. sample from a
    population that has nothing below `low` and a mean of at most `bar`, then P(p ≤ a) ≤ a for every
    a and any number of records. The records may even come from different populations, if each has a
    mean of at most `bar`. Gaffke (2005) conjectured this, and Vlassis and Thomas (2026) proved it.
    Chapter 29 gives a full proof.

    On values of 0 and 1 it is the exact binomial test. On differences of -1, 0 and 1, with a bar
    of 0, it is the sign test. After `leakage` nats, compare it with ln(delta) - leakage.

    Parameters
    ----------
    values : list, array or Series
        One number for each record. To claim that a mean is *below* a bar, negate everything.
    bar : float
        The mean that is to be beaten.
    low : float
        The least value that a record could have had, known beforehand: not the least that was seen.

    Returns
    -------
    float
        The natural logarithm of p, which stays finite where p itself would underflow.

    Examples
    --------
    >>> import numpy as np
    >>> import lib
    >>> stars = np.repeat([1, 2, 3, 4, 5], [5, 10, 40, 90, 55])
    >>> round(lib.log_p_value(stars, 3.5, low=1), 2)
    -15.22
    """
    bar, low = check.one_number("bar", bar, _FINITE), check.one_number("low", low, _FINITE)
    distinct, counts = _with_phantom(_checked(values, low, 1e300), low)
    return log_chance_not_positive(distinct - bar, counts)


def certified_mean(
    values: ArrayLike, leakage: float = 0, delta: float = 0.05, *, low: float = 0, high: float = 1
) -> tuple[float, float]:
    """An interval for the true mean score of a model that was chosen with help from the test set.

    It holds every mean that `log_p_value` does not reject, from either side, at the level
    (delta / 2) × e^-leakage. By Theorem 3.1 it covers with probability at least 1 - delta, if the
    examples are an i.i.d. sample. On 0 and 1 it is `certified_interval`.

    Parameters
    ----------
    values : list, array or Series
        One score for each example.
    leakage : float
        At least the maximal leakage from the test set to the model, in nats.
    delta : float
        The chance that the interval misses, not the confidence: 0.8 or more is refused.
    low, high : float
        The least and greatest score that an example could have had, known beforehand.

    Returns
    -------
    lower, upper : float
        The ends, rounded outwards.

    Examples
    --------
    >>> import numpy as np
    >>> import lib
    >>> stars = np.repeat([1, 2, 3, 4, 5], [5, 10, 40, 90, 55])
    >>> [round(end, 2) for end in lib.certified_mean(stars, low=1, high=5)]
    [3.75, 4.03]
    >>> [round(end, 2) for end in lib.certified_mean(stars, leakage=10, low=1, high=5)]
    [3.53, 4.2]
    """
    low, high = check.score_range(low, high, _FINITE)
    nats = check.one_number("leakage", leakage, "[0, 1e300]")
    log_level = math.log(check.one_error_chance(delta)) - math.log(2) - nats
    scores, span = _checked(values, low, high), high - low
    top, n = np.count_nonzero(scores == high), len(scores)
    if top + np.count_nonzero(scores == low) == n:
        lower = float(binomial.lower_limit(top, n, log_level))
        upper = float(binomial.upper_limit(top, n, log_level))
    else:
        lower = _lower_end((scores - low) / span, log_level)
        upper = 1 - _lower_end((high - scores) / span, log_level)
    slack = 0 if (low, high) == (0, 1) else 4 * math.ulp(max(-low, high))
    return max(low, low + span * lower - slack), min(high, low + span * upper + slack)


def _lower_end(shares: Floats, log_level: float) -> float:
    """The highest bar in [0, 1] that the test rejects, rounded down.

    On the scale of √(-2 ln p) the test is nearly a straight line, so a few secant steps do:
    about half as many as brentq takes. Only a bar that was tested and rejected is returned.
    """
    distinct, counts = _with_phantom(shares, 0.0)
    wanted = math.sqrt(-2 * log_level) + _CLOSE
    mean = counts @ distinct / counts.sum()
    slope = -math.sqrt(counts @ (distinct - mean) ** 2) / counts.sum()  # of the bar on that scale
    rejected, kept = 0.0, float(distinct.max())
    bar, excess = float(mean), -wanted
    for attempt in range(100):
        before, excess_before = bar, excess
        bar -= slope * excess
        if not rejected < bar < kept or attempt > 20:
            bar = (rejected + kept) / 2
        excess = math.sqrt(-2 * log_chance_not_positive(distinct - bar, counts)) - wanted
        rejected, kept = (bar, kept) if excess > -_CLOSE / 2 else (rejected, bar)
        if abs(excess) < _CLOSE / 2 or kept - rejected < 1e-15:
            break
        if excess != excess_before:
            slope = (bar - before) / (excess - excess_before)
    return max(0.0, float(rejected) - 1e-15)


def _with_phantom(values: Floats, low: float) -> tuple[Floats, Floats]:
    """The distinct values, and how often each occurs."""
    distinct, counts = np.unique(np.append(values, low), return_counts=True)
    return distinct, counts.astype(float)


def _checked(values: ArrayLike, low: float, high: float) -> Floats:
    array = check.as_floats("values", values)
    if array.ndim != 1 or not array.size:
        raise ValueError(f"values needs one number for each record, but has shape {array.shape}")
    least, greatest = array.min(), array.max()
    if not -1e300 <= least <= greatest <= 1e300:
        raise ValueError("values has a missing (NaN) or infinite entry: give that record its worst")
    if least < low or greatest > high:
        stray, end = (least, f"below low={low}") if least < low else (greatest, f"above {high=}")
        raise ValueError(
            f"values has {stray}, which is {end}: give the range that any record could have had, "
            "or clip the values to a range that you chose beforehand"
        )
    return array
