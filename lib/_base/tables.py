"""Reading arrays, tables and tensors, and pairing them by label, without importing their makers."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def as_array(name: str, value: Any, dtype: DTypeLike | None = None) -> NDArray[Any]:
    """Read any array-like through numpy's protocol."""
    if np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries: fill them in or drop them")
    if type(value).__module__.startswith("pyarrow"):
        value = _keeping_nulls(value)
    if isinstance(value, list | tuple) and value and labels_of(value[0]):
        columns = Axis()
        value = [columns.align(f"{name}[{place}]", row, -1) for place, row in enumerate(value)]
    try:
        try:
            return np.asarray(value, dtype)
        except (RuntimeError, TypeError):  # a tensor that tracks gradients, or is on another device
            return np.asarray(_as_lists(value), dtype)
    except ValueError as error:
        raise ValueError(f"{name} is ragged: its rows must all have the same length") from error
    except (RuntimeError, TypeError) as error:
        raise ValueError(f"{name} cannot be read as an array: {error}") from error


def _keeping_nulls(arrow: Any) -> Any:
    """Join the chunks: Arrow reads a null in a chunked dictionary column as one of its values."""
    if hasattr(arrow, "column_names"):
        columns = [np.asarray(_keeping_nulls(column)) for column in arrow.columns]
        mixed = len({column.dtype for column in columns}) > 1  # a common type could round integers
        return np.column_stack([column.astype(object) if mixed else column for column in columns])
    return arrow.combine_chunks() if hasattr(arrow, "chunks") and arrow.null_count else arrow


def _as_lists(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_as_lists, value))
    return value.tolist() if hasattr(value, "tolist") else value


def is_array(kind: type) -> bool:
    """Arrays, tables and tensors, but not numpy's scalars."""
    return hasattr(kind, "__array__") and not issubclass(kind, np.generic)


def is_container(kind: type) -> bool:
    return is_array(kind) or issubclass(kind, list | tuple | dict | set)


def labels_of(value: Any) -> list[Any]:
    """A Series's index, a DataFrame's index and columns, or nothing."""
    return list(value.axes) if hasattr(type(value), "iloc") else []


def indexes_of(arguments: dict[str, Any]) -> dict[str, Any]:
    """The index of each argument that has one."""
    return {name: value.index for name, value in arguments.items() if labels_of(value)}


class Axis:
    """One set of things, such as a channel's inputs, that several arguments each list."""

    def __init__(self) -> None:
        self._earlier: list[tuple[str, Any]] = []

    def align(self, name: str, value: Any, axis: int) -> Any:
        """Put `value` in the order of the first argument that had the same labels.

        With no labels, or none in common, it is left to go by position.
        """
        indexes = labels_of(value)
        if not -len(indexes) <= axis < len(indexes):
            return value
        index = indexes[axis]
        for earlier_name, earlier in self._earlier:
            if index.equals(earlier):
                return value
            if order := _order(f"{earlier_name} and {name}", earlier, index):
                return value.take(order, axis=axis % len(indexes))
        self._earlier.append((name, index))
        return value


def in_order_of(
    first_name: str, first: Any, name: str, value: Any, axes: tuple[int, int] = (0, 0)
) -> Any:
    """Align an axis of `value` with an axis of `first`: by default, the rows of both."""
    shared = Axis()
    shared.align(first_name, first, axes[0])
    return shared.align(name, value, axes[1])


def _order(names: str, wanted: Any, given: Any) -> list[int] | None:
    """Where each wanted label is among the given ones, or None to go by position."""
    first, second = _keys(wanted), _keys(given)
    if len(first) == len(second) == len(set(first)) and set(first) == set(second):
        places = {label: place for place, label in enumerate(second)}
        return [places[label] for label in first]
    if first == second or set(first).isdisjoint(second) or any(map(is_default, (wanted, given))):
        return None
    odd = set(first) ^ set(second)
    fault = f"only one has {min(map(repr, odd)):.40}" if odd else "a label is repeated"
    raise ValueError(
        f"the labels of {names} only partly agree ({fault}): give them the same labels with "
        ".reindex(...), or pass .to_numpy() to pair them by position"
    )


def _keys(index: Any) -> list[Any]:
    """A MultiIndex of one level counts as that level, and every missing label as one label."""
    if index.nlevels > 1:
        return list(
            zip(*(_keys(index.get_level_values(n)) for n in range(index.nlevels)), strict=True)
        )
    level = index.get_level_values(0)
    return [None if missing else label for label, missing in zip(level, level.isna(), strict=True)]


def is_default(index: Any) -> bool:
    """Is this the 0, 1, 2, ... that pandas supplies? With a name, those numbers are real ids."""
    return getattr(index, "start", None) == 0 and index.step == 1 and index.name is None


def is_named(index: Any) -> bool:
    return any(name is not None for name in index.names)


def looks_like_row_numbers(index: Any) -> bool:
    """pandas's own numbering, perhaps sliced or shuffled."""
    if is_named(index) or index.dtype.kind not in "iu":
        return False
    return hasattr(index, "start") or (index.min(), index.max()) == (0, len(index) - 1)


def repeats_an_id(index: Any) -> bool:
    """In an index of several levels, such as (item, epoch), some one level must name the row."""
    return not any(index.get_level_values(level).is_unique for level in range(index.nlevels))


def check_not_row_numbers(indexes: dict[str, Any]) -> None:
    """Beside real ids, row numbers mean that a file was read without its ids."""
    keyed = [name for name, index in indexes.items() if is_named(index)]
    for name, index in indexes.items():
        if keyed and looks_like_row_numbers(index):
            raise ValueError(
                f"the pandas indexes of {keyed[0]} and {name} differ: the first holds ids, and the "
                "second only row numbers, so their rows may not line up. Read its ids too, as in "
                "read_csv(..., index_col='id'), or pass .to_numpy() to match rows by position"
            )


def check_same_index(indexes: dict[str, Any]) -> None:
    """Refuse indexes that may list the rows in different orders."""
    check_not_row_numbers(indexes)
    names = list(indexes)
    for name in names[1:]:
        if not indexes[name].equals(indexes[names[0]]):
            raise ValueError(
                f"the pandas indexes of {names[0]} and {name} differ, so their rows may not "
                "line up: reorder with .loc[...], or pass .to_numpy() to match rows by position"
            )


def aligned(**arguments: Any) -> dict[str, Any]:
    """Align labelled arguments on the axes that broadcasting will pair."""
    rows, columns = Axis(), Axis()
    return {
        name: rows.align(name, columns.align(name, value, -1), -2)
        for name, value in arguments.items()
    }


def broadcasts_by_label(formula: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Pass all of a formula's arguments through `aligned`."""
    signature = inspect.signature(formula)

    @functools.wraps(formula)
    def wrapper(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if not any(map(labels_of, (*args, *kwargs.values()))):
            return formula(*args, **kwargs)
        call = signature.bind(*args, **kwargs)
        call.arguments.update(aligned(**call.arguments))
        return formula(*call.args, **call.kwargs)

    return wrapper
