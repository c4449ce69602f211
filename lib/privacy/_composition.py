"""The total privacy of k steps that are each ε-differentially private."""

import math

import numpy as np
import scipy
from numpy.typing import ArrayLike

from .._base import Broadcast, Floats, binomial, check, plain, smallest_safe, tables

_MOST_STEPS = 1e9  # beyond this, binomial probabilities keep too few digits


@tables.broadcasts_by_label
def advanced_composition(epsilon: ArrayLike, k: ArrayLike, delta: ArrayLike) -> Broadcast:
    """The advanced composition bound, ε√(2k ln(1/δ)) + kε(e^ε − 1).

    Parameters
    ----------
    epsilon, k : float or array
        The ε of each step in nats, and the number of steps, as in `optimal_composition`.
    delta : float or array
        The δ of the whole, strictly between 0 and 1.

    Returns
    -------
    float or array
        The ε of the whole. It can exceed kε, which always holds too.

    Examples
    --------
    >>> import lib
    >>> round(lib.advanced_composition(0.1, k=100, delta=1e-5), 2)
    5.85
    """
    epsilon, k, delta = _checked(epsilon, k, delta, "(0, 1)")
    with np.errstate(over="ignore"):
        return plain(
            epsilon * np.sqrt(k) * np.sqrt(-2 * np.log(delta)) + k * epsilon * np.expm1(epsilon)
        )


@tables.broadcasts_by_label
def renyi_composition(epsilon: ArrayLike, k: ArrayLike, delta: ArrayLike) -> Broadcast:
    """The bound from adding Rényi divergences, ε√(2k ln(1/δ)) + kε²/2.

    Each step has divergence at most αε²/2 at order α. So the whole has an ε of at most
    kαε²/2 + ln(1/δ)/(α − 1), and the formula is the minimum of this over all α > 1.

    Parameters
    ----------
    epsilon, k : float or array
        The ε of each step in nats, and the number of steps, as in `optimal_composition`.
    delta : float or array
        The δ of the whole, strictly between 0 and 1.

    Returns
    -------
    float or array
        The ε of the whole. It is at most `advanced_composition`, but can exceed kε.

    Examples
    --------
    >>> import lib
    >>> round(lib.renyi_composition(0.1, k=100, delta=1e-5), 2)
    5.3
    """
    epsilon, k, delta = _checked(epsilon, k, delta, "(0, 1)")
    with np.errstate(over="ignore"):
        return plain(epsilon * np.sqrt(k) * np.sqrt(-2 * np.log(delta)) + k * epsilon**2 / 2)


@tables.broadcasts_by_label
def optimal_composition(epsilon: ArrayLike, k: ArrayLike, delta: ArrayLike) -> Broadcast:
    """The smallest total ε that holds for every sequence of k steps, each ε-DP.

    The worst case is randomized response, k times over (Kairouz, Oh and Viswanath). If it lies
    J times, the privacy loss is (k − 2J)ε, and δ(t) is the mean of (1 − e^(t − loss))₊.

    Parameters
    ----------
    epsilon : float or array
        The ε of each step, in nats, with δ = 0. All steps must protect the same neighbours, and
        the result is for those. A step may depend on earlier outputs, but needs fresh noise.
    k : int or array
        The number of steps, fixed in advance. At most 10⁹.
    delta : float or array
        The δ of the whole, below 1. At δ = 0 the result is kε.

    Returns
    -------
    float or array
        The ε of the whole, rounded up.

    Examples
    --------
    >>> import lib
    >>> round(lib.optimal_composition(0.1, k=100, delta=1e-5), 2)
    4.31
    """
    epsilon, k, delta = _checked(epsilon, k, delta, "[0, 1)")
    if (k > _MOST_STEPS).any():
        raise ValueError(f"k must be at most 1e9, but is {k.max():.12g}: use renyi_composition")
    with np.errstate(over="ignore"):
        return plain(np.vectorize(_optimal, otypes=[float])(epsilon, k, delta))


def _optimal(epsilon: float, k: float, delta: float) -> float:
    if delta == 0 or k * epsilon in (0, math.inf):
        return k * epsilon
    lies, weights = _lies_and_weights(k, scipy.special.expit(-epsilon), delta)
    losses = np.nextafter((k - 2 * lies) * epsilon, np.inf)

    def is_safe(total: Floats) -> bool:
        above = losses > total
        return bool(weights[above] @ -np.expm1(total - losses[above]) <= 1)

    return min(k * epsilon, float(smallest_safe(is_safe)))


def _lies_and_weights(k: float, chance: float, delta: float) -> tuple[Floats, Floats]:
    """The numbers of lies that matter, and their probabilities in units of δ, rounded up."""
    reach = math.sqrt(k * (40 - math.log(delta)) / 2)  # Hoeffding: each tail is under δe^-40
    lies = np.arange(max(0, math.floor(k * chance - reach)), min(k, k * chance + reach) + 1)
    lies = lies[lies <= k].astype(float)
    rounding = 1e-12 + 2e-15 * math.lgamma(k + 2)
    return lies, np.exp(binomial.log_pmf(lies, k, chance) - math.log(delta) + rounding)


def _checked(
    epsilon: ArrayLike, k: ArrayLike, delta: ArrayLike, deltas: str
) -> tuple[Floats, Floats, Floats]:
    epsilon, k = check.in_range("epsilon", epsilon, "[0, inf]"), check.whole("k", k)
    # No steps cost nothing, even at an infinite ε.
    return np.where(k == 0, 0.0, epsilon), k, check.in_range("delta", delta, deltas)
