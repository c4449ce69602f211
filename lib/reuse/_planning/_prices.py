"""What a yes, a no, a failure or a rounded score costs, in nats. Callers check the arguments.

A verdict costs minus the log of the probability that the add-one-half forecaster gave it. The two
probabilities sum to 1 after every history, so no cap on the number of questions is needed. Whether
a question failed is priced in the same way, by a forecaster that expects failures to be rare.
"""

import functools
import math
from fractions import Fraction

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ..._base import Broadcast, plain

_FINEST_STEP = 1e-300  # 1 / step stays finite, and already counts more values than there are floats
_FIRST_FAILURE = 1 / 8  # the forecast chance that the first question which can fail does


def verdict_price(verdicts: int, yeses: int, answer: bool) -> float:
    """The price of the next answer, after so many verdicts of which so many were yeses."""
    alike = yeses if answer else verdicts - yeses
    return math.log((verdicts + 1) / (alike + 0.5))


def failure_price(fallible: int, failures: int, failed: bool) -> float:
    """The price of failing or not, after so many questions that could fail, of which some did."""
    chance = (failures + _FIRST_FAILURE) / (fallible + 1)
    return -math.log(chance) if failed else -math.log1p(-chance)


def no_failures_price(fallible: int) -> float:
    """The total price of so many questions that could fail, if none does."""
    start = _FIRST_FAILURE, 1 - _FIRST_FAILURE
    return float(scipy.special.betaln(*start) - scipy.special.betaln(start[0], start[1] + fallible))


def path_price(verdicts: ArrayLike, yeses: ArrayLike) -> Broadcast:
    """The total price of so many verdicts with so many yeses, in any order. It broadcasts."""
    verdicts, yeses = np.asarray(verdicts, dtype=float), np.asarray(yeses, dtype=float)
    log_chance = scipy.special.betaln(yeses + 0.5, verdicts - yeses + 0.5)
    return plain(scipy.special.betaln(0.5, 0.5) - log_chance)


def rounded_score(value: float, step: float, low: float, high: float) -> tuple[float, int]:
    """A value rounded to the nearest step and kept in its range, and how many answers there are."""
    unit = _as_meant(step)
    first, steps, last = (
        math.floor(_as_meant(x) / unit + Fraction(1, 2)) for x in (low, value, high)
    )
    rounded = float(min(max(steps, first), last) * unit)
    return min(max(rounded, low), high), last - first + 1


@functools.lru_cache
def _as_meant(number: float) -> Fraction:
    """0.1 means 1/10, and 69 / 200 means 69/200."""
    simple = Fraction(number).limit_denominator(10**12)
    return simple if math.isclose(simple, number, rel_tol=1e-15) else Fraction(number)


def seen_score_price(step: float) -> float:
    """The price of a score that someone else rounded, in a way that we do not know.

    It allows for rounding up, so it can count one answer more than `rounded_score` does: at a step
    of 0.03 a perfect score is 0.99 to the nearest step, but 1.02 upwards.
    """
    steps = round(1 / max(step, _FINEST_STEP), 9)
    return math.log(math.ceil(steps) + 1)
