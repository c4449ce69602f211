"""The leakage of common mechanisms, at sizes where no channel would fit in memory."""

import math

import numpy as np
import scipy
from numpy.typing import ArrayLike

from .._base import Broadcast, Floats, check, plain, tables

_QUADRATURE_ERROR = 1e-12  # nats, added so that the integral errs upwards


@tables.broadcasts_by_label
def dp_leakage(epsilon: ArrayLike, n: ArrayLike, letters: ArrayLike | None = None) -> Broadcast:
    """The most that an ε-differentially private algorithm can leak about n records.

    For any records the bound is nε (Lemma 3.1 of Esposito et al.). For records that take v values
    it is n ln(v e^ε / (v − 1 + e^ε)), due to Alvim et al., and randomized response attains it.

    Parameters
    ----------
    epsilon : float or array
        In nats, with δ = 0, for neighbours that replace one record. An ε for neighbours that add
        or remove one must be doubled first.
    n : int or array
        The number of records.
    letters : int or array, optional
        The number of values, v, that one record can take.

    Returns
    -------
    float or array
        The bound in nats.

    Examples
    --------
    >>> import lib
    >>> lib.dp_leakage(0.1, n=1000), round(lib.dp_leakage(0.1, n=1000, letters=2), 2)
    (100.0, 48.75)
    """
    epsilon, n = check.in_range("epsilon", epsilon, "[0, inf]"), check.whole("n", n, least=1)
    if letters is None:
        return plain(n * epsilon)
    return plain(n * _softmax_leakage(check.whole("letters", letters, least=1), epsilon))


@tables.broadcasts_by_label
def laplace_leakage(
    width: ArrayLike, scale: ArrayLike, steps: ArrayLike | None = None
) -> Broadcast:
    """The leakage of a bounded statistic plus Laplace noise: ln(1 + width / (2 scale)).

    Parameters
    ----------
    width : float or array
        The statistic's largest possible value less its smallest, over all data sets. This is not
        its sensitivity: a count of n records has width n.
    scale : float or array
        The noise has density proportional to exp(−abs(z) / scale).
    steps : int or array, optional
        Give this if the statistic takes only steps + 1 evenly spaced values, which leak less.

    Returns
    -------
    float or array
        Nats: exact if the statistic can take every such value, and an upper bound otherwise.

    Examples
    --------
    >>> import lib
    >>> round(lib.laplace_leakage(1, scale=0.2), 4)
    1.2528
    >>> round(lib.laplace_leakage(1, scale=0.2, steps=4), 4)
    1.0505
    """
    span = _span(width, "scale", scale)
    if steps is None:
        return plain(np.log1p(span / 2))
    steps = check.whole("steps", steps, least=1)
    return plain(np.log1p(-steps * np.expm1(-span / steps / 2)))


@tables.broadcasts_by_label
def gaussian_leakage(
    width: ArrayLike, sigma: ArrayLike, steps: ArrayLike | None = None
) -> Broadcast:
    """The leakage of a bounded statistic plus Gaussian noise: ln(1 + width / (σ √(2π))).

    Parameters
    ----------
    width : float or array
        The statistic's largest possible value less its smallest, over all data sets. This is not
        its sensitivity: a count of n records has width n.
    sigma : float or array
        The standard deviation of the noise.
    steps : int or array, optional
        Give this if the statistic takes only steps + 1 evenly spaced values, which leak less.

    Returns
    -------
    float or array
        Nats: exact if the statistic can take every such value, and an upper bound otherwise.

    Examples
    --------
    >>> import lib
    >>> round(lib.gaussian_leakage(1, sigma=0.2), 4)
    1.0968
    >>> round(lib.gaussian_leakage(1, sigma=0.2, steps=4), 4)
    1.055
    """
    span = _span(width, "sigma", sigma)
    if steps is None:
        return plain(np.log1p(span / math.sqrt(2 * math.pi)))
    steps = check.whole("steps", steps, least=1)
    return plain(np.log1p(steps * scipy.special.erf(span / steps / math.sqrt(8))))


@tables.broadcasts_by_label
def geometric_leakage(n: ArrayLike, epsilon: ArrayLike) -> Broadcast:
    """The leakage of a count plus two-sided geometric noise: ln(1 + n tanh(ε / 2)).

    Parameters
    ----------
    n : int or array
        The count can be anything from 0 to n.
    epsilon : float or array
        The noise is z with probability proportional to exp(−ε abs(z)), which is ε-differentially
        private for neighbours that replace one record.

    Returns
    -------
    float or array
        The exact leakage in nats, whether or not the result is clipped to lie from 0 to n.

    Examples
    --------
    >>> import lib
    >>> round(lib.geometric_leakage(1000, epsilon=0.1), 2)  # dp_leakage: 100
    3.93
    """
    n, epsilon = check.whole("n", n), check.in_range("epsilon", epsilon, "[0, inf]")
    return plain(np.log1p(n * np.tanh(epsilon / 2)))


