"""The chance of an event that involves both the data and an output chosen from it."""

import numpy as np
import scipy
from numpy.typing import ArrayLike

from .._base import Broadcast, Floats, as_channel, as_prior, check, plain, tables, underflow


def event_probability(channel: ArrayLike, prior: ArrayLike, event: ArrayLike) -> float:
    """The exact probability that the pair (input, output) falls in an event.

    Parameters
    ----------
    channel : matrix
        ``channel[x, y]`` is the probability of output y on input x.
    prior : vector
        The probability of each input.
    event : matrix of booleans
        ``event[x, y]`` says whether the pair belongs. Column y is the fibre of output y.

    Examples
    --------
    >>> import lib
    >>> survey = [[0.75, 0.25], [0.25, 0.75]]
    >>> lib.event_probability(survey, [0.5, 0.5], [[1, 0], [0, 1]])
    0.75
    """
    matrix = as_channel(channel)
    weights = as_prior(prior, channel, len(matrix))
    for axis in 0, 1:
        event = tables.in_order_of("channel", channel, "event", event, (axis, axis))
    inside = check.as_floats("event", event)
    if inside.shape != matrix.shape:
        raise ValueError(f"event has shape {inside.shape}, but the channel has {matrix.shape}")
    if not ((inside == 0) | (inside == 1)).all():
        raise ValueError("event must hold only True and False, or 1 and 0")
    return min(1.0, float(weights @ np.vecdot(matrix, inside)))


@tables.broadcasts_by_label
def event_bound(leakage: ArrayLike, beta: ArrayLike) -> Broadcast:
    """Bound the chance of an event by e^leakage × beta (Theorem 3.1 of Esposito et al.).

    Parameters
    ----------
    leakage : float or array
        At least the maximal leakage from the data to the output, in nats.
    beta : float or array
        At least the event's probability for *every* output fixed in advance: the worst fibre,
        not the average one.

    Returns
    -------
    float or array
        The bound, or 1 where it says nothing.

    Examples
    --------
    >>> import numpy as np
    >>> import lib
    >>> round(lib.event_bound(np.log(10), 0.01), 6)
    0.1
    """
    nats = check.in_range("leakage", leakage, "[0, inf]")
    fibre = check.in_range("beta", beta, "[0, 1]")
    with np.errstate(divide="ignore", invalid="ignore"):
        return capped(np.where(np.isinf(nats), 0.0, nats + np.log(fibre)))


@tables.broadcasts_by_label
def sibson_bound(information: ArrayLike, beta: ArrayLike, alpha: ArrayLike) -> Broadcast:
    """Bound the chance of an event by (e^information × beta)^(1 - 1/alpha).

    At infinite order this is `event_bound`. A finite order can do far better, but holds only for
    the prior under which the information was computed.

    Parameters
    ----------
    information : float or array
        At least Sibson's information of order alpha between the data and the output, in nats.
    beta : float or array
        At least the event's probability for every output fixed in advance.
    alpha : float or array
        The order, from 1, where the bound says nothing, to infinity.

    Returns
    -------
    float or array
        The bound, or 1 where it says nothing.

    Examples
    --------
    >>> import numpy as np
    >>> import lib
    >>> round(lib.sibson_bound(np.log(4), 0.01, alpha=2), 6)
    0.2
    """
    nats = check.in_range("information", information, "[0, inf)")
    fibre = check.in_range("beta", beta, "[0, 1]")
    power = 1 - 1 / check.in_range("alpha", alpha, "[1, inf]")
    return capped(power * nats + scipy.special.xlogy(power, fibre))


@tables.broadcasts_by_label
def privacy_bound(epsilon: ArrayLike, n: ArrayLike, beta: ArrayLike) -> Broadcast:
    """Bound the chance of an event by beta × exp(epsilon √(n ln(1/beta) / 2)).

    This bound comes from privacy alone, and does not pass through leakage. It needs
    independent records. Where Theorem 3.3 applies it is at most √beta, against that theorem's
    3√beta.

    Parameters
    ----------
    epsilon : float or array
        The algorithm is epsilon-differentially private, with no delta, for neighbours that
        replace one record.
    n : int or array
        The number of records.
    beta : float or array
        At least the event's probability for every output fixed in advance.

    Returns
    -------
    float or array
        The bound, or 1 where it says nothing.

    Examples
    --------
    >>> import lib
    >>> round(lib.privacy_bound(epsilon=0.01, n=1000, beta=0.001), 6)
    0.0018
    """
    epsilon, n = check.in_range("epsilon", epsilon, "[0, inf]"), check.whole("n", n, least=1)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        root = np.sqrt(-np.log(check.in_range("beta", beta, "[0, 1]")))  # √ln(1/beta)
        exponent = root * (epsilon * np.sqrt(n / 2) - root)  # factored, so that beta = 0 gives 0
    return capped(np.where(np.isinf(epsilon) | np.isnan(exponent), 0.0, exponent))


def capped(log_bound: Floats) -> Broadcast:
    """Leave logs without overflowing past 1, or underflowing to a claim of impossibility."""
    bound = np.maximum(np.exp(np.minimum(0.0, log_bound)), underflow.FLOOR)
    return plain(np.where(log_bound == -np.inf, 0.0, bound))
