"""From a table of scores, as people hold it, to checked scores and the rows' clusters."""

import math
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from ..._base import Floats, as_key, tables
from .._holdout import REPEATED_ID, UNKNOWN, Codes, cluster_codes, is_missing, read_column
from ._summaries import ends_in_summary, named_summary

MOST_CANDIDATES = 2000
_READS_AS_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*|true|false", re.IGNORECASE)
_ONLY_SCORES = (
    "pass only the columns of scores. If the table is in long form, with a line for each score, "
    "pivot it first"
)


def read_scores(
    scores: Any, clusters: Any, low: float, high: float
) -> tuple[tuple[Any, ...], Floats, Codes | None]:
    """The candidates' names, a row of scores for each, and each example's cluster number."""
    names, columns = _columns(scores)
    titles = [f"candidate {name!r:.60}" for name in names]
    # Long names may be alike once they are cut.
    titles = [t if titles.count(t) == 1 else f"{t} [{i}]" for i, t in enumerate(titles)]
    given = dict(zip(titles, columns, strict=True))
    # This must come before they are aligned.
    tables.check_not_row_numbers(tables.indexes_of(given | {"clusters": clusters}))
    rows = tables.Axis()
    given = {title: rows.align(title, column, 0) for title, column in given.items()}
    cells = [_cells(title, column) for title, column in given.items()]
    for title, column in zip(titles, cells, strict=True):
        if len(column) != len(cells[0]):
            raise ValueError(
                f"{title} has {len(column)} rows, which are not those of the candidates before "
                "it: every candidate must be scored on the same examples"
            )
    clusters = rows.align("clusters", clusters, 0)
    indexes = tables.indexes_of(given | {"clusters": clusters})
    tables.check_same_index(indexes)
    index = next(iter(indexes.values()), None)
    table = np.array([c if c.dtype.kind in "biuf" else [*map(_real, c)] for c in cells], float)
    ids = range(table.shape[1]) if index is None else index.tolist()
    if np.isnan(table).any():
        raise ValueError(_why_no_number(table, cells, titles, ids))
    _check_no_summary(table, names, ids, low, high)
    if clusters is None and index is not None and tables.repeats_an_id(index):
        where = _row(ids, int(index.duplicated().argmax())) if index.has_duplicates else "the rows"
        raise ValueError(
            f"see {where}: {REPEATED_ID}. But delete a line that was saved twice, pivot a table "
            "in long form, and check that index_col did not take a column of scores"
        )
    _check_range(table, titles, ids, low, high)
    return names, table, None if clusters is None else _read_clusters(clusters, len(ids))


def _columns(scores: Any) -> tuple[tuple[Any, ...], list[Any]]:
    if isinstance(scores, Mapping) or len(tables.labels_of(scores)) == 2:
        _check_count(len(scores.keys()))
        names, columns = list(scores.keys()), [column for _, column in scores.items()]
    elif hasattr(scores, "column_names"):  # an Arrow table
        _check_count(len(scores.column_names))
        names, columns = list(scores.column_names), list(scores.columns)
    else:
        array = _table("scores", scores)
        if array.ndim != 2:
            raise ValueError(
                "scores must have a row for each example and a column for each candidate, or be a "
                f"dict of columns, but has shape {array.shape}"
            )
        _check_count(array.shape[1])
        names, columns = list(getattr(scores, "columns", range(array.shape[1]))), list(array.T)
        if isinstance(scores, list | tuple) and tables.labels_of(scores[0]):
            names = list(scores[0].index)
    names = [name.item() if isinstance(name, np.generic) else name for name in names]
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise ValueError(f"two candidates are named {twice!r:.60}: give each a name of its own")
    return tuple(names), columns


def _check_count(candidates: int) -> None:
    if not 1 <= candidates <= MOST_CANDIDATES:
        hint = "is the table transposed?" if candidates else "does its file need sep=';' or '\\t'?"
        raise ValueError(
            f"scores has {candidates:,} columns, and must have from 1 to {MOST_CANDIDATES:,}, "
            f"one for each candidate: {hint}"
        )


def _table(name: str, value: Any) -> Any:
    """An array in which a masked entry is None, and one piece of text leaves the rest numbers."""
    if np.ma.is_masked(value):
        return np.array(value.tolist(), object)
    array = tables.as_array(name, value)
    return tables.as_array(name, value, object) if array.dtype.kind in "SUc" else array


def _cells(who: str, column: Any) -> Any:
    given = _table(who, column)
    if given.ndim != 1 or not len(given):
        raise ValueError(f"{who} must have one score for each row, but has shape {given.shape}")
    return given


def _row(ids: Sequence[Any], place: int) -> str:
    label = repr(as_key(ids[place]))
    return f"row {place}" if label == str(place) else f"row {label:.60} (position {place})"


