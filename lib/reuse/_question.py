"""A question's arguments: checked, lined up with the test set, and spelt for the ledger."""

import json
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._clusters import (
    CHOOSE_A_READING,
    REPEATED_ID,
    Reading,
    check_no_repeats,
    cluster_codes,
)
from ._columns import Column
from ._labels import Labels
from ._ledger import Ledger, Owner, Row, full_hash, short_hash
from ._metric import ACCURACY
from ._records import check_name, details_of
from ._rows import as_mask
from ._rules import Rule, Sample
from ._tally import Tally

PerRow: TypeAlias = ArrayLike | Mapping[Any, Any]


class TestSet:
    """The labels, and what came with them."""

    __test__ = False

    def __init__(
        self,
        labels: Any,
        classes: Iterable[Any] | None,
        ids: Any,
        groups: Any,
        clusters: Any,
        reading: Reading,
    ) -> None:
        self.labels = Labels(labels, classes, ids, clustered=clusters is not None)
        self.rows, self.reading = self.labels.rows, reading
        self._units_are_named = any(each is not None for each in (ids, groups, clusters))
        if groups is not None:
            check_no_repeats(self.rows.fixed("groups", groups, wide=True))
        self.clusters, self._sizes = None, {1}
        if clusters is not None:
            column = self.rows.fixed("clusters", clusters, wide=True)
            self.clusters = cluster_codes("clusters", column)
            self._sizes = set(np.bincount(self.clusters).tolist())

    def check_no_item_repeats(self, *columns: Any, labels_are_ids: bool = False) -> None:
        """Unless the caller said which rows belong together, a repeated id is a hidden cluster."""
        if self._units_are_named:
            return
        if self.rows.index_repeats(*columns):
            raise ValueError(REPEATED_ID)
        if (
            labels_are_ids
            and not self.labels.classes
            and len(self.labels.coded.values) < self.rows.n
        ):
            raise ValueError(
                "with given scores the labels name the items, and one repeats. Rows about one item "
                "are not independent: pass each row's item as clusters=. If the rows are separate "
                "draws, say so with groups=range(n)"
            )

    def check_reading(self, rule: Rule, in_subgroup: bool) -> None:
        """Refuse a clustered claim that could mean two things."""
        if self.clusters is None or self.reading.chosen:
            return
        if self._sizes == {1}:
            readings_agree = not rule.halves_mistakes
        else:
            readings_agree = len(self._sizes) == 1 and rule.counts_every_row and not in_subgroup
        if not readings_agree:
            raise ValueError(
                "with these clusters, this question has two readings that can disagree, so open "
                f"the holdout with one of them. {CHOOSE_A_READING}"
            )

    def owner(self, delta: float | None, already_spent: float | None) -> Owner:
        """What the ledger recognizes this test set by."""

        def spelt(arrange: Callable[[Column], Column]) -> Owner:
            labels = self.labels.coded._replace(codes=arrange(self.labels.coded.codes))
            count = clusters = None
            if self.clusters is not None:
                codes = cluster_codes("clusters", arrange(self.clusters))
                count, clusters = int(codes.max()) + 1, codes.astype("<u4").tobytes()
            return Owner(self.rows.n, delta, already_spent, count, labels.spelling(), clusters)

        owner, ids = spelt(np.asarray), self.rows.ids_spelling
        return owner._replace(ids=ids, as_given=spelt(self.rows.as_given)) if ids else owner


