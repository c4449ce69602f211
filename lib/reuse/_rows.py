"""Which row is which: lining columns up by position or by id."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import is_default, labels_of
from ._columns import Column, coded, look_up, read_column


class Rows:
    """The test set's rows. With ids, every column that leaves here is in the order of the ids."""

    def __init__(self, labels: Any, ids: Any, *, wide: bool, clustered: bool = False) -> None:
        # The number of rows in a sample of clusters is a statistic, so no message may show it.
        self._shows_count = not clustered
        self._index, self._table_index = _index(labels), _index(ids)
        self._ids: Column | None = None
        self.ids_spelling: bytes | None = None
        if ids is not None:
            found = coded("ids", column := read_column("ids", ids))
            if len(found.values) < len(column):
                raise ValueError(
                    "ids repeat, but each must name one row. For the person behind several "
                    "rows, use clusters="
                )
            self._ranks, self._order = found.codes, np.argsort(found.codes)
            self._ids = column[self._order]
            self._given_ids = column.tolist()
            self._ids_are_row_numbers = isinstance(ids, range) or is_default(ids)
            self._ids_are_named = _is_named(self._index) or getattr(ids, "name", None) is not None
            self.ids_spelling = found._replace(codes=np.arange(len(column))).spelling()
        self.n = len(read_column("labels", labels, wide=wide) if self._ids is None else self._ids)

    def fixed(self, name: str, values: Any, *, wide: bool = False) -> Column:
        """A column that came with the labels, and so is in the order that they were given."""
        if self._ids is not None and isinstance(values, Mapping):
            return self._by_id(name, values, wide)
        column = self._by_position(name, values, wide)
        index = _index(values)
        if index is not None and (name != "groups" or self._ids is not None):
            check_same_index({"labels": self._index, "ids": self._table_index, name: index})
            self._check_not_keyed_otherwise(name, index)
        return column if self._ids is None else column[self._order]

    def asked(
        self, arguments: dict[str, Any], *, wide: bool = False, secret: bool = False
    ) -> dict[str, Column]:
        """The columns of one question. If they are `secret`, no refusal names a row."""
        if self._ids is not None:
            return {name: self._by_id(name, v, wide, secret) for name, v in arguments.items()}
        columns = {name: self._by_position(name, given, wide) for name, given in arguments.items()}
        indexes = {name: _index(values) for name, values in arguments.items()}
        check_same_index({"labels": self._index} | indexes)
        return columns

    def index_repeats(self, *columns: Any) -> bool:
        """Does an id occur twice in the index that the labels share with these columns?"""
        indexes = [labels_of(column)[0] for column in columns if labels_of(column)]
        index = next(iter(indexes), None) if self._index is None else self._index
        return index is not None and repeats_an_id(index)

    def as_given(self, column: Column) -> Column:
        """Undo the sorting by id."""
        return column if self._ids is None else column[self._ranks]

    def place(self, row: int) -> str:
        if self._ids is None:
            return f"in row {row}"
        return f"for id {self._ids[row : row + 1].tolist()[0]!r:.40}"

    def _by_position(self, name: str, values: Any, wide: bool) -> Column:
        column = read_column(name, values, wide=wide)
        if len(column) != self.n:
            counted = "labels" if self._ids is None else "ids"
            if not self._shows_count:
                raise ValueError(f"{name} has another length than the {counted}")
            raise ValueError(f"{name} has length {len(column)}, but there are {self.n} {counted}")
        return column

    def _by_id(self, name: str, values: Any, wide: bool, secret: bool = False) -> Column:
        assert self._ids is not None
        if isinstance(values, Mapping):
            places = look_up("ids", self._ids, {key: at for at, key in enumerate(values)})
            values = list(values.values())
        elif labels_of(values):
            self._check_keyed(name, values.index)
            places = values.index.get_indexer(self._ids)
        else:
            read_column(name, values, wide=True)
            raise ValueError(
                f"this holdout matches rows by id, so {name} must be a Series or a dict keyed by "
                "id, as in pandas.Series(values, index=ids)"
            )
        if absent := np.count_nonzero(places < 0):
            which = "for some of the ids" if secret else self.place(int(places.argmin()))
            if self._shows_count and not secret:
                which += f" ({absent:,} of the {self.n:,} ids are missing)"
            raise ValueError(
                f"{name} has nothing {which}. Is it keyed by id, and '1' is not taken for 1?"
            )
        return read_column(name, values, wide=wide)[places]

    def _check_keyed(self, name: str, index: Any) -> None:
        """Row numbers can pass for ids, and would then pair the wrong rows in silence."""
        if not index.is_unique:
            raise ValueError(f"{name} has a repeated id in its index: keep one value for each id")
        of_table = self._table_index is not None and index.equals(self._table_index)
        if self._ids_are_named and _looks_like_row_numbers(index):
            misleads = True  # even if the ids are 0, 1, 2, ...: its file may be in any order
        elif is_default(index):
            misleads = not self._ids_are_row_numbers or index.tolist() != self._given_ids
        else:
            misleads = index.name is None and of_table and index.tolist() != self._given_ids
        if misleads:
            raise ValueError(
                f"the index of {name} looks like row numbers, not ids: use table.set_index('id'), "
                "or if these are the ids, name the index with .rename_axis('id')"
            )

    def _check_not_keyed_otherwise(self, name: str, index: Any) -> None:
        if self._ids is None or self._table_index is not None or is_default(index):
            return
        keys = index.tolist()
        if keys != self._given_ids and set(keys) == set(self._given_ids):
            raise ValueError(
                f"the index of {name} holds the ids in another order: pass ids={name}.index, or "
                f"{name}.to_numpy() to pair them by position"
            )


