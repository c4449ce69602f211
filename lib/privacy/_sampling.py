"""Whole-number noise, drawn exactly from uniform integers. No float is used.

The method is that of Canonne, Kamath and Steinke (2020), and chapters 4 and 5 prove it. Arrays are
int64 where no step can overflow, and hold Python's own integers otherwise.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Integers: TypeAlias = NDArray[Any]
_INT64_LIMIT = 2**62


def discrete_laplace(scale: int, count: int, rng: np.random.Generator) -> Integers:
    """Each is z with probability proportional to exp(−|z| / scale)."""

    def attempt(size: int) -> Integers:
        # Write |z| as quotient × scale + remainder. The two parts are independent.
        remainders = _uniform(scale, size, rng)
        remainders = remainders[_exp_coins(remainders, scale, rng)]
        quotients = _heads_in_a_row(len(remainders), rng)
        largest = scale * (int(quotients.max(initial=0)) + 1)
        sizes = _wide_enough(quotients, largest) * scale + remainders
        negative = rng.integers(2, size=len(sizes), dtype=bool)
        # Zero has two signs, and would otherwise come up twice too often.
        return np.asarray(np.where(negative, -sizes, sizes)[~(negative & (sizes == 0))])

    return _collect(attempt, count)


def discrete_gaussian(scale: int, count: int, rng: np.random.Generator) -> Integers:
    """Each is z with probability proportional to exp(−z² / (2 scale²))."""

    def attempt(size: int) -> Integers:
        # Keep a discrete Laplace draw with chance exp(−(|z| − scale)² / (2 scale²)).
        proposals = discrete_laplace(scale, size, rng)
        largest = 2 * (scale + int(np.abs(proposals).max())) ** 2
        squares = (np.abs(_wide_enough(proposals, largest)) - scale) ** 2
        divisor = 2 * scale**2
        kept = _heads_in_a_row(size, rng) >= squares // divisor
        kept &= _exp_coins(squares % divisor, divisor, rng)
        return np.asarray(proposals[kept])

    return _collect(attempt, count)


def _exp_coins(
    numerators: Integers, denominator: int, rng: np.random.Generator
) -> NDArray[np.bool_]:
    """Coins that show True with chance exp(−x), for each x = numerator / denominator in [0, 1].

    Toss with chances x, x/2, x/3, ... until one toss fails. That is an odd-numbered toss with
    probability 1 − x + x²/2! − ..., which is exp(−x).
    """
    coins, tossing = np.empty(len(numerators), bool), np.arange(len(numerators))
    toss = 1
    while len(tossing):
        coins[tossing] = toss % 2 == 1
        tossing = tossing[_uniform(denominator * toss, len(tossing), rng) < numerators[tossing]]
        toss += 1
    return coins


def _heads_in_a_row(count: int, rng: np.random.Generator) -> Integers:
    """Each is k or more with probability exp(−k)."""
    heads, tossing = np.zeros(count, np.int64), np.arange(count)
    while len(tossing):
        tossing = tossing[_exp_coins(np.ones(len(tossing), np.int64), 1, rng)]
        heads[tossing] += 1
    return heads


def _uniform(bound: int, count: int, rng: np.random.Generator) -> Integers:
    """Each is equally likely to be any whole number from 0 to bound − 1."""
    if bound <= _INT64_LIMIT:
        return rng.integers(bound, size=count)

    def attempt(size: int) -> Integers:
        high = _uniform(bound // _INT64_LIMIT + 1, size, rng).astype(object)
        drawn = high * _INT64_LIMIT + _uniform(_INT64_LIMIT, size, rng).astype(object)
        return np.asarray(drawn[drawn < bound])

    return _collect(attempt, count)


def _collect(attempt: Callable[[int], Integers], count: int) -> Integers:
    """Repeat a batch of attempts, of which some are rejected, until enough have been kept."""
    kept: Integers = np.zeros(0, np.int64)
    while len(kept) < count:
        kept = np.concatenate([kept, attempt(count - len(kept) + 4)])
    return kept[:count]


def _wide_enough(integers: Integers, largest: int) -> Integers:
    return integers if largest < _INT64_LIMIT else integers.astype(object)
