"""The Laplace and Gaussian mechanisms, on a grid, so that an output's last bits tell nothing."""

import math
import sys
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from .._base import Broadcast, as_key, check, plain, tables
from ._gaussian import gaussian_sigma
from ._sampling import Integers, discrete_gaussian, discrete_laplace

_FINENESS = 1024  # the grid adds at most one part in this many to the noise
_LARGEST_FLOAT = Fraction(sys.float_info.max)
_EXACT_INTEGERS = 2**53  # a float holds every integer up to here
# With these steps added to σ, the discrete Gaussian's δ is within a factor of 1 + 2e-77 for each
# entry of the continuous one's (chapter 5). The margin in gaussian_sigma covers that.
_SMOOTHING_STEPS = 3


def laplace_mechanism(
    value: ArrayLike, epsilon: float, rng: np.random.Generator, sensitivity: float = 1
) -> Broadcast:
    """Add Laplace noise of scale Δ/ε to each entry. The floats that come out are ε-DP.

    The value is rounded to a fine grid that does not depend on it, and moved by a whole number of
    steps, drawn exactly. Paying for the rounding makes the scale larger by under 0.1%.

    numpy's generators are not made to keep secrets, and the running time depends on the noise.
    Release real data with a library built for it, such as OpenDP.

    Parameters
    ----------
    value : float or array
        The true answer. Integers and fractions of any size are read exactly.
    epsilon : float
        In nats, and positive.
    rng : numpy.random.Generator
        The noise. Anyone who knows its seed can subtract it.
    sensitivity : float
        Δ, the largest L1 distance between the whole answers on two neighbours, as you compute
        them. The guarantee is for those neighbours, whether they replace a record or add or remove
        one. The number of entries must be the same for both.

    Returns
    -------
    float or array
        The noisy answer, rounded to the nearest finite float.

    Examples
    --------
    >>> import numpy as np
    >>> import lib
    >>> noisy = lib.laplace_mechanism(np.zeros(100_000), 0.5, np.random.default_rng(0))
    >>> print(np.abs(noisy).mean().round(1))
    2.0
    """
    values, rng = _exact_values(value), check.generator(rng)
    sensitivity = check.one_number("sensitivity", sensitivity, "[0, inf)")
    epsilon = check.one_number("epsilon", epsilon, "(0, inf]")
    if sensitivity == 0 or epsilon == math.inf:
        return _without_noise(values)
    _check_finite(sensitivity / epsilon)
    step, scale = _grid(Fraction(sensitivity), 1 / Fraction(epsilon), rounding=values.size)
    return _add_steps(values, discrete_laplace(scale, values.size, rng), step)


def gaussian_mechanism(
    value: ArrayLike, epsilon: float, delta: float, rng: np.random.Generator, sensitivity: float = 1
) -> Broadcast:
    """Add the noise of `gaussian_sigma` to each entry. The floats that come out are (ε, δ)-DP.

    The noise is a discrete Gaussian on a fine grid, which makes σ larger by under 0.1%. What
    `laplace_mechanism` says of the grid, and of releasing real data, holds here too.

    Parameters
    ----------
    value : float or array
        The true answer. Integers and fractions of any size are read exactly.
    epsilon : float
        In nats.
    delta : float
        Strictly between 0 and 1.
    rng : numpy.random.Generator
        The noise. Anyone who knows its seed can subtract it.
    sensitivity : float
        The largest L2 distance between the whole answers on two neighbours, as in
        `laplace_mechanism`.

    Returns
    -------
    float or array
        The noisy answer, rounded to the nearest finite float.

    Examples
    --------
    >>> import numpy as np
    >>> import lib
    >>> rng = np.random.default_rng(0)
    >>> noisy = lib.gaussian_mechanism(np.zeros(100_000), 2, 1e-5, rng)
    >>> print(noisy.std().round(1))
    2.0
    """
    values, rng = _exact_values(value), check.generator(rng)
    sensitivity = check.one_number("sensitivity", sensitivity, "[0, inf)")
    epsilon = check.one_number("epsilon", epsilon, "[0, inf]")
    delta = check.one_number("delta", delta, "(0, 1)")
    if sensitivity == 0 or epsilon == math.inf:
        return _without_noise(values)
    multiplier = gaussian_sigma(epsilon, delta)
    _check_finite(sensitivity * multiplier)
    rounding = math.isqrt(values.size) + 1
    step, scale = _grid(Fraction(sensitivity), Fraction(multiplier), rounding, _SMOOTHING_STEPS)
    return _add_steps(values, discrete_gaussian(scale, values.size, rng), step)


def _grid(
    sensitivity: Fraction, multiplier: Fraction, rounding: int, extra: int = 0
) -> tuple[Fraction, int]:
    """The grid's step, which is a power of two, and the noise's scale in steps.

    The scale is `multiplier` times the sensitivity, to which the grid adds `rounding` steps, and
    then `extra` steps more.
    """
    coarsest = sensitivity / (_FINENESS * (rounding + (1 + extra) / multiplier))
    step = Fraction(2) ** (coarsest.numerator.bit_length() - coarsest.denominator.bit_length())
    if step > coarsest:
        step /= 2
    return step, math.ceil(multiplier * (sensitivity / step + rounding)) + extra


def _add_steps(values: np.ndarray, noise: Integers, step: Fraction) -> Broadcast:
    """Round to the grid, add the noise exactly, and only then round to a float."""
    floats_are_exact = (
        values.dtype == float
        and 2**-900 < step < 2**900
        and np.abs(noise).max(initial=0) < _EXACT_INTEGERS
    )
    if floats_are_exact:  # then the one addition is the only operation that rounds
        size = float(step)
        noisy = (np.rint(values.ravel() / size) + noise.astype(float)) * size
    else:
        pairs = zip(values.ravel().tolist(), noise.tolist(), strict=True)
        noisy = np.array([_to_float((round(Fraction(x) / step) + z) * step) for x, z in pairs])
    return plain(noisy.reshape(values.shape))


def _exact_values(value: ArrayLike) -> np.ndarray:
    """Floats, if they are of moderate size and lose nothing. Otherwise fractions."""
    array = tables.as_array("value", value)
    if array.dtype.kind != "O" and array.dtype.itemsize <= 8:
        floats = check.in_range("value", array, "(-inf, inf)")
        if np.abs(floats).max(initial=0) < _EXACT_INTEGERS:
            return floats
    # A table or a list that mixes integers with floats was rounded by the first reading.
    objects = value.astype(object) if tables.labels_of(value) else value  # type: ignore[union-attr]
    array = tables.as_array("value", objects, object)
    try:
        fractions = [Fraction(*as_key(entry).as_integer_ratio()) for entry in array.flat]
    except (AttributeError, OverflowError, ValueError):
        raise ValueError("value must hold finite real numbers, with none missing (NaN)") from None
    return np.array(fractions, object).reshape(array.shape)


def _without_noise(values: np.ndarray) -> Broadcast:
    floats = [_to_float(Fraction(x)) for x in values.ravel().tolist()]
    return plain(np.reshape(floats, values.shape))


def _to_float(exact: Fraction) -> float:
    return float(min(max(exact, -_LARGEST_FLOAT), _LARGEST_FLOAT))


def _check_finite(scale: float) -> None:
    if math.isinf(scale):
        raise ValueError("the noise overflows a float: raise epsilon or lower sensitivity")
