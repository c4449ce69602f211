"""How each metric reads predictions and turns rows into a `Tally`.

`check` and `read` may refuse, and never look at a label. `tally` looks, and never refuses: it
leaves NaN for a row that could not be graded.
"""

import contextlib
import math
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base import Floats
from ._columns import Coded, Codes, Column, as_reals, coded, is_number
from ._labels import Labels
from ._tally import Tally, observed

_ROUNDING = 1e-6  # of the range: a score that is out by less, as in single precision, is let in


class Sample(NamedTuple):
    """The rows that a question is about. The seed is for whatever must be drawn among them."""

    labels: Labels
    where: NDArray[np.bool_] | None = None
    clusters: Codes | None = None
    seed: int = 0
    pool_up_to: int | None = None

    def cluster_sizes(self) -> Floats:
        """How many of each cluster's rows are inside `where`."""
        assert self.clusters is not None
        return np.bincount(self.clusters, self.where).astype(float)


class Rule:
    """A score for each row, in a range. `settings` is what a replay must match."""

    wide = False  # may a prediction be a whole row of values?
    same_rows_count = True  # for every model?
    predictions_are_scores = False
    calls_a_function = False
    counts_every_row = True  # recall, for one, counts only the positives
    halves_mistakes = False  # F1 does

    def __init__(
        self, name: str, low: float = 0, high: float = 1, sign: int = 1, **more: Any
    ) -> None:
        self.name, self.low, self.high, self.sign = name, float(low), float(high), sign
        self.worst, self.best = sorted((sign * self.low, sign * self.high))
        self.settings = {"name": name, "low": self.low, "high": self.high, **more}
        self.settings["higher_is_better"] = sign > 0

    @property
    def can_fail(self) -> bool:
        return self.calls_a_function or self.predictions_are_scores

    def check(self, labels: Labels) -> None:
        """Refuse a holdout whose kind of labels this metric cannot use."""

    def read(self, name: str, predictions: Column, labels: Labels) -> Column:
        reals = as_reals(name, predictions)
        missing = np.isnan(reals)
        if missing.any():
            place = labels.rows.place(int(missing.argmax()))
            raise ValueError(f"{name} is missing (NaN) {place}: every row needs a prediction")
        return reals

    def spelling(self, predictions: Column, labels: Labels) -> bytes:
        return np.where(np.isnan(predictions), np.nan, predictions + 0.0).astype("<f8").tobytes()

    def scores(self, predictions: Column, labels: Labels, *, strict: bool = False) -> Floats:
        """In the metric's own units, and not yet checked. Only if `strict` may errors show."""
        return predictions

    def tally(self, predictions: Column, sample: Sample) -> Tally:
        return self.gather(self._by_row(predictions, sample.labels), sample)

    def value(self, predictions: Column, sample: Sample, tally: Tally) -> float:
        """The value that is shown, in the metric's own units."""
        return self.sign * observed(tally) + 0.0

    def of_scores(self, scores: Floats) -> Tally:
        clipped, rounding = np.clip(scores, self.low, self.high), _ROUNDING * (self.high - self.low)
        clipped[(scores < self.low - rounding) | (scores > self.high + rounding)] = np.nan
        clipped *= self.sign
        return Tally(clipped, np.ones(len(scores)), self.worst, self.best)

    @staticmethod
    def gather(tally: Tally, sample: Sample) -> Tally:
        tally = tally if sample.where is None else tally.within(sample.where)
        if sample.clusters is None:
            return tally
        if sample.pool_up_to is None:
            return tally.by_cluster(sample.clusters)
        return tally.pooled(sample.clusters, sample.cluster_sizes(), sample.pool_up_to)

    def _by_row(self, predictions: Column, labels: Labels) -> Tally:
        return self.of_scores(self.scores(predictions, labels))


class Given(Rule):
    """A bad score may say something about a label, so it is a failure and not a free refusal."""

    predictions_are_scores = True

    def read(self, name: str, predictions: Column, labels: Labels) -> Column:
        try:
            return as_reals(name, predictions)
        except ValueError:
            return np.fromiter(map(_number_or_nan, predictions.tolist()), float)


class AbsoluteError(Rule):
    def check(self, labels: Labels) -> None:
        if not labels.are_numbers:
            raise ValueError("absolute error needs labels that are numbers, not text or lists")

    def scores(self, predictions: Column, labels: Labels, *, strict: bool = False) -> Floats:
        with np.errstate(over="ignore"):
            return np.asarray(np.minimum(np.abs(predictions - labels.numbers), self.high))


