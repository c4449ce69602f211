"""A test set that charges for its answers, so that its claims survive any number of queries."""

import importlib
import math
import os
import secrets
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from typing import Any, NoReturn

import numpy as np

from ..._base import check
from .._ledger import CERTIFYING, CLOSING, FAILED, LOCK, MEMORY, Row
from .._planning import Use
from . import _answers, _fingerprints, _scoring
from ._clusters import checked_reading
from ._metric import Metric
from ._opening import create_ledger, open_ledger
from ._query import PerExample, Query, read_parts, read_query
from ._report import overview
from ._results import Certificate, Entry, certificate_of, certificates_of, entry_of
from ._test_set import TestSet


class Holdout:
    """A test set that can be reused, because a ledger charges a price for each answer.

    A price, in nats, makes later claims harder to show and intervals wider. It need not bound what
    the answer leaked.

    With probability 1 − δ, **every** yes is true and every closing interval covers, however
    each query was chosen from the answers before it. This needs four assumptions:

    - The examples, or else the `clusters`, are an i.i.d. sample.
    - Models depend on the test set, *its inputs included*, only through the recorded answers.
      So do the bars, metrics and subgroups, the choice of each query and the decision to close.
      How long a grader took, or had run when you interrupted it, is not a recorded answer.
    - One name is one model on one subgroup, and one metric's name is one function. Retraining
      under a used name until the predictions match would inherit that name's yes.
    - These examples have had no other use, beyond what `already_spent` pays for.

    One ledger and one δ cover every metric and subgroup on the same examples. Each claim is put to
    `log_p_value`. The method is close to the sequential tests of Feng et al. (UAI 2022). It guards
    honest people against themselves: whoever holds the labels can go around it.

    Parameters
    ----------
    labels : list, array or Series
        The truth for each example: a class, a number, a text or a tuple of these. They are copied,
        and never written to the ledger.
    classes : list, optional
        Every possible class, as numbers or text. Accuracy needs them, and so does any metric with
        a positive class. Take them from the task or the training data, not from `labels`. 1, 1.0
        and True are one class, and "1" is another. At most 10^7.
    ledger : path or ":memory:"
        The SQLite file that keeps the account. It must exist, unless you pass `create`, and opens
        only with the labels, clusters and ids that it was made for. ``":memory:"`` forgets
        everything, and is for simulations.
    delta : float, optional
        The chance allowed for any false claim at all, below 0.8. By default a new ledger takes
        0.05, and one that exists keeps its own.
    groups : list, array or Series, optional
        The person (or patient, or document) behind each example. Repeats are refused: see
        `clusters`.
    budget : float, optional
        Refuse a query whose most expensive outcome would take `spent` past this many nats. The
        guarantee does not need a budget, and the ledger does not store it.
    clusters : list, array or Series, optional
        As `groups`, where repeats are expected. Wherever `pool_up_to` and `per_cluster` could give
        different claims, a query is refused unless you pass one of them.
    pool_up_to : int, optional
        Claims are about the metric of all the examples together, as scikit-learn gives it, except
        that a cluster with more examples than this, inside `where`, counts as this many. Every
        example adds to that size, even one that recall ignores. Take it from the design or the
        training data. A larger one needs more clusters.
    per_cluster : bool
        Claims are about the mean of the clusters' own values, leaving out those with nothing to
        count. A customer with one example then counts as much as one with fifty. AUC instead
        compares one random example of each cluster with those of the others.
    ids : list, array or Series, optional
        A distinct number or text for each example. Predictions and `where` must then be Series or
        dicts keyed by id, in any order, and the labels may be re-sorted too. A ledger made without
        ids takes them on when it is first opened with them and with the examples in their old
        order.
    create : bool
        True makes the ledger, and refuses a file that exists. Use it once, and then leave it out,
        so that a slip in the path cannot start a fresh account.
    already_spent : float, optional
        The price, in nats, of **everything that was seen** of these examples before: what `retire`
        returned, or the sum of each ``Use.price(n)``. Count the models that were dropped too.
        By default a new ledger takes 0, and one that exists keeps its own.
    rng : numpy.random.Generator, optional
        Draws a new ledger's salt, and with it the deal for AUC. For repeatable simulations only.

    Raises
    ------
    ValueError
        For every refusal, here and in the methods, and for a query that fails. A refusal
        never depends on the grades, and charges nothing.

    Notes
    -----
    A query *can fail* if it has a function metric, given scores or a `where`. It fails if
    `where` selects no example, or if one that it selects cannot be graded: see `Metric`.
    A failure is recorded and charged, 2.08 nats at first. It gives no answer, leaves its name free,
    and does not close the holdout. Interrupting a grader counts as one. Not failing costs 0.13
    nats at first, and 0.66 over 100 queries. Claims count the population's ungradable examples as
    having the worst score.

    With nothing to count, as for recall with no positive example, a verdict is a charged False,
    `score` is a charged worst value, and `certify` gives the whole range. But `beats` can say yes
    when only the old model has nothing to count.

    Without `ids`, examples are matched by position, and Series whose indexes differ are refused. So
    is an index with repeats, unless `clusters`, `groups` or `ids` say what its rows are.

    A query with a recorded `name` and the same content replays its answer for free, even after
    closing, so a notebook can be run again. With a new name, or none, it is charged.

    Threads may share a holdout, and processes may share a file. A holdout cannot be pickled or
    copied. The file keeps a 32-bit hash of the labels, with which a reader could test guesses at
    the whole list of them.

    Examples
    --------
    >>> import numpy as np
    >>> import lib
    >>> labels = np.arange(1000) % 2
    >>> old = np.where(np.arange(1000) < 200, 1 - labels, labels)
    >>> new = np.where(np.arange(1000) >= 900, 1 - labels, labels)
    >>> holdout = lib.Holdout(labels, classes=[0, 1], ledger=":memory:")
    >>> holdout.beats(new, old, name="forest")
    True
    >>> holdout.passes(new, 0.89)
    False
    >>> holdout
    Holdout of 1,000 examples, with ledger ':memory:'.
    With 95% confidence, every yes is true and every interval contains the true value,
    under the assumptions in help(Holdout).
    For accuracy, higher is better, on a scale from 0 to 1.
    #  name    query                  answer     price  spent
    1  forest  beats: accuracy        yes        0.69   0.69
    2          passes 0.89: accuracy  not shown  1.39   2.08
    2.08 nats spent. A price, in nats, makes later claims harder to show and
    intervals wider.
    The next yes needs a p-value below 0.0031. For two models that disagree on
    a tenth of the examples, that is a lead of 3 points.
    >>> round(holdout.certify(new).lower, 3)
    0.871
    """

    def __init__(
        self,
        labels: PerExample,
        *,
        classes: Iterable[Any] | None = None,
        ledger: str | os.PathLike[str],
        delta: float | None = None,
        groups: PerExample | None = None,
        budget: float | None = None,
        clusters: PerExample | None = None,
        pool_up_to: int | None = None,
        per_cluster: bool = False,
        ids: PerExample | None = None,
        create: bool = False,
        already_spent: float | None = None,
        rng: np.random.Generator | None = None,
    ) -> None:
        if delta is not None:
            delta = check.one_error_chance(delta)
        if isinstance(already_spent, Use):
            raise ValueError("already_spent is in nats: pass the price, as in use.price(n)")
        if already_spent is not None:
            already_spent = check.one_number("already_spent", already_spent, "[0, 1e100]")
        budget = math.inf if budget is None else budget
        self._budget = check.one_number("budget", budget, "[0, inf]")
        reading = checked_reading(clusters, pool_up_to, per_cluster)
        test_set = TestSet(labels, classes, ids, groups, clusters, reading)
        salt = secrets.token_hex(16) if rng is None else check.generator(rng).bytes(16).hex()
        if check.true_or_false("create", create) or str(ledger) == MEMORY:
            self._ledger = create_ledger(ledger, test_set, delta, already_spent, salt)
        else:
            self._ledger = open_ledger(ledger, test_set, delta, already_spent)
        seed = _fingerprints.seed_of(self._ledger.header.salt)
        self._sample = _scoring.Sample(test_set, seed=seed)
        # Left to the first query, a fork in mid-import would hang the child.
        for module in "scipy.optimize" if pool_up_to else "scipy.special", "numpy.random":
            importlib.import_module(module)

    def beats(
        self,
        new: PerExample,
        old: PerExample,
        name: str | None = None,
        *,
        metric: Metric | None = None,
        margin: float = 0,
        where: PerExample | None = None,
    ) -> bool:
        """Is `new` truly better than `old`? False means "not shown", never "worse".

        The test is paired, exact and one-sided, at `next_level`. For accuracy it is the sign test.
        Two models that never differ get a False, unless the margin is negative, and it is charged.

        Parameters
        ----------
        new, old : list, array, Series or dict
            Each model's prediction for every example.
        name : str, optional
            Lets this query replay for free.
        metric : Metric, optional
            Accuracy by default. If lower is better, it is a lower value that wins.
        margin : float
            In the metric's units. 0.01 asks for better by more than a point, and -0.005 for less
            than half a point worse.
        where : list, array, Series or dict, optional
            True for the examples of a subgroup, by a rule that looks at one example at a time.
        """
        models = {"new": new, "old": old}
        query = read_query(self._sample, "beats", models, margin, name, metric, where)
        return bool(self._ask(query).answer)

    def passes(
        self,
        predictions: PerExample,
        bar: float,
        name: str | None = None,
        *,
        metric: Metric | None = None,
        where: PerExample | None = None,
    ) -> bool:
        """Is the model truly better than `bar`? False means "not shown", never "worse".

        The test is exact and one-sided, at `next_level`. For accuracy it is the binomial test.

        Parameters
        ----------
        predictions : list, array, Series or dict
            The prediction for every example.
        bar : float
            A value inside the metric's range. If lower is better, the claim is "below the bar".
        name, metric, where : optional
            As for `beats`.
        """
        models = {"predictions": predictions}
        query = read_query(self._sample, "passes", models, bar, name, metric, where)
        return bool(self._ask(query).answer)

    def score(
        self,
        predictions: PerExample,
        step: float,
        name: str | None = None,
        *,
        metric: Metric | None = None,
        where: PerExample | None = None,
    ) -> float:
        """The metric on the test examples, rounded. It certifies nothing, and it is expensive.

        The price is the log of the number of possible answers: 4.6 nats for a step of 0.01 in a
        range of 1. `Use.scores` can count one answer more, since it allows for any way of rounding.

        Parameters
        ----------
        predictions : list, array, Series or dict
            The prediction for every example.
        step : float
            In the metric's units. Round to the nearest multiple of this, with halves going up,
            within the metric's range.
        name, metric, where : optional
            As for `beats`.
        """
        models = {"predictions": predictions}
        query = read_query(self._sample, "score", models, step, name, metric, where)
        return self._ask(query).answer

    def certify(
        self,
        predictions: PerExample,
        name: str | None = None,
        *,
        metric: Metric | None = None,
        where: PerExample | None = None,
    ) -> Certificate:
        """Give an interval for one model's true metric, and close the holdout for good.

        It shows the exact score, so no query can follow. It needs no budget. If it fails, it
        shows nothing and the holdout stays open. For several intervals, use `certify_all`.

        Parameters
        ----------
        predictions : list, array, Series or dict
            The prediction for every example.
        name : str, optional
            Lets this query replay. The certificate is also the last answer in `history`.
        metric, where : optional
            As for `beats`.
        """
        models = {"predictions": predictions}
        query = read_query(self._sample, "certify", models, 0, name, metric, where)
        return certificate_of(self._ledger, self._ask(query))

    def certify_all(
        self, parts: Mapping[str, Mapping[str, Any]], name: str | None = None
    ) -> dict[str, Certificate]:
        """Give several intervals that all hold together, and close the holdout for good.

        Each of k parts may miss with chance δ·exp(−spent)/k, so every part widens the others. It is
        one query. If any part can fail, it pays once for not failing. If any does fail, it shows
        nothing, not even which part, and the holdout stays open. It needs no budget.

        Parameters
        ----------
        parts : dict
            From 1 to 100 of them. Each key is a text of your choice. Its value is a dict of the
            arguments of `certify`: `predictions`, and optionally `metric` and `where`.
        name : str, optional
            Lets the whole query replay, with the same parts in any order.

        Returns
        -------
        dict
            A `Certificate` under each key. It is also the last answer in `history`.

        Examples
        --------
        >>> import lib
        >>> holdout = lib.Holdout([0, 1] * 500, classes=[0, 1], ledger=":memory:")
        >>> model, women = [0, 1] * 450 + [1, 0] * 50, [False] * 500 + [True] * 500
        >>> final = holdout.certify_all({
        ...     "F1": dict(predictions=model, metric=lib.Metric.f1(1)),
        ...     "women": dict(predictions=model, where=women),
        ... })
        >>> {key: round(each.lower, 2) for key, each in final.items()}
        {'F1': 0.87, 'women': 0.76}
        """
        return certificates_of(self._ledger, self._ask(*read_parts(self._sample, parts, name)))

    def retire(self) -> float:
        """Close the holdout without showing a score, and return the nats spent.

        When examples are added or labels mended, give the result to one new ledger as
        `already_spent`. With the same δ, the one guarantee then covers both ledgers. The change
        must be blind to the models: mending only the examples that a new model got wrong hands it a
        false yes.

        Calling it again returns the same number. After `certify` or `certify_all` it is refused.
        """
        ledger = self._ledger
        if not self.closed:
            with LOCK, closing(ledger.connect()) as turn, turn:
                last = ledger.read(turn)
                if last.kind not in CLOSING:
                    retirement = Row(kind="retire", answer=last.spent)
                    ledger.append(_answers.following(retirement, last), turn)
        last = ledger.rows[-1]
        if last.kind in CERTIFYING:
            raise ValueError(
                f"{last.kind} has shown an exact score, which spent does not include. To use these "
                "examples again, add the price of every score shown to already_spent, and accept a "
                "second delta"
            )
        return last.spent

    @property
    def spent(self) -> float:
        """The nats charged so far, by everyone who shares the ledger, with `already_spent`."""
        return self._ledger.read().spent

    @property
    def closed(self) -> bool:
        """Whether it was certified or retired."""
        return self._ledger.read().kind in CLOSING

    @property
    def next_level(self) -> float:
        """The p-value that the next yes needs, which is δ·exp(−spent − its price), or 0 if closed.

        A query that can fail first pays for not failing, so its level is lower: at first by an
        eighth.
        """
        last = self._ledger.read()
        level = _answers.log_level(last, self._ledger.header.delta)
        return 0.0 if last.kind in CLOSING else math.exp(level)

    @property
    def history(self) -> list[Entry]:
        """Every recorded query, each as an `Entry`. ``pandas.DataFrame`` accepts the list."""
        last = self._ledger.read()
        return [entry_of(self._ledger, row) for row in self._ledger.rows[: last.number]]

    def _ask(self, *parts: Query) -> Row:
        """Replay, or else grade, answer and store. Nothing is shown until its charge is stored."""
        ledger, delta = self._ledger, self._ledger.header.delta
        asked, last = _fingerprints.unanswered_row(parts, ledger), ledger.read()
        if asked.name in ledger.named:
            return _fingerprints.replay(asked, ledger)
        _answers.check_allowed(parts, last, self._budget)
        grades = _grade(parts)
        row = ledger.append(_answers.answer(parts, asked, grades, last, delta))
        while row is None:
            # Another writer came first. Answer again with the others kept out, or a slow
            # query could lose for ever.
            with LOCK, closing(ledger.connect()) as turn, turn:
                last = ledger.read(turn)
                if asked.name in ledger.named:
                    return _fingerprints.replay(asked, ledger)
                _answers.check_allowed(parts, last, self._budget)
                row = ledger.append(_answers.answer(parts, asked, grades, last, delta), turn)
        if grades.interrupted:
            raise KeyboardInterrupt("grading was interrupted, which is charged as a failure")
        if row.kind == FAILED:
            raise ValueError(_answers.failure_message(parts, row.price))
        return row

    def __repr__(self) -> str:
        return overview(self._ledger, self._budget, bool(self._sample.test_set.classes)).text()

    def _repr_html_(self) -> str:
        return overview(self._ledger, self._budget, bool(self._sample.test_set.classes)).html()

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a Holdout cannot be pickled or copied, since the copy would carry the labels and "
            "could keep an account of its own: open the same ledger file again instead"
        )


def _grade(parts: Sequence[Query]) -> _scoring.Grades:
    """Go on after a part fails, or a count of the grader's calls would tell which."""
    tallies, failed = [], False
    for part in parts:
        grades = _scoring.grade(part.rule, part.models, part.sample)
        if grades.interrupted:
            return grades
        tallies += grades.tallies
        failed |= grades.failed
    return _scoring.Grades(tallies, failed)
