"""Combining channels into larger ones."""

import itertools
import math
import random
from collections.abc import Callable, Iterable
from functools import partial, reduce
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .._base import (
    WAY_OUT,
    Floats,
    as_channel,
    check,
    check_channel_size,
    progress_line,
    tables,
    underflow,
)

Answers: TypeAlias = tuple[int, ...]
Chooser: TypeAlias = Callable[[list[int]], int]

_MOST_CALLS = 2**21  # of the analyst: about a minute
_MOST_ROUNDS = 1000
_SAMPLE_PATHS = 8  # random transcripts that are followed first, to estimate the work


def compose_in_sequence(*channels: ArrayLike) -> Floats:
    """Post-processing: each channel reads the output of the one before, and only the last is seen.

    Parameters
    ----------
    *channels : matrices
        Each has a row for every column of the one before, and randomness of its own.

    Returns
    -------
    matrix
        The channel from the first input to the last output. More than 2^26 entries raise
        ValueError.

    Examples
    --------
    >>> import lib
    >>> survey = [[0.75, 0.25], [0.25, 0.75]]
    >>> lib.compose_in_sequence(survey, survey)
    array([[0.625, 0.375],
           [0.375, 0.625]])
    """
    given = list(channels)
    for n, (before, after) in enumerate(itertools.pairwise(channels)):
        columns = f"the columns of channel {n}"
        given[n + 1] = tables.in_order_of(columns, before, "the next one's rows", after, (1, 0))
    matrices = _as_channels(given)
    for number, (before, after) in enumerate(itertools.pairwise(matrices)):
        if before.shape[1] != len(after):
            raise ValueError(
                f"channel {number} has {before.shape[1]} outputs, "
                f"but channel {number + 1} has {len(after)} inputs"
            )
        check_channel_size(len(matrices[0]), after.shape[1])
    return _product(np.matmul, matrices)


def compose_side_by_side(*channels: ArrayLike) -> Floats:
    """Run every channel on the same input, with independent randomness, and show all the outputs.

    Parameters
    ----------
    *channels : matrices
        All with the same number of rows.

    Returns
    -------
    matrix
        A column for each tuple of outputs, in the order of ``itertools.product``. More than 2^26
        entries raise ValueError.

    Examples
    --------
    >>> import lib
    >>> survey = [[0.75, 0.25], [0.25, 0.75]]
    >>> lib.compose_side_by_side(survey, survey)
    array([[0.5625, 0.1875, 0.1875, 0.0625],
           [0.0625, 0.1875, 0.1875, 0.5625]])
    """
    inputs = tables.Axis()
    matrices = _as_channels(inputs.align(f"channel {n}", w, 0) for n, w in enumerate(channels))
    heights = sorted({len(matrix) for matrix in matrices})
    if len(heights) > 1:
        raise ValueError(f"channels on one input need the same number of rows, but have {heights}")
    check_channel_size(heights[0], math.prod(matrix.shape[1] for matrix in matrices))
    return _product(lambda a, b: _branch(a, b[:, None, :]), matrices)


def compose_independently(*channels: ArrayLike) -> Floats:
    """Give each channel an input and randomness of its own, as when people answer a survey.

    Parameters
    ----------
    *channels : matrices
        Of any shapes.

    Returns
    -------
    matrix
        A row for each tuple of inputs and a column for each tuple of outputs, both in the order
        of ``itertools.product``. More than 2^26 entries raise ValueError.

    Examples
    --------
    >>> import lib
    >>> survey = [[0.75, 0.25], [0.25, 0.75]]
    >>> lib.compose_independently(survey, survey)[1]  # the true answers are (0, 1)
    array([0.1875, 0.5625, 0.0625, 0.1875])
    """
    matrices = _as_channels(channels)
    check_channel_size(*(math.prod(matrix.shape[axis] for matrix in matrices) for axis in (0, 1)))
    return _product(lambda a, b: np.asarray(np.kron(a, b), dtype=float), matrices)


