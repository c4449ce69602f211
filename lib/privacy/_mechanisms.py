"""Randomized response and geometric noise."""

import math

import numpy as np
from numpy.typing import ArrayLike

from .._base import Broadcast, Floats, check, check_channel_size, plain, underflow

_MOST_ENTRIES = 2**27  # a gigabyte: twice what composing allows, which needs working copies


def randomized_response_channel(epsilon: float, letters: int = 2) -> Floats:
    """The channel that gives the true answer e^ε times as often as each false one.

    Parameters
    ----------
    epsilon : float
        In nats, for neighbours that replace one person's answer.
    letters : int
        The number of possible answers, at most 11,585.

    Returns
    -------
    matrix
        A row for each true answer and a column for each reported one.

    Examples
    --------
    >>> import numpy as np
    >>> import lib
    >>> lib.randomized_response_channel(np.log(3))
    array([[0.75, 0.25],
           [0.25, 0.75]])
    """
    letters = check.one_whole("letters", letters, least=2)
    epsilon = check.one_number("epsilon", epsilon, "[0, inf]")
    lie = _without_underflow(math.exp(-epsilon), epsilon)
    check_channel_size(letters, letters, _MOST_ENTRIES)
    total = 1 + (letters - 1) * lie
    return np.where(np.eye(letters, dtype=bool), 1 / total, lie / total)


def randomized_response(
    answers: ArrayLike, epsilon: float, rng: np.random.Generator, letters: int = 2
) -> Broadcast:
    """Pass each answer through `randomized_response_channel`, with randomness of its own.

    Parameters
    ----------
    answers : array
        True answers, as booleans or as whole numbers below `letters`.
    epsilon : float
        In nats, for neighbours that replace one person's answer.
    rng : numpy.random.Generator
        The randomness. Anyone who knows its seed can undo the protection.
    letters : int
        The number of possible answers.

    Returns
    -------
    array of int
        The reported answers.

    Examples
    --------
    >>> import numpy as np
    >>> import lib
    >>> rng = np.random.default_rng(0)
    >>> reports = lib.randomized_response([1] * 100_000, np.log(3), rng)
    >>> print(reports.mean().round(2))
    0.75
    """
    letters = check.one_whole("letters", letters, least=2)
    epsilon = check.one_number("epsilon", epsilon, "[0, inf]")
    lie = _without_underflow(math.exp(-epsilon), epsilon)
    truth = check.whole("answers", answers)
    if (truth >= letters).any():
        raise ValueError(f"answers must be below letters={letters}, but one is {truth.max():.0f}")
    at_random = check.generator(rng).random(truth.shape) < letters * lie / (1 + (letters - 1) * lie)
    return plain(np.where(at_random, rng.integers(letters, size=truth.shape), truth.astype(int)))


def geometric_channel(epsilon: float, n: int) -> Floats:
    """A count plus two-sided geometric noise, clamped to the range from 0 to n.

    The noise is z with probability proportional to e^(−ε abs(z)).

    Parameters
    ----------
    epsilon : float
        In nats, for neighbours whose counts differ by one: adjacent rows.
    n : int
        The largest possible count, at most 11,584.

    Returns
    -------
    matrix
        A row for each true count and a column for each reported one. A probability too small for
        a float is given as 2.2e-308, which `dp_epsilon` and `dp_delta` allow for.

    Examples
    --------
    >>> import numpy as np
    >>> import lib
    >>> lib.geometric_channel(np.log(2), n=2) * 6
    array([[4., 1., 1.],
           [2., 2., 2.],
           [1., 1., 4.]])
    """
    epsilon = check.one_number("epsilon", epsilon, "[0, inf]")
    size = check.one_whole("n", n, least=1) + 1
    check_channel_size(size, size, _MOST_ENTRIES)
    decay = math.exp(-epsilon)
    peaks = np.full(size, math.tanh(epsilon / 2))
    peaks[[0, -1]] = 1 / (1 + decay)  # each end collects a whole tail
    channel, powers = np.empty((size, size)), decay ** np.arange(size)
    for count in range(size):
        channel[count] = _without_underflow(
            peaks * powers[np.abs(np.arange(size) - count)], epsilon
        )
    return channel


def _without_underflow(chances: ArrayLike, epsilon: float) -> Floats:
    """Stop underflow, which would make ε infinite even between adjacent counts."""
    return np.asarray(np.maximum(chances, underflow.FLOOR if epsilon < math.inf else 0.0))