class Function(Rule):
    """The caller's own function, which sees one row at a time."""

    wide = calls_a_function = True

    def __init__(self, score: Callable[[Any, Any], Any], *settings: Any) -> None:
        super().__init__(*settings, function=True)
        self._score = score

    def read(self, name: str, predictions: Column, labels: Labels) -> Column:
        return coded(name, predictions).column()

    def spelling(self, predictions: Column, labels: Labels) -> bytes:
        return coded("predictions", predictions).spelling()

    def scores(self, predictions: Column, labels: Labels, *, strict: bool = False) -> Floats:
        score = self._one if strict else self._one_or_nan
        with contextlib.nullcontext() if strict else _silence():
            # Inside map, a function that raised StopIteration would cut the rows short in silence.
            rows = zip(labels.coded.column(), predictions, strict=True)
            return np.array([score(label, prediction) for label, prediction in rows], float)

    def _one(self, label: Any, prediction: Any) -> float:
        result = self._score(label, prediction)
        if type(result) is not float and not is_number(result):
            raise ValueError(f"score must return one number, but returned {result!r:.40}")
        return float(result)

    def _one_or_nan(self, label: Any, prediction: Any) -> float:
        try:
            return self._one(label, prediction)
        except KeyboardInterrupt:
            raise
        except BaseException:  # a cancelled task and a call of exit() are not Exceptions
            return math.nan


class OfClasses(Rule):
    """A metric whose labels are classes."""

    def check(self, labels: Labels) -> None:
        if labels.classes is None:
            raise ValueError(
                f"{self.name} needs the holdout's classes, as in classes=[0, 1]. For real-valued "
                "labels or graded answers, pass a Metric, such as metric=Metric.absolute_error(cap)"
            )
        if "positive" in self.settings:
            labels.code(self.settings["positive"])

    def _positive(self, codes: Codes, labels: Labels) -> NDArray[np.bool_]:
        return np.asarray(codes == labels.code(self.settings["positive"]))


class Accuracy(OfClasses):
    def read(self, name: str, predictions: Column, labels: Labels) -> Column:
        return labels.encode(name, predictions)

    def spelling(self, predictions: Column, labels: Labels) -> bytes:
        return Coded(labels.coded.values, predictions).spelling()

    def _by_row(self, predictions: Column, labels: Labels) -> Tally:
        right = predictions == labels.coded.codes
        return Tally(right.astype(float), np.broadcast_to(1.0, right.shape))


class Hits(Accuracy):
    """True positives, over a blend of the labelled positives and the predicted ones."""

    counts_every_row = False

    def __init__(self, name: str, positive: Any, *, predicted_share: float) -> None:
        super().__init__(name, positive=positive)
        self._share, self.same_rows_count = predicted_share, not predicted_share
        self.halves_mistakes = predicted_share == 0.5

    def _by_row(self, predictions: Column, labels: Labels) -> Tally:
        labelled, predicted = (self._positive(c, labels) for c in (labels.coded.codes, predictions))
        blend = (1 - self._share) * labelled + self._share * predicted
        return Tally((labelled & predicted).astype(float), blend, miss=self._share or 1.0)


class Auc(OfClasses):
    def tally(self, predictions: Column, sample: Sample) -> Tally:
        """Deal the commoner class among the rows of the rarer. Each hand is an independent row."""
        rng, rows = np.random.default_rng(sample.seed), self._rows(sample)
        if sample.clusters is not None:
            rows = rng.permutation(rows)
            rows = rows[np.unique(sample.clusters[rows], return_index=True)[1]]
            if sample.pool_up_to:  # so that every row has one chance, up to the largest size
                sizes = sample.cluster_sizes()
                kept = rng.integers(sample.pool_up_to, size=len(sizes)) < sizes
                rows = rows[kept[sample.clusters[rows]]]
        rows = rng.permutation(rows)  # afresh, since large clusters came early in the first one
        positive = self._positive(sample.labels.coded.codes, sample.labels)[rows]
        scores = predictions[rows]
        holders, cards = scores[positive], scores[~positive]
        if len(holders) > len(cards):
            holders, cards = -cards, -holders
        if not len(holders):
            return self.of_scores(holders)
        hands = np.arange(len(cards)) % len(holders)
        right = (holders[hands] > cards) + 0.5 * (holders[hands] == cards)
        return self.of_scores(np.bincount(hands, right) / np.bincount(hands))

    def value(self, predictions: Column, sample: Sample, tally: Tally) -> float:
        """The usual AUC, over all pairs. A cluster weighs no more than the reading allows."""
        rows = self._rows(sample)
        positive = self._positive(sample.labels.coded.codes, sample.labels)[rows]
        if positive.all() or not positive.any():
            return 0.0
        clusters = rows if sample.clusters is None else sample.clusters[rows]
        weights = np.minimum(1, (sample.pool_up_to or 1) / np.bincount(clusters)[clusters])
        ranks = np.unique(predictions[rows], return_inverse=True)[1]
        ups, downs = (np.bincount(ranks, weights * side) for side in (positive, ~positive))
        return min(1.0, float(ups @ (np.cumsum(downs) - downs / 2) / (ups.sum() * downs.sum())))

    @staticmethod
    def _rows(sample: Sample) -> Codes:
        everyone = np.arange(sample.labels.rows.n)
        return everyone if sample.where is None else everyone[sample.where]


def _number_or_nan(value: Any) -> float:
    try:
        return float(value) if is_number(value) else math.nan
    except (OverflowError, TypeError, ValueError):
        return math.nan


@contextlib.contextmanager
def _silence() -> Iterator[None]:
    """A warning would tell of a label. `catch_warnings` is of no use, since threads confuse it."""
    filters: Any = warnings.filters
    filters.insert(0, everything := ("ignore", None, Warning, None, 0))
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        with contextlib.suppress(ValueError):
            filters.remove(everything)
