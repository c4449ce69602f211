"""How far a learner's error on its sample can stray from its true error."""

import numpy as np
from numpy.typing import ArrayLike

from .._base import Broadcast, Floats, binomial, check, plain, tables
from ._events import capped

_LN2 = np.log(2)
_TIE = 1e-14  # rounding error in risk + eta, so that 0.5 + 0.05 counts as exactly 0.55


@tables.broadcasts_by_label
def generalization_bound(leakage: ArrayLike, n: ArrayLike, eta: ArrayLike) -> Broadcast:
    """Bound the chance that the generalization error exceeds eta in size (Theorem 3.2).

    That error is the difference between sample and true error. The bound is
    2 exp(leakage - 2 n eta²). It needs an i.i.d. sample and a loss between 0 and 1.

    Parameters
    ----------
    leakage : float or array
        At least the maximal leakage from the sample to the learnt hypothesis, in nats.
    n : int or array
        The number of records.
    eta : float or array
        The generalization error, in either direction, between 0 and 1.

    Returns
    -------
    float or array
        The bound, or 1 where it says nothing.

    Examples
    --------
    >>> import lib
    >>> round(lib.generalization_bound(leakage=2, n=1000, eta=0.05), 4)
    0.0996
    """
    nats, n = check.in_range("leakage", leakage, "[0, inf)"), check.whole("n", n, least=1)
    eta = check.in_range("eta", eta, "(0, 1)")
    return capped(_LN2 + nats - 2 * eta**2 * n)


@tables.broadcasts_by_label
def sensitivity_bound(
    leakage: ArrayLike, n: ArrayLike, eta: ArrayLike, sensitivity: ArrayLike
) -> Broadcast:
    """Bound the chance that a chosen statistic is more than eta from its mean (eq. 24).

    The bound is 2 exp(leakage - 2 eta² / (n sensitivity²)). It needs independent records.

    Parameters
    ----------
    leakage : float or array
        At least the maximal leakage from the sample to the choice of statistic, in nats.
    n : int or array
        The number of records.
    eta : float or array
        The distance from the mean, in either direction, in the statistic's units.
    sensitivity : float or array
        At least the most that replacing one record can move any statistic that might be chosen.

    Returns
    -------
    float or array
        The bound, or 1 where it says nothing.

    Examples
    --------
    >>> import lib
    >>> round(lib.sensitivity_bound(leakage=2, n=1000, eta=50, sensitivity=1), 4)
    0.0996
    """
    nats, n = check.in_range("leakage", leakage, "[0, inf)"), check.whole("n", n, least=1)
    eta = check.in_range("eta", eta, "(0, inf)")
    c = check.in_range("sensitivity", sensitivity, "(0, inf)")
    with np.errstate(over="ignore"):
        deviations = np.minimum(eta / np.sqrt(n) / c, 1e150)  # so that the square is finite
    return capped(_LN2 + nats - 2 * deviations**2)


def binomial_bound(leakage: ArrayLike, n: ArrayLike, eta: ArrayLike, risks: ArrayLike) -> Broadcast:
    """Theorem 3.2 with the exact binomial tail in place of McDiarmid's.

    The bound is e^leakage times the largest chance, over the risks, that a fixed hypothesis shows a
    generalization error above eta in size. Exactly eta does not count. It needs an i.i.d. sample
    and the 0-1 loss.

    Parameters
    ----------
    leakage, n, eta : float or array
        As in `generalization_bound`.
    risks : float or vector
        The true error of *every* hypothesis that the learner might return, not just of the one
        it did. This argument does not broadcast: the worst risk is used.

    Returns
    -------
    float or array
        The bound, or 1 where it says nothing.

    Examples
    --------
    >>> import lib
    >>> round(lib.binomial_bound(leakage=2, n=1000, eta=0.05, risks=[0.1, 0.3, 0.5]), 4)
    0.0103
    """
    leakage, n, eta = tables.aligned(leakage=leakage, n=n, eta=eta).values()
    nats = check.in_range("leakage", leakage, "[0, inf)")
    p = check.in_range("risks", risks, "[0, 1]").ravel()
    n = check.whole("n", n, least=1)[..., None]
    eta = check.in_range("eta", eta, "(0, 1)")[..., None]
    if p.size == 0:
        raise ValueError("risks is empty: it needs the true error of each hypothesis")
    fibres = np.logaddexp(_log_overshoot(n, p, eta), _log_overshoot(n, 1 - p, eta))
    return capped(nats + fibres.max(axis=-1))


