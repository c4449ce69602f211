"""A metric as a ratio of two means, and the tests of claims about it. Everything here is pure."""

import math
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from ..._base import Floats, binomial
from ...bounds import certified_mean, log_p_value
from ._columns import Codes


class Tally(NamedTuple):
    """Independent units, for which the metric is E[numerator] / E[denominator]. Higher is better.

    A unit is an example or a cluster. One that counts has a denominator of 1, or of `miss` if it
    has the worst score: F1 counts a mistake as half an example. Any other has 0 above and below. If
    the tally `is_pooled`, each unit is instead a weighted sum of such examples, whose weights add
    up to at most `heaviest`.
    """

    numerators: Floats
    denominators: Floats
    worst: float = 0.0
    best: float = 1.0
    miss: float = 1.0
    is_pooled: bool = False
    heaviest: int = 1

    def within(self, where: NDArray[np.bool_]) -> "Tally":
        numerators = np.where(where, self.numerators, 0.0)  # a product would keep a NaN
        return self._replace(numerators=numerators, denominators=self.denominators * where)

    def by_cluster(self, clusters: Codes) -> "Tally":
        """Make each cluster one unit, whose score is its own ratio."""
        above, below = (np.bincount(clusters, part) for part in self[:2])
        counts = below > 0
        ratios = np.clip(above / np.where(counts, below, 1), self.worst, self.best)
        return Tally(ratios * counts, counts.astype(float), self.worst, self.best)

    def pooled(self, clusters: Codes, sizes: ArrayLike, most: int) -> "Tally":
        """Make each cluster one unit, the sum of its examples, scaled down if over `most`."""
        weights = most / np.maximum(sizes, most)
        above, below = (weights * np.bincount(clusters, part) for part in self[:2])
        return self._replace(numerators=above, denominators=below, is_pooled=True, heaviest=most)

    def excess(self, bar: float) -> Floats:
        """Values whose true mean is positive just when the metric is above the bar."""
        return self.numerators - bar * self.denominators


def observed(tally: Tally) -> float:
    """The metric on these examples, or the worst value if there is nothing to count."""
    total = tally.denominators.sum()
    ratio = tally.numerators.sum() / total if total else tally.worst
    return float(np.clip(ratio, tally.worst, tally.best))


def interval(tally: Tally, leakage: float, delta: float) -> tuple[float, float]:
    if tally.is_pooled:
        log_level = math.log(delta) - math.log(2) - leakage
        mirrored = tally._replace(
            numerators=-tally.numerators, worst=-tally.best, best=-tally.worst, miss=1.0
        )
        return _highest_bar(tally, log_level), 0.0 - _highest_bar(mirrored, log_level)
    scores = tally.numerators[tally.denominators > 0]
    if not len(scores):
        return tally.worst, tally.best
    lower, upper = certified_mean(scores, leakage, delta, low=tally.worst, high=tally.best)
    if tally.miss == 1:
        return lower, upper
    # F1 rises with the share of the counted examples that are hits.
    lower, upper = (share / (share + tally.miss * (1 - share)) for share in (lower, upper))
    return lower * (1 - 1e-15), min(1.0, upper * (1 + 1e-15))


def _highest_bar(tally: Tally, log_level: float) -> float:
    """The highest bar that the metric is shown to pass, rounded down. p rises with the bar."""
    worst, best = tally.worst, tally.best
    slack = max(1e-10 * (best - worst), 1e-12 * max(-worst, best))

    def surplus(bar: float) -> float:
        # On the scale of √(-ln p) the test is nearly a straight line, so few steps are needed.
        return math.sqrt(max(0.0, -log_p_above(tally, bar))) - math.sqrt(-log_level) - 1e-7

    if worst + slack >= best or surplus(worst + slack) <= 0:
        return worst
    bar: float = scipy.optimize.brentq(surplus, worst + slack, best, xtol=slack, maxiter=1000)
    return max(worst, bar - 2 * slack)


def log_p_above(tally: Tally, bar: float) -> float:
    """For the claim that the metric is above the bar."""
    return _log_p_positive(tally.excess(bar), tally.heaviest * tally.miss * (tally.worst - bar))


def log_p_gain(new: Tally, old: Tally, margin: float) -> float:
    """For the claim that new > old + margin, when the same examples count for both."""
    gains = new.numerators - old.numerators - margin * new.denominators
    return _log_p_positive(gains, new.heaviest * (new.worst - new.best - margin))


def log_p_gain_of_ratios(new: Tally, old: Tally, margin: float, log_level: float) -> float:
    """The same claim for ratios in [0, 1] with different denominators, valid at this level alone.

    Half of the level buys an interval for the old model's true value t. At the true t, a false
    claim leaves the values below with a mean of at most 0. They are linear in t, so if their
    weighted sum is at most 0 anywhere in the interval, it is so at one of the two ends.
    """
    ends = interval(old, -log_level, 0.5)
    floor = new.heaviest * (-1 - max(margin, 0))
    first, second = (_log_p_positive(new.excess(t + margin) - old.excess(t), floor) for t in ends)
    return math.log(2) + float(np.logaddexp(first, second))


def _log_p_positive(values: Floats, floor: float) -> float:
    top = float(values.max(initial=0))
    if top <= 0:
        return 0.0
    ups, downs = np.count_nonzero(values == top), np.count_nonzero(values == floor)
    if ups + downs == np.count_nonzero(values):  # the test is then binomial, and needs no sorting
        return float(binomial.log_tail(ups, ups + downs, floor / (floor - top)))
    # Rounding can leave a value a hair below its floor.
    return log_p_value(values[values != 0], 0, low=min(floor, values.min()))
