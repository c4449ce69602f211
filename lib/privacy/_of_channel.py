"""Privacy parameters read off a channel."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base import (
    Broadcast,
    Floats,
    as_channel,
    check,
    plain,
    progress_line,
    underflow,
    with_progress,
)

_MOST_PAIRS = 10**7  # about a gigabyte as a list


def dp_epsilon(channel: ArrayLike, neighbours: Iterable[tuple[int, int]] | None = None) -> float:
    """The smallest ε for which a channel is ε-differentially private.

    Parameters
    ----------
    channel : matrix
        ``channel[x, y]`` is the probability of output y on input x.
    neighbours : pairs of row numbers, optional
        The inputs that must be hard to tell apart. Each pair counts in both orders. By default
        every pair of rows does. At most 10^7 may be listed.

    Returns
    -------
    float
        ε in nats. It is infinite if an output is possible for one neighbour and not the other,
        and also if it depends on a probability that was too small for a float, under 2.3e-308,
        when `lib` built the channel.

    Examples
    --------
    >>> import lib
    >>> round(lib.dp_epsilon([[0.75, 0.25], [0.25, 0.75]]), 4)  # ln 3
    1.0986
    """
    matrix = as_channel(channel)
    groups: Iterable[Any] = [slice(None)] if neighbours is None else _as_pairs(neighbours, matrix)
    epsilon = 0.0
    for group in with_progress(groups, "pairs"):
        rows = matrix[group]
        epsilon = max(epsilon, underflow.largest_log_ratio(rows.max(axis=0), rows.min(axis=0)))
    return epsilon


def dp_delta(
    channel: ArrayLike, epsilon: ArrayLike, neighbours: Iterable[tuple[int, int]] | None = None
) -> Broadcast:
    """The smallest δ for which a channel is (ε, δ)-differentially private.

    It is the sum over outputs of (p − e^ε q)₊, for the worst neighbouring rows p and q.

    Parameters
    ----------
    channel : matrix
        ``channel[x, y]`` is the probability of output y on input x.
    epsilon : float or array
        In nats.
    neighbours : pairs of row numbers, optional
        The inputs that must be hard to tell apart. Each pair counts in both orders. By default
        every pair of rows does. At most 10^7 may be listed.

    Returns
    -------
    float or array
        δ for each ε. At ε = 0 it is the largest total variation distance between neighbours.
        A q that was too small for a float when `lib` built the channel counts as 0.

    Examples
    --------
    >>> import lib
    >>> lib.dp_delta([[0.75, 0.25], [0.25, 0.75]], [0, 1, 2]).round(4)
    array([0.5   , 0.0704, 0.    ])
    """
    matrix, epsilon = as_channel(channel), check.in_range("epsilon", epsilon, "[0, inf]")
    adjacent = _neighbours_by_row(neighbours, matrix)
    unknown, delta = underflow.is_stand_in(matrix), np.zeros(epsilon.shape)
    with progress_line(epsilon.size * len(adjacent), "rows") as advance:
        for place, value in np.ndenumerate(epsilon):
            allowed = _times_exp(matrix, value)
            if value < math.inf:
                allowed[unknown] = 0.0
            for row, others in adjacent.items():
                excess = np.maximum(matrix[row] - allowed[others], 0).sum(axis=1)
                delta[place] = max(delta[place], excess.max())
                advance(1)
    return plain(np.minimum(delta, 1))


def replace_one_neighbours(n: int, letters: int = 2) -> list[tuple[int, int]]:
    """The pairs of data sets that differ in exactly one of their n records.

    Parameters
    ----------
    n : int
        The number of records in a data set.
    letters : int
        The number of values that a record can take.

    Returns
    -------
    list of pairs of row numbers
        Each pair once, for `dp_epsilon` and `dp_delta`. Data sets are numbered in lexicographic
        order, as ``itertools.product(range(letters), repeat=n)`` lists them. More than 10^7
        pairs raise ValueError.

    Examples
    --------
    >>> import lib
    >>> lib.replace_one_neighbours(2)  # the rows are 00, 01, 10 and 11
    [(0, 1), (0, 2), (1, 3), (2, 3)]
    """
    n, letters = check.one_whole("n", n, least=1), check.one_whole("letters", letters, least=2)
    if n * math.log(letters) + math.log(n * (letters - 1) / 2) > math.log(_MOST_PAIRS):
        raise ValueError(f"n={n} and letters={letters} give over {_MOST_PAIRS:,} pairs: too many")
    places = [letters**record for record in range(n)]
    return [
        (row, row + rise * place)
        for row in range(letters**n)
        for place in places
        for rise in range(1, letters - row // place % letters)
    ]


def _times_exp(matrix: Floats, epsilon: float) -> Floats:
    """Multiply by e^ε in two halves, so that it stays finite and a zero stays zero."""
    half = math.exp(min(epsilon, 750) / 2)  # e^750 lifts every positive float above 1
    with np.errstate(over="ignore"):
        return matrix * half * half


def _neighbours_by_row(
    neighbours: Iterable[tuple[int, int]] | None, matrix: Floats
) -> Mapping[int, slice | list[int]]:
    """For each row that has neighbours, an index that selects them."""
    if neighbours is None:
        return dict.fromkeys(range(len(matrix)), slice(None))
    adjacent: dict[int, list[int]] = {}
    for first, second in _as_pairs(neighbours, matrix).tolist():
        adjacent.setdefault(first, []).append(second)
        adjacent.setdefault(second, []).append(first)
    return adjacent


def _as_pairs(neighbours: Iterable[tuple[int, int]], matrix: Floats) -> NDArray[np.intp]:
    given = check.listed("neighbours", neighbours, _MOST_PAIRS) if np.iterable(neighbours) else []
    pairs = check.as_floats("neighbours", given)
    if pairs.ndim != 2 or pairs.shape[1] != 2:
        raise ValueError("neighbours must list one or more pairs of row numbers, like [(0, 1)]")
    if check.whole("a row number in neighbours", pairs).max() >= len(matrix):
        raise ValueError(
            f"neighbours names row {pairs.max():.0f}, but the last row is {len(matrix) - 1}"
        )
    return pairs.astype(np.intp)
