"""A query as a plain record, read from its arguments. Reading may refuse, and grades nothing."""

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

PerExample: TypeAlias = ArrayLike | Mapping[Any, Any]
_MOST_PARTS = 100


class Query(NamedTuple):
    """A whole query, or one of the parts of `certify_all`."""

    kind: str  # the method that was called
    name: str | None
    rule: Rule
    sample: Sample
    models: list[Column]  # for beats, new and then old
    parameter: float  # the margin, the bar or the step, as the kind requires. 0 for a certificate
    can_fail: bool
    indexes: dict[str, Any]  # of the arguments that came from pandas
    key: str | None = None  # of a part


def read_query(
    whole: Sample,
    kind: str,
    models: dict[str, PerExample],
    parameter: Any,
    name: str | None,
    metric: Metric | None,
    where: PerExample | None,
) -> Query:
    if not isinstance(metric, Metric | None):
        raise ValueError(
            f"metric must be a Metric, such as Metric.f1(positive=1), or None for accuracy, but is "
            f"{metric!r:.60}"
        )
    if name is not None:
        check.text("name must be None or", name)
    rule, test_set = ACCURACY if metric is None else metric._rule, whole.test_set
    _scoring.check_labels_suit(rule, test_set)

    given = rule.kind == "given"
    arguments = {key: _unmasked(model) if given else model for key, model in models.items()}
    if where is not None:
        arguments["where"] = where
    columns = test_set.lined_up(arguments, wide=rule.kind == "function", secret=given)
    predictions = [_scoring.read_predictions(rule, key, columns[key], test_set) for key in models]
    sample = whole if where is None else whole._replace(where=_as_mask(columns["where"]))

    span = rule.high - rule.low
    if kind == "beats":
        parameter = check.one_number("margin", parameter, f"({-span}, {span})")
    elif kind == "passes":
        parameter = check.one_number("bar", parameter, f"({rule.low}, {rule.high})")
    elif kind == "score":
        parameter = check.one_number("step", parameter, f"(0, {span}]")
    can_fail, indexes = rule.kind in CAN_FAIL or where is not None, tables.indexes_of(arguments)
    return Query(kind, name, rule, sample, predictions, parameter, can_fail, indexes)


def read_parts(whole: Sample, parts: Any, name: str | None) -> list[Query]:
    """The arguments of `certify_all`, as a query for each key."""
    if not isinstance(parts, Mapping):
        raise ValueError(
            'parts must be a dict, such as {"F1": dict(predictions=p, metric=f1)}, but is of type '
            f"{type(parts).__name__}"
        )
    if not 1 <= len(parts) <= _MOST_PARTS:
        raise ValueError(f"parts has {len(parts):,} keys, but needs from 1 to {_MOST_PARTS}")
    if name is not None:
        check.text("name must be None or", name)
    queries = []
    for key, part in parts.items():
        check.text("each key of parts must be", key)
        try:
            queries.append(_read_part(whole, part, name)._replace(key=str(key)))
        except ValueError as error:
            raise ValueError(f"in the part {key!r:.80}, {error}") from None
    indexes = {f"{arg} of {q.key!r}": index for q in queries for arg, index in q.indexes.items()}
    if indexes and not whole.test_set.ids:  # the labels may have no index to hold them to
        tables.check_same_index(indexes)
    return queries


def _read_part(whole: Sample, part: Any, name: str | None) -> Query:
    form = "pass dict(predictions=...), with metric= and where= if you need them"
    if not isinstance(part, Mapping):
        raise ValueError(f"the value is of type {type(part).__name__}: {form}")
    if unknown := [key for key in part if key not in ("predictions", "metric", "where")]:
        raise ValueError(f"the key {unknown[0]!r:.40} is unknown: {form}")
    if "predictions" not in part:
        raise ValueError(f"predictions is missing: {form}")
    models, metric = {"predictions": part["predictions"]}, part.get("metric")
    return read_query(whole, "certify_all", models, 0, name, metric, part.get("where"))


def check_design(query: Query) -> None:
    """Refuse hidden clusters, and a clustered claim that could mean two things.

    A replay skips this, so that older ledgers still give their answers.
    """
    kind, (test_set, where, _) = query.rule.kind, query.sample
    test_set.check_no_id_repeats(query.indexes)
    labels_are_ids = kind == "given" and not test_set.classes and not test_set.units_are_named
    if labels_are_ids and len(test_set.labels.values) < test_set.n:
        raise ValueError(
            "with given scores the labels name the items, and one repeats. Scores of one item "
            "are not independent: pass each score's item as clusters=. If they are separate "
            "draws, say so with groups=range(n)"
        )
    if test_set.clusters is None or test_set.reading.chosen:
        return
    if test_set.cluster_sizes == {1}:
        readings_agree = kind != "F1"  # which counts a mistake as half an example
    else:
        all_count = kind not in PREDICTED_SHARE and where is None
        readings_agree = len(test_set.cluster_sizes) == 1 and all_count
    if not readings_agree:
        raise ValueError(
            "with these clusters, this query has two readings that can disagree, so open "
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
            "where must be True or False for every example, with none missing. Fill in any blank "
            "at its source: a comparison such as table.sex == 'F' would drop that one in silence"
        )
    return codes.astype(bool)
