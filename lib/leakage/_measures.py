"""Measures of how much a channel's output says about its input."""

import math

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from .._base import (
    Floats,
    as_channel,
    as_distribution,
    as_prior,
    channel_and_envelope,
    check,
    row_blocks,
    tables,
    underflow,
)

_NEAR_ONE = 1e-3  # closer to order 1 than this, Sibson's formula loses digits to 0/0


def maximal_leakage(channel: ArrayLike, prior: ArrayLike | None = None) -> float:
    """Maximal leakage: the log of the sum of the channel's column maxima.

    Parameters
    ----------
    channel : matrix
        ``channel[x, y]`` is the probability of output y on input x.
    prior : vector, optional
        Only its support matters: inputs of probability zero are left out. By default every
        input is possible.

    Returns
    -------
    float
        The leakage in nats.

    Examples
    --------
    >>> import lib
    >>> round(lib.maximal_leakage([[0.75, 0.25], [0.25, 0.75]]), 4)  # ln 1.5
    0.4055
    """
    matrix, envelope = channel_and_envelope(channel)
    if prior is not None:
        possible = as_prior(prior, channel, len(matrix)) > 0
        if not possible.all():
            envelope = matrix.max(axis=0, where=possible[:, None], initial=0.0)
    return max(0.0, float(np.log(envelope.sum())))


def conditional_leakage(joint: ArrayLike) -> float:
    """Conditional maximal leakage from X to Y given Z: the leakage at the worst value of Z.

    Parameters
    ----------
    joint : three-dimensional array
        ``joint[x, y, z]`` is the probability of that triple. Pairs (x, z) of probability zero
        are left out.

    Returns
    -------
    float
        The leakage in nats, by eq. (10) of Esposito et al.

    Examples
    --------
    Y is X xor Z, so it tells the whole of X to anyone who knows the coin Z.

    >>> import lib
    >>> joint = [[[0.25, 0], [0, 0.25]], [[0, 0.25], [0.25, 0]]]
    >>> round(lib.conditional_leakage(joint), 4)  # ln 2
    0.6931
    """
    triples = as_distribution("joint", joint, ndim=3)
    pairs = triples.sum(axis=1, keepdims=True)
    channels = np.divide(triples, pairs, out=np.zeros_like(triples), where=pairs > 0)
    return max(0.0, float(np.log(channels.max(axis=0).sum(axis=0).max())))


def pointwise_leakage(channel: ArrayLike, prior: ArrayLike) -> Floats:
    """What each output gives away: the log of the most it multiplies any input's probability.

    This is the pointwise maximal leakage of Saeidian et al. Its largest value is the
    max-information, and the mean of its exponential is the exponential of the maximal leakage.

    Parameters
    ----------
    channel : matrix
        ``channel[x, y]`` is the probability of output y on input x.
    prior : vector
        The probability of each input.

    Returns
    -------
    vector
        Nats for each output. An output that cannot occur gets 0.

    Examples
    --------
    >>> import lib
    >>> lib.pointwise_leakage([[0.75, 0.25], [0.25, 0.75]], [0.9, 0.1]).round(4)
    array([0.069 , 0.9163])
    """
    matrix, weights = _possible_inputs(channel, prior)
    return _pointwise(matrix, weights, unknown=underflow.is_stand_in(matrix))


def mutual_information(channel: ArrayLike, prior: ArrayLike) -> float:
    """Mutual information: the output's entropy, less what remains of it given the input.

    Parameters
    ----------
    channel : matrix
        ``channel[x, y]`` is the probability of output y on input x.
    prior : vector
        The probability of each input.

    Returns
    -------
    float
        The information in nats.

    Examples
    --------
    >>> import lib
    >>> round(lib.mutual_information([[0.75, 0.25], [0.25, 0.75]], [0.5, 0.5]), 4)
    0.1308
    """
    matrix = as_channel(channel)
    weights = as_prior(prior, channel, len(matrix))
    output_entropy = scipy.special.entr(weights @ matrix).sum()
    return max(0.0, float(output_entropy - weights @ _row_entropies(matrix)))


def sibson_information(channel: ArrayLike, prior: ArrayLike, alpha: float) -> float:
    """Sibson's information, which rises with its order from mutual information to leakage.

    It is α/(α − 1) times the log of the sum, over the columns, of each column's α-norm under the
    prior.

    Parameters
    ----------
    channel : matrix
        ``channel[x, y]`` is the probability of output y on input x.
    prior : vector
        The probability of each input.
    alpha : float
        The order, above 0. Order 1 is mutual information and infinity is maximal leakage.

    Returns
    -------
    float
        The information in nats.

    Examples
    --------
    >>> import lib
    >>> survey = [[0.75, 0.25], [0.25, 0.75]]
    >>> orders = 1, 2, float("inf")
    >>> [round(lib.sibson_information(survey, [0.5, 0.5], a), 4) for a in orders]
    [0.1308, 0.2231, 0.4055]
    """
    alpha = max(check.one_number("alpha", alpha, "(0, inf]"), 1e-300)  # so that 1 / alpha is finite
    if alpha == 1:
        return mutual_information(channel, prior)
    if alpha == np.inf:
        return maximal_leakage(channel, prior)
    matrix, weights = _possible_inputs(channel, prior)
    if abs(alpha - 1) < _NEAR_ONE:
        return max(0.0, _sibson_near_one(matrix, weights, alpha))
    envelope = matrix.max(axis=0)  # taken out of each norm, or high powers would underflow
    reached = envelope > 0
    moments = weights @ (matrix / np.where(reached, envelope, 1)) ** alpha
    log_norms = np.log(envelope[reached]) + np.log(moments[reached]) / alpha
    return max(0.0, float(alpha / (alpha - 1) * scipy.special.logsumexp(log_norms)))


