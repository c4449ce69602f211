"""Matching examples by id."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..._base import tables
from ._columns import UNKNOWN, Codes, Column, coded, is_missing, look_up, read_column


class Ids:
    """A test set's ids. `order` sorts a column of the given order by id, and `ranks` undoes it."""

    def __init__(self, ids: Any, indexes: dict[str, Any], shows_count: bool) -> None:
        """`indexes` holds the pandas indexes of the labels and the ids, where they have one."""
        self.given = read_column("ids", ids).copy()
        if self.given.dtype.kind in "fO" and any(map(is_missing, self.given.tolist())):
            raise ValueError(
                "ids has a missing value (NaN). Delete any line of only commas, and if an id is "
                "spelt like NA, read the file with keep_default_na=False"
            )
        self.sorted, self.ranks = coded("ids", self.given)
        if len(self.sorted) < len(self.given):
            raise ValueError(
                "ids repeat, but each must name one example. Delete a line that was saved twice. "
                "For the person behind several examples, use clusters="
            )
        self.order = np.argsort(self.ranks)
        self._shows_count, self._table_index = shows_count, indexes.get("ids")
        self._are_row_numbers = isinstance(ids, range) or tables.is_default(ids)
        labels_are_keyed = "labels" in indexes and tables.is_named(indexes["labels"])
        self._are_named = labels_are_keyed or getattr(ids, "name", None) is not None

    def match(self, name: str, values: Any, wide: bool, secret: bool = False) -> Column:
        """A dict or a Series as a column, sorted by id. If it is `secret`, no count is shown."""
        if isinstance(values, Mapping):
            places = look_up("ids", self.given, {key: at for at, key in enumerate(values)})
            values = list(values.values())
        elif tables.labels_of(values):
            places = self._places_in(name, values.index)
            self._check_not_row_numbers(name, values.index)
            values = values.reset_index(drop=True)  # or numpy's probes make pandas hash the ids
        else:
            read_column(name, values, wide=True)
            raise ValueError(
                f"this holdout matches examples by id, so {name} must be a Series or a dict keyed "
                "by id, as in pandas.Series(values, index=ids)"
            )
        places = places[self.order]
        if absent := np.count_nonzero(places == UNKNOWN):
            shown = self._shows_count and not secret
            which = f"{absent:,} of the {len(places):,}" if shown else "some of the"
            raise ValueError(
                f"{name} has nothing for {which} ids. Is a line missing, or an id spelt otherwise? "
                "Spaces count, and '1' is not taken for 1: read every file with dtype={'id': str}, "
                "which keeps the zeros of 00101"
            )
        return read_column(name, values, wide=wide)[places]

    def check_not_reordered(self, name: str, index: Any) -> None:
        """A column that is paired with the ids by position must not list them otherwise."""
        keys, given = index.tolist(), self.given.tolist()
        if not tables.is_default(index) and keys != given and set(keys) == set(given):
            raise ValueError(
                f"the index of {name} holds the ids in another order: pass ids={name}.index, or "
                f"{name}.to_numpy() to pair them by position"
            )

    @functools.cached_property
    def _last_matched(self) -> tuple[Any, Codes]:
        """An index and the ids' places in it. Looking up text costs more than all the rest."""
        import pandas  # only a Series leads here

        return pandas.Index(self.given), np.arange(len(self.given))

    def _places_in(self, name: str, index: Any) -> Codes:
        """Where each id is in a pandas index."""
        last, places = self._last_matched
        if index.dtype == last.dtype and index.equals(last):
            return places
        if index.is_unique:
            places = np.asarray(index.get_indexer(self.given))
        elif index.dropna().is_unique:  # lines of only commas have no id to repeat
            kept = np.flatnonzero(~index.duplicated())
            found = index[kept].get_indexer(self.given)
            places = np.where(found == UNKNOWN, UNKNOWN, kept[found])
        else:
            raise ValueError(f"{name} has a repeated id in its index: keep one value for each id")
        self._last_matched = index.copy(deep=True), places
        return places

    def _check_not_row_numbers(self, name: str, index: Any) -> None:
        """Row numbers can pass for ids, and would then pair the wrong rows in silence."""
        if self._are_named and tables.looks_like_row_numbers(index):
            misleads = True  # even if the ids are 0, 1, 2, ...: its file may be in any order
        elif tables.is_default(index):
            misleads = not self._are_row_numbers or index.tolist() != self.given.tolist()
        else:
            of_table = index.name is None and index.equals(self._table_index)
            misleads = of_table and index.tolist() != self.given.tolist()
        if misleads:
            raise ValueError(
                f"the index of {name} looks like row numbers, not ids: use table.set_index('id'), "
                "or if these are the ids, name the index with .rename_axis('id')"
            )
