"""What a holdout can measure."""

import inspect
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._base import as_key, check
from . import _scoring
from ._columns import Column, canonical, coded, read_column
from ._p_values import Tally
from ._results import direction_text, metric_details, metric_text
from ._scoring import Rule, Sample
from ._test_set import TestSet


class Metric:
    """What a `Holdout` measures: the true mean of a bounded score, or one of the built-in metrics.

    A query **fails** if `score` raises on an example that it is about, or gives something that is
    missing, is no number or lies outside its range. The holdout charges for the failure, and says
    nothing of the example or the error, since that would tell of the labels. So call the metric on
    training data first, where its errors do show. To clip a score, retry a service or give an
    ungradable answer the worst mark, write that in your function.

    Parameters
    ----------
    name : str
        For the ledger and its reports. One name is one function: the ledger cannot tell if the
        function changes.
    score : callable
        ``score(label, prediction)`` gives one example's number, from that example alone. Each
        argument is a number, a text, or a tuple of them, such as a row of ``predict_proba``. A
        whole number comes as an int, whatever held it: 2.0 as 2, and True as 1. The function runs
        on every example, even those outside a query's `where`.
    low, high : float
        The range of the score, chosen without looking at the test set. A narrow one needs fewer
        examples.
    higher_is_better : bool
        True for a mark or a reward, and False for a loss or an error.

    Examples
    --------
    >>> import numpy as np
    >>> import lib
    >>> brier = lib.Metric(
    ...     "Brier score", lambda y, p: (y - p) ** 2,
    ...     low=0, high=1, higher_is_better=False,
    ... )
    >>> brier([0, 1], [0.5, 1.0])
    0.125
    >>> labels = np.arange(1000) % 2
    >>> holdout = lib.Holdout(labels, ledger=":memory:")
    >>> holdout.passes(0.2 + 0.6 * labels, 0.05, metric=brier)  # below 0.05?
    True
    """

    def __init__(
        self,
        name: str,
        score: Callable[[Any, Any], Any],
        *,
        low: float,
        high: float,
        higher_is_better: bool,
    ) -> None:
        check.text("a metric's name must be", name)
        _check_function(score)
        scale = _scale(low, high, higher_is_better)
        self._rule = Rule("function", str(name), *scale, function=score)

    @classmethod
    def recall(cls, positive: Any) -> "Metric":
        """The share of the examples labelled `positive` that are predicted so."""
        return cls._of(Rule("recall", "recall", positive=_one_class(positive)))

    @classmethod
    def precision(cls, positive: Any) -> "Metric":
        """The share of the examples predicted `positive` that are labelled so."""
        return cls._of(Rule("precision", "precision", positive=_one_class(positive)))

    @classmethod
    def f1(cls, positive: Any) -> "Metric":
        """The harmonic mean of precision and recall, for the class `positive`."""
        return cls._of(Rule("F1", "F1", positive=_one_class(positive)))

    @classmethod
    def auc(cls, positive: Any) -> "Metric":
        """The chance that a `positive` example scores above a negative one. A tie counts a half.

        Predictions are real scores, such as ``predict_proba(X)[:, 1]``. The tests deal the
        commoner class at random among the examples of the rarer one, which makes them exact, but
        they need a larger gain than DeLong's approximate test does: a little more for unlike
        models, and three to twenty times as much for very similar ones (see chapter 21). With
        clusters they use at most one random example of each. Under `pool_up_to` a cluster takes
        part with a chance in proportion to its size, so a limit far above the usual size wastes
        most of the examples.
        """
        return cls._of(Rule("AUC", "AUC", positive=_one_class(positive)))

    @classmethod
    def absolute_error(cls, cap: float) -> "Metric":
        """The mean distance from label to prediction. Lower is better.

        `cap` is the clipping bound: a larger error counts as this much.
        """
        cap = check.one_number("cap", cap, "(0, 1e100]")
        return cls._of(Rule("absolute error", "absolute error", high=cap, sign=-1))

    @classmethod
    def given(cls, low: float = 0, high: float = 1, *, higher_is_better: bool = True) -> "Metric":
        """Scores that were graded elsewhere, and are passed as the predictions.

        The holdout's labels are then the examples' ids or texts. A score that is missing, is no
        number or lies outside the range makes the query fail. For a loss, pass
        ``higher_is_better=False``. The exact scores pass through your hands, and the guarantee
        needs that nobody looks at them: prefer a function that grades inside the holdout.
        """
        return cls._of(Rule("given", "given score", *_scale(low, high, higher_is_better)))

    @property
    def name(self) -> str:
        """What the ledger and the certificate call it."""
        return self._rule.name

    def __call__(
        self, labels: ArrayLike, predictions: ArrayLike, *, classes: Iterable[Any] | None = None
    ) -> float:
        """The metric's value on data that you may look at, with every error shown.

        It refuses whatever would make a holdout's query fail, and lets your function's own errors
        through. `classes` is needed only if the labels here lack one. Never call this on the test
        set.
        """
        rule = self._rule
        if classes is None and rule.kind in _scoring.NEED_CLASSES:
            classes = coded("labels", read_column("labels", labels)).values
            if len(classes) == 1:
                advice = "AUC needs two" if rule.kind == "AUC" else "pass classes= too"
                raise ValueError(f"these labels are all of one class: {advice}")
        data = TestSet(labels, classes)
        _scoring.check_labels_suit(rule, data)
        columns = data.lined_up({"predictions": predictions}, wide=rule.kind == "function")
        column = _scoring.read_predictions(rule, "predictions", columns["predictions"], data)
        if rule.kind == "AUC" and _scoring.is_positive(rule, data).sum() in (0, data.n):
            raise ValueError("AUC compares positives with others, but these are all of one class")
        if rule.kind in _scoring.CAN_FAIL:
            tally = _tally_with_errors_shown(rule, column, data)
        else:
            (tally,) = _scoring.grade(rule, [column], Sample(data)).tallies
        return _scoring.shown_value(rule, column, Sample(data), tally)

    def __repr__(self) -> str:
        rule = self._rule
        return f"Metric: {metric_text(metric_details(rule))}, {direction_text(rule.sign > 0)}"

    @classmethod
    def _of(cls, rule: Rule) -> "Metric":
        metric = cls.__new__(cls)
        metric._rule = rule
        return metric