def max_information(channel: ArrayLike, prior: ArrayLike, beta: float = 0) -> float:
    """Max-information: the max-divergence of the joint distribution from independence.

    Parameters
    ----------
    channel : matrix
        ``channel[x, y]`` is the probability of output y on input x.
    prior : vector
        The probability of each input.
    beta : float
        The probability that is ignored, in [0, 1), as `delta` is in `max_divergence`.

    Returns
    -------
    float
        The exact value in nats (Definition A.3 of Esposito et al.). It can be negative, down to
        ln(1 − beta).

    Examples
    --------
    >>> import lib
    >>> channel, prior = [[1, 0], [0, 1]], [0.98, 0.02]
    >>> round(lib.max_information(channel, prior), 4)  # ln 50
    3.912
    >>> round(lib.max_information(channel, prior, beta=0.01), 4)  # ln 25
    3.2189
    """
    beta = check.one_number("beta", beta, "[0, 1)")
    matrix, weights = _possible_inputs(channel, prior)
    if beta == 0:
        return float(_pointwise(matrix, weights, unknown=matrix == underflow.LOST).max())
    joint = weights[:, None] * matrix
    x, y = np.nonzero(joint)
    log_product = np.log(weights[x]) + np.log(joint.sum(axis=0)[y])
    return _best_event(joint[x, y], log_product, beta)


def max_divergence(p: ArrayLike, q: ArrayLike, delta: float = 0) -> float:
    """The largest value of ln((P(E) − delta) / Q(E)) over events E with P(E) > delta.

    Parameters
    ----------
    p, q : vector
        Two distributions over the same outcomes.
    delta : float
        The probability that is ignored, in [0, 1).

    Returns
    -------
    float
        The exact value in nats (Definition A.1 of Esposito et al.). It is infinite if p puts
        more than delta where q puts nothing, and can be negative, down to ln(1 − delta).

    Examples
    --------
    >>> import lib
    >>> round(lib.max_divergence([0.75, 0.25], [0.25, 0.75]), 4)  # ln 3
    1.0986
    >>> round(lib.max_divergence([0.75, 0.25], [0.25, 0.75], delta=0.25), 4)  # ln 2
    0.6931
    """
    p, q = as_distribution("p", p), as_distribution("q", tables.in_order_of("p", p, "q", q))
    if len(p) != len(q):
        raise ValueError(f"p has {len(p)} outcomes and q has {len(q)}, but they must match")
    delta = check.one_number("delta", delta, "[0, 1)")
    if delta == 0:
        return underflow.largest_log_ratio(p, q)
    q = np.where(underflow.is_stand_in(q), 0.0, q)
    unmatched = math.fsum(p[q == 0])
    if unmatched > delta * (1 + 1e-15):  # 0.1 + 0.2 must not count as more than 0.3
        return math.inf
    shared = (p > 0) & (q > 0)
    return _best_event(p[shared], np.log(q[shared]), delta, min(unmatched, delta))


def _pointwise(matrix: Floats, weights: Floats, unknown: NDArray[np.bool_]) -> Floats:
    """Err upwards where entries are unknown: no output does more than single out one input."""
    envelope = matrix.max(axis=0)
    # Dividing before averaging keeps a rare output of a rare input from underflowing.
    relative = np.divide(matrix, envelope, out=np.ones_like(matrix), where=envelope > 0)
    relative[unknown] = 0.0
    mean = np.maximum(weights @ relative, weights.min())
    return np.where((envelope > 0) & (mean < 1), -np.log(mean), 0.0)


def _best_event(p: Floats, log_q: Floats, delta: float, unmatched: float = 0.0) -> float:
    """The best event is a run of the cells with the highest ratios, so try every such run."""
    order = np.argsort(log_q - np.log(p))
    excess = np.cumsum(p[order]) - (delta - unmatched)
    log_mass = np.logaddexp.accumulate(log_q[order])
    whole_space = math.log(1 - delta)
    return float(np.max(np.log(excess[excess > 0]) - log_mass[excess > 0], initial=whole_space))


def _possible_inputs(channel: ArrayLike, prior: ArrayLike) -> tuple[Floats, Floats]:
    matrix = as_channel(channel)
    weights = as_prior(prior, channel, len(matrix))
    return (matrix, weights) if weights.all() else (matrix[weights > 0], weights[weights > 0])


def _sibson_near_one(matrix: Floats, weights: Floats, alpha: float) -> float:
    """The same formula, with each sum written as 1 plus a small term that is kept apart."""
    output = weights @ matrix
    matrix, output = matrix[:, output > 0], output[output > 0]
    log_ratio = np.log(np.where(matrix > 0, matrix, output)) - np.log(output)
    posterior = weights[:, None] * matrix / output
    log_moments = np.log1p((posterior * np.expm1((alpha - 1) * log_ratio)).sum(axis=0))
    return alpha / (alpha - 1) * math.log1p(output @ np.expm1(log_moments / alpha))


def _row_entropies(matrix: Floats) -> Floats:
    entropies = np.empty(len(matrix))
    for rows in row_blocks(matrix):
        logs = np.maximum(matrix[rows], np.finfo(float).tiny)  # so that 0 ln 0 comes out as 0
        entropies[rows] = -np.vecdot(matrix[rows], np.log(logs, out=logs))
    return entropies
