"""A private copy of the labels. No message here shows a label or says where one is."""

import functools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from .._base import Floats, as_array, as_key, listed
from ._columns import UNKNOWN, Coded, Codes, Column, canonical, coded, in_order, is_missing, look_up
from ._rows import Rows

_MOST_CLASSES = 10**7


class Labels:
    """`classes` is public knowledge, or None. Without it, only the labels' type is public."""

    def __init__(
        self, labels: Any, classes: Iterable[Any] | None, ids: Any = None, clustered: bool = False
    ) -> None:
        self.classes = None if classes is None else _sorted_classes(classes)
        self.rows = Rows(labels, ids, wide=classes is None, clustered=clustered)
        column = self.rows.fixed("labels", labels, wide=classes is None)
        if not len(column):
            raise ValueError("labels is empty")
        if self.classes is None:
            self.coded = coded("labels", column)
            _check_one_type(self.coded.values)
            return
        self.coded = Coded(self.classes, look_up("labels", column, self._places))
        if (self.coded.codes == UNKNOWN).any():
            raise ValueError(
                f"labels has a missing value (NaN) or one outside classes {self.classes!r:.80}. "
                "List every class, as model.classes_ does. Text never equals a number: '1' is not "
                "1. For real-valued labels, leave out classes and ask with a Metric"
            )

    def code(self, positive: Any) -> int:
        """The place of a class among the classes."""
        if positive not in self._places:
            raise ValueError(f"positive is {positive!r:.40}, outside classes {self.classes!r:.80}")
        return self._places[positive]

    def encode(self, name: str, predictions: Column) -> Codes:
        """Check and encode predicted classes, without reading the labels."""
        codes = look_up(name, predictions, self._places)
        row = int(codes.argmin())
        if codes[row] != UNKNOWN:
            return codes
        value, place = as_key(predictions[row]), self.rows.place(row)
        if is_missing(value):
            raise ValueError(f"{name} is missing (NaN) {place}: every row needs a class")
        if isinstance(value, tuple):
            raise ValueError(f"{name} must hold one number or one text for each row")
        fault = f"{name} is {value!r:.40} {place}, outside classes {self.classes!r:.80}"
        if isinstance(value, float) and 0 < value < 1:
            raise ValueError(
                f"{fault}. For probabilities, pass the predicted classes instead, or ask with "
                "Metric.auc or another Metric"
            )
        if isinstance(value, str) != isinstance(self.coded.values[0], str):
            raise ValueError(f"{fault}. Text never equals a number: '1' is not 1")
        raise ValueError(fault)

    @property
    def are_numbers(self) -> bool:
        return not isinstance(self.coded.values[-1], str | tuple)

    @functools.cached_property
    def numbers(self) -> Floats:
        return np.array(self.coded.values, dtype=float)[self.coded.codes]

    @functools.cached_property
    def _places(self) -> dict[Any, int]:
        return {value: place for place, value in enumerate(self.classes or ())}


def _sorted_classes(classes: Iterable[Any]) -> list[Any]:
    if isinstance(classes, str | bytes) or not np.iterable(classes):
        raise ValueError("classes must list the possible labels, such as [0, 1]")
    if hasattr(classes, "__array__"):  # iterating over an Arrow array gives Arrow's own scalars
        classes = as_array("classes", classes)
    values = list(map(as_key, listed("classes", classes, _MOST_CLASSES)))
    if not all(
        isinstance(v, str | int) or isinstance(v, float) and math.isfinite(v) for v in values
    ):
        raise ValueError("classes must hold only finite numbers and text")
    if len(set(values)) < max(2, len(values)):
        raise ValueError("classes must list two or more, each once (1, 1.0 and True are one class)")
    return in_order([canonical("classes", value) for value in values])


def _check_one_type(values: list[Any]) -> None:
    """Refuse now what would otherwise make a later refusal depend on the labels' values."""
    first, last = values[0], values[-1]
    if isinstance(last, str | tuple):
        if not isinstance(first, str if isinstance(last, str) else tuple):
            raise ValueError("labels mixes numbers, text or lists: make them all of one type")
    elif max(-first, last) > 1e300:
        raise ValueError("labels has an infinite value")
