"""Checks of arguments. Each returns the value in a standard form, or says what is wrong."""

import itertools
from collections.abc import Iterable
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .tables import as_array

Floats: TypeAlias = NDArray[np.float64]
# A float for scalar arguments and an array otherwise, as numpy's own functions return.
Broadcast: TypeAlias = Any
Item = TypeVar("Item")

_LIKE_A_CONFIDENCE = 0.8  # a delta this large was surely meant as 1 - delta


def as_floats(name: str, value: ArrayLike) -> Floats:
    """Convert to float64, refusing whatever the conversion would silently change."""
    array = as_array(name, value)
    if array.dtype.kind == "O" and any(np.ndim(item) for item in array.flat):
        raise ValueError(f"{name} is ragged: its rows must all have the same length")
    if value is None or array.dtype.kind not in "biufO":
        raise ValueError(f"{name} must hold real numbers, not {value!r:.40}")
    try:
        return array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must hold real numbers: {error}") from error


def in_range(name: str, value: ArrayLike, interval: str) -> Floats:
    """Check that every entry lies in an interval, written as in a book: ``"(0, 1]"``."""
    array = as_floats(name, value)
    if np.isnan(array).any():
        raise ValueError(f"{name} is NaN, but must lie in {interval}")
    low, high = map(float, interval[1:-1].split(","))
    inside = (array >= low if interval[0] == "[" else array > low) & (
        array <= high if interval[-1] == "]" else array < high
    )
    if not inside.all():
        raise ValueError(f"{name} must lie in {interval}, but is {array[~inside].flat[0]:.12g}")
    return array


def whole(name: str, value: ArrayLike, least: int = 0) -> Floats:
    """Check for whole numbers. They stay floats, so that products of them cannot wrap around."""
    array = in_range(name, value, f"[{least}, inf)")
    fractional = array != np.floor(array)
    if fractional.any():
        raise ValueError(f"{name} must be a whole number, but is {array[fractional].flat[0]:.12g}")
    return array


def one_number(name: str, value: ArrayLike, interval: str) -> float:
    """Like `in_range`, for a parameter that does not broadcast."""
    array = in_range(name, value, interval)
    if array.ndim:
        raise ValueError(f"{name} must be a single number, but has shape {array.shape}")
    return float(array)


def one_whole(name: str, value: ArrayLike, least: int = 0) -> int:
    """Like `whole`, for a parameter that does not broadcast."""
    return int(whole(name, one_number(name, value, f"[{least}, inf)"), least))


def score_range(low: float, high: float, limit: str) -> tuple[float, float]:
    """Check the two ends of a score's range, each of which must lie in the interval `limit`."""
    low, high = one_number("low", low, limit), one_number("high", high, limit)
    if low >= high:
        raise ValueError(f"low must be below high, but they are {low:g} and {high:g}")
    return low, high


def error_chance(delta: ArrayLike) -> Floats:
    """Check the chance that a guarantee fails, and refuse one that looks like the confidence."""
    array = in_range("delta", delta, "(0, 1)")
    if (array >= _LIKE_A_CONFIDENCE).any():
        raise ValueError(
            f"delta is {array.max():g}, but it is the chance of error, and must be below "
            f"{_LIKE_A_CONFIDENCE}: 95% confidence is delta=0.05"
        )
    return array


def one_error_chance(delta: ArrayLike) -> float:
    """Like `error_chance`, for a parameter that does not broadcast."""
    return float(error_chance(one_number("delta", delta, "(0, 1)")))


def true_or_false(name: str, value: object) -> bool:
    """Refuse anything else, since text such as "no" would count as True."""
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, but is {value!r:.40}")
    return bool(value)


def text(requirement: str, name: object) -> None:
    """Refuse what a file could not store as text."""
    if not isinstance(name, str) or not name or name.encode(errors="replace").decode() != name:
        raise ValueError(f"{requirement} valid, non-empty text, but is {name!r:.40}")


def listed(name: str, items: Iterable[Item], most: int) -> list[Item]:
    """Make a list, without filling the memory if the items are too many or never end."""
    kept = list(itertools.islice(items, most + 1))
    if len(kept) > most:
        raise ValueError(f"there are too many {name}: the limit is {most:,}")
    return kept


def generator(rng: np.random.Generator) -> np.random.Generator:
    """Refuse a bare seed: passed twice, it would repeat the noise, and repeated noise cancels."""
    if not isinstance(rng, np.random.Generator):
        raise ValueError(f"rng must come from numpy.random.default_rng(), but is {rng!r:.40}")
    return rng


def plain(result: ArrayLike) -> Broadcast:
    """Give a Python number for a scalar, which prints cleanly, and an array otherwise."""
    array = np.asarray(result)
    return array if array.ndim else array.item()
