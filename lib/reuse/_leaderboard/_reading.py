"""From a table of scores, as people hold it, to checked scores and the rows' clusters."""

import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from ..._base import Axis, Floats, as_array, as_key, labels_of
from .._clusters import REPEATED_ID
from .._columns import Codes, is_missing
from .._rows import check_not_row_numbers, check_same_index, repeats_an_id

MOST_CANDIDATES = 2000


def read_scores(
    scores: Any, clusters: Any, low: float, high: float
) -> tuple[tuple[Any, ...], Floats, Codes | None]:
    """The candidates' names, a row of scores for each, and each item's cluster, numbered from 0."""
    names, columns = _columns(scores)
    check_not_row_numbers(_indexes(names, columns, clusters))  # before they are aligned by label
    rows = Axis()
    columns = [
        rows.align(f"candidate {n!r:.60}", c, 0) for n, c in zip(names, columns, strict=True)
    ]
    checked = [_checked(n, c, low, high) for n, c in zip(names, columns, strict=True)]
    _check_same_rows(names, columns)
    clusters = rows.align("clusters", clusters, 0)
    indexes = _indexes(names, columns, clusters)
    check_same_index(indexes)
    if clusters is not None:
        return names, np.array(checked), _cluster_codes(clusters, len(checked[0]))
    index = next(iter(indexes.values()), None)
    if index is not None and repeats_an_id(index):
        raise ValueError(REPEATED_ID)
    return names, np.array(checked), None


def _indexes(names: tuple[Any, ...], columns: list[Any], clusters: Any) -> dict[str, Any]:
    tables = {f"candidate {n!r:.60}": column for n, column in zip(names, columns, strict=True)}
    tables["clusters"] = clusters
    return {name: labels_of(table)[0] for name, table in tables.items() if labels_of(table)}


def _columns(scores: Any) -> tuple[tuple[Any, ...], list[Any]]:
    if isinstance(scores, Mapping) or len(labels_of(scores)) == 2:
        _check_count(len(scores.keys()))
        names, columns = list(scores.keys()), [column for _, column in scores.items()]
    elif hasattr(scores, "column_names"):  # an Arrow table
        _check_count(len(scores.column_names))
        names, columns = list(scores.column_names), list(scores.columns)
    else:
        array = _table("scores", scores)
        if array.ndim != 2:
            raise ValueError(
                "scores must have a row for each item and a column for each candidate, or be a "
                f"dict of columns, but has shape {array.shape}"
            )
        _check_count(array.shape[1])
        names, columns = list(getattr(scores, "columns", range(array.shape[1]))), list(array.T)
        if isinstance(scores, list | tuple) and labels_of(scores[0]):
            names = list(scores[0].index)
    names = [name.item() if isinstance(name, np.generic) else name for name in names]
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise ValueError(f"two candidates are named {twice!r:.60}: give each a name of its own")
    return tuple(names), columns


def _check_count(candidates: int) -> None:
    if not 1 <= candidates <= MOST_CANDIDATES:
        raise ValueError(
            f"scores has {candidates:,} columns, and must have from 1 to {MOST_CANDIDATES:,}, "
            "one for each candidate" + ": is the table transposed?" * bool(candidates)
        )


def _check_same_rows(names: tuple[Any, ...], columns: list[Any]) -> None:
    indexes = [labels_of(column)[0] for column in columns if labels_of(column)]
    for name, column in zip(names, columns, strict=True):
        other_labels = labels_of(column) and not column.index.equals(indexes[0])
        if other_labels or len(column) != len(columns[0]):
            raise ValueError(
                f"candidate {name!r:.60} has {len(column)} rows, which are not those of the "
                "candidates before it: every candidate must be scored on the same rows"
            )


def _table(name: str, value: Any) -> Any:
    """An array in which a masked entry is None, and one piece of text leaves the rest numbers."""
    if np.ma.is_masked(value):
        return np.array(value.tolist(), object)
    array = as_array(name, value)
    return as_array(name, value, object) if array.dtype.kind in "SUc" else array


def _checked(name: Any, column: Any, low: float, high: float) -> Floats:
    who = f"candidate {name!r:.60}"
    given = _table(who, column)
    if given.ndim != 1 or not len(given):
        raise ValueError(f"{who} must have one score for each row, but has shape {given.shape}")
    values = given.astype(float) if given.dtype.kind in "biuf" else np.array([*map(_real, given)])
    (faults,) = np.nonzero(~((low <= values) & (values <= high)))
    if not len(faults):
        return values
    place = int(faults[0])
    value = as_key(given[place])
    row = f"row {place}"
    if labels_of(column) and repr(label := as_key(column.index[place])) != str(place):
        row = f"row {label!r:.60} (position {place})"
    if is_missing(value):
        fault = "is missing: give a run that failed the worst score, since dropping it flatters"
    elif math.isnan(values[place]):
        fault = f"is {value!r:.40}, which is not a real number: pass only the columns of scores"
    else:
        fault = f"is {value}, outside [{low}, {high}]: set low and high to the range of the metric"
    raise ValueError(f"the score of {who} in {row} {fault}")


def _real(value: Any) -> float:
    value = as_key(value)
    try:
        return float(value) if isinstance(value, Real | Decimal) else math.nan
    except OverflowError:
        return math.inf


def _cluster_codes(clusters: Any, rows: int) -> Any:
    """Number the clusters in order of appearance. A row of several columns is one identifier."""
    if isinstance(clusters, list | tuple):
        given: Sequence[Any] = clusters  # an array would make 1 and "1" the same
    elif (array := _table("clusters", clusters)).ndim:
        given = array.tolist()
    else:
        raise ValueError(f"clusters must name the cluster of each row, but is {clusters!r:.40}")
    if len(given) != rows:
        raise ValueError(f"clusters has length {len(given)}, but scores has {rows} rows")
    numbers: dict[Any, int] = {}
    try:
        codes = [numbers.setdefault(as_key(cluster), len(numbers)) for cluster in given]
    except TypeError:
        raise ValueError("clusters must hold a number or a text for each row") from None
    for cluster, code in numbers.items():
        if is_missing(cluster):
            raise ValueError(
                f"clusters is missing at position {codes.index(code)}: a row that stands alone "
                "needs a cluster of its own"
            )
    return np.array(codes)
