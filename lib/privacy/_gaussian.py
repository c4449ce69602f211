"""How σ, ε and δ determine one another for Gaussian noise."""

import math

import numpy as np
import scipy
from numpy.typing import ArrayLike

from .._base import Broadcast, Floats, check, plain, smallest_safe, tables, underflow

_MARGIN = 1e-11  # relative, and about ten times the rounding error of δ
_SMALL_SHIFT = 4e-3  # below this a series is more accurate than a difference


@tables.broadcasts_by_label
def gaussian_delta(sigma: ArrayLike, epsilon: ArrayLike, sensitivity: ArrayLike = 1) -> Broadcast:
    """The smallest δ for which Gaussian noise is (ε, δ)-differentially private.

    With μ = Δ/σ it is Φ(μ/2 − ε/μ) − e^ε Φ(−μ/2 − ε/μ).

    Parameters
    ----------
    sigma : float or array
        The standard deviation of the noise on each coordinate.
    epsilon : float or array
        In nats.
    sensitivity : float or array
        Δ, the largest L2 distance between the answers on two neighbours. The guarantee is for
        those neighbours, whether they replace a record or add or remove one.

    Returns
    -------
    float or array
        δ, rounded up. A positive δ too small for a float is given as 2.2e-308, never as 0.

    Examples
    --------
    >>> import lib
    >>> round(lib.gaussian_delta(1, epsilon=1), 4)
    0.1269
    """
    sigma = check.in_range("sigma", sigma, "[0, inf]")
    epsilon = check.in_range("epsilon", epsilon, "[0, inf]")
    sensitivity = check.in_range("sensitivity", sensitivity, "[0, inf)")
    delta = np.maximum(np.exp(_log_delta(sigma, epsilon, sensitivity)), underflow.FLOOR)
    return plain(np.where((sensitivity == 0) | np.isinf(sigma) | np.isinf(epsilon), 0.0, delta))


@tables.broadcasts_by_label
def gaussian_sigma(epsilon: ArrayLike, delta: ArrayLike, sensitivity: ArrayLike = 1) -> Broadcast:
    """The least Gaussian noise that is (ε, δ)-differentially private.

    Parameters
    ----------
    epsilon : float or array
        In nats. Any ε will do, including 0.
    delta : float or array
        Below 1.
    sensitivity : float or array
        The largest L2 distance between the answers on two neighbours, as in `gaussian_delta`.

    Returns
    -------
    float or array
        The standard deviation σ, rounded up by under one part in 10⁹. It is infinite at δ = 0.

    Examples
    --------
    >>> import lib
    >>> lib.gaussian_sigma([1, 10], delta=1e-5).round(4)
    array([3.7306, 0.4999])
    """
    epsilon = check.in_range("epsilon", epsilon, "[0, inf]")
    delta = check.in_range("delta", delta, "[0, 1)")
    sensitivity = check.in_range("sensitivity", sensitivity, "[0, inf)")
    shape = np.broadcast(epsilon, delta, sensitivity).shape
    with np.errstate(divide="ignore", over="ignore"):
        target = np.log(delta)
        sigma = smallest_safe(lambda s: _log_delta(s, epsilon, sensitivity) < target, shape, 36)
        # The margin lets gaussian_delta and gaussian_epsilon, which round up too, confirm this σ.
        return plain(np.where((sensitivity == 0) | np.isinf(epsilon), 0.0, sigma * (1 + _MARGIN)))