@tables.broadcasts_by_label
def rounding_leakage(width: ArrayLike, step: ArrayLike, start: ArrayLike = 0) -> Broadcast:
    """The leakage of a bounded statistic rounded to the nearest multiple of a step.

    Parameters
    ----------
    width : float or array
        The statistic lies between start and start + width, whatever the data.
    step : float or array
        The spacing of the values that can be shown.
    start : float or array
        The statistic's smallest possible value.

    Returns
    -------
    float or array
        The log of the number of values that can be shown, in nats. An end that lies halfway
        between two counts as both, so the result holds for any way of breaking ties.

    Examples
    --------
    >>> import lib
    >>> round(lib.rounding_leakage(1, step=0.01), 4)  # whole percent: ln 101
    4.6151
    """
    with np.errstate(over="ignore", invalid="ignore"):
        span = _span(width, "step", step)
        low = check.in_range("start", start, "(-inf, inf)") / check.as_floats("step", step)
        reach = 0.5 + 1e-15 * (1 + np.abs(low) + span)  # 0.35 / 0.1 falls just short of a tie
        values = np.floor(low + span + reach) - np.ceil(low - reach) + 1
    return plain(np.log(np.where(np.isinf(low), np.inf, values)))


@tables.broadcasts_by_label
def softmax_leakage(candidates: ArrayLike, width: ArrayLike, scale: ArrayLike) -> Broadcast:
    """The leakage of the exponential mechanism: ln(T / (1 + (T − 1) exp(−width / scale))).

    Parameters
    ----------
    candidates : int or array
        The number of candidates, T, fixed before the data are seen.
    width : float or array
        Every score lies in one interval of this length, whatever the data.
    scale : float or array
        A candidate is picked with probability proportional to exp(score / scale). For
        ε-differential privacy, scale is twice the scores' sensitivity over ε.

    Returns
    -------
    float or array
        Nats: exact if each candidate can be at the top of the interval while all the others are
        at the bottom, and an upper bound otherwise.

    Examples
    --------
    >>> import lib
    >>> round(lib.softmax_leakage(10, width=1, scale=0.5), 4)
    1.506
    """
    candidates = check.whole("candidates", candidates, least=1)
    return plain(_softmax_leakage(candidates, _span(width, "scale", scale)))


@tables.broadcasts_by_label
def noisy_max_leakage(
    candidates: ArrayLike, width: ArrayLike, scale: ArrayLike, noise: str = "laplace"
) -> Broadcast:
    """The leakage of naming the best candidate after adding independent noise to each score.

    It is ln(T ∫ f(z) F(z + width / scale)^(T − 1) dz), for noise with density f and distribution
    function F. Only the winner's name is shown, not its score.

    Parameters
    ----------
    candidates : int or array
        The number of candidates, T, fixed before the data are seen.
    width : float or array
        Every score lies in one interval of this length, whatever the data.
    scale : float or array
        The scale of Laplace noise, or the standard deviation of Gaussian noise.
    noise : {"laplace", "gaussian"}
        For Gumbel noise, use `softmax_leakage`.

    Returns
    -------
    float or array
        Nats: exact to about 1e-12 if each candidate can be at the top of the interval while all
        the others are at the bottom, and an upper bound otherwise.

    Examples
    --------
    >>> import lib
    >>> nats = lib.noisy_max_leakage(2, width=1, scale=1, noise="gaussian")
    >>> round(nats, 4)  # ln(2 Φ(1 / √2))
    0.419
    """
    if noise not in ("laplace", "gaussian"):
        raise ValueError(f"noise must be 'laplace' or 'gaussian', but is {noise!r:.40}")
    candidates, span = check.whole("candidates", candidates, least=1), _span(width, "scale", scale)
    log_win = np.vectorize(_log_chance_to_win, otypes=[float])(candidates, span, noise)
    nats = np.log(candidates) + np.minimum(0.0, log_win + _QUADRATURE_ERROR)
    return plain(np.where(span > 0, np.maximum(0.0, nats), 0.0))


def _span(width: ArrayLike, name: str, unit: ArrayLike) -> Floats:
    return check.in_range("width", width, "[0, inf)") / check.in_range(name, unit, "(0, inf)")


def _softmax_leakage(options: Floats, lead: Floats) -> Floats:
    """ln(options / (1 + (options − 1) e^−lead)), arranged so that nothing cancels or overflows."""
    return np.log1p((options - 1) * -np.expm1(-lead) / (1 + (options - 1) * np.exp(-lead)))


def _log_chance_to_win(candidates: float, lead: float, noise: str) -> float:
    """Integrate over the leader's noise, by Gauss and Legendre's rule on a thousand panels."""
    # The chance is at least 1 / candidates, and the range leaves out e^-40 of that.
    depth = 40 + math.log(candidates)
    end = depth if noise == "laplace" else math.sqrt(2 * depth)
    edges = np.union1d(np.linspace(-end, end, 1001), [0, -min(lead, end)])  # Laplace has kinks
    nodes, weights = np.polynomial.legendre.leggauss(16)
    half = np.diff(edges)[:, None] / 2
    z = edges[:-1, None] + half * (1 + nodes)
    if noise == "laplace":
        log_density = -np.abs(z) - math.log(2)
        log_below = np.log1p(-np.exp(-np.maximum(z + lead, 0)) / 2) + np.minimum(z + lead, 0)
    else:
        log_density = -(z**2 + math.log(2 * math.pi)) / 2
        log_below = scipy.special.log_ndtr(z + lead)
    log_integrand = log_density + (candidates - 1) * log_below
    return float(scipy.special.logsumexp(log_integrand, b=half * weights))