def compose_adaptively(analyst: Callable[[tuple[int, ...]], ArrayLike], rounds: int) -> Floats:
    """The channel to the whole transcript, when each query depends on the answers so far.

    This is Definition 2.1 of Esposito et al., with fresh randomness in every round.

    Parameters
    ----------
    analyst : callable
        ``analyst(answers)`` returns the next channel to run on the input, given the tuple of
        column numbers that have come out so far, and depends on nothing else. All channels have
        the same rows, and those of one round have the same number of columns. It is asked only
        about answers that can occur.
    rounds : int
        The number of queries, at most 1,000.

    Returns
    -------
    matrix
        A column for each transcript, in the order of ``itertools.product``. More than 2^26
        entries raise ValueError. So do more than 2^21 calls of the analyst, which is 21 rounds of
        noisy yes or no. A few sample transcripts are followed first, to foresee both.

    Examples
    --------
    A binary search finds one of four inputs in two queries.

    >>> import lib
    >>> def search(answers):
    ...     cut = 2 if not answers else 1 + 2 * answers[0]
    ...     return [[x < cut, x >= cut] for x in range(4)]
    >>> lib.compose_adaptively(search, rounds=2).diagonal()
    array([1., 1., 1., 1.])
    """
    rounds, inputs = check.one_whole("rounds", rounds, least=1), tables.Axis()
    if rounds > _MOST_ROUNDS:
        raise ValueError(f"rounds is {rounds:.12g}, but the limit is {_MOST_ROUNDS:,}: {WAY_OUT}")

    def ask(answers: Answers) -> Floats:
        where = f"after answers {answers}"
        return _checked(where, inputs.align(f"the channel {where}", analyst(answers), 0))

    # One path can branch far more than the rest, so refuse early only if all are too large.
    choosers: list[Chooser] = [min, *[random.Random(0).choice] * _SAMPLE_PATHS]
    paths = [_follow_path(ask, rounds, choose) for choose in choosers]
    _check_calls(min(calls for _, _, calls in paths))
    height, widths, _ = paths[0]
    so_far, calls = np.ones((height, 1)), 0
    with progress_line(None, "calls of the analyst") as advance:
        for done, width in enumerate(widths):
            possible = np.asarray(so_far.any(axis=0))
            _check_calls(calls := calls + int(possible.sum()))
            steps = np.zeros((*so_far.shape, width))
            transcripts = enumerate(itertools.product(*map(range, widths[:done])))
            for column, answers in itertools.compress(transcripts, possible):
                step = ask(answers)
                _check_shape(step, answers, (height, width))
                steps[:, column] = step
                advance(1)
            so_far = underflow.marking_losses(_branch, so_far, steps)
    return so_far


def _follow_path(
    ask: Callable[[Answers], Floats], rounds: int, choose: Chooser
) -> tuple[int, list[int], int]:
    """Follow one possible transcript, to learn the size of the result before building it.

    Return the rows, each round's columns, and the calls needed if all paths branch like this one.
    """
    answers: Answers = ()
    widths, branches, calls = [], 1, 0
    for _ in range(rounds):
        step = ask(answers)
        if not np.array_equal(step, ask(answers)):
            raise ValueError(
                f"analyst gave two channels after answers {answers}: fix her randomness first"
            )
        if not answers:
            consistent = np.ones(len(step), dtype=bool)
        _check_shape(step, answers, (len(consistent), step.shape[1]))
        widths.append(step.shape[1])
        check_channel_size(len(step), math.prod(widths))
        possible = np.flatnonzero(step[consistent].any(axis=0)).tolist()
        calls, branches = calls + branches, branches * len(possible)
        answers += (choose(possible),)
        consistent &= step[:, answers[-1]] > 0
    return len(consistent), widths, calls


def _check_shape(step: Floats, answers: Answers, shape: tuple[int, int]) -> None:
    if step.shape != shape:
        raise ValueError(
            f"the channel after answers {answers} has shape {step.shape}, not {shape}: "
            "keep the same rows, and pad with columns of zeros"
        )


def _check_calls(calls: int) -> None:
    if calls > _MOST_CALLS:
        raise ValueError(
            f"the transcripts need about {calls:,} calls of the analyst, "
            f"but the limit is {_MOST_CALLS:,}: {WAY_OUT}"
        )


def _product(multiply: Callable[[Floats, Floats], Floats], matrices: list[Floats]) -> Floats:
    if len(matrices) == 1:
        return matrices[0].copy()  # never hand back the original
    return reduce(partial(underflow.marking_losses, multiply), matrices)


def _branch(so_far: Floats, steps: Floats) -> Floats:
    """Split each column by the next answer, whose chances lie along the last axis of `steps`."""
    return (so_far[:, :, None] * steps).reshape(len(so_far), -1)


def _as_channels(channels: Iterable[ArrayLike]) -> list[Floats]:
    matrices = [_checked(f"in argument {n}", channel) for n, channel in enumerate(channels)]
    if not matrices:
        raise ValueError("there are no channels to compose")
    return matrices


def _checked(where: str, channel: ArrayLike) -> Floats:
    try:
        return as_channel(channel)
    except ValueError as error:
        raise ValueError(f"{where}: {error}") from None
