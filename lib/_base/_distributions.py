"""The checks that every channel, prior and joint distribution passes through."""

from collections.abc import Iterator
from decimal import Decimal

import numpy as np
from numpy.typing import ArrayLike

from .check import Floats, as_floats
from .tables import in_order_of
from .underflow import is_stand_in

WAY_OUT = "use a closed form such as laplace_leakage or counting_leakage, or estimate_leakage"
_BLOCK_ENTRIES = 2**15  # 256 kB, so that a block stays in cache between two passes
_ROUNDING = 1e-12  # a total this close to 1 is left as it is


def row_blocks(matrix: Floats) -> Iterator[slice]:
    """Cut the rows into slices that fit the processor's cache."""
    step = max(1, _BLOCK_ENTRIES // matrix.shape[1])
    return (slice(start, start + step) for start in range(0, len(matrix), step))


def check_channel_size(rows: int, columns: int, most: int = 2**26) -> None:
    """Refuse a channel before it is built. By default the limit is half a gigabyte."""
    if rows * columns > most:
        height, width = Decimal(rows), Decimal(columns)  # these may be beyond a float
        raise ValueError(
            f"the channel needs at least {height:.8g} rows by {width:.8g} columns "
            f"({8 * height * width / 10**9:.3g} GB), but the limit is {most:,} entries: {WAY_OUT}"
        )


def as_channel(channel: ArrayLike) -> Floats:
    """Return the channel as float64 with rows that sum to 1, or say what is wrong with it."""
    return channel_and_envelope(channel)[0]


def channel_and_envelope(channel: ArrayLike) -> tuple[Floats, Floats]:
    """Check a channel, and also return its column maxima, which the check finds anyway."""
    matrix = _shaped("channel", channel, 2, "a matrix with a row for each input")
    envelope, totals = _scan(matrix)
    if np.signbit(envelope).any() or not np.isfinite(totals).all():
        _check_entries("channel", matrix)
        envelope = matrix.max(axis=0) + 0.0  # the sign was that of a -0.0
    error = np.abs(totals - 1)
    tolerance = _tolerance(channel)
    if error.max() > tolerance:
        raise ValueError(_explain_rows(matrix, totals, tolerance))
    if error.max() > _ROUNDING:
        matrix = np.where(is_stand_in(matrix), matrix, matrix / totals[:, None])
        envelope = matrix.max(axis=0)
    return matrix, envelope


def as_prior(prior: ArrayLike, channel: ArrayLike, rows: int) -> Floats:
    """Check a distribution over the rows of a channel, and put it in their order."""
    prior = in_order_of("channel", channel, "prior", prior)
    vector = _shaped("prior", prior, 1, "a vector")
    if len(vector) != rows:
        raise ValueError(
            f"prior has length {len(vector)}, but the channel has {rows} rows: "
            "it needs one probability for each input"
        )
    return as_distribution("prior", prior)


def as_distribution(name: str, probabilities: ArrayLike, ndim: int = 1) -> Floats:
    """Check an array of probabilities whose entries sum to 1 all together."""
    array = _shaped(name, probabilities, ndim, "a vector" if ndim == 1 else f"{ndim}-dimensional")
    _check_entries(name, array)
    with np.errstate(over="ignore"):
        total = array.sum()
    if abs(total - 1) > _tolerance(probabilities):
        counts = " and looks like raw counts" if _are_counts(array) else ""
        raise ValueError(f"{name} sums to {total:.9g}, not 1{counts}: divide it by its sum")
    return array if abs(total - 1) <= _ROUNDING else array / total


def _shaped(name: str, value: ArrayLike, ndim: int, wanted: str) -> Floats:
    array = as_floats(name, value)
    if array.size == 0:
        raise ValueError(f"{name} is empty")
    if array.ndim != ndim:
        raise ValueError(f"{name} must be {wanted}, but has shape {array.shape}")
    return array


def _scan(matrix: Floats) -> tuple[Floats, Floats]:
    """Find the column maxima and the row sums in one trip through memory.

    Read as unsigned integers, non-negative floats keep their order and negative ones come above
    them all. So a column with a negative entry gets a negative maximum, which saves a pass.
    """
    bits, ones = matrix.view(np.uint64), np.ones(matrix.shape[1])
    envelope, totals = np.zeros(len(ones), np.uint64), np.empty(len(matrix))
    with np.errstate(invalid="ignore", over="ignore"):
        for rows in row_blocks(matrix) if matrix.flags.c_contiguous else [slice(None)]:
            totals[rows] = matrix[rows] @ ones
            np.maximum(envelope, bits[rows].max(axis=0), out=envelope)
    return envelope.view(np.float64), totals


def _check_entries(name: str, array: Floats) -> None:
    for test, fault in (np.isnan, "NaN"), (np.isinf, "infinite"), (lambda a: a < 0, "negative"):
        bad = test(array)
        if bad.any():
            place = np.argwhere(bad)[0].tolist()
            raise ValueError(f"{name}{place} is {fault}, but every entry must be a probability")


def _tolerance(original: ArrayLike) -> float:
    """Allow for single precision even in float64, which often holds converted float32."""
    kinds = getattr(original, "dtypes", [getattr(original, "dtype", None)])
    return 1e-5 if any(str(kind).lower().endswith("float32") for kind in np.ravel(kinds)) else 1e-6


def _are_counts(array: Floats) -> bool:
    return bool((array == np.floor(array)).all() and array.any())


def _explain_rows(matrix: Floats, totals: Floats, tolerance: float) -> str:
    row = int(np.argmax(np.abs(totals - 1) > tolerance))
    fault = f"channel row {row} sums to {totals[row]:.9g}"
    with np.errstate(over="ignore"):
        columns = matrix.sum(axis=0)
    if np.abs(columns - 1).max() <= tolerance:
        return f"{fault}, but every column sums to 1: is the channel transposed?"
    if _are_counts(matrix) and totals[row] > 1:
        return f"{fault}, and the entries look like raw counts: divide each row by its sum"
    if abs(columns.sum() - 1) <= tolerance:
        return f"{fault}, but the whole matrix sums to 1: is it a joint distribution?"
    return f"{fault}, not 1: each row must be the distribution of the output for one input"
