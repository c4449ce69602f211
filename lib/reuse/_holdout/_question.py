"""A question as a plain record, read from its arguments. Reading may refuse, and grades nothing."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._base import check, tables
from . import _scoring
from ._clusters import CHOOSE_A_READING
from ._columns import UNKNOWN, Column, look_up
from ._metric import Metric
from ._scoring import ACCURACY, CAN_FAIL, PREDICTED_SHARE, Rule, Sample

PerRow: TypeAlias = ArrayLike | Mapping[Any, Any]
_MOST_PARTS = 100


class Question(NamedTuple):
    """A whole question, or one of the parts of `certify_all`."""

    kind: str  # the method that was called
    name: str | None
    rule: Rule
    sample: Sample
    models: list[Column]  # for beats, new and then old
    number: float  # the margin, the bar or the step, as the kind requires. 0 for a certificate
    can_fail: bool
    indexes: dict[str, Any]  # of the arguments that came from pandas
    key: str | None = None  # of a part


def read_question(
    every_row: Sample,
    kind: str,
    models: dict[str, PerRow],
    number: Any,
    name: str | None,
    metric: Metric | None,
    where: PerRow | None,
) -> Question:
    if not isinstance(metric, Metric | None):
        raise ValueError(
            f"metric must be a Metric, such as Metric.f1(positive=1), or None for accuracy, but is "
            f"{metric!r:.60}"
        )
    if name is not None:
        check.text("name must be None or", name)
    rule, test_set = ACCURACY if metric is None else metric._rule, every_row.test_set
    _scoring.check_labels_suit(rule, test_set)

    given = rule.kind == "given"
    arguments = {key: _unmasked(model) if given else model for key, model in models.items()}
    if where is not None:
        arguments["where"] = where
    columns = test_set.lined_up(arguments, wide=rule.kind == "function", secret=given)
    predictions = [_scoring.read_predictions(rule, key, columns[key], test_set) for key in models]
    sample = every_row if where is None else every_row._replace(where=_as_mask(columns["where"]))

    span = rule.high - rule.low
    if kind == "beats":
        number = check.one_number("margin", number, f"({-span}, {span})")
    elif kind == "passes":
        number = check.one_number("bar", number, f"({rule.low}, {rule.high})")
    elif kind == "score":
        number = check.one_number("step", number, f"(0, {span}]")
    can_fail, indexes = rule.kind in CAN_FAIL or where is not None, tables.indexes_of(arguments)
    return Question(kind, name, rule, sample, predictions, number, can_fail, indexes)


def read_parts(every_row: Sample, parts: Any, name: str | None) -> list[Question]:
    """The arguments of `certify_all`, as a question for each key."""
    if not isinstance(parts, Mapping):
        raise ValueError(
            'parts must be a dict, such as {"F1": dict(predictions=p, metric=f1)}, but is of type '
            f"{type(parts).__name__}"
        )
    if not 1 <= len(parts) <= _MOST_PARTS:
        raise ValueError(f"parts has {len(parts):,} keys, but needs from 1 to {_MOST_PARTS}")
    if name is not None:
        check.text("name must be None or", name)
    questions = []
    for key, part in parts.items():
        check.text("each key of parts must be", key)
        try:
            questions.append(_read_part(every_row, part, name)._replace(key=str(key)))
        except ValueError as error:
            raise ValueError(f"in the part {key!r:.80}, {error}") from None
    indexes = {f"{arg} of {q.key!r}": index for q in questions for arg, index in q.indexes.items()}
    if indexes and not every_row.test_set.ids:  # the labels may have no index to hold them to
        tables.check_same_index(indexes)
    return questions


def _read_part(every_row: Sample, part: Any, name: str | None) -> Question:
    form = "pass dict(predictions=...), with metric= and where= if you need them"
    if not isinstance(part, Mapping):
        raise ValueError(f"the value is of type {type(part).__name__}: {form}")
    if unknown := [key for key in part if key not in ("predictions", "metric", "where")]:
        raise ValueError(f"the key {unknown[0]!r:.40} is unknown: {form}")
    if "predictions" not in part:
        raise ValueError(f"predictions is missing: {form}")
    models, metric = {"predictions": part["predictions"]}, part.get("metric")
    return read_question(every_row, "certify_all", models, 0, name, metric, part.get("where"))


def check_design(question: Question) -> None:
    """Refuse hidden clusters, and a clustered claim that could mean two things.

    A replay skips this, so that older ledgers still give their answers.
    """
    kind, (test_set, where, _) = question.rule.kind, question.sample
    test_set.check_no_id_repeats(question.indexes)
    labels_are_ids = kind == "given" and not test_set.classes and not test_set.units_are_named
    if labels_are_ids and len(test_set.labels.values) < test_set.n:
        raise ValueError(
            "with given scores the labels name the items, and one repeats. Rows about one item "
            "are not independent: pass each row's item as clusters=. If the rows are separate "
            "draws, say so with groups=range(n)"
        )
    if test_set.clusters is None or test_set.reading.chosen:
        return
    if test_set.cluster_sizes == {1}:
        readings_agree = kind != "F1"  # which counts a mistake as half a row
    else:
        every_row_counts = kind not in PREDICTED_SHARE and where is None
        readings_agree = len(test_set.cluster_sizes) == 1 and every_row_counts
    if not readings_agree:
        raise ValueError(
            "with these clusters, this question has two readings that can disagree, so open "
            f"the holdout with one of them. {CHOOSE_A_READING}"
        )


def _unmasked(scores: Any) -> Any:
    if tables.labels_of(scores) or not np.ma.is_masked(scores):
        return scores
    return np.where(np.ma.getmask(scores), math.nan, np.asarray(scores, object))


def _as_mask(column: Column) -> NDArray[np.bool_]:
    codes = look_up("where", column, {False: 0, True: 1})
    if UNKNOWN in codes:
        raise ValueError(
            "where must be True or False for every row, with none missing. Fill in any blank at "
            "its source: a comparison such as table.sex == 'F' would drop that row in silence"
        )
    return codes.astype(bool)