def _tally_with_errors_shown(rule: Rule, predictions: Column, data: TestSet) -> Tally:
    scores = predictions
    if rule.function is not None:
        pairs = zip(data.labels.column(), predictions, strict=True)
        scores = np.array([_scoring.one_score(rule.function, *pair) for pair in pairs])
    tally = _scoring.tally_of(rule, scores)
    if (ungraded := np.isnan(tally.numerators)).any():
        place = int(ungraded.argmax())
        fault = f"{scores[place]:.12g}, outside [{rule.low:g}, {rule.high:g}]"
        if np.isnan(scores[place]):
            fault = "missing (NaN), or no number"
        raise ValueError(f"the score at position {place} is {fault}: a holdout would fail on it")
    return tally


def _scale(low: float, high: float, higher_is_better: bool) -> tuple[float, float, int]:
    sign = 1 if check.true_or_false("higher_is_better", higher_is_better) else -1
    low, high = check.score_range(low, high, "[-1e100, 1e100]")
    return low + 0.0, high + 0.0, sign  # -0.0 would be stored as another metric


def _one_class(positive: Any) -> Any:
    if not isinstance(as_key(positive), str | int | float):
        raise ValueError(f"positive must be one class, as a number or text, not {positive!r:.40}")
    return canonical("positive", positive)


def _check_function(score: Any) -> None:
    """Catch now the functions that would fail on every example."""
    if str(getattr(score, "__module__", "")).startswith("sklearn.") or isinstance(score, Metric):
        raise ValueError(
            "score is given one example at a time, but this function needs whole columns: use "
            "Metric.f1, Metric.auc or another built-in metric, or write score(label, prediction)"
        )
    if any(map(inspect.iscoroutinefunction, (score, type(score).__call__))):
        raise ValueError(
            "score is an async function, but must return its number when called: wrap it in an "
            "ordinary function that waits for the result"
        )
    try:
        inspect.signature(score).bind("label", "prediction")
    except TypeError:
        raise ValueError("score must be a function of two arguments: (label, prediction)") from None
    except ValueError:  # some built-in functions do not tell their arguments
        pass
