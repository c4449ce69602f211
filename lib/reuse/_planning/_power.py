"""The exact power of the one-sided paired sign test. Callers check the arguments."""

import functools
import math
from collections.abc import Callable

import numpy as np
import scipy

from ..._base import Floats, binomial

_NEWTON_STEPS = 6
_BLOCK = 2048  # counts whose power is worked out and remembered together


def sign_test_power(n: int, disagreement: float, log_level: float) -> Callable[[float], float]:
    """The chance of a yes on n examples, as a function of the true gain in accuracy.

    An example counts if exactly one of the two models gets it right. Given how many examples count,
    the new model's wins among them are binomial, so the power is a mixture of binomial tails.
    """
    counted, weights = _likely_counts(n, disagreement)
    needed = wins_needed(counted, log_level)
    return lambda gain: float(weights @ _chance(needed, counted, (1 + gain / disagreement) / 2))


def reaches_power(
    power: float, gain: float, disagreement: float, log_level: float
) -> Callable[[int], bool]:
    """Whether `sign_test_power` reaches `power`, as a function of n, for a search over n.

    A test that randomizes at its threshold gains power with every example. Ours is weaker by at
    most the chance of one number of wins, which is below 1/σ. So the fewest and the most examples
    that are likely to count decide every n but those near the answer, and those share most of their
    counts.
    """
    share = (1 + gain / disagreement) / 2

    @functools.cache
    def block(number: int) -> Floats:
        counted = number * _BLOCK + np.arange(1.0, _BLOCK + 1)
        return _chance(wins_needed(counted, log_level), counted, share)

    def reaches(n: int) -> bool:
        counted, weights = _likely_counts(n, disagreement)
        ends = counted[[0, -1]]
        least, most = _chance(wins_needed(ends, log_level), ends, share)
        sigma = math.sqrt(counted[0] * share * (1 - share))
        if max(least - power, power - most) * sigma > 1:
            return bool(least > power)
        first, skipped = divmod(int(counted[0]) - 1, _BLOCK)
        blocks = [block(number) for number in range(first, math.ceil(counted[-1] / _BLOCK))]
        return bool(weights @ np.concatenate(blocks)[skipped : skipped + len(counted)] >= power)

    return reaches


def _likely_counts(n: int, disagreement: float) -> tuple[Floats, Floats]:
    """How many of n examples may count, and the chance of each number."""
    mean = n * disagreement
    reach = 6 * math.sqrt(mean * (1 - disagreement)) + 10  # leaving out the rest only loses power
    counted = np.arange(max(1, math.floor(mean - reach)), min(n, mean + reach) + 0.5, dtype=float)
    weights = np.exp(binomial.log_pmf(counted, n, disagreement))
    return counted, weights / max(1.0, weights.sum())  # rounding must not add power


def _chance(needed: Floats, counted: Floats, share: float) -> Floats:
    """The chance of at least the wins needed, if each that counts is a win with chance `share`."""
    tail = scipy.special.betainc(needed, np.maximum(counted - needed + 1, 1), share)
    return np.where(needed <= counted, tail, 0.0)


def wins_needed(counted: Floats, log_level: float) -> Floats:
    """The fewest wins with a p-value at most the level, or counted + 1 if no number will do."""
    wins = np.minimum(np.ceil(counted * (1 + _lead(counted, log_level)) / 2), counted + 1)
    while (too_few := binomial.log_tail(wins, counted, 0.5) > log_level).any():
        wins += too_few
    while (spare := binomial.log_tail(wins - 1, counted, 0.5) <= log_level).any():
        wins -= spare
    return np.asarray(wins)


def _lead(counted: Floats, log_level: float) -> Floats:
    """Guess (wins - losses) / counted, to within a win or so. A bad guess would only cost time.

    The tail is close to the normal one at z, where z² = 2 counted KL and KL is the divergence of
    the share of wins from 1/2. That is convex in the lead, so Newton's method descends to it.
    """
    z = -float(scipy.special.ndtri_exp(log_level))
    target = np.minimum(z * z / 2 / counted, 1.0)
    lead = np.sqrt(2 * target)
    for _ in range(_NEWTON_STEPS):
        lead = np.clip(lead, 1e-9, 1 - 1e-12)
        divergence = lead * np.arctanh(lead) + np.log1p(-(lead**2)) / 2
        lead -= (divergence - target) / np.arctanh(lead)
    return np.asarray(np.copysign(lead, z))
