"""How each metric reads predictions, and grades them into a `Tally`.

Reading may refuse, and never looks at a label. A refusal may reach a log, so it shows no example or
prediction. Grading looks, and never refuses: it leaves NaN for an example that it cannot grade.
"""

import contextlib
import math
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._base import Floats, as_key
from . import _columns
from ._auc import auc, deal, hand_scores
from ._columns import TEXT_CELL, UNKNOWN, Codes, Column
from ._p_values import Tally, observed
from ._test_set import TestSet

_ROUNDING = 1e-6  # of the range: a score that is out by less, as in single precision, is let in
# These count true positives, over a blend of the predicted positives and the labelled ones.
PREDICTED_SHARE = {"recall": 0.0, "precision": 1.0, "F1": 0.5}
PREDICT_CLASSES = ("accuracy", *PREDICTED_SHARE)
NEED_CLASSES = (*PREDICT_CLASSES, "AUC")
CAN_FAIL = ("given", "function")


class Rule(NamedTuple):
    """A `Metric` as plain data. Its kind is one of those above, or "absolute error"."""

    kind: str
    name: str
    low: float = 0.0
    high: float = 1.0
    sign: int = 1  # -1 if lower is better
    positive: Any = None
    function: Callable[[Any, Any], Any] | None = None


ACCURACY = Rule("accuracy", "accuracy")


class Sample(NamedTuple):
    """The examples that a query is about. The seed is for whatever must be drawn among them."""

    test_set: TestSet
    where: NDArray[np.bool_] | None = None
    seed: int = 0


class Grades(NamedTuple):
    """A tally for each model. They do not depend on the ledger, so a lost race keeps them."""

    tallies: list[Tally]
    failed: bool
    interrupted: bool = False


def check_labels_suit(rule: Rule, test_set: TestSet) -> None:
    if rule.kind in NEED_CLASSES and test_set.classes is None:
        raise ValueError(
            f"{rule.name} needs the holdout's classes, as in classes=[0, 1]. For real-valued "
            "labels or graded answers, pass a Metric, such as metric=Metric.absolute_error(cap)"
        )
    if rule.positive is not None and rule.positive not in test_set.class_codes:
        raise ValueError(
            f"positive is {rule.positive!r:.40}, outside classes {test_set.classes!r:.80}"
        )
    if rule.kind == "absolute error" and isinstance(test_set.labels.values[-1], str | tuple):
        raise ValueError("absolute error needs labels that are numbers, not text or lists")


def read_predictions(rule: Rule, name: str, column: Column, test_set: TestSet) -> Column:
    """As the codes of classes, as floats, or for a function as Python's own values."""
    if rule.kind in PREDICT_CLASSES:
        codes = _columns.look_up(name, column, test_set.class_codes)
        if codes[place := int(codes.argmin())] == UNKNOWN:
            raise ValueError(f"{name} {_why_no_class(as_key(column[place]), test_set)}")
        return codes
    if rule.kind == "function":
        return _columns.coded(name, column).column()
    if rule.kind == "given":
        try:
            return _columns.as_reals(name, column)
        except ValueError:  # a bad score may tell of a label, so it fails and is not refused
            return np.fromiter(map(_columns.number_or_nan, column.tolist()), float)
    reals = _columns.as_reals(name, column)
    if np.isnan(reals).any():
        raise ValueError(f"{name} has a missing value (NaN): every example needs a prediction")
    return reals


def _why_no_class(value: Any, test_set: TestSet) -> str:
    if _columns.is_missing(value):
        return "has a missing value (NaN): every example needs a class"
    if isinstance(value, tuple):
        return "must hold one number or one text for each example"
    fault = f"has a value outside classes {test_set.classes!r:.80}"
    if isinstance(value, float) and 0 < value < 1:
        return (
            f"{fault}. For probabilities, pass the predicted classes instead, or ask with "
            "Metric.auc or another Metric"
        )
    if isinstance(value, str) != isinstance(test_set.labels.values[0], str):
        return f"{fault}. Text never equals a number: '1' is not 1. {TEXT_CELL}"
    return fault


