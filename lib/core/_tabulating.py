"""Building a channel from a function."""

import itertools
import math
import sys
from array import array
from collections.abc import Callable, Hashable, Iterable, Mapping, Sized
from typing import Any

import numpy as np

from .._base import (
    WAY_OUT,
    Floats,
    Outputs,
    as_channel,
    check,
    check_channel_size,
    output_key,
    with_progress,
)

_MOST_INPUTS = 2**21  # each costs a Python call, and an iterator's length is unknown in advance
_REPEATS = 20  # calls spent on catching a function that has randomness of its own


def channel_from_function(
    function: Callable[[Any], Any], inputs: Iterable[Any], outputs: Iterable[Hashable] | None = None
) -> Floats:
    """Tabulate an algorithm, with a row for each input.

    Parameters
    ----------
    function : callable
        ``function(x)`` returns the output on input x, or, for a randomized algorithm, a dict from
        outputs to their probabilities. It must draw no random numbers itself: to measure a
        function that does, use `estimate_leakage`. Only a few calls are repeated to check this,
        so randomness that seldom matters goes unnoticed.
    inputs : iterable
        The inputs, in the order of the rows.
    outputs : iterable, optional
        The outputs, in the order of the columns. By default they are the ones that the function
        names: sorted if they can be, and otherwise in order of appearance. Equal outputs share a
        column, as 1 and 1.0 do. But the order of a set, or of a dict inside an output, counts, and
        a mix of 0.0 and -0.0 is refused, since they print differently.

    Returns
    -------
    matrix
        The channel. More than 2^21 inputs, 2^21 outputs from an iterator, or 2^26 entries raise
        ValueError.

    Examples
    --------
    >>> import lib
    >>> lib.channel_from_function(sum, [(0, 0), (0, 1), (1, 0)])
    array([[1., 0.],
           [0., 1.],
           [0., 1.]])
    >>> lib.channel_from_function(lambda x: {x: 0.75, 1 - x: 0.25}, [0, 1])
    array([[0.75, 0.25],
           [0.25, 0.75]])
    """
    least_rows = _least_length("inputs", inputs)
    _check_table(least_rows, 0 if outputs is None else _least_length("outputs", outputs))
    columns, seen = {} if outputs is None else _numbered(outputs), Outputs()
    rows, places, values, first_calls = array("q"), array("q"), array("d"), []
    for row, x in enumerate(with_progress(inputs, "inputs")):
        chances = _as_distribution(function(x), seen)
        for y in chances:
            if outputs is not None and y not in columns:
                raise ValueError(f"input {x!r:.40} gives {y!r:.40}, not among the outputs")
            rows.append(row)
            places.append(columns.setdefault(y, len(columns)))
        values.extend(chances.values())
        _check_table(max(least_rows, row + 1), len(columns))
        if row & (row - 1) == 0:  # rows 0, 1, 2, 4, 8, ..., since the first few may be special
            first_calls.append((x, chances))
    if not rows:
        raise ValueError("inputs is empty")
    for x, chances in itertools.islice(itertools.cycle(first_calls), _REPEATS):
        if _as_distribution(function(x), seen) != chances:
            raise ValueError(
                f"function gave two results for input {x!r:.40}: return a dict from outputs to "
                "their probabilities, or sample it with estimate_leakage"
            )
    position = np.argsort(_sorted_places(columns)) if outputs is None else np.arange(len(columns))
    matrix = np.zeros((rows[-1] + 1, len(columns)))
    matrix[rows, position[places]] = values
    return as_channel(matrix)


def _check_table(rows: int, columns: int) -> None:
    if rows > _MOST_INPUTS:
        raise ValueError(
            f"there are at least {rows:,} inputs, but the limit is {_MOST_INPUTS:,}: {WAY_OUT}"
        )
    check_channel_size(rows, columns)


def _as_distribution(result: Any, seen: Outputs) -> dict[Hashable, float]:
    if isinstance(result, Mapping):
        numbers = check.as_floats("the function's dict", list(result.values()))
        if numbers.ndim != 1 or not numbers.size or np.isnan(numbers).any():
            raise ValueError(f"function must give each output a probability, not {result!r:.40}")
        chances: dict[Hashable, float] = {}
        for y, chance in zip(map(seen.key, result), numbers.tolist(), strict=True):
            chances[y] = chances.get(y, 0.0) + chance
        return chances
    # A list or a vector might be meant as one output, or as the probabilities of several.
    if isinstance(result, list | array) or getattr(result, "ndim", 0) > 0:
        raise ValueError(
            f"function returned {result!r:.40}: use a tuple for an output with several parts, "
            "or a dict from outputs to their probabilities"
        )
    y = seen.key(result)
    if y is math.nan:
        raise ValueError("function returned NaN, which equals no output: return None instead")
    return {y: 1.0}


def _least_length(name: str, items: Iterable[Any]) -> int:
    if not np.iterable(items):
        raise ValueError(f"{name} must list the {name}, but is {items!r:.40}")
    try:
        return len(items) if isinstance(items, Sized) else 1
    except OverflowError:  # a range too long for len
        return sys.maxsize


def _numbered(outputs: Iterable[Hashable]) -> dict[Hashable, int]:
    columns: dict[Hashable, int] = {}
    if not isinstance(outputs, Sized):
        outputs = check.listed("outputs", outputs, _MOST_INPUTS)
    for y in map(output_key, outputs):
        if y in columns:
            raise ValueError(f"outputs lists {y!r:.40} twice")
        columns[y] = len(columns)
    return columns


def _sorted_places(columns: dict[Any, int]) -> list[int]:
    try:
        return [columns[y] for y in sorted(columns)]
    except TypeError:
        return list(columns.values())
