"""A private copy of the labels and what came with them, and lining other columns up with it.

No message here shows a label, or says where one is.
"""

import functools
import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ..._base import Floats, as_key, check, tables
from . import _columns
from ._clusters import REPEATED_ID, Reading, cluster_codes
from ._columns import TEXT_CELL, UNKNOWN, Coded, Codes, Column, read_column
from ._ids import Ids

_MOST_CLASSES = 10**7


class TestSet:
    """With ids, every column here, and every one that leaves here, is sorted by id.

    `classes` is public knowledge, or None. Without it, only the labels' type is public.
    """

    __test__ = False

    def __init__(
        self,
        labels: Any,
        classes: Iterable[Any] | None,
        ids: Any = None,
        groups: Any = None,
        clusters: Any = None,
        reading: Reading | None = None,
    ) -> None:
        self.classes = None if classes is None else _sorted_classes(classes)
        self.class_codes = {value: code for code, value in enumerate(self.classes or ())}
        self.reading = reading or Reading()
        # The number of examples in a sample of clusters is a statistic, so no message may show it.
        self._shows_count = clusters is None
        self.units_are_named = any(each is not None for each in (ids, groups, clusters))
        own = tables.indexes_of({"labels": labels, "ids": ids})
        self.indexes = {name: index.copy(deep=True) for name, index in own.items()}
        self.ids = None if ids is None else Ids(ids, self.indexes, self._shows_count)
        wide = classes is None
        self.n = len(self.ids.given if self.ids else read_column("labels", labels, wide=wide))
        self.labels = _coded_labels(self._own_column("labels", labels, wide), self.class_codes)
        if groups is not None and self._codes("groups", groups).max() + 1 < self.n:
            raise ValueError(
                "groups repeat, so the examples are not independent. Pass them as clusters=. "
                "Or keep one example a person, chosen without looking at the labels, as in "
                "table.groupby('person').sample(1, random_state=0)"
            )
        self.clusters = None if clusters is None else self._codes("clusters", clusters)

    @functools.cached_property
    def labels_as_floats(self) -> Floats:
        return np.array(self.labels.values, dtype=float)[self.labels.codes]

    @functools.cached_property
    def cluster_sizes(self) -> set[int]:
        """The sizes that occur."""
        return {1} if self.clusters is None else set(np.bincount(self.clusters).tolist())

    def lined_up(
        self, arguments: dict[str, Any], *, wide: bool, secret: bool = False
    ) -> dict[str, Column]:
        """The columns of one query. If they are `secret`, no refusal counts their examples."""
        if self.ids:
            return {name: self.ids.match(name, v, wide, secret) for name, v in arguments.items()}
        columns = {name: self._by_position(name, v, wide) for name, v in arguments.items()}
        if indexes := tables.indexes_of(arguments):
            tables.check_same_index(self.indexes | indexes)
        return columns

    def check_no_id_repeats(self, indexes: dict[str, Any]) -> None:
        """Unless the caller said which examples go together, a repeated id is a hidden cluster."""
        index = next(iter((self.indexes | indexes).values()), None)  # they are all equal
        if not self.units_are_named and index is not None and tables.repeats_an_id(index):
            raise ValueError(REPEATED_ID)

    def _own_column(self, name: str, values: Any, wide: bool) -> Column:
        """A column that came with the labels, and so is in the order that they were given."""
        if self.ids and isinstance(values, Mapping):
            return self.ids.match(name, values, wide)
        column = self._by_position(name, values, wide)
        indexes = tables.indexes_of({name: values})
        if indexes and (name != "groups" or self.ids):
            tables.check_same_index(self.indexes | indexes)
            if self.ids and "ids" not in self.indexes:
                self.ids.check_not_reordered(name, indexes[name])
        return column[self.ids.order] if self.ids else column

    def _by_position(self, name: str, values: Any, wide: bool) -> Column:
        column = read_column(name, values, wide=wide)
        if len(column) != self.n:
            counted = "ids" if self.ids else "labels"
            if not self._shows_count:
                raise ValueError(f"{name} has another length than the {counted}")
            raise ValueError(f"{name} has length {len(column)}, but there are {self.n} {counted}")
        return column

    def _codes(self, name: str, values: Any) -> Codes:
        codes = cluster_codes(name, self._own_column(name, values, wide=True))
        if UNKNOWN in codes:
            raise ValueError(f"{name} has a missing value (NaN), so repeats cannot be ruled out")
        return codes


def _coded_labels(column: Column, class_codes: dict[Any, int]) -> Coded:
    """Code the labels by their classes, or with none by their own distinct values."""
    if not len(column):
        raise ValueError("labels is empty")
    if not class_codes:
        labels = _columns.coded("labels", column)
        _check_one_type(labels.values)
        return labels
    labels = Coded(list(class_codes), _columns.look_up("labels", column, class_codes))
    if UNKNOWN in labels.codes:
        raise ValueError(
            f"labels has a missing value (NaN) or one outside classes {labels.values!r:.80}. "
            "Look for a blank, or a row of averages or totals. If there is none, list every class, "
            f"as model.classes_ does. Text never equals a number: '1' is not 1. {TEXT_CELL}. "
            "For real-valued labels, leave out classes and ask with a Metric"
        )
    return labels


def _sorted_classes(classes: Iterable[Any]) -> list[Any]:
    if isinstance(classes, str | bytes) or not np.iterable(classes):
        raise ValueError("classes must list the possible labels, such as [0, 1]")
    if tables.is_array(type(classes)):  # iterating over an Arrow array gives Arrow's own scalars
        classes = tables.as_array("classes", classes)
    values = list(map(as_key, check.listed("classes", classes, _MOST_CLASSES)))
    if not all(
        isinstance(v, str | int) or isinstance(v, float) and math.isfinite(v) for v in values
    ):
        raise ValueError("classes must hold only finite numbers and text")
    if len(set(values)) < max(2, len(values)):
        raise ValueError("classes must list two or more, each once (1, 1.0 and True are one class)")
    return _columns.in_order([_columns.canonical("classes", value) for value in values])


def _check_one_type(values: list[Any]) -> None:
    """Refuse now what would otherwise make a later refusal depend on the labels' values."""
    first, last = values[0], values[-1]
    if isinstance(last, str | tuple):
        if not isinstance(first, str if isinstance(last, str) else tuple):
            raise ValueError("labels mixes numbers, text or lists: make them all of one type")
    elif max(-first, last) > 1e300:
        raise ValueError("labels has an infinite value, or one beyond 1e300")
