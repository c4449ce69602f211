"""A test set that charges for its answers, so that its claims survive any number of questions."""

import functools
import importlib
import math
import os
import secrets
from collections.abc import Iterable
from typing import Any, NoReturn

import numpy as np

from .._base import generator, one_error_chance, one_number, true_or_false
from . import _answers, _report
from ._clusters import checked_reading
from ._ledger import FAILED, Row, open_for
from ._metric import Metric, rule_of
from ._planning import Use
from ._question import PerRow, Question, TestSet, matching
from ._records import CLOSING, Certificate, Entry, certificate_of, entry_of


class Holdout:
    """A test set that can be reused, because a ledger records what each answer gave away.

    With probability 1 − δ, **every** yes is true and the closing interval covers, however each
    question was chosen from the answers before it. This needs four hypotheses:

    - The rows, or else the `clusters`, are independent draws from one population.
    - Models depend on the test set, *its inputs included*, only through the recorded answers.
      So do the bars, metrics and subgroups, the choice of each question and the decision to close.
    - One name is one model, and one metric's name is one function. Retraining under a used name
      until the predictions match would inherit that name's yes.
    - These rows have had no other use, beyond what `already_spent` pays for.

    One ledger and one δ cover every metric and subgroup on the same rows. Each claim is put to
    `log_p_value`. The method is close to the sequential tests of Feng et al. (UAI 2022). It guards
    honest people against themselves: whoever holds the labels can go around it.

    Parameters
    ----------
    labels : list, array or Series
        The truth for each test row: a class, a number, a text or a tuple of these. They are copied,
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
        The person (or patient, or document) behind each row. Repeats are refused: see `clusters`.
    budget : float, optional
        Refuse a question whose most expensive outcome would take `spent` past this many nats. The
        guarantee does not need a budget, and the ledger does not store it.
    clusters : list, array or Series, optional
        The same, where repeats are expected. Wherever `pool_up_to` and `per_cluster` could give
        different claims, a question is refused unless you pass one of them.
    pool_up_to : int, optional
        Claims are about the metric of all the rows together, as scikit-learn gives it, except that
        a cluster with more rows than this, inside `where`, counts as this many. Every row adds to
        that size, even one that recall ignores. Take it from the design or the training data. A
        larger one needs more clusters.
    per_cluster : bool
        Claims are about the mean of the clusters' own values, leaving out those with nothing to
        count. A customer with one row then counts as much as one with fifty. AUC instead compares
        one random row of each cluster with those of the others.
    ids : list, array or Series, optional
        A distinct number or text for each row. Predictions and `where` must then be Series or
        dicts keyed by id, in any order, and the labels may be re-sorted too. A ledger made without
        ids takes them on when it is first opened with them and with the rows in their old order.
    create : bool
        True makes the ledger, and refuses a file that exists. Use it once, and then leave it out,
        so that a slip in the path cannot start a fresh account.
    already_spent : float, optional
        The price, in nats, of **everything that was seen** of these rows before: what `retire`
        returned, or the sum of each ``Use.price(n)``. The model that was kept is not all of it.
        By default a new ledger takes 0, and one that exists keeps its own.
    rng : numpy.random.Generator, optional
        Draws a new ledger's salt, and with it the deal for AUC. For repeatable simulations only.

    Raises
    ------
    ValueError
        For every refusal, here and in the methods, and for a question that fails. A refusal is
        about a question's form, and charges nothing.

    Notes
    -----
    A question *can fail* if it has a function metric, given scores or a `where`. It fails if
    `where` selects no row, or if one of the rows that it selects cannot be graded: see `Metric`.
    A failure is recorded and charged, 2.08 nats at first. It gives no answer, leaves its name free,
    and does not close the holdout. Interrupting a grader counts as one. Not failing costs 0.13
    nats at first, and 0.66 over 100 questions. Claims count the population's ungradable rows as
    having the worst score.

    With nothing to count, as for recall with no positive row, a verdict is a charged False,
    `score` is a charged worst value, and `certify` gives the whole range.

    Without `ids`, rows are matched by position, and Series whose indexes differ are refused. So
    is an index with repeats, unless `clusters`, `groups` or `ids` say what the rows are.

    A question with a recorded `name` and the same content replays its answer for free, even after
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
    Holdout of 1,000 rows at delta = 0.05, with ledger :memory:
    2.08 nats spent.
    The next yes needs a p-value below 0.0031. For two models that disagree on a tenth of the
    rows, that is a lead of 3 points.
    #  name    question     answer     price  spent
    1  forest  beats        yes        0.69   0.69
    2          passes 0.89  not shown  1.39   2.08
    Higher is better, unless a question says otherwise.
    >>> round(holdout.certify(new).lower, 3)
    0.871
    """

    def __init__(
        self,
        labels: PerRow,
        *,
        classes: Iterable[Any] | None = None,
        ledger: str | os.PathLike[str],
        delta: float | None = None,
        groups: PerRow | None = None,
        budget: float | None = None,
        clusters: PerRow | None = None,
        pool_up_to: int | None = None,
        per_cluster: bool = False,
        ids: PerRow | None = None,
        create: bool = False,
        already_spent: float | None = None,
        rng: np.random.Generator | None = None,
    ) -> None:
        if delta is not None:
            delta = one_error_chance(delta)
        if isinstance(already_spent, Use):
            raise ValueError("already_spent is in nats: pass the price, as in use.price(n)")
        if already_spent is not None:
            already_spent = one_number("already_spent", already_spent, "[0, 1e100]")
        self._budget = math.inf if budget is None else one_number("budget", budget, "[0, inf]")
        reading = checked_reading(clusters, pool_up_to, per_cluster)
        self._test_set = TestSet(labels, classes, ids, groups, clusters, reading)
        is_new = true_or_false("create", create) or str(ledger) == ":memory:"
        if is_new:  # an older ledger must open all the same, and refuses only new questions
            self._test_set.check_no_item_repeats()
        salt = secrets.token_hex(16) if rng is None else generator(rng).bytes(16).hex()
        owner = self._test_set.owner(delta, already_spent)
        self._ledger = open_for(owner, ledger, salt if is_new else None)
        self._delta = self._ledger.header.delta
        # Left to the first question, a fork in mid-import would hang the child.
        for module in "scipy.optimize" if pool_up_to else "scipy.special", "numpy.random":
            importlib.import_module(module)

    def beats(
        self,
        new: PerRow,
        old: PerRow,
        name: str | None = None,
        *,
        metric: Metric | None = None,
        margin: float = 0,
        where: PerRow | None = None,
    ) -> bool:
        """Is `new` truly better than `old`? False means "not shown", never "worse".

        The test is paired, exact and one-sided, at `next_level`. For accuracy it is the sign test.
        Two models that never differ get a False, unless the margin is negative, and it is charged.

        Parameters
        ----------
        new, old : list, array, Series or dict
            Each model's prediction for every row.
        name : str, optional
            Lets this question replay for free.
        metric : Metric, optional
            Accuracy by default. If lower is better, it is a lower value that wins.
        margin : float
            In the metric's units. 0.01 asks for better by more than a point, and -0.005 for less
            than half a point worse.
        where : list, array, Series or dict, optional
            True for the rows of a subgroup, by a rule that looks at one row at a time.
        """
        question = self._question(name, metric, where, new=new, old=old)
        rule = question.rule
        margin = one_number("margin", margin, f"({rule.low - rule.high}, {rule.high - rule.low})")
        return bool(self._ask(question, question.row("beats", margin=margin)).answer)

    def passes(
        self,
        predictions: PerRow,
        bar: float,
        name: str | None = None,
        *,
        metric: Metric | None = None,
        where: PerRow | None = None,
    ) -> bool:
        """Is the model truly better than `bar`? False means "not shown", never "worse".

        The test is exact and one-sided, at `next_level`. For accuracy it is the binomial test.

        Parameters
        ----------
        predictions : list, array, Series or dict
            The prediction for every row.
        bar : float
            A value inside the metric's range. If lower is better, the claim is "below the bar".
        name, metric, where : optional
            As for `beats`.
        """
        question = self._question(name, metric, where, predictions=predictions)
        rule = question.rule
        bar = one_number("bar", bar, f"({rule.low}, {rule.high})")
        return bool(self._ask(question, question.row("passes", bar)).answer)

    def score(
        self,
        predictions: PerRow,
        step: float,
        name: str | None = None,
        *,
        metric: Metric | None = None,
        where: PerRow | None = None,
    ) -> float:
        """The metric on the test rows, rounded. It certifies nothing, and it is expensive.

        The price is the log of the number of possible answers: 4.6 nats for a step of 0.01 in a
        range of 1. `Use.scores` can count one answer more, since it allows for any way of rounding.

        Parameters
        ----------
        predictions : list, array, Series or dict
            The prediction for every row.
        step : float
            Round to the nearest multiple of this, with halves going up, within the metric's range.
        name, metric, where : optional
            As for `beats`.
        """
        question = self._question(name, metric, where, predictions=predictions)
        rule = question.rule
        step = one_number("step", step, f"(0, {rule.high - rule.low}]")
        return self._ask(question, question.row("score", step)).answer

    def certify(
        self,
        predictions: PerRow,
        name: str | None = None,
        *,
        metric: Metric | None = None,
        where: PerRow | None = None,
    ) -> Certificate:
        """Give an interval for one model's true metric, and close the holdout for good.

        It shows the exact score, so no question can follow. It needs no budget. If it fails, it
        shows nothing and the holdout stays open.

        Parameters
        ----------
        predictions : list, array, Series or dict
            The prediction for every row.
        name : str, optional
            Lets this question replay. The certificate is also the last answer in `history`.
        metric, where : optional
            As for `beats`.
        """
        question = self._question(name, metric, where, predictions=predictions)
        return certificate_of(self._ledger, self._ask(question, question.row("certify")))

    def retire(self) -> float:
        """Close the holdout without showing a score, and return the nats spent.

        When rows are added or labels mended, give the result to one new ledger as `already_spent`.
        With the same δ, the one guarantee then covers both ledgers. The change must be blind to the
        models: mending only the rows that a new model got wrong hands it a false yes.

        Calling it again returns the same number. After `certify` it is refused.
        """
        try:
            last = self._ledger.recall_or_append(None, _answers.retirement)
        except ValueError:
            last = self._ledger.last()
            if last.kind not in CLOSING:
                raise
        if last.kind == "certify":
            raise ValueError(
                "certify has shown an exact score, which spent does not include. To use these rows "
                "again, add the price of that score to already_spent, and accept a second delta"
            )
        return last.spent

    @property
    def spent(self) -> float:
        """The nats charged so far, by everyone who shares the ledger, with `already_spent`."""
        return self._ledger.last().spent

    @property
    def closed(self) -> bool:
        """Whether `certify` or `retire` has been called."""
        return self._ledger.last().kind in CLOSING

    @property
    def next_level(self) -> float:
        """The p-value that the next yes needs: δ·exp(−spent − its price), or 0 once closed.

        A question that can fail first pays for not failing, so its level is lower: at first by an
        eighth.
        """
        last = self._ledger.last()
        return 0.0 if last.kind in CLOSING else math.exp(_answers.log_level(last, self._delta))

    @property
    def history(self) -> list[Entry]:
        """Every recorded question, each as an `Entry`. ``pandas.DataFrame`` accepts the list."""
        return [entry_of(self._ledger, row) for row in self._ledger.rows()]

    def _question(
        self, name: str | None, metric: Metric | None, where: PerRow | None, **models: PerRow
    ) -> Question:
        return Question(self._test_set, self._ledger, name, rule_of(metric), where, models)

    def _ask(self, question: Question, asked: Row) -> Row:
        """Replay, or else answer at the account's latest state and store the charge."""
        if question.rule.calls_a_function:
            self._ledger.last()  # grading may be expensive, and another holdout may have the answer
        answer = functools.partial(_answers.next_row, question, asked, self._delta, self._budget)
        recorded = self._ledger.recall_or_append(asked.name, answer)
        if question.interrupted:
            raise KeyboardInterrupt("grading was interrupted, which is charged as a failure")
        if recorded.kind == FAILED:
            raise ValueError(question.failure_message(recorded.price))
        return matching(asked, recorded, self._ledger)

    def _overview(self) -> tuple[list[str], _report.Table, list[str]]:
        try:
            shown = self._ledger.rows(_report.ROWS_SHOWN)
        except ValueError as error:  # debuggers and notebooks expect repr to succeed
            return [f"Unusable holdout: {error}"], [], []
        last = shown[-1] if shown else self._ledger.start
        lines = _report.summary(self._ledger, last, self._budget)
        if last.kind not in CLOSING:
            classes = self._test_set.labels.classes
            plain = classes and self._test_set.clusters is None
            plain = plain and not any(row.details for row in shown)
            level, if_it_can_fail = _answers.log_level(last, self._delta), None
            if last.fallible or not classes:
                if_it_can_fail = _answers.log_level(last, self._delta, can_fail=True)
            rows = self._ledger.header.n if plain else None
            lines.append(_report.next_yes(level * _answers.MARGIN, if_it_can_fail, rows))
        if len(shown) < last.number:
            lines.append(f"The last {len(shown)} of {last.number:,} questions (.history has all):")
        return lines, _report.table(self._ledger, shown), _report.notes(shown)

    def __repr__(self) -> str:
        return _report.as_text(*self._overview())

    def _repr_html_(self) -> str:
        return _report.as_html(*self._overview())

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a Holdout cannot be pickled or copied, since the copy would carry the labels and "
            "could keep an account of its own: open the same ledger file again instead"
        )
