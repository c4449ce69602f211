"""The ε of DP-SGD, from dp-accounting's two accountants and with guards around both."""

import logging
import math
from typing import Any

import numpy as np
import scipy

from .._base import check, progress_line, smallest_safe
from ._gaussian import gaussian_epsilon

_MOST_POINTS = 2e6  # in the composed distribution of the loss: a few hundred megabytes
_FEW_POINTS = 1500  # in one step's; up to 1,000 the accountant computes points ** steps
_EXTRA_ORDERS = [80, 96, 160, 192, 384, 768, 2048, 4096]


def dpsgd_epsilon(sample_rate: float, noise_multiplier: float, steps: int, delta: float) -> float:
    """An upper bound on the ε of DP-SGD, for neighbours that add or remove one record.

    This is the least of three bounds: the exact ε with no credit for sampling, and the Rényi and
    privacy loss distribution (PLD) accountants of dp-accounting, which must be installed. PLD is
    nearly exact, and its grid is refined until ε settles. It is left out where it would need
    gigabytes, or where δ is below its rounding error, about ``steps * 1e-16``.

    Parameters
    ----------
    sample_rate : float
        The chance that a record joins a batch, independently of all other records and batches
        (Poisson sampling). Shuffled batches do not qualify: for those pass 1, with the number of
        epochs as `steps`. That covers neighbours in which one record's gradient is zeroed.
    noise_multiplier : float
        The standard deviation of the noise on the summed gradients, over the clipping norm.
    steps : int
        The number of batches.
    delta : float
        Below 1.

    Returns
    -------
    float
        ε in nats, for publishing the model after every step.

    Examples
    --------
    >>> import lib
    >>> run = dict(sample_rate=256 / 60_000, noise_multiplier=1.1, steps=14_063)
    >>> round(lib.dpsgd_epsilon(**run, delta=1e-5), 2)
    2.38
    """
    rate = check.one_number("sample_rate", sample_rate, "[0, 1]")
    noise = check.one_number("noise_multiplier", noise_multiplier, "[0, inf]")
    steps, delta = check.one_whole("steps", steps), check.one_number("delta", delta, "[0, 1)")
    if rate == 0 or steps == 0:
        return 0.0
    unsampled = float(gaussian_epsilon(noise, delta, sensitivity=math.sqrt(steps)))
    if rate == 1 or delta == 0 or unsampled == 0:
        return unsampled
    if _variation_bound(rate, noise, steps) < delta:
        return 0.0
    if not 1e-100 < noise < 1e100:  # the accountants square it
        return unsampled
    try:
        import dp_accounting as accounting
    except ImportError as error:
        raise ImportError(
            "dpsgd_epsilon needs dp-accounting: run `pip install dp-accounting`, "
            'or `pip install ".[accounting]"` in a clone'
        ) from error
    # Its warnings are about the cases that are guarded against here.
    logging.getLogger("absl").addFilter(_is_error)
    try:
        with np.errstate(all="ignore"):
            renyi = _renyi_epsilon(accounting, rate, noise, steps, delta)
            return min(unsampled, renyi, _pld_epsilon(accounting, rate, noise, steps, delta))
    finally:
        logging.getLogger("absl").removeFilter(_is_error)


def _is_error(record: logging.LogRecord) -> bool:
    return record.levelno >= logging.ERROR


def _variation_bound(rate: float, noise: float, steps: int) -> float:
    """Bound δ at ε = 0: by the chance that the record is ever used, and by half the root of χ²."""
    with np.errstate(divide="ignore", over="ignore"):
        chi_squared = np.expm1(steps * np.log1p(rate * (rate * np.expm1(np.float64(noise) ** -2))))
    ever_used = -math.expm1(steps * math.log1p(-rate))
    underflow = steps * np.finfo(float).tiny
    return min(ever_used, math.sqrt(chi_squared + underflow) / 2) * (1 + 1e-12)


def _renyi_epsilon(accounting: Any, rate: float, noise: float, steps: int, delta: float) -> float:
    orders = [*accounting.rdp.RdpAccountant().orders, *_EXTRA_ORDERS]
    step = accounting.PoissonSampledDpEvent(rate, accounting.GaussianDpEvent(noise))
    divergences = accounting.rdp.RdpAccountant(orders).compose(step).rdp
    # The accountant answers ε = 0 for a divergence that is NaN, or that rounding has swamped.
    divergences = np.where(np.isnan(divergences), np.inf, np.maximum(divergences, 1e-13))
    return float(accounting.rdp.compute_epsilon(orders, divergences * float(steps), delta)[0])


def _pld_epsilon(accounting: Any, rate: float, noise: float, steps: int, delta: float) -> float:
    """Every grid gives an upper bound, so refine while it helps and keep the best."""
    target = delta - 1e-16 * steps  # the rounding error of an FFT grows with the power taken
    if target <= 1e-15:
        return math.inf
    log_tail = math.log(delta / steps) - 10  # the mass cut from one step, and counted as a failure
    span, variance = _loss_spread(rate, noise, log_tail)
    if not 1e-9 < span < 1e5:
        return math.inf

    def on_grid(spacing: float) -> float:
        step = accounting.pld.privacy_loss_distribution.from_gaussian_mechanism(
            noise,
            sampling_prob=rate,
            value_discretization_interval=spacing,
            log_mass_truncation_bound=log_tail,
        )
        # Too fine a grid gains mass from rounding, and composing it then exhausts the memory.
        total_mass = step.get_delta_for_epsilon(-math.inf)
        if steps * (total_mass - 1) > 2:
            return math.inf
        if spacing <= span / _FEW_POINTS:
            run = step.self_compose(steps)
        else:  # pairs of steps avoid that huge power; an odd count is rounded up
            run = step.self_compose(2, tail_mass_truncation=0).self_compose((steps + 1) // 2)
        # Its own get_epsilon_for_delta underflows from ε = 700 on.
        delta_at = run.get_delta_for_epsilon
        return float(smallest_safe(lambda epsilon: delta_at(float(epsilon)) <= target, digits=20))

    best = math.inf
    with progress_line(None, "grids") as advance:
        for spacing in _spacings(span, variance, steps):
            previous, best = best, min(best, on_grid(spacing))
            advance(1)
            if best >= 0.997 * previous:
                break
    return best


def _loss_spread(rate: float, noise: float, log_tail: float) -> tuple[float, float]:
    """The range and variance of one step's privacy loss."""
    z = np.linspace(-1, 1, 201) * -scipy.special.ndtri(math.exp(log_tail) / 2)
    exponents = z / noise + np.array([[-0.5], [0.5]]) / noise**2  # left out, and in the batch
    losses = np.logaddexp(math.log1p(-rate), math.log(rate) + exponents)
    chances = np.outer([1 - rate, rate], scipy.special.softmax(-(z**2) / 2))
    variance = float((chances * (losses - (chances * losses).sum()) ** 2).sum())
    return float(np.ptp(losses)), variance


def _spacings(span: float, variance: float, steps: int) -> list[float]:
    """Ever finer grids for the privacy loss, as far as memory allows."""
    # How wide a range the accountant's Chernoff bounds will keep after composing.
    width = 4 * span + 18 * math.sqrt(steps * variance) + steps * variance / span
    finest = max(width, 10 * span) / _MOST_POINTS  # one step's points are the slowest to make
    if finest > span / 50:
        return []
    coarsest = max(finest, min(span / _FEW_POINTS, max(math.sqrt(variance), 3 * finest)))
    count = math.ceil(math.log(coarsest / finest, 3)) + 1
    return [max(finest, coarsest / 3**level) for level in range(count)]