class Question:
    """Making one may refuse, and grades nothing. Only `failed`, `tallies` and `value` do."""

    def __init__(
        self,
        test_set: TestSet,
        ledger: Ledger,
        name: str | None,
        rule: Rule,
        where: PerRow | None,
        models: dict[str, PerRow],
    ) -> None:
        if name is not None:
            check_name("name must be None or", name)
        labels, rows, given = test_set.labels, test_set.rows, rule.predictions_are_scores
        rule.check(labels)
        self._arguments = {key: _unmasked(v) if given else v for key, v in models.items()}
        if where is not None:
            self._arguments["where"] = where
        columns = rows.asked(self._arguments, wide=rule.wide, secret=given)
        self._models = [rule.read(model, columns[model], labels) for model in models]
        mask = None if where is None else as_mask(columns["where"])
        seed = int(full_hash(ledger.header.salt, "deal", b""), 16)
        self._sample = Sample(labels, mask, test_set.clusters, seed, test_set.reading.pool_up_to)
        self._test_set, self._name, self._ledger, self.rule = test_set, name, ledger, rule
        self._tallies: list[Tally] = []
        self.can_fail, self.interrupted = rule.can_fail or where is not None, False

    def check_design(self) -> None:
        """The refusals that a replay skips, so that older ledgers still give their answers."""
        given = self.rule.predictions_are_scores
        self._test_set.check_no_item_repeats(*self._arguments.values(), labels_are_ids=given)
        self._test_set.check_reading(self.rule, self._sample.where is not None)

    @property
    def possible_values(self) -> float:
        """How many values the metric can take on these rows, where that is known."""
        every_row = self._sample.where is None and self._sample.clusters is None
        return self._test_set.rows.n + 1 if self.rule is ACCURACY and every_row else math.inf

    def failed(self) -> bool:
        """Grade every row of every model, whatever goes wrong: a count of calls would tell."""
        if self.interrupted:
            return True
        try:
            tallies = self.tallies()
        except KeyboardInterrupt:
            if not self.rule.calls_a_function:
                raise
            self.interrupted = True  # that a grader hangs can tell of the labels, as an error does
            return True
        empty = self._sample.where is not None and not self._sample.where.any()
        return empty or any(np.isnan(tally.numerators).any() for tally in tallies)

    def tallies(self) -> list[Tally]:
        """One for each model, made at most once, since grading may be expensive."""
        self._tallies = self._tallies or [self.rule.tally(m, self._sample) for m in self._models]
        return self._tallies

    def value(self) -> float:
        return self.rule.value(self._models[0], self._sample, self.tallies()[0])

    def failure_message(self, price: float) -> str:
        """Every possible cause, chosen from the question's form and never from what happened."""
        rule, causes, advice = self.rule, [], ""
        if rule.calls_a_function:
            causes.append("the metric's function raised")
        if rule.can_fail:
            span = f"[{rule.low:g}, {rule.high:g}]"
            causes.append(f"a score is missing, is no number or lies outside {span}")
            advice = " To see the error, call metric(labels, predictions) on training data."
        if self._sample.where is not None:
            causes.append("where selects no row")
            advice += " Try the rule for where on training data."
        return (
            f"the question failed: {', or '.join(causes)}. Saying more would tell of the labels."
            f"{advice} The failure cost {price:.2f} nats, and another would be charged too. The "
            "holdout is still open, and the question's name can be used again"
        )

    def row(self, kind: str, parameter: float | None = None, margin: float = 0) -> Row:
        """The question as the ledger stores it, with no answer yet."""
        name, labels, salt = self._name, self._sample.labels, self._ledger.header.salt
        older = name is not None and self._ledger.predates_ids(name)
        arrange: Callable[[Column], Column] = labels.rows.as_given if older else np.asarray
        details: dict[str, Any] = {"margin": margin} if margin else {}
        if self.rule is not ACCURACY:
            details["metric"] = self.rule.settings
        if self._sample.pool_up_to:
            details["pool_up_to"] = self._sample.pool_up_to
        if self._sample.where is not None:
            spelling = arrange(self._sample.where).tobytes()
            details["where"] = short_hash(salt, "where", spelling) if name else None
        digest = None
        if name is not None:
            # Hash what was predicted, never which rows were right: that depends on the labels.
            spelling = b"".join(self.rule.spelling(arrange(m), labels) for m in self._models)
            hashed = short_hash if self.rule.predictions_are_scores else full_hash
            digest = hashed(salt, "predictions", spelling)
        text = json.dumps(details, sort_keys=True) if details else None
        return Row(name=name, kind=kind, parameter=parameter, predictions_hash=digest, details=text)


def _unmasked(scores: Any) -> Any:
    if not np.ma.is_masked(scores):
        return scores
    return np.where(np.ma.getmask(scores), math.nan, np.asarray(scores, object))


def matching(question: Row, recorded: Row, ledger: Ledger) -> Row:
    """The recorded row, if it answers this very question."""
    asked, stored = (
        {"method": row.kind, "bar or step": row.parameter, "predictions": row.predictions_hash}
        | details_of(row)
        for row in (question, recorded)
    )
    if asked == stored:
        return recorded
    # A change of metric or method respells the predictions, so they are the last suspect.
    changed = [key for key in asked | stored if asked.get(key) != stored.get(key)]
    culprit = next(
        (key for key in changed if key != "predictions"), "predictions (of either model)"
    )
    older = recorded.number <= ledger.settings.questions_before_ids
    raise ValueError(
        f"the name {question.name!r:.80} belongs to question {recorded.number}, which differs from "
        f"this one in its {culprit}. To replay it, pass the same again"
        f"{', with the labels in the order they had before the ids' if older else ''}. "
        "For a changed model or question, take a new name"
    )