def grade(rule: Rule, models: list[Column], sample: Sample) -> Grades:
    """Grade every example of every model, whatever goes wrong: a count of calls would tell."""
    test_set, where = sample.test_set, sample.where
    clusters, pool_up_to = test_set.clusters, test_set.reading.pool_up_to
    if rule.kind == "AUC":
        chosen = deal(_selected(sample), clusters, pool_up_to, np.random.default_rng(sample.seed))
        positive = is_positive(rule, test_set)[chosen]
        tallies = [tally_of(rule, hand_scores(model[chosen], positive)) for model in models]
    else:
        try:
            tallies = [_by_example(rule, model, test_set) for model in models]
        except KeyboardInterrupt:
            if rule.kind != "function":
                raise
            # That a grader hangs can tell of the labels, as an error does.
            return Grades([], failed=True, interrupted=True)
        if where is not None:
            tallies = [tally.within(where) for tally in tallies]
        if clusters is not None and pool_up_to:
            sizes = np.bincount(clusters, where)
            tallies = [tally.pooled(clusters, sizes, pool_up_to) for tally in tallies]
        elif clusters is not None:
            tallies = [tally.by_cluster(clusters) for tally in tallies]
    empty = where is not None and not where.any()
    ungraded = rule.kind in CAN_FAIL and any(np.isnan(t.numerators).any() for t in tallies)
    return Grades(tallies, failed=empty or ungraded)


def _by_example(rule: Rule, predictions: Column, test_set: TestSet) -> Tally:
    if rule.kind == "accuracy":
        right = predictions == test_set.labels.codes
        return Tally(right.astype(float), np.broadcast_to(1.0, right.shape))
    if rule.kind in PREDICTED_SHARE:
        share, labelled = PREDICTED_SHARE[rule.kind], is_positive(rule, test_set)
        predicted = predictions == test_set.class_codes[rule.positive]
        blend = (1 - share) * labelled + share * predicted
        return Tally((labelled & predicted).astype(float), blend, miss=share or 1.0)
    if rule.function is not None:
        return tally_of(rule, _silent_scores(rule.function, test_set.labels.column(), predictions))
    if rule.kind == "absolute error":
        with np.errstate(over="ignore"):
            errors = np.abs(predictions - test_set.labels_as_floats)
        return tally_of(rule, np.minimum(errors, rule.high))
    return tally_of(rule, predictions)


def one_score(function: Callable[[Any, Any], Any], label: Any, prediction: Any) -> float:
    result = function(label, prediction)
    if type(result) is not float and not _columns.is_number(result):
        raise ValueError(f"score must return one number, but returned {result!r:.40}")
    return float(result)


def _silent_scores(
    function: Callable[[Any, Any], Any], labels: Column, predictions: Column
) -> Floats:
    """Each example's score, or NaN. No progress is shown, since its time can tell of its label."""
    scores = []
    filters: Any = warnings.filters  # threads would confuse catch_warnings
    filters.insert(0, everything := ("ignore", None, Warning, None, 0))
    try:
        with np.errstate(all="ignore"):
            for label, prediction in zip(labels, predictions, strict=True):
                try:
                    scores.append(one_score(function, label, prediction))
                except KeyboardInterrupt:
                    raise
                except BaseException:  # a cancelled task and a call of exit() are not Exceptions
                    scores.append(math.nan)
    finally:
        with contextlib.suppress(ValueError):
            filters.remove(everything)
    return np.array(scores)


def tally_of(rule: Rule, scores: Floats) -> Tally:
    """From scores in the metric's own units. One that is out of range becomes NaN."""
    clipped, rounding = np.clip(scores, rule.low, rule.high), _ROUNDING * (rule.high - rule.low)
    clipped[(scores < rule.low - rounding) | (scores > rule.high + rounding)] = np.nan
    clipped *= rule.sign
    worst, best = sorted((rule.sign * rule.low, rule.sign * rule.high))
    return Tally(clipped, np.ones(len(scores)), worst, best)


def shown_value(rule: Rule, predictions: Column, sample: Sample, tally: Tally) -> float:
    """The metric on these examples, in its own units."""
    if rule.kind != "AUC":
        return rule.sign * observed(tally) + 0.0
    test_set, chosen = sample.test_set, _selected(sample)
    # A cluster weighs no more than the reading allows.
    clusters = chosen if test_set.clusters is None else test_set.clusters[chosen]
    weights = np.minimum(1, (test_set.reading.pool_up_to or 1) / np.bincount(clusters)[clusters])
    return auc(predictions[chosen], is_positive(rule, test_set)[chosen], weights)


def is_positive(rule: Rule, test_set: TestSet) -> NDArray[np.bool_]:
    return np.asarray(test_set.labels.codes == test_set.class_codes[rule.positive])


def _selected(sample: Sample) -> Codes:
    return np.arange(sample.test_set.n) if sample.where is None else np.flatnonzero(sample.where)
