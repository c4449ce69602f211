"""From a table of scores to intervals, ranks and contenders."""

import math
from typing import Any

import numpy as np

from ..._base import Floats, check, with_progress
from ...bounds import certified_interval
from .._holdout import CHOOSE_A_READING, Codes, Reading, Tally, checked_reading, interval
from ._inflation import inflation
from ._pairs import mean_tests, sign_tests
from ._reading import read_scores
from ._result import Leaderboard

_MARGIN = 1e-9  # nats taken off a level, to cover the rounding error of a p-value


def leaderboard(
    scores: Any,
    *,
    low: float = 0,
    high: float = 1,
    higher_is_better: bool = True,
    clusters: Any = None,
    pool_up_to: int | None = None,
    per_cluster: bool = False,
    delta: float = 0.05,
    rng: np.random.Generator,
) -> Leaderboard:
    """Rank k candidates that were scored on the same examples, allowing for the choice among them.

    The examples, or the clusters, must be an i.i.d. sample. The candidates must all have been fixed
    before anyone scored any model on these examples, and all be in the table, the losers too. For
    one that was made in answer to a score, use a `Holdout`. A leaderboard shows exact scores, so it
    voids a ledger on the same examples.

    Intervals, ranks and contenders each have their own chance `delta` of error, at any number of
    examples. On scores of 0 and 1 they come from the binomial and sign tests. On others they come
    from `log_p_value`, which chapter 29 proves valid. Every pair is tested, so the time grows
    with the square of k. A slow call shows its progress in a terminal or a notebook.

    Parameters
    ----------
    scores : DataFrame, Arrow table, matrix or dict of columns
        A row for each example and a column for each candidate, up to 2,000 of them. None may be
        missing. An index with repeats is refused, unless there are `clusters`. So is a row or a
        column that is plainly the average or the total of the others.
    low, high : float
        The least and greatest score that an example could have had, known beforehand.
    higher_is_better : bool
        False for a loss or an error.
    clusters : list, array or Series, optional
        Each example's cluster, such as its person or document. Unless the clusters are all of one
        size, pass one of the next two as well.
    pool_up_to : int, optional
        Results are about the mean of all the examples together, except that a cluster with more
        examples than this counts as this many. Choose it without looking at these clusters.
    per_cluster : bool
        Results are about the mean of the clusters' own means, so each cluster counts once.
    delta : float
        The chance of error, not the confidence: 0.8 or more is refused.
    rng : numpy.random.Generator
        Draws the resamples for `inflation`. Nothing else is random.

    Returns
    -------
    Leaderboard

    Examples
    --------
    >>> import numpy as np
    >>> import lib
    >>> rng = np.random.default_rng(0)
    >>> truth = {"plain": 0.80, "polite": 0.81, "terse": 0.70}
    >>> right = {name: rng.random(1000) < accuracy for name, accuracy in truth.items()}
    >>> board = lib.leaderboard(right, rng=rng)
    >>> board.contenders
    ['plain', 'polite']
    >>> board.best_rank.tolist(), board.worst_rank.tolist()
    ([1, 1, 3], [2, 2, 3])
    """
    low, high = check.score_range(low, high, "[-1e290, 1e290]")
    delta, rng = check.one_error_chance(delta), check.generator(rng)
    higher_is_better = check.true_or_false("higher_is_better", higher_is_better)
    reading = checked_reading(clusters, pool_up_to, per_cluster)
    names, table, codes = read_scores(scores, clusters, low, high)
    tallies = _tallies(table, low, high, codes, reading)
    if codes is not None:
        table = np.array([tally.numerators for tally in tallies])
    merits, weights = table if higher_is_better else -table, tallies[0].denominators
    (k, n), rivals, pooled = table.shape, max(len(names) - 1, 1), reading.pool_up_to is not None

    loose = math.log(delta) - math.log(rivals) - _MARGIN
    strict = loose - math.log(k)
    two_valued = not pooled and bool(((table == low) | (table == high)).all())
    if two_valued:
        beaten, beats = sign_tests(table == (high if higher_is_better else low), loose, strict)
    else:
        beaten, beats = mean_tests(merits, tallies[0].heaviest * (low - high), loose, strict)

    if two_valued and (low, high) == (0, 1):
        lower, upper = certified_interval(table.sum(axis=1), n, math.log(k), delta)
    else:
        ends = [interval(each, math.log(k), delta) for each in with_progress(tallies, "intervals")]
        lower, upper = np.transpose(ends)
    may_be_accuracy = two_valued and (low, high) == (0, 1) and higher_is_better
    return Leaderboard(
        names=names,
        means=(table.sum(axis=1) / weights.sum()).clip(low, high),
        lower=lower,
        upper=upper,
        best_rank=1 + beats.sum(axis=0),
        worst_rank=k - beats.sum(axis=1),
        contenders=[names[i] for i in np.flatnonzero(~beaten)],
        inflation=inflation(merits, weights, two_valued, rng),
        n=n,
        clustered=clusters is not None,
        delta=delta,
        higher_is_better=higher_is_better,
        pool_up_to=reading.pool_up_to,
        low=low,
        high=high,
        metric="mean score (accuracy, if 1 means right)" if may_be_accuracy else "mean score",
    )


def _tallies(
    table: Floats, low: float, high: float, clusters: Codes | None, reading: Reading
) -> list[Tally]:
    """One for each candidate, with a unit for each independent example or cluster."""
    ones = np.ones(table.shape[1])
    tallies = [Tally(scores, ones, low, high) for scores in table]
    if clusters is None:
        return tallies
    sizes = np.bincount(clusters)
    if reading.pool_up_to:
        return [tally.pooled(clusters, sizes, reading.pool_up_to) for tally in tallies]
    if not reading.per_cluster and sizes.min() < sizes.max():
        raise ValueError(
            f"the clusters differ in size, so the mean has two readings. {CHOOSE_A_READING}"
        )
    return [tally.by_cluster(clusters) for tally in tallies]