def as_mask(column: Column) -> NDArray[np.bool_]:
    codes = look_up("where", column, {False: 0, True: 1})
    if codes.min() < 0:
        raise ValueError(
            "where must be True or False for every row, as in table.age >= 65, with none missing"
        )
    return codes.astype(bool)


def _index(values: Any) -> Any:
    """A copy of a Series's index, or None."""
    return values.index.copy(deep=True) if labels_of(values) else None


def repeats_an_id(index: Any) -> bool:
    """In an index of several levels, such as (item, epoch), some one level must name the row."""
    if index.nlevels == 1:
        return not index.is_unique
    return not any(index.get_level_values(level).is_unique for level in range(index.nlevels))


def _is_named(index: Any) -> bool:
    return index is not None and any(name is not None for name in index.names)


def _looks_like_row_numbers(index: Any) -> bool:
    """pandas's own numbering, perhaps sliced or shuffled."""
    if _is_named(index) or index.dtype.kind not in "iu":
        return False
    return hasattr(index, "start") or (index.min(), index.max()) == (0, len(index) - 1)


def check_not_row_numbers(indexes: dict[str, Any]) -> None:
    """Beside real ids, row numbers mean that a file was read without its ids. None is no index."""
    keyed = [name for name, index in indexes.items() if _is_named(index)]
    for name, index in indexes.items():
        if keyed and index is not None and _looks_like_row_numbers(index):
            raise ValueError(
                f"the pandas indexes of {keyed[0]} and {name} differ: the first holds ids, and the "
                "second only row numbers, so their rows may not line up. Read its ids too, as in "
                "read_csv(..., index_col='id'), or pass .to_numpy() to match rows by position"
            )


def check_same_index(indexes: dict[str, Any]) -> None:
    """Refuse pandas indexes that may list the rows in different orders."""
    check_not_row_numbers(indexes)
    given = [(name, index) for name, index in indexes.items() if index is not None]
    for name, index in given[1:]:
        if not index.equals(given[0][1]):
            raise ValueError(
                f"the pandas indexes of {given[0][0]} and {name} differ, so their rows may not "
                "line up: reorder with .loc[...], or pass .to_numpy() to match rows by position"
            )
