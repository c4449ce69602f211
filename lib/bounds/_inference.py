"""Tests and confidence intervals that stay valid after the data chose what to test."""

import numpy as np
from numpy.typing import ArrayLike

from .._base import Broadcast, Floats, binomial, check, plain, tables, underflow


@tables.broadcasts_by_label
def corrected_level(leakage: ArrayLike, delta: ArrayLike) -> Broadcast:
    """The level, delta × e^-leakage, for a test chosen from the data (Theorem 3.5).

    Rejecting at this level makes a false discovery with probability at most delta. That is the
    chance over the whole procedure, not the chance given which test was chosen.

    Parameters
    ----------
    leakage : float or array
        At least the maximal leakage from the data to the choice of test, in nats.
    delta : float or array
        The chance of a false discovery that you accept.

    Returns
    -------
    float or array
        The level. Beyond about 700 nats it is too small for a float, and is refused: compare ln p
        with ln delta - leakage there.

    Examples
    --------
    >>> import numpy as np
    >>> import lib
    >>> round(lib.corrected_level(np.log(10), 0.05), 6)  # Bonferroni, 10 tests
    0.005
    """
    nats, delta = check.in_range("leakage", leakage, "[0, inf)"), check.error_chance(delta)
    level = delta * np.exp(-nats)
    if (level < underflow.FLOOR).any():
        raise ValueError(
            f"after {nats.max():g} nats the level is too small for a float, and a p-value that has "
            "underflowed to 0 would pass it: compare ln p with ln(delta) - leakage instead"
        )
    return plain(level)


@tables.broadcasts_by_label
def certified_interval(
    successes: ArrayLike, n: ArrayLike, leakage: ArrayLike, delta: ArrayLike = 0.05
) -> tuple[Broadcast, Broadcast]:
    """An interval for the true accuracy of a model that was chosen with help from the test set.

    This is Clopper and Pearson's exact interval with (delta / 2) × e^-leakage in each tail. By
    Theorem 3.1 it covers with probability at least 1 - delta, if the examples are an i.i.d. sample
    and each counts as right or wrong. For other scores there is `certified_mean`, and for AUC or F1
    a `Holdout`.

    Parameters
    ----------
    successes : int or array
        How many examples the model got right: a count, not an accuracy.
    n : int or array
        The number of examples.
    leakage : float or array
        At least the maximal leakage from the test set to the model, in nats.
    delta : float or array
        The chance that the interval misses, not the confidence: 0.8 or more is refused.

    Returns
    -------
    lower, upper : float or array
        The ends, rounded outwards.

    Examples
    --------
    >>> import lib
    >>> [round(end, 4) for end in lib.certified_interval(9000, 10_000, leakage=0)]
    [0.894, 0.9058]
    >>> [round(end, 4) for end in lib.certified_interval(9000, 10_000, leakage=20)]
    [0.8794, 0.9183]
    """
    successes, n = _count_out_of(successes, n)
    nats, delta = check.in_range("leakage", leakage, "[0, inf)"), check.error_chance(delta)
    log_level = np.log(delta) - np.log(2) - nats
    lower = binomial.lower_limit(successes, n, log_level)
    return plain(lower), plain(binomial.upper_limit(successes, n, log_level))


def _count_out_of(successes: ArrayLike, n: ArrayLike) -> tuple[Floats, Floats]:
    count = check.in_range("successes", successes, "[0, inf)")
    if ((count > 0) & (count < 1)).any():
        raise ValueError("successes looks like an accuracy: pass the count, round(accuracy * n)")
    count, size = np.broadcast_arrays(check.whole("successes", count), check.whole("n", n, least=1))
    over = count > size
    if over.any():
        raise ValueError(
            f"successes is {count[over][0]:.0f}, more than the {size[over][0]:.0f} examples"
        )
    return count, size
