"""AUC, and the random deal that turns it into a mean of independent scores."""

import numpy as np
from numpy.typing import NDArray

from ..._base import Floats
from ._columns import Codes


def auc(scores: Floats, positive: NDArray[np.bool_], weights: Floats) -> float:
    """The usual AUC, over all pairs, or 0 if there is no pair."""
    if positive.all() or not positive.any():
        return 0.0
    ranks = np.unique(scores, return_inverse=True)[1]
    ups, downs = (np.bincount(ranks, weights * side) for side in (positive, ~positive))
    return min(1.0, float(ups @ (np.cumsum(downs) - downs / 2) / (ups.sum() * downs.sum())))


def deal(
    examples: Codes, clusters: Codes | None, pool_up_to: int | None, rng: np.random.Generator
) -> Codes:
    """The examples that take part, shuffled: at most one random example of each cluster."""
    if clusters is not None:
        sizes = np.bincount(clusters[examples], minlength=clusters.max() + 1)
        examples = rng.permutation(examples)
        firsts = np.full(len(sizes), len(examples))
        np.minimum.at(firsts, clusters[examples], np.arange(len(examples)))
        kept = sizes > 0
        if pool_up_to:  # so that every example has one chance, up to the largest size
            kept = rng.integers(pool_up_to, size=len(sizes)) < sizes
        examples = examples[firsts[kept]]
    return rng.permutation(examples)


def hand_scores(scores: Floats, positive: NDArray[np.bool_]) -> Floats:
    """Each example of the rarer class holds a hand of the others. Give its share of wins."""
    holders, cards = scores[positive], scores[~positive]
    if len(holders) > len(cards):
        holders, cards = -cards, -holders
    if not len(holders):
        return holders
    hands = np.arange(len(cards)) % len(holders)
    right = (holders[hands] > cards) + 0.5 * (holders[hands] == cards)
    return np.bincount(hands, right) / np.bincount(hands)