@tables.broadcasts_by_label
def gaussian_epsilon(sigma: ArrayLike, delta: ArrayLike, sensitivity: ArrayLike = 1) -> Broadcast:
    """The smallest ε for which Gaussian noise is (ε, δ)-differentially private.

    Parameters
    ----------
    sigma : float or array
        The standard deviation of the noise. For k releases with fresh noise, pass σ/√k.
    delta : float or array
        Below 1.
    sensitivity : float or array
        The largest L2 distance between the answers on two neighbours, as in `gaussian_delta`.

    Returns
    -------
    float or array
        ε in nats, rounded up. It is infinite at δ = 0, and without noise.

    Examples
    --------
    >>> import lib
    >>> round(lib.gaussian_epsilon(100, delta=1e-5), 7)
    0.0272194
    """
    sigma = check.in_range("sigma", sigma, "[0, inf]")
    delta = check.in_range("delta", delta, "[0, 1)")
    sensitivity = check.in_range("sensitivity", sensitivity, "[0, inf)")
    shape = np.broadcast(sigma, delta, sensitivity).shape
    with np.errstate(divide="ignore"):
        target = np.log(delta)
    epsilon = smallest_safe(lambda e: _log_delta(sigma, e, sensitivity) < target, shape)
    return plain(np.where((sensitivity == 0) | np.isinf(sigma), 0.0, epsilon))


@tables.broadcasts_by_label
def classical_gaussian_sigma(
    epsilon: ArrayLike, delta: ArrayLike, sensitivity: ArrayLike = 1
) -> Broadcast:
    """The textbook noise level Δ√(2 ln(1.25/δ))/ε, which is more than `gaussian_sigma` needs.

    Parameters
    ----------
    epsilon : float or array
        In nats, strictly between 0 and 1. The proof covers no more, and for large ε the formula
        really does give too little noise.
    delta : float or array
        Strictly between 0 and 1.
    sensitivity : float or array
        The largest L2 distance between the answers on two neighbours, as in `gaussian_delta`.

    Returns
    -------
    float or array
        The standard deviation σ.

    Examples
    --------
    >>> import lib
    >>> round(lib.classical_gaussian_sigma(0.5, 1e-5), 2)
    9.69
    >>> round(lib.gaussian_sigma(0.5, 1e-5), 2)
    7.03
    """
    epsilon = check.in_range("epsilon", epsilon, "(0, inf]")
    delta = check.in_range("delta", delta, "(0, 1)")
    sensitivity = check.in_range("sensitivity", sensitivity, "[0, inf)")
    if (epsilon >= 1).any():
        raise ValueError(
            f"the classical formula is proved only for epsilon < 1, not {epsilon.max():.12g}: "
            "gaussian_sigma is exact for every epsilon"
        )
    with np.errstate(over="ignore"):
        return plain(sensitivity * np.sqrt(2 * (math.log(1.25) - np.log(delta))) / epsilon)


def _log_delta(sigma: Floats, epsilon: Floats, sensitivity: Floats) -> Floats:
    """ln δ, rounded up, where δ = Φ(−a) − e^ε Φ(−b) and a, b = ε/μ ∓ μ/2.

    The second term over the first is R(b)/R(a), where R is Mills's ratio. Unlike e^ε and Φ(−b),
    that neither overflows nor underflows.
    """
    with np.errstate(all="ignore"):
        # The nudge outweighs the rounding of ε/μ − μ/2 when both terms are huge.
        shift = np.maximum(np.abs(sensitivity / sigma) * (1 + 1e-15), math.ulp(0))
        a = np.minimum(epsilon / shift - shift / 2, 40)  # from 40 on, δ is below every float
        first = _mills(a)
        log_share = np.log1p(-_mills(a + shift) / first)
        if (shift < _SMALL_SHIFT).any():
            series = np.log(shift) + np.log(_mills_slope(a + shift / 2, shift) / first)
            log_share = np.where(shift < _SMALL_SHIFT, series, log_share)
        log_delta = np.where(np.isinf(shift), 0.0, scipy.special.log_ndtr(-a) + log_share)
        return np.asarray(log_delta + _MARGIN * np.minimum(1, -log_delta))


def _mills(x: Floats) -> Floats:
    """Mills's ratio R(x) = Φ(−x)/φ(x)."""
    return np.asarray(math.sqrt(math.pi / 2) * scipy.special.erfcx(x / math.sqrt(2)))


def _mills_slope(x: Floats, width: Floats) -> Floats:
    """(R(x − w/2) − R(x + w/2))/w by Taylor's series, since the difference itself cancels."""
    ratio = _mills(x)
    slope = 1 - x * ratio
    return np.asarray(slope + ((x * x + 2) * slope - x * ratio) * width**2 / 24)
