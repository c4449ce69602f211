"""Reading a column of values from any container, and numbering its distinct values."""

import json
import math
from collections.abc import Mapping
from itertools import repeat
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..._base import as_key, tables

Column: TypeAlias = NDArray[Any]
Codes: TypeAlias = NDArray[np.intp]
UNKNOWN = -1
TEXT_CELL = "In a file, one cell such as #DIV/0! or a repeated header turns its column into text"


class Coded(NamedTuple):
    """A column as its sorted distinct values, and each example's place among them."""

    values: list[Any]
    codes: Codes

    def column(self) -> Column:
        return np.fromiter(self.values, object, len(self.values))[self.codes]


def read_column(name: str, values: Any, *, wide: bool = False) -> Column:
    """One value for each example. If `wide`, an example may hold several, which become a tuple."""
    if hasattr(type(values), "predict"):
        raise ValueError(f"{name} is a model: pass its predictions, as in model.predict(X_test)")
    if isinstance(values, Mapping):
        raise ValueError(f"{name} is a dict: to match examples by its keys, pass a list as ids=")
    typed = tables.is_array(type(values))
    # Left to guess the type of a list, numpy would turn [1, "a"] into ["1", "a"].
    column = tables.as_array(name, values, None if typed else object)
    holds_ids = name in ("ids", "clusters", "groups")
    if wide and column.ndim > 1 and (holds_ids or not typed or column.shape[1] != 1):
        return np.fromiter(map(as_key, column.tolist()), object, len(column))
    if column.ndim != 1:
        advice = "pass the column itself, as a list, a flat array or a Series"
        if column.ndim == 2 and column.shape[1] > 1 and not holds_ids:
            advice = (
                "turn probabilities or one-hot rows into classes, or for AUC keep the positive "
                "class's column"
            )
        raise ValueError(
            f"{name} must have one value for each example, but has shape {column.shape}: {advice}"
        )
    # A container may hide a tensor, which hashes by identity.
    if column.dtype == object and any(map(tables.is_container, set(map(type, column)))):
        return np.fromiter(map(as_key, column), object, len(column))
    return column


def coded(name: str, column: Column) -> Coded:
    """Find the distinct values. No message here shows a value, or says where one is."""
    _check_dtype(name, column)
    if column.dtype.kind in "biuf":
        distinct, codes = np.unique(column, return_inverse=True)
        return Coded([canonical(name, value) for value in distinct.tolist()], codes)
    values = in_order([canonical(name, value) for value in distinct_values(name, column)])
    return Coded(values, look_up(name, column, {value: at for at, value in enumerate(values)}))


def _check_dtype(name: str, column: Column) -> None:
    if column.dtype.kind not in "biufOUT":
        raise ValueError(f"{name} must hold numbers or text, but has dtype {column.dtype.name}")


def distinct_values(name: str, column: Column) -> list[Any]:
    """In the order in which they first appear."""
    try:
        return list(dict.fromkeys(column.tolist()))
    except TypeError:
        raise ValueError(f"{name} must hold one number or one text for each example") from None


def look_up(name: str, column: Column, places: dict[Any, int]) -> Codes:
    """Match by Python's equality, under which 1, 1.0 and True are one value."""
    _check_dtype(name, column)
    if column.dtype.kind in "biuf":
        distinct = np.unique(column)
        return look_up(name, distinct.astype(object), places)[np.searchsorted(distinct, column)]
    try:
        return np.fromiter(map(places.get, column.tolist(), repeat(UNKNOWN)), np.intp, len(column))
    except TypeError:
        raise ValueError(f"{name} must hold one number or one text for each example") from None


def canonical(name: str, value: Any) -> Any:
    """A whole number as an int, any other as a float, text, or a tuple of these."""
    if type(value) is str or type(value) is int:
        return value
    value = value if type(value) is float else as_key(value)
    if is_missing(value):
        raise ValueError(f"{name} has a missing value (NaN), but every example needs one")
    if isinstance(value, int | float):
        return int(value) if abs(value) < math.inf and value == int(value) else value
    if isinstance(value, tuple):
        return tuple(canonical(name, part) for part in value)
    if not isinstance(value, str):
        kind = type(value).__name__
        raise ValueError(f"{name} must hold numbers or text: convert its {kind} objects to either")
    return value


def in_order(values: list[Any]) -> list[Any]:
    """Numbers by size, then text by code point, then tuples by their JSON."""
    return [
        *sorted(value for value in values if not isinstance(value, str | tuple)),
        *sorted(value for value in values if isinstance(value, str)),
        *sorted((value for value in values if isinstance(value, tuple)), key=json.dumps),
    ]


def as_reals(name: str, column: Column) -> NDArray[np.float64]:
    """Floats, with NaN for every kind of missing value."""
    _check_dtype(name, column)
    if column.dtype.kind not in "biuf" and not set(map(type, column)) <= {float, int, bool}:
        values = [math.nan if is_missing(value) else value for value in column.tolist()]
        if not all(map(is_number, values)):
            raise ValueError(f"{name} must hold one real number for each example. {TEXT_CELL}")
        column = np.array(values, object)
    try:
        return column.astype(np.float64, copy=False)
    except (OverflowError, TypeError) as error:
        raise ValueError(f"{name} must hold real numbers: {error}") from None


def is_missing(value: Any) -> bool:
    """A tuple, such as (site, patient), is missing if any part of it is."""
    if isinstance(value, tuple):
        return any(map(is_missing, value))
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas.NA is neither equal nor unequal to itself
        return True


def is_number(value: Any) -> bool:
    return hasattr(value, "__float__") and not isinstance(value, str | bytes | np.complexfloating)


def number_or_nan(value: Any) -> float:
    try:
        return float(value) if is_number(value) else math.nan
    except (OverflowError, TypeError, ValueError):
        return math.nan