def _why_no_number(table: Floats, cells: list[Any], titles: list[str], ids: Sequence[Any]) -> str:
    """One bad cell makes pandas read its whole column as text, so blame the other cells last."""
    kinds = np.full(table.shape, "number")
    for column, place in np.argwhere(np.isnan(table)):
        kinds[column, place] = _kind(cells[column][place])
    filled = (kinds != "blank").sum(axis=1)
    if 0 < filled[column := filled.argmin()] < filled.max() / 10:
        return (
            f"{titles[column]} has only {filled[column]} of {len(ids)} scores, the first in "
            f"{_row(ids, int((kinds[column] != 'blank').argmax()))}: look there for a total, a "
            "repeated header or a misspelt name. If it is a real candidate, score the other rows"
        )
    kind = next(each for each in ("text", "blank", "digits") if each in kinds)
    column, place = np.argwhere(kinds == kind)[0].tolist()
    value = as_key(cells[column][place])
    fault = "is missing" if kind == "blank" else f"is {value!r:.40}, which is not a real number"
    if kind == "digits":
        advice = "it is text, so convert the column, as with pandas.to_numeric"
    elif kind == "blank" and (kinds[column] == kind).all():
        advice = "the whole column is blank, as after a trailing comma, so leave it out"
    elif kind == "blank" and is_missing(ids[place]) and (kinds[:, place] == kind).all():
        advice = "the whole row is blank, as a line of only commas is, so delete it"
    elif kind == "blank" and len(cells) > 1 and (kinds[:, place] == kind).all():
        advice = "no candidate has a score there. Delete the row if it is no example, or score it"
    elif kind == "blank":
        advice = (
            "unless its id is misspelt, run it again. Give it the worst score only if the crash "
            "was the model's own fault, and never drop it"
        )
    elif titles[column] == f"candidate {value!r:.60}":
        advice = "the header is repeated there, so delete that line"
    elif re.fullmatch(r"[-+]?[\d.,]+\s*%", str(value)):
        advice = "save percentages as plain numbers, such as 0.68 for 68%"
    elif re.fullmatch(r"[-+]?\d*,\d+", str(value)):
        advice = "if that is a decimal comma, read the file with decimal=','"
    elif np.isin(kinds[column], ("text", "blank")).all():
        advice = f"the column has no numbers. Turn grades into numbers, and {_ONLY_SCORES}"
    else:
        advice = "mend that cell, or delete its line if it is no example"
    return f"the score of {titles[column]} in {_row(ids, place)} {fault}: {advice}"


def _kind(value: Any) -> str:
    value = as_key(value)
    if isinstance(value, str):
        return "digits" if _READS_AS_NUMBER.fullmatch(value) else "text" if value else "blank"
    return "blank" if is_missing(value) else "text"


def _check_no_summary(
    table: Floats, names: Sequence[Any], ids: Sequence[Any], low: float, high: float
) -> None:
    with np.errstate(all="ignore"):  # a score may be huge or infinite
        column = named_summary(table, names, low, high)
        place = named_summary(table.T, ids, low, high)
        if place is None and ends_in_summary(table.T, low, high):
            place = len(ids) - 1
    if place is not None:
        raise ValueError(
            f"{_row(ids, place)} holds the averages or totals of the other rows: delete it. If it "
            "is a real example, give it a number as its id, and move it from the last place"
        )
    if column is not None:
        raise ValueError(
            f"column {names[column]!r:.60} holds the averages or totals of the other columns: "
            "leave it out. If it is a real candidate, give it a name that does not say so"
        )


def _check_range(
    table: Floats, titles: list[str], ids: Sequence[Any], low: float, high: float
) -> None:
    outside = (table < low) | (table > high)
    if not outside.any():
        return
    column, place = np.argwhere(outside)[0].tolist()
    if outside.any(axis=0).sum() == 1:
        advice = "no other row is outside. Mend it, unless the metric's range really is wider"
    elif outside.any(axis=1).all():
        advice = "set low and high to the range of the metric"
    else:
        advice = f"some columns are inside. Unless the metric's range is wider, {_ONLY_SCORES}"
    raise ValueError(
        f"the score of {titles[column]} in {_row(ids, place)} is {table[column, place]}, "
        f"outside [{low}, {high}]: {advice}"
    )


def _real(value: Any) -> float:
    value = as_key(value)
    try:
        return float(value) if isinstance(value, Real | Decimal) else math.nan
    except OverflowError:
        return math.inf


def _read_clusters(clusters: Any, rows: int) -> Codes:
    if isinstance(clusters, str | Mapping):
        raise ValueError(f"clusters must name the cluster of each row, but is {clusters!r:.40}")
    codes = cluster_codes("clusters", read_column("clusters", clusters, wide=True))
    if len(codes) != rows:
        raise ValueError(f"clusters has length {len(codes)}, but scores has {rows} rows")
    if UNKNOWN in codes:
        raise ValueError(
            f"clusters is missing at position {codes.argmin()}: a row that stands alone "
            "needs a cluster of its own"
        )
    return codes