@tables.broadcasts_by_label
def mutual_information_bound(information: ArrayLike, n: ArrayLike, eta: ArrayLike) -> Broadcast:
    """Bound the same chance as `generalization_bound` by mutual information (eq. 27).

    The bound is (information + ln 2) / (2 n eta² - ln 2), which Esposito et al. quote from
    Bassily et al. (2018). It has the assumptions of Theorem 3.2, and raises ValueError unless
    2 n eta² > ln 2.

    Parameters
    ----------
    information : float or array
        At least the mutual information between the sample and the learnt hypothesis, in nats.
    n, eta : float or array
        As in `generalization_bound`.

    Returns
    -------
    float or array
        The bound, or 1 where it says nothing.

    Examples
    --------
    >>> import lib
    >>> round(lib.mutual_information_bound(information=2, n=1000, eta=0.05), 4)
    0.6253
    """
    nats = check.in_range("information", information, "[0, inf)")
    exponent = check.whole("n", n, least=1) * (2 * check.in_range("eta", eta, "(0, 1)") ** 2)
    if (exponent <= _LN2).any():
        raise ValueError(f"eq. (27) needs 2 n eta² > ln 2, but 2 n eta² is {exponent.min():.6g}")
    return plain(np.minimum(1.0, (nats + _LN2) / (exponent - _LN2)))


@tables.broadcasts_by_label
def sample_size(leakage: ArrayLike, eta: ArrayLike, delta: ArrayLike) -> Broadcast:
    """The fewest records at which `generalization_bound` is at most delta.

    That is (leakage + ln(2 / delta)) / (2 eta²), rounded up. Above 1e308 it raises ValueError.

    Parameters
    ----------
    leakage : float or array
        At least the learner's maximal leakage *at the returned sample size*, in nats. Leakage
        measured on a smaller sample will not do: it can grow with the sample.
    eta : float or array
        The largest acceptable generalization error, in either direction.
    delta : float or array
        The acceptable chance of a larger one.

    Examples
    --------
    >>> import lib
    >>> lib.sample_size(leakage=2, eta=0.05, delta=0.05)
    1138
    """
    nats = check.in_range("leakage", leakage, "[0, inf)")
    eta, delta = check.in_range("eta", eta, "(0, 1)"), check.error_chance(delta)
    return _size_for(nats + _LN2 - np.log(delta), eta)


@tables.broadcasts_by_label
def mutual_information_sample_size(
    information: ArrayLike, eta: ArrayLike, delta: ArrayLike
) -> Broadcast:
    """The fewest records at which `mutual_information_bound` is at most delta.

    It grows as 1 / delta, where `sample_size` grows as ln(1 / delta). It has the same limit.

    Parameters
    ----------
    information : float or array
        At least the learner's mutual information *at the returned sample size*, in nats.
    eta, delta : float or array
        As in `sample_size`.

    Examples
    --------
    >>> import lib
    >>> lib.mutual_information_sample_size(information=2, eta=0.05, delta=0.05)
    10912
    """
    nats = check.in_range("information", information, "[0, inf)")
    eta, delta = check.in_range("eta", eta, "(0, 1)"), check.error_chance(delta)
    with np.errstate(over="ignore"):
        return _size_for((nats + _LN2) / delta + _LN2, eta)


def _log_overshoot(n: Floats, p: Floats, eta: Floats) -> Floats:
    """ln P(K / n > p + eta) for K ~ Binomial(n, p)."""
    # Where the allowance could swallow a record, or eta itself, a near tie counts as above eta.
    tie = np.where((n < 0.01 / _TIE) & (eta > 100 * _TIE), _TIE, -_TIE)
    return binomial.log_tail(np.floor(n * (p + eta + tie)) + 1, n, p)


def _size_for(exponent: Floats, eta: Floats) -> Broadcast:
    """The n at which 2 n eta² reaches the exponent: Python's integers where numpy's would wrap."""
    with np.errstate(divide="ignore", over="ignore"):
        size = np.ceil(exponent / (2 * eta**2))
    if np.isinf(size).any():
        raise ValueError("the sample size is above the limit of 1e308 records: raise eta or delta")
    if (size < 2.0**63).all():
        return plain(size.astype(np.int64))
    return plain(np.frompyfunc(int, 1, 1)(size))
