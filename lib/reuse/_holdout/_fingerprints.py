"""How a ledger recognizes a test set and a query. Stored ledgers hold these hashes, so
nothing that goes into one may change: book/appendices/ledger-format.md defines them.
"""

import hashlib
import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._ledger import Ledger, Row, details_of
from ._clusters import cluster_codes
from ._columns import Coded, Column, coded
from ._query import Query
from ._results import metric_details
from ._scoring import PREDICT_CLASSES
from ._test_set import TestSet

_SHORT = 8  # digits, for whatever may depend on the labels: they catch a mix-up, and tell little


class TestSetFingerprint(NamedTuple):
    labels: str
    clusters: str | None
    ids: str | None


def fingerprint(test_set: TestSet, salt: str, *, by_id: bool = True) -> TestSetFingerprint:
    """If not `by_id`, the one that the same examples had before they were given ids."""
    order = test_set.ids.ranks if test_set.ids and not by_id else slice(None)
    values, codes = test_set.labels
    labels = _hash(salt, "labels", _serialize(Coded(values, codes[order])))[:_SHORT]
    clusters = ids = None
    if test_set.clusters is not None:
        renumbered = cluster_codes("clusters", test_set.clusters[order])
        clusters = _hash(salt, "clusters", renumbered.astype("<u4").tobytes())[:_SHORT]
    if test_set.ids and by_id:
        in_order = Coded(test_set.ids.sorted, np.arange(test_set.n))
        ids = _hash(salt, "ids", _serialize(in_order))[:_SHORT]
    return TestSetFingerprint(labels, clusters, ids)


def seed_of(salt: str) -> int:
    return int(_hash(salt, "deal", b""), 16)


def unanswered_row(parts: Sequence[Query], ledger: Ledger) -> Row:
    """The query as the ledger stores it."""
    first, described = parts[0], [_described(part, ledger) for part in parts]
    if first.kind == "certify_all":
        details: dict[str, Any] = {"parts": described}
    else:
        (details,) = described
    digest = details.pop("predictions", None)
    parameter = first.parameter if first.kind in ("passes", "score") else None
    row = Row(name=first.name, kind=first.kind, parameter=parameter, predictions_hash=digest)
    return with_details(row, details)


def with_details(row: Row, details: dict[str, Any]) -> Row:
    return row._replace(details=json.dumps(details, sort_keys=True)) if details else row


def _described(query: Query, ledger: Ledger) -> dict[str, Any]:
    """Its details, with the hash of its predictions if it has a name."""
    name, rule, (test_set, where, _) = query.name, query.rule, query.sample
    details: dict[str, Any] = {}
    if query.kind == "beats" and query.parameter:
        details["margin"] = query.parameter
    if rule.kind != "accuracy":
        details["metric"] = metric_details(rule)
    if test_set.reading.pool_up_to:
        details["pool_up_to"] = test_set.reading.pool_up_to
    if where is not None:
        details["where"] = None
    if query.key is not None:
        details["key"] = query.key
    if name is not None:
        salt, before_ids = ledger.header.salt, ledger.settings.questions_before_ids
        older = name in ledger.named and ledger.named[name].number <= before_ids
        order = test_set.ids.ranks if test_set.ids and older else slice(None)
        # Hash what was predicted, never which examples were right: that depends on the labels.
        models = (_serialize_model(query, model[order]) for model in query.models)
        digest = _hash(salt, "predictions", b"".join(models))
        details["predictions"] = digest[:_SHORT] if rule.kind == "given" else digest
        if where is not None:
            details["where"] = _hash(salt, "where", where[order].tobytes())[:_SHORT]
    return details


def replay(asked: Row, ledger: Ledger) -> Row:
    """The recorded row of the same name, if it answers this very query."""
    assert asked.name is not None
    recorded = ledger.named[asked.name]
    new, old = _content(asked), _content(recorded)
    if new == old:
        return recorded
    # A change of metric or method changes the predictions' hash too, so they are the last suspect.
    changed = [key for key in new | old if new.get(key) != old.get(key) and key != "predictions"]
    models = "predictions (of either model)" if asked.kind == "beats" else "predictions"
    culprit = changed[0] if changed else models
    older = recorded.number <= ledger.settings.questions_before_ids
    raise ValueError(
        f"the name {asked.name!r:.80} belongs to query {recorded.number}, which differs from "
        f"this one in its {culprit}. To replay it, pass the same again"
        f"{', with the labels in the order they had before the ids' if older else ''}. "
        "For a changed model or query, take a new name"
    )


def _content(row: Row) -> dict[str, Any]:
    """What a replay must match. The parts may come in any order."""
    details = details_of(row)
    details.pop("answers", None)
    parts = {f"part {part['key']!r}": part for part in details.pop("parts", ())}
    columns = {
        "method": row.kind,
        "bar or step": row.parameter,
        "predictions": row.predictions_hash,
    }
    return columns | details | parts


def _hash(salt: str, role: str, content: bytes) -> str:
    """The role keeps a perfect model's hash from matching that of the labels."""
    return hashlib.sha256(f"{salt}{role}".encode() + content).hexdigest()


def _serialize_model(query: Query, predictions: Column) -> bytes:
    if query.rule.kind in PREDICT_CLASSES:
        return _serialize(Coded(query.sample.test_set.labels.values, predictions))
    if query.rule.kind == "function":
        return _serialize(coded("predictions", predictions))
    return np.where(np.isnan(predictions), np.nan, predictions + 0.0).astype("<f8").tobytes()


def _serialize(column: Coded) -> bytes:
    """The same bytes for any container and platform. Values that never occur are left out."""
    used = np.bincount(column.codes) > 0
    values = [column.values[place] for place in np.flatnonzero(used).tolist()]
    ranks = (np.cumsum(used) - 1).astype("<u4")
    return json.dumps(values).encode() + ranks[column.codes].tobytes()
